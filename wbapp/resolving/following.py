"""How fixes move the untouched photos: their scenes follow them, and the shoot learns from them.

Arrays have a row for each of a grouping's paths, and lights are chromaticities.
"""

import struct
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.resolving.brightness import stops_to_match
from wbapp.resolving.decision import Fix, Reach
from wbapp.resolving.defaults import defaults_of
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.flags import flags_of
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.look import Look
from wbapp.resolving.matching import share_of_fix, shift_between
from wbapp.resolving.taste import Taste
from wbapp.resolving.time_lapses import between_keyframes
from wbapp.resolving.traits import Traits

# From a trial on 2,538 wedding edits, in which copying a fix was worse than doing nothing.
_OWN_DIFFERENCE_KEPT = 0.6
# Among several fixes in a scene, one's weight falls by e over each of these.
_LIGHT_SCALE = 0.13  # About 25 mired.
_STOPS_SCALE = 4.0
_SECONDS_SCALE = 900.0
_ACROSS_FLASH = 0.3
_NEAREST_OVER_FURTHEST = 9.0
_MEASURED = 50.0
_FRAMES_COMPARED = 12
_STEADY_SHOOTING_SECONDS, _PAUSE_SCALE = 90.0, 200.0
"""The light may change unseen in a longer pause, so a fix's hold falls by e over each of these."""
_LED = 0.5
_MOST_OF_A_RUN = 8


class Guidance(NamedTuple):
    lights: Array
    is_led: Array
    """A fix in its own scene has settled it."""
    leaders: Array
    """A checksum of the fixes that it follows or learns from."""
    teachers: list[list[int]]
    """The rows that the shoot learns from, by runs of one scene with no long pause."""


class _Followers(NamedTuple):
    """Each is drawn to the fix's light plus its own difference."""

    rows: Array
    weights: Array
    differences: Array
    guessed: Array
    """Which are rendered photos with no surfaces known to be shared."""
    holds: Array
    """How much of each one's step comes from this fix. The rest is what the shoot has learned."""


