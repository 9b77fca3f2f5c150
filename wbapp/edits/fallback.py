"""The user's database: the files that have been seen, and what their journals could not take.

It never overrules a journal. It serves folders that cannot be written, and photos that arrive
without their journal.
"""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from wbapp.edits.codec import DAMAGE, decode
from wbapp.edits.records import (
    FORMAT_VERSION,
    NAME,
    OBSERVATION,
    Fields,
    Location,
    Record,
    last_time,
)
from wbapp.errors import StoreError, describe
from wbapp.system.disk import change_time

SECONDS_TO_WAIT_FOR_A_LOCK = 5
_MOST_STATES = 16
"""A copy starts with the edits that its original had then, so a few earlier states are kept."""
_ROWS_AT_ONCE = 1000
"""Other windows and commands wait for no more than these."""
TABLES = (
    """CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, folder BLOB, picture TEXT, copy TEXT, name BLOB,
        inode TEXT, modified INTEGER, changed INTEGER, since INTEGER, has_left INTEGER,
        digest INTEGER, unjournalled TEXT, states BLOB
    )""",
    "CREATE INDEX IF NOT EXISTS files_by_folder ON files (folder)",
    "CREATE INDEX IF NOT EXISTS files_by_picture ON files (picture)",
)


class Sighting(NamedTuple):
    """What the file system said of a photo's file."""

    inode: str = ""
    modified: int = 0
    changed: int = 0
    """When it was last moved, copied or written to."""

    @classmethod
    def of(cls, path: Path) -> "Sighting":
        try:
            status = path.stat()
        except OSError:
            return cls()
        return cls(str(status.st_ino), status.st_mtime_ns, change_time(path, status))

    def is_of_same_file(self, other: "Sighting") -> bool:
        return bool(self.inode) and self[:2] == other[:2]


def digest_of(state: Fields) -> int:
    stamps = sorted(
        (field, *record[:2]) for field, record in state.items() if field not in (NAME, OBSERVATION)
    )
    return zlib.crc32(ascii(stamps).encode()) if stamps else 0


@dataclass(eq=False)
class SeenFile:
    location: Location
    name: str = ""
    sighting: Sighting = Sighting()  # noqa: RUF009
    since: int = field(default_factory=lambda: time.time_ns())
    """When the app first saw this file there."""
    has_left: bool = False
    digest: int = 0
    """Of its last state."""
    unjournalled: Fields = field(default_factory=dict)
    states: bytes = b""
    """Compressed lines, each a time and the edits from then on."""
    id: int | None = None

    @property
    def path(self) -> Path:
        return Path(self.location.folder, self.name)

    def state(self, until: float = float("inf")) -> Fields:
        """Raises StoreError if it is damaged."""
        with _damage():
            states = [json.loads(line) for line in self._lines()]
            earlier = [fields for since, fields in states if since <= until]
            return _fields(earlier[-1]) if earlier else {}

    def remember(self, state: Fields) -> bool:
        """Say whether that is news."""
        if (digest := digest_of(state)) == self.digest:
            return False
        kept = {
            field: record for field, record in state.items() if field not in (NAME, OBSERVATION)
        }
        try:
            lines = self._lines()
        except DAMAGE:
            lines = []
        lines.append(json.dumps([min(last_time(kept), time.time_ns()), kept]).encode())
        if len(lines) > _MOST_STATES:  # The oldest that is kept then stands for all before it.
            lines = [lines[0].partition(b",")[0] + b"," + lines[1].partition(b",")[2], *lines[2:]]
        self.digest, self.states = digest, zlib.compress(b"\n".join(lines), 1)
        return True

    def _lines(self) -> list[bytes]:
        return zlib.decompress(self.states).splitlines() if self.states else []


def _fields(stored: dict[str, Any]) -> Fields:
    fields = {name: Record(int(time), str(id), value) for name, (time, id, value) in stored.items()}
    for name, record in fields.items():
        decode(name, record.value)
    return fields


def data_folder() -> Path:
    return platformdirs.user_data_path("wbapp", appauthor=False)


def fallback_path() -> Path:
    return data_folder() / "journals.sqlite"


def damaged(path: Path) -> str:
    return f"{path}: the saved edits are damaged; restore the file, or move it away"


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise StoreError(damaged(fallback_path())) from error


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(f"{path}: cannot use the saved edits: {describe(error)}") from error
    except sqlite3.Error as error:
        raise StoreError(damaged(path)) from error


class Fallback:
    """Reading it takes no lock to write, and makes no file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    @classmethod
    @contextmanager
    def open(cls, *, to_write: bool = False) -> Iterator["Fallback"]:
        """Raises StoreError."""
        path = fallback_path()
        with plain_errors(path):
            if to_write:
                path.parent.mkdir(parents=True, exist_ok=True)
            is_on_disk = to_write or (os.path.lexists(path) and path.stat().st_size > 0)
            with closing(
                sqlite3.connect(path if is_on_disk else ":memory:", SECONDS_TO_WAIT_FOR_A_LOCK)
            ) as database:
                database.execute("PRAGMA secure_delete = ON")
                fallback = cls(database)
                if fallback.version > FORMAT_VERSION:
                    raise StoreError(f"{path}: these edits need a newer wbapp")
                if not fallback.version:
                    with fallback.writing():
                        fallback.make_tables()
                yield fallback

    @property
    def version(self) -> int:
        return int(self.database.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")
            yield

    def make_tables(self) -> None:
        for statement in (*TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
            self.database.execute(statement)

    def files_in(self, folder: str) -> list[SeenFile]:
        return self._files("folder = ?", os.fsencode(folder))

    def files_of(self, picture: str) -> list[SeenFile]:
        return self._files("picture = ?", picture)

    def put(self, files: Iterable[SeenFile]) -> None:
        statement = f"INSERT OR REPLACE INTO files VALUES ({','.join('?' * 13)})"
        for each in files:
            folder, picture, copy = each.location
            # As bytes, since a name need not be valid text.
            where = os.fsencode(folder), picture, copy, os.fsencode(each.name)
            seen = *each.sighting, each.since, each.has_left
            edits = each.digest, json.dumps(each.unjournalled), each.states
            each.id = self.database.execute(statement, (each.id, *where, *seen, *edits)).lastrowid

    def in_turns(self, items: list[Any]) -> Iterator[list[Any]]:
        """Yield the items in parts, each within a transaction of its own."""
        for start in range(0, len(items), _ROWS_AT_ONCE):
            with self.writing():
                yield items[start : start + _ROWS_AT_ONCE]

    def _files(self, condition: str, value: bytes | str) -> list[SeenFile]:
        """The latest to be seen come last."""
        query = f"SELECT * FROM files WHERE {condition} ORDER BY since, id"
        rows = self.database.execute(query, (value,)).fetchall()
        with _damage():
            return [
                SeenFile(
                    Location(os.fsdecode(row[1]), row[2], row[3]), os.fsdecode(row[4]),
                    Sighting(*row[5:8]), int(row[8]), bool(row[9]), row[10],
                    _fields(json.loads(row[11])), row[12], row[0],
                )
                for row in rows
            ]  # fmt: skip
