"""Saves decisions as they are made, and holds on to each until it is on disk."""

import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from wbapp.decoding.identity import Identity
from wbapp.errors import StoreError
from wbapp.shoot.store import EditStore, Record, Stored

_SECONDS_TO_GATHER = 0.1
"""A drag changes a photo sixty times a second."""
_SECONDS_BEFORE_RETRYING = 3.0


class Saver:
    """Any thread may use it. It outlives a shoot, so that opening another loses nothing."""

    def __init__(
        self, store: EditStore | None = None, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self._store, self._tell = store or EditStore(), tell
        self._unsaved: dict[tuple[Path, str], Record] = {}
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._failing = False

    @property
    def unsaved(self) -> int:
        return len(self._unsaved)

    def load(self, photos: Mapping[Path, Identity]) -> dict[Path, Stored]:
        with self._writing:
            stored = self._store.load(photos)
            for path, identity in photos.items():
                if record := self._unsaved.get((path.absolute(), identity.photo)):
                    stored[path] = Stored(record.decision)
        return stored

    def keep(self, records: Iterable[Record]) -> None:
        with self._lock:
            for record in records:
                path = record.path.absolute()
                self._unsaved[path, record.identity.photo] = record._replace(path=path)
            self._save_after(_SECONDS_TO_GATHER)

    def flush(self) -> None:
        """Save now. Raises StoreError if that fails, and then keeps all for another try."""
        with self._writing:
            with self._lock:
                changes = dict(self._unsaved)
            if changes:
                self._store.save(changes.values())
            with self._lock:
                self._unsaved = {
                    key: each for key, each in self._unsaved.items() if changes.get(key) is not each
                }

    def give_up(self) -> None:
        with self._lock:
            self._unsaved = {}
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _save_after(self, seconds: float) -> None:
        if self._unsaved and not self._timer:
            self._timer = threading.Timer(seconds, self._try_saving)
            self._timer.daemon = True
            self._timer.start()

    def _try_saving(self) -> None:
        try:
            self.flush()
        except StoreError as error:
            if not self._failing:
                self._tell(f"Your edits are not saved yet, and wbapp keeps trying. {error}")
            self._failing = True
        else:
            if self._failing:
                self._tell("Your edits are saved now.")
            self._failing = False
        with self._lock:
            self._timer = None
            self._save_after(_SECONDS_BEFORE_RETRYING if self._failing else _SECONDS_TO_GATHER)
