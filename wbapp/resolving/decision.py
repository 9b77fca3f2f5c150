"""All that the user has decided about one photo."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple

from wbapp.colour.lights import Light
from wbapp.colour.trim import Trim
from wbapp.estimators.methods import DEFAULT_METHOD
from wbapp.photos.masks import OwnMask
from wbapp.rendering.mixture import Mixture
from wbapp.resolving.look import Look
from wbapp.system.choices import MixedMode

MIXED_MODES = tuple(MixedMode)


class Origin(StrEnum):
    picked = "picked"
    skin = "skin"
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
    scene = "scene"
    """Its whole scene follows."""
    shoot = "shoot"
    """Its room follows, and the rest of the shoot learns from it."""
    measured = "measured"
    """It was measured, on a chart or a card, so its scene takes the very same light."""
    kept = "kept"
    """It was accepted for its whole scene, which stays as it looked."""


class Amounts(NamedTuple):
    strength: float = 1.0
    warmth: float = 0.0


@dataclass(frozen=True)
class Fix:
    """A light that stands in place of the estimate."""

    light: Light
    origin: Origin | str
    """Or the name of the editor that it was set in."""
    overrode: Light | None = None
    """The estimate at the time."""
    camera: str = ""
    gamma: float = 1.0
    reach: Reach = Reach.photo
    mixture: Mixture | None = None
    """Without one, the photo has this light alone, whatever was estimated."""
    orientation: int = 1
    """That of the photo when the mixture's map was drawn."""
    trim: Trim | None = None
    """The one that the photo was shown with. It is kept, so that no new model changes the look."""
    amounts: Amounts = Amounts()  # noqa: RUF009
    """Those of the photos around it at the time, which are not to get them twice."""

    @property
    def editor(self) -> str:
        return "" if isinstance(self.origin, Origin) else self.origin


@dataclass(frozen=True)
class Decision:
    """Each field is decided, saved and undone apart from the others."""

    # The balance.
    fix: Fix | None = None
    accepted: bool = False
    strength: float = 1.0
    warmth: float = 0.0
    evenness: float = 1.0
    own_balance: bool = False
    """One of those three amounts was set for this photo, and not for the shoot at large."""
    mixed: str = "auto"
    method: str = DEFAULT_METHOD
    mask: OwnMask | None = None
    look: Look | None = None
    """None is the natural look."""

    # The tone, which never moves the balance.
    exposure: float = 0.0
    own_tone: bool = False
    """The exposure was set for this photo, and not for the shoot at large."""
    auto_exposure: bool = False
    match_exposure: bool = False
    """Its brightness is evened out with the others' of its scene."""
    apply_gamma: bool = False
    sharpen: bool = True
    denoise: bool = True

    # Which photos it belongs with.
    scene: str = ""
    """The name of a scene that the user made by splitting or merging."""
    series: bool = False
    """It is to be put in a scene even if it has no capture time."""
    smooth: int = 0
    """The frames of a time-lapse over which its light is evened out."""

    @property
    def grouping(self) -> tuple[str, bool, int]:
        return self.scene, self.series, self.smooth

    @property
    def amounts(self) -> Amounts:
        return Amounts(self.strength, self.warmth)

    @property
    def chooses_balance(self) -> bool:
        return self.fix is not None or self.own_balance

    @property
    def edited(self) -> bool:
        return self.chooses_balance or self.own_tone

    @property
    def leads(self) -> bool:
        """Other photos may follow its fix. In a time-lapse, every fix is a keyframe."""
        return self.fix is not None and (self.fix.reach is not Reach.photo or self.smooth > 0)

    def for_another_folder(self) -> dict[str, Any]:
        """Return the fields by which its fix leads a folder that the photo is not in."""
        assert self.fix
        return {"fix": Fix(self.fix.light, Origin.set, reach=self.fix.reach), "scene": self.scene}


UNDECIDED = Decision()
FIELDS = tuple(field.name for field in fields(Decision))


def differences(before: Decision, after: Decision) -> dict[str, Any]:
    """Return the fields that differ, with their values after."""
    values = {name: getattr(after, name) for name in FIELDS}
    return {name: value for name, value in values.items() if value != getattr(before, name)}
