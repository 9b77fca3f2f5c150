import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files import CAMERA, DAYLIGHT, TUNGSTEN, chart, chroma, lab, middle, photo, write_dng
from wbapp.colour.casts import NO_CAST, Cast, colour_to_divisor, divisor_to_colour
from wbapp.colour.lights import CameraLight, angle
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import linear_to_srgb
from wbapp.decoding.read import open_source
from wbapp.errors import UserError
from wbapp.photos.photo import Photo, to_16_bits
from wbapp.rendering.edit import Edit
from wbapp.rendering.picker import pick_light
from wbapp.rendering.render import render

SRGB = named_space("srgb")
casts = st.tuples(st.floats(0.45, 2.2), st.just(1.0), st.floats(0.35, 2.5)).map(Cast)


def flat(colour, dtype=np.uint8):
    return Photo(np.full((4, 4, 3), colour, dtype), SRGB)


@pytest.mark.parametrize("space", ["srgb", "adobe-rgb", "prophoto"])
def test_a_neutral_edit_returns_the_sources_pixels(space):
    source = Photo(photo(), named_space(space))
    for edit in (Edit(NO_CAST), Edit(Cast((2, 1, 0.5)), strength=0)):
        assert np.array_equal(render(source, edit, source.colour), photo())


def test_a_nearly_neutral_edit_is_nearly_the_source():
    assert (
        np.abs(
            render(Photo(photo(), SRGB), Edit(Cast((1.001, 1, 1))), SRGB) - photo().astype(int)
        ).max()
        <= 1
    )


@given(casts, st.sampled_from(["srgb", "display-p3", "adobe-rgb"]))
def test_the_light_becomes_mid_grey(light, name):
    space = named_space(name)
    colour = np.linalg.solve(space.to_srgb, divisor_to_colour(colour_to_divisor(light)))
    source = Photo(np.full((2, 2, 3), to_16_bits(space.encode(colour))), space)
    assert render(source, Edit(light), SRGB)[0, 0].tolist() == pytest.approx([118] * 3, abs=2)


@given(casts, st.integers(248, 255))
def test_whites_are_not_tinted(light, level):
    assert np.abs(render(flat(level), Edit(light), SRGB).astype(int) - level).max() <= 1


def test_a_highlight_whose_red_is_clipped_does_not_turn_mint():
    assert lab(render(flat((255, 225, 150)), Edit(Cast((2, 1, 0.35))), SRGB))[0, 0, 1] > -4


def test_stops_brighten_a_rendered_photo_too():
    assert 150 < render(flat(118), Edit(NO_CAST, exposure=1), SRGB)[0, 0, 0] < 175


def test_a_lamps_clipped_halo_does_not_turn_cyan():
    red, green, blue = render(flat((255, 255, 205)), Edit(Cast((1.9, 1, 0.4))), SRGB)[0, 0].astype(
        int
    )
    assert red >= min(green, blue) - 1


@given(st.tuples(st.floats(0.7, 1.5), st.just(1.0), st.floats(0.6, 1.5)).map(Cast))
def test_a_sky_gets_no_bands(light):
    ramp = np.linspace((60, 110, 170), (150, 200, 235), 400).round().astype(np.uint8)[None]
    steps = np.abs(np.diff(render(Photo(ramp, SRGB), Edit(light), SRGB).astype(int), axis=1))
    assert steps.max() <= 3


@pytest.mark.parametrize("light", [Cast((1.4, 1, 0.6)), Cast((0.7, 1, 1.5))])
def test_a_correction_keeps_the_brightness(light):
    corrected = render(Photo(photo(), SRGB), Edit(light), SRGB)
    assert lab(corrected)[..., 0].mean() == pytest.approx(lab(photo())[..., 0].mean(), abs=2.5)


def test_a_raws_grey_is_neutral_and_equally_bright_under_any_light(tmp_path):
    greys = []
    for light in (DAYLIGHT, TUNGSTEN, CameraLight((1.5, 1, 0.3))):
        source = open_source(write_dng(tmp_path / "a.dng", chart(), light)).photo()
        greys.append(middle(render(source, Edit(light), SRGB)))
        assert chroma(greys[-1]) < 0.3
    assert np.ptp([grey.mean() for grey in greys]) < 3
    assert 100 < greys[0].mean() < 170


def test_a_raw_looks_the_same_in_every_output_space(tmp_path):
    source, wide = open_source(write_dng(tmp_path / "a.dng")).photo(), named_space("prophoto")
    through_wide = render(
        Photo(render(source, Edit(DAYLIGHT), wide, 16), wide), Edit(NO_CAST), SRGB
    )
    assert np.abs(through_wide - render(source, Edit(DAYLIGHT), SRGB).astype(int)).mean() < 0.2


def test_strength_runs_from_as_shot_to_neutral_and_warmth_warms():
    applied = [Edit(TUNGSTEN, strength).applied(DAYLIGHT, CAMERA) for strength in (0, 0.5, 1)]
    assert (applied[0], applied[2]) == (pytest.approx(DAYLIGHT), pytest.approx(TUNGSTEN))
    assert angle(applied[1], DAYLIGHT) == pytest.approx(angle(DAYLIGHT, TUNGSTEN) / 2, rel=0.1)
    red, _, blue = render(flat(118), Edit(NO_CAST, warmth=30), SRGB)[0, 0]
    assert red > 118 > blue


def test_gamma_is_the_papers_power():
    assert render(flat(128), Edit(NO_CAST, gamma=1.15), SRGB)[0, 0, 0] == round(
        255 * (128 / 255) ** (1 / 1.15)
    )


@pytest.mark.parametrize("level", [0.04, 0.18, 0.4])
def test_the_picker_makes_a_patch_of_any_brightness_grey(level):
    patch = flat(to_16_bits(linear_to_srgb(np.array([1.4, 1, 0.6]) * level)), np.uint16)
    assert chroma(render(patch, Edit(pick_light(patch)), SRGB, 16)) < 0.3


def test_the_picker_ignores_clipped_pixels():
    patch, clean = flat((150, 120, 90)), pick_light(flat((150, 120, 90)))
    patch.pixels[:2] = 255, 250, 240
    assert pick_light(patch) == pytest.approx(clean)
    with pytest.raises(UserError, match="clipped"):
        pick_light(flat(255))


def test_a_raws_light_cannot_be_given_to_a_rendered_photo():
    assert Cast(TUNGSTEN) != TUNGSTEN and tuple(Cast(TUNGSTEN)) == TUNGSTEN
    with pytest.raises(TypeError, match="Cast cannot be mixed with CameraLight"):
        render(flat(118), Edit(TUNGSTEN), SRGB)
