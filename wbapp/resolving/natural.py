"""The natural look: nearly neutral, with skin nearer where people prefer it.

The amounts for skin and for the camera come from a trial on 797 frames of twelve weddings, against
a professional's balances. All but the last step are decided for a scene as a whole.
"""

from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import axes_at, chromaticity_to_mired, in_chromaticity, size_of
from wbapp.colour.skin import PREFERRED_HUE, hue_of, lifelessness, nearest_living
from wbapp.colour.spaces import Array
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.traits import Traits

_MIRED_PER_DEGREE_OF_HUE, _MOST_COOLING = 3.5, 20.0
_FULL_SHARE_OF_SKIN = 0.025
"""It was 4% of the frame in that trial, and the finder marks about two thirds of the skin."""
_LEAST_SHARE_OF_SKIN = 0.001
"""Less is too little to overrule an estimate by."""
_LEAN = np.array([0.3, 0.6])
"""The share of the way to the camera's balance, in mired and in tint."""
_CAMERA_FAR_OFF = 90.0
"""Mired."""
_SETTING_KEPT_WITHIN = np.array([10.0, 5.0])

# A neighbour's say in a frame's light falls over these. No labelled set has times to fit them to.
_NEIGHBOURS = 12
_ALIKE_MIRED, _ALIKE_SECONDS, _ALIKE_STOPS = 45.0, 600.0, 1.5


class Natural(NamedTuple):
    lights: Array
    is_kept: Array
    """The balance that the photographer set in the camera stands."""


def natural_lights(traits: Traits, is_natural: Array) -> Natural:
    """Rows that are not natural give evidence, and what is returned for them means nothing."""
    is_estimated = traits.is_raw & traits.has_colour
    skins = [each.estimate.skin for each in traits.alone]
    shares = np.array([skin.share if skin else 0.0 for skin in skins])
    colours = np.reshape([skin.colour if skin else (0, 0) for skin in skins], (-1, 2))
    estimates = np.reshape([each.chromaticity for each in traits.analyses], (-1, 2))
    for row, skin in enumerate(skins):
        if skin and skin.light.any():
            estimates[row] = traits.alone[row].chromaticity + skin.light

    lights = _steadied(traits, estimates, is_estimated)
    axes = axes_at(chromaticity_to_mired(lights)[:, 0])
    lights = lights + _cooling(traits, colours - lights, shares, is_estimated)[:, None] * axes[:, 0]
    lights = lights + in_chromaticity(_lean(traits, lights, is_estimated), axes)
    # A finished photo's own model has learned from photos that people liked.
    lights = np.where(is_estimated[:, None], lights, traits.suggested)
    has_people = shares >= _LEAST_SHARE_OF_SKIN
    lights[has_people] = _with_living_skin(
        lights[has_people], colours[has_people], traits.is_raw[has_people]
    )
    is_kept = _settings_kept(traits, lights, is_natural & is_estimated)
    return Natural(np.where(is_kept[:, None], traits.as_shot, lights), is_kept)


def _steadied(traits: Traits, lights: Array, is_estimated: Array) -> Array:
    """Frames in one room at one exposure have one light, whatever is in view in each."""
    rows = np.flatnonzero(is_estimated & np.isfinite(traits.time))
    rows = rows[np.argsort(traits.time[rows], kind="stable")]
    own, mired = lights[rows], chromaticity_to_mired(lights[rows])
    time, stops, flash, scene, name = (
        each[rows]
        for each in (traits.time, traits.stops, traits.flash, traits.scene, traits.scene_name)
    )
    sureness = np.array([each.estimate.uncertainty or 1 for each in traits.analyses])[rows] ** -2.0
    total, weight = own * sureness[:, None], sureness.copy()
    for step in range(1, min(_NEIGHBOURS + 1, len(rows))):
        later, earlier = np.s_[step:], np.s_[:-step]
        apart = 0.5 * (size_of(mired[later] - mired[earlier]) / _ALIKE_MIRED) ** 2
        pause = (time[later] - time[earlier]) / _ALIKE_SECONDS
        exposures = np.abs(stops[later] - stops[earlier]) / _ALIKE_STOPS
        exposures *= scene[later] != scene[earlier]
        # With no exposures to say that it is the same room, a pause counts twice.
        apart += pause + np.where(np.isnan(exposures), pause, exposures)
        say = np.exp(-apart) * (flash[later] == flash[earlier]) * (name[later] == name[earlier])
        for here, there in ((later, earlier), (earlier, later)):
            total[here] += (say * sureness[there])[:, None] * own[there]
            weight[here] += say * sureness[there]
    steadied = lights.copy()
    steadied[rows] = total / weight[:, None]
    return steadied


