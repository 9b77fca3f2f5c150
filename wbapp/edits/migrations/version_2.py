"""Edits in versions 1 and 2 of the format, which were one database in the user's data folder.

That file is only read. Each photo's row becomes records when the photo is next opened.
"""

import hashlib
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from wbapp.decoding.former_identity import FormerIdentity
from wbapp.decoding.identity import Identity, identify
from wbapp.edits.codec import DAMAGE, decode
from wbapp.edits.fallback import SECONDS_TO_WAIT_FOR_A_LOCK, damaged, data_folder, plain_errors
from wbapp.edits.notes import OVERRULES_UNTIL
from wbapp.edits.records import Fields, Record
from wbapp.errors import StoreError, UserError
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.photo import Facts
from wbapp.system.disk import change_time

_LAST_VERSION = 2
_BY_CONTENT = "content "
"""Begins the key of an edit from version 1, which knew a file by its bytes."""
_REACHES = {"photo": "photo", "lead": "shoot", "scene": "measured"}
_BALANCE_AMOUNTS = {"strength", "warmth", "evenness"}


class Inspector(Protocol):
    def identify(self, paths: Sequence[Path]) -> list[Identity | Exception]: ...
    def former_identity(self, path: Path, identity: Identity) -> FormerIdentity: ...
    def facts(self, path: Path) -> Facts: ...


class _Row(NamedTuple):
    key: str
    path: Path
    taken: float | None
    decision: Callable[[], dict[str, Any]]
    """Read when it is wanted, so that one bad row costs no other."""


def former_path() -> Path:
    return data_folder() / "edits.sqlite"


def former_time() -> int:
    """Return when the last edit of those versions was made, or 0 if there is none."""
    try:
        return former_path().stat().st_mtime_ns
    except OSError:
        return 0


def shared_ending(first: Path, second: Path) -> int:
    """Count the names at their ends that are alike: a/day/1.jpg and b/day/1.jpg share 2."""
    return len(os.path.commonprefix([first.parts[::-1], second.parts[::-1]]))  # noqa: RUF071


