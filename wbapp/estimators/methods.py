"""Every method by name. A network, and torch itself, loads only when its method is first used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wbapp.errors import UserError
from wbapp.estimators.estimate import Estimate, Estimator
from wbapp.estimators.lightness import keeping_lightness
from wbapp.estimators.monochrome import reason_to_leave
from wbapp.estimators.statistical import (
    AsShot,
    FromChart,
    Statistical,
    bright_and_dark,
    grey_pixels,
    minkowski,
)
from wbapp.estimators.whites import step_to_whites
from wbapp.networks.catalogue import Weights
from wbapp.photos.sample import Sample

if TYPE_CHECKING:
    from wbapp.estimators.mixed import MixtureFinder
    from wbapp.estimators.skin import SkinFinder
    from wbapp.networks.device import Device
    from wbapp.networks.encoder import Encoder


def _classifier(owner: "Estimators") -> Estimator:
    from wbapp.estimators.classifier import ClassifierEstimator
    from wbapp.networks.classifier import Classifier

    return ClassifierEstimator(owner.device, lambda name: Classifier.load(owner.weights.path(name)))


def _semantic(owner: "Estimators") -> Estimator:
    from wbapp.estimators.semantic import SemanticEstimator

    return SemanticEstimator(owner.device, owner.weights)


def _minkowski(order: int, norm: float, blur: float) -> Callable[["Estimators"], Estimator]:
    return lambda _: Statistical(partial(minkowski, order=order, norm=norm, blur=blur))


class Method(NamedTuple):
    title: str
    build: Callable[["Estimators"], Estimator]
    models: tuple[str, ...] = ()
    """The weights that its answers depend on."""
    has_clusters: bool = False
    """It gives a probability for each cluster, which can be plotted and shared among photos."""
    uses_mask: bool = False
    has_gamma: bool = False
    reads_pixels: bool = True
    needs_chart: bool = False
    finds_mixtures: bool = False
    """It looks for people, and for mixed light unasked."""


DEFAULT_METHOD, CHART_METHOD = "classifier", "chart"
METHODS = {
    "classifier": Method(
        "Classifier",
        _classifier,
        ("classifier", "rendered", "mixed", "skin", "faces"),
        has_clusters=True,
        finds_mixtures=True,
    ),
    "semantic": Method(
        "Semantic", _semantic, ("semantic", "segmenter"), uses_mask=True, has_gamma=True
    ),
    "as-shot": Method("As shot", lambda _: AsShot(), reads_pixels=False),
    CHART_METHOD: Method("Colour chart", lambda _: FromChart(), needs_chart=True),
    "grey-world": Method("Grey world", _minkowski(0, 1, 0)),
    "white-patch": Method("White patch", _minkowski(0, np.inf, 0)),
    "shades-of-grey": Method("Shades of grey", _minkowski(0, 6, 0)),
    "general-grey-world": Method("General grey world", _minkowski(0, 9, 1)),
    "grey-edge": Method("Grey edge", _minkowski(1, 2, 1)),
    "grey-edge-2": Method("Grey edge, second order", _minkowski(2, 2, 1)),
    "pca": Method("Bright-and-dark PCA", lambda _: Statistical(bright_and_dark)),
    "grey-pixels": Method("Grey pixels", lambda _: Statistical(grey_pixels)),
}


def methods_that(can: Callable[[Method], bool]) -> str:
    """Return the names of the methods with a capability, for a message."""
    return " or ".join(name for name, method in METHODS.items() if can(method))


def check_method(name: str) -> str:
    if name not in METHODS:
        raise UserError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return name


@dataclass(eq=False)
class Estimators:
    """Builds and keeps the estimators. One thread at a time may use it."""

    wanted_device: str = "auto"
    weights: Weights = field(default_factory=Weights)
    tell: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        self._built: dict[str, Estimator] = {}

    @cached_property
    def device(self) -> "Device":
        from wbapp.networks.device import Device

        return Device(self.wanted_device, self.tell)

    @property
    def device_name(self) -> str:
        """Any thread may ask, and it loads nothing."""
        return (
            self.device.name if "device" in vars(self) else "not chosen until a network is needed"
        )

    def get(self, method: str) -> Estimator:
        if method not in self._built:
            self._built[method] = METHODS[check_method(method)].build(self)
        return self._built[method]

    @cached_property
    def mixture_finder(self) -> "MixtureFinder":
        from wbapp.estimators.mixed import MixtureFinder

        return MixtureFinder(self.device, self.weights.path("mixed"), self._encoder)

    @cached_property
    def skin_finder(self) -> "SkinFinder":
        from wbapp.estimators.skin import SkinFinder

        return SkinFinder(self.device, self.weights, self._encoder)

    @cached_property
    def _encoder(self) -> "Encoder":
        from wbapp.networks.encoder import shipped_encoder

        return shipped_encoder()

    def _in_detail(
        self, method: Method, samples: list[Sample], estimates: list[Estimate]
    ) -> list[Estimate]:
        found = dict(zip(samples, estimates, strict=True))
        asked = [
            sample
            for sample, estimate in found.items()
            if (sample.is_mixed or (method.finds_mixtures and not estimate.may_be_toned))
            and not estimate.note
        ]
        if asked and method.finds_mixtures:
            people = self.skin_finder.find(asked, [found[each].light for each in asked])
            for sample, (skin, faces) in zip(asked, people, strict=True):
                found[sample] = replace(found[sample], skin=skin, faces=faces)
        if asked:
            mixed = self.mixture_finder.find(asked, [found[each] for each in asked])
            found.update(zip(asked, mixed, strict=True))
        for sample in asked if method.finds_mixtures else ():
            whites = step_to_whites(sample, found[sample])
            found[sample] = replace(keeping_lightness(sample, found[sample]), to_whites=whites)
        return [found[sample] for sample in samples]

    def estimate(self, method: str, samples: Sequence[Sample]) -> list[Estimate]:
        notes = [reason_to_leave(sample) for sample in samples]
        wanted = [sample for sample, note in zip(samples, notes, strict=True) if not note]
        alone = self.get(method).estimate(wanted) if wanted else []
        found = iter(self._in_detail(METHODS[method], wanted, alone))
        return [
            Estimate(sample.before, note=note) if note else next(found)
            for sample, note in zip(samples, notes, strict=True)
        ]
