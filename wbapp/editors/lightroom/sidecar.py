"""Reading and writing Lightroom's XMP."""

from collections.abc import Mapping
from pathlib import Path

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light, angle
from wbapp.colour.temperature import PRESETS, light_to_mired, temperature_to_light
from wbapp.decoding.raw.adobe_profiles import adobes_camera
from wbapp.editors.balance import FLAG_LABEL, Balance, NoSidecarError, check_range, no_kelvins
from wbapp.editors.setting import Known, Setting
from wbapp.errors import UserError
from wbapp.metadata.carrying import new_sidecar
from wbapp.metadata.descriptions import PHOTOSHOP, Description
from wbapp.metadata.xmp import WBAPP, Xmp, namespace
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.photo import Facts

CRS = namespace("crs", "http://ns.adobe.com/camera-raw-settings/1.0/")
_PROCESS_VERSION_5, _PROCESS_OF_2012 = "11.0", 6.6
_KELVINS, _TINTS = (2000, 50_000), (-150, 150)
_SAME_CAMERA_DEGREES = 3.0
_XMP_TAG = 700
_SETTINGS = "WhiteBalance", "Temperature", "Tint", "ProcessVersion", "Exposure2012", "Exposure"

Settings = Mapping[str, str | None]
"""Develop settings by their names, which XMP, the catalogue and plug-ins have in common."""


def names_beside(photo: Path) -> list[str]:
    suffix = photo.suffix.lower()
    names = [f"{photo.stem}.xmp", f"{photo.stem}.XMP"] if suffix in RAW_SUFFIXES else []
    return [*names, photo.name] if suffix == ".dng" else names


def settings_within(dng: Path) -> bytes:
    import tifffile

    try:
        with tifffile.TiffFile(dng) as tiff:
            packet = tiff.pages.first.tags.valueof(_XMP_TAG, b"")
        packet = (packet.encode() if isinstance(packet, str) else bytes(packet)).rstrip(b"\0")
    except Exception as error:  # Whatever is wrong with the photo is named when it is decoded.
        raise UserError("it is damaged") from error
    # A camera's own XMP is not to outrank a sidecar that has settings.
    return packet if CRS[1:-1].encode() in packet else b""


def sidecar_name(balance: Balance) -> str:
    if balance.rendered or balance.photo.suffix.lower() == ".dng":
        raise NoSidecarError("Lightroom reads no sidecar for this kind of file")
    return f"{balance.photo.stem}.xmp"


def start(balance: Balance) -> bytes:
    return new_sidecar(balance.photo, from_other_sidecars=False).to_bytes()


def camera_for(facts: Facts, own: Camera | None = None) -> Camera:
    """Return the camera with both of Adobe's matrices, if they can be had.

    A DNG's `own` is preferred to the stated one, which may have an as-shot white folded in.
    """
    stated = facts.stated_camera if facts.has_matrix else None
    camera = own if stated and own and facts.is_dng else stated
    if camera and len(camera.matrices) > 1:
        return camera
    adobes = adobes_camera(facts) if camera or not facts.has_matrix else None
    # A DNG's own matrix counts, but LibRaw gives some new cameras that of an older namesake.
    is_other = facts.is_dng and camera and adobes and _differ(camera, adobes)
    if found := camera if is_other else adobes or camera:
        return found
    raise no_kelvins(facts)


def _differ(first: Camera, second: Camera) -> bool:
    return bool(angle(first.daylight, second.daylight) > _SAME_CAMERA_DEGREES)


def temperature_and_tint(light: Light, camera: Camera) -> tuple[int, int]:
    mired, tint = light_to_mired(light, camera)
    kelvin = round(1e6 / max(mired, 1))
    check_range("Lightroom", "temperature", kelvin, *_KELVINS)
    check_range("Lightroom", "tint", round(tint), *_TINTS)
    return kelvin, round(tint)


def light_of(numbers: tuple[float, ...], known: Known) -> Light | None:
    if not known.camera.is_sensor:  # A JPEG's sliders have no published meaning.
        return None
    try:
        return temperature_to_light(numbers[0], numbers[1], camera_for(known.facts, known.camera))
    except NoSidecarError:
        return None


def setting_of(settings: Settings, mark: str | None = None) -> Setting | None:
    if (mode := (settings.get("WhiteBalance") or "").strip()) in ("", "As Shot", "Auto"):
        return None
    kelvin, tint = float(settings.get("Temperature") or 0), float(settings.get("Tint") or 0)
    if not kelvin and mode in PRESETS:  # A develop preset may give its name alone.
        kelvin, tint = PRESETS[mode]
    if not (1500 <= kelvin <= _KELVINS[1] and _TINTS[0] <= tint <= _TINTS[1]):
        return None
    numbers = round(kelvin), round(tint)
    return Setting(numbers, is_marked=mark == "{} {}".format(*numbers))


def _settings_in(xmp: Xmp) -> Settings:
    return {name: xmp[CRS + name] for name in _SETTINGS}


def setting_in(content: bytes) -> Setting | None:
    return setting_of(_settings_in(xmp := Xmp(content)), xmp[f"{WBAPP}Wrote"])


def is_for(content: bytes, suffix: str) -> bool:
    """Two RAW files may have one name, and then a sidecar says whose it is."""
    owner = Xmp(content)[f"{PHOTOSHOP}SidecarForExtension"]
    return not owner or owner.upper() == suffix[1:].upper()


def exposure_name(settings: Settings) -> str:
    is_old = float(settings.get("ProcessVersion") or _PROCESS_VERSION_5) < _PROCESS_OF_2012
    return "Exposure" if is_old else "Exposure2012"


def exposure_of(settings: Settings) -> float:
    return float(settings.get(exposure_name(settings)) or 0)


def exposure_in(content: bytes, balance: Balance) -> float:
    return exposure_of(_settings_in(Xmp(content)))


def begin_settings(xmp: Description) -> None:
    if not any(name.startswith(CRS) for name in xmp.names()):
        # Settings that name no process may be taken for those of 2003, from before there were any.
        xmp[f"{CRS}Version"] = xmp[f"{CRS}ProcessVersion"] = _PROCESS_VERSION_5
    xmp[f"{CRS}HasSettings"] = "True"


def put_exposure(xmp: Description, stops: float) -> None:
    begin_settings(xmp)
    xmp[CRS + exposure_name(_settings_in(xmp))] = f"{stops:+.2f}" if stops else "0.00"


def merge(existing: bytes | None, balance: Balance) -> bytes:
    xmp, extension = Description(existing), balance.photo.suffix[1:].upper()
    owner = xmp[f"{PHOTOSHOP}SidecarForExtension"] or extension
    if owner.upper() != extension:
        raise UserError(f"it belongs to the {owner} file of the same name")
    if not balance.keeps_theirs:
        kelvin, tint = temperature_and_tint(balance.light, camera_for(balance.facts))
        xmp[f"{PHOTOSHOP}SidecarForExtension"] = owner
        begin_settings(xmp)
        xmp[f"{CRS}WhiteBalance"] = "Custom"
        xmp[f"{CRS}Temperature"] = kelvin
        xmp[f"{CRS}Tint"] = f"{tint:+d}" if tint else "0"
        xmp[f"{WBAPP}Wrote"] = f"{kelvin} {tint}"
    if balance.exposure is not None:
        put_exposure(xmp, balance.exposure)
    xmp.flag(FLAG_LABEL) if balance.flagged else xmp.unflag()
    return xmp.to_bytes()
