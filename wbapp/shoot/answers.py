"""A few lights to choose from by eye: the one that is applied, and others on both sides of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import chromaticity_to_light, light_to_chromaticity
from wbapp.colour.describing import main_effect
from wbapp.colour.lights import Light
from wbapp.colour.locus import moved, size_of, steps_between
from wbapp.colour.skin import USUAL_SKIN
from wbapp.colour.spaces import Array
from wbapp.resolving.result import Result

COUNT = 4
_DISTINCT, _A_STEP, _FAR = 15.0, 30.0, 50.0
"""Mired."""
_FURTHEST = np.array([130.0, 6.0])
"""In mired and tint, of the light that the photo's colours suggest. They say little of tint."""


class Answer(NamedTuple):
    light: Light
    caption: str
    is_applied: bool


def answers_for(result: Result, applied: Light) -> list[Answer]:
    """Return them from the coolest photo to the warmest. In mixed light, `applied` is one light.

    They are found around the photo's default, so that choosing one does not shuffle the rest,
    unless that would leave none on one side.
    """
    analysis, camera = result.analysis, result.analysis.camera
    now, as_shot = (light_to_chromaticity(each, camera) for each in (applied, analysis.before))
    single = light_to_chromaticity(result.edit.applied(analysis.before, camera), camera)
    for start in (result.outcome.default, single) if result.fix else (single,):
        points = [each + now - single for each in _around(result, start, as_shot - (now - single))]
        points.sort(key=lambda each: -each[0])
        nearest = int(np.argmin([size_of(_step(now, each)) for each in points]))
        if 0 < nearest < len(points) - 1:
            break
    points[nearest] = now
    answers = []
    for point in points:
        light = applied if point is now else chromaticity_to_light(point, camera)
        light = analysis.before if np.allclose(point, as_shot, atol=1e-6) else light
        answers.append(Answer(light, _caption(light, applied, point is now, result), point is now))
    return answers


def _step(start: Array, end: Array) -> Array:
    return steps_between(start[None], end[None])[0]


def _around(result: Result, start: Array, as_shot: Array) -> list[Array]:
    chosen, candidates = [start], [as_shot, *_candidates(result, start)]

    def add(side: int) -> None:
        for each in candidates:
            is_new = all(size_of(_step(other, each)) >= _DISTINCT for other in chosen)
            if is_new and (not side or side * _step(start, each)[0] >= _DISTINCT):
                chosen.append(each)
                return

    for side in (1, -1, 0):
        add(side)
    return chosen


def _candidates(result: Result, start: Array) -> Iterator[Array]:
    """The likeliest first: the network's rivals, what its colours suggest, and plain steps."""
    analysis, estimate = result.analysis, result.analysis.estimate
    for peak in result.alone.estimate.peaks:
        yield light_to_chromaticity(peak.light, analysis.camera)
    whites = estimate.to_whites + analysis.chromaticity * analysis.camera.is_sensor
    signs = [whites, analysis.mean_chromaticity]
    if estimate.skin and np.isfinite(estimate.skin.colour).all():
        signs.append(estimate.skin.colour - USUAL_SKIN)
    suggested = _step(start, np.median(signs, 0)).clip(-_FURTHEST, _FURTHEST)
    plain = np.array([(1, 0), (-1, 0), (2, 0), (-2, 0), (3, 0)]) * _A_STEP
    steps = [suggested, suggested / 2] if abs(suggested[0]) > _A_STEP else []
    yield from moved(np.tile(start, (len(steps) + len(plain), 1)), np.array([*steps, *plain]))


def _caption(light: Light, applied: Light, is_applied: bool, result: Result) -> str:
    analysis, camera = result.analysis, result.analysis.camera
    if is_applied:
        words = "Now"
    elif light == analysis.before:
        words = "As shot"
    else:
        step = _step(*(light_to_chromaticity(each, camera) for each in (applied, light)))
        change = main_effect(light, applied, camera)
        words = f"Much {change}" if size_of(step) > _FAR else change.capitalize()
    return f"{words} · {analysis.temperature(light)[0]:.0f} K" if camera.is_sensor else words
