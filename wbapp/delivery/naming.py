"""Chooses each export's name, so that nothing is lost and finished work is not done again."""

import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from wbapp.delivery.job import Status
from wbapp.delivery.stamps import WantedExport
from wbapp.metadata.stamps import Stamp, is_as_written, read_stamp
from wbapp.shoot.finding import PhotoFile, folded

_LONGEST_STEM_BYTES = 235


class Slot(NamedTuple):
    path: Path
    status: Status
    """What writing there will come to."""


def _shortened(stem: str) -> str:
    """Cut between characters, and not between a letter and its accent."""
    end = len(stem)
    while len(os.fsencode(stem[:end])) > _LONGEST_STEM_BYTES or (
        0 < end < len(stem) and unicodedata.combining(stem[end])
    ):
        end -= 1
    return stem[:end]


def _list(folder: Path) -> dict[str, str]:
    try:
        # Of names that differ only in case, ours has the lower-case suffix and sorts last.
        return {folded(name): name for name in sorted(os.listdir(folder))}
    except OSError:
        return {}  # Writing there will give the reason.


class Namer:
    """Any thread may use it."""

    def __init__(self, sources: Sequence[PhotoFile], out: Path, suffix: str) -> None:
        """`sources` are all the shoot's photos, so that a name is the same whichever are sent."""
        self._out, self._suffix = out, suffix
        self._real = cache(lambda folder: Path(os.path.realpath(folder)))
        self._listing = cache(_list)
        self._sources = {Path(os.path.realpath(each.path)) for each in sources}
        self._kinds: dict[tuple[Path, str], set[str]] = defaultdict(set)
        for each in sources:
            self._kinds[each.subfolder, folded(each.path.stem)].add(each.path.suffix.lower())
        self._claimed: dict[tuple[Path, str], PhotoFile] = {}
        self._lock = threading.Lock()

    def list_again(self) -> None:
        """Another program has written into the folder."""
        self._listing.cache_clear()

    def choose(
        self,
        source: PhotoFile,
        wanted: WantedExport,
        *,
        despite_upgrade: bool,
        replace_changed: bool,
        replace_all: bool,
    ) -> Slot:
        """Only the app's own export of this very photo, untouched since, is ever replaced."""
        folder = self._out / source.subfolder
        real = self._real(folder)
        with self._lock:
            taken, free = self._names(source, real, wanted)
            own = self._own(real, taken, wanted)
            met = (
                name
                for name, found in own.items()
                if wanted.is_met_by(found, despite_upgrade=despite_upgrade)
            )
            current = next(met, None)
            replaceable = (name for name in own if is_as_written(real / name))
            if current and not replace_all:
                name, status = current, Status.up_to_date
            elif not (earlier := next(replaceable, None)):
                name, status = free, Status.renamed if taken else Status.done
                if current:
                    name, status = current, Status.up_to_date
            elif replace_changed or replace_all:
                name, status = earlier, Status.replaced
            else:
                name, status = free, Status.beside_earlier
            self._claimed[real, folded(name)] = source
        return Slot(folder / name, status)

    def earlier(self, source: PhotoFile, wanted: Callable[[], WantedExport]) -> list[Stamp]:
        """Return the stamps of this photo's exports that are untouched."""
        real = self._real(self._out / source.subfolder)
        if not self._listing(real):
            return []
        with self._lock:
            export = wanted()
            own = self._own(real, self._names(source, real, export)[0], export)
        return [found for name, found in own.items() if is_as_written(real / name)]

    def _own(self, real: Path, names: list[str], wanted: WantedExport) -> dict[str, Stamp]:
        stamps = {name: read_stamp(real / name) for name in names}
        return {
            name: found
            for name, found in stamps.items()
            if found and wanted.is_of_same_photo(found) and real / name not in self._sources
        }

    def _names(self, source: PhotoFile, real: Path, wanted: WantedExport) -> tuple[list[str], str]:
        """Return the names that this export may have had before, and the first that is free."""
        listing, taken = self._listing(real), []
        stem = _shortened(source.path.stem)
        if len(self._kinds[source.subfolder, folded(source.path.stem)]) > 1:
            # It may have been exported before its namesake was in the shoot.
            plain = listing.get(folded(stem + self._suffix))
            found = read_stamp(real / plain) if plain else None
            if plain and found and wanted.is_of_same_photo(found):
                taken.append(plain)
            stem += f"_{source.path.suffix[1:6]}"
        for name in self._candidates(stem):
            if self._claimed.get((real, folded(name)), source) != source:
                continue
            if folded(name) not in listing:
                return taken, name
            taken.append(listing[folded(name)])
        raise AssertionError("the names never run out")

    def _candidates(self, stem: str) -> Iterator[str]:
        yield f"{stem}{self._suffix}"
        yield f"{stem}-wb{self._suffix}"
        yield from (f"{stem}-wb{number}{self._suffix}" for number in count(2))
