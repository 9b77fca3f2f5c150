"""The white balance that the user chose in another editor, read from what it wrote."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.lights import CameraLight, Light, angle
from wbapp.colour.spaces import D50, D65, XYZ_TO_SRGB, adaptation, xy_to_xyz
from wbapp.colour.temperature import temperature_to_light
from wbapp.errors import UserError
from wbapp.metadata.exif import read_metadata
from wbapp.metadata.xmp import WBAPP, Xmp
from wbapp.photos.photo import Facts
from wbapp.sidecars import darktable, lightroom, rawtherapee
from wbapp.sidecars.adobe_profiles import as_adobe_has_it
from wbapp.sidecars.darktable_history import History
from wbapp.sidecars.keyfile import KeyFile

_AS_SHOT_DEGREES = 0.3
_LARGEST_SIDECAR = 200 * 2**20


class Known(Protocol):
    """What is known of a photo once it is read."""

    @property
    def facts(self) -> Facts: ...
    @property
    def camera(self) -> Camera: ...
    @property
    def before(self) -> Light: ...


def chosen_light(photo: Path, analysis: Known) -> Light | None:
    """Return the newest choice for a RAW. One that wbapp wrote, or left as shot, is none."""
    if not analysis.camera.is_sensor:  # For a JPEG, editors' sliders have no published meaning.
        return None
    for _, light in sorted(_choices(photo, analysis), key=lambda each: -each[0]):
        if np.isfinite(light).all() and angle(light, analysis.before) > _AS_SHOT_DEGREES:
            return light
    return None


def _choices(photo: Path, analysis: Known) -> Iterator[tuple[int, Light]]:
    sources = [
        (photo.with_name(f"{photo.name}.pp3"), _from_rawtherapee),
        (photo.with_name(f"{photo.name}.xmp"), _from_darktable),
        *((photo.with_suffix(suffix), _from_lightroom) for suffix in (".xmp", ".XMP")),
        *([(photo, _from_inside)] if analysis.facts.is_dng else []),
    ]
    for path, read in sources:
        # A sidecar that cannot be read teaches nothing, and stops nothing.
        with suppress(OSError, UserError, ArithmeticError, ValueError, struct.error, zlib.error):
            status = path.stat()
            if status.st_size <= _LARGEST_SIDECAR and (light := read(path.read_bytes(), analysis)):
                yield status.st_mtime_ns, light


def _from_inside(content: bytes, analysis: Known) -> Light | None:
    image = read_metadata(content)
    return _from_lightroom(image.xmpPacket().rstrip("\0").encode(), analysis) if image else None


def _from_lightroom(content: bytes, analysis: Known) -> Light | None:
    xmp, camera = Xmp(content), analysis.facts.stated_camera
    kelvin, tint = xmp[f"{lightroom.CRS}Temperature"], xmp[f"{lightroom.CRS}Tint"]
    if xmp[f"{lightroom.CRS}WhiteBalance"] in (None, "As Shot", "Auto") or not (camera and kelvin):
        return None
    if xmp[f"{WBAPP}Wrote"] == f"{float(kelvin):.0f} {float(tint or 0):.0f}":
        return None
    if not 1500 <= float(kelvin) <= 50_000:
        return None
    if analysis.facts.is_dng and len(analysis.camera.matrices) < 2:
        camera = analysis.camera  # The stated one may have an as-shot white folded in.
    camera = as_adobe_has_it(camera, analysis.facts)
    return temperature_to_light(float(kelvin), float(tint or 0), camera)


def _from_rawtherapee(content: bytes, analysis: Known) -> Light | None:
    profile = KeyFile(content)
    kelvin, green = (profile.get("White Balance", key) for key in ("Temperature", "Green"))
    setting = profile.get("White Balance", "Setting")
    if not kelvin or setting in ("", "Camera") or setting.lower().startswith("aut"):
        return None
    if profile.get("White Balance", "Enabled") == "false":
        return None
    if profile.get("wbapp", "Wrote") == f"{float(kelvin):.0f} {float(green):.4f}":
        return None
    two_degrees = profile.get("White Balance", "StandardObserver") == "TWO_DEGREES"
    return rawtherapee.light_of(
        float(kelvin), float(green), analysis.facts, two_degrees=two_degrees
    )


def _from_darktable(content: bytes, analysis: Known) -> Light | None:
    xmp = Xmp(content)
    history = History(xmp, rendered=False)
    if not (params := history.params("temperature")):
        return None
    light = 1 / np.array(struct.unpack_from("<3f", params))
    if darktable.uses_cameras_light(history):
        return None
    if (xy := darktable.adapted_from(history)) is not None:
        white = XYZ_TO_SRGB @ adaptation(D50, D65) @ xy_to_xyz(xy)
        return CameraLight(light * np.linalg.solve(analysis.camera.balanced_to_srgb, white))
    return None if xmp[f"{WBAPP}Wrote"] == params[:12].hex() else CameraLight(light)
