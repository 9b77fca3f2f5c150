"""How a shoot's photos belong together. It is the slow half of resolving, and no fix changes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from wbapp.resolving import time_lapses
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.clocks import on_one_clock
from wbapp.resolving.decision import UNDECIDED, Decision
from wbapp.resolving.evidence.camera import judge_set_balances
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.evidence.weighing import weigh_evidence
from wbapp.resolving.pairs import Pair, find_pairs
from wbapp.resolving.scenes import find_scenes


@dataclass(frozen=True, eq=False)
class Grouping:
    alone: Mapping[Path, Analysis]
    together: Mapping[Path, Analysis]
    """The same, with the evidence of the camera and of other photos."""
    scenes: Sequence[Sequence[Path]]
    """Each in order of time, with a JPEG after its RAW."""
    time_lapses: Sequence[Sequence[Path]]
    pairs: Mapping[Path, Pair]
    """By the JPEG."""
    scene_names: Mapping[Path, str]
    """For the photos of scenes that the user has split or merged."""

    @cached_property
    def paths(self) -> list[Path]:
        """Scene by scene, which is the order of the rows in arrays over the shoot."""
        return [path for scene in self.scenes for path in scene]

    @cached_property
    def rows(self) -> dict[Path, int]:
        return {path: row for row, path in enumerate(self.paths)}

    @cached_property
    def jpegs(self) -> dict[Path, Path]:
        """By the RAW."""
        return {pair.raw: jpeg for jpeg, pair in self.pairs.items()}


def group(analyses: Mapping[Path, Analysis], decisions: Mapping[Path, Decision]) -> Grouping:
    """Of the decisions, only their `grouping` counts."""
    as_given, analyses = dict(analyses), on_one_clock(analyses)
    pairs = find_pairs(analyses)
    paths = [path for path in analyses if path not in pairs]
    alone = [analyses[path] for path in paths]
    decided = [decisions.get(path, UNDECIDED) for path in paths]
    scenes = find_scenes(alone, decided)
    together = dict(zip(paths, weigh_evidence(alone, decided, scenes), strict=True))

    lapses = []
    for rows in rows_by(decision.smooth for decision in decided):
        if frames := decided[rows[0]].smooth:
            for run in time_lapses.find_runs([together[paths[row]] for row in rows]):
                lapses.append(lapse := [paths[rows[index]] for index in run])
                smoothed = time_lapses.smooth([together[path] for path in lapse], frames)
                together.update(zip(lapse, smoothed, strict=True))

    stills = [[paths[row] for row in scene if not decided[row].smooth] for scene in scenes]
    for members in (*stills, *lapses):
        judged = judge_set_balances([together[path] for path in members])
        together.update(zip(members, judged, strict=True))

    halves = {pair.raw: (pair.raw, jpeg) for jpeg, pair in pairs.items()}
    whole_scenes = [
        [path for row in scene for path in halves.get(paths[row], [paths[row]])] for scene in scenes
    ]
    names = {path: each.scene for path, each in zip(paths, decided, strict=True) if each.scene}
    return Grouping(as_given, {**analyses, **together}, whole_scenes, lapses, pairs, names)
