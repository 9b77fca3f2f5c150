"""A JPEG's segments, for what no library does: copying its picture, and XMP of any size."""

import hashlib
import re
import struct
from collections.abc import Iterator
from itertools import takewhile

_APP0, _APP1, _ADOBE, _START_OF_SCAN, _END = 0xE0, 0xE1, 0xEE, 0xDA, 0xD9
_NEXT_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
_EXTENSION_BYTES = 65_000


def _segments(content: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the marker, start and end of each, with a scan's data counted to its header."""
    offset = 2
    while found := _NEXT_MARKER.search(content, offset):
        start, marker = found.start(), found[0][1]
        if marker == _END:
            yield marker, start, start + 2
            return
        offset = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if marker == _START_OF_SCAN:
            following = _NEXT_MARKER.search(content, offset)
            offset = following.start() if following else len(content)
        yield marker, start, offset


def picture_end(content: bytes) -> int | None:
    return next((end for marker, _, end in _segments(content) if marker == _END), None)


def with_its_end(content: bytes) -> bytes:
    """Samsung's panoramas have the phone's trailer where the marker of their end should be."""
    if not (content.startswith(b"\xff\xd8") and content.endswith(b"SEFT")):
        return content
    # The trailer ends in a directory, each of whose entries says how far back its data begins.
    directory = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    entries = content[directory + 12 : -8]
    if not content.startswith(b"SEFH", max(directory, 0)) or len(entries) % 12:
        return content
    furthest = max((back for _, back, _ in struct.iter_unpack("<3I", entries)), default=0)
    picture = content[: max(directory - furthest, 0)]
    return content if picture_end(picture) else picture + b"\xff\xd9"


def segments_named(content: bytes, names: tuple[bytes, ...]) -> bytes:
    metadata = takewhile(lambda each: each[0] != _START_OF_SCAN, _segments(content))
    return b"".join(content[a:b] for _, a, b in metadata if content.startswith(names, a + 4))


def bodies_named(content: bytes, name: bytes) -> list[bytes]:
    """Return what follows the name, in each segment that begins with it."""
    metadata = takewhile(lambda each: each[0] != _START_OF_SCAN, _segments(content))
    return [
        content[a + 4 + len(name) : b] for _, a, b in metadata if content.startswith(name, a + 4)
    ]


def end_of_metadata(content: bytes) -> int:
    return next(start for marker, start, _ in _segments(content) if marker < _APP0)


def with_segments(content: bytes, segments: bytes) -> bytes:
    offset = end_of_metadata(content)
    return content[:offset] + segments + content[offset:]


def segment(marker: int, body: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def app2(body: bytes) -> bytes:
    return segment(0xE2, body)


def bare_picture(content: bytes) -> bytes:
    """Return the compressed picture as it is, with no metadata, further images or video."""
    kept = (
        content[start:end]
        for marker, start, end in _segments(content)
        if marker < _APP0 or marker == _ADOBE or content[start + 4 : start + 9] == b"JFIF\0"
    )
    return b"\xff\xd8" + b"".join(kept)


def extension_name(packet: bytes) -> str:
    """Part 3 of the XMP specification names the overflow by its MD5."""
    return hashlib.md5(packet, usedforsecurity=False).hexdigest().upper()


def extended_xmp(content: bytes, name: str) -> bytes:
    pieces, heading = {}, _EXTENSION + name.encode()
    for marker, start, end in _segments(content):
        if marker == _START_OF_SCAN:
            break
        if marker == _APP1 and content.startswith(heading, start + 4):
            body = content[start + 4 + len(heading) : end]
            pieces[int.from_bytes(body[4:8])] = body[8:]
    return b"".join(pieces[offset] for offset in sorted(pieces))


def with_extended_xmp(content: bytes, packet: bytes) -> bytes:
    heading = _EXTENSION + extension_name(packet).encode() + len(packet).to_bytes(4)
    bodies = (
        heading + offset.to_bytes(4) + packet[offset : offset + _EXTENSION_BYTES]
        for offset in range(0, len(packet), _EXTENSION_BYTES)
    )
    added = b"".join(segment(_APP1, body) for body in bodies)
    offset = next(start for marker, start, _ in _segments(content) if marker not in (_APP0, _APP1))
    return content[:offset] + added + content[offset:]
