"""A folder's journal: hidden files of JSON lines, to which records are only ever appended.

A folder usually has one. Another is begun if that one is damaged or locked, and a program that
syncs folders may leave a second under a like name. All are read, and their records are united.
"""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from wbapp.disk import change_time, patiently
from wbapp.edits.editor_fields import HANDED
from wbapp.edits.records import BEGUN, FORMAT_VERSION, Location, Record, Records
from wbapp.edits.values import DAMAGE, decode
from wbapp.errors import StoreError, describe
from wbapp.words import counted

if sys.platform == "win32":
    from wbapp import win32

_STEM, _SUFFIX = ".wbapp-edits", ".jsonl"
_MOST_FILES = 9
_NO_EDITS = {BEGUN, *HANDED.values()}

_Signature = tuple[int, int, int]


class _NewerFormatError(Exception):
    pass


class Contents(NamedTuple):
    records: Records
    trouble: list[str]
    """A sentence for each file that could not be read whole."""


class Journal:
    """One thread at a time may use it. Other programs may append to its files meanwhile."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._known: dict[Path, _Signature] = {}
        """Its files as they were when they were read, or after this object's own lines."""
        self._damaged: set[Path] = set()

    @property
    def has_changed(self) -> bool:
        """Say if another window or computer may have written to it since it was read."""
        return {path: _signature(path) for path in self._files()} != self._known

    def read(self) -> Contents:
        contents, self._known, self._damaged = Contents({}, []), {}, set()
        for path in self._files():
            self._known[path] = _signature(path)
            if trouble := self._read_file(path, contents.records):
                contents.trouble.append(f"{path}: {trouble}")
                self._damaged.add(path)
        return contents

    def append(self, records: Records) -> list[Path]:
        """Return the locked files that were passed over. Raises StoreError if none will do."""
        fields = {record.field for own in records.values() for record in own}
        if fields <= _NO_EDITS and not self._files():  # The mirror keeps them until there is one.
            return []
        # An unplugged drive may leave an empty folder behind, which is not the photos' own.
        if not self._names():
            raise StoreError(f"{self._folder}: the photos are not there")
        lines, failure, locked = _lines(records), OSError("its journals are damaged"), []
        for number in range(1, _MOST_FILES + 1):
            path = Path(self._folder, f"{_STEM}{'' if number == 1 else f'-{number}'}{_SUFFIX}")
            is_new = not os.path.lexists(path)
            is_known = is_new or self._known.get(path) == _signature(path)
            is_damaged = path in self._damaged if is_known else self._read_file(path, {})
            if is_damaged and not is_new:
                continue
            try:
                _append(path, lines, is_new=is_new)
            except OSError as error:
                failure = error
                if is_new or not isinstance(error, PermissionError):
                    break
                locked.append(path)
                continue
            # Another window may have written to it, or made it, in the same moment.
            expected = (0 if is_new else self._known.get(path, (0,))[0]) + len(lines)
            if is_known and (now := _signature(path))[0] == expected:
                self._known[path] = now
                self._damaged.discard(path)
            return locked
        raise StoreError(f"{self._folder}: cannot keep edits there: {describe(failure)}")

    def _names(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except OSError:
            return []

    def _files(self) -> list[Path]:
        own = (name for name in self._names() if name.startswith(_STEM) and name.endswith(_SUFFIX))
        return [Path(self._folder, name) for name in sorted(own)]

    def _read_file(self, path: Path, records: Records) -> str:
        """Add all that can be read to `records`, and return what is wrong with the rest."""
        if os.path.islink(path) or not os.path.isfile(path):
            return "this is not a file of edits; move it away"
        try:
            lines = patiently(path.read_bytes).splitlines()
        except OSError as error:
            return f"cannot read these edits: {describe(error)}"
        damaged = 0
        for line in filter(bytes.strip, lines):
            try:
                record, photos = _parse(line)
            except _NewerFormatError:
                return "these edits need a newer wbapp"
            except DAMAGE:
                damaged += 1
                continue
            for name, picture in photos:
                records.setdefault(Location(self._folder, name, picture), set()).add(record)
        if not damaged:
            return ""
        return (
            f"{counted(damaged, 'line')} of these edits {'is' if damaged == 1 else 'are'} damaged; "
            "restore the file, or move it away to go on with all that could be read"
        )


def _signature(path: Path) -> _Signature:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0
    return status.st_size, status.st_mtime_ns, change_time(path, status)


def _parse(line: bytes) -> tuple[Record, list[tuple[str, str]]]:
    stored = json.loads(line)
    if stored["format"] > FORMAT_VERSION:
        raise _NewerFormatError
    record = Record(stored["time"], stored["id"], stored["field"], json.dumps(stored["value"]))
    decode(record.field, record.value)
    photos = [(name, picture) for name, picture in stored["photos"]]
    texts = [record.id, *(picture for _, picture in photos)]
    is_sound = type(record.time) is int and 0 <= record.time < 2**62
    is_sound &= all(text.isascii() and (text.isalnum() or not text) for text in texts)
    if not is_sound or any(b"/" in os.fsencode(name) or "\0" in name for name, _ in photos):
        raise ValueError("not a record")
    return record, photos


def _lines(records: Records) -> bytes:
    """One change to many photos takes one line."""
    photos = defaultdict(list)
    for location, own in records.items():
        for record in own:
            photos[record].append((location.name, location.picture))
    stored = (
        {"format": FORMAT_VERSION, **record._asdict(), "value": json.loads(record.value)}
        | {"photos": photos[record]}
        for record in sorted(photos)
    )
    return b"".join(json.dumps(each).encode() + b"\n" for each in stored)


def _append(path: Path, lines: bytes, *, is_new: bool) -> None:
    if not is_new and not path.stat().st_mode & 0o222:
        raise PermissionError("it is marked read-only")
    # One unbuffered write, so that two windows' lines do not mingle.
    with patiently(lambda: path.open("a+b", buffering=0)) as file:
        if sys.platform == "win32":  # There, appending is a seek and then a write.
            patiently(lambda: win32.lock_for_appending(file))
        if length := file.seek(0, os.SEEK_END):
            file.seek(length - 1)
            if file.read(1) != b"\n":  # A text editor may have dropped it.
                lines = b"\n" + lines
        if (written := file.write(lines)) < len(lines):
            file.truncate(file.tell() - written)  # Half a line would count as damage.
            raise OSError("the disk is full")
        os.fsync(file.fileno())
    if is_new and sys.platform == "win32":
        win32.hide(path)
