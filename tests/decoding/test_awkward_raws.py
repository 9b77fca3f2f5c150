"""Kinds of RAW file that LibRaw alone gets wrong, or says too little about."""

import struct
import sys

import cv2
import numpy as np
import psutil
import pytest
import tifffile
from skimage.color import deltaE_ciede2000

from tests.files import (
    CAMERA,
    DAYLIGHT,
    OTHER_MATRIX,
    SAMPLES,
    TUNGSTEN,
    XYZ_TO_CAMERA,
    chart,
    chroma,
    lab,
    middle,
    needs_samples,
    rationals,
    read_image,
    scene,
    sensed,
    write_dng,
)
from wbapp.colour.lights import angle
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import xy_to_xyz
from wbapp.colour.temperature import light_to_temperature
from wbapp.decoding.read import open_source
from wbapp.errors import PhotoError
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render
from wbapp.workers import jobs
from wbapp.workers.decoder import Decoder

SRGB = named_space("srgb")
X_TRANS = tuple("RGB".index(c) for c in "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG")
INPUTS = SAMPLES.parent / "inputs" / "fixed"


def shown(path, light=None, side=None, **edit):
    photo = open_source(path).photo(side)
    return render(photo, Edit(light or photo.before, **edit), SRGB, finish=True)


def at(pixels, across, down, reach=0.012):
    height, width = pixels.shape[:2]
    rows = slice(round((down - reach) * height), round((down + reach) * height) + 1)
    return pixels[rows, round((across - reach) * width) : round((across + reach) * width) + 1]


