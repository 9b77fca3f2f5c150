"""A light is an RGB direction: its length means nothing. Functions act on the last axis."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from wbapp.colour.spaces import Array

Light: TypeAlias = tuple[float, float, float]

NEUTRAL: Light = (1.0, 1.0, 1.0)
_WEAKEST_CHANNEL = 1e-3


def as_light(rgb: ArrayLike) -> Light:
    """Return the light with g = 1, no channel so weak that its gain would be unbounded."""
    values = np.asarray(rgb, dtype=float)
    r, g, b = np.maximum(values, values.max() * _WEAKEST_CHANNEL)
    return (float(r / g), 1.0, float(b / g))


def unit(rgb: ArrayLike) -> Array:
    values = np.asarray(rgb, dtype=float)
    return values / np.linalg.norm(values, axis=-1, keepdims=True)


def angle(first: ArrayLike, second: ArrayLike) -> Array:
    """Return the angle between lights in degrees: (1, 1, 1) and (1, 1, 0) are 35.26 apart."""
    chord = np.linalg.norm(unit(first) - unit(second), axis=-1)
    return np.degrees(2 * np.arcsin(np.minimum(chord / 2, 1)))  # arccos is coarse near zero.


def rgb_to_rg(rgb: ArrayLike) -> Array:
    values = np.asarray(rgb, dtype=float)
    return values[..., :2] / values.sum(axis=-1, keepdims=True)


def rg_to_rgb(rg: ArrayLike) -> Array:
    values = np.asarray(rg, dtype=float)
    return np.concatenate([values, 1 - values.sum(axis=-1, keepdims=True)], axis=-1)
