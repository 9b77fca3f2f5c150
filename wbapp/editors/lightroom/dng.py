"""Lightroom takes a DNG's settings from the file itself, so those go into a copy."""

from pathlib import Path

import exiv2

from wbapp.editors.lightroom.sidecar import CRS, put_exposure
from wbapp.errors import UserError, describe
from wbapp.metadata.descriptions import Description
from wbapp.metadata.stamps import sealed
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import Target


def balanced_dng(source: Path, edit: Edit, target: Target) -> bytearray:
    """Return a copy of a DNG whose as-shot white balance is the edit's light."""
    light = edit.light
    try:
        image = exiv2.ImageFactory.open(source.read_bytes())
        image.readMetadata()
        exif, xmp = image.exifData(), Description(image.xmpPacket().rstrip("\0").encode())
        if "Exif.Image.AsShotWhiteXY" in exif:  # The specification allows one of the two only.
            del exif["Exif.Image.AsShotWhiteXY"]
        neutral = [(round(1e6 * value / max(light)), 10**6) for value in light]
        exif["Exif.Image.AsShotNeutral"] = exiv2.URationalValue(neutral)
        if xmp[f"{CRS}WhiteBalance"]:
            xmp[f"{CRS}WhiteBalance"] = "As Shot"
        if edit.exposure:
            put_exposure(xmp, edit.exposure)
        xmp.flag(target.label) if target.label else xmp.unflag()
        xmp.stamp(target.stamp)
        xmp.put_into(image)
        image.writeMetadata()
    except exiv2.Exiv2Error as error:
        raise UserError(f"could not copy it: {describe(error)}") from error
    return sealed(image.data())
