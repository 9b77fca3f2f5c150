"""Does the classifier hold outside its training sets: on real files, and under odd lights?"""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wbapp.colour.lights import angle
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import temperature_to_light
from wbapp.decoding.read import open_source
from wbapp.errors import UserError, describe
from wbapp.estimators.methods import DEFAULT_METHOD, Estimators, reason_to_leave
from wbapp.lab.evaluation.report import Report
from wbapp.photos.photo import Photo
from wbapp.photos.sample import shrink_to_square
from wbapp.shoot.finding import find_photos

_ODD_LIGHTS = {"candle": (1850, 0), "green": (5000, 130), "blue": (25_000, 0)}
_UNDER_WATER = 0.19, 1.0, 0.8
"""Against daylight. In kelvin and tint it would leave some cameras no red at all."""


def _noisy(linear: Array, random: np.random.Generator) -> Array:
    """Add the noise of about ISO 6400: 600 electrons fill a photosite."""
    spread = np.sqrt(linear / 600 + (2 / 600) ** 2)
    noisy = linear + spread * random.standard_normal(linear.shape, np.float32)
    return np.where(linear >= 1, 1, np.minimum(noisy, 1))  # A full photosite has no noise.


def _variants(whole: Photo, half: Photo) -> dict[str, Array]:
    linear = np.minimum(whole.linear(), 1)
    return {
        "two stops darker": np.round(linear / 4 * 4095) / 4095,
        "noisy": _noisy(linear, np.random.default_rng(0)),
        "mirrored": linear[:, ::-1],
        "full size": linear,
        "quarter size": np.minimum(half.linear(), 1),
    }


def robustness(paths: Sequence[Path], estimators: Estimators) -> Report:
    """Report how far the estimate of real RAW files moves, and how well it follows odd lights."""
    moved: dict[str, list[float]] = {}
    seconds, notes = [], []
    estimator = estimators.get(DEFAULT_METHOD)
    for found in find_photos(paths, recursive=True).photos:
        try:
            source = open_source(found.path)
        except (UserError, OSError) as error:
            notes.append(f"Left out {found.path.name}: {describe(error)}.")
            continue
        if not (sample := source.sample).camera.is_sensor or reason_to_leave(sample):
            continue
        started = time.perf_counter()
        light = estimator.estimate([sample])[0].light
        seconds.append(time.perf_counter() - started)
        variants = _variants(source.photo(), source.photo(max(source.facts.size) // 4))
        cases = {name: (np.maximum(shrink_to_square(v), 0), light) for name, v in variants.items()}
        odd_lights = {
            n: temperature_to_light(*each, sample.camera) for n, each in _ODD_LIGHTS.items()
        }
        odd_lights["under water"] = light.like(sample.camera.daylight * _UNDER_WATER)
        for name, odd in odd_lights.items():
            gains = np.divide(odd, light, dtype=np.float32)
            unclipped = sample.linear * (sample.linear.max(2, keepdims=True) < 0.97)
            cases[f"relit: {name}"] = unclipped * gains / gains.max(), odd
            daylight = sample.camera.daylight
            moved.setdefault(f"(daylight is this far from {name})", []).append(
                float(angle(odd, daylight))
            )
        for name, (linear, wanted) in cases.items():
            answer = estimator.estimate([replace(sample, linear=linear)])[0].light
            moved.setdefault(name, []).append(float(angle(answer, wanted)))
    if not seconds:
        raise UserError("found no RAW files")
    notes.append(f"{len(seconds)} files; an estimate took {np.median(seconds) * 1000:.0f} ms.")
    names = sorted(moved, key=lambda name: name.startswith("("))
    rows: list[list[object]] = [[n, float(np.mean(moved[n])), max(moved[n])] for n in names]
    return Report(["change", "mean, degrees", "most"], rows, notes)
