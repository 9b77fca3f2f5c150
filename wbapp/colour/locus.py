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
_INVERSE_AXES = np.linalg.inv(_AXES)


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
        steps = (apart @ _looked_up(_INVERSE_AXES, at))[:, 0]
        mireds = at + steps[:, 0]
    return np.column_stack([mireds, steps[:, 1]])


def steps_between(starts: Array, ends: Array) -> Array:
    """Return the mired and tint from [n, 2] chromaticities to others."""
    return chromaticity_to_mired(ends) - chromaticity_to_mired(starts)


def moved(chromaticities: Array, steps: Array) -> Array:
    """Return [n, 2] chromaticities after steps of mired and tint. No step changes no digit."""
    start = chromaticity_to_mired(chromaticities)
    return chromaticities + (mired_to_chromaticity(start + steps) - mired_to_chromaticity(start))


def mired_to_chromaticity(points: Array) -> Array:
    at = points[:, 0].clip(_MIREDS[0], _MIREDS[-1])
    beyond = np.column_stack([points[:, 0] - at, points[:, 1]])
    return _looked_up(_LOCUS, at) + (beyond[:, None] @ _looked_up(_AXES, at))[:, 0]


def size_of(steps: Array) -> Array:
    """Return how large steps of mired and tint look, in mired."""
    return np.hypot(steps[..., 0], MIRED_PER_TINT * steps[..., 1])
