"""What the camera recorded: its own balance, a daylight exposure, and the flash."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity, to_typical
from wbapp.colour.lights import angle
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.evidence.case import Case, Findings, rows_by, rows_by_camera

# No labelled set has as-shot values or exposures, so these are not fitted. Each is the most by
# which it can favour one light over another: enough to tip a doubtful photo, and no sure one.
_AUTO_BALANCE_ODDS = 3.0
_DAYLIGHT_ODDS = 4.0
_FLASH_ODDS = 2.0
_DAYLIGHT_EXPOSURE_VALUE = 13.0
_SUN, _FLASH = np.array([0.08, 0.0]), np.array([0.1, -0.02])
_AUTO_BALANCE_STOPS_AT = 0.5
"""About 4000 K. Under a warmer light it leaves the picture warm."""
_CLEARLY_WRONG = 1.25
"""Times the uncertainty."""


def from_the_camera(case: Case) -> Findings:
    # A rendered photo's network has learned already that most cameras are right.
    if not (case.posteriors.size and case.analyses[0].camera.is_sensor):
        return Findings()
    likelihoods = np.ones_like(case.posteriors)
    for rows in rows_by_camera(case.analyses):
        likelihoods[rows] = _likelihoods([case.analyses[row] for row in rows])
    return Findings(likelihoods)


def judge_set_balances(analyses: Sequence[Analysis]) -> list[Analysis]:
    """Keep or overrule each setting of the camera's, for all the photos of a scene that have it."""
    judged = list(analyses)
    were_set = [
        index
        for index, each in enumerate(analyses)
        if each.facts.balance_was_set and each.estimate.uncertainty
    ]
    settings = ((analyses[i].device, *np.round(analyses[i].before, 2)) for i in were_set)
    for rows in rows_by(settings):
        alike = [were_set[row] for row in rows]
        estimates = [analyses[index].estimate for index in alike]
        misses = angle([each.light for each in estimates], analyses[alike[0]].before)
        wrongness = np.median(misses / [each.uncertainty or 1 for each in estimates])
        for index in alike:
            judged[index] = replace(analyses[index], keeps_own=bool(wrongness <= _CLEARLY_WRONG))
    return judged


def _likelihoods(analyses: list[Analysis]) -> Array:
    """Return [photos, clusters], for photos of one camera."""
    to_common, centres = to_typical(analyses[0].camera).T, analyses[0].estimate.centres
    assert centres is not None
    clusters = rgb_to_chromaticity(centres @ to_common).astype(np.float32)
    odds = np.ones((len(analyses), len(centres)), np.float32)
    facts = [analysis.facts for analysis in analyses]
    if automatic := [row for row, each in enumerate(facts) if each.balance_was_auto]:
        chosen = np.array([analyses[row].before for row in automatic]) @ to_common
        own = rgb_to_chromaticity(chosen).astype(np.float32)[:, None]
        offsets = clusters - own
        stretch = np.interp(own[..., 0], (0.2, _AUTO_BALANCE_STOPS_AT), (1, 4)).astype(np.float32)
        offsets[..., 0] = np.where(offsets[..., 0] > 0, offsets[..., 0] / stretch, offsets[..., 0])
        odds[automatic] *= _favour(offsets, 6, _AUTO_BALANCE_ODDS)
    bright = [(each.exposure_value or 0) >= _DAYLIGHT_EXPOSURE_VALUE for each in facts]
    odds[bright] *= _favour(clusters - _SUN, 14, _DAYLIGHT_ODDS)
    odds[[bool(each.flash) for each in facts]] *= _favour(clusters - _FLASH, 8, _FLASH_ODDS)
    return odds


def _favour(offsets: Array, degrees: float, most: float) -> Array:
    return 1 + (most - 1) / (1 + np.square(offsets).sum(-1) / (degrees * DEGREE) ** 2) ** 2
