"""The light that would make a chosen patch of a photo grey, or give skin a pleasing colour."""

from collections.abc import Callable

import numpy as np

from wbapp.colour.chromaticity import chromaticity_to_light
from wbapp.colour.lights import Light
from wbapp.colour.profiles import named_space
from wbapp.colour.skin import from_preferred
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

_LIGHTS_DIFFER_BY = np.array([0.2, 0.035])
"""In amber and in green."""
_LEEWAY_IN_SKIN = np.array([0.005, 0.005, 0.25])
"""Vivid skin is often lit more warmly than its background, which must not turn teal for it."""
_NUDGE, _ROUNDS, _OUT_OF_REACH = 0.005, 8, 5.0


def picking_warning(patch: Photo) -> str:
    """Near white a sensor is not linear, and a camera fades colour out, so a pick can mislead."""
    fullness = patch.fullness()
    if (fullness >= 0.98).mean() > 0.5:
        return "Clipped"
    if (fullness > 0.92).mean() > 0.1:
        return "Nearly clipped"
    return "Very dark" if patch.linear().mean() < 0.003 else ""


def pick_light(patch: Photo) -> Light:
    linear = patch.linear().reshape(-1, 3)
    usable = patch.fullness().ravel() < 0.98
    if patch.alpha is not None:
        usable &= patch.alpha.ravel() > 0
    if usable.sum() < max(0.05 * len(usable), 1):
        raise UserError("That area is clipped, so it has no colour to go by. Pick a darker one.")
    colour = linear[usable].mean(0, dtype=float)
    if colour.max() < 1e-3:
        raise UserError("That area is too dark to go by. Pick a brighter one.")
    return patch.camera.light.of_grey(colour)


def skin_light(patch: Photo, start: Array, edit_with: Callable[[Light], Edit]) -> Light:
    """Return the likeliest light near a chromaticity that renders this skin as people like it."""
    pick_light(patch)  # Which refuses a clipped or a black one.
    srgb, patch = named_space("srgb"), patch.fitted(8)

    def misses(step: Array) -> Array:
        edit = edit_with(chromaticity_to_light(start + step, patch.camera))
        shown = srgb.decode(render(patch, edit, srgb, 16) / 65535).mean((0, 1))
        return np.append(from_preferred(shown) / _LEEWAY_IN_SKIN, step / _LIGHTS_DIFFER_BY)

    step = np.zeros(2)
    for _ in range(_ROUNDS):  # Gauss-Newton.
        now = misses(step)
        slopes = np.transpose([(misses(step + each) - now) / _NUDGE for each in _NUDGE * np.eye(2)])
        step -= np.linalg.lstsq(slopes, now)[0].clip(-_LIGHTS_DIFFER_BY, _LIGHTS_DIFFER_BY)
    if np.abs(misses(step)[:2]).max() > _OUT_OF_REACH:
        raise UserError("No light gives that area the colour of skin. Pick one that shines less.")
    return chromaticity_to_light(start + step, patch.camera)
