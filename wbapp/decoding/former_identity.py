"""How versions 1.0 to 1.2 told photos apart. Their edits and exports are found by these keys."""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO, NamedTuple

import tifffile

from wbapp.decoding.identity import read_samples, signature

_START_OF_SCAN = 0xDA


class FormerIdentity(NamedTuple):
    content: str
    """The key of version 1 of the edits."""
    photo: str
    """The key of version 2."""
    file: str


def identify_as_formerly(path: Path) -> FormerIdentity:
    size, modified, _ = signature(path)
    with path.open("rb") as file:
        head = file.read(2**14)
        file.seek(size // 2)
        content = hashlib.sha256(b"%d" % size + head + file.read(2**14)).hexdigest()
        try:
            parts = _picture_parts(file, head, size)
        except Exception:  # tifffile has many types for a damaged file.
            parts = []
        photo = _sampled(file, parts or [(0, size)])
        file.seek(0)
        ends = file.read(2**17)
        file.seek(max(size - 2**13, 0))
        whole = hashlib.sha256(ascii((content, photo, modified)).encode() + ends + file.read())
    return FormerIdentity(content, photo, whole.hexdigest()[:32])


def _sampled(file: BinaryIO, parts: list[tuple[int, int]]) -> str:
    total = sum(length for _, length in parts)
    digest = hashlib.sha256(b"%d" % total)
    if total > 2**20:
        digest.update(b"".join(read_samples(file, parts)))
    else:
        for offset, length in parts:
            file.seek(offset)
            digest.update(file.read(length))
    return digest.hexdigest()[:32]


def _picture_parts(file: BinaryIO, head: bytes, size: int) -> list[tuple[int, int]]:
    if head.startswith(b"\xff\xd8"):
        return _jpeg_scan(file, size)
    if head.startswith(b"\x89PNG"):
        return _png_data(file)
    if head[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        file.seek(0)
        first = tifffile.TiffFile(file).pages.first
        pages = [first, *(page.aspage() for page in first.pages or ())]
        largest = max(pages, key=lambda page: sum(page.databytecounts))
        if size / 4 < sum(largest.databytecounts) <= size:
            return list(zip(largest.dataoffsets, largest.databytecounts, strict=True))
    return []


def _jpeg_scan(file: BinaryIO, size: int) -> list[tuple[int, int]]:
    file.seek(2)
    while len(marker := file.read(4)) == 4 and marker[0] == 0xFF:
        if marker[1] == _START_OF_SCAN:
            return [(file.tell(), size - file.tell())]
        file.seek(max(int.from_bytes(marker[2:]) - 2, 0), os.SEEK_CUR)
    return []


def _png_data(file: BinaryIO) -> list[tuple[int, int]]:
    parts = []
    file.seek(8)
    while len(chunk := file.read(8)) == 8 and chunk[4:].isalpha():
        length = int.from_bytes(chunk[:4])
        if chunk[4:] == b"IDAT":
            parts.append((file.tell(), length))
        file.seek(length + 4, os.SEEK_CUR)
    return parts
