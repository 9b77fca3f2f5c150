"""A shoot as a pure function of its photos' analyses and the user's decisions."""

from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision, Reach
from wbapp.resolving.following import Guide
from wbapp.resolving.grouping import Grouping, group
from wbapp.resolving.result import Guided, Result, fitted_to
from wbapp.resolving.traits import Traits


class Reached(NamedTuple):
    """The untouched photos that a fix moves."""

    followers: list[Path]
    pupils: list[Path]
    """Those of other scenes, which move by as much as the fixes so far agree on."""


class Resolution(Mapping[Path, Result]):
    """Each photo's result. A fix may move thousands, so each is made when it is first read."""

    def __init__(
        self, guide: Guide, decisions: Sequence[Decision], scenes: Mapping[Path, int]
    ) -> None:
        """`decisions` are in the order of the guide's rows. `scenes` numbers the photos seen."""
        self.guide, self.decisions, self._scenes = guide, decisions, scenes
        analyses = guide.traits.analyses
        self.guidance = guide.follow({
            row: fitted_to(decision.fix, analyses[row])
            for row, decision in enumerate(decisions) if decision.fix
        })  # fmt: skip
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
    def grouping(self) -> Grouping:
        return self.guide.grouping

    @property
    def scenes(self) -> list[list[Path]]:
        """Each in order of time."""
        seen = ([path for path in scene if path in self] for scene in self.grouping.scenes)
        return [scene for scene in seen if scene]

    def scene_of(self, path: Path) -> int:
        return self._scenes.get(path, 0)

    def beside(self, path: Path) -> Path | None:
        """Return the seen photo that is nearest to an unseen one in its scene."""
        if (row := self.grouping.rows.get(path)) is None:
            return None
        seen = (each for each in self.grouping.scenes[self.guide.traits.scene[row]] if each in self)
        return min(seen, key=lambda each: abs(self.grouping.rows[each] - row), default=None)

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
        if (looks := [decision.look for decision in decided]) != self.guide.looks:
            return Resolution(Guide(self.grouping, self.guide.traits, looks), decided, self._scenes)
        new, rows = Resolution(self.guide, decided, self._scenes), self.grouping.rows
        is_same = (new.guidance.lights == self.guidance.lights).all(1)
        is_same &= new.guidance.leaders == self.guidance.leaders
        is_same &= new.guidance.is_led == self.guidance.is_led
        new._made = {
            path: result
            for path, result in self._made.items()
            if is_same[row := rows[path]] and decided[row] is result.decision
        }
        return new

    def reach_of(self, path: Path, reach: Reach) -> Reached:
        """Return what a fix to this photo moves, whether or not it has been made yet."""
        if path not in self:
            return Reached([], [])
        follows, learns = self.guide.reach_of(self.grouping.rows[path], reach, self.guidance)
        return Reached(
            [each for each in self._unfixed(follows) if each != path], self._unfixed(learns)
        )

    def moved_since(self, earlier: "Resolution") -> Reached:
        """Return the photos whose fixes to go by have changed, in the same grouping."""
        now, before = self.guidance, earlier.guidance
        is_moved, is_led = now.leaders != before.leaders, now.is_led | before.is_led
        return Reached(self._unfixed(is_moved & is_led), self._unfixed(is_moved & ~is_led))

    def _unfixed(self, chosen: Array) -> list[Path]:
        rows, paths = np.flatnonzero(chosen).tolist(), self.grouping.paths
        return [paths[row] for row in rows if not self.decisions[row].fix and paths[row] in self]

    def _result(self, path: Path) -> Result:
        scene, guide, guidance = self._scenes[path], self.guide, self.guidance
        row, pair = self.grouping.rows[path], self.grouping.pairs.get(path)
        decision, defaults, flags = self.decisions[row], guide.defaults, guide.flags
        guided = Guided(
            defaults.lights[row],
            guidance.lights[row].copy(),
            is_natural=bool(defaults.is_natural[row]),
            is_kept=bool(defaults.is_kept[row]),
            is_led=bool(guidance.is_led[row]),
            leaders=int(guidance.leaders[row]),
            doubt=float(flags.doubt[row]),
            is_flagged=bool(flags.is_flagged[row]),
            concern=flags.concerns[row],
            stops_to_match=float(guide.stops_to_match[row]) if decision.match_exposure else 0.0,
        )
        analyses = self.grouping.alone[path], self.grouping.together[path]
        return Result(decision, *analyses, scene, bool(pair and pair.has_colour), guided)


def resolve(
    analyses: Mapping[Path, Analysis],
    decisions: Mapping[Path, Decision],
    unseen: Set[Path] = frozenset(),
) -> Resolution:
    """The order of `analyses` stands in for capture times that are equal or missing.

    `unseen` photos give evidence and lead others, and get no result themselves.
    """
    grouping = group(analyses, decisions)
    decided = [decisions.get(path, UNDECIDED) for path in grouping.paths]
    guide = Guide(grouping, Traits.of(grouping), [decision.look for decision in decided])
    if any(decision.match_exposure for decision in decided):
        _ = guide.stops_to_match  # Here, and not on the window's thread when it is first read.
    seen = ([path for path in scene if path not in unseen] for scene in grouping.scenes)
    scenes = enumerate(filter(None, seen), 1)
    return Resolution(guide, decided, {path: number for number, scene in scenes for path in scene})
