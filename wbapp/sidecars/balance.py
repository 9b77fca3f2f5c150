"""What every sidecar is made from."""

from dataclasses import dataclass
from pathlib import Path

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light
from wbapp.errors import UserError


@dataclass(frozen=True)
class Balance:
    photo: Path
    light: Light
    """Kept as the photo's own RGB, since each editor defines kelvin in its own way."""
    camera: Camera
    rendered: bool
    has_three_colours: bool = True


def check_range(editor: str, name: str, value: float, low: float, high: float) -> None:
    """An editor would clamp the value, and show another balance than the one asked for."""
    if not low <= value <= high:
        raise UserError(
            f"this light is beyond {editor}'s {name} range of {low:g} to {high:g}; "
            "lower the strength, or export a corrected TIFF"
        )