class Guide:
    """What following needs, worked out once for a grouping and its looks."""

    def __init__(self, grouping: Grouping, traits: Traits, looks: Sequence[Look | None]) -> None:
        self.grouping, self.traits, self.looks = grouping, traits, looks
        self.defaults = defaults_of(traits, looks)
        self.flags = flags_of(traits, self.defaults)
        self.taste = Taste(traits, self.defaults.lights)
        self._own, row_of = self.defaults.lights, grouping.rows
        self._lapses = [[row_of[path] for path in lapse] for lapse in grouping.time_lapses]
        self._pairs = [
            (row_of[pair.raw], row_of[jpeg], pair)
            for jpeg, pair in grouping.pairs.items()
            if pair.has_colour
        ]
        self._followers: dict[tuple[int, Reach], _Followers] = {}
        self._chosen: dict[int, tuple[Light, Array]] = {}

    @cached_property
    def stops_to_match(self) -> Array:
        return stops_to_match(self.traits)

    def follow(self, fixes: Mapping[int, Fix]) -> Guidance:
        fixes, chosen = self._chosen_lights(fixes)
        pulls, weights = np.zeros_like(self._own), np.zeros(len(self._own))
        leaders, holds = np.zeros(len(self._own), int), np.zeros(len(self._own))
        for row, fix in fixes.items():
            if fix.reach is not Reach.photo and not self.traits.in_lapse[row]:
                led = self._followers_of(row, fix.reach)
                pulls[led.rows] += led.weights[:, None] * self._pulls(row, chosen[row], led)
                weights[led.rows] += led.weights
                holds[led.rows] = np.maximum(holds[led.rows], led.holds)
                leaders[led.rows] += _checksum(fix)
        lights = self._own + pulls * (holds / np.maximum(weights, 1e-9))[:, None]
        is_led = holds >= _LED
        if teachers := self._teachers(fixes):
            rows, gaps = [row for run in teachers for row in run], np.zeros_like(lights)
            gaps[rows] = [chosen[row] for row in rows] - self._own[rows]
            pupils = self._pupils_of(rows) & (holds < 1)
            lights[pupils] += (self.taste.lesson(teachers, gaps) * (1 - holds)[:, None])[pupils]
            leaders[pupils] += sum(_checksum(fixes[row]) for row in rows)
        for lapse in self._lapses:
            if keys := [frame for frame, row in enumerate(lapse) if row in fixes]:
                offsets = np.array([chosen[lapse[key]] - self._own[lapse[key]] for key in keys])
                lights[lapse] += between_keyframes(len(lapse), keys, offsets)
                leaders[lapse] = sum(_checksum(fixes[lapse[key]]) for key in keys)
                is_led[lapse] = True
        for row, fix in fixes.items():
            lights[row], leaders[row], is_led[row] = chosen[row], _checksum(fix), True
        for raw, jpeg, pair in self._pairs:
            lights[jpeg] = pair.cast_for(lights[raw])
            leaders[jpeg], is_led[jpeg] = leaders[raw], is_led[raw]
        return Guidance(lights, is_led, leaders, teachers)

    def reach_of(self, row: int, reach: Reach, guidance: Guidance) -> tuple[Array, Array]:
        """Return which rows would follow a fix there, and which others would learn from it."""
        follows, learns = np.zeros((2, len(self._own)), bool)
        if reach is not Reach.photo:
            row = next((raw for raw, jpeg, _ in self._pairs if jpeg == row), row)
        if lapse := next((lapse for lapse in self._lapses if row in lapse), None):
            follows[lapse] = True
        elif reach is not Reach.photo:
            led = self._followers_of(row, reach)
            follows[led.rows] = led.holds >= _LED
            if reach is Reach.shoot and self.taste.learns[row]:
                learns = self._pupils_of([row]) & ~guidance.is_led & ~follows
        for raw, jpeg, _ in self._pairs:
            follows[jpeg], learns[jpeg] = follows[raw] or raw == row, learns[raw]
        return follows, learns

    def _chosen_lights(self, given: Mapping[int, Fix]) -> tuple[dict[int, Fix], dict[int, Array]]:
        """Fixing either half of a pair fixes both, so a JPEG's fix goes to its RAW."""
        fixes = dict(given)
        chosen = {row: self._chromaticity(row, fix.light) for row, fix in fixes.items()}
        for raw, jpeg, pair in self._pairs:
            if jpeg in fixes and raw not in fixes and fixes[jpeg].reach is not Reach.photo:
                fixes[raw] = fixes.pop(jpeg)
                chosen[raw] = pair.light_for(chosen.pop(jpeg))
        return fixes, chosen

    def _chromaticity(self, row: int, light: Light) -> Array:
        """Thousands of accepted photos would otherwise slow each frame of a drag."""
        if self._chosen.get(row, (None,))[0] is not light:
            self._chosen[row] = (
                light,
                light_to_chromaticity(light, self.traits.analyses[row].camera),
            )
        return self._chosen[row][1]

    def _teachers(self, fixes: Mapping[int, Fix]) -> list[list[int]]:
        rows = [row for row in sorted(fixes) if fixes[row].reach is Reach.shoot]
        rows = [row for row in rows if self.taste.learns[row]]
        runs = zip(self.traits.scene[rows], self._pauses[rows].astype(int), strict=True)
        # A folder that was finished in an editor has a fix on every photo.
        sampled = (run[:: 1 + len(run) // _MOST_OF_A_RUN] for run in rows_by(runs))
        return [[rows[each] for each in run] for run in sampled]

    def _pupils_of(self, teachers: list[int]) -> Array:
        return self.taste.learns & np.isin(self.taste.shoot, self.taste.shoot[teachers])

    def _pulls(self, leader: int, chosen: Array, led: _Followers) -> Array:
        pulls = chosen + led.differences - self._own[led.rows]
        if len(rows := led.rows[led.guessed]):
            leftovers = np.array([self._leftover(row) for row in rows])
            shares = share_of_fix(leftovers, self._leftover(leader), chosen - self._own[leader])
            pulls[led.guessed] *= shares[:, None]
        return pulls

    def _leftover(self, row: int) -> Array:
        return self.traits.analyses[row].mean_chromaticity - self._own[row]

    @cached_property
    def _pauses(self) -> Array:
        """Return how much pausing there has been up to each row, in units of `_PAUSE_SCALE`."""
        time, paused = self.traits.time, np.zeros(len(self._own))
        rows = np.flatnonzero(np.isfinite(time))
        rows = rows[time[rows].argsort(kind="stable")]
        paused[rows[1:]] = (np.diff(time[rows]) - _STEADY_SHOOTING_SECONDS).clip(0).cumsum()
        return paused / _PAUSE_SCALE

    def _followers_of(self, leader: int, reach: Reach) -> _Followers:
        if (leader, reach) not in self._followers:
            self._followers[leader, reach] = self._find_followers(leader, reach)
        return self._followers[leader, reach]

    def _find_followers(self, leader: int, reach: Reach) -> _Followers:
        traits, is_measured = self.traits, reach is Reach.measured
        rows = np.flatnonzero(traits.scene == traits.scene[leader])
        apart, is_raw = self._own[rows] - self._own[leader], traits.is_raw[rows]
        distance = np.hypot(*apart.T) / _LIGHT_SCALE
        distance += np.nan_to_num(np.abs(traits.time[rows] - traits.time[leader])) / _SECONDS_SCALE
        distance += np.nan_to_num(np.abs(traits.stops[rows] - traits.stops[leader])) / _STOPS_SCALE
        same_flash = traits.flash[rows] == traits.flash[leader]
        closeness = np.exp(-distance) * np.where(same_flash, 1, _ACROSS_FLASH)
        weights = (1 + (_NEAREST_OVER_FURTHEST - 1) * closeness) * (_MEASURED if is_measured else 1)
        kept = np.where(is_raw, 0 if is_measured else _OWN_DIFFERENCE_KEPT, 1.0)
        differences, known = apart * kept[:, None], is_raw & traits.is_raw[leader]
        unknown = np.flatnonzero(~known)
        for index in unknown[np.argsort(np.abs(rows[unknown] - leader))[:_FRAMES_COMPARED]]:
            pair = traits.analyses[rows[index]], traits.analyses[leader]
            if (shift := shift_between(*pair, same_frame_only=True)) is not None:
                differences[index], known[index] = shift, True
        usable = traits.has_colour[rows] & ~traits.in_lapse[rows]
        usable &= known | (is_raw == traits.is_raw[leader])
        holds = np.ones(len(rows))
        # The user's own word for a scene, or for a fix's reach, is taken in full.
        is_theirs = (
            reach is not Reach.shoot or self.grouping.paths[leader] in self.grouping.scene_names
        )
        if self.taste.learns[leader] and not is_theirs:
            paused = np.abs(self._pauses[rows] - self._pauses[leader])
            holds = np.where(self.taste.learns[rows], np.exp(-paused), 1)
        parts = rows, weights * holds, differences, ~known, holds
        return _Followers(*(each[usable] for each in parts))


def _checksum(fix: Fix) -> int:
    return zlib.crc32(struct.pack("<3d", *fix.light) + fix.reach.encode())
