"""All that the user has decided about one photo. It is what is saved, and what undo restores."""

from dataclasses import dataclass
from enum import StrEnum

from wbapp.choices import MixedMode
from wbapp.colour.lights import Light
from wbapp.estimators.methods import DEFAULT_METHOD
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.look import Look

MIXED_MODES = tuple(MixedMode)


class Origin(StrEnum):
    picked = "picked"
    set = "set"
    """By a slider, the plot, a preset, one of the other answers, or a command's option."""
    pasted = "pasted"
    accepted = "accepted"
    chart = "chart"
    unknown = "unknown"
    """Version 1 of the edits did not say."""


class Reach(StrEnum):
    """What a fix does to the untouched photos around it."""

    photo = "photo"
    """Nothing."""
    lead = "lead"
    """They follow, each by its own light."""
    scene = "scene"
    """It was measured, on a chart or a card, so its scene takes the very same light."""


@dataclass(frozen=True)
class Fix:
    """A light that stands in place of the estimate."""

    light: Light
    origin: Origin
    overrode: Light | None = None
    """The estimate at the time."""
    camera: str = ""
    gamma: float = 1.0
    reach: Reach = Reach.photo
    mixture: Mixture | None = None
    """Without one, the photo has this light alone, whatever was estimated."""


@dataclass(frozen=True)
class Decision:
    fix: Fix | None = None
    accepted: bool = False
    strength: float = 1.0
    warmth: float = 0.0
    apply_gamma: bool = False
    exposure: float = 0.0
    auto_exposure: bool = False
    sharpen: bool = True
    denoise: bool = True
    adjusted: bool = False
    """It was given an amount of its own, which a change to all photos passes over."""
    method: str = DEFAULT_METHOD
    mask: bytes | None = None
    """The user's own, packed."""
    look: Look | None = None
    scene: str = ""
    """The name of a scene that the user made by splitting or merging."""
    series: bool = False
    """It is to be put in a scene even if it has no capture time."""
    smooth: int = 0
    """The frames of a time-lapse over which its light is evened out."""
    mixed: str = "auto"
    evenness: float = 1.0

    @property
    def grouping(self) -> tuple[object, ...]:
        """All that decides which photos it belongs with."""
        return self.scene, self.series, self.smooth

    @property
    def edited(self) -> bool:
        return self.fix is not None or self.adjusted
