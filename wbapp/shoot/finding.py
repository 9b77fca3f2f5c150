"""From the paths that a user gives to the photos that they mean."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from wbapp.errors import describe
from wbapp.photos.kinds import PHOTO_SUFFIXES

_STAMP = re.compile(rb'wbapp:Stamp(?:="|=\'|>)([0-9a-f]{16})')
_STAMP_REACH = 2**18
_HOUSEKEEPING = {"@eaDir", "$RECYCLE.BIN", "System Volume Information", "__MACOSX"}


@dataclass(frozen=True)
class Found:
    path: Path
    subfolder: Path = Path()
    """Where it lies within the folder that was given, which an export keeps."""


@dataclass
class Search:
    photos: list[Found] = field(default_factory=list)
    failures: list[tuple[Path, str]] = field(default_factory=list)


def read_stamp(path: Path) -> str | None:
    """Return the stamp of a file that the app exported, and None for any other."""
    if path.suffix not in (".jpg", ".tif", ".png") or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            found = _STAMP.search(file.read(_STAMP_REACH))
    except OSError:
        return None
    return found[1].decode() if found else None


def same_folder(first: Path, second: Path | None) -> bool:
    try:
        return second is not None and first.samefile(second)
    except OSError:
        return False


def _natural(name: str) -> list[str | int]:
    """Sort IMG_9 before IMG_10."""
    parts = re.split("([0-9]+)", name.casefold())
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), name]


def find_photos(paths: Iterable[Path], *, recursive: bool, out: Path | None = None) -> Search:
    """A file that is named is always tried. In a folder, only what looks like a photo is."""
    search, seen = Search(), set()
    for path in paths:
        found = _walk(path, recursive, out, search) if os.path.isdir(path) else [Found(path)]
        if not found:
            hint = "" if recursive else "; subfolders need --recursive"
            search.failures.append((path, f"no photos in this folder{hint}"))
        for each in found:
            if (place := os.path.realpath(each.path.parent) + os.sep + each.path.name) not in seen:
                seen.add(place)
                search.photos.append(each)
    return search


def _walk(root: Path, recursive: bool, out: Path | None, search: Search) -> list[Found]:
    def note(error: OSError) -> None:
        search.failures.append((Path(error.filename), describe(error)))

    found = []
    for place, subfolders, names in os.walk(root, onerror=note):
        folder = Path(place)
        subfolders[:] = [
            name
            for name in sorted(subfolders, key=_natural)
            if recursive and not name.startswith(".") and name not in _HOUSEKEEPING
            if not same_folder(folder / name, out)
        ]
        photos = [
            folder / name
            for name in sorted(names, key=_natural)
            if not name.startswith(".") and Path(name).suffix.lower() in PHOTO_SUFFIXES
        ]
        originals = [path for path in photos if not read_stamp(path)]
        # A folder of exports is opened when it is the very folder that was asked for.
        wanted = photos if folder == root and not same_folder(folder, out) else originals
        found += [Found(path, folder.relative_to(root)) for path in wanted]
    return found
