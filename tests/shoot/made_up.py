"""Shoots of readings alone, with no files behind them."""

from pathlib import Path

import numpy as np

from tests.files import CAMERA, DAYLIGHT
from wbapp.colour.lights import unit
from wbapp.colour.temperature import light_to_mired, mired_to_light
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise
from wbapp.networks.catalogue import Weights
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.shoot import changes
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.shoot import Shoot
from wbapp.workers.analyser import Analyser

MIREDS = np.repeat(np.arange(100, 420, 8), 4)
TINTS = np.tile([-18, -6, 6, 18], len(MIREDS) // 4)
CENTRES = unit(
    [mired_to_light(mired, tint, CAMERA) for mired, tint in zip(MIREDS, TINTS, strict=True)]
)


def analysis(mired, taken=0.0, camera="A", *, width=10.0, before=DAYLIGHT, or_else=None, **facts):
    hills = (np.exp(-0.5 * ((MIREDS - at) / width) ** 2) for at in (mired, or_else or mired))
    shape = sum(hills) * np.exp(-0.5 * (TINTS / 8) ** 2) + 1e-6
    estimate = summarise(CENTRES, shape / shape.sum(), Calibration(1.5, 2.8))
    return Analysis(Facts((1, 1), camera, taken, **facts), CAMERA, before, estimate)


def shoot_of(*analyses):
    shoot = Shoot([], Analyser(), Weights())
    shoot.entries += [
        Entry(PhotoFile(Path(f"{i}.dng")), alone=each) for i, each in enumerate(analyses)
    ]
    shoot.regroup()
    return shoot


def mireds(shoot):
    return np.array([light_to_mired(entry.applied, CAMERA)[0] for entry in shoot])


def scenes(shoot):
    return [entry.scene for entry in shoot]


def set_mired(shoot, index, mired, **how):
    entry = shoot.entries[index]
    return shoot.make(
        changes.set_light([entry], mired_to_light(mired, 0, CAMERA), entry.analysis, **how)
    )
