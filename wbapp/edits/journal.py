"""A folder's journal: hidden files of JSON lines. It is the truth about the folder's edits.

A folder usually has one file. Another is begun if that one is damaged or locked, and a program that
syncs folders may leave a second under a like name. All are read, and their records are merged.
"""

import json
import os
import secrets
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from wbapp.edits.codec import DAMAGE, decode
from wbapp.edits.migrations import version_3
from wbapp.edits.notes import without_old_notes
from wbapp.edits.records import FORMAT_VERSION, Location, Records, merge_into, record_in
from wbapp.errors import StoreError, describe
from wbapp.system.disk import change_time, patiently
from wbapp.system.words import counted

if sys.platform == "win32":
    from wbapp.system import win32

_STEM, _SUFFIX = ".wbapp-edits", ".jsonl"
_MOST_FILES = 9
_TRIES = 5
_SLACK, _SLACK_ENTRIES = 1.4, 200
"""It is compacted once it holds so many times the records that hold, and so many more."""

_Signature = tuple[int, ...]


class _NewerFormatError(Exception):
    pass


class Journal:
    """One thread at a time may use it. Other programs may write to its files meanwhile."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.records: Records = {}
        self.trouble: list[str] = []
        """A sentence for each file that could not be read whole."""
        self._known: dict[Path, _Signature] | None = None
        """Its files as they were when they were read, or after this object's own lines."""
        self._entries: dict[Path, int] = {}
        """How many records each sound file holds, counting one for each photo."""
        self._former: list[Path] = []

    @property
    def exists(self) -> bool:
        return bool(self._known)

    @property
    def has_changed(self) -> bool:
        """Say if another window or computer may have written to it since it was read."""
        return self._signatures() != self._known

    def refresh(self, *, follow_links: bool = True) -> "Journal":
        """Read it if it has changed, and again if it did so meanwhile, as in a compaction."""
        for _ in range(_TRIES):
            if (now := self._signatures()) == self._known and not self.trouble:
                break
            self.records, self.trouble, self._entries, self._former = {}, [], {}, []
            self._known, former = now, list[version_3.Line]()
            for path in now:
                if trouble := self._read_file(path, former):
                    self.trouble.append(f"{path}: {trouble}")
            if former:
                merge_into(self.records, version_3.converted(self._folder, former))
                for linked in (
                    version_3.linked_folders(self._folder, former) if follow_links else ()
                ):
                    theirs = Journal(linked).refresh(follow_links=False).records
                    merge_into(self.records, version_3.copies_of_fixes(self._folder, theirs))
            if not self.has_changed:
                break
        return self

    def append(self, records: Records) -> list[Path]:
        """Return the locked files that were passed over. Raises StoreError if none will do."""
        # An unplugged drive may leave an empty folder behind, which is not the photos' own.
        if not self._names():
            raise StoreError(f"{self._folder}: the photos are not there")
        known = self.refresh()._known or {}
        if self.trouble and not self._entries:  # The damaged files may then be moved away.
            merge_into(records := dict(records), self.records)
        lines, failure, locked = _lines(records), OSError("its journals are damaged"), []
        for number in range(1, _MOST_FILES + 1):
            path = Path(self._folder, f"{_STEM}{'' if number == 1 else f'-{number}'}{_SUFFIX}")
            if path in known and path not in self._entries:
                continue
            try:
                _append(path, lines)
            except OSError as error:
                failure = error
                if path not in known or not isinstance(error, PermissionError):
                    break
                locked.append(path)
                continue
            merge_into(self.records, records)
            self._entries[path] = self._entries.get(path, 0) + sum(map(len, records.values()))
            # Another window may have written to it, or made it, in the same moment.
            now = _signature(path)
            is_only_ours = now[0] == known.get(path, (0,))[0] + len(lines)
            self._known = known | {path: now if is_only_ours else ()}
            return locked
        raise StoreError(f"{self._folder}: cannot keep edits there: {describe(failure)}")

    def compact(self, *, in_any_case: bool = False) -> None:
        """Keep only the records that hold, if it has grown or has files of an earlier version.

        No file is rewritten. Each is first renamed, so that other windows begin a new one, and is
        deleted once that has its records. So a kill or a full disk at any moment loses nothing.
        """
        own = [path for path in self._entries if _is_writable(path)]
        holding, entries = (
            sum(map(len, self.records.values())),
            sum(map(self._entries.__getitem__, own)),
        )
        is_due = entries > _SLACK * holding + _SLACK_ENTRIES or set(own) & set(self._former)
        if self.trouble or not (is_due or in_any_case):
            return
        with suppress(OSError, StoreError):  # It stays sound, and is tried again at the next save.
            for path in own:
                path.rename(path.with_name(f"{_STEM}-{secrets.token_hex(6)}.old{_SUFFIX}"))
            old = {
                path: signed
                for path, signed in (self.refresh()._known or {}).items()
                if ".old." in path.name
            }
            if not self.trouble:
                self.append({at: without_old_notes(fields) for at, fields in self.records.items()})
                for path in (each for each in old if _signature(each) == old[each]):
                    patiently(path.unlink)
        self.refresh()

    def _names(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except OSError:
            return []

    def _signatures(self) -> dict[Path, _Signature]:
        own = (name for name in self._names() if name.startswith(_STEM) and name.endswith(_SUFFIX))
        return {(path := Path(self._folder, name)): _signature(path) for name in sorted(own)}

    def _read_file(self, path: Path, former: list[version_3.Line]) -> str:
        """Take in all that can be read, and return what is wrong with the rest."""
        if os.path.islink(path) or not os.path.isfile(path):
            return "this is not a file of edits; move it away"
        try:
            lines = patiently(path.read_bytes).splitlines()
        except OSError as error:
            return f"cannot read these edits: {describe(error)}"
        damaged = entries = 0
        for line in filter(bytes.strip, lines):
            try:
                if (stored := json.loads(line))["format"] < FORMAT_VERSION:
                    former += version_3.lines_in(stored)
                    self._former.append(path)
                else:
                    entries += self._take(stored)
            except _NewerFormatError:
                return "these edits need a newer wbapp"
            except DAMAGE:
                damaged += 1
        if not damaged:
            self._entries[path] = entries
            return ""
        return (
            f"{counted(damaged, 'line')} of these edits {'is' if damaged == 1 else 'are'} damaged; "
            "restore the file, or move it away to go on with all that could be read"
        )

    def _take(self, stored: dict[str, Any]) -> int:
        if stored["format"] > FORMAT_VERSION:
            raise _NewerFormatError
        field = stored["field"]
        record = record_in(stored, (each.replace("-", "") for each in stored["photos"]))
        decode(field, record.value)
        photos = [Location(self._folder, *each.split("-")) for each in stored["photos"]]
        for location in photos:
            fields = self.records.setdefault(location, {})
            fields[field] = max(record, fields.get(field, record))
        return len(photos)


def _signature(path: Path) -> _Signature:
    try:
        status = path.stat()
    except OSError:
        return 0, 0, 0
    return status.st_size, status.st_mtime_ns, change_time(path, status)


def _is_writable(path: Path) -> bool:
    try:
        return bool(path.stat().st_mode & 0o222)
    except OSError:
        return True  # Writing will make it, or give the reason.


def _lines(records: Records) -> bytes:
    """One change to many photos takes one line."""
    photos = defaultdict(list)
    for (_, picture, copy), fields in records.items():
        for field, record in fields.items():
            photos[record, field].append(f"{picture}-{copy}" if copy else picture)
    stored = (
        {"format": FORMAT_VERSION, "time": time, "id": name, "field": field}
        | {"value": json.loads(value), "photos": own}
        for ((time, name, value), field), own in sorted(photos.items())
    )
    return b"".join(json.dumps(each).encode() + b"\n" for each in stored)


def _append(path: Path, lines: bytes) -> None:
    if not _is_writable(path):
        raise PermissionError("it is marked read-only")
    for _ in range(_TRIES):
        # One unbuffered write, so that two windows' lines do not mingle.
        with patiently(lambda: path.open("a+b", buffering=0)) as file:
            if sys.platform == "win32":  # There, appending is a seek and then a write.
                patiently(lambda: win32.lock_for_appending(file))
                win32.hide(path)
            if length := file.seek(0, os.SEEK_END):
                file.seek(length - 1)
            whole = b"\n" + lines if file.read(1) not in b"\n" else lines  # An editor may drop it.
            if (written := file.write(whole)) < len(whole):
                file.truncate(file.tell() - written)  # Half a line would count as damage.
                raise OSError("the disk is full")
            os.fsync(file.fileno())
            # A compaction that renamed the file meanwhile may have read it before these lines.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    return
    raise OSError("its journal keeps being replaced")
