from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files import (
    CAMERA,
    DAYLIGHT,
    OTHER_MATRIX,
    TUNGSTEN,
    lab,
    photo,
    scene,
    sensed,
    write_image,
)
from wbapp.colour.camera import SRGB, Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.lights import NEUTRAL, angle, unit
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import linear_to_srgb, srgb_to_linear
from wbapp.colour.temperature import temperature_to_light
from wbapp.errors import UserError
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.methods import METHODS, Estimators
from wbapp.estimators.probabilities import summarise
from wbapp.photos.masks import CLASSES, COLOURS, read_mask
from wbapp.photos.photo import Photo
from wbapp.photos.sample import Sample
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

ESTIMATORS = Estimators("cpu")
SQUARE = 256, 256


def raw_sample(light, name="motorcycle"):
    return Sample(sensed(scene(name, SQUARE), light).astype(np.float32), CAMERA, DAYLIGHT)


def rendered_sample(pixels):
    return Sample(srgb_to_linear(pixels / 255).astype(np.float32), SRGB, NO_CAST)


def with_cast(pixels, gains):
    return (
        (linear_to_srgb((srgb_to_linear(pixels / 255) * gains).clip(0, 1)) * 255)
        .round()
        .astype(np.uint8)
    )


def estimate(sample, method="classifier"):
    return ESTIMATORS.estimate(method, [sample])[0]


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("as-shot", "chart")])
def test_every_method_removes_most_of_a_tungsten_cast(method):
    light = estimate(raw_sample(TUNGSTEN), method).light
    assert light[1] == 1
    assert angle(light, TUNGSTEN) < 0.55 * angle(DAYLIGHT, TUNGSTEN)


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_gives_what_each_photo_gives_alone(method):
    samples = [
        raw_sample(TUNGSTEN),
        rendered_sample(photo(size=SQUARE)),
        raw_sample(DAYLIGHT, "coffee"),
    ]
    for sample, together in zip(samples, ESTIMATORS.estimate(method, samples), strict=True):
        assert angle(together.light, estimate(sample, method).light) < 0.01


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("colour", [(0.3, 0, 0), (0.2, 0.3, 0.1), (1, 1, 0.2)])
def test_a_frame_of_one_colour_gives_a_finite_light(method, colour):
    flat = np.full((*SQUARE, 3), colour, np.float32)
    for sample in (Sample(flat, CAMERA), Sample(flat, SRGB, NO_CAST)):
        light = estimate(sample, method).light
        assert np.isfinite(light).all() and min(light) > 0


def test_grey_world_and_white_patch_are_the_mean_and_the_maximum():
    sample = raw_sample(TUNGSTEN)
    sample.linear[0, 0] = 0.9, 2, 0.8
    assert (
        angle(estimate(sample, "grey-world").light, sample.linear.mean((0, 1), dtype=float)) < 1e-3
    )
    assert estimate(sample, "white-patch").light == pytest.approx((0.45, 1, 0.4))
    assert estimate(sample, "as-shot").light == DAYLIGHT


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(UserError, match="grey-world"):
        estimate(raw_sample(DAYLIGHT), "magic")


@pytest.mark.parametrize("method", ["classifier", "semantic", "grey-world"])
def test_black_and_colourless_frames_are_left_alone(method):
    black = estimate(Sample(np.full((*SQUARE, 3), 2e-4, np.float32), CAMERA, DAYLIGHT), method)
    grey = estimate(rendered_sample(photo(size=SQUARE)[..., 1:2].repeat(3, 2)), method)
    assert (black.light, "black" in black.note) == (DAYLIGHT, True)
    assert (grey.light, "black and white" in grey.note) == (NEUTRAL, True)


def test_the_light_is_the_weighted_mean_of_the_clusters():
    found = estimate(raw_sample(TUNGSTEN))
    assert found.probabilities.sum() == pytest.approx(1, abs=1e-4)
    assert angle(found.probabilities @ unit(found.centres), found.light) < 1e-3
    assert 0.5 < found.uncertainty < 15


