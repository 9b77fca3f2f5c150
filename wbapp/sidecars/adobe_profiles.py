"""The two matrices that Lightroom blends for a camera, from the profiles that it installs."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from wbapp.colour.camera import Camera
from wbapp.colour.lights import angle
from wbapp.decoding.raw.dng import Dng
from wbapp.photos.photo import Facts

_FOLDERS = (
    "/Library/Application Support/Adobe/CameraRaw",
    "/Applications/Adobe Lightroom Classic/Adobe Lightroom Classic.app/Contents/Resources",
    "%ProgramData%/Adobe/CameraRaw",
    "%ProgramFiles%/Adobe/Adobe Lightroom Classic/Resources",
)
_SAME_CAMERA_DEGREES = 3.0


def _plain(name: str) -> str:
    return re.sub(r"adobe.?standard|[^a-z0-9]", "", name.casefold())


@cache
def _profiles(own_folder: str | None) -> dict[str, Path]:
    usual = [Path(os.path.expandvars(each), "CameraProfiles/Adobe Standard") for each in _FOLDERS]
    folders = [Path(own_folder)] if own_folder else usual
    return {_plain(path.stem): path for folder in folders for path in folder.glob("*.dcp")}


def as_adobe_has_it(camera: Camera, facts: Facts) -> Camera:
    """Return the camera with both of Adobe's matrices, if they can be had."""
    if len(camera.matrices) > 1:
        return camera
    profiles = _profiles(os.environ.get("WBAPP_CAMERA_PROFILES"))
    model, maker = _plain(facts.camera_name), _plain(facts.maker.partition(" ")[0])
    if path := profiles.get(model) or profiles.get(maker + model):
        with suppress(OSError, ValueError):
            found = Dng(path.read_bytes()).camera
            if found and angle(found.daylight, camera.daylight) < _SAME_CAMERA_DEGREES:
                return found
    return camera
