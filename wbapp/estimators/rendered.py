"""The default method on rendered photos: is there a cast, which, and is it a toned print's?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.chromaticity import DEGREE, light_to_chromaticity, rgb_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array, linear_to_srgb
from wbapp.colour.trim import Trim
from wbapp.estimators.estimate import Calibration, Estimate, Peak
from wbapp.estimators.monochrome import TONED, chance_of_toning
from wbapp.estimators.probabilities import shares_among, summarise_many
from wbapp.networks.classifier import Answers, Classifier, ClassifierConfig
from wbapp.networks.device import Device
from wbapp.photos.photo import Photo, to_16_bits
from wbapp.photos.sample import Sample
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

_MAY_BE_TONED, _SURELY_TONED = 0.3, 0.9
_MILD = 9 * DEGREE
"""The size of cast over which the favour for mild ones fades."""
_SURELY_NOT_RIGHT, _RESTRAINT_KEPT = 0.2, 0.1
"""Once a photo is known to have a cast, what may be left of it needs less proof."""


def estimate_casts(model: Classifier, device: Device, samples: Sequence[Sample]) -> list[Estimate]:
    config, centres = model.config, model.centres(SRGB)
    clusters = rgb_to_chromaticity(model.network.get_buffer("centres").cpu().double().numpy())
    calibration = Calibration(config.uncertainty_scale, config.uncertainty_floor, None)

    def read(seen: Sequence[Sample]) -> Answers:
        return device.run(model.network, lambda net: replace(model, network=net).read(seen))

    def summarised(posteriors: Array) -> list[Estimate]:
        return summarise_many(centres, posteriors, calibration, Cast)

    first = read(samples)
    posteriors = _calibrated(first.probabilities, clusters, config)
    casts = [each.light for each in summarised(posteriors)]
    # A cast hides part of itself, which shows once the rest is gone.
    if rows := np.flatnonzero(posteriors[:, 0] < _SURELY_NOT_RIGHT).tolist():
        second = read([without_cast(samples[row], casts[row]) for row in rows])
        rests = summarised(_calibrated(second.probabilities, clusters, config, _RESTRAINT_KEPT))
        for row, rest in zip(rows, rests, strict=True):
            if rest.light != NO_CAST:
                step = light_to_chromaticity(rest.light, SRGB)
                shares = shares_among(clusters[1:] + step, clusters[1:], DEGREE)
                posteriors[row, 1:] = posteriors[row, 1:] @ shares
    # A trim is made for the cast that a photo has if it has one, so it is there for any fix.
    of_casts = np.insert(posteriors[:, 1:] + 1e-12, 0, 0, axis=1)
    if_any = [each.light for each in summarised(of_casts / of_casts.sum(1, keepdims=True))]
    trims = map(Trim.of, if_any, model.trims(first.features, np.array([c.divisor for c in if_any])))
    tonings = map(chance_of_toning, samples, first.toning)
    return [
        _unless_toned(replace(found, trim=trim), toning)
        for found, trim, toning in zip(summarised(posteriors), trims, tonings, strict=True)
    ]


def without_cast(sample: Sample, cast: Light) -> Sample:
    srgb = named_space("srgb")
    photo = Photo(to_16_bits(linear_to_srgb(sample.linear.clip(0, 1))), srgb)
    return replace(sample, linear=Photo(render(photo, Edit(cast), srgb), srgb).linear())


def _calibrated(
    probabilities: Array, clusters: Array, config: ClassifierConfig, restraint_kept: float = 1.0
) -> Array:
    """Users' photos are right, or nearly so, far more often than those in training."""
    assert config.restraint is not None
    odds = 1 + (config.mild_odds - 1) * np.exp(-np.square(clusters / _MILD).sum(1))
    odds[0] = config.restraint * restraint_kept
    weighed = probabilities**config.confidence * odds
    return weighed / weighed.sum(1, keepdims=True)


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
