"""Reads and saves records, and holds on to each until it is on disk."""

import atexit
import threading
import weakref
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache

from wbapp.decoding.identity import Identity
from wbapp.edits.former_edits import Inspector
from wbapp.edits.journal import Journal
from wbapp.edits.loading import Gathered, gather
from wbapp.edits.mirror import Mirror, mirror_path
from wbapp.edits.records import Fields, Location, Records, add, by_folder, missing_from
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


class EditStore:
    """Any thread may use it. It outlives a shoot, so that opening another loses nothing."""

    def __init__(self, tell: Callable[[str], None] = lambda _: None) -> None:
        self._tell, self._told = tell, set[str]()
        self._journal = cache(Journal)
        self._unsaved: dict[Location, Fields] = {}
        self._unmirrored: Records = {}
        """In their journals, and waiting for the mirror."""
        self._lock, self._on_disk = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_failing = False
        _stores.add(self)

    @property
    def unsaved(self) -> int:
        """How many photos have edits that are nowhere on disk."""
        return sum(bool(location.name) for location in list(self._unsaved))

    def load(
        self,
        photos: Mapping[Location, Identity],
        folders: Collection[str],
        inspector: Inspector,
        *,
        mends: bool,
    ) -> Gathered:
        """If it `mends`, the photos' journals are given whatever they lack."""
        with self._on_disk:
            journalled, at_hand = Gathered(), Gathered()
            for folder in folders:
                contents = self._journal(folder).read()
                journalled.records |= contents.records
                at_hand.trouble += contents.trouble
            unsaved = self._waiting()
            add(at_hand.records, journalled.records)
            add(at_hand.records, {at: own for at, own in unsaved.items() if at.folder in folders})
            gathered = gather(photos, folders, at_hand, inspector)
            # A card's path is used again and again, so the edits of absent photos stay out.
            present = {at: own for at, own in gathered.records.items() if at in photos}
            if mends and not gathered.trouble:
                lacking = missing_from(missing_from(present, journalled.records), unsaved)
                for folder, own in by_folder(lacking).items():
                    with suppress(StoreError):  # They are safe in the mirror.
                        self._journal(folder).append(own)
        return gathered

    def has_news(self, folders: Collection[str]) -> bool:
        """Say, quickly, if anyone else may have written to one of these folders' journals."""
        with self._on_disk:
            return any(self._journal(folder).has_changed for folder in folders)

    def keep(self, changes: Mapping[Location, Fields]) -> None:
        with self._lock:
            for location, fields in changes.items():
                self._unsaved[location] = self._unsaved.get(location, {}) | fields
            self._save_after(_SECONDS_TO_GATHER)

    def flush(self) -> None:
        """Save now. Raises StoreError if neither journal nor mirror can be written."""
        with self._on_disk:
            with self._lock:
                taken = dict(self._unsaved)
            unjournalled = self._to_journals(_as_records(taken))
            add(self._unmirrored, _as_records(taken))
            missed = (fields for at, fields in taken.items() if at.folder in unjournalled)
            failure = self._to_mirror({each.id for fields in missed for each in fields.values()})
            for error in () if failure else unjournalled.values():
                self._say_once(f"Your edits are kept on this computer alone. {error}")
            with self._lock:
                for location, fields in taken.items():
                    is_saved = not (failure and location.folder in unjournalled)
                    if is_saved and self._unsaved.get(location) is fields:
                        del self._unsaved[location]
                if not self._unsaved and self._timer:
                    self._timer.cancel()
                    self._timer = None
            if failure and unjournalled:
                raise StoreError(f"{next(iter(unjournalled.values()))}. {failure}")
            if failure and taken:
                self._say_once(f"Your edits are kept beside the photos alone. {failure}")

    def give_up(self) -> None:
        with self._lock:
            self._unsaved, self._unmirrored = {}, {}
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _waiting(self) -> Records:
        with self._lock:
            return _as_records(self._unsaved)

    def _to_journals(self, records: Records) -> dict[str, StoreError]:
        """Return why each folder that could not be written could not."""
        failures = {}
        for folder, own in by_folder(records).items():
            try:
                for locked in self._journal(folder).append(own):
                    self._say_once(f"{locked} is locked, so your edits go into a file beside it.")
            except StoreError as error:
                failures[folder] = error
        return failures

    def _to_mirror(self, stranded: set[str]) -> StoreError | None:
        if self._unmirrored:
            try:
                with Mirror.open(mirror_path()) as mirror:
                    mirror.add(self._unmirrored)
                    mirror.strand(stranded)
            except StoreError as error:
                return error
            self._unmirrored = {}
        return None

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


def _as_records(changes: Mapping[Location, Fields]) -> Records:
    return {location: set(fields.values()) for location, fields in changes.items()}
