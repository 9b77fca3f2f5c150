"""What is known of a photo once its light is estimated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import Light, angle
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_temperature, light_to_xyz, xyz_to_light
from wbapp.estimators.estimate import Estimate
from wbapp.photos.palette import Palette
from wbapp.photos.photo import Facts

_DOUBTFUL_DEGREES = 4.7
"""Of uncertainty, in camera RGB. It flags 15% of Gehler-Shi, unseen."""
_LARGE_CHANGE_DEGREES, _MAY_BE_MEANT = 6.0, 0.1


@dataclass(frozen=True, eq=False)
class Analysis:
    facts: Facts
    camera: Camera
    before: Light
    estimate: Estimate
    palette: Palette | None = None

    @cached_property
    def chromaticity(self) -> Array:
        return light_to_chromaticity(self.estimate.rough or self.estimate.light, self.camera)

    @property
    def mean_chromaticity(self) -> Array:
        """Of its own colours."""
        return self.palette.mean if self.palette else self.chromaticity

    @property
    def doubt(self) -> float:
        """In the estimate alone. From 1 up, the photo deserves a look."""
        unsure = (self.estimate.uncertainty or 0) / self.before.widening / _DOUBTFUL_DEGREES
        is_odd = self.estimate.peaks or self.estimate.is_at_edge or self.may_undo_intent
        return max(unsure, 1.0) if is_odd else unsure

    @property
    def may_undo_intent(self) -> bool:
        """The change is large, and the photo's colour may have been meant."""
        if self.estimate.no_cast < _MAY_BE_MEANT:
            return False
        change = angle(self.estimate.light, self.before) / self.before.widening
        return bool(change > _LARGE_CHANGE_DEGREES)

    def temperature(self, light: Light) -> tuple[float, float]:
        return light_to_temperature(light, self.camera)

    def light_from(self, other: "Analysis", light: Light) -> Light:
        """Return another RAW's light as this one's camera sees it."""
        if np.array_equal(self.camera.to_srgb, other.camera.to_srgb):
            return light
        return xyz_to_light(light_to_xyz(light, other.camera), self.camera)
