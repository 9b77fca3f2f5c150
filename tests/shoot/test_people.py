"""Skin, mixed light on people, and matched exposure, through real files."""

import cv2
import numpy as np
import pytest

import wbapp as api
from tests.files import SAMPLES, needs_samples, photo, read_image, scene, write_dng, write_image
from tests.shoot.test_mixed import DAY, LAMP
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity
from wbapp.colour.lights import angle
from wbapp.colour.skin import lifelessness
from wbapp.decoding.read import open_source
from wbapp.estimators.methods import DEFAULT_METHOD, Estimators
from wbapp.estimators.mixture_checks import with_mixture
from wbapp.metadata.ratings import stars_of
from wbapp.photos.sample import shrink_to_square
from wbapp.rendering.light_map import LightMap, level_of
from wbapp.rendering.mixture import Mixture

CHEEK = 0.25, 0.47
"""Down and across the astronaut's portrait."""


@pytest.fixture(scope="module")
def estimators():
    return Estimators("cpu")


def estimate(estimators, path):
    sample = open_source(path).sample
    return sample, estimators.estimate(DEFAULT_METHOD, [sample])[0]


def halves(sample, left, right):
    """A mixture with one light on the left third, and the other where the face is."""
    levels = level_of(shrink_to_square(sample.linear[..., 1], 48))
    on_right = np.broadcast_to(np.linspace(0, 1, 48) > 0.25, (48, 48)).astype(float)
    shares = np.stack([1 - on_right, on_right])
    light_map = LightMap.fit(shares, np.ones((48, 48)), levels, 0.02)
    return Mixture.of(np.array([left, right], float), light_map, levels)


@pytest.mark.parametrize("kelvin", [2900, 6500])
@pytest.mark.parametrize("darkness", [1, 0.25])
def test_a_face_is_found_in_any_light_and_on_its_side(estimators, tmp_path, kelvin, darkness):
    for turns in (0, 1):
        frame = np.rot90(scene("astronaut", (256, 256)) * darkness, turns)
        skin = estimate(estimators, write_dng(tmp_path / "a.dng", frame, light_of(kelvin)))[1].skin
        mask = np.rot90(skin.mask, -turns)
        assert mask[int(128 * CHEEK[0]), int(128 * CHEEK[1])] and mask.mean() < 0.08


@pytest.mark.parametrize("name", ["coffee", "motorcycle"])
def test_wood_and_paint_are_not_skin(estimators, tmp_path, name):
    assert estimate(estimators, write_image(tmp_path / "a.jpg", photo(name)))[1].skin is None


def test_a_map_that_would_turn_a_face_green_is_dropped_and_a_right_one_kept(estimators, tmp_path):
    source = write_dng(tmp_path / "a.dng", scene("astronaut", (256, 256)))
    sample, found = estimate(estimators, source)
    assert with_mixture(found, halves(sample, (0, 0), (0.25, -0.15)), sample).mixture is None
    assert with_mixture(found, halves(sample, (0.4, 0), (0, 0)), sample).mixture


@pytest.mark.parametrize("step", [0, 1, 2])
def test_a_portrait_between_a_lamp_and_a_window_is_still_evened_out(estimators, tmp_path, step):
    frame = scene("astronaut", (768, 768))[12 * step :, 18 * step :][:696, :660]
    daylit = np.clip(np.linspace(-1.2, 2.2, 660), 0, 1)[:, None]
    lights = np.array(LAMP) + daylit * np.subtract(light_of(6800), LAMP)
    assert estimate(estimators, write_dng(tmp_path / "a.dng", frame, lights))[1].mixture


def test_a_purple_light_is_left_as_it_is(estimators, tmp_path):
    source = write_dng(tmp_path / "a.dng", scene("astronaut", (256, 256)))
    sample, found = estimate(estimators, source)
    assert with_mixture(found, halves(sample, (-0.2, -0.6), (0, 0)), sample).mixture is None


def test_the_single_balance_is_the_light_on_the_people(tmp_path):
    frame = scene("motorcycle", (576, 256)).copy()
    frame[:, :192] = scene("astronaut", (512, 512))[:256, 130:322]
    daylit = np.clip((np.linspace(0, 1, 576) - 0.36) * 12 + 0.5, 0, 1)[:, None]
    lights = np.array(LAMP) + daylit * np.subtract(DAY, LAMP)
    with api.open(write_dng(tmp_path / "a.dng", frame, lights, as_shot=None)) as shoot:
        (entry,) = shoot
        assert angle(entry.result.lights[0][0], DAY) < 6 and angle(entry.applied, LAMP) < 6


@needs_samples
def test_a_sphere_has_no_seam():
    source = SAMPLES.parent / "inputs/fixed/sphere.jpg"
    corrected = api.correct(source, mixed="on").astype(float)
    left, right = (corrected[:, column].mean(0) for column in (0, -1))
    assert np.linalg.norm(np.subtract(*rgb_to_chromaticity(np.array([left, right])))) < DEGREE / 2


def test_a_jpeg_with_living_skin_gets_no_lifeless_result(estimators, tmp_path):
    with api.open(write_image(tmp_path / "a.jpg", photo(size=(256, 256)))) as shoot:
        corrected = write_image(tmp_path / "b.png", api.correct(shoot.entries[0]))
    assert lifelessness(np.array(estimate(estimators, corrected)[1].skin.colour)) < 1


@pytest.mark.parametrize(("seconds", "is_evened"), [(20, True), (0, False)], ids=["run", "bracket"])
def test_match_evens_a_scene_out_and_leaves_a_bracket(wbapp, tmp_path, seconds, is_evened):
    for index, stops in enumerate((-1, -2, 0)):
        frame = view("astronaut", 0) * 2.0**stops
        shoot_frame(tmp_path / f"in/{index}.dng", frame, 5000, seconds * index)
    spreads = []
    for name, more in (("plain", []), ("even", ["--exposure", "match"])):
        assert wbapp("correct", tmp_path / "in", "--out", tmp_path / name, *more).code == 0
        greys = [cv2.mean(read_image(path))[1] for path in (tmp_path / name).glob("*.jpg")]
        spreads.append(np.ptp(greys))
    assert spreads[0] > 40 and (spreads[1] < 4 if is_evened else spreads[1] == spreads[0])


def test_stars_are_read_from_a_sidecar_before_the_file(tmp_path):
    source = write_image(tmp_path / "a.jpg", xmp=b'<x xmp:Rating="2"/>')
    assert stars_of(source) == 2
    (tmp_path / "a.jpg.xmp").write_text("<xmp:Rating>4</xmp:Rating>")
    assert stars_of(source) == 4
