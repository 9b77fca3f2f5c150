"""Mired and tint for many chromaticities at once, as a typical camera has them.

It is for differences between lights. `temperature.py` gives one light's own values exactly.
"""

import numpy as np

from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import mired_to_light

MIRED_PER_TINT = 2.5
"""A unit of tint is about as easy to see as this many mired."""

_MIREDS = np.arange(0, 551, 25.0)


def _along_the_locus(tint: float) -> Array:
    lights = (mired_to_light(mired, tint, TYPICAL) for mired in _MIREDS)
    return np.array([light_to_chromaticity(light, TYPICAL) for light in lights])


_LOCUS = _along_the_locus(0)
_AXES = np.stack(
    [np.gradient(_LOCUS, _MIREDS, axis=0), (_along_the_locus(10) - _along_the_locus(-10)) / 20], 1
)


def _looked_up(table: Array, mireds: Array) -> Array:
    columns = table.reshape(len(_MIREDS), -1).T
    found = np.column_stack([np.interp(mireds, _MIREDS, column) for column in columns])
    return found.reshape(len(mireds), *table.shape[1:])


def chromaticity_to_mired(chromaticities: Array) -> Array:
    """Map [n, 2] to mired and tint: daylight, at the origin, gives 154 and +10."""
    mireds = np.interp(chromaticities[:, 0], _LOCUS[:, 0], _MIREDS)
    for _ in range(2):
        at = mireds.clip(_MIREDS[0], _MIREDS[-1])
        apart = (chromaticities - _looked_up(_LOCUS, at))[:, None]
        steps = (apart @ np.linalg.inv(_looked_up(_AXES, at)))[:, 0]
        mireds = at + steps[:, 0]
    return np.column_stack([mireds, steps[:, 1]])


def axes_at(mireds: Array) -> Array:
    """Return [n, 2, 2]: the steps in chromaticity that one mired and one unit of tint make."""
    return _looked_up(_AXES, mireds)


def in_chromaticity(steps: Array, axes: Array) -> Array:
    """Map [n, 2] steps of mired and tint to steps of chromaticity."""
    return steps[:, :1] * axes[:, 0] + steps[:, 1:] * axes[:, 1]


def size_of(steps: Array) -> Array:
    """Return how large steps of mired and tint look, in mired."""
    return np.hypot(steps[..., 0], MIRED_PER_TINT * steps[..., 1])
