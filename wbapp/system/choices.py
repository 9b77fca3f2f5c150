"""What the commands and the window offer alike. It imports nothing, so that `--help` is quick."""

from enum import StrEnum
from typing import Self


class Captioned(StrEnum):
    """Its value is what is typed and stored, and its caption is what the window shows."""

    caption: str

    def __new__(cls, value: str, caption: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.caption = value, caption
        return member

    @classmethod
    def captions(cls) -> dict[str, str]:
        return {member.value: member.caption for member in cls}


class Format(Captioned):
    jpeg = "jpeg", "JPEG"
    tiff = "tiff", "TIFF, 16 bits"
    png = "png", "PNG, 16 bits"
    dng = "dng", "Linear DNG"


class ColourSpace(Captioned):
    auto = "auto", "As the source (sRGB for RAW)"
    srgb = "srgb", "sRGB"
    display_p3 = "display-p3", "Display P3"
    adobe_rgb = "adobe-rgb", "Adobe RGB"
    prophoto = "prophoto", "ProPhoto RGB"


class MixedMode(StrEnum):
    auto = "auto"
    on = "on"
    off = "off"
