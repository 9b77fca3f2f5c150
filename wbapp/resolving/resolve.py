"""A shoot as a pure function of its photos' analyses and the user's decisions."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision
from wbapp.resolving.following import Guidance, Guide
from wbapp.resolving.grouping import Grouping, group
from wbapp.resolving.result import Result, fitted_to

_UNNOTICED = 1e-3
"""A step in chromaticity, of about a thirtieth of a degree."""


@dataclass(frozen=True, eq=False)
class Resolution:
    results: Mapping[Path, Result]
    scenes: Sequence[Sequence[Path]]
    """Of the photos that have a result, each in order of time."""
    guide: Guide
    guidance: Guidance
    decisions: Sequence[Decision]
    """In the order of the grouping's paths."""

    @property
    def grouping(self) -> Grouping:
        return self.guide.grouping

    def with_decisions(self, decisions: Mapping[Path, Decision]) -> "Resolution":
        """Return what `resolve` would, if no photo's `grouping` has changed.

        It is quick enough for each frame of a drag. A result that is the same is the same object.
        """
        paths = self.grouping.paths
        decided = [decisions.get(path, UNDECIDED) for path in paths]
        looks = [decision.look for decision in decided]
        guide = self.guide if looks == self.guide.looks else Guide(self.grouping, looks)
        guidance, before = _follow(guide, decided), self.guidance
        differs = (guidance.lights != before.lights).any(1) | (guidance.leaders != before.leaders)
        differs |= guidance.is_led != before.is_led
        differs |= np.array(
            [a is not b for a, b in zip(decided, self.decisions, strict=True)], bool
        )
        results = dict(self.results)
        for row in np.flatnonzero(differs).tolist():
            if earlier := results.get(paths[row]):
                results[paths[row]] = _result(
                    guide, guidance, row, decided[row], earlier.scene, earlier.raw, earlier.jpeg
                )
        return Resolution(results, self.scenes, guide, guidance, decided)

    def moved_since(self, earlier: "Resolution") -> list[Path]:
        """Return the photos with no fix whose light has visibly moved, in the same grouping."""
        steps = np.linalg.norm(self.guidance.lights - earlier.guidance.lights, axis=1)
        rows = np.flatnonzero(steps > _UNNOTICED).tolist()
        moved = (self.grouping.paths[row] for row in rows if not self.decisions[row].fix)
        return [path for path in moved if path in self.results]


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
    guide = Guide(grouping, [decision.look for decision in decided])
    guidance = _follow(guide, decided)
    seen = ([path for path in scene if path not in unseen] for scene in grouping.scenes)
    scenes = [scene for scene in seen if scene]
    numbers = {path: number for number, scene in enumerate(scenes, 1) for path in scene}
    results = {}
    for row, path in enumerate(grouping.paths):
        if path in numbers:
            pair, jpeg = grouping.pairs.get(path), grouping.jpegs.get(path)
            raw = pair.raw if pair and pair.raw in numbers else None
            jpeg = jpeg if jpeg in numbers else None
            results[path] = _result(guide, guidance, row, decided[row], numbers[path], raw, jpeg)
    return Resolution(results, scenes, guide, guidance, decided)


def _follow(guide: Guide, decided: Sequence[Decision]) -> Guidance:
    paths, analyses = guide.grouping.paths, guide.grouping.together
    fixes = {
        row: fitted_to(decision.fix, analyses[paths[row]])
        for row, decision in enumerate(decided)
        if decision.fix
    }
    return guide.follow(fixes)


def _result(
    guide: Guide,
    guidance: Guidance,
    row: int,
    decision: Decision,
    scene: int,
    raw: Path | None,
    jpeg: Path | None,
) -> Result:
    grouping = guide.grouping
    path = grouping.paths[row]
    pair = grouping.pairs.get(path)
    return Result(
        decision,
        grouping.alone[path],
        grouping.together[path],
        scene,
        raw,
        jpeg,
        goes_with_raw=pair is not None and pair.has_colour,
        moved_to=guidance.lights[row].copy() if guidance.is_moved[row] else None,
        is_led=bool(guidance.is_led[row]),
        leaders=int(guidance.leaders[row]),
    )
