"""The user's decisions, kept in their data folder."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from wbapp.decoding.identity import Identity
from wbapp.errors import StoreError, describe
from wbapp.resolving.decision import Decision
from wbapp.shoot import records

_SECONDS_TO_WAIT_FOR_A_LOCK = 5


class Record(NamedTuple):
    path: Path
    identity: Identity
    taken: float | None
    decision: Decision


class Claim(NamedTuple):
    """The decision for an earlier file at this path. It holds if the capture time is the same.

    A rating written into a HEIC changes its bytes, but a reused card changes its photo.
    """

    taken: float
    decision: Decision


class Stored(NamedTuple):
    decision: Decision = Decision()
    claim: Claim | None = None


class _Row(NamedTuple):
    photo: str
    path: bytes
    decision: str


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def _row_for(database: sqlite3.Connection, key: bytes, identity: Identity) -> _Row | None:
    """Return this file's own row, or that of the file it was likeliest moved or copied from."""
    query = "SELECT photo, path, decision FROM decisions WHERE photo IN (?, ?) ORDER BY rowid DESC"
    rows = database.execute(query, (identity.photo, records.BY_CONTENT + identity.content))

    def likeness(row: _Row) -> tuple[bool, bool]:
        return row.path == key, os.path.basename(row.path) == os.path.basename(key)

    return max(map(_Row._make, rows), key=likeness, default=None)


class EditStore:
    """Any thread may use it, and so may several copies of the app at once."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("wbapp", appauthor=False) / "edits.sqlite"

    def load(self, photos: Mapping[Path, Identity]) -> dict[Path, Stored]:
        if not os.path.exists(self.path):
            return {}
        decode, found = cache(records.decode), {}
        with self._open(writing=False) as database:
            folders = dict(database.execute("SELECT folder, decision FROM folders").fetchall())
            real_folder = cache(_key)
            for path, identity in photos.items():
                key = _key(path)
                if row := _row_for(database, key, identity):
                    found[path] = Stored(decode(row.decision))
                    continue
                query = """SELECT taken, decision FROM decisions
                    WHERE path = ? AND taken IS NOT NULL ORDER BY rowid DESC"""
                earlier = database.execute(query, (key,)).fetchone()
                claim = Claim(earlier[0], decode(earlier[1])) if earlier else None
                found[path] = Stored(decode(folders.get(real_folder(path.parent), "{}")), claim)
        return found

    def save(self, changes: Iterable[Record]) -> None:
        """All of them are on disk when this returns, or none."""
        encode = cache(records.encode)
        with self._open(writing=True) as database:
            for path, identity, taken, decision in changes:
                key = _key(path)
                former = _row_for(database, key, identity)
                # Left behind by a move, it would come back to life if the photo did.
                if former and (former.path == key or not os.path.exists(former.path)):
                    database.execute(
                        "DELETE FROM decisions WHERE photo = ? AND path = ?", former[:2]
                    )
                # If the key survives a rating, the time could only match a burst's others.
                row = identity.photo, key, None if identity.ignores_metadata else taken
                database.execute(
                    "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?)", (*row, encode(decision))
                )

    @contextmanager
    def _open(self, *, writing: bool) -> Iterator[sqlite3.Connection]:
        with self._plain_errors():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT_FOR_A_LOCK)
            with closing(connection) as database, closing(sqlite3.connect(":memory:")) as copy:
                if (version := records.version_of(database)) > records.FORMAT_VERSION:
                    raise StoreError(f"{self.path}: these edits need a newer wbapp")
                if version < records.FORMAT_VERSION and not writing:  # Reading changes no file.
                    database.backup(copy)
                    database = copy
                with database:
                    database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                    records.bring_up_to_date(database)
                    yield database

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = describe(error)
            raise StoreError(f"{self.path}: cannot use the saved edits: {cause}") from error
        except (
            sqlite3.Error,
            ArithmeticError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise StoreError(
                f"{self.path}: the saved edits are damaged; restore the file, or move it away"
            ) from error
