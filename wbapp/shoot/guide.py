"""The light that each untouched photo gets: its estimate, moved by its look and by nearby fixes."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import chromaticity_to_light, light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Fix, Reach
from wbapp.resolving.look import Look
from wbapp.resolving.matching import share_of_fix, shift_between, vividness
from wbapp.resolving.time_lapses import between_keyframes
from wbapp.shoot.entry import Entry

# From a trial on 2,538 wedding edits, in which copying a fix was worse than doing nothing.
_OWN_DIFFERENCE_KEPT = 0.6
_LIGHT_SCALE, _STOPS_SCALE, _SECONDS_SCALE, _ACROSS_FLASH = 0.13, 4.0, 900.0, 0.3
"""How fast a fix's weight falls. The first is about 25 mired."""
_IN_OTHER_SCENES, _LEAST_WEIGHT, _MEASURED = 0.5, 0.05, 50.0
_FRAMES_COMPARED = 12
_UNNOTICED = 1e-3


class _Following(NamedTuple):
    """The photos that follow one fix. Each is drawn to the fix's place plus its own difference."""

    rows: Array
    weights: Array
    differences: Array
    guessed: Array
    """Which are rendered photos with no surfaces known to be shared."""


class Guide:
    def __init__(
        self, scenes: Sequence[Sequence[Entry]] = (), lapses: Sequence[Sequence[Entry]] = ()
    ) -> None:
        self._entries = [entry for scene in scenes for entry in scene]
        self._analyses = analyses = [entry.analysis for entry in self._entries if entry.analysis]
        self._row = {entry: row for row, entry in enumerate(self._entries)}
        self._lapses = [[self._row[entry] for entry in lapse] for lapse in lapses]
        self._scene = np.repeat(np.arange(len(scenes)), [len(scene) for scene in scenes])
        facts = [analysis.facts for analysis in analyses]
        self._time = np.array([each.taken for each in facts], float)
        self._stops = np.array([each.exposure_value for each in facts], float)
        self._flash = np.array([bool(each.flash) for each in facts], bool)
        self._is_raw = np.array([analysis.camera.is_sensor for analysis in analyses], bool)
        self._has_colour = np.array([not analysis.estimate.note for analysis in analyses], bool)
        self._suggested = np.reshape([_suggested_place(each) for each in analyses], (-1, 2))
        self._own, self._chromaticities = self._suggested, self._suggested.copy()
        self._twins = {
            row: (self._row[entry.raw], shift)
            for row, entry in enumerate(self._entries)
            if entry.raw and (shift := entry.shift_from_raw) is not None
        }
        self._vividness = {
            row: vividness(analyses[row].palette, analyses[raw].palette)
            for row, (raw, _) in self._twins.items()
        }
        self._leaders, self._is_led = np.zeros(len(analyses), int), np.zeros(len(analyses), bool)
        self._looks: list[Look | None] = [None] * len(analyses)
        self._following: dict[tuple[int, Reach], _Following] = {}
        self._fix_places: dict[int, tuple[Fix, Array]] = {}

    def update(self) -> list[Entry]:
        """Set each entry's `guided` from the decisions as they are. Return those that moved."""
        decisions = [entry.decision for entry in self._entries]
        if (looks := [decision.look for decision in decisions]) != self._looks:
            self._looks, self._following = looks, {}
            self._own = self._with_looks()
        fixes = {row: each.fix for row, each in enumerate(decisions) if each.fix}
        chromaticities, leaders, is_led = self._follow(fixes)
        moved = np.linalg.norm(chromaticities - self._chromaticities, axis=1) > _UNNOTICED
        differs = (
            (chromaticities != self._chromaticities).any(1)
            | (leaders != self._leaders)
            | (is_led != self._is_led)
        )
        for row in np.flatnonzero(differs).tolist():
            entry, is_guided = (
                self._entries[row],
                (chromaticities[row] != self._suggested[row]).any(),
            )
            entry.guided = (
                chromaticity_to_light(chromaticities[row], self._analyses[row].camera)
                if is_guided
                else None
            )
            entry.leaders, entry.is_led = int(leaders[row]), bool(is_led[row])
        self._chromaticities, self._leaders, self._is_led = chromaticities, leaders, is_led
        return [self._entries[row] for row in np.flatnonzero(moved).tolist() if row not in fixes]

    def _with_looks(self) -> Array:
        chromaticities, rows_of = self._suggested.copy(), defaultdict(list)
        for row, (look, analysis) in enumerate(zip(self._looks, self._analyses, strict=True)):
            if look and self._has_colour[row] and not analysis.keeps_own:
                rows_of[look.raw if analysis.camera.is_sensor else look.rendered].append(row)
        for curve, rows in rows_of.items():
            if curve:
                to_camera = np.zeros((len(rows), 2))
                if curve.camera_share:
                    to_camera[:] = [self._analyses[row].towards_auto_balance for row in rows]
                chromaticities[rows] += curve.offsets(chromaticities[rows], to_camera)
        return chromaticities

    def _follow(self, fixes: dict[int, Fix]) -> tuple[Array, Array, Array]:
        """Return each photo's place, a checksum of the fixes it follows, and if it is settled."""
        count = len(self._entries)
        fixed = {row: (fix, self._place_of(row, fix)) for row, fix in fixes.items()}
        pulls, weights = np.zeros((count, 2)), np.zeros(count)
        leaders, chromaticities = np.zeros(count, int), self._own.copy()
        for row, (raw, shift) in self._twins.items():  # Fixing either of a pair fixes both.
            if row in fixes and raw not in fixes and fixes[row].reach is not Reach.photo:
                fixed[raw] = fixes[row], fixed.pop(row)[1] / self._vividness[row] - shift
        in_lapse = np.zeros(count, bool)
        in_lapse[[row for lapse in self._lapses for row in lapse]] = True
        for row, (fix, chromaticity) in fixed.items():
            if fix.reach is not Reach.photo and not in_lapse[row]:
                led = self._followers(row, fix.reach)
                pulls[led.rows] += led.weights[:, None] * self._pulls(row, chromaticity, led)
                weights[led.rows] += led.weights
                leaders[led.rows] += _checksum(fix)
        weights[in_lapse], leaders[in_lapse], pulls[in_lapse] = 0, 0, 0
        chromaticities += pulls / np.maximum(weights, 1)[:, None]
        is_led = weights >= 1
        for lapse in self._lapses:
            if keys := [frame for frame, row in enumerate(lapse) if row in fixed]:
                offsets = np.array([fixed[lapse[key]][1] - self._own[lapse[key]] for key in keys])
                chromaticities[lapse] += between_keyframes(len(lapse), keys, offsets)
                leaders[lapse] = sum(_checksum(fixed[lapse[key]][0]) for key in keys)
                is_led[lapse] = True
        for row, (fix, chromaticity) in fixed.items():
            chromaticities[row], leaders[row], is_led[row] = chromaticity, _checksum(fix), True
        for row, (raw, shift) in self._twins.items():
            chromaticities[row] = (chromaticities[raw] + shift) * self._vividness[row]
            leaders[row], is_led[row] = leaders[raw], True
        return chromaticities, leaders, is_led

    def _place_of(self, row: int, fix: Fix) -> Array:
        if row not in self._fix_places or self._fix_places[row][0] is not fix:
            self._fix_places[row] = (
                fix,
                light_to_chromaticity(fix.light, self._analyses[row].camera),
            )
        return self._fix_places[row][1]

    def _pulls(self, leader: int, chromaticity: Array, led: _Following) -> Array:
        pulls = chromaticity + led.differences - self._own[led.rows]
        if len(rows := led.rows[led.guessed]):
            leftovers = [
                self._analyses[row].mean_chromaticity - self._own[row] for row in (leader, *rows)
            ]
            shares = share_of_fix(
                np.array(leftovers[1:]), leftovers[0], chromaticity - self._own[leader]
            )
            pulls[led.guessed] *= shares[:, None]
        return pulls

    def _followers(self, leader: int, reach: Reach) -> _Following:
        if (leader, reach) not in self._following:
            self._following[leader, reach] = self._find_followers(leader, reach)
        return self._following[leader, reach]

    def _find_followers(self, leader: int, reach: Reach) -> _Following:
        apart, in_scene = self._own - self._own[leader], self._scene == self._scene[leader]
        pause = np.abs(self._time - self._time[leader])
        distance = np.hypot(*apart.T) / _LIGHT_SCALE + np.nan_to_num(pause) / _SECONDS_SCALE
        distance += np.nan_to_num(np.abs(self._stops - self._stops[leader])) / _STOPS_SCALE
        closeness = np.exp(-distance) * np.where(
            self._flash == self._flash[leader], 1, _ACROSS_FLASH
        )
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
        rows = np.flatnonzero(usable & (weights >= _LEAST_WEIGHT))
        return _Following(rows, weights[rows], differences[rows], ~known[rows])


def _suggested_place(analysis: Analysis) -> Array:
    if analysis.keeps_own or analysis.estimate.rough:
        return light_to_chromaticity(analysis.suggested, analysis.camera)
    return analysis.chromaticity


def _checksum(fix: Fix) -> int:
    return zlib.crc32(ascii((*fix.light, str(fix.reach))).encode())
