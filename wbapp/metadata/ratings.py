"""The stars that a photo was given in the camera or in an editor."""

import re
from contextlib import suppress
from pathlib import Path

from wbapp.metadata.descriptions import sidecar_paths

_HEAD_BYTES = 2**18
"""Cameras and editors write XMP near the start of a file, and a shoot's files are many."""
_STARS = re.compile(rb"(?:(?:xmp|xap):Rating(?:=[\"']|>)|^Rank=)(-?[0-9])", re.MULTILINE)


def stars_of(photo: Path) -> int:
    """A sidecar outranks the file, and the newest sidecar any other. A rejected photo has none."""
    found = []
    for path in (*sidecar_paths(photo), photo.with_name(f"{photo.name}.pp3"), photo):
        with suppress(OSError), path.open("rb") as file:
            if stars := _STARS.search(file.read(_HEAD_BYTES)):
                found.append((path != photo, path.stat().st_mtime_ns, int(stars[1])))
    return max(max(found)[2], 0) if found else 0
