"""The light that each untouched photo gets: its estimate, moved by its look and by nearby fixes.

Arrays have a row for each of a grouping's paths, and lights are chromaticities.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Fix, Reach
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.look import Curve, Look
from wbapp.resolving.matching import share_of_fix, shift_between
from wbapp.resolving.time_lapses import between_keyframes

# From a trial on 2,538 wedding edits, in which copying a fix was worse than doing nothing.
_OWN_DIFFERENCE_KEPT = 0.6
# A fix's weight falls by e over each of these.
_LIGHT_SCALE = 0.13  # About 25 mired.
_STOPS_SCALE = 4.0
_SECONDS_SCALE = 900.0
_ACROSS_FLASH = 0.3
_IN_OTHER_SCENES = 0.5
_LEAST_WEIGHT = 0.05
_MEASURED = 50.0
_FRAMES_COMPARED = 12


class Guidance(NamedTuple):
    lights: Array
    is_moved: Array
    """From what the photo's analysis suggests."""
    is_led: Array
    """A fix in its own scene has settled it."""
    leaders: Array
    """A checksum of the fixes that it follows."""


class _Followers(NamedTuple):
    """Each is drawn to the fix's light plus its own difference."""

    rows: Array
    weights: Array
    differences: Array
    guessed: Array
    """Which are rendered photos with no surfaces known to be shared."""


