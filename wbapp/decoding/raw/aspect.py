"""A camera set to 1:1 or 16:9 stores its whole frame and notes the crop, which rawpy omits."""

import struct
from contextlib import suppress
from typing import NamedTuple

import exiv2

from wbapp.metadata.exif import exif_values

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

_OFFERED = 1, 7 / 6, 6 / 5, 5 / 4, 4 / 3, 7 / 5, 3 / 2, 16 / 9, 17 / 6, 65 / 24, 4 / 5, 3 / 4
_ALIKE = 0.02
_PENTAX = {"0": 4 / 3, "1": 3 / 2, "2": 16 / 9, "3": 1.0}
_FUJIFILMS_DIRECTORY_AT, _FUJIFILMS_ASPECT = 92, 0x115


class AspectCrop(NamedTuple):
    ratio: float | None = None
    """Width over height, of a crop about the middle."""
    shares: tuple[float, ...] | None = None
    """A DNG's, which may lie anywhere: its top, left, bottom and right."""

    def within(self, box: Box) -> Box:
        left, top, right, bottom = box
        width, height = right - left, bottom - top
        shares = self.shares
        if self.ratio and abs((wider := self.ratio * height / width) - 1) > _ALIKE:
            down, across = min(1 / wider, 1) / 2, min(wider, 1) / 2
            shares = 0.5 - down, 0.5 - across, 0.5 + down, 0.5 + across
        if not shares:
            return box
        # Whole cells of the mosaic, so that a half-size picture shows the same part.
        y, x = 2 * round(shares[0] * height / 2), 2 * round(shares[1] * width / 2)
        rows, columns = (
            round((shares[2] - shares[0]) * height),
            round((shares[3] - shares[1]) * width),
        )
        if min(rows, columns) < 16:
            return box
        return left + x, top + y, min(left + x + columns, right), min(top + y + rows, bottom)


def makers_aspect(content: bytes, metadata: exiv2.Image | None) -> AspectCrop:
    with suppress(ArithmeticError, ValueError, struct.error):
        ratio = _fujifilms(content) if content.startswith(b"FUJIFILM") else _in_maker_note(metadata)
        return AspectCrop(next((each for each in _OFFERED if abs(ratio / each - 1) < 0.01), None))
    return AspectCrop()


def _in_maker_note(metadata: exiv2.Image | None) -> float:
    def numbers(tag: str, *groups: str) -> list[int]:
        found = (exif_values(metadata, group).get(tag) for group in groups)
        return list(map(int, next(filter(None, found), "").split()))

    maker = exif_values(metadata, "Image").get("0x010f", "").upper()
    if maker.startswith("CANON"):
        _, width, height, *_ = numbers("0x009a", "Canon")  # AspectInfo
    elif maker.startswith("SONY"):
        height, width = numbers("0xb02b", "Sony1", "Sony2")  # FullImageSize
    elif maker.startswith(("OLYMPUS", "OM ")):
        left, top, right, bottom = numbers("0x1113", "OlympusIp")  # AspectFrame
        width, height = right - left + 1, bottom - top + 1
    else:
        is_pentax = maker.startswith(("PENTAX", "RICOH"))
        return _PENTAX.get(exif_values(metadata, "Pentax").get("0x0080", ""), 0) if is_pentax else 0
    return width / height if min(width, height) > 1 else 0


def _fujifilms(content: bytes) -> float:
    height, width = struct.unpack_from(">2H", fujifilms_tag(content, _FUJIFILMS_ASPECT))
    return width / height


def fujifilms_tag(content: bytes, wanted: int) -> bytes:
    """Return a value of a RAF's own header, or nothing. Raises struct.error if that is damaged."""
    (offset,) = struct.unpack_from(">I", content, _FUJIFILMS_DIRECTORY_AT)
    (count,), offset = struct.unpack_from(">I", content, offset), offset + 4
    for _ in range(min(count, 255)):
        tag, length = struct.unpack_from(">2H", content, offset)
        if tag == wanted:
            return content[offset + 4 : offset + 4 + length]
        offset += 4 + length
    return b""
