"""What else speaks for a photo's light: the rest of its scene, and the camera's own readings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity, to_typical
from wbapp.colour.lights import angle
from wbapp.colour.spaces import Array
from wbapp.estimators.probabilities import summarise_many
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.scenes import Shot

# These were chosen on INTEL-TAU.
_FRAMES, _SECONDS = 8.0, 180.0
"""The width of the window within which neighbours count."""
_OTHER_SCENES_SHARE, _SHOOTS_SHARE, _SHARPNESS = 0.15, 2.5, 1.7
_DOUBT_IN_THE_OTHERS = 0.1
"""No light is ruled out by other photos, so a real change of light survives."""
_ENOUGH_NEIGHBOURS, _ENOUGH_FOR_A_SHOOT = 2.0, 60

# No labelled set has as-shot values or exposures, so these are not fitted. Each is the most by
# which it can favour one light over another: enough to tip a doubtful photo, and no sure one.
_AUTO_BALANCE_ODDS, _DAYLIGHT_ODDS, _FLASH_ODDS = 3.0, 4.0, 2.0
_DAYLIGHT_EXPOSURE_VALUE = 13.0
_SUN, _FLASH = np.array([0.08, 0.0]), np.array([0.1, -0.02])
_AUTO_BALANCE_STOPS_AT = 0.5
"""About 4000 K. Under a warmer light it leaves the picture warm."""
_CLEARLY_WRONG = 1.25
"""Times the uncertainty."""


def share_evidence(shots: Sequence[Shot], scenes: Sequence[Sequence[int]]) -> list[Analysis]:
    """Return the shots' readings in the same order. `scenes` hold the numbers of those to use."""
    found = [shot.analysis for shot in shots]
    by_model: dict[tuple[bool, int], list[tuple[int, int]]] = defaultdict(list)
    for number, scene in enumerate(scenes):
        for index in scene:
            if (own := found[index].estimate.probabilities) is not None and len(own) > 1:
                by_model[found[index].camera.is_sensor, len(own)].append((index, number))

    def when(pair: tuple[int, int]) -> tuple[str, float, int]:
        facts = found[pair[0]].facts
        return "" if facts.taken is not None else f" {facts.camera_name}", facts.taken or 0, pair[0]

    for members in by_model.values():
        order, numbers = np.array(sorted(members, key=when)).T
        social = np.array([shots[index].is_grouped for index in order])
        shared = _pooled([found[index] for index in order], numbers, social)
        for index, analysis in zip(order, shared, strict=True):
            found[index] = analysis
    return found


def judge_set_balances(analyses: list[Analysis], groups: Sequence[Sequence[int]]) -> None:
    """Keep or overrule each setting for all the photos of a group that have it, in place."""
    for group in groups:
        by_setting: dict[object, list[int]] = defaultdict(list)
        for index in group:
            analysis = analyses[index]
            if analysis.facts.balance_was_set and analysis.estimate.uncertainty:
                by_setting[analysis.device, *np.round(analysis.before, 2)].append(index)
        for alike in by_setting.values():
            estimates = [analyses[index].estimate for index in alike]
            misses = angle([each.light for each in estimates], analyses[alike[0]].before)
            wrongness = np.median(misses / [each.uncertainty or 1 for each in estimates])
            for index in alike:
                analyses[index] = replace(
                    analyses[index], keeps_own=bool(wrongness <= _CLEARLY_WRONG)
                )


