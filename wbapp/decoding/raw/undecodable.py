"""Kinds of RAW file that are sound, and that LibRaw cannot decode."""

import io
from contextlib import suppress

import tifffile

from wbapp.decoding.completeness import raw_page
from wbapp.errors import PhotoError

_NIKONS, _SONYS_NEWEST = 34713, 32766
_JPEG_XS = b"\xff\x10\xff\x50"
_WAY_ROUND = "convert it with Adobe's free DNG Converter, or set the camera to"


def refuse_undecodable(content: bytes) -> None:
    """On some bodies LibRaw would take such data for the ordinary kind, and make noise of it."""
    page = None
    with suppress(Exception):  # It is no TIFF, or such a one that only LibRaw reads it.
        page = raw_page(tifffile.TiffFile(io.BytesIO(content)))
    if not (page and page.dataoffsets):
        return
    if page.compression == _NIKONS and content.startswith(_JPEG_XS, page.dataoffsets[0]):
        raise PhotoError(
            f"Nikon's High Efficiency compression cannot be decoded; {_WAY_ROUND} Lossless "
            "compression"
        )
    if page.compression == _SONYS_NEWEST:
        raise PhotoError(
            f"Sony's newest RAW compression, as the A7 V has it, cannot be decoded; {_WAY_ROUND} "
            "Lossless Compressed"
        )
