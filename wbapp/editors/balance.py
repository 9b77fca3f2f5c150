"""What every sidecar is made from."""

from dataclasses import dataclass
from pathlib import Path

from wbapp.colour.camera import Camera
from wbapp.colour.casts import Cast
from wbapp.colour.lights import Light
from wbapp.editors.grade import Grade
from wbapp.errors import UserError
from wbapp.photos.photo import Facts

FLAG_LABEL = "Yellow"
_WORST_GRADE = 2.2
"""The editor's own arithmetic adds a little, and the two together are to stay within 3."""


class NoSidecarError(UserError):
    """No sidecar would make this editor show what the app shows, though a corrected copy would."""


@dataclass(frozen=True)
class Balance:
    photo: Path
    light: Light
    """Kept as the photo's own RGB, since each editor defines kelvin in its own way."""
    facts: Facts
    grade: Grade | None = None
    """For a rendered photo that is to change."""
    flagged: bool = False
    exposure: float | None = None
    """Stops from where the editor starts a photo. None leaves it as it is."""
    keeps_theirs: bool = False
    """The sidecar's white balance is the user's, and stays."""

    @property
    def rendered(self) -> bool:
        return isinstance(self.light, Cast)

    @property
    def camera(self) -> Camera:
        if self.facts.stated_camera is None:
            raise no_kelvins(self.facts)
        return self.facts.stated_camera

    def checked_grade(self) -> Grade | None:
        if self.grade and self.grade.error > _WORST_GRADE:
            raise NoSidecarError("that editor's curves cannot follow this correction")
        return self.grade


def no_kelvins(facts: Facts) -> NoSidecarError:
    if facts.has_matrix:
        return NoSidecarError("this camera's lights have no kelvin in that editor")
    return NoSidecarError(
        f"no colour matrix is known for the {facts.camera_name or 'camera'}, and kelvins would be "
        "wrong without one (Lightroom Classic and Adobe's free DNG Converter install it)"
    )


def check_range(editor: str, name: str, value: float, low: float, high: float) -> None:
    """An editor would clamp the value, and show another balance than the one asked for."""
    if not low <= value <= high:
        raise NoSidecarError(f"this light is beyond {editor}'s {name} range of {low:g} to {high:g}")