def _pooled(analyses: list[Analysis], scene: Array, social: Array) -> list[Analysis]:
    """The readings come in order of time, and their clusters are the same lights."""
    by_camera: dict[bytes, list[int]] = defaultdict(list)
    for index, analysis in enumerate(analyses):
        by_camera[analysis.camera.to_srgb.tobytes()].append(index)
    alone = np.array([analysis.estimate.probabilities for analysis in analyses], np.float32)
    own = alone.copy()
    for rows in by_camera.values():
        own[rows] *= _cameras_view([analyses[row] for row in rows])
    own /= own.sum(1, keepdims=True)

    # One JPEG's cast says nothing of those in other scenes, since its camera balanced each anew.
    is_raw = analyses[0].camera.is_sensor
    support, company = _neighbours(own, analyses, scene, social, _OTHER_SCENES_SHARE * is_raw)
    for rows in by_camera.values() if is_raw else ():
        # Whatever the scene, a camera's lights keep to a curve of its own.
        if len(rows := [row for row in rows if social[row]]) > 1:
            weight = _SHOOTS_SHARE * min(len(rows) / _ENOUGH_FOR_A_SHOOT, 1) ** 2
            support[rows] += weight * (own[rows].sum(0) - own[rows]).clip(0) / (len(rows) - 1)
            company[rows] += weight
    support += _DOUBT_IN_THE_OTHERS * support.max(1, keepdims=True) + 1e-9
    power = np.minimum(company / _ENOUGH_NEIGHBOURS, 1) * (_SHARPNESS if is_raw else 1)
    shared = own * (support / support.max(1, keepdims=True)) ** power[:, None].astype(np.float32)
    shared /= shared.sum(1, keepdims=True)

    found = list(analyses)
    for rows in by_camera.values():
        if moved := [row for row in rows if np.abs(shared[row] - alone[row]).max() > 1e-5]:
            first = analyses[moved[0]].estimate
            assert first.centres is not None
            made = summarise_many(
                first.centres, shared[moved], first.calibration, type(first.light)
            )
            for row, estimate in zip(moved, made, strict=True):
                found[row] = replace(analyses[row], estimate=estimate)
    return found


def _neighbours(
    own: Array, analyses: list[Analysis], scene: Array, social: Array, across_scenes: float
) -> tuple[Array, Array]:
    """Return the mean of each photo's neighbours, faded if they are few, and their number."""
    times = np.array([analysis.facts.taken or 0 for analysis in analyses])
    total, company = np.zeros_like(own), np.zeros(len(own), np.float32)
    for step in range(1, min(round(2 * _FRAMES) + 1, len(own))):
        same = scene[step:] == scene[:-step]
        pause = np.abs(times[step:] - times[:-step]) / _SECONDS
        weights = np.where(
            same, 1 / (1 + np.minimum(pause, 3) ** 2), across_scenes * np.exp(-pause)
        )
        weights *= np.exp(-0.5 * (step / _FRAMES) ** 2) * (social[step:] & social[:-step])
        for here, there in ((np.s_[step:], np.s_[:-step]), (np.s_[:-step], np.s_[step:])):
            total[here] += weights[:, None].astype(np.float32) * own[there]
            company[here] += weights
    return total / np.maximum(company, 1)[:, None], company


def _cameras_view(analyses: list[Analysis]) -> Array:
    """Return [photos, clusters] of odds, for photos of one camera."""
    camera, centres = analyses[0].camera, analyses[0].estimate.centres
    assert centres is not None
    odds = np.ones((len(analyses), len(centres)), np.float32)
    if not camera.is_sensor:  # Its network has learned already that most photos are right.
        return odds
    chromaticities = rgb_to_chromaticity(centres @ to_typical(camera).T).astype(np.float32)

    def favour(offsets: Array, degrees: float, most: float) -> Array:
        return 1 + (most - 1) / (1 + np.square(offsets).sum(-1) / (degrees * DEGREE) ** 2) ** 2

    facts = [analysis.facts for analysis in analyses]
    if automatic := [row for row, each in enumerate(facts) if each.balance_was_auto]:
        chosen = np.array([analyses[row].before for row in automatic]) @ to_typical(camera).T
        own = rgb_to_chromaticity(chosen).astype(np.float32)[:, None]
        offsets = chromaticities - own
        stretch = np.interp(own[..., 0], (0.2, _AUTO_BALANCE_STOPS_AT), (1, 4)).astype(np.float32)
        offsets[..., 0] = np.where(offsets[..., 0] > 0, offsets[..., 0] / stretch, offsets[..., 0])
        odds[automatic] *= favour(offsets, 6, _AUTO_BALANCE_ODDS)
    bright = [(each.exposure_value or 0) >= _DAYLIGHT_EXPOSURE_VALUE for each in facts]
    odds[bright] *= favour(chromaticities - _SUN, 14, _DAYLIGHT_ODDS)
    odds[[bool(each.flash) for each in facts]] *= favour(chromaticities - _FLASH, 8, _FLASH_ODDS)
    return odds
