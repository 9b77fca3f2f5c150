"""Divides a shoot into scenes: photos taken together under one light.

Each camera's photos are divided on their own, in the order of its own clock, so a clock that is
wrong spoils nothing. Scenes of different cameras are joined where time and light both agree.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from wbapp.colour.chromaticity import DEGREE
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.resolving.matching import shift_between

_LONGEST_PAUSE_SECONDS = 600.0
_LONGEST_INTERRUPTION_SECONDS, _LONGEST_INTERRUPTION = 120.0, 3
_SAME_LIGHT = 3.5 * DEGREE
"""How far apart the mean lights of two long runs may lie. What is in view sways them this much."""
_SAME_EXPOSURE_STOPS, _FRAMING_STOPS = 2.0, 1.2
_USUAL_DOUBT_DEGREES = 7.0


def is_grouped(analysis: Analysis, decision: Decision) -> bool:
    """A photo with no capture time stays alone, unless the user has said otherwise."""
    return analysis.facts.taken is not None or any(decision.grouping)


@dataclass(eq=False)
class _Run:
    members: list[int]
    start: float
    end: float
    weight: float
    amber: float
    green: float
    stops: float | None

    @classmethod
    def of(cls, index: int, analysis: Analysis) -> "_Run":
        taken, (amber, green) = analysis.facts.taken or 0.0, analysis.chromaticity.tolist()
        doubt = (
            analysis.estimate.uncertainty or 0
        ) / analysis.before.widening or _USUAL_DOUBT_DEGREES
        weight = (max(doubt, 2.0) / 2 * DEGREE) ** -2
        if analysis.estimate.note and not analysis.estimate.rough:
            weight = 1e-3  # A black frame says nothing of its light, and goes with its neighbours.
        return cls([index], taken, taken, weight, amber, green, analysis.facts.exposure_value)

    def gap_to(self, other: "_Run") -> float:
        return max(other.start - self.end, self.start - other.end, 0)

    def stops_apart(self, other: "_Run") -> float:
        if self.stops is None or other.stops is None:
            return 0.0
        few = math.sqrt(1 / len(self.members) + 1 / len(other.members))
        return abs(self.stops - other.stops) / (_SAME_EXPOSURE_STOPS + _FRAMING_STOPS * few)

    def unlikeness(self, other: "_Run") -> float:
        """Under 1, the two are one scene. The longer the pause, the more alike they must be."""
        apart = math.hypot(self.amber - other.amber, self.green - other.green)
        light = apart / (_SAME_LIGHT + math.sqrt(1 / self.weight + 1 / other.weight))
        return math.hypot(
            light, self.stops_apart(other), self.gap_to(other) / _LONGEST_PAUSE_SECONDS
        )

    def absorb(self, other: "_Run") -> None:
        share = other.weight / (self.weight + other.weight)
        self.amber += share * (other.amber - self.amber)
        self.green += share * (other.green - self.green)
        if self.stops is None or other.stops is None:
            self.stops = other.stops if self.stops is None else self.stops
        else:
            count = len(other.members) / (len(self.members) + len(other.members))
            self.stops += count * (other.stops - self.stops)
        self.weight += other.weight
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        if len(self.members) < len(other.members):
            self.members, other.members = other.members, self.members
        self.members += other.members
        other.members = []


def find_scenes(analyses: Sequence[Analysis], decisions: Sequence[Decision]) -> list[list[int]]:
    """Return the numbers of each scene's photos, all in order of time."""
    chosen: dict[str, list[int]] = defaultdict(list)
    streams: dict[tuple[object, ...], list[int]] = defaultdict(list)
    scenes: list[list[int]] = []
    for index, (analysis, decision) in enumerate(zip(analyses, decisions, strict=True)):
        facts = analysis.facts
        if decision.scene:
            chosen[decision.scene].append(index)
        elif not is_grouped(analysis, decision):
            scenes.append([index])
        else:
            streams[*analysis.device, facts.taken is None, bool(facts.flash)].append(index)

    def when(index: int) -> tuple[bool, float, int]:
        taken = analyses[index].facts.taken
        return taken is None, taken or 0, index

    timed: list[_Run] = []
    for stream in streams.values():
        for stretch in _stretches([analyses[index] for index in stream], stream):
            in_order = sorted(stretch, key=when)
            runs = _bridge(_join_neighbours([_Run.of(i, analyses[i]) for i in in_order]))
            if analyses[stream[0]].facts.taken is None:
                scenes += [run.members for run in runs]
            else:
                timed += runs
    scenes += [run.members for run in _join_cameras(timed, analyses)]
    ordered = [sorted(members, key=when) for members in (*scenes, *chosen.values())]
    return sorted(ordered, key=lambda members: when(members[0]))


