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
_LIT_FACE = -4.5
"""Stops under the sensor's white. No face is darkened beyond this, or beyond its scene's."""
_SHADED_AND_LIT = 0.25, 0.85
"""The quantiles that stand for those surfaces."""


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
    faces = np.array([_faces_level(frame) for frame in frames])
    for alike in rows_by(groups):
        levels[alike] -= np.median(levels[alike])
    # Backlit people are darker than their frames, which are to stay as bright as the faces need.
    usual = np.nanmedian(faces - levels.clip(max=0)) if np.isfinite(faces).any() else _LIT_FACE
    return np.fmax(-levels, np.minimum(max(usual, _LIT_FACE) - faces, 0))


def _faces_level(frame: Analysis) -> float:
    """Return the stops of its darkest large face, or else of its skin."""
    skin, faces = frame.estimate.skin, frame.estimate.faces
    levels = [face.level for face in faces if face.width > faces[0].width / 2]
    levels = levels or [patch.level for patch in (skin.patches[:1] if skin else ())]
    return float(_stops(min(levels), frame)) if levels else np.nan


def _stops_between(frame: Analysis, other: Analysis) -> float | None:
    """Return how much brighter a frame is than another, if they have anything in common."""
    assert frame.palette and other.palette
    own, theirs = (_stops(each.palette.green, each) for each in (frame, other) if each.palette)
    if frame.palette.shows_same_frame(other.palette):
        both = frame.palette.usable & other.palette.usable
        return float(np.median((own - theirs)[both])) if both.any() else None
    # A window behind people brightens the lit surfaces alone, and a longer exposure all of them.
    differences = np.quantile(own, _SHADED_AND_LIT) - np.quantile(theirs, _SHADED_AND_LIT)
    surroundings = float(np.median([*differences, 0]))
    faces = _faces_level(frame) - _faces_level(other)
    if abs(faces - surroundings) < _SAME_FACE_STOPS:
        return faces
    return surroundings if shift_between(frame, other) is not None else None


def _stops(green: Array | float, frame: Analysis) -> Array:
    linear = np.maximum(np.asarray(green, float), 1e-5)
    return np.log2(linear if frame.camera.is_sensor else TYPICAL_TONE.undo(np.minimum(linear, 1)))


def _is_bracket(frames: Sequence[Analysis]) -> bool:
    """Say if the brightness of a burst goes in even steps."""
    levels = np.sort([np.median(_stops(x.palette.green, x)) for x in frames if x.palette])
    steps = np.diff(levels)[np.diff(levels) >= _LEAST_BRACKET_STEP]
    return len(steps) > 1 and steps.max() < 1.5 * steps.min()
