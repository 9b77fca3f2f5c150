"""What editors have written beside a photo, or into a DNG."""

import os
import re
import struct
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wbapp.errors import UserError
from wbapp.metadata.descriptions import LARGEST_SIDECAR
from wbapp.metadata.times import Moment, moment_in
from wbapp.metadata.xmp import Xmp
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.sidecars import darktable_reading, lightroom, rawtherapee
from wbapp.sidecars.setting import Setting

DAMAGE = OSError, UserError, ArithmeticError, LookupError, ValueError, struct.error, zlib.error
"""What reading a sidecar may raise."""

_SETTING_IN: dict[str, Callable[[bytes], Setting | None]] = {
    "lightroom": lightroom.setting_in,
    "rawtherapee": rawtherapee.setting_in,
    "darktable": darktable_reading.setting_in,
}
_XMP_TAG = 700
_DUPLICATE = re.compile(r"(?P<stem>.+)_[0-9]{2,4}(?P<suffix>\.\w+)\.xmp", re.IGNORECASE)


class File(NamedTuple):
    saved: int
    """Nanoseconds since 1970."""
    size: int
    editor: str
    path: Path


class Saved(NamedTuple):
    setting: Setting | None
    time: int


@dataclass(frozen=True)
class Beside:
    files: tuple[File, ...] = ()
    """The oldest first."""
    settings: dict[str, Saved] = field(default_factory=dict)
    unreadable: tuple[File, ...] = ()
    """They are damaged, or half written."""
    taken: Moment | None = None


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _files(candidates: Iterable[tuple[str, Path]]) -> tuple[File, ...]:
    found = []
    for editor, path in candidates:
        with suppress(OSError):
            status = path.stat()
            found.append(File(status.st_mtime_ns, status.st_size, editor, path))
    return tuple(sorted(found))


def files_beside(photos: Iterable[Path]) -> dict[Path, tuple[File, ...]]:
    """Each folder is listed once, which is quicker than to ask after every name."""
    listed = cache(lambda folder: set(_names_in(folder)))
    found = {}
    for photo in photos:
        stems = {f"{photo.name}.xmp": "darktable", f"{photo.name}.pp3": "rawtherapee"}
        if photo.suffix.lower() in RAW_SUFFIXES:
            stems[f"{photo.stem}.xmp"] = "lightroom"
        names = stems | {name[:-3] + name[-3:].upper(): each for name, each in stems.items()}
        if photo.suffix.lower() == ".dng":
            names[photo.name] = "lightroom"
        present = (name for name in names if name in listed(photo.parent))
        found[photo] = _files((names[name], photo.with_name(name)) for name in present)
    return found


def duplicates_of(photos: Iterable[Path]) -> dict[Path, tuple[File, ...]]:
    """Return the sidecars of darktable's further versions, such as IMG_01.NEF.xmp."""
    versions: dict[Path, list[tuple[str, Path]]] = {photo: [] for photo in photos}
    for folder in {photo.parent for photo in versions}:
        names = set(_names_in(folder))
        for name in names:
            # IMG_01.NEF may be a photo in its own right.
            if (parts := _DUPLICATE.fullmatch(name)) and name[: -len(".xmp")] not in names:
                photo = folder / (parts["stem"] + parts["suffix"])
                versions.get(photo, []).append(("darktable", folder / name))
    return {photo: _files(each) for photo, each in versions.items()}


def read_beside(photo: Path, files: tuple[File, ...]) -> Beside:
    settings, unreadable, taken = {}, [], None
    for file in files:
        try:
            if not (content := _content(photo, file)):
                continue
            if file.editor == "lightroom" and not lightroom.is_for(content, photo.suffix):
                continue
            if file.path != photo and file.editor != "rawtherapee":
                taken = moment_in(Xmp(content)) or taken
            settings[file.editor] = Saved(_SETTING_IN[file.editor](content), file.saved)
        except DAMAGE:
            unreadable.append(file)
    return Beside(files, settings, tuple(unreadable), taken)


def _content(photo: Path, file: File) -> bytes:
    if not file.path.is_file() or (file.path != photo and file.size > LARGEST_SIDECAR):
        raise UserError("it is not a sidecar")
    if file.path != photo:
        return file.path.read_bytes()
    import tifffile

    try:
        with tifffile.TiffFile(photo) as tiff:
            packet = tiff.pages.first.tags.valueof(_XMP_TAG, b"")
        packet = (packet.encode() if isinstance(packet, str) else bytes(packet)).rstrip(b"\0")
    except Exception as error:  # Whatever is wrong with the photo is named when it is decoded.
        raise UserError("it is damaged") from error
    # A camera's own XMP is not to outrank a sidecar that has settings.
    return packet if lightroom.CRS[1:-1].encode() in packet else b""
