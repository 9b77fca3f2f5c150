"""Each editor's own command line renders a chart with our sidecar."""

import json
import re
import shutil
import struct
import subprocess

import colour
import numpy as np
import pytest
from PIL import Image
from skimage.color import deltaE_ciede2000

import wbapp as api
from tests.editors.programs import EDITORS, develop, needs
from tests.files import (
    DAYLIGHT,
    SAMPLES,
    TUNGSTEN,
    XYZ_TO_CAMERA,
    chart,
    chroma,
    lab,
    middle,
    needs_samples,
    photo,
    rationals,
    write_dng,
    write_image,
)
from wbapp.colour.lights import CameraLight
from wbapp.colour.spaces import linear_to_srgb
from wbapp.decoding.read import open_source
from wbapp.editors.rawtherapee.sidecar import WHITES


def hand_off(wbapp, editor, source, light):
    assert wbapp("sidecar", source, "--for", editor, "--light", ",".join(map(str, light))).code == 0


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize(("light", "as_shot"), [(DAYLIGHT, TUNGSTEN), (TUNGSTEN, DAYLIGHT)])
def test_the_grey_patch_comes_out_grey(wbapp, tmp_path, editor, light, as_shot):
    source = write_dng(tmp_path / "chart.dng", chart(), light, as_shot=as_shot)
    hand_off(wbapp, editor, source, light)
    assert chroma(middle(develop(editor, source))) < 1.5


@pytest.mark.parametrize("editor", EDITORS)
def test_a_dng_with_gains_applied_before_storing(wbapp, tmp_path, editor):
    light, analog = np.multiply(TUNGSTEN, (1.5, 1, 2)), (50727, "2I", 3, (3, 2, 1, 1, 2, 1))
    source = write_dng(tmp_path / "chart.dng", chart(), light, extra=[analog])
    hand_off(wbapp, editor, source, light)
    assert chroma(middle(develop(editor, source))) < 1.5


@pytest.mark.parametrize("editor", EDITORS)
def test_a_new_sidecar_keeps_the_editors_default_look(wbapp, tmp_path, editor):
    source = write_dng(tmp_path / "chart.dng", chart())
    usual = develop(editor, source, sidecar=False, workflow="legacy")
    hand_off(wbapp, editor, source, DAYLIGHT)
    # darktable 5 has no legacy way left, and its own adaptation differs a little from gains.
    assert np.abs(develop(editor, source, workflow="legacy") - usual.astype(int)).mean() < 2.5


@needs("darktable-cli")
def test_darktables_own_sidecar_is_not_corrected_twice(wbapp, tmp_path):
    source = write_dng(tmp_path / "chart.dng", chart(), DAYLIGHT, as_shot=TUNGSTEN)
    assert chroma(middle(develop("darktable", source, sidecar=False))) > 15
    with Image.open(tmp_path / "developed/out.jpg") as exported:
        assert b"channelmixerrgb" in exported.info["xmp"]
        (tmp_path / "chart.dng.xmp").write_bytes(exported.info["xmp"])
    hand_off(wbapp, "darktable", source, DAYLIGHT)
    assert chroma(middle(develop("darktable", source))) < 1.5


@pytest.mark.parametrize("editor", EDITORS)
def test_a_jpegs_cast_goes(wbapp, tmp_path, editor):
    light = 1.3, 1, 0.7
    source = write_image(
        tmp_path / "a.jpg", (linear_to_srgb(chart() * light) * 255).round().astype(np.uint8)
    )
    hand_off(wbapp, editor, source, light)
    assert chroma(middle(develop(editor, source))) < 1.5


@pytest.mark.parametrize("editor", EDITORS)
@pytest.mark.parametrize("gains", [(1.15, 0.9, 0.5), (0.6, 0.9, 1.2)])
def test_a_jpegs_sidecar_gives_the_apps_own_picture(wbapp, tmp_path, editor, gains):
    spoiled = (photo(size=(620, 414)) * gains).clip(0, 255).astype(np.uint8)
    source, light = write_image(tmp_path / "a.jpg", spoiled), np.power(gains, 2.2)
    hand_off(wbapp, editor, source, light)
    wanted = api.correct(source, light=light.tolist())
    assert deltaE_ciede2000(lab(develop(editor, source)), lab(wanted)).mean() < 3


