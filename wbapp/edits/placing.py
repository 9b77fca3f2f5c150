"""Finds which of a journal's photos each file is, and what it brings that the journal lacks.

A file is known by its picture. Its name, and what the file system says of it, only tell copies
apart. Edits that come from elsewhere are copied, and never taken away.
"""

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import count
from pathlib import Path

from wbapp.decoding.identity import Identity
from wbapp.edits.codec import encode, value_of
from wbapp.edits.fallback import SeenFile, Sighting, digest_of
from wbapp.edits.journal import Journal
from wbapp.edits.migrations.version_2 import FormerEdits, Inspector, shared_ending
from wbapp.edits.migrations.version_3 import copy_named
from wbapp.edits.records import (
    ELSEWHERE,
    NAME,
    Fields,
    Location,
    Record,
    Records,
    last_time,
    merged,
    new_stamp,
    spelt,
)
from wbapp.errors import StoreError

_CLOCK_TICK = 10_000_000
"""Nanoseconds by which a file system's times may lag the clock."""


class Placing:
    """For the files of one folder."""

    def __init__(
        self,
        folder: str,
        journal: Journal,
        seen: list[SeenFile],
        seen_anywhere: Callable[[str], list[SeenFile]],
        former: FormerEdits | None,
        inspector: Inspector,
    ) -> None:
        self._folder, self._journal, self._former = folder, journal, former
        self._seen_anywhere, self._inspector = cache(seen_anywhere), inspector
        self._seen: dict[str, list[SeenFile]] = defaultdict(list)
        for file in seen:
            self._seen[file.location.picture].append(file)
        self._copies: dict[str, list[Location]] = defaultdict(list)
        for location in sorted(journal.records, key=lambda at: last_time(journal.records[at])):
            if location.copy != ELSEWHERE:
                self._copies[location.picture].append(location)
        self.placed: dict[str, SeenFile] = {}
        """By name."""
        self._taken: set[Location | SeenFile] = set()
        self.lacking: Records = {}
        """What the journal is to be given, for photos that are there."""
        self.news: list[SeenFile] = []
        self.trouble: list[str] = []

    def place(self, files: Mapping[str, Identity]) -> None:
        """Files that the app knows again go first, so that no newcomer takes their place."""
        sightings = {name: Sighting.of(Path(self._folder, name)) for name in files}
        for recognise in (self._as_before, self._as_moved, self._as_rewritten):
            for name in [each for each in files if each not in self.placed]:
                if before := recognise(name, files[name].picture, sightings[name]):
                    self._place(name, files[name], sightings[name], before)
        for name in [each for each in files if each not in self.placed]:
            self._place(name, files[name], sightings[name], None)
        # Without its journal, the folder's other photos must not be left out of the new one.
        for file in (
            each for own in self._seen.values() for each in own if each not in self._taken
        ):
            if file.digest and self._is_without_journal and file.location not in self._taken:
                now = Sighting.of(file.path)
                if now.inode and (
                    now.inode == file.sighting.inode or now.modified == file.sighting.modified
                ):
                    self._give(file, self._state_of(file))

    @property
    def _is_without_journal(self) -> bool:
        return not self._journal.exists or bool(self._journal.trouble)

    def _here(self, picture: str) -> list[SeenFile]:
        """The latest to be seen come first."""
        return [x for x in reversed(self._seen[picture]) if x not in self._taken and not x.has_left]

    def _as_before(self, name: str, picture: str, now: Sighting) -> SeenFile | None:
        same = (
            x for x in self._here(picture) if x.name == name and now.is_of_same_file(x.sighting)
        )
        return next(same, None)

    def _as_moved(self, name: str, picture: str, now: Sighting) -> SeenFile | None:
        elsewhere = [x for x in self._seen_anywhere(picture) if x.location.folder != self._folder]
        for file in (*self._here(picture), *reversed(elsewhere)):
            is_this_file = file not in self._taken and now.is_of_same_file(file.sighting)
            if is_this_file and not now.is_of_same_file(Sighting.of(file.path)):
                return file
        return None

    def _as_rewritten(self, name: str, picture: str, now: Sighting) -> SeenFile | None:
        return next((x for x in self._here(picture) if spelt(x.name) == spelt(name)), None)

    def _source_of(self, name: str, picture: str, now: Sighting) -> tuple[SeenFile | None, float]:
        """Return the file that a new one was likeliest copied from, and when."""
        arrived, path, candidates = now.changed + _CLOCK_TICK, Path(self._folder, name), []
        elsewhere = (x for x in self._seen_anywhere(picture) if x.location.folder != self._folder)
        known = (x for x in (*self._seen[picture], *elsewhere) if x.id is not None)
        for file in (x for x in known if not x.has_left and x.name):
            is_gone = not os.path.lexists(file.path)
            # A card under a new drive letter. Any other must have been known before this arrived.
            is_this_file = is_gone and file.sighting.changed == now.changed
            if is_this_file or file.since <= arrived:
                same_date = file.sighting.modified == now.modified
                was_rewritten = is_gone and file.sighting.inode == now.inode and not same_date
                has_edits, common_names = file.digest != 0, shared_ending(file.path, path)
                rank = same_date, common_names, was_rewritten, has_edits, is_gone
                candidates.append((rank, file, math.inf if is_this_file else arrived))
        return max(candidates, key=lambda each: each[0])[1:] if candidates else (None, 0)

    def _place(self, name: str, identity: Identity, now: Sighting, before: SeenFile | None) -> None:
        picture, path = identity.picture, Path(self._folder, name)
        source, until = (before, math.inf) if before else self._source_of(name, picture, now)
        has_stayed = before is not None and before.location.folder == self._folder
        is_gone = (
            source is not None and source not in self._taken and not os.path.lexists(source.path)
        )
        # A photo that was renamed and rewritten, or renamed by a program that syncs folders.
        if source and not before and is_gone and source.location.folder == self._folder:
            has_stayed = digest_of(self._state_of(source, until)) == source.digest
            before = source if has_stayed else None
        known = self._in_journal(name, picture, before if has_stayed else None, bool(source))
        location = known or self._new_location(name, picture, before if has_stayed else None)
        file = before or SeenFile(location)
        earlier = replace(file)
        restored: Fields = {}
        if has_stayed:
            restored = self._state_of(file) if self._is_without_journal else {}
        else:
            has_left_its_folder = bool(before) and os.path.isdir(earlier.location.folder)
            if source and known and not has_left_its_folder:  # It came with its journal.
                waiting = source.unjournalled
                state = self._state_of(source, until) if waiting else {}
                brought = {field: record for field, record in state.items() if field in waiting}
            else:
                brought = self._state_of(source, until) if source else {}
            file.unjournalled = merged(self._formerly(path, identity, before, source), brought)
            if has_left_its_folder:
                self.news.append(SeenFile(earlier.location, has_left=True, digest=earlier.digest))
        if (file.location, file.name) != (location, name) or now.inode != file.sighting.inode:
            file.since = time.time_ns()
        file.location, file.name, file.sighting = location, name, now
        journalled = self._journal.records.get(location, {})
        file.unjournalled = _beyond(file.unjournalled, journalled)
        brought = merged(file.unjournalled, restored)
        if file.remember(merged(journalled, brought)) or not before or vars(file) != vars(earlier):
            self.news.append(file)
        self.placed[name] = file
        self._taken |= {file, location}
        if not before:
            self._seen[picture].append(file)
        self._give(file, brought)

    def _give(self, file: SeenFile, fields: Fields) -> None:
        """Note what the journal lacks, with the file's name if the journal knows its picture."""
        journalled = self._journal.records.get(file.location, {})
        is_known = fields or self._copies[file.location.picture]
        if is_known and value_of(journalled, NAME) != spelt(file.name):
            name = Record(*new_stamp([journalled, fields]), encode(NAME, spelt(file.name)))
            fields = {**fields, NAME: name}
        if fields := _beyond(fields, journalled):
            self.lacking[file.location] = fields

    def _formerly(
        self, path: Path, identity: Identity, before: SeenFile | None, source: SeenFile | None
    ) -> Fields:
        """Return its edits of versions 1 and 2, if the app has not seen it since."""
        try:
            if before or not self._former:
                return {}
            own = self._former.made_here(path, identity)
            return own or ({} if source else self._former.made_elsewhere(path, identity))
        except StoreError as error:
            self.trouble.append(str(error))
            return {}

    def _state_of(self, file: SeenFile, until: float = math.inf) -> Fields:
        try:
            return file.state(until)
        except StoreError as error:
            self.trouble.append(str(error))
            return {}

    def _in_journal(
        self, name: str, picture: str, before: SeenFile | None, has_source: bool
    ) -> Location | None:
        """Return the photo of the journal that this file is."""
        records = self._journal.records
        # A file that was here before has taken its edits along, unless others have added to them.
        # One that has merely gone may be this one, if this came from nowhere else.
        spent = {
            file.location
            for file in self._seen[picture]
            if file is not before
            and (has_source or file.has_left)
            and file.digest == digest_of(records.get(file.location, {}))
        }
        own = before.location if before else None
        free = [
            x
            for x in reversed(self._copies[picture])
            if x not in self._taken and (x == own or x not in spent)
        ]
        if before and own in free and spelt(before.name) != spelt(name):
            return own
        if named := [each for each in free if value_of(records[each], NAME) == spelt(name)]:
            return max(named, key=lambda each: records[each][NAME])
        free = [each for each in free if not self._is_another_files(each, name)]
        return own if own in free else next(iter(free), None)

    def _is_another_files(self, location: Location, name: str) -> bool:
        listed = self._listing.get(value_of(self._journal.records[location], NAME), name)
        (found,) = self._inspector.identify([Path(self._folder, listed)])
        return listed != name and isinstance(found, Identity) and found.picture == location.picture

    def _new_location(self, name: str, picture: str, before: SeenFile | None) -> Location:
        """Its id follows from the name, so that two computers give a copy the same."""
        used = {
            *self._copies[picture],
            *(x.location for x in self._seen[picture] if x is not before),
        }
        if before and before.location not in self._taken.union(self._copies[picture]):
            return before.location
        ids = (copy_named(f"{name}/{number}") if used else "" for number in count())
        return next(at for each in ids if (at := Location(self._folder, picture, each)) not in used)

    @cached_property
    def _listing(self) -> dict[str, str]:
        try:
            return {spelt(name): name for name in os.listdir(self._folder)}
        except OSError:
            return {}


def _beyond(fields: Fields, journalled: Fields) -> Fields:
    return {
        field: x for field, x in fields.items() if field not in journalled or x > journalled[field]
    }