class Guide:
    """What following needs, worked out once for a grouping and its looks."""

    def __init__(self, grouping: Grouping, looks: Sequence[Look | None]) -> None:
        self.grouping, self.looks = grouping, looks
        row_of = {path: row for row, path in enumerate(grouping.paths)}
        self._analyses = analyses = [grouping.together[path] for path in grouping.paths]
        self._lapses = [[row_of[path] for path in lapse] for lapse in grouping.time_lapses]
        self._in_lapse = np.zeros(len(analyses), bool)
        self._in_lapse[[row for lapse in self._lapses for row in lapse]] = True
        self._pairs = [
            (row_of[pair.raw], row_of[jpeg], pair)
            for jpeg, pair in grouping.pairs.items()
            if pair.has_colour
        ]
        sizes = [len(scene) for scene in grouping.scenes]
        self._scene = np.repeat(np.arange(len(sizes)), sizes)
        self._time = np.array([each.facts.taken for each in analyses], float)
        self._stops = np.array([each.facts.exposure_value for each in analyses], float)
        self._flash = np.array([bool(each.facts.flash) for each in analyses], bool)
        self._is_raw = np.array([each.camera.is_sensor for each in analyses], bool)
        self._has_colour = np.array([not each.estimate.note for each in analyses], bool)
        self._suggested = np.reshape([each.suggested_chromaticity for each in analyses], (-1, 2))
        self._own = self._suggested + _offsets_of_looks(analyses, looks, self._suggested)
        self._followers: dict[tuple[int, Reach], _Followers] = {}

    def follow(self, fixes: Mapping[int, Fix]) -> Guidance:
        fixes, chosen = self._chosen_lights(fixes)
        pulls, weights = np.zeros_like(self._own), np.zeros(len(self._own))
        leaders = np.zeros(len(self._own), int)
        for row, fix in fixes.items():
            if fix.reach is not Reach.photo and not self._in_lapse[row]:
                led = self._followers_of(row, fix.reach)
                pulls[led.rows] += led.weights[:, None] * self._pulls(row, chosen[row], led)
                weights[led.rows] += led.weights
                leaders[led.rows] += _checksum(fix)
        lights = self._own + pulls / np.maximum(weights, 1)[:, None]
        is_led = weights >= 1
        for lapse in self._lapses:
            if keys := [frame for frame, row in enumerate(lapse) if row in fixes]:
                offsets = np.array([chosen[lapse[key]] - self._own[lapse[key]] for key in keys])
                lights[lapse] += between_keyframes(len(lapse), keys, offsets)
                leaders[lapse] = sum(_checksum(fixes[lapse[key]]) for key in keys)
                is_led[lapse] = True
        for row, fix in fixes.items():
            lights[row], leaders[row], is_led[row] = chosen[row], _checksum(fix), True
        for raw, jpeg, pair in self._pairs:
            lights[jpeg], leaders[jpeg], is_led[jpeg] = (
                pair.cast_for(lights[raw]),
                leaders[raw],
                True,
            )
        return Guidance(lights, (lights != self._suggested).any(1), is_led, leaders)

    def _chosen_lights(self, given: Mapping[int, Fix]) -> tuple[dict[int, Fix], dict[int, Array]]:
        """Fixing either half of a pair fixes both, so a JPEG's fix goes to its RAW."""
        fixes = dict(given)
        chosen = {
            row: light_to_chromaticity(fix.light, self._analyses[row].camera)
            for row, fix in fixes.items()
        }
        for raw, jpeg, pair in self._pairs:
            if jpeg in fixes and raw not in fixes and fixes[jpeg].reach is not Reach.photo:
                fixes[raw] = fixes.pop(jpeg)
                chosen[raw] = pair.light_for(chosen.pop(jpeg))
        return fixes, chosen

    def _pulls(self, leader: int, chosen: Array, led: _Followers) -> Array:
        pulls = chosen + led.differences - self._own[led.rows]
        if len(rows := led.rows[led.guessed]):
            leftovers = np.array([self._leftover(row) for row in rows])
            shares = share_of_fix(leftovers, self._leftover(leader), chosen - self._own[leader])
            pulls[led.guessed] *= shares[:, None]
        return pulls

    def _leftover(self, row: int) -> Array:
        return self._analyses[row].mean_chromaticity - self._own[row]

    def _followers_of(self, leader: int, reach: Reach) -> _Followers:
        if (leader, reach) not in self._followers:
            self._followers[leader, reach] = self._find_followers(leader, reach)
        return self._followers[leader, reach]

    def _find_followers(self, leader: int, reach: Reach) -> _Followers:
        apart, in_scene = self._own - self._own[leader], self._scene == self._scene[leader]
        pause = np.abs(self._time - self._time[leader])
        distance = np.hypot(*apart.T) / _LIGHT_SCALE + np.nan_to_num(pause) / _SECONDS_SCALE
        distance += np.nan_to_num(np.abs(self._stops - self._stops[leader])) / _STOPS_SCALE
        same_flash = self._flash == self._flash[leader]
        closeness = np.exp(-distance) * np.where(same_flash, 1, _ACROSS_FLASH)
        # Two casts that are alike say nothing of whether the lights were.
        reaches_out = self._is_raw & self._is_raw[leader] & np.isfinite(pause)
        weights = np.where(in_scene, 1 + 8 * closeness, _IN_OTHER_SCENES * closeness * reaches_out)
        kept = np.where(in_scene & self._is_raw, _OWN_DIFFERENCE_KEPT, 1.0)
        if reach is Reach.scene:
            weights[in_scene] *= _MEASURED
            kept[in_scene & self._is_raw] = 0
        differences, known = apart * kept[:, None], self._is_raw & self._is_raw[leader]
        unknown = np.flatnonzero(in_scene & ~known)
        for row in unknown[np.argsort(np.abs(unknown - leader))[:_FRAMES_COMPARED]].tolist():
            shift = shift_between(self._analyses[row], self._analyses[leader], same_frame_only=True)
            if shift is not None:
                differences[row], known[row] = shift, True
        usable = self._has_colour & (known | (self._is_raw == self._is_raw[leader]))
        rows = np.flatnonzero(usable & ~self._in_lapse & (weights >= _LEAST_WEIGHT))
        return _Followers(rows, weights[rows], differences[rows], ~known[rows])


def _offsets_of_looks(
    analyses: Sequence[Analysis], looks: Sequence[Look | None], suggested: Array
) -> Array:
    def curve_for(analysis: Analysis, look: Look | None) -> Curve | None:
        if not look or analysis.estimate.note or analysis.keeps_own:
            return None
        return look.raw if analysis.camera.is_sensor else look.rendered

    curves, offsets = list(map(curve_for, analyses, looks)), np.zeros_like(suggested)
    for rows in rows_by(curves):
        if curve := curves[rows[0]]:
            to_camera = np.zeros((len(rows), 2))
            if curve.camera_share:
                to_camera[:] = [analyses[row].towards_auto_balance for row in rows]
            offsets[rows] = curve.offsets(suggested[rows], to_camera)
    return offsets


def _checksum(fix: Fix) -> int:
    return zlib.crc32(ascii((*fix.light, str(fix.reach))).encode())
