"""Tells photos apart without decoding them."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import tifffile

from wbapp.errors import PhotoError

_BLOCK, _BLOCKS, _SMALL = 2**13, 6, 2**20
_START_OF_SCAN = 0xDA


@dataclass(frozen=True)
class Identity:
    photo: str
    """The same after a move, a copy or a new name and, if `ignores_metadata`, a new rating."""
    ignores_metadata: bool
    content: str
    """Of the file's size, head and middle: what version 1 of the edits went by."""
    file: str
    """Differs once anything in the file is changed."""
    signature: tuple[int, ...]


def signature(path: Path) -> tuple[int, ...]:
    """Return what the file system says of a file, which any writing to it changes."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError("not a file")
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def identify(path: Path) -> Identity:
    size, modified, _ = signed = signature(path)
    with path.open("rb") as file:
        head = file.read(2**14)
        file.seek(size // 2)
        content = hashlib.sha256(b"%d" % size + head + file.read(2**14)).hexdigest()
        try:
            parts = _picture_parts(file, head, size)
        except Exception:  # Whatever is wrong with the file is named when it is decoded.
            parts = []
        photo = _sampled(file, parts or [(0, size)])
        file.seek(0)
        # Makers keep their settings in the first few blocks, and editors append to the last.
        ends = file.read(2**17)
        file.seek(max(size - _BLOCK, 0))
        whole = hashlib.sha256(ascii((content, photo, modified)).encode() + ends + file.read())
    return Identity(photo, bool(parts), content, whole.hexdigest()[:32], signed)


def _sampled(file: BinaryIO, parts: list[tuple[int, int]]) -> str:
    """Return a digest of (offset, length) parts: of all their bytes, or of some if many."""
    total = sum(length for _, length in parts)
    wanted, block = [0], total
    if total > _SMALL:
        wanted = [(total - _BLOCK) * index // (_BLOCKS - 1) for index in range(_BLOCKS)]
        block = _BLOCK
    digest, passed = hashlib.sha256(b"%d" % total), 0
    for offset, length in parts:
        for start in wanted:
            first, last = max(start - passed, 0), min(start + block - passed, length)
            if first < last:
                file.seek(offset + first)
                digest.update(file.read(last - first))
        passed += length
    return digest.hexdigest()[:32]


def _picture_parts(file: BinaryIO, head: bytes, size: int) -> list[tuple[int, int]]:
    """Return where the picture's own data lies, in the formats that editors write ratings into."""
    if head.startswith(b"\xff\xd8"):
        return _jpeg_scan(file, size)
    if head.startswith(b"\x89PNG"):
        return _png_data(file)
    if head[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        file.seek(0)
        first = tifffile.TiffFile(file).pages.first
        pages = [first, *(page.aspage() for page in first.pages or ())]
        largest = max(pages, key=lambda page: sum(page.databytecounts))
        # Some makers' RAW files show only a thumbnail here, which may be blank.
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
