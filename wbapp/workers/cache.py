"""What was worked out before, kept in the user's cache folder. Losing it costs time alone."""

import pickle
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from wbapp import __version__

Result = TypeVar("Result")

LIMIT_BYTES = 1_000_000_000
_LIMIT_IN_MEMORY = 100_000_000
_LAYOUT = 21
"""To be raised, between releases, by any change to what is kept or how it is worked out."""
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, used INTEGER, value BLOB);
CREATE INDEX IF NOT EXISTS by_use ON kept (used);
"""
_SECONDS_THAT_COUNT_AS_NOW = 3600


def _versioned(key: str) -> str:
    return f"{__version__} {_LAYOUT} {key}"


class Cache:
    """Any thread may use it, and so may several copies of the app. It never raises."""

    def __init__(self, path: Path | None = None, limit: int = LIMIT_BYTES) -> None:
        self.path = path or platformdirs.user_cache_path("wbapp", appauthor=False) / "cache.sqlite"
        self._limit = limit
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> Any:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        def read(database: sqlite3.Connection) -> dict[str, Any]:
            found, touched, now = {}, [], int(time.time())
            for key in keys:
                query = "SELECT used, value FROM kept WHERE key = ?"
                for used, value in database.execute(query, (_versioned(key),)):
                    with suppress(Exception):  # A damaged value is worked out again.
                        found[key] = pickle.loads(zlib.decompress(value))
                    if now - used > _SECONDS_THAT_COUNT_AS_NOW:
                        touched.append((now, _versioned(key)))
            if touched:
                database.executemany("UPDATE kept SET used = ? WHERE key = ?", touched)
            return found

        return self._use(read) or {}

    def put(self, values: Mapping[str, object]) -> None:
        rows = [
            (_versioned(key), int(time.time()), zlib.compress(pickle.dumps(value), 1))
            for key, value in values.items()
        ]

        def write(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", rows)
            size = """SELECT (page_count - freelist_count) * page_size
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
            oldest = "SELECT rowid FROM kept ORDER BY used, rowid LIMIT 4"
            while database.execute(size).fetchone()[0] > self._limit:
                if not database.execute(f"DELETE FROM kept WHERE rowid IN ({oldest})").rowcount:
                    break

        if rows:
            self._use(write)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _use(self, work: Callable[[sqlite3.Connection], Result]) -> Result | None:
        with self._lock:
            try:
                self._database = self._database or self._connect()
                with self._database:
                    return work(self._database)
            except sqlite3.OperationalError:  # Locked or full: this one goes without.
                return None
            except sqlite3.DatabaseError:
                if self._database:
                    self._database.close()
                self._database = None
                with suppress(OSError):
                    self.path.unlink()
                return None

    def _connect(self) -> sqlite3.Connection:
        try:
            # It holds pictures of the user's photos, so it is for their eyes only.
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=5, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.OperationalError):
            self._database = sqlite3.connect(":memory:", check_same_thread=False)
            self._database.executescript(_SCHEMA)
            self._limit = min(self._limit, _LIMIT_IN_MEMORY)
        return self._database
