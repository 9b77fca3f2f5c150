"""What a rendered file's metadata says of where it comes from."""

import re

import exiv2

from wbapp.metadata.exif import exif_text
from wbapp.photos.photo import Facts

_EDITOR = re.compile(
    r"photoshop|lightroom|adobe|capture|darktable|rawtherapee|gimp|dxo|affinity|luminar|snapseed"
    r"|efex|digital photo professional|nx studio|imaging edge|silkypix|picasa|digikam|aperture"
    r"|pixelmator|photomator|paint|on1|acdsee|vsco|instagram|photos|topaz|exposure x|wbapp",
    re.IGNORECASE,
)
_WRITTEN_BY_EDITORS = "Xmp.crs.", "Xmp.darktable.", "Xmp.xmpMM.History"
_SCREENSHOT = re.compile(r"screen ?shot", re.IGNORECASE)
_NAMES_OF_PROGRAMS = "Exif.Image.Software", "Exif.Image.ProcessingSoftware", "Xmp.xmp.CreatorTool"


def _texts(image: exiv2.Image, *keys: str) -> list[str]:
    xmp = [each.toString() for each in image.xmpData() if each.key() in keys]
    return [*xmp, *(exif_text(image, key) for key in keys if key.startswith("Exif"))]


def was_edited(image: exiv2.Image) -> bool:
    is_named = any(map(_EDITOR.search, _texts(image, *_NAMES_OF_PROGRAMS)))
    return is_named or any(each.key().startswith(_WRITTEN_BY_EDITORS) for each in image.xmpData())


def is_from_camera(image: exiv2.Image | None, facts: Facts) -> bool:
    """Say if it states its make, time and exposure, and has no editor's mark."""
    is_described = facts.maker and facts.taken is not None and facts.shutter
    return bool(image and is_described and not was_edited(image))


def says_screenshot(image: exiv2.Image | None) -> bool:
    """Apple's systems say so in a comment, and some others' tools name themselves."""
    comments = "Exif.Photo.UserComment", "Xmp.exif.UserComment", "Exif.Image.ImageDescription"
    return bool(
        image and any(map(_SCREENSHOT.search, _texts(image, *comments, *_NAMES_OF_PROGRAMS)))
    )
