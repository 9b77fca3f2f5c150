"""The choices for an export."""

from dataclasses import dataclass
from pathlib import Path

from wbapp.metadata.stamps import Stamp
from wbapp.photos.photo import Facts

LINEAR_DNG = "dng"
BALANCED_DNG = "balanced-dng"
"""A DNG's own data under another as-shot white balance, for Lightroom."""
SUFFIXES = {"jpeg": ".jpg", "tiff": ".tif", "png": ".png", LINEAR_DNG: ".dng", BALANCED_DNG: ".dng"}


@dataclass(frozen=True)
class ExportOptions:
    format: str = "jpeg"
    quality: int = 95
    longest_side: int | None = None
    space: str = "auto"
    gps: bool = True
    copyright_only: bool = False


@dataclass(frozen=True)
class Target:
    path: Path
    stamp: Stamp
    replace: bool = False
    label: str = ""
    """A colour label for a copy that is handed to an editor."""


def keeps_paths(facts: Facts, turn: int, options: ExportOptions) -> bool:
    """Photoshop's paths are drawn on the picture as it is stored."""
    return options.format in ("jpeg", "tiff") and facts.orientation == turn == 1
