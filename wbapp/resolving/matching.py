"""Finds the light under which one photo's surfaces look as they do in another."""

from functools import lru_cache

import numpy as np

from wbapp.colour.chromaticity import DEGREE, chromaticity_to_light, light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.photos.palette import Palette
from wbapp.resolving.analysis import Analysis

_AS_THE_CAMERA_SAYS = 4 * DEGREE
_SATURATIONS_DIFFER_BY = 0.1
"""Among renderings, which moves a frame of one strong colour as another light would."""
_SUBJECTS_DIFFER_BY = 4 * DEGREE
_ODDS_OF_THE_SAME_FAULT = 20.0


@lru_cache(8192)
def _shift(own: Palette, theirs: Palette, same_frame_only: bool) -> Array | None:
    if same_frame_only and not own.shows_same_frame(theirs):
        return None
    return own.shift_from(theirs)


def shift_between(own: Analysis, other: Analysis, *, same_frame_only: bool = False) -> Array | None:
    """Return what to add to the other's light to get this photo's, if they share surfaces."""
    if not (own.palette and other.palette):
        return None
    shift = _shift(own.palette, other.palette, same_frame_only)
    if shift is None or own.camera.is_sensor == other.camera.is_sensor:
        return shift
    # A JPEG that its camera made from this RAW lies exactly its as-shot light away.
    raw, sign = (own, 1) if own.camera.is_sensor else (other, -1)
    stated = sign * light_to_chromaticity(raw.before, raw.camera)
    leeway = _AS_THE_CAMERA_SAYS
    if same_frame_only:  # A JPEG of the very same frame is all but surely the camera's.
        colour = (other if own is raw else own).mean_chromaticity
        leeway += _SATURATIONS_DIFFER_BY * float(np.linalg.norm(colour))
    return stated if np.linalg.norm(shift - stated) < leeway else shift


def share_of_fix(leftover: Array, gap: Array) -> Array:
    """Return the chance that a rendered photo of something else has the fault that was fixed.

    `leftover` is how its mean colour differs from the fixed photo's, both as they are by default.
    That is about none if it has the fault, and about the opposite of the gap if it has not.
    """
    evidence = ((leftover + gap / 2) * gap).sum(-1) / _SUBJECTS_DIFFER_BY**2
    return (1 + np.tanh((evidence + np.log(_ODDS_OF_THE_SAME_FAULT)) / 2)) / 2


def matched(analysis: Analysis, other: Analysis, light: Light) -> Light:
    """Return this photo's light for one that another photo is given."""
    if analysis.palette is not None and analysis.palette is other.palette:
        return light
    if analysis.camera.is_sensor and other.camera.is_sensor:
        return analysis.light_from(other, light)
    chromaticity = light_to_chromaticity(light, other.camera)
    if (shift := shift_between(analysis, other)) is not None:
        return chromaticity_to_light(chromaticity + shift, analysis.camera)
    # With nothing in common, only the way that the other departs from its estimate carries over.
    gap = chromaticity - other.chromaticity
    own, theirs = (each.mean_chromaticity - each.chromaticity for each in (analysis, other))
    step = share_of_fix(own - theirs, gap) * gap
    return chromaticity_to_light(analysis.chromaticity + step, analysis.camera)
