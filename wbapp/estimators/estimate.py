"""What goes into an estimator and what comes out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.colour.trim import Trim
from wbapp.photos.sample import Outline, Sample
from wbapp.photos.skin import Face, Skin
from wbapp.rendering.mixture import Mixture


@dataclass(frozen=True)
class Peak:
    """One of the distinct answers that the probabilities hold."""

    light: Light
    probability: float


@dataclass(frozen=True)
class Calibration:
    """From the spread of the probabilities to the angle that holds nine true lights in ten."""

    scale: float = 1.0
    floor: float = 0.0
    sure_of_a_cast: tuple[float, float] | None = (0.3, 0.6)
    """For weights of format 1: the probabilities of a cast between which its correction fades in.

    Later ones have None, and their first cluster means that the photo is right as it is.
    """

    def uncertainty(self, spread: float) -> float:
        return math.hypot(self.scale * spread, self.floor)

    def spread(self, uncertainty: float) -> float:
        """Undo `uncertainty`."""
        return math.sqrt(max(uncertainty**2 - self.floor**2, 0)) / (self.scale or 1)


@dataclass(frozen=True, eq=False)
class Estimate:
    """All lights are in the RGB of the sample's camera."""

    light: Light
    uncertainty: float | None = None
    """Degrees. For a RAW, the true light lies within this angle about nine times in ten."""
    centres: Array | None = None
    probabilities: Array | None = None
    peaks: tuple[Peak, ...] = ()
    """Likeliest first. Empty unless the probabilities have two or more separate peaks."""
    calibration: Calibration = Calibration()
    note: str | None = None
    """Why the photo is left as it is, when it is."""
    gamma: float | None = None
    """The semantic model's tone correction."""
    mask: Array | None = None
    """The class of each pixel, as the semantic model saw it."""
    outline: Outline = ()
    """Of the chart that it was measured on."""
    rough: Light | None = None
    """For a method that most photos give no answer to: a guess to divide them into scenes by."""
    no_cast: float = 0.0
    """For a rendered photo: the probability that it was right as it was."""
    trim: Trim | None = None
    """For a rendered photo: what its colours need after a cast is removed."""
    may_be_toned: bool = False
    """Its colour may be a print's toning. So it is left, and `peaks` offers the correction."""
    is_at_edge: bool = False
    """The light is among the most extreme that the model knows, and may lie beyond them."""
    mixture: Mixture | None = None
    """Its several lights, as steps from `light`."""
    skin: Skin | None = None
    """None if it shows none, or if the method does not look for it."""
    faces: tuple[Face, ...] = ()
    """The largest first."""
    to_whites: tuple[float, float] = (0.0, 0.0)
    """The step in chromaticity to the light of its near-whites."""


class Estimator(Protocol):
    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]: ...