def _cooling(traits: Traits, skins: Array, shares: Array, is_estimated: Array) -> Array:
    """Return the mired to add to each light. Only hue counts, which dark and light skin share."""
    presence = np.sqrt(np.minimum(shares / _FULL_SHARE_OF_SKIN, 1))
    hues, cooling = hue_of(skins), np.zeros(len(traits))
    with_skin = np.flatnonzero(is_estimated & (shares > 0))
    for rows in (with_skin[each] for each in rows_by(traits.scene[with_skin].tolist())):
        typical = rows[np.argsort(hues[rows])]
        typical = typical[presence[typical].cumsum().searchsorted(presence[rows].sum() / 2)]
        wanted = min(_MIRED_PER_DEGREE_OF_HUE * (hues[typical] - PREFERRED_HUE), _MOST_COOLING)
        cooling[rows] = _short_of_preferred(skins[typical], wanted) if wanted > 0 else 0
    in_scene = traits.scene_means(cooling, (is_estimated & (shares > 0)).astype(float))
    return in_scene * traits.scene_means(presence, is_estimated.astype(float))


def _short_of_preferred(skin: Array, wanted: float) -> float:
    """Pale skin turns quickly, and is not to be turned past the preferred hue, or grey."""
    tried = np.linspace(0, wanted, 11)
    cooled = skin - tried[:, None] * axes_at(np.array([200.0]))[0, 0]
    is_fine = (hue_of(cooled) >= PREFERRED_HUE) & (lifelessness(cooled) <= lifelessness(skin))
    return float(tried[is_fine.cumprod().astype(bool)].max(initial=0))


def _lean(traits: Traits, lights: Array, is_estimated: Array) -> Array:
    """Return the step in mired and tint towards the cameras' balance for each row's scene."""
    is_stated = is_estimated & np.isfinite(traits.as_shot[:, 0])
    own, cameras = (chromaticity_to_mired(np.nan_to_num(each)) for each in (lights, traits.as_shot))
    trust = is_stated / (1 + (size_of(cameras - own) / _CAMERA_FAR_OFF) ** 4)
    share = traits.scene_means(trust, is_stated.astype(float))[:, None] * _LEAN
    return share * (traits.scene_means(cameras, trust) - own)


def _with_living_skin(lights: Array, colours: Array, is_raw: Array) -> Array:
    """A finished photo's correction is only ever taken back, so one that is right gets none."""
    skins = colours - lights
    amount = np.clip(2 * lifelessness(skins) - 1, 0, 1)[:, None]
    moved = lights + amount * (skins - nearest_living(skins))
    tried = np.linspace(1, 0, 21)[:, None, None] * lights
    harm = lifelessness(colours - tried)
    is_fine = harm <= np.maximum(harm.min(0), 0.5)
    taken_back = tried[is_fine.argmax(0), np.arange(len(lights))]
    return np.where(is_raw[:, None], moved, taken_back)


def _settings_kept(traits: Traits, lights: Array, is_natural: Array) -> Array:
    """Each setting is kept or not for all the photos of a scene that have it."""
    analyses, is_kept = traits.analyses, np.zeros(len(traits), bool)
    were_set = np.array([each.facts.balance_was_set for each in analyses], bool)
    were_set = np.flatnonzero(were_set & is_natural & np.isfinite(traits.as_shot[:, 0]))
    gaps = chromaticity_to_mired(traits.as_shot[were_set]) - chromaticity_to_mired(lights[were_set])
    settings = (
        (traits.scene[row], traits.device[row], *traits.as_shot[row].round(2)) for row in were_set
    )
    for alike in rows_by(settings):
        first = analyses[were_set[alike[0]]]
        is_trusted = first.facts.balance_was_measured and first.keeps_own
        is_near = (np.abs(np.median(gaps[alike], 0)) <= _SETTING_KEPT_WITHIN).all()
        is_kept[were_set[alike]] = is_trusted or is_near
    return is_kept