def rewrite(path, change, **tags):
    """Write a DNG again with other data, and other values for tags named by their numbers."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        own = [tag for tag in page.tags.values() if tag.code > 30_000 or tag.code in (271, 272)]
        kept, values = [tag.astuple() for tag in own if f"t{tag.code}" not in tags], page.asarray()
    added = [(int(name[1:]), *value, True) for name, value in tags.items()]
    tifffile.imwrite(
        path,
        change(values),
        photometric=32803,
        metadata=None,
        subfiletype=0,
        extratags=kept + added,
    )
    return path


def test_exposure_does_not_depend_on_the_picture(tmp_path):
    greys = []
    for brightness in (0.02, 0.4, 9):
        frame = chart()
        frame[:, :100] = brightness
        greys.append(
            lab(middle(shown(write_dng(tmp_path / "a.dng", frame, saturation=0.9))))[..., 0].mean()
        )
    assert np.ptp(greys) < 0.2


def test_baseline_exposure_and_stops_undo_underexposure_and_auto_lifts_it(tmp_path):
    wanted = middle(shown(write_dng(tmp_path / "a.dng", chart()))).mean()
    dark = write_dng(tmp_path / "b.dng", chart() / 4)
    stated = write_dng(tmp_path / "c.dng", chart() / 4, extra=[(50730, "2i", 1, (2, 1))])
    for pixels in (shown(dark, exposure=2), shown(stated)):
        assert middle(pixels).mean() == pytest.approx(wanted, abs=1)
    assert middle(shown(dark)).mean() + 15 < middle(shown(dark, auto_exposure=True)).mean() < wanted


def test_sharpening_steepens_edges_and_smoothing_takes_colour_noise(tmp_path):
    frame = np.full((256, 384, 3), 0.1)
    frame[:, 192:] = 0.2
    grain = np.random.default_rng(0).normal(0, 0.003, frame.shape)
    source = write_dng(tmp_path / "a.dng", cv2.GaussianBlur(frame, (0, 0), 0.7) + grain)
    plain, finished = lab(shown(source, sharpen=False, denoise=False)), lab(shown(source))
    assert finished[:, :150, 1:].std() < plain[:, :150, 1:].std() / 2.5
    steepest = [np.diff(each[..., 0].mean(0)).max() for each in (plain, finished)]
    assert 1.15 * steepest[0] < steepest[1] < 2 * steepest[0]
    assert finished[:, :150].mean((0, 1)) == pytest.approx(plain[:, :150].mean((0, 1)), abs=0.3)


@pytest.mark.parametrize("light", [DAYLIGHT, TUNGSTEN])
def test_a_blue_lamp_stays_blue_until_it_is_white(tmp_path, light):
    lamp = np.array([0.03, -0.04, 1.0]) * np.geomspace(0.05, 60, 384)[:, None]
    frame = np.tile(lamp, (64, 1, 1))
    _, a, b = lab(shown(write_dng(tmp_path / "a.dng", frame, light, as_shot=light)))[32, 4:-4].T
    coloured = np.hypot(a, b) > 8
    hues = np.degrees(np.arctan2(b, a))[coloured] % 360
    assert coloured[:100].all() and not coloured[-20:].any()
    assert hues.min() > 270 and hues.max() < 310


@pytest.mark.parametrize("saturation", [0.55, 0.76])
def test_a_sensor_that_clips_far_below_its_stated_white_has_no_pink_sky(tmp_path, saturation):
    frame = chart()
    frame[:60] = np.linspace(0.3, 3, 384)[:, None]
    sky = lab(shown(write_dng(tmp_path / "a.dng", frame, saturation=saturation)))[10:50, 4:-4]
    assert np.hypot(sky[..., 1], sky[..., 2]).max() < 2


@pytest.mark.parametrize("layout", [{}, {"pattern": X_TRANS}])
def test_noise_below_black_is_averaged_before_it_is_clipped(tmp_path, layout):
    path = write_dng(tmp_path / "a.dng", chart((780, 540)) * 0, as_shot=TUNGSTEN, **layout)
    grain = np.random.default_rng(0).normal(0, 50, (540, 780))
    photo = open_source(rewrite(path, lambda values: (values + grain).round().astype("u2"))).photo()
    assert np.abs(photo.fitted(48).linear().mean((0, 1))).max() < 4e-4
    assert chroma(render(photo.fitted(96), Edit(TUNGSTEN, exposure=3), SRGB, finish=True)) < 3


def test_black_levels_in_a_larger_pattern_are_subtracted_at_every_size(tmp_path):
    blacks = 500 + 30 * np.arange(16).reshape(4, 4)
    plain = write_dng(tmp_path / "a.dng", chart() / 8, black=(0,) * 4)
    patterned = rewrite(
        write_dng(tmp_path / "b.dng", chart() / 8, black=(0,) * 4),
        lambda values: (values + np.tile(blacks, (64, 96))).astype("u2"),
        t50713=("H", 2, (4, 4)),
        t50714=("I", 16, blacks.ravel().tolist()),
    )
    for side in (None, 100):
        assert np.abs(middle(shown(patterned, side=side)) - middle(shown(plain)).mean()).max() < 3


@pytest.mark.parametrize("matrices", [1, 2])
def test_an_as_shot_white_given_as_xy(tmp_path, matrices):
    xy, tags = (0.4476, 0.4074), []
    light = XYZ_TO_CAMERA @ xy_to_xyz(xy)
    if matrices == 2:
        light = OTHER_MATRIX @ xy_to_xyz(xy)
        tags = [(50722, "2i", 9, rationals(OTHER_MATRIX.flat)), (50779, "H", 1, 17)]
    tags.append((50729, "2I", 2, rationals(xy)))
    sample = open_source(write_dng(tmp_path / "a.dng", as_shot=None, extra=tags)).sample
    assert angle(sample.as_shot, light) < 0.05
    assert angle(sample.camera.daylight, CAMERA.daylight) < 0.05
    assert light_to_temperature(sample.as_shot, sample.camera)[0] == pytest.approx(2856, abs=5)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_phones_lens_shading_is_undone(tmp_path, orientation):
    def gains(across, down):
        return 1 + np.multiply.outer((across - 0.4) ** 2 + (down - 0.5) ** 2, [4, 2.5, 2])

    down, across = (np.indices((256, 384)) + 0.5) / [[[256]], [[384]]]
    grid = gains(*(np.indices((13, 17)) / [[[12]], [[16]]])[::-1])
    opcodes = struct.pack(">I", 4)
    for (top, left), colour in zip(np.ndindex(2, 2), (0, 1, 1, 2), strict=True):
        body = struct.pack(
            ">10I4dI", top, left, 256, 384, 0, 1, 2, 2, 13, 17, 1 / 12, 1 / 16, 0, 0, 1
        )
        body += grid[..., colour].astype(">f4").tobytes()
        opcodes += struct.pack(">4I", 9, 0x01030000, 0, len(body)) + body
    wall = sensed(np.full((256, 384, 3), 0.2), DAYLIGHT) / gains(across, down) / DAYLIGHT
    path = write_dng(
        tmp_path / "a.dng",
        wall @ CAMERA.balanced_to_srgb.T,
        orientation=orientation,
        extra=[(51009, 7, len(opcodes), opcodes)],
    )
    for pixels in (shown(path), shown(path, side=100)):
        assert np.ptp(pixels[3:-3, 3:-3]) <= 3
    assert angle(open_source(path).sample.linear[3:-3, 3:-3], DAYLIGHT).max() < 0.3


def test_a_float_merge_keeps_its_shadows(wbapp, tmp_path):
    plain = write_dng(tmp_path / "a.dng", scene(), TUNGSTEN, black=(0,) * 4)
    merge = rewrite(
        write_dng(tmp_path / "b.dng", scene(), TUNGSTEN, black=(0,) * 4),
        lambda values: (values / 1024).astype("f4"),
        t50730=("2i", 1, (10, 1)),
    )
    assert np.abs(shown(merge, TUNGSTEN).astype(int) - shown(plain, TUNGSTEN)).mean() < 0.5
    (found,) = wbapp("estimate", merge, "--json").objects
    assert found["note"] is None and angle(found["light"], TUNGSTEN) < 4


def with_preview(path, preview):
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        own = [tag for tag in page.tags.values() if tag.code > 30_000 or tag.code in (271, 272)]
        tags, values = [tag.astuple() for tag in own], page.asarray()
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(
            values, photometric=32803, metadata=None, subfiletype=0, extratags=tags, subifds=1
        )
        tiff.write(preview, photometric="rgb", subfiletype=1, metadata=None)
    return path


def test_a_preview_that_runs_past_the_end_does_not_matter(tmp_path):
    path = with_preview(write_dng(tmp_path / "a.dng"), np.full((64, 96, 3), 99, np.uint8))
    whole = shown(path)
    path.write_bytes(path.read_bytes()[:-5000])
    assert np.array_equal(shown(path), whole)


def test_without_a_stated_balance_before_looks_like_the_cameras_jpeg(tmp_path):
    path = write_dng(tmp_path / "a.dng", light=TUNGSTEN, as_shot=None)
    half_way = DAYLIGHT.towards(TUNGSTEN, 0.6)
    source = open_source(with_preview(path, shown(path, half_way, side=96)))
    assert angle(source.sample.as_shot, half_way) < 1.5
    assert not source.facts.balance_was_set


@pytest.mark.parametrize("kept", [0.3, 0.9])
def test_a_raw_whose_tail_is_zeros_is_refused(tmp_path, kept):
    content = (path := write_dng(tmp_path / "a.nef")).read_bytes()
    path.write_bytes(content[: int(len(content) * kept)].ljust(len(content), b"\0"))
    with pytest.raises(PhotoError, match="ends in zeros"):
        open_source(path)


def test_a_raw_named_jpg_opens(tmp_path):
    assert open_source(write_dng(tmp_path / "a.jpg")).sample.camera.is_sensor


@pytest.mark.skipif(sys.platform != "linux", reason="lists open files as Linux does")
@pytest.mark.fresh_decoders
def test_no_file_stays_open(tmp_path):
    decoder = Decoder()
    decoder.call(jobs.overview, write_dng(tmp_path / "a.dng"))
    held = [each.path for child in psutil.Process().children() for each in child.open_files()]
    decoder.close()
    assert not [name for name in held if name.endswith(".dng")]


def test_data_that_is_not_a_mosaic_keeps_its_colours_at_every_size(tmp_path):
    path = write_dng(tmp_path / "a.dng", chart(), pattern=None, black=(0,) * 4)
    assert max(chroma(middle(shown(path, side=side))) for side in (None, 100)) < 0.5


@needs_samples
class TestReportedFiles:
    @pytest.mark.parametrize("name", ["sony_m.arw", "canon_multi.cr2", "black4.dng"])
    def test_preview_export_and_estimate_see_one_picture(self, name):
        source = open_source(INPUTS / name)
        whole = source.photo().linear().mean((0, 1), dtype=float)
        assert whole.min() > 0.001
        for linear in (source.photo(200).linear(), source.sample.linear):
            assert linear.mean((0, 1), dtype=float) == pytest.approx(whole, rel=0.03)

    @pytest.mark.parametrize(
        "name", ["nikon_d2h_colorchecker.nef", "panasonic_lx7.rw2", "canon_d30_tree.crw"]
    )
    def test_real_raws_open_under_any_name_and_not_with_a_tail_of_zeros(self, name, tmp_path):
        content = (SAMPLES / "raw" / name).read_bytes()
        (path := tmp_path / "a.jpg").write_bytes(content)
        assert open_source(path).sample.camera.is_sensor
        path.write_bytes(content[: len(content) * 8 // 10].ljust(len(content), b"\0"))
        with pytest.raises(PhotoError, match="cut short"):
            open_source(path)

    def test_the_measured_values(self, wbapp, tmp_path):
        def corrected(name, *options):
            wbapp("correct", INPUTS / name, "--out", tmp_path, "--format", "png", *options)
            return read_image((tmp_path / name).with_suffix(".png"))

        def light(name):
            return wbapp("estimate", INPUTS / name, "--json").objects[0]["light"]

        grey, as_shot = (0.462, 0.682), ("--method", "as-shot")
        matched = corrected("whitexy_A.dng", *as_shot, "--match", INPUTS / "whitexy_A_twin.dng")
        assert chroma(at(matched, *grey)) < 4
        assert angle(light("gainmap_scene.dng"), light("tagged.dng")) < 0.5
        assert angle(light("hdr_8stops.dng"), (0.653, 1, 0.416)) < 4
        assert lab(at(corrected("hdr_8stops.dng"), *grey))[..., 0].mean() > 35
        assert chroma(at(corrected("white_12000.dng"), 0.9, 0.1)) < 2
        assert chroma(at(corrected("night_noisy.dng", *as_shot, "--size", 120), 0.5, 0.88)) < 8
        assert lab(at(corrected("red_clipped.jpg"), 0.45, 0.9))[..., 1].mean() > -4
        assert corrected("broken_preview.dng").shape == (512, 768, 3)
        lapse = [at(shown(path), *grey) for path in sorted(INPUTS.glob("lapse/*"))]
        assert np.ptp([lab(each)[..., 0].mean() for each in lapse]) < 1
        reference = lab(read_image(INPUTS / "cicp_reference.png"))
        for name, limit in (("cicp_p3.png", 0.5), ("cicp_pq.png", 6)):
            found = lab(corrected(name, *as_shot, "--colour-space", "srgb"))
            assert deltaE_ciede2000(found, reference).mean() < limit
