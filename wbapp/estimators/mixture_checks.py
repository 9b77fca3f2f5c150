"""Whether evening out the lights that were found would serve the photo, and its people."""

from dataclasses import replace

import numpy as np

from wbapp.colour.chromaticity import DEGREE, light_to_chromaticity
from wbapp.colour.locus import chromaticity_to_mired
from wbapp.colour.skin import lifelessness, oddness
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.photos.sample import Sample, shrink_to_square
from wbapp.photos.skin import MASK_SIDE, Skin
from wbapp.rendering.light_map import level_of
from wbapp.rendering.mixture import Mixture

_PINKEST_LAMP, _GREENEST_LAMP = -45.0, 70.0
"""Tint. Ordinary lamps, fluorescent tubes among them, lie between. Stage lights do not."""
_BLUEST_SKY, _BLUEST_CAST = -60.0, -350.0
"""Mired, on the scale that goes on past zero. A camera set for lamps makes daylight that blue."""
_ONE_LIGHT = 4 * DEGREE
_SLIGHTLY_ODDER = 0.25
_PART_OF_A_FACE = 0.12
_SPECK = 0.002
"""Of the photo."""


def with_mixture(estimate: Estimate, mixture: Mixture, sample: Sample) -> Estimate:
    """What the user asks for is not checked."""
    single, skin = light_to_chromaticity(estimate.light, sample.camera), estimate.skin
    if not sample.is_mixed:
        mixture = _without_coloured_lights(mixture, single, is_raw=sample.camera.is_sensor)
    is_one_light = np.linalg.norm(np.ptp(mixture.steps, axis=0)) < _ONE_LIGHT
    if skin:
        on_patches = _steps_on(skin, mixture, sample)
        if not sample.is_mixed and _harms(skin, single, on_patches):
            return estimate
        lit = [
            patch._replace(light=tuple(steps.mean(0).tolist()))
            for patch, steps in zip(skin.patches, on_patches, strict=True)
        ]
        estimate = replace(estimate, skin=replace(skin, patches=tuple(lit)))
    return estimate if is_one_light and not sample.is_mixed else replace(estimate, mixture=mixture)


def _without_coloured_lights(mixture: Mixture, single: Array, *, is_raw: bool) -> Mixture:
    """A coloured light is meant. What it falls on is balanced for the nearest ordinary one."""
    steps = mixture.steps
    mired, tint = chromaticity_to_mired(single + steps).T
    is_ordinary = (tint > _PINKEST_LAMP) & (tint < _GREENEST_LAMP)
    is_ordinary &= mired > (_BLUEST_SKY if is_raw else _BLUEST_CAST)
    if is_ordinary.all():
        return mixture
    ordinary = steps[is_ordinary] if is_ordinary.any() else np.zeros((1, 2))
    nearest = np.linalg.norm(steps[:, None] - ordinary, axis=2).argmin(1)
    return mixture.with_offsets(ordinary[nearest])


def _steps_on(skin: Skin, mixture: Mixture, sample: Sample) -> list[Array]:
    """Return, for each patch, the step to the light at each of its pixels."""
    shares = mixture.map.at(level_of(shrink_to_square(sample.linear[..., 1], MASK_SIDE)))
    steps, mask, found = np.moveaxis(shares, 0, -1) @ mixture.steps, skin.mask, []
    for patch in skin.patches:
        left, top, right, bottom = (round(each * MASK_SIDE) for each in patch.box)
        found.append(steps[top:bottom, left:right][mask[top:bottom, left:right]])
    return found


def _harms(skin: Skin, single: Array, on_patches: list[Array]) -> bool:
    """Each face counts, however small, and so does one side of it."""
    for patch, steps in zip(skin.patches, on_patches, strict=True):
        with_one = np.subtract(patch.colour, single)
        evened = with_one - steps.mean(0)
        # A speck may be no skin at all, so only plain harm to it counts.
        if patch.share < max(_SPECK, skin.share / 10):
            if lifelessness(evened) > max(float(lifelessness(with_one)), 1) + _SLIGHTLY_ODDER:
                return True
            continue
        if oddness(evened) > oddness(with_one) + _SLIGHTLY_ODDER:
            return True
        # A face between two lights does have two colours, so half of the map's spread is granted.
        sides = evened - (steps - steps.mean(0)) / 2
        if (lifelessness(sides) > max(lifelessness(with_one), 1)).mean() > _PART_OF_A_FACE:
            return True
    return False
