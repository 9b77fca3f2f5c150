"""Whether a camera's picture style was in colour, as its maker notes say."""

import re

import exiv2

from wbapp.metadata.exif import described
from wbapp.metadata.provenance import was_edited

_STYLE_TAGS = (
    *("CanonPr.PictureStyle", "CanonCs.PhotoEffect", "NikonPc.Base", "Nikon3.ColorMode"),
    *("Sony1.CreativeStyle", "Sony2.CreativeStyle", "Sony1.ColorMode", "Sony2.ColorMode"),
    *("Sony1.PictureEffect", "Sony2.PictureEffect", "Fujifilm.Color", "OlympusCs.PictureMode"),
    *("Panasonic.ColorEffect", "Panasonic.PhotoStyle", "Pentax.ImageTone"),
)
_MONOCHROME = re.compile(r"mono|sepia|acros|black (and|&) white|b ?[&/] ?w", re.IGNORECASE)
_UNKNOWN = re.compile(r"^$|^\(|user|custom|^pc|^off$|^n/a$|^none$", re.IGNORECASE)
"""A user's own style may be of either kind. Exiv2 puts a number that it cannot name in brackets."""


def shot_in_colour(image: exiv2.Image | None) -> bool | None:
    """Return None if the file does not say, or if an editor has had it since."""
    if image is None or was_edited(image):
        return None
    styles = [_in_words(image, f"Exif.{tag}") for tag in _STYLE_TAGS]
    if any(map(_MONOCHROME.search, styles)):
        return False
    return None if all(map(_UNKNOWN.search, styles)) else True


def _in_words(image: exiv2.Image, key: str) -> str:
    # Looking up a key that is absent would add it.
    return described(image, lambda exif: exif[key] if key in exif else None)  # noqa: SIM401
