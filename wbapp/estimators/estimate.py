"""What goes into an estimator and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.photos.sample import Sample


@dataclass(frozen=True)
class Peak:
    """One of the distinct answers that the probabilities hold."""

    light: Light
    probability: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """All lights are in the RGB of the sample's camera."""

    light: Light
    uncertainty: float | None = None
    """Degrees: the true light lies within this angle nine times in ten."""
    centres: Array | None = None
    probabilities: Array | None = None
    peaks: tuple[Peak, ...] = ()
    """Likeliest first. Empty unless the probabilities have two or more separate peaks."""
    uncertainty_scale: float = 1.0
    """The model's factor from the spread of probabilities to `uncertainty`."""
    note: str | None = None
    """Why the photo is left as it is, when it is."""
    gamma: float | None = None
    """The semantic model's tone correction."""
    mask: Array | None = None
    """The class of each pixel, as the semantic model saw it."""


class Estimator(Protocol):
    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]: ...
