"""The two matrices that Lightroom blends for a camera, from the profiles that it installs."""

import os
import re
from functools import cache
from pathlib import Path

from wbapp.colour.camera import Camera
from wbapp.decoding.raw.dng import Dng
from wbapp.photos.photo import Facts

_FOLDERS = (
    "/Library/Application Support/Adobe/CameraRaw",
    "/Applications/Adobe Lightroom Classic/Adobe Lightroom Classic.app/Contents/Resources",
    "%ProgramData%/Adobe/CameraRaw",
    "%ProgramFiles%/Adobe/Adobe Lightroom Classic/Resources",
)
_ROMAN = {"ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
# "Mark II", "MarkII", "m2", "_2" and a bare "II" all name a model's second generation.
_GENERATION = re.compile(r"(?:mark ?|(?<=[0-9rs ])m(?=[0-9]))?(vi|iv|v|iii|ii|[0-9])$")
_VERSIONED_PROFILE = re.compile(r"[ _]*adobe.?standard.*")


def _key(name: str) -> str:
    """Return the same for EXIF's "Canon EOS R5m2" and Adobe's "Canon EOS R5 Mark II"."""
    plain = _VERSIONED_PROFILE.sub("", name.casefold()).strip()
    plain = _GENERATION.sub(lambda found: _ROMAN.get(found[1], found[1]), plain)
    return re.sub(r"[^a-z0-9]", "", plain)


@cache
def _profiles(own_folder: str | None) -> dict[str, Path]:
    usual = [Path(os.path.expandvars(each), "CameraProfiles/Adobe Standard") for each in _FOLDERS]
    folders = [Path(own_folder)] if own_folder else usual
    paths = (path for folder in folders for path in sorted(folder.glob("*.dcp")))
    return {_key(path.stem): path for path in paths}


@cache
def _camera_in(profile: Path) -> Camera | None:
    try:
        return Dng(profile.read_bytes()).camera
    except (OSError, ValueError, LookupError):
        return None


def adobes_camera(facts: Facts) -> Camera | None:
    profiles = _profiles(os.environ.get("WBAPP_CAMERA_PROFILES"))
    makers = "", facts.maker.partition(" ")[0], facts.maker
    keys = (_key(f"{maker} {facts.camera_name}") for maker in makers)
    return next((_camera_in(profiles[key]) for key in keys if key in profiles), None)