def _stretches(analyses: list[Analysis], stream: list[int]) -> list[list[int]]:
    """Rendered photos with no time and no cast would all agree, so they must also look alike."""
    if analyses[0].facts.taken is not None or analyses[0].camera.is_sensor:
        return [stream]
    stretches = [[stream[0]]]
    for (earlier, later), index in zip(pairwise(analyses), stream[1:], strict=True):
        if shift_between(later, earlier) is None:
            stretches.append([])
        stretches[-1].append(index)
    return stretches


def _join_neighbours(runs: list[_Run]) -> list[_Run]:
    """Join the most alike neighbours first, for as long as any are alike."""
    after, before = list(range(1, len(runs) + 1)), list(range(-1, len(runs) - 1))
    changes = [0] * len(runs)

    def pair(left: int, right: int) -> tuple[float, int, int, int, int]:
        return runs[left].unlikeness(runs[right]), left, right, changes[left], changes[right]

    waiting = [pair(index, index + 1) for index in range(len(runs) - 1)]
    heapq.heapify(waiting)
    while waiting and waiting[0][0] < 1:
        _, left, right, *seen = heapq.heappop(waiting)
        if seen != [changes[left], changes[right]]:
            continue
        runs[left].absorb(runs[right])
        changes[left] += 1
        changes[right] += 1
        after[left] = after[right]
        if after[left] < len(runs):
            before[after[left]] = left
            heapq.heappush(waiting, pair(left, after[left]))
        if before[left] >= 0:
            heapq.heappush(waiting, pair(before[left], left))
    return [run for run in runs if run.members]


def _bridge(runs: list[_Run]) -> list[_Run]:
    """A frame or two of something else, such as a look out of the window, does not end a scene."""
    kept: list[_Run] = []
    for run in runs:
        if len(kept) > 1 and len(kept[-1].members) <= _LONGEST_INTERRUPTION:
            earlier, between = kept[-2:]
            if earlier.gap_to(run) < _LONGEST_INTERRUPTION_SECONDS and earlier.unlikeness(run) < 1:
                earlier.absorb(run)
                # Only a little odd, it is more likely misjudged than lit by something else.
                if earlier.unlikeness(between) < 1.6:
                    earlier.absorb(kept.pop())
                else:
                    kept[-2:] = between, earlier
                continue
        kept.append(run)
    return kept


def _join_cameras(runs: list[_Run], analyses: Sequence[Analysis]) -> list[_Run]:
    joined: list[_Run] = []
    ongoing: list[tuple[_Run, Analysis, set[object]]] = []
    for run in sorted(runs, key=lambda each: each.start):
        own = analyses[run.members[0]]
        ongoing = [each for each in ongoing if each[0].gap_to(run) < _LONGEST_INTERRUPTION_SECONDS]
        costs = [
            (cost, index)
            for index, (other, theirs, devices) in enumerate(ongoing)
            if own.device not in devices and (cost := _between_cameras(run, own, other, theirs)) < 1
        ]
        if not costs:
            joined.append(run)
            ongoing.append((run, own, {own.device}))
            continue
        other, theirs, devices = ongoing[min(costs)[1]]
        if own.camera.is_sensor != theirs.camera.is_sensor:
            run.weight = 0.0  # A cast and a light cannot be averaged.
        other.absorb(run)
        devices.add(own.device)
    return joined


def _between_cameras(run: _Run, own: Analysis, other: _Run, theirs: Analysis) -> float:
    if bool(own.facts.flash) != bool(theirs.facts.flash):
        return math.inf
    if own.camera.is_sensor and theirs.camera.is_sensor:
        return run.unlikeness(other)
    # A cast does not say what the light was, so the exposure has to.
    return math.inf if run.stops is None or other.stops is None else run.stops_apart(other)
