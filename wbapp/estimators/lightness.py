"""Keeps a rendered photo as bright as it was. An orange photo owes much of its light to its red."""

from dataclasses import replace

import cv2
import numpy as np

from wbapp.colour.casts import NO_CAST
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array, linear_to_srgb
from wbapp.estimators.estimate import Estimate
from wbapp.photos.photo import Photo, to_16_bits
from wbapp.photos.sample import Sample, shrink_to_square
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

_SIDE = 48
_MOST_CHANGE = 2.5
"""In the mean of L*."""
_LEAST_GAIN, _MOST_GAIN = 0.7, 1.6
_TRIAL_GAIN = 1.2


def keeping_lightness(sample: Sample, estimate: Estimate) -> Estimate:
    """Return the estimate with as much gain in its trim as that takes."""
    if not (trim := estimate.trim) or estimate.light == NO_CAST:
        return estimate
    srgb = named_space("srgb")
    encoded = linear_to_srgb(shrink_to_square(sample.linear, _SIDE).clip(0, 1))
    photo, before = Photo(to_16_bits(encoded), srgb), _lightness(encoded)

    def change(gain: float) -> float:
        edit = Edit(estimate.light, mixture=estimate.mixture, trim=trim.brighter(gain))
        return _lightness(render(photo, edit, srgb) / 255) - before

    now = change(1)
    if not (excess := now - np.clip(now, -_MOST_CHANGE, _MOST_CHANGE)):
        return estimate
    slope = max(change(_TRIAL_GAIN) - now, 0.1)
    gain = np.clip(_TRIAL_GAIN ** (-excess / slope), _LEAST_GAIN, _MOST_GAIN)
    return replace(estimate, trim=trim.brighter(float(gain)))


def _lightness(encoded: Array) -> float:
    return float(cv2.cvtColor(encoded.astype(np.float32), cv2.COLOR_RGB2Lab)[..., 0].mean())
