"""Rendering with several lights, from maps that are known to be right."""

from dataclasses import replace

import numpy as np
import pytest
import rawpy

from tests.editors.test_real_editors import EDITORS, develop
from tests.files import CAMERA, chroma, write_dng
from tests.wedding import light_of
from wbapp.colour.casts import NO_CAST
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.profiles import named_space
from wbapp.decoding.read import open_source
from wbapp.metadata.stamps import Stamp
from wbapp.photos.photo import Photo
from wbapp.photos.sample import shrink_to_square
from wbapp.rendering.edit import Edit
from wbapp.rendering.export import export
from wbapp.rendering.light_map import LightMap, level_of
from wbapp.rendering.mixture import Mixture, shares_between
from wbapp.rendering.options import ExportOptions, Target
from wbapp.rendering.render import render

SRGB = named_space("srgb")
LAMP, DAY = light_of(2900), light_of(6500)
WINDOW = np.s_[203:611, 707:1313]


@pytest.fixture
def room(tmp_path):
    """A dim grey wall under a lamp with a bright grey window in it, and the edit for that."""
    grey, daylit = np.full((1000, 1500, 3), 0.035), np.zeros((1000, 1500), np.float32)
    grey[WINDOW], daylit[WINDOW] = 0.35, 1
    lights = np.where(daylit[..., None], DAY, LAMP)
    path = write_dng(tmp_path / "room.dng", grey, lights, taken="2020:01:02 03:04:05")
    share = shrink_to_square(daylit, 48)
    levels = level_of(shrink_to_square(open_source(path).sample.linear[..., 1], 48))
    light_map = LightMap.fit(np.array([1 - share, share]), np.ones((48, 48)), levels, 0.022)
    steps = np.array([light_to_chromaticity(each, CAMERA) for each in (LAMP, DAY)])
    return path, Edit(LAMP, mixture=Mixture.of(steps - steps[0], light_map, levels))


def test_there_is_no_halo_at_a_window_frame(room):
    path, edit = room
    photo = open_source(path).photo()
    even, single = (render(photo, replace(edit, evenness=amount), SRGB) for amount in (1, 0))
    across = [chroma(even[400:410, x : x + 2]) for x in (300, 660, 690, 700, 712, 725, 760, 1000)]
    assert max(across) < 2.5 and chroma(single[WINDOW]) > 25
    assert np.array_equal(single, render(photo, Edit(LAMP), SRGB))
    assert edit.main_light(photo.before, CAMERA) == pytest.approx(LAMP, rel=1e-3)


def test_preview_detail_and_export_agree(room):
    path, edit = room
    photo, edit = open_source(path).photo(), replace(edit, evenness=0.6)
    whole = render(photo, edit, SRGB).astype(int)
    detail = render(photo.cropped(600, 100, 900, 400).cropped(50, 50, 250, 250), edit, SRGB)
    assert np.abs(detail - whole[150:350, 650:850]).max() <= 1
    preview = render(photo.resized(300, 200), edit, SRGB)
    assert np.abs(preview - whole[2::5, 2::5]).mean() < 0.6
    assert np.abs(render(photo, edit, SRGB, finish=True) - whole).mean() < 0.6


@pytest.mark.parametrize("seed", range(4))
def test_equal_lights_render_as_one_whatever_the_map(seed):
    random = np.random.default_rng(seed)
    photo = Photo(random.integers(20, 256, (60, 80, 3), np.uint8), SRGB)
    light = NO_CAST.like(random.uniform(0.7, 1.4, 3))
    light_map = LightMap.of(random.random((3, 48, 12, 48)))
    mixture = Mixture.of(np.zeros((3, 2)), light_map, np.zeros((8, 8)))
    mixed, one = (render(photo, Edit(light, mixture=each), SRGB) for each in (mixture, None))
    assert np.abs(mixed - one.astype(int)).mean() < 0.3


@pytest.mark.parametrize(("seed", "count"), [(0, 2), (1, 2), (2, 3), (3, 3)])
def test_a_blend_of_lights_is_taken_apart_again(seed, count):
    random = np.random.default_rng(seed)
    lights, shares = random.normal(0, 0.5, (count, 2)), random.dirichlet([1] * count, 50)
    found, distances = shares_between(shares @ lights, lights)
    assert pytest.approx(shares, abs=1e-4) == found.T and distances.max() < 1e-4


def test_the_brush_keeps_to_the_surface_that_it_is_on(room):
    path, edit = room
    photo, light_map = open_source(path).photo(), edit.mixture.map
    wall = level_of(photo.linear()[400, 690, 1])
    for _ in range(4):
        light_map = light_map.painted(1, (690 / 1500, 0.4), (0.1, 0.1), wall)
        light_map = light_map.painted(0, (690 / 1500, 0.55), (0.1, 0.05), wall)
    painted = render(photo, replace(edit, mixture=replace(edit.mixture, map=light_map)), SRGB)
    assert chroma(painted[395:405, 680:690]) > 15  # The wall is now taken for daylit.
    assert chroma(painted[545:555, 715:725]) < 2.5 and chroma(painted[395:405, 300:310]) < 2.5


@pytest.mark.parametrize("reader", ["libraw", "wbapp", *EDITORS])
def test_a_linear_dngs_greys_are_neutral(room, reader):
    path, edit = room
    target = Target(path.with_name("even.dng"), Stamp("a"))
    export(path, source := open_source(path), edit, target, ExportOptions("dng"))
    if reader == "libraw":
        with rawpy.imread(str(target.path)) as raw:
            pixels = raw.postprocess(use_camera_wb=True, no_auto_bright=True)
    elif reader == "wbapp":
        copy = open_source(target.path)
        pixels = render(copy.photo(), Edit(copy.sample.before), SRGB)
        assert np.allclose(copy.sample.camera.to_srgb, source.sample.camera.to_srgb, atol=1e-3)
        assert (copy.facts.taken, copy.facts.camera_name) == (source.facts.taken, "Test")
    else:
        pixels = develop(reader, target.path, sidecar=False)
    height, width = pixels.shape[:2]
    for across in (0.2, 0.65):
        y, x = int(0.4 * height), int(across * width)
        # darktable gives any RAW under this lamp a chroma of 3.6.
        assert chroma(pixels[y : y + 8, x : x + 8]) < 2.5 + 1.5 * (reader == "darktable")
        assert 20 < pixels[y, x, 1] < 250
