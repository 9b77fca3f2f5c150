"""A shoot as a pure function of its photos' analyses and the user's decisions."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import (
    chromaticity_to_light,
    is_visible,
    light_to_chromaticity,
)
from wbapp.colour.spaces import Array
from wbapp.rendering.edit import Edit
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Amounts, Decision, Fix, Reach
from wbapp.resolving.features import Observation, as_point, features_of
from wbapp.resolving.following import Defaults, Followed, Observed, leaders_of
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.result import Outcome, Result, fitted_to

_LEAST_STRENGTH = 0.25
"""A weaker one would need too large a gap to show a fix in full."""


class Reached(NamedTuple):
    """The untouched photos that visibly move."""

    followers: list[Path]
    """Those that a fix settles."""
    others: list[Path]


class Resolution(Mapping[Path, Result]):
    """Each photo's result. A fix may move thousands, so each is made when it is first read."""

    def __init__(
        self, defaults: Defaults, decisions: Sequence[Decision], scenes: Mapping[Path, int]
    ) -> None:
        """`decisions` are in the order of the grouping's rows. `scenes` numbers the photos seen."""
        self.defaults, self.grouping = defaults, defaults.grouping
        self.decisions, self._scenes = decisions, scenes
        self._own = {row: self._observed(row, x.fix) for row, x in enumerate(decisions) if x.fix}
        self._followed = self._follow(self._own)
        self._made: dict[Path, Result] = {}

    def __len__(self) -> int:
        return len(self._scenes)

    def __iter__(self) -> Iterator[Path]:
        return iter(self._scenes)

    def __contains__(self, path: object) -> bool:
        return path in self._scenes

    def __getitem__(self, path: Path) -> Result:
        return self._made.get(path) or self._made.setdefault(path, self._result(path))

    @property
    def scenes(self) -> list[list[Path]]:
        """Each in order of time."""
        return list(filter(None, map(self._seen, self.grouping.scenes)))

    @property
    def is_open(self) -> Array:
        """Say for each row if it has a light of its own to judge, that no fix has settled."""
        grouping = self.grouping
        return (self._followed.leader < 0) & grouping.table.has_colour & ~grouping.is_twin

    def scene_of(self, path: Path) -> int:
        return self._scenes.get(path, 0)

    def lapse_of(self, path: Path) -> list[Path]:
        grouping, row = self.grouping, self.grouping.rows.get(path)
        runs = (run for run in grouping.views.runs if grouping.is_lapse[run[0]] and row in run)
        return self._seen(next(runs, []))

    def beside(self, path: Path) -> Path | None:
        """Return the seen photo that is nearest to an unseen one in its scene."""
        row, paths = self.grouping.rows.get(path), self.grouping.paths
        scene: list[int] = next((each for each in self.grouping.scenes if row in each), [])
        by_nearness = sorted(range(len(scene)), key=lambda at: abs(at - scene.index(row or 0)))
        return next((paths[scene[at]] for at in by_nearness if paths[scene[at]] in self), None)

    def raw_of(self, path: Path) -> Path | None:
        pair = self.grouping.pairs.get(path)
        return pair.raw if pair and pair.raw in self else None

    def jpeg_of(self, path: Path) -> Path | None:
        return jpeg if (jpeg := self.grouping.jpegs.get(path)) in self else None

    def with_decisions(self, decisions: Mapping[Path, Decision]) -> "Resolution":
        """Return what `resolve` would, if no photo's `grouping` has changed.

        It is quick enough for each frame of a drag. A result that is the same is the same object.
        """
        decided = [decisions.get(path, UNDECIDED) for path in self.grouping.paths]
        if (looks := [decision.look for decision in decided]) != self.defaults.looks:
            return Resolution(Defaults(self.grouping, looks), decided, self._scenes)
        new, rows = Resolution(self.defaults, decided, self._scenes), self.grouping.rows
        is_same = (np.column_stack(new._followed) == np.column_stack(self._followed)).all(1)
        new._made = {
            path: result
            for path, result in self._made.items()
            if is_same[row := rows[path]] and decided[row] is result.decision
        }
        return new

    def would_follow(self, path: Path, reach: Reach) -> list[Path]:
        """Return the photos that a fix here would settle."""
        row = self.grouping.rows[path]
        fixes = self._leading(self._own | {row: Observed(np.zeros(2), np.zeros(2), reach, 0)})
        leader = leaders_of(*self.defaults.holds({at: fix.reach for at, fix in fixes.items()}))
        row = next((raw for raw, jpeg in self._twins if jpeg == row), row)
        leader[row] = row if row in fixes else -1
        for raw, jpeg in self._twins:
            leader[jpeg] = leader[raw]
        return [each for each in self._unfixed(leader == row) if each != path]

    def led_by(self, path: Path) -> list[Path]:
        """Return a photo of each other folder that this one's fix can move."""
        row = self.grouping.rows[path]
        reached = self.defaults.folders_reached(row, self._own[row].reach)
        return [self.grouping.paths[each] for each in reached]

    def moved_by(self, path: Path) -> Reached:
        """Return the photos that would look different without this one's fix."""
        row = self.grouping.rows[path]
        return self._moved(self._follow({at: x for at, x in self._own.items() if at != row}))

    def moved_since(self, earlier: "Resolution") -> Reached:
        """Return the photos that other fixes have moved, if nothing else has changed."""
        is_comparable = earlier.defaults is self.defaults
        return self._moved(earlier._followed) if is_comparable else Reached([], [])

    def amounts_around(self, path: Path) -> Amounts:
        """Return what most untouched photos of its scene have, or else of the shoot."""
        usual = self._amounts.get(self.scene_of(path)) or self._amounts.get(0)
        return usual.most_common(1)[0][0] if usual else Amounts()

    def observation_of(self, path: Path) -> Observation:
        """Return what a fixed photo that is here tells the model."""
        grouping = self.grouping
        observed, analysis = self._own[row := grouping.rows[path]], grouping.alone[row]
        assert analysis
        pair = grouping.pairs.get(grouping.jpegs.get(path, path))
        return Observation(
            features_of(analysis)._replace(estimate=as_point(grouping.table.estimate[row])),
            as_point(observed.light),
            as_point(observed.gap),
            tuple(grouping.predictors[row].ravel().tolist()),
            (*as_point(pair.shift), pair.vividness) if pair and pair.has_colour else (),
        )

    @cached_property
    def _amounts(self) -> dict[int, Counter[Amounts]]:
        counts: dict[int, Counter[Amounts]] = {0: Counter()}
        for path, decision in zip(self.grouping.paths, self.decisions, strict=True):
            for scene in {0, self.scene_of(path)} if not decision.fix else ():
                counts.setdefault(scene, Counter())[decision.amounts] += 1
        return counts

    @cached_property
    def _twins(self) -> list[tuple[int, int]]:
        rows, pairs = self.grouping.rows, self.grouping.pairs
        return [(rows[pair.raw], rows[jpeg]) for jpeg, pair in pairs.items() if pair.has_colour]

    def _observed(self, row: int, fix: Fix) -> Observed:
        default, analysis = self.defaults.lights[row], self.grouping.analyses[row]
        if analysis:
            light = _before_amounts(analysis, fix, as_point(default))
        else:
            light = np.array(self.grouping.absent[row].light)
        checksum = zlib.crc32(struct.pack("<3d", *fix.light) + fix.reach.encode())
        return Observed(light, light - default, fix.reach, checksum)

    def _leading(self, given: Mapping[int, Observed]) -> dict[int, Observed]:
        """In a time-lapse every fix is a keyframe. A JPEG's fix goes to its RAW."""
        grouping, is_lapse = self.grouping, self.grouping.is_lapse
        fixes = {row: x for row, x in given.items() if x.reach is not Reach.photo or is_lapse[row]}
        for raw, jpeg in self._twins:
            if (fix := fixes.pop(jpeg, None)) and raw not in given:
                light = grouping.pairs[grouping.paths[jpeg]].light_for(fix.light)
                fixes[raw] = fix._replace(light=light, gap=light - self.defaults.lights[raw])
        return fixes

    def _follow(self, given: Mapping[int, Observed]) -> Followed:
        lights, leader, checksums = self.defaults.follow(fixes := self._leading(given))
        for row, fix in {**given, **fixes}.items():
            lights[row], leader[row], checksums[row] = fix.light, row, fix.checksum
        for raw, jpeg in self._twins:
            lights[jpeg] = self.grouping.pairs[self.grouping.paths[jpeg]].cast_for(lights[raw])
            leader[jpeg], checksums[jpeg] = leader[raw], checksums[raw]
        return Followed(lights, leader, checksums)

    def _moved(self, before: Followed) -> Reached:
        now = self._followed
        is_moved = is_visible(now.lights - before.lights)
        # A photo that another fix settled, and still does, has not followed this one.
        rows = np.arange(len(is_moved))
        is_fixed = (now.leader == rows) | (before.leader == rows)
        has_changed = np.append(is_fixed & (now.checksums != before.checksums), False)
        is_led = has_changed[now.leader] | has_changed[before.leader]
        return Reached(self._unfixed(is_moved & is_led), self._unfixed(is_moved & ~is_led))

    def _seen(self, rows: Sequence[int]) -> list[Path]:
        return [path for row in rows if (path := self.grouping.paths[row]) in self._scenes]

    def _unfixed(self, chosen: Array) -> list[Path]:
        return self._seen([x for x in np.flatnonzero(chosen).tolist() if not self.decisions[x].fix])

    def _result(self, path: Path) -> Result:
        grouping, followed = self.grouping, self._followed
        row, pair = grouping.rows[path], grouping.pairs.get(path)
        decision, alone, analysis = self.decisions[row], grouping.alone[row], grouping.analyses[row]
        assert alone and analysis
        outcome = Outcome.of(self.defaults, row)._replace(
            light=followed.lights[row].copy(),
            is_led=bool(followed.leader[row] >= 0),
            leaders=int(followed.checksums[row]),
            goes_with_raw=bool(pair and pair.has_colour),
        )
        return Result(decision, alone, analysis, self._scenes[path], outcome)


