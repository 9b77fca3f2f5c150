"""What is known of a photo once its light is estimated, and what the app makes of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.describing import effect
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
    keeps_own: bool | None = None
    """Whether the balance that the photographer set stands, as judged for its whole scene."""
    is_stand_in: bool = False
    """It stands for a culled photo, and its light has had its look already."""

    @cached_property
    def chromaticity(self) -> Array:
        return light_to_chromaticity(self.estimate.rough or self.estimate.light, self.camera)

    @cached_property
    def as_shot_chromaticity(self) -> Array | None:
        """None for a RAW that states no balance, and for a photo that has been balanced already."""
        if not self.camera.is_sensor or self.before == self.camera.light(self.camera.daylight):
            return None
        return light_to_chromaticity(self.before, self.camera)

    @property
    def mean_chromaticity(self) -> Array:
        """Of its own colours."""
        return self.palette.mean if self.palette else self.chromaticity

    @property
    def towards_auto_balance(self) -> Array:
        if not (self.facts.balance_was_auto and self.camera.is_sensor):
            return np.zeros(2)
        return light_to_chromaticity(self.before, self.camera) - self.chromaticity

    @property
    def device(self) -> tuple[object, ...]:
        """The same for all the files of one kind from one camera."""
        facts = self.facts
        nameless = () if facts.camera_name else tuple(self.camera.daylight.round(3).tolist())
        return facts.camera_name, facts.serial, self.camera.is_sensor, nameless

    @property
    def suggested(self) -> Light:
        return self.before if self.keeps_own else self.estimate.light

    @cached_property
    def suggested_chromaticity(self) -> Array:
        if self.keeps_own or self.estimate.rough:
            return light_to_chromaticity(self.suggested, self.camera)
        return self.chromaticity

    @property
    def doubt(self) -> float:
        """A number to sort by. From 1 up, the photo deserves a look."""
        limit = _DOUBTFUL_DEGREES * self.before.widening
        unsure = (self.estimate.uncertainty or 0) / limit
        is_odd = self.estimate.peaks or self.estimate.is_at_edge
        is_flagged = is_odd or self.keeps_own is False or self.may_undo_intent
        return max(unsure, 1.0) if is_flagged else unsure

    @cached_property
    def may_undo_intent(self) -> bool:
        """The change is large, and the photo's colour may have been meant."""
        if self.estimate.no_cast < _MAY_BE_MEANT:
            return False
        change = angle(self.suggested, self.before) / self.before.widening
        return bool(change > _LARGE_CHANGE_DEGREES)

    @property
    def verdict(self) -> str:
        """One plain sentence on how sure the estimate is."""
        estimate = self.estimate
        if estimate.note:
            return f"{estimate.note}."
        if estimate.rough:
            return f"Measured on the colour chart in {'it' if estimate.outline else 'its scene'}."
        if estimate.uncertainty is None:
            return "This method does not say how sure it is."
        if estimate.may_be_toned:
            return "Worth a look: it may be a toned print, so its correction is only offered."
        if estimate.is_at_edge:
            return "Worth a look: its light is so extreme that some of the cast may remain."
        if self.keeps_own is False:
            return "Worth a look: the white balance set in the camera seems wrong."
        if self.may_undo_intent:
            return "Worth a look: this is a large change, and the colour may have been meant."
        if estimate.peaks and estimate.light != NO_CAST:
            return "Worth a look: more than one light would explain this photo."
        if self.keeps_own and self.doubt < 1:
            return "The white balance set in the camera looks right, so it is kept."
        change = effect(self.suggested, self.before, self.camera)
        done = "Left as it is" if change == "the same" else f"Made {change}"
        if self.doubt >= 1 and estimate.light == NO_CAST:
            return "Worth a look: it may have a cast, but is left as it is in case that is meant."
        if self.doubt >= 1:
            return f"Worth a look. {done}, but there is little to go on: check whites and skin."
        if estimate.light == NO_CAST:
            return "No cast was found, so the photo is left as it is."
        return f"{done}. {'Sure' if self.doubt < 0.72 else 'Fairly sure'} of it."

    def temperature(self, light: Light) -> tuple[float, float]:
        return light_to_temperature(light, self.camera)

    def light_from(self, other: "Analysis", light: Light) -> Light:
        """Return another RAW's light as this one's camera sees it."""
        if np.array_equal(self.camera.to_srgb, other.camera.to_srgb):
            return light
        return xyz_to_light(light_to_xyz(light, other.camera), self.camera)
