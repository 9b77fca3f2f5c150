"""All that the app changes about a photo. Undo, copying, saving and sidecars work on this."""

from dataclasses import dataclass

from wbapp.colour.camera import Camera
from wbapp.colour.chromaticity import chromaticity_to_light, light_to_chromaticity
from wbapp.colour.lights import Light, angle
from wbapp.colour.temperature import shift_mired
from wbapp.colour.trim import Trim
from wbapp.rendering.mixture import Mixture


@dataclass(frozen=True)
class Edit:
    light: Light
    """The light to make neutral, in the photo's own RGB."""
    strength: float = 1.0
    """0 leaves the photo as shot, and 1 makes it fully neutral."""
    warmth: float = 0.0
    """Mired. Above zero, the photo comes out warmer."""
    gamma: float = 1.0
    """The semantic model's tone correction: stored values are raised to 1 / gamma."""
    exposure: float = 0.0
    """Stops."""
    auto_exposure: bool = False
    sharpen: bool = True
    denoise: bool = True
    """These three are for RAW files. A camera has done as much to any other."""
    mixture: Mixture | None = None
    evenness: float = 1.0
    """Under mixed light: 0 is the single balance, and 1 balances each part for its own light."""
    trim: Trim | None = None
    """For a rendered photo. Without one, it is taken to be a typical camera's."""

    def applied(self, before: Light, camera: Camera) -> Light:
        """Return the single balance, with strength and warmth."""
        light = before.towards(self.light, self.strength)
        return shift_mired(light, -self.warmth, camera) if self.warmth else light

    def lights(self, before: Light, camera: Camera) -> list[Light]:
        """Return the lights that are really divided out, each where it falls."""
        single = self.applied(before, camera)
        if not self.mixture:
            return [single]
        if not (amount := self.strength * self.evenness):
            return [single] * len(self.mixture.offsets)
        chromaticities = light_to_chromaticity(single, camera) + amount * self.mixture.steps
        return [chromaticity_to_light(chromaticity, camera) for chromaticity in chromaticities]

    def main_light(self, before: Light, camera: Camera) -> Light:
        """Return the light on the people, or else the largest part, where only one has room."""
        if self.mixture and self.mixture.is_on_people:
            return self.applied(before, camera)
        return self.lights(before, camera)[self.mixture.main if self.mixture else 0]

    @property
    def evens_out(self) -> bool:
        return self.mixture is not None and self.strength * self.evenness > 0

    def changes_nothing(self, before: Light, camera: Camera) -> bool:
        """Say if a rendered photo comes out as it went in."""
        same_light = bool(angle(self.applied(before, camera), before) < 0.005)
        same_light &= not self.evens_out
        return not camera.is_sensor and same_light and (self.gamma, self.exposure) == (1, 0)
