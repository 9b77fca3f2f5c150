"""RAW photos under water, whose light lies beyond the classifier's clusters.

The classifier goes by colours relative to each other. So the photo is divided by its first answer,
which brings the rest of the light among the clusters, and is looked at again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity
from wbapp.colour.lights import AMBER_AXIS, CameraLight
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.probabilities import shares_among, summarise
from wbapp.photos.sample import Sample, blank_clipped, shrink_to_square

_MOST_RED = 0.5
"""Over green, against daylight. The least in the three labelled sets is 0.72."""
_FURTHER_LOOKS = 2
_USUAL_DAYLIGHT = np.exp(0.15 * AMBER_AXIS)
"""Against D65. The classifier expects about this out of doors, and leans towards it."""
_LOG_RED, _LOG_BLUE = np.meshgrid(np.linspace(-2.5, -0.5, 15), np.linspace(-1.0, 0.7, 13))
_CLUSTERS = np.exp(np.dstack([_LOG_RED, 0 * _LOG_RED, _LOG_BLUE])).reshape(-1, 3)
"""Against daylight: from the shallows to where the red filter sees only stray green, and from a
green lake to a clear sea. They are even in gain, since so little red is only a small angle."""
_CLUSTER_RADIUS = 1.6 * DEGREE

_SIDE = 48
_SMOOTH = 0.025
"""The most by which open water's log brightness differs from that of its surroundings."""
_OPEN_SHARE = 0.6
"""Of the top third of the frame."""
_PALEST_WATER = np.array([0.7, 1, 1.25])
"""Balanced, with the most red and the least blue. With more red it would look lilac."""
_MOST_HELD_BACK = 1.6

Look = Callable[[list[Sample]], list[Estimate]]


def with_underwater_lights(
    samples: Sequence[Sample], first: Sequence[Estimate], look: Look
) -> list[Estimate]:
    """Return the `first` estimates, with better ones for the photos that are short of red."""
    found = list(first)
    rows = [
        row
        for row, (sample, estimate) in enumerate(zip(samples, first, strict=True))
        if estimate.light[0] < _MOST_RED * sample.camera.daylight[0]
    ]
    if not rows:
        return found
    for _ in range(_FURTHER_LOOKS):
        gains = [found[row].light / samples[row].camera.daylight / _USUAL_DAYLIGHT for row in rows]
        again = look([_divided(samples[row], each) for row, each in zip(rows, gains, strict=True)])
        for row, each, estimate in zip(rows, gains, again, strict=True):
            found[row] = _multiplied(estimate, each)
    for row in rows:
        held_back = _keeping_water_blue(samples[row], found[row])
        # Both are measured as if in daylight, since an angle hardly shows an error in a weak red.
        held_back_by = np.linalg.norm(rgb_to_chromaticity(held_back)) / DEGREE
        uncertainty = float(np.hypot(found[row].uncertainty or 0, held_back_by))
        estimate = _on_clusters(_multiplied(found[row], held_back), first[row], samples[row].camera)
        found[row] = replace(estimate, uncertainty=uncertainty)
    return found


def _divided(sample: Sample, gains: Array) -> Sample:
    # Once divided, clipped pixels would no longer be the brightest, and so would be missed.
    return replace(sample, linear=blank_clipped(sample.linear) / gains.astype(np.float32))


def _multiplied(estimate: Estimate, gains: Array) -> Estimate:
    assert estimate.centres is not None
    light = CameraLight(gains * estimate.light)
    return replace(estimate, light=light, centres=estimate.centres * gains)


def _keeping_water_blue(sample: Sample, estimate: Estimate) -> Array:
    """Return gains that hold the correction back, if it would turn open water grey or lilac."""
    small = shrink_to_square(sample.linear, _SIDE).clip(1e-6)
    brightness = np.log(small[..., 1])
    is_smooth = np.abs(brightness - cv2.blur(brightness, (3, 3)))[: _SIDE // 3] < _SMOOTH
    if is_smooth.mean() < _OPEN_SHARE:
        return np.ones(3)
    water = np.median(small[: _SIDE // 3][is_smooth], axis=0)
    balanced = water / water[1] / estimate.light
    red, _, blue = balanced / _PALEST_WATER
    return np.array([np.clip(red, 1, _MOST_HELD_BACK), 1, np.clip(blue, 1 / _MOST_HELD_BACK, 1)])


def _on_clusters(estimate: Estimate, first: Estimate, camera: Camera) -> Estimate:
    """Put it on clusters that are the same for every photo under water, so that they can pool."""
    assert first.centres is not None and estimate.centres is not None
    assert estimate.probabilities is not None
    centres = np.vstack([first.centres, _CLUSTERS * camera.daylight])
    shares = shares_among(
        rgb_to_chromaticity(estimate.centres), rgb_to_chromaticity(centres), _CLUSTER_RADIUS
    )
    return summarise(centres, estimate.probabilities @ shares, estimate.calibration)
