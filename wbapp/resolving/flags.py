"""Which photos deserve a look, and why. No fix changes it, so the list only ever gets shorter."""

from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import chromaticity_to_mired, size_of
from wbapp.colour.skin import PREFERRED_HUE, hue_of, oddness
from wbapp.colour.spaces import Array
from wbapp.resolving.defaults import Defaults
from wbapp.resolving.traits import Traits

_MOST_SHARE, _MOST_SHARE_OF_RAWS, _MOST_OF_A_FEW = 0.15, 0.17, 3
_A_SHOOT = 20
"""So many RAW files or more are judged against each other."""
_DOUBTFUL_ALONE, _DOUBTFUL_IN_A_SHOOT = 1.5, 0.85
"""On the scale of `Analysis.doubt`, where the estimate's own uncertainty counts from 1."""
_FULL_SHARE_OF_SKIN = 0.02
_FEWEST_NEIGHBOURS = 3


class _Sign(NamedTuple):
    """It adds nothing to the doubt up to `start`, and `most` from `end` on."""

    concern: str
    start: float
    end: float
    most: float


# A trial on weddings found these to matter. No labelled set has them, so they are not fitted.
_CAMERA = _Sign("it is far from the balance that the camera chose", 25, 110, 0.45)  # Mired.
_SKIN = _Sign("the skin has an unusual colour", 10, 40, 0.6)  # Degrees of hue.
_MIXED = _Sign("the light is mixed", 0, 1, 0.2)
_DIM = _Sign("there was little light", 0, 6, 0.2)  # Stops under a bright room's.
_UNLIKE = _Sign("its light differs from the rest of its scene's", 15, 70, 0.6)  # Mired.
_BRIGHT_ROOM = 8.0


class Flags(NamedTuple):
    doubt: Array
    is_flagged: Array
    concerns: list[str]
    """Empty where it is the estimate itself that is in doubt."""


def flags_of(traits: Traits, defaults: Defaults) -> Flags:
    own = np.array([each.doubt for each in traits.analyses])
    signs = _signs(traits, defaults)
    added = np.array(
        [np.interp(value, (sign.start, sign.end), (0, sign.most)) for sign, value in signs.items()]
    )
    # A method that does not say how sure it is flags nothing.
    is_judged = (own > 0) & traits.has_colour & ~traits.is_twin
    is_judged &= np.array([not each.is_stand_in for each in traits.analyses], bool)
    doubt = (own + added.sum(0)) * is_judged
    is_shoot = (is_judged & traits.is_raw).sum() >= _A_SHOOT
    bar = np.where(is_shoot & traits.is_raw, _DOUBTFUL_IN_A_SHOOT, _DOUBTFUL_ALONE)
    candidates = np.flatnonzero(is_judged & ((own >= 1) | (doubt >= bar)))
    allowed = np.where(traits.is_raw, _MOST_SHARE_OF_RAWS, _MOST_SHARE) @ is_judged
    most = max(int(allowed), _MOST_OF_A_FEW)
    is_flagged = np.zeros(len(traits), bool)
    is_flagged[candidates[np.argsort(-doubt[candidates], kind="stable")[:most]]] = True
    concerns = [sign.concern for sign in signs]
    is_own = (own >= 1) | ~is_flagged | (added.max(0, initial=0) < 0.1)
    worst = added.argmax(0).tolist()
    return Flags(
        doubt, is_flagged, ["" if is_own[row] else concerns[each] for row, each in enumerate(worst)]
    )


def _signs(traits: Traits, defaults: Defaults) -> dict[_Sign, Array]:
    lights, is_raw = chromaticity_to_mired(defaults.lights), traits.is_raw
    from_camera = size_of(chromaticity_to_mired(np.nan_to_num(traits.as_shot)) - lights)
    is_mixed = [each.estimate.mixture is not None for each in traits.alone]
    return {
        _CAMERA: from_camera * np.isfinite(traits.as_shot[:, 0]),
        _SKIN: _odd_skin(traits, defaults.lights),
        _MIXED: np.array(is_mixed, float),
        _DIM: np.nan_to_num(_BRIGHT_ROOM - traits.stops) * is_raw,
        _UNLIKE: _unlike_neighbours(traits),
    }


def _odd_skin(traits: Traits, lights: Array) -> Array:
    skins = [each.estimate.skin for each in traits.alone]
    colours = np.reshape([skin.colour if skin else (0, 0) for skin in skins], (-1, 2)) - lights
    shares = np.array([skin.share if skin else 0 for skin in skins])
    # Real skin is yellower than the preferred hue, so the middle lies between the two.
    odd = np.abs(hue_of(colours) - (PREFERRED_HUE + 5)) + 15 * oddness(colours)
    return odd * np.sqrt(np.minimum(shares / _FULL_SHARE_OF_SKIN, 1))


def _unlike_neighbours(traits: Traits) -> Array:
    """Go by each photo's own estimate, unless it took its neighbours to choose among its peaks."""
    both = zip(traits.alone, traits.analyses, strict=True)
    judged = [
        (together if alone.estimate.peaks else alone).chromaticity for alone, together in both
    ]
    own = chromaticity_to_mired(np.reshape(judged, (-1, 2)))
    unlike = np.zeros(len(traits))
    for kind in (traits.is_raw, ~traits.is_raw & ~traits.is_twin):
        counted = (kind & traits.has_colour).astype(float)
        has_company = np.bincount(traits.scene, counted)[traits.scene] >= _FEWEST_NEIGHBOURS
        unlike += size_of(own - traits.scene_means(own, counted)) * counted * has_company
    return unlike
