"""Lightroom and Camera Raw."""

from wbapp.colour.temperature import light_to_mired
from wbapp.errors import UserError
from wbapp.sidecars.balance import Balance, check_range
from wbapp.sidecars.xmp import Xmp, namespace

_CRS = namespace("crs", "http://ns.adobe.com/camera-raw-settings/1.0/")
_PHOTOSHOP = namespace("photoshop", "http://ns.adobe.com/photoshop/1.0/")


def sidecar_name(balance: Balance) -> str:
    if balance.rendered:
        raise UserError(
            "Lightroom reads no sidecar for this kind of file; export a corrected TIFF instead"
        )
    if balance.photo.suffix.lower() == ".dng":
        raise UserError(
            "Lightroom reads no sidecar for a DNG; write balanced copies instead "
            "(--dng-copies DIR), or export a corrected TIFF"
        )
    return f"{balance.photo.stem}.xmp"


def merge(existing: bytes | None, balance: Balance) -> bytes:
    mired, tint = light_to_mired(balance.light, balance.camera)
    kelvin = 1e6 / max(mired, 1)
    check_range("Lightroom", "temperature", round(kelvin), 2000, 50_000)
    check_range("Lightroom", "tint", round(tint), -150, 150)
    xmp, extension = Xmp(existing), balance.photo.suffix[1:].upper()
    owner = xmp[f"{_PHOTOSHOP}SidecarForExtension"] or extension
    if owner.upper() != extension:
        raise UserError(f"it belongs to the {owner} file of the same name")
    xmp[f"{_PHOTOSHOP}SidecarForExtension"] = owner
    xmp[f"{_CRS}WhiteBalance"] = "Custom"
    xmp[f"{_CRS}Temperature"] = round(kelvin)
    xmp[f"{_CRS}Tint"] = f"{round(tint):+d}" if round(tint) else "0"
    xmp[f"{_CRS}HasSettings"] = "True"
    return xmp.to_bytes()
