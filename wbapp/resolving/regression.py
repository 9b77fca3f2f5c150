"""What fixes say of other photos: a Gaussian process over the gap from the default.

A learned look is its linear part, kept. Arrays over mired and tint have that axis before the
predictors', and the standard deviations come from 796 frames of twelve weddings.
"""

import numpy as np

from wbapp.colour.locus import chromaticity_to_mired, steps_between
from wbapp.colour.spaces import Array
from wbapp.resolving.features import Table
from wbapp.resolving.likeness import Neighbours
from wbapp.resolving.natural import fade, way_to_camera

DAY_SECONDS = 24 * 3600
# Each predictor's usual value and spread, and the spread of its slope: in a day, and in a look.
_USUAL, _SPREAD, _IN_A_DAY, _IN_A_LOOK = np.array([
    [(0, 0), (1, 1), (2, 2.8), (15, 5)],  # The same for all.
    [(-10, 0), (25, 6), (5, 0.7), (7, 2)],  # The way to the camera's balance.
    [(0.38, -0.05), (0.15, 0.04), (6, 0.8), (6, 0.8)],  # The skin's colour.
    [(210, 8), (55, 8), (5, 2.6), (8, 2.6)],  # The default itself.
    [(0.15, 0), (0.2, 0.07), (6, 1.7), (6, 1.7)],  # The frame's mean colour.
    [(25, 25), (40, 40), (0, 0), (6, 1.5)],  # How far it lies beyond daylight, towards lamps.
    [(20, 0), (20, 6), (0, 0), (3, 1)],  # The way to the whites.
    [(0.7, 0.7), (0.35, 0.35), (0, 0), (3, 1)],  # The presence of people.
    [(9, 9), (3.5, 3.5), (0, 0), (3, 1)],  # The exposure value.
    [(0, 0), (0.4, 0.4), (0, 0), (3, 1)],  # Flash.
]).transpose(1, 2, 0)  # fmt: skip
PREDICTORS = _USUAL.shape[1]
_FURTHEST_PREDICTOR = 3.0
_ALIKE, _FOR_HOURS, _FOR_MINUTES, _EACH_FRAMES_OWN = np.square(
    [(6, 2.3), (12, 3.4), (6, 3.4), (4, 1.1)], dtype=np.float32
)[..., None, None]
_HOURS, _MINUTES = 6000.0, 300.0
_ALIKE_MIRED = np.array([35, 56], np.float32)[:, None, None]
_ALIKE_STOPS, _ACROSS_FLASH = 7.0, float(np.log(4))
_OF_A_ROOM = _ALIKE + _FOR_HOURS + _FOR_MINUTES + _EACH_FRAMES_OWN
_TYPICAL = 2.0
"""Standard deviations. A gap that is larger belongs to its room, and says little of the day."""
_MOST_FIXES = 100
_ROUNDS = 5


def predictors_of(table: Table, natural: Array, alike: Neighbours) -> Array:
    """Return [photos, 2, predictors] in standard deviations, shared as the lights are."""
    mired = chromaticity_to_mired(natural)
    alone = [
        np.ones_like(natural),
        way_to_camera(table, natural),
        table.skin - natural,
        mired + np.outer(~table.is_raw, _USUAL[:, 3] - (154, 10)),
        table.mean_colour - natural,
        (mired[:, [0, 0]] - _USUAL[0, 3]).clip(0),
        steps_between(natural, natural + table.to_whites),
        *(np.column_stack([each, each]) for each in (table.presence, table.stops, table.flash)),
    ]
    standard = np.nan_to_num((np.stack(alone, 2) - _USUAL) / _SPREAD)
    return alike.mean(standard.clip(-_FURTHEST_PREDICTOR, _FURTHEST_PREDICTOR))


def as_points(table: Table, defaults: Array, predictors: Array) -> Array:
    """Return [photos, n]: all that the covariance reads."""
    slopes = (predictors * _IN_A_DAY)[..., _IN_A_DAY[0] > 0].reshape(len(table), 10)
    mired = chromaticity_to_mired(defaults)[:, 0]
    return np.column_stack([table.time, table.stops, table.flash, mired, slopes])


def posterior_mean(points: Array, fixed: Array, gaps: Array) -> Array:
    """Return the gap to expect at each of the points, from the fixed ones in order of time."""
    if len(fixed) > _MOST_FIXES:  # A folder that was finished in an editor has a fix on each photo.
        chosen = np.linspace(0, len(fixed) - 1, _MOST_FIXES, dtype=int)
        fixed, gaps = fixed[chosen], gaps[chosen]
    observed, among = gaps.T[..., None], _covariance(fixed, fixed)
    diagonal = np.arange(len(fixed))
    variances = _OF_A_ROOM[..., 0] + np.square(fixed[:, 4:]).reshape(-1, 2, 5).sum(2).T
    sizes = np.sqrt((observed[..., 0] ** 2 / variances).sum(0))
    among[:, diagonal, diagonal] = variances / fade(sizes, _TYPICAL)
    weights = np.linalg.solve(among.astype(float), observed).astype(np.float32)
    return (_covariance(points, fixed) @ weights)[..., 0].T


def _covariance(first: Array, second: Array) -> Array:
    def apart(column: int, unknown: float = 0.0) -> Array:
        gaps = np.abs(first[:, column, None] - second[:, column]).astype(np.float32)
        return np.where(np.isnan(gaps), np.float32(unknown), gaps)

    seconds = apart(0, np.inf)
    unlike = apart(1) / _ALIKE_STOPS + apart(2) * _ACROSS_FLASH + apart(3) / _ALIKE_MIRED
    local = _FOR_HOURS * np.exp(-seconds / _HOURS) + _FOR_MINUTES * np.exp(-seconds / _MINUTES)
    own, theirs = (
        x[:, 4:].astype(np.float32).reshape(-1, 2, 5).swapaxes(0, 1) for x in (first, second)
    )
    shared = np.exp(-unlike) * (_ALIKE + local) + own @ theirs.mT
    return shared * (1 - apart(0) / DAY_SECONDS).clip(0)


def fit_slopes(predictors: Array, gaps: Array) -> Array:
    """Return [2, predictors] for a look. It is held towards none, and heeds no one-off choice."""
    design, observed = predictors.swapaxes(0, 1), gaps.T[..., None]
    prior, weights = np.eye(PREDICTORS) / np.square(_IN_A_LOOK)[:, None], 1 / _OF_A_ROOM
    for _ in range(_ROUNDS):
        weighted = (design * weights).mT
        slopes = np.linalg.solve(weighted @ design + prior, weighted @ observed)
        misses = np.abs(design @ slopes - observed)
        # The more evenly the user chooses, the further the look can trust them.
        noise = (np.square(misses).sum(1, keepdims=True) + 2 * _OF_A_ROOM) / len(gaps)
        weights = 1 / (noise * np.maximum(misses / np.sqrt(noise), 1))
    return slopes[..., 0]
