"""Brings all the evidence to bear on each photo's estimate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.probabilities import summarise_many
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.resolving.evidence.camera import from_the_camera
from wbapp.resolving.evidence.case import Case, Evidence, rows_by, rows_by_camera
from wbapp.resolving.evidence.charts import from_charts
from wbapp.resolving.evidence.neighbours import from_neighbours
from wbapp.resolving.scenes import is_grouped

EVIDENCE: tuple[Evidence, ...] = from_the_camera, from_neighbours, from_charts
"""In this order, so that a photo lends its neighbours what its camera told it."""
_LEAST_CHANGE = 1e-5


def weigh_evidence(
    analyses: Sequence[Analysis], decisions: Sequence[Decision], scenes: Sequence[Sequence[int]]
) -> list[Analysis]:
    """Return the analyses in the same order. `scenes` hold their numbers."""

    def when(index: int) -> tuple[str, float, int]:
        facts = analyses[index].facts
        return "" if facts.taken is not None else f" {facts.camera_name}", facts.taken or 0, index

    scene_of = {index: number for number, scene in enumerate(scenes) for index in scene}
    # A time-lapse is smoothed instead.
    chosen = [i for i in scene_of if not (decisions[i].smooth and _model_of(analyses[i]))]
    chosen.sort(key=when)
    weighed = list(analyses)
    for rows in rows_by(_model_of(analyses[index]) for index in chosen):
        members = [chosen[row] for row in rows]
        own = [analyses[index] for index in members]
        case = Case(
            own,
            np.array([scene_of[index] for index in members]),
            np.array([is_grouped(analyses[index], decisions[index]) for index in members]),
            _posteriors(own),
        )
        for index, analysis in zip(members, _weighed(case), strict=True):
            weighed[index] = analysis
    return weighed


def _model_of(analysis: Analysis) -> tuple[bool, int] | None:
    """Return the same for photos whose clusters are the same lights, and None for no clusters."""
    probabilities = analysis.estimate.probabilities
    if probabilities is None or len(probabilities) < 2:
        return None
    return analysis.camera.is_sensor, len(probabilities)


def _posteriors(analyses: list[Analysis]) -> Array:
    if not _model_of(analyses[0]):
        return np.empty((len(analyses), 0), np.float32)
    return np.array([analysis.estimate.probabilities for analysis in analyses], np.float32)


def _weighed(case: Case) -> list[Analysis]:
    alone, weighed, measured = case.posteriors, list(case.analyses), {}
    for evidence in EVIDENCE:
        findings = evidence(case)
        measured.update(findings.measured or {})
        if findings.likelihoods is not None:
            joint = case.posteriors * findings.likelihoods
            case = replace(case, posteriors=joint / joint.sum(1, keepdims=True))
    has_moved = np.abs(case.posteriors - alone).max(1, initial=0) > _LEAST_CHANGE
    for rows in rows_by_camera(case.analyses):
        if moved := [row for row in rows if has_moved[row]]:
            first = weighed[moved[0]].estimate
            assert first.centres is not None
            estimates = summarise_many(
                first.centres, case.posteriors[moved], first.calibration, type(first.light)
            )
            for row, estimate in zip(moved, estimates, strict=True):
                own = weighed[row].estimate
                estimate = replace(estimate, trim=own.trim, skin=own.skin)
                weighed[row] = replace(weighed[row], estimate=estimate)
    for row, light in measured.items():
        rough = weighed[row].estimate.rough
        weighed[row] = replace(weighed[row], estimate=Estimate(light, rough=rough))
    return weighed
