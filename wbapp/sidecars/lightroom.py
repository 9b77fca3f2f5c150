"""Lightroom and Camera Raw."""

from wbapp.colour.temperature import light_to_mired
from wbapp.errors import UserError
from wbapp.metadata.descriptions import Description
from wbapp.metadata.xmp import WBAPP, namespace
from wbapp.sidecars.adobe_profiles import as_adobe_has_it
from wbapp.sidecars.balance import FLAG_LABEL, Balance, NoSidecarError, check_range

CRS = namespace("crs", "http://ns.adobe.com/camera-raw-settings/1.0/")
_PHOTOSHOP = namespace("photoshop", "http://ns.adobe.com/photoshop/1.0/")
_PROCESS_VERSION_5 = "11.0"


def sidecar_name(balance: Balance) -> str:
    if balance.rendered or balance.photo.suffix.lower() == ".dng":
        raise NoSidecarError("Lightroom reads no sidecar for this kind of file")
    return f"{balance.photo.stem}.xmp"


def merge(existing: bytes | None, balance: Balance) -> bytes:
    mired, tint = light_to_mired(balance.light, as_adobe_has_it(balance.camera, balance.facts))
    kelvin = 1e6 / max(mired, 1)
    check_range("Lightroom", "temperature", round(kelvin), 2000, 50_000)
    check_range("Lightroom", "tint", round(tint), -150, 150)
    xmp, extension = Description(existing), balance.photo.suffix[1:].upper()
    owner = xmp[f"{_PHOTOSHOP}SidecarForExtension"] or extension
    if owner.upper() != extension:
        raise UserError(f"it belongs to the {owner} file of the same name")
    xmp[f"{_PHOTOSHOP}SidecarForExtension"] = owner
    if not any(name.startswith(CRS) for name in xmp.names()):
        # Settings that name no process may be taken for those of 2003, from before there were any.
        xmp[f"{CRS}Version"] = xmp[f"{CRS}ProcessVersion"] = _PROCESS_VERSION_5
    xmp[f"{CRS}WhiteBalance"] = "Custom"
    xmp[f"{CRS}Temperature"] = round(kelvin)
    xmp[f"{CRS}Tint"] = f"{round(tint):+d}" if round(tint) else "0"
    xmp[f"{WBAPP}Wrote"] = f"{round(kelvin)} {round(tint)}"  # So that no look is learned from it.
    xmp[f"{CRS}HasSettings"] = "True"
    xmp.flag(FLAG_LABEL) if balance.flagged else xmp.unflag()
    return xmp.to_bytes()