@pytest.mark.parametrize("editor", EDITORS)
def test_a_dng_whose_white_is_given_as_xy(wbapp, tmp_path, editor):
    white = 50729, "2I", 2, rationals((0.4476, 0.4074))
    source = write_dng(tmp_path / "chart.dng", chart(), TUNGSTEN, as_shot=None, extra=[white])
    hand_off(wbapp, editor, source, TUNGSTEN)
    assert chroma(middle(develop(editor, source))) < 1.5


@needs("darktable-cli")
def test_darktable_shows_no_purple_where_a_sensor_clips_early(wbapp, tmp_path):
    middle(blown := chart())[:] = 9
    source = write_dng(tmp_path / "chart.dng", blown, TUNGSTEN, saturation=0.9)
    hand_off(wbapp, "darktable", source, TUNGSTEN)
    assert chroma(middle(develop("darktable", source))[5:-5, 5:-5]) < 3


@needs("darktable-cli")
def test_darktable_mixes_the_users_channels_as_before(wbapp, tmp_path):
    source, sidecar = write_dng(tmp_path / "chart.dng", chart()), tmp_path / "chart.dng.xmp"
    hand_off(wbapp, "darktable", source, DAYLIGHT)
    rows = 1.2, -0.2, 0, 0, 0, 1, 0, 0, 0, 0.2, 0.8, 0
    pipelines_white, cat16 = (0, 2, 4), 1
    mixer = struct.pack(
        "<24f10i4f2i", *rows, *[0] * 18, *pipelines_white, cat16, 0.3457, 0.3585, 5003, 1, 1, 2
    )
    step = f'enabled="1" darktable:modversion="3" darktable:params="{mixer.hex()}"'
    sidecar.write_text(re.sub(r'enabled="0"[^>]*params="\w+"', step, sidecar.read_text()))
    mixed = develop("darktable", source)
    hand_off(wbapp, "darktable", source, DAYLIGHT)
    assert np.abs(develop("darktable", source) - mixed.astype(int)).mean() < 0.5


@needs_samples
@pytest.mark.parametrize("editor", EDITORS)
def test_the_real_chart(wbapp, tmp_path, editor):
    def grey_patch(pixels):
        height, width = pixels.shape[:2]
        return pixels[
            int(height * 0.69) : int(height * 0.72), int(width * 0.53) : int(width * 0.56)
        ]

    source = tmp_path / "chart.nef"
    shutil.copyfile(SAMPLES / "raw/nikon_d2h_colorchecker.nef", source)
    hand_off(
        wbapp,
        editor,
        source,
        CameraLight(grey_patch(open_source(source).photo().linear()).mean((0, 1))),
    )
    assert chroma(grey_patch(develop(editor, source))) < 1.5


@needs("exiftool")
@pytest.mark.parametrize("name", ["A", "D55", "FL2"])
def test_lightrooms_values_agree_with_colour_science_as_exiftool_reads_them(wbapp, tmp_path, name):
    xy = colour.CCS_ILLUMINANTS["CIE 1931 2 Degree Standard Observer"][name]
    hand_off(
        wbapp, "lightroom", write_dng(tmp_path / "a.nef"), XYZ_TO_CAMERA @ colour.xy_to_XYZ(xy)
    )
    (found,) = json.loads(subprocess.check_output(["exiftool", "-j", "-n", tmp_path / "a.xmp"]))
    kelvin, offset = colour.uv_to_CCT(colour.xy_to_UCS_uv(xy), "Robertson 1968")
    assert found["WhiteBalance"] == "Custom"
    assert found["ColorTemperature"] == pytest.approx(kelvin, abs=3)
    assert float(found["Tint"]) == pytest.approx(offset * 3000, abs=0.6)


def test_rawtherapees_whites_follow_from_the_cie_tables():
    nanometres = np.arange(360, 830, 5.0)
    observer = colour.MSDS_CMFS["CIE 1964 10 Degree Standard Observer"][
        nanometres + 5 * (nanometres >= 560)
    ]
    for kelvin, *xy in WHITES[WHITES[:, 0] <= 25_000]:
        if kelvin <= 4000:
            power = colour.colorimetry.planck_law(nanometres * 1e-9, kelvin)
        else:
            daylight = colour.temperature.CCT_to_xy_CIE_D(kelvin)
            power = colour.sd_CIE_illuminant_D_series(daylight, False)[nanometres]
        assert colour.XYZ_to_xy(power @ observer) == pytest.approx(xy, abs=1e-4)
