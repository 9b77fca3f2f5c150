"""Log chromaticity: lights as points in one plane, whichever camera saw them.

Amber runs across it, and green up. A step is the same change of gains anywhere, so differences
between lights can be carried from one photo to another. Daylight, and a rendered photo without a
cast, lie at the origin.
"""

from functools import lru_cache

import numpy as np

from wbapp.colour.camera import TYPICAL, Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.lights import AMBER_AXIS, GREEN_AXIS, Light
from wbapp.colour.spaces import Array

AXES = np.array([AMBER_AXIS, GREEN_AXIS])
DEGREE = 0.035
"""The step that turns a light by about one degree in a typical camera's RGB."""
UNSEEN = np.array([0.3, 0.12]) * DEGREE
"""In amber and in green. Either step moves a mid-grey by just under one CIEDE2000."""
UNSEEN_CAST = 0.7 * DEGREE
"""Less than this is not worth changing a photo for."""
_FROM_SRGB = np.linalg.inv(TYPICAL.balanced_to_srgb)


def to_typical(camera: Camera) -> Array:
    """From a sensor's RGB to a typical camera's, in which daylight is white."""
    return _FROM_SRGB @ camera.to_srgb


def rgb_to_chromaticity(rgb: Array) -> Array:
    return np.log(np.maximum(rgb, 1e-3 * rgb.max(-1, keepdims=True) + 1e-12)) @ AXES.T


def light_to_chromaticity(light: Light, camera: Camera) -> Array:
    if light == NO_CAST:
        return np.zeros(2)
    return rgb_to_chromaticity(
        to_typical(camera) @ light.divisor if camera.is_sensor else light.divisor
    )


@lru_cache(64)
def _from_typical(camera: Camera) -> Array:
    return camera.from_srgb @ TYPICAL.balanced_to_srgb


def chromaticity_to_light(chromaticity: Array, camera: Camera) -> Light:
    gains = np.exp(chromaticity @ AXES)
    return camera.light.from_divisor(_from_typical(camera) @ gains if camera.is_sensor else gains)


def is_visible(steps: Array) -> Array:
    return np.linalg.norm(steps / UNSEEN, axis=-1) > 1
