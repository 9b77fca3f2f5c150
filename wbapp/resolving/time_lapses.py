"""A time-lapse should not flicker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis

_LONGEST_PAUSE_SECONDS = 600
_LONGEST_PAUSE_FRAMES = 5
_LEVELLING = 0.02
"""It keeps a slope through very few frames from being all noise."""


def find_runs(analyses: Sequence[Analysis]) -> list[list[int]]:
    """Split by camera and at pauses. Photos without a capture time keep the order given."""
    streams: dict[object, list[int]] = defaultdict(list)
    for index, analysis in enumerate(analyses):
        if not analysis.estimate.note:
            streams[analysis.device, analysis.facts.taken is None].append(index)
    runs = []
    for stream in streams.values():
        stream.sort(key=lambda index: analyses[index].facts.taken or 0)
        pauses = np.diff([analyses[index].facts.taken or 0 for index in stream])
        # A building going up is shot once an hour, and is still one time-lapse.
        usual = np.median(pauses) if len(pauses) > 2 else 0
        ends = np.flatnonzero(pauses > max(_LONGEST_PAUSE_SECONDS, _LONGEST_PAUSE_FRAMES * usual))
        runs += [run.tolist() for run in np.split(np.array(stream), ends + 1)]
    return runs


def smooth(run: Sequence[Analysis], frames: int) -> list[Analysis]:
    """Return the analyses with each light on a line fitted to about so many frames around it.

    A plain average would bend the ends of a steady ramp, which have neighbours on one side only.
    """
    log_lights = np.log([analysis.estimate.light for analysis in run])
    trust = np.array([max(analysis.estimate.uncertainty or 1, 1) for analysis in run]) ** -2.0
    reach = min(frames, len(run))
    lags = np.arange(-reach, reach + 1) / (frames / 3)

    def moment(values: Array, power: int) -> Array:
        weighted = np.convolve(trust * values, np.exp(-0.5 * lags**2) * lags**power)
        return weighted[reach:-reach]

    total, first, second = (moment(np.ones(len(run)), power) for power in range(3))
    second = second + _LEVELLING * total
    lines = [
        (second * moment(each, 0) - first * moment(each, 1)) / (total * second - first**2)
        for each in log_lights.T
    ]
    return [
        replace(analysis, estimate=replace(analysis.estimate, light=analysis.before.like(light)))
        for analysis, light in zip(run, np.exp(lines).T, strict=True)
    ]


def between_keyframes(count: int, keys: Sequence[int], offsets: Array) -> Array:
    """Return each frame's offset: eased from one keyframe's to the next, and held past the ends."""
    position = np.interp(np.arange(count), keys, np.arange(len(keys)))
    earlier, share = position.astype(int), position % 1
    later, eased = np.minimum(earlier + 1, len(keys) - 1), share * share * (3 - 2 * share)
    return offsets[earlier] + eased[:, None] * (offsets[later] - offsets[earlier])
