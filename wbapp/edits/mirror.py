"""The user's database: a copy of every journal, and where each photo was last seen.

It serves folders that cannot be written, and photos that arrive without their journal.
"""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wbapp.disk import change_time
from wbapp.edits.records import FORMAT_VERSION, Location, Record, Records
from wbapp.edits.values import DAMAGE, decode
from wbapp.errors import StoreError, describe

SECONDS_TO_WAIT_FOR_A_LOCK = 5
_TABLES = (
    """CREATE TABLE IF NOT EXISTS records (
        folder BLOB, name BLOB, picture TEXT, time INTEGER, id TEXT, field TEXT, value TEXT,
        UNIQUE (folder, name, picture, time, id, field)
    )""",
    "CREATE INDEX IF NOT EXISTS records_by_picture ON records (picture)",
    """CREATE TABLE IF NOT EXISTS sightings (
        folder BLOB, name BLOB, picture TEXT,
        inode TEXT, modified INTEGER, changed INTEGER, since INTEGER, has_left INTEGER,
        PRIMARY KEY (folder, name, picture)
    )""",
    "CREATE INDEX IF NOT EXISTS sightings_by_picture ON sightings (picture)",
    "CREATE TABLE IF NOT EXISTS stranded (id TEXT PRIMARY KEY)",
)


class Sighting(NamedTuple):
    """What the file system said of a photo's file."""

    inode: str
    modified: int
    changed: int
    """When it was last moved, copied or written to."""
    since: int
    """When the app first saw this file there."""
    has_left: bool = False

    @classmethod
    def of(cls, path: Path) -> "Sighting | None":
        try:
            status = path.stat()
        except OSError:
            return None
        changed = change_time(path, status)
        return cls(str(status.st_ino), status.st_mtime_ns, changed, time.time_ns())

    def is_of_same_file(self, other: "Sighting | None") -> bool:
        return other is not None and (self.inode, self.modified) == (other.inode, other.modified)


def data_folder() -> Path:
    return platformdirs.user_data_path("wbapp", appauthor=False)


def mirror_path() -> Path:
    return data_folder() / "journals.sqlite"


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise StoreError(f"{path}: cannot use the saved edits: {describe(error)}") from error
    except sqlite3.Error as error:
        raise StoreError(damaged(path)) from error


def damaged(path: Path) -> str:
    return f"{path}: the saved edits are damaged; restore the file, or move it away"


class Mirror:
    """One transaction. Several copies of the app take turns."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.is_damaged = False
        """Some record that was asked for could not be read, and was passed over."""

    @classmethod
    @contextmanager
    def open(cls, path: Path | None) -> Iterator["Mirror"]:
        """Without a path, it is empty and lasts until it is closed. Raises StoreError."""
        with plain_errors(path or Path()):
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(path or ":memory:", timeout=SECONDS_TO_WAIT_FOR_A_LOCK)
            with closing(connection) as database, database:
                database.execute("BEGIN IMMEDIATE")
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise StoreError(f"{path}: these edits need a newer wbapp")
                for statement in _TABLES:
                    database.execute(statement)
                if version < FORMAT_VERSION:
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                yield cls(database)

    def records_in(self, folder: str) -> Records:
        return self._records("folder = ?", os.fsencode(folder))

    def records_of(self, picture: str) -> Records:
        return self._records("picture = ?", picture)

    def sightings_in(self, folder: str) -> dict[Location, Sighting]:
        return self._sightings("folder = ?", os.fsencode(folder))

    def sightings_of(self, picture: str) -> dict[Location, Sighting]:
        return self._sightings("picture = ?", picture)

    def add(self, records: Records) -> None:
        """A record that is there already is written again, which mends it if it was damaged."""
        rows = ((*_key(location), *each) for location, own in records.items() for each in own)
        self._database.executemany("INSERT OR REPLACE INTO records VALUES (?,?,?,?,?,?,?)", rows)

    def stranded(self) -> set[str]:
        """Return the ids of the changes that could not be written into their journals."""
        return {name for (name,) in self._database.execute("SELECT id FROM stranded")}

    def strand(self, ids: Iterable[str]) -> None:
        self._database.executemany("INSERT OR IGNORE INTO stranded VALUES (?)", zip(ids))

    def note(self, sightings: Mapping[Location, Sighting]) -> None:
        rows = ((*_key(location), *each) for location, each in sightings.items())
        statement = "INSERT OR REPLACE INTO sightings VALUES (?,?,?,?,?,?,?,?)"
        self._database.executemany(statement, rows)

    def set_aside(self, location: Location, sighting: Sighting, records: Iterable[Record]) -> None:
        """Keep the edits of a file whose place a copy has taken, for wherever it turns up."""
        nowhere = location._replace(folder=os.path.join(location.folder, secrets.token_hex(8)))
        self.add({nowhere: set(records)})
        self.note({nowhere: sighting._replace(has_left=True)})

    def _records(self, condition: str, value: bytes | str) -> Records:
        found: Records = {}
        for row in self._database.execute(f"SELECT * FROM records WHERE {condition}", (value,)):
            try:
                record = Record(int(row[3]), str(row[4]), row[5], row[6])
                decode(record.field, record.value)
                found.setdefault(_location(row), set()).add(record)
            except DAMAGE:
                self.is_damaged = True
        return found

    def _sightings(self, condition: str, value: bytes | str) -> dict[Location, Sighting]:
        rows = self._database.execute(f"SELECT * FROM sightings WHERE {condition}", (value,))
        return {_location(row): Sighting(*row[3:]) for row in rows}


def _key(location: Location) -> tuple[bytes, bytes, str]:
    """As bytes, since a name need not be valid text."""
    return os.fsencode(location.folder), os.fsencode(location.name), location.picture


def _location(row: tuple[bytes, bytes, str]) -> Location:
    return Location(os.fsdecode(row[0]), os.fsdecode(row[1]), row[2])
