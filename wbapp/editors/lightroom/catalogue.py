"""The white balances in a Lightroom Classic catalogue, a database that Adobe does not document."""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from wbapp.editors.lightroom.sidecar import Settings, setting_of
from wbapp.editors.setting import Setting
from wbapp.errors import UserError, describe
from wbapp.photos.kinds import RAW_SUFFIXES

SUFFIX = ".lrcat"
_QUERY = """
SELECT root.absolutePath, {relative}, folder.pathFromRoot, file.baseName, file.extension,
    develop.text
FROM Adobe_imageDevelopSettings develop
JOIN Adobe_images image ON image.id_local = develop.image
JOIN AgLibraryFile file ON file.id_local = image.rootFile
JOIN AgLibraryFolder folder ON folder.id_local = file.folder
JOIN AgLibraryRootFolder root ON root.id_local = folder.rootFolder
WHERE develop.text LIKE '%Temperature%'
ORDER BY image.masterImage IS NOT NULL, image.captureTime DESC
"""
_RELATIVE_PATH = "relativePathFromCatalog"
_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"(\w+)\s*=\s*({_STRING}|[-+.0-9eE]+)|{_STRING}|[{{}}]", re.DOTALL)


class Catalogue(NamedTuple):
    settings: dict[Path, Setting]
    """Of the RAW files that can be found, the latest first."""
    missing: int


def read_catalogue(path: Path) -> Catalogue:
    """A copy is read, since Lightroom locks its own, and reading may write to a database."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copyfile(path, copy := Path(folder, "copy"))
            with suppress(FileNotFoundError):  # Where Lightroom keeps its latest changes.
                shutil.copyfile(f"{path}-wal", f"{copy}-wal")
            with closing(sqlite3.connect(copy)) as database:
                return _read(database, path.parent)
    except PermissionError as error:
        raise UserError(f"{path}: {describe(error)}; close Lightroom and try again") from error
    except sqlite3.Error as error:
        raise UserError(f"{path} is not a Lightroom Classic catalogue, or is damaged") from error


def _read(database: sqlite3.Connection, beside: Path) -> Catalogue:
    columns = [row[1] for row in database.execute("PRAGMA table_info(AgLibraryRootFolder)")]
    query = _QUERY.format(relative=_RELATIVE_PATH if _RELATIVE_PATH in columns else "NULL")
    settings, missing = dict[Path, Setting](), set()
    for absolute, relative, within, name, extension, text in database.execute(query):
        if f".{extension}".lower() not in RAW_SUFFIXES or not (setting := _setting(text)):
            continue
        # A catalogue that travels with its photos finds them from where it lies.
        roots = [Path(absolute or ""), *([beside / relative] if relative else [])]
        places = [root / (within or "") / f"{name}.{extension}" for root in roots]
        if photo := next((place for place in places if place.is_file()), None):
            settings.setdefault(photo, setting)  # A photo comes before its virtual copies.
        else:
            missing.add(places[0])
    return Catalogue(settings, len(missing))


def _setting(text: object) -> Setting | None:
    with suppress(ValueError):
        return setting_of(_own_values(text)) if isinstance(text, str) else None
    return None


def _own_values(table: str) -> Settings:
    """Return a Lua table's plain values. Those of profiles and masks lie deeper, and stay out."""
    values, depth = {}, 0
    for token in _TOKEN.finditer(table):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[1] and depth == 1:
            values[token[1]] = token[2].strip('"')
    return values
