"""Finds the files that decoders turn into garbage without a word.

A copy that did not finish is either short or, where the room was reserved first, ends in zeros.
"""

import io
from contextlib import suppress

import exiv2
import numpy as np
import tifffile

from wbapp.decoding.boxes import boxes
from wbapp.errors import PhotoError
from wbapp.metadata.exif import exif_values
from wbapp.metadata.jpeg import picture_end

CUT_SHORT = "the file is cut short or damaged"
ENDS_IN_ZEROS = "the file is cut short: it ends in zeros, as a copy that did not finish does"
# Panasonic packs photosites into blocks of 16 bytes: at most this many, by format number.
_PHOTOSITES_IN_A_BLOCK = {"3": 14, "4": 14, "5": 10, "6": 14, "7": 10}
_ZEROS_THAT_NO_COMPRESSOR_WRITES = 256
_PANASONIC_BLOCK = 0x4000
_MOST_PADDING = 2**18
"""Where a RAW's layout is unknown, fewer zeros than this may be its maker's."""
_RAW_PHOTOMETRICS = (tifffile.PHOTOMETRIC.CFA, tifffile.PHOTOMETRIC.LINEAR_RAW)


def all_pages(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    first = tiff.pages.first
    return [first, *(page.aspage() for page in first.pages or ())]


def raw_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage | None:
    raws = [page for page in all_pages(tiff) if page.photometric in _RAW_PHOTOMETRICS]
    return max(raws, key=lambda page: page.imagewidth * page.imagelength, default=None)


def _written(content: bytes) -> int:
    """Return the length without the zeros at the end."""
    end = len(content)
    while end and not (kept := len(content[max(end - 2**16, 0) : end].rstrip(b"\0"))):
        end = max(end - 2**16, 0)
    return max(end - 2**16, 0) + kept if end else 0


def _check_end(content: bytes, end: int, zeros_allowed: int) -> None:
    if len(content) < end:
        raise PhotoError(CUT_SHORT)
    if end - _written(content) > zeros_allowed:
        raise PhotoError(ENDS_IN_ZEROS)


def _end_of(page: tifffile.TiffPage) -> int:
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
    return max(ends, default=2**62)


def check_raw(content: bytes, photosites: int, metadata: exiv2.Image | None) -> None:
    """Only the raw data counts: some cameras write a preview that runs past the end."""
    if content.startswith(b"IIU\0"):
        tags = exif_values(metadata, "PanasonicRaw")
        if packed := _PHOTOSITES_IN_A_BLOCK.get(tags.get("0x002d", "")):
            end = int(tags.get("0x0118", 0)) + photosites * 16 // packed
            return _check_end(content, end, _PANASONIC_BLOCK)
    page = None
    with suppress(Exception):  # It is no TIFF, or such a one that only LibRaw reads it.
        page = raw_page(tifffile.TiffFile(io.BytesIO(content)))
    if page and page.dataoffsets:
        plain = page.compression == tifffile.COMPRESSION.NONE
        if plain and _written(content) <= min(page.dataoffsets) <= _end_of(page) <= len(content):
            return None  # Nothing but zeros is a black frame, which is said.
        # A sensor's black is never exactly zero for rows on end.
        rows = 8 * sum(page.databytecounts) // page.imagelength
        return _check_end(content, _end_of(page), max(rows, _ZEROS_THAT_NO_COMPRESSOR_WRITES))
    return _check_end(content, len(content), min(_MOST_PADDING, len(content) // 20))


def check_tiff(content: bytes, page: tifffile.TiffPage) -> None:
    end, written = _end_of(page), _written(content)
    if page.compression != tifffile.COMPRESSION.NONE:
        return _check_end(content, end, _ZEROS_THAT_NO_COMPRESSOR_WRITES)
    _check_end(content, end, end)
    # A black border is zeros too, but it begins with a row and not in the middle of one.
    planes = page.samplesperpixel if page.planarconfig == tifffile.PLANARCONFIG.SEPARATE else 1
    row = sum(page.databytecounts) // (page.imagelength * planes)
    start, missing = min(page.dataoffsets), end - written
    if missing > row and written - start > row:
        rest_of_row = -(written - start) % row
        above = np.frombuffer(content, np.uint8, rest_of_row, written - row)
        so_far = np.frombuffer(content, np.uint8, row - rest_of_row, written - row + rest_of_row)
        if rest_of_row > 16 and min((above > 0).mean(), (so_far > 0).mean()) > 0.9:
            raise PhotoError(ENDS_IN_ZEROS)
    return None


def check_boxes(content: bytes) -> None:
    """For HEIC, AVIF and their kin, whose every box states its length."""
    for box in boxes(io.BytesIO(content), 0, len(content)):
        if box.kind in (b"mdat", b"meta", b"jxlc", b"jxlp"):
            _check_end(content, box.end, _ZEROS_THAT_NO_COMPRESSOR_WRITES)


def check_stream(content: bytes) -> None:
    """For formats that are one compressed stream."""
    if content.startswith(b"RIFF"):
        end = 8 + int.from_bytes(content[4:8], "little")
        _check_end(content, end, _ZEROS_THAT_NO_COMPRESSOR_WRITES)
        return
    if content.startswith(b"\xff\xd8"):
        has_ended = picture_end(content) is not None
    else:
        has_ended = content.endswith(b"IEND\xaeB`\x82", 0, _written(content))
    if not has_ended:
        _check_end(content, len(content), _ZEROS_THAT_NO_COMPRESSOR_WRITES)
