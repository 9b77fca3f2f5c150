"""The boxes that HEIC, AVIF, CR3 and JPEG XL files are made of (ISO 14496-12)."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_METADATA_ITEMS = b"Exif", b"mime", b"uri "
_ORIENTATION_OF_QUARTER_TURNS = 1, 8, 3, 6
_VERSION_AND_FLAGS = 4


class Box(NamedTuple):
    kind: bytes
    start: int
    """Of its content."""
    end: int


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    while start + 8 <= end:
        file.seek(start)
        length, kind = _number(file, 4), file.read(4)
        if length == 1:
            length = _number(file, 8)
        if not kind.replace(b" ", b"").isalnum() or 0 < length < 8:
            return  # Some phones append data of their own.
        box = Box(kind, file.tell(), start + length if length else end)
        yield box
        start = box.end


def image_items(file: BinaryIO, meta: Box) -> list[tuple[int, int]]:
    """Return the offset and length of each piece of a HEIF's pictures, without its metadata."""
    inside = {box.kind: box for box in boxes(file, meta.start + _VERSION_AND_FLAGS, meta.end)}
    kinds, extents = _item_kinds(file, inside[b"iinf"]), _item_extents(file, inside[b"iloc"])
    pictures = [item for item in sorted(extents) if kinds[item] not in _METADATA_ITEMS]
    return [extent for item in pictures for extent in extents[item]]


def heif_orientation(content: bytes) -> int:
    """Return how a HEIF says that it is to be turned, as an EXIF orientation."""
    file = io.BytesIO(content)
    box = Box(b"", 0, len(content))
    for kind in (b"meta", b"iprp", b"ipco", b"irot"):
        start = box.start + (_VERSION_AND_FLAGS if box.kind == b"meta" else 0)
        if not (found := [each for each in boxes(file, start, box.end) if each.kind == kind]):
            return 1
        box = found[0]
    return _ORIENTATION_OF_QUARTER_TURNS[content[box.start] % 4]


def _number(file: BinaryIO, size: int) -> int:
    if len(digits := file.read(size)) < size:
        raise ValueError("the box is cut short")
    return int.from_bytes(digits)


def _version(file: BinaryIO, box: Box) -> int:
    file.seek(box.start)
    return _number(file, _VERSION_AND_FLAGS) >> 24


def _item_kinds(file: BinaryIO, listing: Box) -> dict[int, bytes]:
    count_size = 4 if _version(file, listing) else 2
    kinds = {}
    for box in boxes(file, file.tell() + count_size, listing.end):
        item = _number(file, 4 if _version(file, box) > 2 else 2)
        _protection = file.read(2)
        kinds[item] = file.read(4)
    return kinds


def _item_extents(file: BinaryIO, table: Box) -> dict[int, list[tuple[int, int]]]:
    version = _version(file, table)
    offset_size, length_size = divmod(_number(file, 1), 16)
    base_size, index_size = divmod(_number(file, 1), 16)
    if not length_size:
        raise ValueError("its items have no lengths")
    item_size, extents = 4 if version == 2 else 2, {}
    for _ in range(_number(file, item_size)):
        item = _number(file, item_size)
        lies_in_the_header = version > 0 and _number(file, 2) % 16 > 0
        _reference, base = _number(file, 2), _number(file, base_size)
        own = []
        for _ in range(_number(file, 2)):
            _index = _number(file, index_size if version else 0)
            own.append((base + _number(file, offset_size), _number(file, length_size)))
        if not lies_in_the_header:  # As the layout of a grid of tiles does.
            extents[item] = own
    return extents
