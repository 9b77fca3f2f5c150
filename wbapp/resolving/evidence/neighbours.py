"""Photos taken near each other are likely to share a light."""

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.evidence.case import Case, Findings, rows_by_camera

# These were chosen on INTEL-TAU.
_FRAMES, _SECONDS = 8.0, 180.0
"""The width of the window within which neighbours count."""
_OTHER_SCENES_SHARE = 0.15
_SHOOTS_WEIGHT = 2.5
"""The whole shoot counts as so many neighbours."""
_SHARPNESS = 1.7
_DOUBT_IN_THE_OTHERS = 0.1
"""No light is ruled out by other photos, so a real change of light survives."""
_ENOUGH_NEIGHBOURS, _ENOUGH_FOR_A_SHOOT = 2.0, 60
_SURE_AND_UNSURE = 1.4, 2.5
"""Degrees of error that a photo expects of itself."""
_LEAST_HELP, _LEAST_HELP_WITHOUT_TIMES = 0.5, 0.15
"""Frames that are known to be moments apart should still look alike, however sure each is."""
_SAY_ON_WHETHER = 0.4
"""The neighbours' share in whether a JPEG has a cast. Under half, so its own word counts most."""


def from_neighbours(case: Case) -> Findings:
    if not case.posteriors.size:
        return Findings()
    # One JPEG's cast says nothing of those in other scenes, since its camera balanced each anew.
    is_raw = case.analyses[0].camera.is_sensor
    support, company = _nearby(case, _OTHER_SCENES_SHARE if is_raw else 0.0)
    for rows in rows_by_camera(case.analyses) if is_raw else ():
        # Whatever the scene, a camera's lights keep to a curve of its own.
        if len(rows := [row for row in rows if case.is_grouped[row]]) > 1:
            weight = _SHOOTS_WEIGHT * min(len(rows) / _ENOUGH_FOR_A_SHOOT, 1) ** 2
            own = case.posteriors[rows]
            support[rows] += weight * (own.sum(0) - own).clip(0) / (len(rows) - 1)
            company[rows] += weight
    power = np.minimum(company / _ENOUGH_NEIGHBOURS, 1)[:, None]
    if is_raw:
        power = power * _SHARPNESS * _need_of_help(case)[:, None]
    if case.analyses[0].estimate.calibration.sure_of_a_cast is None:
        return Findings(_whether_and_which(case.posteriors, support, power))
    return Findings(_likelihoods(support, power))


def _need_of_help(case: Case) -> Array:
    """Return less for a photo that is sure alone. Others would only draw it to their lights."""
    estimates = [analysis.estimate for analysis in case.analyses]
    spreads = [each.calibration.spread(each.uncertainty or 0) for each in estimates]
    is_timed = [analysis.facts.taken is not None for analysis in case.analyses]
    least = np.where(is_timed, _LEAST_HELP, _LEAST_HELP_WITHOUT_TIMES)
    return least + (1 - least) * np.interp(spreads, _SURE_AND_UNSURE, (0, 1))


def _likelihoods(support: Array, power: Array) -> Array:
    support = support + _DOUBT_IN_THE_OTHERS * support.max(1, keepdims=True) + 1e-9
    return ((support / support.max(1, keepdims=True)) ** power).astype(np.float32)


def _whether_and_which(own: Array, support: Array, power: Array) -> Array:
    """For rendered photos, whose first cluster is "right as it is".

    That one cluster holds as much as many casts together, so in a plain product it would win in
    every scene with a mild cast. So the two questions are pooled apart.
    """
    casts = own[:, 1:] + 1e-12
    which = _likelihoods(support[:, 1:], power)
    which *= casts.sum(1, keepdims=True) / (casts * which).sum(1, keepdims=True)
    own_odds = (own[:, :1] + 1e-12) / casts.sum(1, keepdims=True)
    doubt = _DOUBT_IN_THE_OTHERS * support.sum(1, keepdims=True) + 1e-9
    others_odds = (support[:, :1] + doubt) / (support[:, 1:].sum(1, keepdims=True) + doubt)
    # A photo that is surer than its neighbours can ever be is not talked out of it.
    own_odds = own_odds.clip(_DOUBT_IN_THE_OTHERS, 1 / _DOUBT_IN_THE_OTHERS)
    whether = (others_odds / own_odds) ** (power * _SAY_ON_WHETHER)
    return np.hstack([whether, which]).astype(np.float32)


def _nearby(case: Case, across_scenes: float) -> tuple[Array, Array]:
    """Return the mean of each photo's neighbours, faded if they are few, and their number."""
    posteriors, scenes, is_grouped = case.posteriors, case.scenes, case.is_grouped
    times = np.array([analysis.facts.taken or 0 for analysis in case.analyses])
    total, company = np.zeros_like(posteriors), np.zeros(len(times), np.float32)
    for step in range(1, min(round(2 * _FRAMES) + 1, len(times))):
        later, earlier = np.s_[step:], np.s_[:-step]
        pause = np.abs(times[later] - times[earlier]) / _SECONDS
        weights = np.where(
            scenes[later] == scenes[earlier],
            1 / (1 + np.minimum(pause, 3) ** 2),
            across_scenes * np.exp(-pause),
        )
        weights *= np.exp(-0.5 * (step / _FRAMES) ** 2) * (is_grouped[later] & is_grouped[earlier])
        for here, there in ((later, earlier), (earlier, later)):
            total[here] += weights[:, None].astype(np.float32) * posteriors[there]
            company[here] += weights
    return total / np.maximum(company, 1)[:, None], company
