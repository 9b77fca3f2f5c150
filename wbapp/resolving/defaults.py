"""The light that each photo gets from its look, before any fix has moved it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.look import Curve, Look
from wbapp.resolving.natural import natural_lights
from wbapp.resolving.traits import Traits


class Defaults(NamedTuple):
    lights: Array
    is_natural: Array
    is_kept: Array
    """The balance that the photographer set in the camera stands."""


def defaults_of(traits: Traits, looks: Sequence[Look | None]) -> Defaults:
    analyses, lights = traits.analyses, traits.suggested.copy()
    curves = list(map(_curve_for, analyses, looks))
    for rows in rows_by(curves):
        if curve := curves[rows[0]]:
            to_camera = np.zeros((len(rows), 2))
            if curve.camera_share:
                to_camera[:] = [analyses[row].towards_auto_balance for row in rows]
            lights[rows] += curve.offsets(lights[rows], to_camera)
    is_natural = np.array(list(map(_is_natural, analyses, looks)), bool) & ~traits.in_lapse
    is_kept = np.array([bool(each.keeps_own) for each in analyses], bool)
    if is_natural.any():
        natural = natural_lights(traits, is_natural)
        lights[is_natural] = natural.lights[is_natural]
        is_kept = np.where(is_natural & traits.is_raw, natural.is_kept, is_kept)
    return Defaults(lights, is_natural, is_kept)


def _is_natural(analysis: Analysis, look: Look | None) -> bool:
    """A method that the user names, and a light that was measured, are left exact."""
    probabilities = analysis.estimate.probabilities
    return look is None and probabilities is not None and len(probabilities) > 1


def _curve_for(analysis: Analysis, look: Look | None) -> Curve | None:
    if not look or analysis.estimate.note or analysis.keeps_own or analysis.is_stand_in:
        return None
    return look.raw if analysis.camera.is_sensor else look.rendered
