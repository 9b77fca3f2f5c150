import struct

import cv2
import numpy as np
import pytest
import rawpy
import tifffile

from tests.files import (
    CAMERA,
    DAYLIGHT,
    NAMES_THAT_ARE_NO_TEXT,
    SAMPLES,
    TUNGSTEN,
    chart,
    chroma,
    middle,
    needs_samples,
    scene,
    sensed,
    write_dng,
)
from wbapp.colour.lights import NEUTRAL, CameraLight, angle
from wbapp.colour.profiles import named_space
from wbapp.decoding.raw.sensor import LINEAR_OUTPUT, Sensor, fit_matrix
from wbapp.decoding.read import open_source
from wbapp.errors import UserError
from wbapp.photos.photo import upright
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

SRGB = named_space("srgb")
X_TRANS = tuple("RGB".index(c) for c in "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG")


@pytest.mark.parametrize(
    "layout",
    [{}, {"pattern": (2, 1, 1, 0)}, {"pattern": (1, 0, 2, 1), "black": (500, 520, 540, 560)},
     {"pattern": X_TRANS}, {"pattern": None, "black": (0,) * 4}],
)  # fmt: skip
def test_sample_and_pixels_are_linear_unbalanced_camera_rgb(tmp_path, layout):
    source = open_source(write_dng(tmp_path / "a.DNG", chart((780, 540)), TUNGSTEN, **layout))
    assert source.facts.size == source.photo().size == (780, 540)
    for linear in (source.sample.linear, source.photo().linear(), source.photo(100).linear()):
        assert middle(linear).mean((0, 1)) == pytest.approx(np.multiply(TUNGSTEN, 0.18), rel=0.025)
    assert angle(source.sample.as_shot, DAYLIGHT) < 0.01
    assert source.sample.camera.to_srgb == pytest.approx(CAMERA.to_srgb, abs=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_raw_comes_out_upright(tmp_path, orientation):
    plain = open_source(write_dng(tmp_path / "a.dng"))
    turned = open_source(write_dng(tmp_path / "b.dng", orientation=orientation))
    assert np.array_equal(turned.photo().pixels, upright(plain.photo().pixels, orientation))
    assert np.array_equal(turned.sample.linear, upright(plain.sample.linear, orientation))
    assert turned.facts.size == turned.photo().size


def test_the_makers_crop_is_applied(tmp_path):
    crop = [(50719, "I", 2, (10, 6)), (50720, "I", 2, (360, 240))]
    source = open_source(write_dng(tmp_path / "a.dng", chart(), extra=crop))
    assert source.facts.size == source.photo().size == (360, 240)
    assert angle(middle(source.sample.linear).mean((0, 1)), DAYLIGHT) < 0.1


def test_without_an_as_shot_value_before_is_daylight(tmp_path):
    sample = open_source(write_dng(tmp_path / "a.dng", as_shot=None)).sample
    assert sample.as_shot is None
    assert angle(sample.before, CAMERA.daylight) < 0.05


def test_data_balanced_in_the_camera_is_told_from_unit_gains_on_green_data(tmp_path):
    balanced = open_source(write_dng(tmp_path / "a.dng", light=NEUTRAL, as_shot=NEUTRAL))
    uni_wb = open_source(write_dng(tmp_path / "b.dng", as_shot=NEUTRAL))
    assert balanced.sample.camera.daylight == pytest.approx(NEUTRAL)
    assert angle(uni_wb.sample.camera.daylight, CAMERA.daylight) < 0.05


def test_a_camera_without_a_matrix_gets_a_typical_one(tmp_path):
    source = open_source(write_dng(tmp_path / "a.dng", chart(), stated=False))
    assert angle(source.sample.camera.daylight, CAMERA.daylight) < 5
    assert chroma(middle(render(source.photo(), Edit(DAYLIGHT), SRGB))) < 0.5


def test_a_monochrome_sensor(tmp_path):
    tags = [(271, "s", 0, "Tests"), (50706, "B", 4, (1, 4, 0, 0)), (50717, "I", 1, 65535)]
    ramp = np.tile(np.linspace(0, 30_000, 96).astype(np.uint16), (64, 1))
    tifffile.imwrite(tmp_path / "a.dng", ramp, subfiletype=0, extratags=tags)
    with tifffile.TiffFile(tmp_path / "a.dng", mode="r+") as tiff:
        tiff.pages.first.tags[262].overwrite(34892)
    source = open_source(tmp_path / "a.dng")
    pixels = render(source.photo(), Edit(source.sample.before), SRGB)
    assert pixels.shape == (64, 96, 3)
    assert np.ptp(pixels, axis=2).max() <= 1 and pixels[0, 0, 0] < pixels[0, -1, 0]


def test_a_raw_without_a_header(tmp_path):
    # LibRaw knows such files by their size alone: this is a Kodak KAI-0340.
    path = tmp_path / "bare.raw"
    path.write_bytes(np.random.default_rng(0).integers(200, 900, 307_200, "<u2").tobytes())
    source = open_source(path)
    assert source.photo().size == source.facts.size
    assert source.facts.taken is None


@pytest.mark.parametrize("light", [DAYLIGHT, TUNGSTEN, (1.3, 1.0, 0.3), (0.2, 1.0, 1.4)])
@pytest.mark.parametrize("saturation", [1.0, 0.93, 0.85])
def test_clipped_highlights_stay_white(tmp_path, light, saturation):
    blown = chart()
    middle(blown)[:] = 8
    photo = open_source(write_dng(tmp_path / "a.dng", blown, saturation=saturation)).photo()
    assert middle(render(photo, Edit(CameraLight(light)), SRGB))[5:-5, 5:-5].min() >= 254


@pytest.mark.parametrize("name", ["astronaut", "coffee", "motorcycle"])
def test_demosaicing_is_as_good_as_ahd_on_balanced_data(tmp_path, name):
    truth = sensed(scene(name), NEUTRAL)
    with rawpy.imread(str(write_dng(tmp_path / "a.dng", scene(name), NEUTRAL))) as raw:
        reference = raw.postprocess(**LINEAR_OUTPUT, user_wb=[1] * 4) / 65535
    ours = open_source(write_dng(tmp_path / "b.dng", scene(name), TUNGSTEN)).photo().linear()
    ours = ours / TUNGSTEN
    ours *= truth.mean() / ours.mean()
    scores = [
        cv2.PSNR(x[8:-8, 8:-8] ** 0.45, truth[8:-8, 8:-8] ** 0.45, 1) for x in (ours, reference)
    ]
    assert scores[0] > scores[1] - 0.5


def test_a_dng_named_tif_is_not_taken_for_its_thumbnail(tmp_path):
    assert open_source(write_dng(tmp_path / "a.tif")).sample.camera.is_sensor


@pytest.mark.parametrize(
    "name", [f"{stem}.dng" for stem in ("été 写真 📷", *NAMES_THAT_ARE_NO_TEXT)]
)
def test_names_in_any_script(tmp_path, name):
    assert open_source(write_dng(tmp_path / name)).facts.camera_name == "Test"


@pytest.mark.parametrize("kept", [0, 0.001, 0.1, 0.5, 0.99])
def test_a_cut_off_raw_is_refused(tmp_path, kept):
    content = (path := write_dng(tmp_path / "a.dng")).read_bytes()
    path.write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(UserError, match=r"cut short|empty"):
        open_source(path)


def test_a_huge_raw_is_refused_from_its_header(tmp_path):
    content = (path := write_dng(tmp_path / "a.dng")).read_bytes()
    for tag, old in ((256, 384), (257, 256)):
        entry = struct.pack("<HHI", tag, 4, 1)
        content = content.replace(entry + struct.pack("<I", old), entry + struct.pack("<I", 30_000))
    path.write_bytes(content)
    with pytest.raises(UserError, match="900 megapixels"):
        open_source(path)


@needs_samples
class TestRealFiles:
    @pytest.mark.parametrize("path", sorted(SAMPLES.glob("raw/[!o]*")), ids=lambda path: path.stem)
    def test_the_sample_agrees_with_the_full_decoding(self, path):
        source = open_source(path)
        whole = source.photo().resized(256, 256)
        unclipped = cv2.blur(source.sample.linear.max(2), (3, 3)) < 0.3
        wanted = whole.linear()[unclipped].mean(0, dtype=float) / whole.colour.limit
        assert source.sample.linear[unclipped].mean(0, dtype=float) == pytest.approx(
            wanted, rel=0.02
        )
        assert source.photo().size == source.facts.size

    @pytest.mark.parametrize("name", ["nikon_d2h_colorchecker.nef", "lg_g4_phone_lossy.dng"])
    def test_the_matrix_is_the_one_that_libraw_applies(self, name):
        with rawpy.imread(str(SAMPLES / "raw" / name)) as raw:
            stated = Sensor.read(raw, is_dng=name.endswith("dng")).balanced_to_srgb
            assert stated == pytest.approx(fit_matrix(raw), abs=0.01)

    def test_the_d1_is_balanced_already(self):
        assert open_source(SAMPLES / "raw/nikon_d1.nef").sample.camera.daylight == pytest.approx(
            NEUTRAL
        )

    def test_the_d30s_invalid_as_shot_value_gives_way_to_its_jpeg_and_its_lamps_are_white(self):
        source = open_source(SAMPLES / "raw/canon_d30_tree.crw")
        photo = source.photo()
        blown = photo.linear().min(2) > 0.9
        assert angle(source.sample.as_shot, source.sample.camera.daylight) > 10
        assert np.median(render(photo, Edit(photo.before), SRGB)[blown].min(1)) >= 254

    def test_the_rw2_that_decodes_into_garbage_is_refused(self):
        with pytest.raises(UserError, match="cut short"):
            open_source(SAMPLES / "raw/odd_panasonic_lx3_truncated.rw2")
