"""Where other photos change a photo's estimate itself: its peaks, a chart, and a time-lapse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.chromaticity import DEGREE, chromaticity_to_light, rgb_to_chromaticity, to_typical
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.probabilities import summarise
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.features import Table
from wbapp.resolving.likeness import Neighbours
from wbapp.resolving.matching import matched

_NEAR_A_NEIGHBOURS_LIGHT = 5 * DEGREE
_DOUBT_IN_THE_NEIGHBOURS = 0.3
"""In neighbours' worth. No light is ruled out, so a real change of light survives."""


def with_peaks_chosen(
    analyses: Sequence[Analysis | None], table: Table, neighbours: Neighbours
) -> dict[int, Analysis]:
    """Return the RAW files that several lights would explain, weighed by their neighbours'."""
    chosen, estimates = {}, table.estimate
    here = np.append(neighbours.first, neighbours.second)
    there = np.append(neighbours.second, neighbours.first)
    weights = np.tile(neighbours.weights, 2) * (table.is_raw & table.is_classified)[there]
    for row, analysis in enumerate(analyses):
        if not (analysis and analysis.camera.is_sensor and (own := analysis.estimate).peaks):
            continue
        if weights[near := np.flatnonzero(here == row)].any():
            assert own.centres is not None and own.probabilities is not None
            clusters = rgb_to_chromaticity(own.centres @ to_typical(analysis.camera).T)
            apart = (clusters[:, None] - estimates[there[near]]) / _NEAR_A_NEIGHBOURS_LIGHT
            support = np.exp(-np.square(apart).sum(2) / 2) @ weights[near]
            joint = own.probabilities * (support + _DOUBT_IN_THE_NEIGHBOURS)
            found = summarise(own.centres, joint / joint.sum(), own.calibration)
            found = replace(found, skin=own.skin, faces=own.faces, to_whites=own.to_whites)
            chosen[row] = replace(analysis, estimate=found)
    return chosen


def with_charts(scene: Sequence[Analysis]) -> list[Analysis]:
    """Give the photos that were searched for a chart in vain the light of the nearest one."""
    charts, found = np.flatnonzero([bool(each.estimate.outline) for each in scene]), list(scene)
    for index, analysis in enumerate(scene if len(charts) else ()):
        if analysis.estimate.note and (rough := analysis.estimate.rough):
            nearest = scene[charts[np.abs(charts - index).argmin()]]
            light = matched(analysis, nearest, nearest.estimate.light)
            found[index] = replace(analysis, estimate=Estimate(light, rough=rough))
    return found


def with_light(analysis: Analysis, chromaticity: Array) -> Analysis:
    light = chromaticity_to_light(chromaticity, analysis.camera)
    return replace(analysis, estimate=replace(analysis.estimate, light=light))
