"""Where in a file its image data lies. Programs that rewrite metadata copy that part as it is.

The decoders' libraries do not say, and a folder of thousands is to open without decoding any.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from wbapp.decoding.boxes import boxes, image_items

Span = tuple[int, int]
"""An offset and a length."""
_Directory = dict[int, tuple[int, ...]]

_START_OF_SCAN, _APP2, _END_OF_PICTURE = 0xDA, 0xE2, b"\xff\xd9"
_MOST_PADDING, _BLOCK = 2**12, 2**20
_COMPRESSION, _PHOTOMETRIC, _SUB_DIRECTORIES, _PANASONIC_DATA = 259, 262, 330, 0x118
_STRIPS, _TILES = (273, 279), (324, 325)
_PICTURE_LIST, _MOSAIC, _BIG_TIFF, _CIFF_RAW_DATA = 0xB002, 32803, 43, 0x2005
_WANTED_TAGS = {
    *(_COMPRESSION, _PHOTOMETRIC, _SUB_DIRECTORIES, _PANASONIC_DATA, _PICTURE_LIST),
    *_STRIPS,
    *_TILES,
}
_NUMBER_FORMATS = {3: "H", 4: "I", 7: "B", 13: "I", 16: "Q", 18: "Q"}
_MOST_DIRECTORIES, _MOST_VALUES = 16, 2**20
_SMALLEST_SHARE = 0.25
"""Of the file. Some makers' RAW files list only a thumbnail, which may be blank."""


class PictureData(NamedTuple):
    spans: list[Span]
    is_plain: bool = False
    """It is neither compressed nor a sensor's, so two photos may differ in one spot alone."""


def find_picture_data(file: BinaryIO, size: int) -> PictureData | None:
    """Return None for a format that is not known. A damaged file may raise."""
    head = _read(file, 0, 16)
    if head.startswith(b"\xff\xd8"):
        data = PictureData(_jpeg_scans(file, size))
    elif head.startswith(b"\x89PNG"):
        data = PictureData(list(_png_chunks(file)))
    elif head.startswith(b"RIFF"):
        data = PictureData(list(_webp_chunks(file)))
    elif head[4:8] in (b"ftyp", b"JXL "):
        data = PictureData(_boxed(file, size, is_canon=head[8:12] == b"crx "))
    elif head.startswith(b"FUJIFILM"):
        data = PictureData([struct.unpack(">II", _read(file, 100, 8))])
    elif head.startswith(b"\0MRM"):
        start = 8 + int.from_bytes(head[4:8])
        data = PictureData([(start, size - start)])
    elif head[6:14] == b"HEAPCCDR":
        data = PictureData(_ciff_raw_data(file, size))
    elif head[:2] in (b"II", b"MM"):
        data = _tiff_data(file, size)
    else:
        return None
    total = sum(length for _, length in data.spans)
    fits = all(0 <= start <= start + length <= size for start, length in data.spans)
    return data if fits and 0 < total <= size else None


def _read(file: BinaryIO, offset: int, length: int) -> bytes:
    if not 0 <= offset < 2**48:
        raise ValueError("an offset is out of range")
    file.seek(offset)
    return file.read(length)


def _jpeg_scans(file: BinaryIO, size: int) -> list[Span]:
    """Previews and videos follow the picture, and some programs drop them."""
    offset, limit = 2, size
    while (marker := _read(file, offset, 8))[0] == 0xFF:
        if marker[1] == _START_OF_SCAN:
            return [(offset, _jpeg_end(file, offset, limit) - offset)]
        if marker[1] == _APP2 and marker[4:] == b"MPF\0":
            limit = min(_second_picture(file, offset + 8) or size, size)
        offset += 1 if marker[1] == 0xFF else 2 + int.from_bytes(marker[2:4])
    return []


def _second_picture(file: BinaryIO, base: int) -> int | None:
    """Return its offset, from the list of CIPA's multi-picture format."""
    listed = bytes(next(_directories(file, base)).get(_PICTURE_LIST, ()))
    if len(listed) < 32:
        return None
    is_little = _read(file, base, 2) == b"II"
    return base + int.from_bytes(listed[24:28], "little" if is_little else "big")


def _jpeg_end(file: BinaryIO, start: int, limit: int) -> int:
    """The end is nearly always just before the limit, which saves reading the whole picture."""
    near = max(limit - _MOST_PADDING, start)
    last = _read(file, near, max(limit - near, 0))
    if last.rstrip(b"\0\xff").endswith(_END_OF_PICTURE):
        return near + last.index(_END_OF_PICTURE)
    while len(block := _read(file, start, _BLOCK + 1)) > 1:
        if (found := block.find(_END_OF_PICTURE)) >= 0:
            return start + found
        start += len(block) - 1
    return start + len(block)


