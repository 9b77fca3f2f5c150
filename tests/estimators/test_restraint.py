"""How a JPEG's probabilities become a correction, and when a light is beyond the clusters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast, divisor_to_colour
from wbapp.colour.chromaticity import AXES, light_to_chromaticity
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise

GRID = np.stack(np.meshgrid(np.linspace(-1, 1, 31), np.linspace(-0.2, 0.2, 7)), 2).reshape(-1, 2)
CENTRES = np.vstack([np.ones(3), divisor_to_colour(np.exp(GRID @ AXES))])


def hill(amber, green=0.0, width=0.1):
    heights = np.exp(-np.square((GRID - (amber, green)) / width).sum(1) / 2)
    return heights / heights.sum()


def correction(is_right, casts):
    posterior = np.append(is_right, (1 - is_right) * casts)
    return summarise(CENTRES, posterior, Calibration(sure_of_a_cast=None), Cast).light


def amber(is_right, casts):
    return light_to_chromaticity(correction(is_right, casts), SRGB)[0]


@given(st.floats(-0.7, 0.7), st.floats(0.5, 1))
def test_a_photo_that_is_likelier_right_than_not_is_left_exactly(at, is_right):
    assert correction(is_right, hill(at)) == NO_CAST


@given(st.floats(-0.7, 0.7).filter(lambda at: abs(at) > 0.1))
def test_a_sure_cast_is_removed_whole_however_mild(at):
    assert amber(0, hill(at)) == pytest.approx(at, abs=0.02)


def test_the_correction_shrinks_with_doubt():
    amounts = [amber(is_right, hill(0.3)) for is_right in (0, 0.1, 0.25, 0.4)]
    assert amounts == sorted(amounts, reverse=True) and 0.1 < amounts[-1] < 0.8 * amounts[0]


def test_casts_that_pull_opposite_ways_leave_it():
    assert correction(0.25, 0.6 * hill(0.4) + 0.4 * hill(-0.4)) == NO_CAST


def test_a_remote_chance_of_a_deep_cast_does_not_drag_a_mild_one():
    assert amber(0, 0.9 * hill(0.15) + 0.1 * hill(0.9)) < 0.18


@pytest.mark.parametrize(
    ("at", "is_at_edge"),
    [((0, 0), False), ((0.7, 0.1), False), ((1.2, 0), True), ((-1.2, 0), True), ((0, 0.4), True)],
)
def test_a_light_is_at_the_edge_when_its_probability_piles_up_there(at, is_at_edge):
    found = summarise(np.exp(GRID @ AXES), hill(*at), Calibration())
    assert found.is_at_edge == is_at_edge
