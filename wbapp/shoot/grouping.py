"""Works out how a shoot's photos belong together: pairs, scenes and time-lapses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wbapp.estimators.estimate import Estimate
from wbapp.resolving import time_lapses as lapse
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.evidence import judge_set_balances, share_evidence
from wbapp.resolving.matching import matched, shift_between
from wbapp.resolving.scenes import Shot, find_scenes
from wbapp.shoot.entry import Entry

_SAME_MOMENT_SECONDS = 2


class Groups(NamedTuple):
    scenes: list[list[Entry]]
    lapses: list[list[Entry]]


def group(entries: Sequence[Entry]) -> Groups:
    """Set each entry's `together`, `scene` and `raw`, from what is known of it alone."""
    for entry in entries:
        entry.forget_company()
    alone = {entry: entry.alone for entry in entries if entry.alone}
    _pair_up(alone)
    own = [entry for entry in alone if not entry.raw]
    shots = [
        Shot(
            alone[entry], entry.decision.series or bool(entry.decision.smooth), entry.decision.scene
        )
        for entry in own
    ]
    scenes = find_scenes(shots)
    stills = [[index for index in scene if not own[index].decision.smooth] for scene in scenes]
    analyses = share_evidence(shots, stills)
    for scene in scenes:
        _share_charts(analyses, scene)
    lapses = _smooth_lapses(analyses, own)
    judge_set_balances(analyses, [*stills, *lapses])
    for entry, analysis in zip(own, analyses, strict=True):
        entry.together = analysis
    found = [[each for index in scene for each in own[index].with_jpeg] for scene in scenes]
    for number, members in enumerate(found, 1):
        for entry in members:
            entry.scene = number
    return Groups(found, [[own[index] for index in run] for run in lapses])


def _pair_up(alone: dict[Entry, Analysis]) -> None:
    """A RAW and a JPEG are one photo if their names, their times and their pictures agree."""
    if len({analysis.camera.is_sensor for analysis in alone.values()}) < 2:
        return
    raws = {entry.source.stem_key: entry for entry, each in alone.items() if each.camera.is_sensor}
    for entry, analysis in alone.items():
        raw = None if analysis.camera.is_sensor else raws.get(entry.source.stem_key)
        if not raw or raw.jpeg or entry.taken is None or raw.taken is None:
            continue
        shift = shift_between(analysis, alone[raw], same_frame_only=True)
        if shift is not None and abs(entry.taken - raw.taken) < _SAME_MOMENT_SECONDS:
            entry.raw, raw.jpeg = raw, entry
            entry.shift_from_raw = (
                None if analysis.estimate.note or alone[raw].estimate.note else shift
            )


def _share_charts(analyses: list[Analysis], scene: list[int]) -> None:
    """Give the photos that were searched for a chart in vain the light of the nearest one."""
    charts = [place for place, index in enumerate(scene) if analyses[index].estimate.outline]
    for place, index in enumerate(scene if charts else ()):
        analysis = analyses[index]
        if analysis.estimate.note and analysis.estimate.rough:
            source = analyses[scene[charts[np.abs(np.subtract(charts, place)).argmin()]]]
            light = matched(analysis, source, source.estimate.light)
            analyses[index] = replace(
                analysis, estimate=Estimate(light, rough=analysis.estimate.rough)
            )


def _smooth_lapses(analyses: list[Analysis], entries: list[Entry]) -> list[list[int]]:
    by_frames: dict[int, list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        if entry.decision.smooth:
            by_frames[entry.decision.smooth].append(index)
    runs = []
    for frames, chosen in by_frames.items():
        for run in lapse.find_runs([analyses[index] for index in chosen]):
            runs.append(members := [chosen[place] for place in run])
            smoothed = lapse.smooth([analyses[index] for index in members], frames)
            for index, analysis in zip(members, smoothed, strict=True):
                analyses[index] = analysis
    return runs


def worth_most(entries: Sequence[Entry]) -> list[Entry]:
    """Return the doubtful photos, those first whose fix would settle the most others."""
    by_scene: dict[object, list[tuple[Entry, Analysis]]] = defaultdict(list)
    for entry in entries:
        if entry.needs_a_look and entry.analysis:
            by_scene[entry.scene or entry].append((entry, entry.analysis))
    ranked = []
    for doubtful in by_scene.values():
        places = np.array([analysis.chromaticity for _, analysis in doubtful])
        # The most typical photo's fix suits the others best.
        order = np.linalg.norm(places - np.median(places, 0), axis=1).argsort(kind="stable")
        ranked += [(rank > 0, -len(doubtful), doubtful[i][0]) for rank, i in enumerate(order)]
    return [entry for *_, entry in sorted(ranked, key=lambda each: each[:2])]
