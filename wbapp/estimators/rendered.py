"""The default method on rendered photos: is there a cast, which, and is it a toned print's?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.spaces import Array
from wbapp.colour.trim import Trim
from wbapp.estimators.estimate import Calibration, Estimate, Peak
from wbapp.estimators.monochrome import TONED, chance_of_toning
from wbapp.estimators.probabilities import summarise
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.photos.sample import Sample

_MAY_BE_TONED, _SURELY_TONED = 0.5, 0.95


def estimate_casts(model: Classifier, device: Device, samples: Sequence[Sample]) -> list[Estimate]:
    config, centres = model.config, model.centres(SRGB)
    assert config.restraint is not None
    calibration = Calibration(config.uncertainty_scale, config.uncertainty_floor, None)
    read = device.run(model.network, lambda network: replace(model, network=network).read(samples))
    likeliest = [_cast_if_any(centres, own, calibration) for own in read.probabilities]
    trims = model.trims(read.features, np.array([cast.divisor for cast in likeliest]))
    estimates = []
    for row, sample in enumerate(samples):
        posterior = read.probabilities[row].copy()
        posterior[0] *= config.restraint
        found = summarise(centres, posterior / posterior.sum(), calibration, Cast)
        found = replace(found, trim=Trim.of(likeliest[row], trims[row]))
        estimates.append(_unless_toned(found, chance_of_toning(sample, read.toning[row])))
    return estimates


def _cast_if_any(centres: Array, posterior: Array, calibration: Calibration) -> Cast:
    """Return the cast that a photo has if it has one, which is what its trim is made for."""
    of_casts = np.append(0, posterior[1:] + 1e-12)
    return Cast(summarise(centres, of_casts / of_casts.sum(), calibration, Cast).light)


def _unless_toned(found: Estimate, toning: float) -> Estimate:
    if toning < _MAY_BE_TONED or (toning < _SURELY_TONED and found.light == NO_CAST):
        return found
    if toning >= _SURELY_TONED:
        return Estimate(NO_CAST, note=TONED)
    # Without probabilities, so that its neighbours do not decide what only its owner knows.
    answers = Peak(NO_CAST, toning), Peak(found.light, 1 - toning)
    return Estimate(
        NO_CAST, found.uncertainty, peaks=answers, no_cast=1, trim=found.trim, may_be_toned=True
    )
