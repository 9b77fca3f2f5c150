"""Evens brightness out within each scene, by its faces or its shared surfaces."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from wbapp.colour.casts import TYPICAL_TONE
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.matching import shift_between
from wbapp.resolving.result import Result
from wbapp.resolving.views import BRACKET_SECONDS
from wbapp.system.rows import rows_by

_MOST_STOPS = 2.0
_FRAMES_LOOKED_BACK = 6
_SAME_FACE_STOPS = 0.5
"""How alike two faces must be against their surroundings. Others may be two people's."""
_LEAST_BRACKET_STEP = 0.25
_BRIGHT = 0.85
"""The quantile that stands for a photo's lit surfaces."""


_matched: WeakKeyDictionary[Result, Result] = WeakKeyDictionary()


def with_exposure_matched(result: Result, grouping: Grouping, path: Path) -> Result:
    """A result that is the same stays the same object."""
    if result.decision.match_exposure and result not in _matched:
        stops = float(stops_to_match(grouping)[grouping.rows[path]])
        _matched[result] = replace(result, stops_to_match=stops)
    return _matched.get(result, result)


@lru_cache(2)
def stops_to_match(grouping: Grouping) -> Array:
    """Return the stops that bring each photo to the median of those that it is comparable to."""
    stops, table = np.zeros(len(grouping.paths)), grouping.table
    is_apart = grouping.is_lapse.copy()
    for run in grouping.views.runs:
        shutters = [(x and x.facts.shutter) or 0 for x in (grouping.alone[row] for row in run)]
        is_quick = np.diff(table.time[run]) - shutters[:-1] <= BRACKET_SECONDS
        for burst in np.split(run, 1 + np.flatnonzero(~is_quick)):
            is_apart[burst] |= _is_bracket([x for row in burst if (x := grouping.alone[row])])
    order = [row for scene in grouping.scenes for row in scene if not is_apart[row]]
    for rows in rows_by(zip(grouping.scene[order], table.camera[order], strict=True)):
        frames = {order[x]: own for x in rows if (own := grouping.alone[order[x]]) and own.palette}
        stops[list(frames)] = _to_the_median(list(frames.values()))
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


def _is_bracket(frames: Sequence[Analysis]) -> bool:
    """Say if the brightness of a burst goes in even steps."""
    levels = np.sort([np.median(_stops(x.palette.green, x)) for x in frames if x.palette])
    steps = np.diff(levels)[np.diff(levels) >= _LEAST_BRACKET_STEP]
    return len(steps) > 1 and steps.max() < 1.5 * steps.min()
