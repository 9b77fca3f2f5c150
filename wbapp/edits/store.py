"""Reads and saves records, and holds on to each until it is on disk."""

import atexit
import os
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from wbapp.decoding.identity import Identity
from wbapp.edits.codec import encode
from wbapp.edits.fallback import SeenFile
from wbapp.edits.journal import Journal
from wbapp.edits.migrations.version_2 import FormerEdits, Inspector
from wbapp.edits.migrations.version_3 import upgraded_fallback
from wbapp.edits.placing import Placing
from wbapp.edits.records import (
    NAME,
    Fields,
    Location,
    Record,
    Records,
    by_folder,
    merge_into,
    merged,
    spelt,
)
from wbapp.errors import StoreError

_SECONDS_TO_GATHER = 0.4
"""A drag changes a photo sixty times a second, and only the last value is worth keeping."""
_SECONDS_BEFORE_RETRYING = 3.0

_stores: "weakref.WeakSet[EditStore]" = weakref.WeakSet()


@atexit.register
def _save_all() -> None:
    """For a script that ends without closing its shoot."""
    for store in list(_stores):
        store.flush()


@dataclass
class Loaded:
    locations: dict[Path, Location] = field(default_factory=dict)
    records: Records = field(default_factory=dict)
    """All those of the folders, for photos that are gone too."""
    trouble: list[str] = field(default_factory=list)
    """A sentence for whatever could not be read."""
    has_former: bool = False
    """Other photos of the folders have edits of an earlier version, which are yet to be read."""


