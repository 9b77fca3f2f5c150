"""The user's edits, kept in their data folder. Each change is on disk when its call returns."""

import hashlib
import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from wbapp.colour.lights import as_light
from wbapp.errors import UserError, describe
from wbapp.photos.photo import Facts
from wbapp.rendering.edit import Edit
from wbapp.shoot.reading import Taste

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS edits (
    path BLOB PRIMARY KEY, content TEXT NOT NULL, taken REAL, edit TEXT, accepted INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS by_content ON edits (content);
CREATE TABLE IF NOT EXISTS tastes (folder BLOB PRIMARY KEY, taste TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Saved:
    edit: Edit | None = None
    """None while the photo follows its estimate."""
    accepted: bool = False
    taken: float | None = None
    same_content: bool = True

    def fits(self, facts: Facts) -> bool:
        """A rating written into a JPEG changes its bytes, but a reused card changes its photo."""
        return self.same_content or (self.taken is not None and self.taken == facts.taken)


def _content(path: Path) -> str:
    with path.open("rb") as file:
        size, head = path.stat().st_size, file.read(2**14)
        file.seek(size // 2)
        return hashlib.sha256(b"%d" % size + head + file.read(2**14)).hexdigest()


def _key(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def _parse(text: str) -> Edit:
    stored = json.loads(text)
    edit = Edit(as_light(stored.pop("light")), **stored)
    if not all(map(math.isfinite, (*edit.light, edit.strength, edit.warmth, 1 / edit.gamma))):
        raise ValueError(text)
    return edit


class EditStore:
    """Any thread may use it, and so may several copies of the app at once."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("wbapp", appauthor=False) / "edits.sqlite"

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=10)) as database, database:
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise UserError(f"{self.path}: these edits need a newer wbapp")
                if version == 0:
                    database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.OperationalError) as error:
            raise UserError(
                f"{self.path}: cannot use the saved edits: {describe(error)}"
            ) from error
        except (
            sqlite3.Error,
            ArithmeticError,
            AttributeError,
            KeyError,
            TypeError,
            ValueError,
        ) as error:
            raise UserError(
                f"{self.path}: the saved edits are damaged; restore the file, or move it away"
            ) from error

    def load(self, paths: Sequence[Path]) -> dict[Path, Saved]:
        if not self.path.exists():
            return {}
        with self._open() as database:
            rows = database.execute("SELECT path, content, taken, edit, accepted FROM edits")
            by_name: dict[bytes, dict[bytes, tuple[str, float | None, str | None, int]]] = {}
            for key, *row in rows:
                by_name.setdefault(os.path.basename(key), {})[key] = tuple(row)
            found = {}
            for path in paths:
                key = _key(path)
                if not (namesakes := by_name.get(os.path.basename(key))):
                    continue
                try:
                    content = _content(path)
                except OSError:
                    continue  # Reported when the photo is decoded.
                # Edits follow a photo that has moved, but not a copy whose original is still there.
                moved = (
                    r for k, r in namesakes.items() if r[0] == content and not os.path.exists(k)
                )
                if own := namesakes.get(key) or next(moved, None):
                    edit = _parse(own[2]) if own[2] else None
                    found[path] = Saved(edit, bool(own[3]), own[1], own[0] == content)
            return found

    def save(self, changes: Mapping[Path, Saved]) -> None:
        with self._open() as database:
            for path, saved in changes.items():
                content = _content(path) if path.is_file() else ""
                edit = json.dumps(asdict(saved.edit)) if saved.edit else None
                row = _key(path), content, saved.taken, edit, saved.accepted
                database.execute("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?, ?)", row)

    def load_tastes(self, paths: Sequence[Path]) -> dict[Path, Taste]:
        """Return the strength and warmth that were set for all the photos of each one's folder."""
        if not self.path.exists():
            return {}
        with self._open() as database:
            rows = dict(database.execute("SELECT folder, taste FROM tastes").fetchall())
            texts = {folder: rows.get(_key(folder)) for folder in {path.parent for path in paths}}
            return {path: Taste(**json.loads(t)) for path in paths if (t := texts[path.parent])}

    def save_taste(self, folders: Iterable[Path], taste: Taste) -> None:
        with self._open() as database:
            rows = [(_key(folder), json.dumps(asdict(taste))) for folder in folders]
            database.executemany("INSERT OR REPLACE INTO tastes VALUES (?, ?)", rows)