def _png_chunks(file: BinaryIO) -> Iterator[Span]:
    offset = 8
    while len(chunk := _read(file, offset, 8)) == 8 and chunk[4:].isalpha():
        length = int.from_bytes(chunk[:4])
        if chunk[4:] in (b"IHDR", b"PLTE", b"IDAT"):
            yield offset + 8, length
        offset += 12 + length


def _webp_chunks(file: BinaryIO) -> Iterator[Span]:
    offset = 12
    while len(chunk := _read(file, offset, 8)) == 8 and chunk[:3].isalnum():
        length = int.from_bytes(chunk[4:], "little")
        if chunk[:4] in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            yield offset + 8, length
        offset += 8 + length + length % 2


def _boxed(file: BinaryIO, size: int, *, is_canon: bool) -> list[Span]:
    found = list(boxes(file, 0, size))
    if not is_canon and (meta := next((box for box in found if box.kind == b"meta"), None)):
        return image_items(file, meta)
    # A part of a JPEG XL stream begins with its number.
    skipped = {b"mdat": 0, b"jxlc": 0, b"jxlp": 4}
    starts = [(box.start + skipped[box.kind], box.end) for box in found if box.kind in skipped]
    return [(start, end - start) for start, end in starts]


def _ciff_raw_data(file: BinaryIO, size: int) -> list[Span]:
    """Canon's CRW is one heap, whose last four bytes say where its table is."""
    (heap,) = struct.unpack("<I", _read(file, 2, 4))
    (table,) = struct.unpack("<I", _read(file, size - 4, 4))
    (count,) = struct.unpack("<H", _read(file, heap + table, 2))
    rows = struct.iter_unpack("<HII", _read(file, heap + table + 2, 10 * count))
    return [(heap + offset, length) for tag, length, offset in rows if tag == _CIFF_RAW_DATA]


def _tiff_data(file: BinaryIO, size: int) -> PictureData:
    """Most RAW files are TIFFs, though Panasonic's and Olympus's begin otherwise."""
    directories = list(_directories(file, 0))
    if _read(file, 0, 4) == b"IIU\0":
        (start,) = directories[0].get(_PANASONIC_DATA) or directories[0][_STRIPS[0]]
        return PictureData([(start, size - start)])

    def spans(tags: _Directory) -> list[Span]:
        offsets, lengths = _TILES if _TILES[0] in tags else _STRIPS
        return list(zip(tags.get(offsets, ()), tags.get(lengths, ()), strict=False))

    def total(tags: _Directory) -> int:
        return sum(length for _, length in spans(tags))

    largest = max(directories, key=total)
    is_mosaic = largest.get(_PHOTOMETRIC) == (_MOSAIC,)
    is_small = total(largest) < _SMALLEST_SHARE * size and size > _BLOCK
    # In a RAW file that is only a preview. In a TIFF, the rest is an editor's layers.
    if is_small and not is_mosaic and not str(file.name).lower().endswith((".tif", ".tiff")):
        return PictureData([])
    return PictureData(spans(largest), largest.get(_COMPRESSION, (1,)) == (1,) and not is_mosaic)


def _directories(file: BinaryIO, base: int) -> Iterator[_Directory]:
    """Yield the wanted tags of each of a TIFF's images. Its offsets count from `base`."""
    order = "<" if _read(file, base, 2) == b"II" else ">"

    def numbers(offset: int, form: str) -> tuple[int, ...]:
        return struct.unpack(order + form, _read(file, offset, struct.calcsize(order + form)))

    is_big = numbers(base + 2, "H") == (_BIG_TIFF,)
    word, width = ("Q", 8) if is_big else ("I", 4)
    waiting = list(numbers(base + width, word))
    for _ in range(_MOST_DIRECTORIES):
        if not waiting:
            return
        start = base + waiting.pop(0)
        (count,) = numbers(start, "Q" if is_big else "H")
        row, tags = start + (8 if is_big else 2), {}
        for _ in range(count):
            tag, kind, length, pointer = numbers(row, f"HH2{word}")
            if tag in _WANTED_TAGS and kind in _NUMBER_FORMATS and length <= _MOST_VALUES:
                form = f"{length}{_NUMBER_FORMATS[kind]}"
                lies_in_row = struct.calcsize(order + form) <= width
                tags[tag] = numbers(row + 4 + width if lies_in_row else base + pointer, form)
            row += 4 + 2 * width
        yield tags
        waiting += [each for each in (*tags.get(_SUB_DIRECTORIES, ()), *numbers(row, word)) if each]
