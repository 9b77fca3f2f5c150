"""A colour chart measures the light of its whole scene."""

import numpy as np

from wbapp.resolving.evidence.case import Case, Findings, rows_by
from wbapp.resolving.matching import matched


def from_charts(case: Case) -> Findings:
    """Give the photos that were searched for a chart in vain the light of the nearest one."""
    measured = {}
    for rows in rows_by(case.scenes.tolist()):
        scene = [case.analyses[row] for row in rows]
        charts = np.flatnonzero([bool(each.estimate.outline) for each in scene])
        for index, analysis in enumerate(scene if len(charts) else ()):
            if analysis.estimate.note and analysis.estimate.rough:
                nearest = scene[charts[np.abs(charts - index).argmin()]]
                measured[rows[index]] = matched(analysis, nearest, nearest.estimate.light)
    return Findings(measured=measured)
