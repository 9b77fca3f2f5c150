"""Chooses each export's name, so that nothing is lost and finished work is not done again."""

import hashlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path

from wbapp.rendering.options import Target
from wbapp.shoot.finding import Found, read_stamp

_LONGEST_STEM_BYTES = 235


def stamp_of(source: Path, recipe: object) -> str:
    """Return a digest that changes with the source and with how it is to be exported."""
    status = source.stat()
    described = source.name, status.st_size, status.st_mtime_ns, recipe
    return hashlib.sha256(ascii(described).encode()).hexdigest()[:16]


def _folded(name: str) -> str:
    """Windows, macOS and memory cards take names that differ only so for the same."""
    return unicodedata.normalize("NFC", name).casefold()


class Namer:
    def __init__(
        self, sources: Sequence[Found], out: Path, suffix: str, *, overwrite: bool
    ) -> None:
        self._out, self._suffix, self._overwrite = out, suffix, overwrite
        self._real = cache(lambda folder: Path(os.path.realpath(folder)))
        self._listing = cache(self._list)
        self._sources = {Path(os.path.realpath(each.path)) for each in sources}
        self._source_folders = {path.parent for path in self._sources}
        self._source_folders |= {self._real(each.path.parent) for each in sources}
        self._kinds: dict[tuple[Path, str], set[str]] = defaultdict(set)
        for each in sources:
            self._kinds[each.subfolder, _folded(each.path.stem)].add(each.path.suffix.lower())
        self._claimed: set[tuple[Path, str]] = set()

    def choose(self, source: Found, stamp: str) -> tuple[Target, bool]:
        """Return where to write, and whether this very export is there already."""
        folder = self._out / source.subfolder
        real = self._real(folder)
        for name in self._candidates(source, stamp, real):
            if (real, _folded(name)) in self._claimed:
                continue
            taken_by = self._listing(real).get(_folded(name))
            found = read_stamp(folder / taken_by) if taken_by else None
            # Beside the sources, whatever the app did not write may be an original.
            original = real / name in self._sources or (real in self._source_folders and not found)
            replace = self._overwrite and taken_by == name and not original
            if not taken_by or replace or found == stamp:
                self._claimed.add((real, _folded(name)))
                return Target(folder / (taken_by or name), stamp, replace), bool(
                    taken_by
                ) != replace
        raise AssertionError("the names never run out")

    def _candidates(self, source: Found, stamp: str, real: Path) -> Iterator[str]:
        stem = os.fsdecode(os.fsencode(source.path.stem)[:_LONGEST_STEM_BYTES])
        shared = len(self._kinds[source.subfolder, _folded(source.path.stem)]) > 1
        if shared and read_stamp(real / f"{stem}{self._suffix}") != stamp:
            stem += f"_{source.path.suffix[1:6]}"
        yield f"{stem}{self._suffix}"
        yield f"{stem}-wb{self._suffix}"
        yield from (f"{stem}-wb{number}{self._suffix}" for number in count(2))

    @staticmethod
    def _list(folder: Path) -> dict[str, str]:
        try:
            # Of names that differ only in case, ours has the lower-case suffix and sorts last.
            return {_folded(name): name for name in sorted(os.listdir(folder))}
        except OSError:
            return {}  # Writing there will give the reason.
