"""To protect highlights, a camera exposes its RAW less than it says, and brightens its JPEG."""

import struct
from contextlib import suppress

import exiv2

from wbapp.decoding.raw.aspect import fujifilms_tag
from wbapp.metadata.exif import exif_text

_FUJIFILMS_BIAS, _BIAS_AT_DR100 = 0x9650, -0.72
_FUJIFILMS_RANGES = {"100": 0.0, "200": 1.0, "400": 2.0, "800": 3.0}
# Normal, High, and the five kinds of Extra High. Auto does not say what it chose.
_NIKONS_D_LIGHTING = {"3": 0.33, "5": 0.66, "7": 1.0, "8": 1.1, "9": 1.2, "10": 1.3, "11": 1.33}
_MOST_STOPS = 3.0


def stops_held_back(content: bytes, metadata: exiv2.Image | None) -> float:
    """For a maker's own format. A DNG states them in its baseline exposure."""
    if content.startswith(b"FUJIFILM"):
        names = "DevelopmentDynamicRange", "AutoDynamicRange"
        stated = exif_text(metadata, *(f"Exif.Fujifilm.{name}" for name in names))
        return _FUJIFILMS_RANGES[stated] if stated in _FUJIFILMS_RANGES else _from_bias(content)
    is_canons_on = exif_text(metadata, "Exif.CanonLiOp.HighlightTonePriority") in ("1", "2")
    is_pentaxs_on = exif_text(metadata, "Exif.Pentax.DynamicRangeExpansion").startswith("1")
    nikons = _NIKONS_D_LIGHTING.get(exif_text(metadata, "Exif.Nikon3.ActiveDLighting"), 0.0)
    return 1.0 if is_canons_on or is_pentaxs_on else nikons


def _from_bias(content: bytes) -> float:
    """Each model has a bias of its own even at DR100, so only whole stops beyond that count."""
    with suppress(struct.error, ZeroDivisionError):
        numerator, denominator = struct.unpack(">2h", fujifilms_tag(content, _FUJIFILMS_BIAS))
        return min(max(round(_BIAS_AT_DR100 - numerator / denominator), 0.0), _MOST_STOPS)
    return 0.0
