"""From the paths that a user gives to the photos that they mean."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wbapp.errors import describe
from wbapp.metadata.stamps import read_stamp
from wbapp.photos.kinds import PHOTO_SUFFIXES

_EXPORTS_ENDING = re.compile(r"(_[a-z0-9]{3,5})?(-wb[0-9]*)?$")
# The bins, snapshots and thumbnails of systems and file servers, and Lightroom's previews.
_HOUSEKEEPING = re.compile(
    r"@eaDir|@__thumb|[#@]recycle|\$RECYCLE\.BIN|RECYCLER|Network Trash Folder|[#~]snapshots?"
    r"|@Recently-Snapshot|@GMT-.*|System Volume Information|__MACOSX|.*\.lrdata",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PhotoFile:
    path: Path
    subfolder: Path = Path()
    """Where it lies within the folder that was given, which an export keeps."""

    @property
    def root(self) -> Path:
        return self.path.absolute().parents[len(self.subfolder.parts)]


@dataclass
class Search:
    photos: list[PhotoFile] = field(default_factory=list)
    failures: list[tuple[Path, str]] = field(default_factory=list)
    exports: int = 0
    """How many of the app's own exports were passed over."""


def folded(name: str) -> str:
    """Windows, macOS and memory cards take names that differ only so for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def same_folder(first: Path, second: Path | None) -> bool:
    try:
        return second is not None and first.samefile(second)
    except OSError:
        return False


def _natural(name: str) -> tuple[list[str | int], str]:
    """Sort IMG_9 before IMG_10. Text and numbers alternate, so like is compared with like."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """Return them as opening their folders would."""
    folder_key = cache(lambda folder: [_natural(name) for name in folder.absolute().parts])
    return sorted(paths, key=lambda path: (folder_key(path.parent), _natural(path.name)))


def photos_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [folder / name for name in _list(folder)[1]]
    return []


def originals_in(folder: Path, but_for: Collection[str]) -> list[Path]:
    return [path for path in photos_in(folder) if path.name not in but_for and not read_stamp(path)]


def find_photos(paths: Sequence[Path], *, recursive: bool, out: Path | None = None) -> Search:
    """A file that is named is always tried. In a folder, only what looks like a photo is."""
    search, seen = Search(), set()
    names_in = cache(_names_in)
    paths = [
        _as_listed(path, names_in(path.parent)) if os.path.isfile(path) else path for path in paths
    ]
    for path in paths:
        found = _walk(path, recursive, out, search) if os.path.isdir(path) else [PhotoFile(path)]
        if not found:
            hint = "" if recursive else "; subfolders need --recursive"
            search.failures.append((path, f"no photos in this folder{hint}"))
        for each in found:
            if (real := os.path.realpath(each.path.parent) + os.sep + each.path.name) not in seen:
                seen.add(real)
                search.photos.append(each)
    _pass_over_exports(search, set(paths))
    return search


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))
    return set()


def _as_listed(path: Path, names: set[str]) -> Path:
    """Windows and macOS open img_1.jpg for IMG_1.JPG, but edits are kept under the true name."""
    if path.name in names:
        return path
    alike = (path.with_name(name) for name in names if folded(name) == folded(path.name))
    return next(alike, path)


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


def _list(folder: Path) -> tuple[list[str], list[str]]:
    """Return the names of its subfolders and of its photos. Links to folders are not followed."""
    subfolders, photos = [], []
    with os.scandir(folder) as listing:
        for each in listing:
            if each.name.startswith(".") or _HOUSEKEEPING.fullmatch(each.name):
                continue
            if each.is_dir(follow_symlinks=False):
                subfolders.append(each.name)
            elif Path(each.name).suffix.lower() in PHOTO_SUFFIXES and not os.path.isdir(each):
                photos.append(each.name)
    return sorted(subfolders, key=_natural), sorted(photos, key=_natural)


def _walk(root: Path, recursive: bool, out: Path | None, search: Search) -> list[PhotoFile]:
    """Not by os.walk, which recurses, and so fails in folders that are nested very deep."""
    found, waiting = [], [root]
    while waiting:
        folder = waiting.pop()
        try:
            subfolders, names = _list(folder)
        except OSError as error:
            search.failures.append((folder, describe(error)))
            continue
        if recursive:
            inner = (folder / name for name in reversed(subfolders))
            waiting += [each for each in inner if not same_folder(each, out)]
        photos = [folder / name for name in names]
        originals = [path for path in photos if not read_stamp(path)]
        # A folder of exports is opened when it is the very folder that was asked for.
        asked_for = folder == root and not originals and not same_folder(folder, out)
        wanted = photos if asked_for else originals
        search.exports += len(photos) - len(wanted)
        found += [PhotoFile(path, folder.relative_to(root)) for path in wanted]
    return found