@lru_cache(2**14)
def _before_amounts(analysis: Analysis, fix: Fix, default: tuple[float, float]) -> Array:
    """Return the light that shows as the fix's with the strength and warmth of its followers."""
    camera, (strength, warmth) = analysis.camera, fix.amounts
    chosen = light_to_chromaticity(fitted_to(fix, analysis).light, camera)
    if fix.amounts == Amounts():
        return chosen
    edit = Edit(chromaticity_to_light(np.array(default), camera), strength, warmth)
    shown = light_to_chromaticity(edit.applied(analysis.before, camera), camera)
    return default + (chosen - shown) / max(strength, _LEAST_STRENGTH)


def resolve(
    photos: Mapping[Path, Analysis | Observation],
    decisions: Mapping[Path, Decision],
    unseen: Set[Path] = frozenset(),
) -> Resolution:
    """The order of `photos` stands in for capture times that are equal or missing.

    `unseen` photos give evidence and lead others, and get no result themselves.
    """
    grouping = Grouping(photos, decisions)
    decided = [decisions.get(path, UNDECIDED) for path in grouping.paths]
    shown = {path for path, x in photos.items() if isinstance(x, Analysis) and path not in unseen}
    seen = ([x for row in own if (x := grouping.paths[row]) in shown] for own in grouping.scenes)
    scenes = {path: number for number, own in enumerate(filter(None, seen), 1) for path in own}
    return Resolution(Defaults(grouping, [each.look for each in decided]), decided, scenes)
