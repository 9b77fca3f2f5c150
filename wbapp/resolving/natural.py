"""The natural look: where there are people, towards their whites, and then towards the camera.

The amounts come from a professional's balances for 796 frames of twelve weddings. Pairs of
numbers are mired and tint.
"""

from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import DEGREE, UNSEEN_CAST
from wbapp.colour.locus import (
    chromaticity_to_mired,
    mired_to_chromaticity,
    moved,
    size_of,
    steps_between,
)
from wbapp.colour.skin import lifelessness, nearest_living
from wbapp.colour.spaces import Array
from wbapp.resolving.features import Table
from wbapp.resolving.likeness import Neighbours
from wbapp.resolving.views import Views
from wbapp.system.rows import rows_by

_TO_WHITES = np.array([0.58, 0.18])
_TO_CAMERA = np.array([0.3, 0.57])
_CAMERA_FAR_OFF = 120.0
_USUAL_WHITES, _JPEG_COOLING = 25.0, 1.4
"""In a well balanced JPEG of people the whites lie so many mired to the warm side."""
_DEEP_CAST, _WARMTH_KEPT = 0.45, 0.5
"""In amber. Past it a JPEG has lost its blue, and removing all of the cast leaves it ashen."""
_MOST_FOR_SKIN = 40.0
_A_SPECK = 0.2
"""A presence. Less may be no skin at all."""
BOUNDS = np.array([80.0, 25.0])
"""No automatic result lies further than this beyond both the estimate and the camera."""

_SETTING_KEPT_WITHIN = np.array([10.0, 5.0])
_CLEARLY_WRONG = 1.25
"""Times the uncertainty."""
_NIGHT_SKY_STOPS = -1.0
"""An exposure value. Under it there is no lamp to correct for, only the sky's own glow."""


class Settings(NamedTuple):
    """What is made of the balances that the photographer set in the camera."""

    is_kept: Array
    is_wrong: Array


def fade(size: Array, scale: float) -> Array:
    """Return 1 for a small size, a half at `scale`, and soon after it nothing."""
    return 1 / (1 + (size / scale) ** 4)


def towards_whites(table: Table, neighbours: Neighbours) -> Array:
    """Return each light after the first step, which scenery and finished photos do not get."""
    start, alike = table.estimate + table.to_people, neighbours.under(table.estimate)
    presence = np.maximum(table.presence, alike.mean(table.presence))
    way = presence[:, None] * steps_between(start, start + table.to_whites)
    # A JPEG's whites are those of the picture as it is, so its cast counts towards the cooling.
    cooling = _JPEG_COOLING * (alike.mean(way[:, 0]) - _USUAL_WHITES) * ~table.is_finished
    more = (cooling - steps_between(0 * start, start)[:, 0]).clip(0) * (cooling > 0)
    return moved(start, np.where(table.is_raw[:, None], _TO_WHITES * way, np.outer(more, (1, 0))))


def way_to_camera(table: Table, lights: Array) -> Array:
    """Return mired and tint, faded so that a preset that is plainly wrong counts for nothing."""
    way = np.nan_to_num(steps_between(lights, table.as_shot))
    return way * fade(size_of(way), _CAMERA_FAR_OFF)[:, None]


def towards_camera(table: Table, lights: Array, is_trusted: Array | bool = True) -> Array:
    way = way_to_camera(table, table.estimate + table.to_people)
    kept = (_WARMTH_KEPT * (lights[:, 0] - _DEEP_CAST)).clip(0) * ~table.is_raw
    lights = lights - np.outer(kept, (1, 0))
    return moved(lights, _TO_CAMERA * way * (table.is_raw & is_trusted)[:, None])


def judge_settings(table: Table, lights: Array, scenes: Array, *, only_if_near: bool) -> Settings:
    """Judge each setting against these lights, once for all the photos of a scene that have it."""
    is_kept, is_wrong = np.zeros((2, len(table)), bool)
    is_judged = table.was_set & np.isfinite(table.as_shot[:, 0]) & (table.uncertainty > 0)
    were_set = np.flatnonzero(is_judged)
    own, lights = table[were_set].view(np.recarray), lights[were_set]
    keys = np.column_stack([scenes[were_set], own.camera, own.as_shot.round(2)])
    misses = np.linalg.norm(lights - own.as_shot, axis=1) / DEGREE / own.uncertainty
    steps, is_night = steps_between(lights, own.as_shot), own.stops < _NIGHT_SKY_STOPS
    needs_nearness = only_if_near & own.is_raw & ~own.was_measured
    for rows in rows_by(map(tuple, keys.tolist())):
        is_fair = np.median(misses[rows]) <= _CLEARLY_WRONG
        is_near = (np.abs(np.median(steps[rows], 0)) <= _SETTING_KEPT_WITHIN).all()
        is_kept[were_set[rows]] = (is_fair & (is_near | ~needs_nearness[rows])) | is_night[rows]
        is_wrong[were_set[rows]] = ~(is_fair | is_night[rows])
    return Settings(is_kept, is_wrong)


def natural_lights(
    table: Table, whitened: Array, neighbours: Neighbours, views: Views, scenes: Array
) -> tuple[Array, Settings]:
    is_wrong = judge_settings(table, whitened, scenes, only_if_near=False).is_wrong
    own = towards_camera(table, whitened, ~is_wrong)
    precision = table.precision * table.is_classified
    lights = _with_living_skin(table, neighbours.under(own).mean(own, precision))
    is_kept = judge_settings(table, lights, scenes, only_if_near=True).is_kept & ~is_wrong
    lights = views.tied(np.where(is_kept[:, None], table.as_shot, lights), table.precision)
    # Too small a change is not worth making to a rendered photo, or to a setting.
    stays = np.linalg.norm(lights - table.as_shot, axis=1) < UNSEEN_CAST
    stays &= is_kept | ~table.is_raw
    lights = np.where(stays[:, None], table.as_shot, _bounded(table, lights))
    return lights, Settings(is_kept & stays, is_wrong)


def _with_living_skin(table: Table, lights: Array) -> Array:
    """A rendered photo's correction is only ever taken back, so one that is right gets none."""
    rows = np.flatnonzero(np.isfinite(table.skin[:, 0]) & (table.presence >= _A_SPECK))
    own, colours, lights = lights[rows], table.skin[rows], lights.copy()
    skins = colours - own
    way = steps_between(own, colours - nearest_living(skins))
    share = np.clip(2 * lifelessness(skins) - 1, 0, 1) * table.presence[rows]
    share = np.minimum(share, _MOST_FOR_SKIN / (size_of(way) + 1e-9))
    tried = np.linspace(1, 0, 21)[:, None, None] * own
    harm = lifelessness(colours - tried)
    taken_back = tried[(harm <= np.maximum(harm.min(0), 0.5)).argmax(0), np.arange(len(own))]
    lights[rows] = np.where(table.is_raw[rows, None], moved(own, share[:, None] * way), taken_back)
    return lights


def _bounded(table: Table, lights: Array) -> Array:
    ends = table.estimate, table.estimate + table.to_people, table.as_shot
    known, now = np.array([chromaticity_to_mired(x) for x in ends]), chromaticity_to_mired(lights)
    within = now.clip(np.nanmin(known, 0) - BOUNDS, np.nanmax(known, 0) + BOUNDS)
    return np.where((within == now).all(1)[:, None], lights, mired_to_chromaticity(within))
