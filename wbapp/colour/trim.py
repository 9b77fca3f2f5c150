"""What a photo's own rendering asks of its correction, beyond what a typical camera's would.

A deep cast pushes colours past what a JPEG can hold, and cameras differ in saturation and tone. So
removing it as a typical camera's leaves a picture ashen, or too bright. A trim puts that right. It
keeps every grey grey, so the cast alone says what is neutral, to the picker and the plot as well.
"""

from dataclasses import dataclass

import numpy as np

from wbapp.colour.camera import SRGB
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array

_DIGITS = 4
"""More could not be seen, and a fix stores them all."""


@dataclass(frozen=True)
class Trim:
    cast: tuple[float, ...]
    """The chromaticity of the cast that it was made for."""
    matrix: tuple[float, ...]
    """Row by row, on un-toned values with sRGB's primaries. All rows have the same sum."""

    @classmethod
    def of(cls, cast: Light, matrix: Array) -> "Trim":
        chromaticity = light_to_chromaticity(cast, SRGB)
        return cls(
            *(tuple(each.round(_DIGITS).ravel().tolist()) for each in (chromaticity, matrix))
        )

    def brighter(self, gain: float) -> "Trim":
        return Trim(self.cast, tuple(round(gain * each, _DIGITS) for each in self.matrix))

    def after_removing(self, cast: Light) -> Array:
        """Return as much of the matrix as goes with this cast: with none, it changes nothing."""
        own = np.array(self.cast)
        share = np.clip(light_to_chromaticity(cast, SRGB) @ own / (own @ own + 1e-9), 0, 1)
        return (1 - share) * np.eye(3) + share * np.reshape(self.matrix, (3, 3))