class FormerEdits:
    def __init__(self, inspector: Inspector) -> None:
        """Raises StoreError if there is a database and it cannot be read."""
        self._inspector, self._path = inspector, former_path()
        self._by_key: dict[str, list[_Row]] = defaultdict(list)
        self._by_path: dict[Path, list[_Row]] = defaultdict(list)
        self._tastes: dict[str, str] = {}
        """Version 1's strength and warmth for every unedited photo of a folder."""
        if not os.path.exists(self._path):
            return
        with plain_errors(self._path), closing(self._connect()) as database:
            for row in self._rows(database):
                self._by_key[row.key].insert(0, row)
                self._by_path[row.path].insert(0, row)

    def paths_in(self, folder: str) -> list[Path]:
        return [path for path in self._by_path if str(path.parent) == folder]

    def made_here(self, photo: Path, identity: Identity) -> Fields:
        """Return the edit that was made to this photo under this name, if there is one."""
        if not (rows := self._by_path.get(photo)):
            return {}
        keys = self._keys(photo, identity)
        if row := next((row for row in rows if row.key in keys), None):
            return self._records(row.decision, photo)
        # A rating changed some formats' keys, and a reused card changes the capture time too.
        timed = next((row for row in rows if row.taken is not None), None)
        if timed and (taken := self._facts(photo).taken) and int(taken) == int(timed.taken or 0):
            return self._records(timed.decision, photo)
        return {}

    def made_elsewhere(self, photo: Path, identity: Identity) -> Fields:
        """Return the edit of the file that this was moved or copied from, or else its folder's."""
        keys = self._keys(photo, identity) if self._by_key else ()
        rows = [row for key in keys for row in self._by_key.get(key, ())]
        if rows := [row for row in rows if _may_come_from(photo, identity, row.path)]:
            row = max(rows, key=lambda row: shared_ending(row.path, photo))
            return self._records(row.decision, photo)
        if taste := self._tastes.get(str(photo.parent)):
            return self._records(lambda: json.loads(taste), photo)
        return {}

    def _connect(self) -> sqlite3.Connection:
        # Not read-only, so that SQLite can roll back what a crash left half written.
        return sqlite3.connect(self._path, timeout=SECONDS_TO_WAIT_FOR_A_LOCK)

    def _rows(self, database: sqlite3.Connection) -> Iterator[_Row]:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > _LAST_VERSION:
            raise StoreError(f"{self._path}: these edits need a newer wbapp")
        if not version:
            return
        tastes = "tastes" if version == 1 else "folders"
        for folder, taste in database.execute(f"SELECT * FROM {tastes}"):
            self._tastes[os.fsdecode(folder)] = taste
        if version == 1:
            query = "SELECT content, path, taken, edit, accepted FROM edits ORDER BY rowid"
            yield from (self._row_of_version_1(*row) for row in database.execute(query))
            return
        query = "SELECT photo, path, taken, decision FROM decisions ORDER BY rowid"
        for key, path, taken, text in database.execute(query):
            yield _Row(key, Path(os.fsdecode(path)), taken, partial(json.loads, text))

    def _row_of_version_1(
        self, content: str, name: bytes, taken: float | None, edit: str | None, accepted: int
    ) -> _Row:
        path = Path(os.fsdecode(name))

        def decision() -> dict[str, Any]:
            if not edit:  # It was reset, and so followed its folder.
                return dict(json.loads(self._tastes.get(str(path.parent), "{}")))
            stored = json.loads(edit)
            fix = {
                "kind": "camera" if path.suffix.lower() in RAW_SUFFIXES else "cast",
                "light": stored["light"],
                "origin": "accepted" if accepted else "unknown",
                "overrode": None,
                "camera": "",
                "gamma": stored["gamma"],
                "reach": "photo",
            }
            amounts = {"strength": stored["strength"], "warmth": stored["warmth"]}
            switches = {"accepted": bool(accepted), "apply_gamma": stored["gamma"] != 1}
            return {"fix": fix, **amounts, **switches}

        return _Row(f"{_BY_CONTENT}{content}", path, taken, decision)

    def _keys(self, photo: Path, identity: Identity) -> tuple[str, ...]:
        try:
            former = self._inspector.former_identity(photo, identity)
        except (OSError, UserError):
            return ()
        return former.photo, _BY_CONTENT + former.content

    def _facts(self, photo: Path) -> Facts:
        with suppress(OSError, UserError, MemoryError):  # It is named when it is analysed.
            return self._inspector.facts(photo)
        return Facts((1, 1))

    def _records(self, decision: Callable[[], dict[str, Any]], photo: Path) -> Fields:
        """They have the earliest time there is, so that any later edit outranks them."""
        try:
            stored = self._in_version_4(decision(), photo)
            texts = {field: json.dumps(value) for field, value in stored.items()}
            for field, text in texts.items():
                decode(field, text)
        except DAMAGE as error:
            cause = f"{damaged(self._path)}. The edit of {photo.name} cannot be read"
            raise StoreError(cause) from error
        name = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:12]
        if texts.keys() & {"fix", "own_balance"}:
            texts[OVERRULES_UNTIL] = str(former_time())
        return {field: Record(0, name, text) for field, text in texts.items()}

    def _in_version_4(self, stored: dict[str, Any], photo: Path) -> dict[str, Any]:
        if stored.pop("adjusted", False):  # It stood for an exposure of its own too.
            stored["own_tone"] = "exposure" in stored
            stored["own_balance"] = "exposure" not in stored or bool(_BALANCE_AMOUNTS & {*stored})
        if fix := stored.get("fix"):
            fix["reach"] = _REACHES[fix["reach"]]
        if "mixture" in stored.get("fix", {}):
            stored["fix"]["orientation"] = self._facts(photo).orientation
        if "mask" in stored:
            orientation = self._facts(photo).orientation
            stored["mask"] = {"classes": stored["mask"], "orientation": orientation}
        return stored


def _may_come_from(photo: Path, identity: Identity, source: Path) -> bool:
    """Version 2 also gave a copy's edit to its original, and to other photos on a plain ground."""
    try:
        is_older = change_time(source, source.stat()) <= change_time(photo, photo.stat())
        return is_older and identify(source).picture == identity.picture
    except (OSError, UserError):
        return True
