"""The default method: one cluster classifier for RAW files, and one for rendered photos."""

from collections.abc import Sequence
from dataclasses import replace

from wbapp.bundled import shipped_weights
from wbapp.estimators.estimate import Calibration, Estimate
from wbapp.estimators.probabilities import spare_good_photo, summarise
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.photos.sample import Sample


class ClassifierEstimator:
    def __init__(self, device: Device, own: Classifier | None = None) -> None:
        self._device = device
        self._models = {own.config.rendered: own} if own else {}

    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        found: dict[Sample, Estimate] = {}
        for rendered in {sample.rendered for sample in samples}:
            alike = [sample for sample in samples if sample.rendered == rendered]
            found.update(zip(alike, self._estimate(self._model(rendered), alike), strict=True))
        return [found[sample] for sample in samples]

    def _model(self, rendered: bool) -> Classifier:
        if rendered not in self._models:
            path = shipped_weights("rendered" if rendered else "classifier")
            self._models[rendered] = Classifier.load(path)
        return self._models[rendered]

    def _estimate(self, model: Classifier, samples: list[Sample]) -> list[Estimate]:
        probabilities = self._device.run(
            model.network, lambda network: replace(model, network=network).probabilities(samples)
        )
        calibration = Calibration(model.config.uncertainty_scale, model.config.uncertainty_floor)
        estimates = [
            summarise(model.centres(sample.camera), own, calibration)
            for sample, own in zip(samples, probabilities, strict=True)
        ]
        return (
            [spare_good_photo(each) for each in estimates] if model.config.rendered else estimates
        )
