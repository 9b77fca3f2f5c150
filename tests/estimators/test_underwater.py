"""RAW photos under water, and under lights that are stranger still."""

import numpy as np
import pytest

import wbapp as api
from tests.files import CAMERA, DAYLIGHT, TUNGSTEN, lab, scene, write_dng
from tests.lab.sets import write_set
from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity
from wbapp.colour.lights import CameraLight, angle
from wbapp.estimators import underwater

SEAS = {"green": (0.19, 1, 0.8), "clear": (0.14, 1, 1.3), "lake": (0.25, 1, 0.55)}


def under(sea):
    return CameraLight(CAMERA.daylight * SEAS[sea])


@pytest.mark.parametrize("sea", SEAS)
def test_a_subject_under_water_comes_out_as_it_does_in_daylight(tmp_path, sea):
    dry, wet = (
        api.estimate(write_dng(tmp_path / f"{name}.dng", light=light))
        for name, light in (("dry", DAYLIGHT), ("wet", under(sea)))
    )
    left = np.divide(wet.light, under(sea)) / np.divide(dry.light, DAYLIGHT)
    assert np.linalg.norm(rgb_to_chromaticity(left)) < 2.5 * DEGREE
    assert angle(wet.probabilities @ wet.centres, wet.light) < 0.01 and not wet.is_at_edge


@pytest.mark.parametrize("subject", [0, 0.25])
def test_open_water_stays_blue(tmp_path, subject):
    seen = scene()
    rows = round(len(seen) * (1 - subject))
    seen[:rows] = np.linspace(0.5, 0.2, rows)[:, None, None] * (0.6, 0.8, 1.1)
    water = lab(api.correct(write_dng(tmp_path / "a.dng", seen, under("green")))[: rows // 2])
    _, a, b = water.mean((0, 1))
    assert b < -6 and a < 3  # Neither grey nor lilac.


@pytest.mark.parametrize("light", [DAYLIGHT, TUNGSTEN, CAMERA.daylight * (0.72, 1, 1.3)])
def test_a_light_on_land_is_looked_at_once(tmp_path, monkeypatch, light):
    monkeypatch.setattr(underwater, "_divided", lambda *_: pytest.fail("it looked again"))
    assert not api.estimate(write_dng(tmp_path / "a.dng", light=CameraLight(light))).is_at_edge


@pytest.mark.parametrize("gains", [(6, 1, 0.08), (0.04, 1, 1)])
def test_a_light_beyond_all_clusters_is_flagged(tmp_path, gains):
    light = CAMERA.daylight * gains
    source = write_dng(tmp_path / "a.dng", scene() / max(light), CameraLight(light))
    with api.open(source) as (entry,):
        assert entry.needs_a_look and "extreme" in entry.verdict


def test_the_study_scores_each_water_with_and_without_a_veil(wbapp, tmp_path):
    lines = wbapp("study", "underwater", write_set(tmp_path / "set", 2)).out.splitlines()
    assert sum("open water" in line for line in lines) == 4 and lines[-1] == "2 images."
