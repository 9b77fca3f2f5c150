"""Shoots of analyses alone, with no files behind them."""

from pathlib import Path

import numpy as np

from tests.files import CAMERA, DAYLIGHT
from wbapp.colour.lights import unit
from wbapp.colour.temperature import light_to_mired, mired_to_light
from wbapp.decoding.identity import Identity
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise
from wbapp.networks.catalogue import Weights
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.shoot import changes
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.shoot import Shoot

MIREDS = np.repeat(np.arange(100, 420, 8), 4)
TINTS = np.tile([-18, -6, 6, 18], len(MIREDS) // 4)
CENTRES = unit(
    [mired_to_light(mired, tint, CAMERA) for mired, tint in zip(MIREDS, TINTS, strict=True)]
)


def analysis(mired, taken=0.0, camera="A", *, width=10.0, before=DAYLIGHT, or_else=None, **facts):
    hills = (np.exp(-0.5 * ((MIREDS - at) / width) ** 2) for at in (mired, or_else or mired))
    before = before or CAMERA.light(CAMERA.daylight)  # As for a file that states no balance.
    shape = sum(hills) * np.exp(-0.5 * (TINTS / 8) ** 2) + 1e-6
    estimate = summarise(CENTRES, shape / shape.sum(), Calibration(1.5, 2.8))
    return Analysis(Facts((1, 1), camera, taken, **facts), CAMERA, before, estimate)


class Answering:
    """An analyser that knows every answer."""

    def __init__(self, analyses):
        self._analyses = analyses

    def identify(self, paths):
        return [Identity(path.stem, path.stem, ()) for path in paths]

    def analyse(self, requests, batch):
        return [(request, self._analyses[request.path]) for request in requests]


def shoot_of(*analyses):
    by_path = {Path(f"{index}.dng"): each for index, each in enumerate(analyses)}
    return Shoot(list(map(PhotoFile, by_path)), Scheduler(Answering(by_path)), Weights()).wait()


def mireds(shoot):
    return np.array([light_to_mired(entry.applied, CAMERA)[0] for entry in shoot])


def estimated(shoot):
    """The mireds of the neutral look."""
    return np.array([light_to_mired(entry.analysis.estimate.light, CAMERA)[0] for entry in shoot])


def scenes(shoot):
    return [entry.scene for entry in shoot]


def set_mired(shoot, index, mired, **how):
    entry = shoot.entries[index]
    return shoot.make(
        changes.set_light([entry], mired_to_light(mired, 0, CAMERA), entry.analysis, **how)
    )
