"""The default method: one cluster classifier for RAW files, and one for rendered photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.chromaticity import DEGREE, light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.estimators.estimate import Calibration, Estimate
from wbapp.estimators.monochrome import TONED, film_base, has_one_colour
from wbapp.estimators.probabilities import shares_among, summarise
from wbapp.estimators.rendered import estimate_casts, without_cast
from wbapp.estimators.underwater import with_underwater_lights
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.photos.sample import Sample

_FURTHER_LOOKS = 2
_SURE_OF_MORE = 0.4, 0.5
"""Once a photo is known to have a cast, what may be left of it needs no strong proof."""


def _certain_of(light: Light, estimate: Estimate) -> Estimate:
    """A measured light is a cluster of its own, with no rivals."""
    return summarise(np.array([light]), np.ones(1), estimate.calibration)


class ClassifierEstimator:
    def __init__(self, device: Device, load: Callable[[str], Classifier]) -> None:
        """`load` gives the model named `classifier` or `rendered`, when it is first needed."""
        self._device, self._load = device, cache(load)

    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        by_model: dict[str, list[Sample]] = {}
        for sample in samples:
            name = "classifier" if sample.camera.is_sensor else "rendered"
            by_model.setdefault(name, []).append(sample)
        found: dict[Sample, Estimate] = {}
        for name, alike in by_model.items():
            found.update(zip(alike, self._estimate(self._load(name), alike), strict=True))
        for sample, estimate in found.items():
            if base := film_base(sample, estimate.light):
                found[sample] = _certain_of(base, estimate)
        return [found[sample] for sample in samples]

    def _estimate(self, model: Classifier, samples: list[Sample]) -> list[Estimate]:
        config = model.config
        if config.restraint is not None:
            return estimate_casts(model, self._device, samples)
        calibration = Calibration(
            config.uncertainty_scale, config.uncertainty_floor, (config.cast_from, config.cast_by)
        )

        def look(seen: list[Sample], calibration: Calibration) -> list[Estimate]:
            probabilities = self._device.run(
                model.network, lambda network: replace(model, network=network).probabilities(seen)
            )
            return [
                summarise(model.centres(sample.camera), own, calibration, sample.camera.light)
                for sample, own in zip(seen, probabilities, strict=True)
            ]

        found = look(samples, calibration)
        if not config.rendered:
            return with_underwater_lights(samples, found, lambda seen: look(seen, calibration))
        # The rest is for weights of format 1, which know neither toning nor the deepest casts.
        found = [
            Estimate(NO_CAST, note=TONED) if has_one_colour(sample) else estimate
            for sample, estimate in zip(samples, found, strict=True)
        ]
        # A deep cast hides part of itself, which shows once the rest is gone.
        unsettled = [index for index, each in enumerate(found) if each.light != NO_CAST]
        bolder = replace(calibration, sure_of_a_cast=_SURE_OF_MORE)
        for _ in range(_FURTHER_LOOKS):
            seen = [without_cast(samples[index], found[index].light) for index in unsettled]
            left = zip(unsettled, look(seen, bolder) if seen else [], strict=True)
            more = {index: rest for index, rest in left if rest.light != NO_CAST}
            for index, rest in more.items():
                found[index] = _added(found[index], rest)
            unsettled = list(more)
        return found


def _added(first: Estimate, rest: Estimate) -> Estimate:
    """Return the estimate of both casts together, as probabilities of the same clusters."""
    assert rest.centres is not None and rest.probabilities is not None
    chromaticities = np.array(
        [light_to_chromaticity(Cast(centre), SRGB) for centre in rest.centres]
    )
    moved = chromaticities + light_to_chromaticity(first.light, SRGB)
    shares = shares_among(moved, chromaticities, DEGREE)
    both = summarise(rest.centres, rest.probabilities @ shares, rest.calibration, Cast)
    # A second look cannot tell whether the colour was meant, so the first doubts stand.
    return replace(
        both, uncertainty=first.uncertainty, no_cast=first.no_cast, calibration=first.calibration
    )
