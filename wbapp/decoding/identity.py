"""Tells photos apart without decoding them."""

import hashlib
import stat
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from wbapp.decoding.picture_data import PictureData, Span, find_picture_data
from wbapp.errors import PhotoError
from wbapp.system.disk import change_time

_SAMPLE_BYTES, _SAMPLES = 2**13, 6
_READ_WHOLE_BYTES = 2**20
_FLAT = 0.25
"""Data that compresses to this share is a plain background, which other photos may have too."""
_HEAD_BYTES = 2**17


@dataclass(frozen=True)
class Identity:
    picture: str
    """Of its image data: the same after a move, a copy, a new name or any change of metadata."""
    file: str
    """Differs once anything in the file is changed."""
    signature: tuple[int, ...]


def signature(path: Path) -> tuple[int, ...]:
    """Return what the file system says of a file, which any writing to it changes."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise PhotoError("not a file")
    return status.st_size, status.st_mtime_ns, change_time(path, status)


def identify(path: Path) -> Identity:
    size, modified, _ = signed = signature(path)
    with path.open("rb") as file:
        try:
            data = find_picture_data(file, size)
        except (LookupError, OverflowError, ValueError, struct.error):
            data = None  # Whatever is wrong with the file is named when it is decoded.
        picture = _digest(file, data or PictureData([(0, size)]))
        # Makers keep their settings at the start, and editors append to the end.
        ends = [(0, _HEAD_BYTES), (max(size - _SAMPLE_BYTES, 0), _SAMPLE_BYTES)]
        whole = hashlib.sha256(ascii((size, modified, picture)).encode())
        for block in _blocks(file, ends):
            whole.update(block)
    return Identity(picture, whole.hexdigest()[:32], signed)


def _digest(file: BinaryIO, data: PictureData) -> str:
    """Samples are enough where a sensor's noise or compression makes every photo's differ."""
    total = sum(length for _, length in data.spans)
    digest = hashlib.sha256(b"%d" % total)
    if total > _READ_WHOLE_BYTES and not data.is_plain:
        samples = read_samples(file, data.spans)
        if all(len(zlib.compress(each, 1)) > _FLAT * len(each) for each in samples):
            digest.update(b"".join(samples))
            return digest.hexdigest()[:32]
    for block in _blocks(file, data.spans):
        digest.update(block)
    return digest.hexdigest()[:32]


def read_samples(file: BinaryIO, spans: list[Span]) -> list[bytes]:
    """Return evenly spaced stretches of what the spans hold, from its start to its end."""
    total = sum(length for _, length in spans)
    starts = [(total - _SAMPLE_BYTES) * index // (_SAMPLES - 1) for index in range(_SAMPLES)]
    return [b"".join(_blocks(file, _within(spans, start, _SAMPLE_BYTES))) for start in starts]


def _within(spans: list[Span], start: int, wanted: int) -> list[Span]:
    """Return where a stretch of the spans' joined data lies in the file."""
    found, passed = [], 0
    for offset, length in spans:
        first, last = max(start - passed, 0), min(start + wanted - passed, length)
        if first < last:
            found.append((offset + first, last - first))
        passed += length
    return found


def _blocks(file: BinaryIO, spans: list[Span]) -> Iterator[bytes]:
    for offset, length in spans:
        file.seek(offset)
        while length > 0 and (block := file.read(min(length, _READ_WHOLE_BYTES))):
            length -= len(block)
            yield block
