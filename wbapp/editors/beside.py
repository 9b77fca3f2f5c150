"""What editors have written beside a photo, or into a DNG."""

import os
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wbapp.editors import all_editors, editor_named
from wbapp.editors.setting import Setting
from wbapp.errors import UserError
from wbapp.metadata.descriptions import LARGEST_SIDECAR
from wbapp.metadata.times import Moment

DAMAGE = OSError, UserError, ArithmeticError, LookupError, ValueError, struct.error, zlib.error
"""What reading a sidecar may raise."""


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
    listed, editors = cache(lambda folder: set(_names_in(folder))), all_editors()
    return {
        photo: _files(
            (editor.name, photo.with_name(name))
            for editor in editors
            for name in editor.names_beside(photo)
            if name in listed(photo.parent)
        )
        for photo in photos
    }


def versions_of(photos: Iterable[Path]) -> dict[Path, tuple[File, ...]]:
    """Return the sidecars of each photo's further versions, such as darktable's duplicates."""
    versions: dict[Path, list[tuple[str, Path]]] = {photo: [] for photo in photos}
    for folder in {photo.parent for photo in versions}:
        names = set(_names_in(folder))
        for editor in all_editors():
            for photo, sidecar in editor.versions_in(names):
                versions.get(folder / photo, []).append((editor.name, folder / sidecar))
    return {photo: _files(each) for photo, each in versions.items()}


def read_beside(photo: Path, files: tuple[File, ...]) -> Beside:
    settings, unreadable, taken = {}, [], None
    for file in files:
        editor, is_within = editor_named(file.editor), file.path == photo
        try:
            if not file.path.is_file() or (file.size > LARGEST_SIDECAR and not is_within):
                raise UserError("it is not a sidecar")
            content = editor.settings_within(photo) if is_within else file.path.read_bytes()
            if content and editor.is_for(content, photo.suffix):
                taken = taken if is_within else editor.time_in(content) or taken
                settings[file.editor] = Saved(editor.read(content), file.saved)
        except DAMAGE:
            unreadable.append(file)
    return Beside(files, settings, tuple(unreadable), taken)
