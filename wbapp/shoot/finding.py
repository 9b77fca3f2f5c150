"""From the paths that a user gives to the photos that they mean."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from wbapp.errors import describe
from wbapp.metadata.stamps import read_stamp
from wbapp.photos.kinds import PHOTO_SUFFIXES

_EXPORTS_ENDING = re.compile(r"(_[a-z0-9]{3,5})?(-wb[0-9]*)?$")
_HOUSEKEEPING = {"@eaDir", "$RECYCLE.BIN", "System Volume Information", "__MACOSX"}


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    subfolder: Path = Path()
    """Where it lies within the folder that was given, which an export keeps."""

    @cached_property
    def stem_key(self) -> tuple[str, str]:
        """The same for a RAW and the JPEG that was saved with it."""
        return str(self.path.parent), self.path.stem.casefold()

    @property
    def root(self) -> Path:
        return self.path.absolute().parents[len(self.subfolder.parts)]


@dataclass
class Search:
    photos: list[PhotoFile] = field(default_factory=list)
    failures: list[tuple[Path, str]] = field(default_factory=list)
    exports: int = 0
    """How many of the app's own exports were passed over."""


def same_folder(first: Path, second: Path | None) -> bool:
    try:
        return second is not None and first.samefile(second)
    except OSError:
        return False


def _natural(name: str) -> tuple[list[str | int], str]:
    """Sort IMG_9 before IMG_10. Text and numbers alternate, so like is compared with like."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def find_photos(paths: Sequence[Path], *, recursive: bool, out: Path | None = None) -> Search:
    """A file that is named is always tried. In a folder, only what looks like a photo is."""
    search, seen = Search(), set()
    for path in paths:
        found = _walk(path, recursive, out, search) if os.path.isdir(path) else [PhotoFile(path)]
        if not found:
            hint = "" if recursive else "; subfolders need --recursive"
            search.failures.append((path, f"no photos in this folder{hint}"))
        for each in found:
            if (place := os.path.realpath(each.path.parent) + os.sep + each.path.name) not in seen:
                seen.add(place)
                search.photos.append(each)
    _pass_over_exports(search, set(paths))
    return search


def _pass_over_exports(search: Search, named: set[Path]) -> None:
    """`shoot/*` names each export too, but beside its original it is not meant."""
    stems = Counter((each.path.parent, each.path.stem.casefold()) for each in search.photos)

    def beside_its_original(path: Path) -> bool:
        stem = path.stem.casefold()
        shorter = {_EXPORTS_ENDING.sub("", stem, 1), stem.rpartition("-wb")[0]} - {stem}
        namesakes = stems[path.parent, stem] - 1 + sum(stems[path.parent, s] for s in shorter)
        return namesakes > 0 and read_stamp(path) is not None

    kept = [e for e in search.photos if e.path not in named or not beside_its_original(e.path)]
    if kept:
        search.exports += len(search.photos) - len(kept)
        search.photos = kept


def _walk(root: Path, recursive: bool, out: Path | None, search: Search) -> list[PhotoFile]:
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
        asked_for = folder == root and not originals and not same_folder(folder, out)
        wanted = photos if asked_for else originals
        search.exports += len(photos) - len(wanted)
        found += [PhotoFile(path, folder.relative_to(root)) for path in wanted]
    return found
