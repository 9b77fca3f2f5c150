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
_SUBJECTS_DIFFER_BY = 5 * DEGREE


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


@lru_cache(8192)
def vividness(jpeg: Palette | None, raw: Palette | None) -> float:
    """Return how much further a JPEG's light must move than its RAW's, for the same effect.

    A rendering with more contrast or saturation than the typical one magnifies every cast.
    """
    return jpeg.vividness_over(raw) if jpeg and raw else 1.0


def share_of_fix(leftover: Array, leaders_leftover: Array, offset: Array) -> Array:
    """Return how much of a fix suits rendered photos that show other things.

    A leftover is a photo's mean colour once its estimated cast is gone. One that already looks
    like the fixed result lacks the fault that was fixed.
    """
    along = (leftover - leaders_leftover) @ offset / (offset @ offset + _SUBJECTS_DIFFER_BY**2)
    return np.clip(1.15 + 1.3 * along, 0, 1)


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
    offset = chromaticity - other.chromaticity
    share = share_of_fix(
        analysis.mean_chromaticity - analysis.chromaticity,
        other.mean_chromaticity - other.chromaticity,
        offset,
    )
    return chromaticity_to_light(analysis.chromaticity + share * offset, analysis.camera)