class EditStore:
    """Any thread may use it. It outlives a shoot, so that opening another loses nothing."""

    def __init__(self, tell: Callable[[str], None] = lambda _: None) -> None:
        self._tell, self._told = tell, set[str]()
        self._journal = cache(Journal)
        self._unsaved: Records = {}
        self._lacking: dict[str, Records] = {}
        """What each folder's journal lacked when it was loaded. It goes in with the next save."""
        self._unread: set[str] = set()
        """Folders in which a save has found news that no shoot has heard of."""
        self._names: dict[Location, str] = {}
        self._absent: set[Location] = set()
        self._lock, self._on_disk = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_failing = False
        _stores.add(self)

    @property
    def unsaved(self) -> int:
        """How many photos have edits that are nowhere on disk."""
        return len(self._unsaved)

    def load(
        self,
        files: Mapping[Path, Identity],
        folders: Collection[str],
        inspector: Inspector,
        *,
        mends: bool,
    ) -> Loaded:
        """Read these files' folders, and `folders`. If it `mends`, journals get what they lack."""
        real, loaded, former = cache(os.path.realpath), Loaded(), None
        # A link to a photo stands for the photo itself.
        where = {
            x: os.path.split(real(x)) if os.path.islink(x) else (real(x.parent), x.name)
            for x in files
        }
        named: dict[str, dict[str, Identity]] = defaultdict(dict, {each: {} for each in folders})
        for path, (folder, name) in where.items():
            named[folder][name] = files[path]
        try:
            former = FormerEdits(inspector)
        except StoreError as error:
            loaded.trouble.append(str(error))
        with self._on_disk:
            placed = {x: self._load(x, own, former, inspector, loaded) for x, own in named.items()}
            loaded.locations = {
                path: placed[folder][name].location for path, (folder, name) in where.items()
            }
            with self._lock:
                merge_into(
                    loaded.records, {x: y for x, y in self._unsaved.items() if x.folder in named}
                )
            for folder in named if not loaded.trouble else ():
                self._journal(folder).compact()
                if mends and self._lacking[folder]:
                    self._save(folder, {})
        loaded.trouble = list(dict.fromkeys(loaded.trouble))
        return loaded

    def _load(
        self,
        folder: str,
        files: dict[str, Identity],
        former: FormerEdits | None,
        inspector: Inspector,
        loaded: Loaded,
    ) -> dict[str, SeenFile]:
        journal = self._journal(folder).refresh()
        self._unread.discard(folder)
        loaded.trouble += journal.trouble
        try:
            with upgraded_fallback() as fallback:
                seen = fallback.files_in(folder)
                placing = Placing(folder, journal, seen, fallback.files_of, former, inspector)
                placing.place(files)
        except StoreError as error:
            seen, placing = [], Placing(folder, journal, [], lambda _: [], former, inspector)
            placing.place(files)
            placing.trouble.insert(0, str(error))
        loaded.trouble += placing.trouble
        # While a database is unread, nothing is settled, so that the next opening looks again.
        if placing.news and former and not placing.trouble:
            with suppress(StoreError), upgraded_fallback(to_write=True) as fallback:
                for part in fallback.in_turns(placing.news):
                    fallback.put(part)
        # A card's path is used again and again, so the edits of absent photos stay out of it.
        self._lacking[folder] = placing.lacking
        self._names |= {file.location: name for name, file in placing.placed.items()}
        loaded.records |= journal.records
        merge_into(loaded.records, {x.location: x.unjournalled for x in seen if x.unjournalled})
        merge_into(loaded.records, placing.lacking)
        if former:
            read = {*files, *(file.name for file in seen)}
            loaded.has_former |= any(
                x.name not in read and x.exists() for x in former.paths_in(folder)
            )
        return placing.placed

    def has_news(self, folders: Collection[str]) -> bool:
        """Say, quickly, if anyone else may have written to one of these folders' journals."""
        with self._on_disk:
            return any(
                self._journal(folder).has_changed or folder in self._unread for folder in folders
            )

    def keep(self, changes: Records, absent: Collection[Location] = ()) -> None:
        """What is changed of an `absent` photo is gone from its journal at once."""
        with self._lock:
            merge_into(self._unsaved, changes)
            self._absent = self._absent.difference(changes).union(absent)
            self._save_after(_SECONDS_TO_GATHER)

    def flush(self) -> None:
        """Save now. Raises StoreError if neither journal nor database can be written."""
        with self._on_disk:
            with self._lock:
                taken = dict(self._unsaved)
            failure = None
            for folder, own in by_folder(taken).items():
                if error := self._save(folder, own):
                    failure = error
                    continue
                with self._lock:
                    for location in (x for x in own if self._unsaved.get(x) is own[x]):
                        del self._unsaved[location]
            with self._lock:
                if not self._unsaved and self._timer:
                    self._timer.cancel()
                    self._timer = None
            if failure:
                raise failure

    def give_up(self) -> None:
        with self._lock:
            self._unsaved = {}
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _save(self, folder: str, changes: Records) -> StoreError | None:
        """Return why they are nowhere on disk, if they are not."""
        journal, refusal = self._journal(folder), None
        if journal.has_changed:
            self._unread.add(folder)
            journal.refresh()
        records = dict(self._lacking.get(folder, {}))
        merge_into(records, {x: self._as_latest(journal, x, own) for x, own in changes.items()})
        try:
            for locked in journal.append(records):
                self._say_once(f"{locked} is locked, so your edits go into a file beside it.")
            self._lacking[folder] = {}
            journal.compact(in_any_case=not self._absent.isdisjoint(changes))
        except StoreError as error:
            refusal = error
        try:
            self._remember(journal, records, is_journalled=not refusal)
        except StoreError as error:
            if refusal:
                return StoreError(f"{refusal}. {error}")
            if changes:
                self._say_once(f"Your edits are kept beside the photos alone. {error}")
        if refusal and changes:
            self._say_once(f"Your edits are kept on this computer alone. {refusal}")
        return None

    def _as_latest(self, journal: Journal, location: Location, fields: Fields) -> Fields:
        """A change outranks what is in the journal already, even from a clock that is ahead."""
        journalled, now = journal.records.get(location, {}), time.time_ns()
        fields = {
            name: record._replace(time=rival.time + 1)
            if (rival := journalled.get(name)) and rival.time >= max(now, record.time)
            else record
            for name, record in fields.items()
        }
        if NAME not in journalled and NAME not in fields and location in self._names:
            fields[NAME] = Record(
                *max(fields.values())[:2], encode(NAME, spelt(self._names[location]))
            )
        return fields

    def _remember(self, journal: Journal, records: Records, *, is_journalled: bool) -> None:
        with upgraded_fallback(to_write=True) as fallback:
            for part in fallback.in_turns(list(records)):
                for location in part:
                    here = [
                        x
                        for x in fallback.files_of(location.picture)
                        if x.location == location and not x.has_left
                    ]
                    if is_journalled and not here:
                        continue
                    file, fields = here[-1] if here else SeenFile(location), records[location]
                    waiting = {
                        x: y
                        for x, y in file.unjournalled.items()
                        if y > fields.get(x, Record(0, "", ""))
                    }
                    file.unjournalled = waiting if is_journalled else merged(waiting, fields)
                    # One that is not there may only have moved, and then still wants its edits.
                    if here and location not in self._absent:
                        file.remember(merged(journal.records.get(location, {}), file.unjournalled))
                    fallback.put([file])

    def _say_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._tell(message)

    def _save_after(self, seconds: float) -> None:
        if self._unsaved and not self._timer:
            self._timer = threading.Timer(seconds, self._try_saving)
            self._timer.daemon = True
            self._timer.start()

    def _try_saving(self) -> None:
        with self._lock:
            self._timer = None
        was_failing = self._is_failing
        try:
            self.flush()
            self._is_failing = False
        except StoreError as error:
            self._is_failing = True
            if not was_failing:
                self._tell(f"Your edits are not saved yet, and wbapp keeps trying. {error}")
        if was_failing and not self._is_failing:
            self._tell("Your edits are saved now.")
        with self._lock:
            self._save_after(_SECONDS_BEFORE_RETRYING if self._is_failing else _SECONDS_TO_GATHER)
