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
_PROFILES_ENDING = re.compile(r"[ _]*adobe.?standard.*", re.IGNORECASE)


def _key(name: str) -> str:
    """Return the same for EXIF's "Canon EOS R5m2" and Adobe's "Canon EOS R5 Mark II"."""
    plain = _PROFILES_ENDING.sub("", name.casefold()).strip()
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


def _profile(facts: Facts) -> Path | None:
    profiles = _profiles(os.environ.get("WBAPP_CAMERA_PROFILES"))
    makers = "", facts.maker.partition(" ")[0], facts.maker
    keys = (_key(f"{maker} {facts.camera_name}") for maker in makers)
    return next((profiles[key] for key in keys if key in profiles), None)


def adobes_camera(facts: Facts) -> Camera | None:
    return _camera_in(profile) if (profile := _profile(facts)) else None


def adobes_name(facts: Facts) -> str:
    """Return the name under which Adobe has profiles for a camera: its maker, then its model."""
    if facts.unique_name:
        return facts.unique_name
    if profile := _profile(facts):
        return _PROFILES_ENDING.sub("", profile.stem)
    maker = facts.maker if facts.maker.startswith("OM ") else facts.maker.partition(" ")[0]
    maker = maker.title() if maker.isupper() and len(maker) > 3 else maker
    model = re.sub(f"^{re.escape(maker)} ", "", facts.camera_name, flags=re.IGNORECASE)
    return f"{maker} {model}".strip()