@pytest.mark.parametrize(
    ("kelvin", "tint"), [(1850, 0), (2850, 0), (5500, 10), (5000, 130), (25_000, 0)]
)
def test_the_classifier_follows_the_light_on_any_camera(kelvin, tint):
    camera = Camera.from_xyz_matrix(OTHER_MATRIX)
    light = temperature_to_light(kelvin, tint, camera)
    linear = sensed(scene(size=SQUARE), light, OTHER_MATRIX).astype(np.float32)
    assert angle(estimate(Sample(linear, camera)).light, light) < 5


def test_exposure_and_mirroring_barely_move_the_estimate():
    sample = raw_sample(TUNGSTEN)
    for changed in (sample.linear / 4, sample.linear[:, ::-1].copy()):
        assert angle(estimate(replace(sample, linear=changed)).light, estimate(sample).light) < 0.2


@pytest.mark.parametrize("method", ["classifier", "semantic"])
@pytest.mark.parametrize("gains", [(1.35, 1, 0.5), (0.6, 1, 1.5)])
def test_a_jpegs_cast_goes(method, gains):
    right = photo("motorcycle", SQUARE)
    wrong, srgb = with_cast(right, gains), named_space("srgb")
    corrected = render(
        Photo(wrong, srgb), Edit(estimate(rendered_sample(wrong), method).light), srgb
    )
    before, after = (np.linalg.norm(lab(x) - lab(right), axis=2).mean() for x in (wrong, corrected))
    assert after < before / 2


@pytest.mark.parametrize("name", ["astronaut", "motorcycle"])
def test_a_good_jpeg_is_left_nearly_alone(name):
    assert angle(estimate(rendered_sample(photo(name, SQUARE))).light, NEUTRAL) < 3


def test_the_semantic_method_makes_a_mask_or_takes_the_users():
    sample = rendered_sample(photo("astronaut", SQUARE))
    made = estimate(sample, "semantic")
    own = estimate(replace(sample, mask=np.ones(SQUARE, np.uint8)), "semantic")
    assert CLASSES[made.mask[150, 90]] == "person"
    assert 0.8 < made.gamma < 1.2
    assert (own.mask == 1).all() and own.light != made.light


def test_a_mask_is_class_numbers_or_legend_colours(tmp_path):
    numbers = np.arange(16, dtype=np.uint8).reshape(4, 4) % len(CLASSES)
    for pixels in (numbers, COLOURS[numbers], np.dstack([numbers] * 3)):
        assert np.array_equal(read_mask(write_image(tmp_path / "a.png", pixels), 4), numbers)
    with pytest.raises(UserError, match="legend"):
        read_mask(write_image(tmp_path / "a.png", numbers + 200), 4)


LINE = unit([temperature_to_light(1e6 / mired, 0, CAMERA) for mired in range(100, 400, 10)])


def hill(at, width=1.5):
    shape = np.exp(-0.5 * ((np.arange(len(LINE)) - at) / width) ** 2)
    return shape / shape.sum()


@given(st.floats(0.25, 0.75))
def test_two_separate_peaks_are_both_offered(share):
    found = summarise(LINE, share * hill(5) + (1 - share) * hill(24), Calibration(1))
    by_warmth = sorted(found.peaks, key=lambda peak: peak.light[0])
    assert [peak.probability for peak in by_warmth] == pytest.approx([share, 1 - share], abs=0.01)
    assert angle([peak.light for peak in by_warmth], LINE[[5, 24]]).max() < 0.2


@given(st.integers(6, 22), st.floats(1, 4))
def test_one_hill_is_one_answer_and_less_sure_the_wider_it_is(at, width):
    found = summarise(LINE, hill(at, width), Calibration(1))
    assert not found.peaks
    assert found.uncertainty < summarise(LINE, hill(at, width + 1), Calibration(1)).uncertainty
