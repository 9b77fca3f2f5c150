"""Evens brightness out within each scene, by its faces or its shared surfaces."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from wbapp.colour.casts import TYPICAL_TONE
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.matching import shift_between
from wbapp.resolving.scenes import rows_by

_MOST_STOPS = 2.0
_FRAMES_LOOKED_BACK = 6
_SAME_FACE_STOPS = 0.5
"""How alike two faces must be against their surroundings. Others may be two people's."""
_BRACKET_SECONDS, _LEAST_BRACKET_STEP, _FEWEST_IN_A_BRACKET = 2.0, 0.25, 3
_BRIGHT = 0.85
"""The quantile that stands for a photo's lit surfaces."""


@lru_cache(2)
def stops_to_match(grouping: Grouping) -> Array:
    """Return the stops that bring each photo to the median of those that it is comparable to."""
    stops, order = (
        np.zeros(len(grouping.paths)),
        [row for scene in grouping.scenes for row in scene],
    )
    for rows in rows_by(zip(grouping.scene[order], grouping.table.camera[order], strict=True)):
        found = {order[each]: grouping.alone[order[each]] for each in rows}
        frames = {
            row: x for row, x in found.items() if x and x.palette and not grouping.is_lapse[row]
        }
        brackets = _bracketed(list(frames.values()))
        rows = [row for index, row in enumerate(frames) if index not in brackets]
        stops[rows] = _to_the_median([frames[row] for row in rows])
    return stops.clip(-_MOST_STOPS, _MOST_STOPS)


def _to_the_median(frames: Sequence[Analysis]) -> Array:
    levels, groups = np.zeros(len(frames)), list(range(len(frames)))
    for index, frame in enumerate(frames):
        for earlier in reversed(range(max(index - _FRAMES_LOOKED_BACK, 0), index)):
            if (brighter := _stops_between(frame, frames[earlier])) is not None:
                levels[index], groups[index] = levels[earlier] + brighter, groups[earlier]
                break
    for alike in rows_by(groups):
        levels[alike] -= np.median(levels[alike])
    return -levels


def _stops_between(frame: Analysis, other: Analysis) -> float | None:
    """Return how much brighter a frame is than another, if they have anything in common."""
    assert frame.palette and other.palette
    own, theirs = (_stops(each.palette.green, each) for each in (frame, other) if each.palette)
    if frame.palette.shows_same_frame(other.palette):
        both = frame.palette.usable & other.palette.usable
        return float(np.median((own - theirs)[both])) if both.any() else None
    surroundings = float(np.quantile(own, _BRIGHT) - np.quantile(theirs, _BRIGHT))
    if (skin := frame.estimate.skin) and (their_skin := other.estimate.skin):
        faces = _stops(skin.face.level, frame) - _stops(their_skin.face.level, other)
        if abs(faces - surroundings) < _SAME_FACE_STOPS:
            return float(faces)
    return surroundings if shift_between(frame, other) is not None else None


def _stops(green: Array | float, frame: Analysis) -> Array:
    linear = np.maximum(np.asarray(green, float), 1e-5)
    return np.log2(linear if frame.camera.is_sensor else TYPICAL_TONE.undo(np.minimum(linear, 1)))


def _bracketed(frames: Sequence[Analysis]) -> set[int]:
    """Find quick runs of one view whose brightness goes in even steps."""
    runs, found = [[0]], set()
    for index, (earlier, later) in enumerate(pairwise(frames), 1):
        pause = (later.facts.taken or 0) - (earlier.facts.taken or 0)
        longest = _BRACKET_SECONDS + (earlier.facts.shutter or 0)
        is_quick = later.facts.taken is not None and pause <= longest
        if not (
            is_quick
            and later.palette
            and earlier.palette
            and later.palette.shows_same_frame(earlier.palette)
        ):
            runs.append([])
        runs[-1].append(index)
    for run in (each for each in runs if len(each) >= _FEWEST_IN_A_BRACKET):
        levels = np.sort([_level(frames[index]) for index in run])
        steps = np.diff(levels)[np.diff(levels) >= _LEAST_BRACKET_STEP]
        if len(steps) >= _FEWEST_IN_A_BRACKET - 1 and steps.max() < 1.5 * steps.min():
            found.update(run)
    return found


def _level(frame: Analysis) -> float:
    assert frame.palette
    return float(np.median(_stops(frame.palette.green, frame)))
