"""Writes or merges a sidecar, and keeps a copy of one that holds the user's own work."""

import hashlib
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from wbapp.colour.lights import Light
from wbapp.editors import editor_named
from wbapp.editors.balance import Balance, NoSidecarError
from wbapp.editors.editor import Held
from wbapp.errors import UserError, describe
from wbapp.metadata.descriptions import LARGEST_SIDECAR
from wbapp.system.atomic import write_whole

_UNSEALED = b"0" * 16
_NUMBER = rb"[0-9.]+(?:e[-+][0-9]+)?"
_MARK = re.compile(
    rb"Mark(?:=\"|='|=|>)(?P<seal>[0-9a-f]{16}) (?P<red>%b) (?P<blue>%b)" % (_NUMBER, _NUMBER)
)
"""A digest of the sidecar as the app wrote it, and the light that it wrote."""


class Sidecar:
    def __init__(self, editor: str, balance: Balance) -> None:
        self._editor, self._light = editor_named(editor), balance.light
        path = balance.photo.with_name(self._editor.sidecar_name(balance))
        capitals = path.with_suffix(path.suffix.upper())
        self.path = capitals if not path.exists() and capitals.exists() else path

    def held(self, balance: Balance) -> Held:
        with self._plain_errors():
            if not (content := _read(self.path)):
                return Held(None, 0.0)
            exposure = round(self._editor.exposure_in(content, balance), 2)
            return Held(self._editor.read(content), exposure)

    def earlier_light(self) -> Light | None:
        """Return the light that the app last wrote into it."""
        with self._plain_errors():
            mark = _MARK.search(_read(self.path) or b"")
        return self._light.like((float(mark["red"]), 1, float(mark["blue"]))) if mark else None

    def holds(self, balance: Balance) -> bool:
        with self._plain_errors():
            existing = _read(self.path)
            return self._are_alike(existing, self._editor.merge(existing, balance))

    def write(self, balance: Balance, tries: int = 3) -> bool:
        """Say whether it had to be written."""
        try:
            with self._plain_errors():
                existing = _read(self.path)
                merged = self._editor.merge(existing or self._editor.start(balance), balance)
                if self._are_alike(existing, merged):
                    return False
                if existing and not _is_as_written(existing):
                    _back_up(self.path, existing)
                red, _, blue = balance.light
                marked = self._editor.mark(merged, f"{_UNSEALED.decode()} {red!r} {blue!r}")
                content = _with_seal(marked, _digest(marked))
                write_whole(self.path.resolve(), content, replace=existing is not None)
        except FileExistsError:  # Another run wrote it, or its backup, meanwhile.
            if tries > 1:
                return self.write(balance, tries - 1)
            raise
        return True

    def _are_alike(self, existing: bytes | None, merged: bytes) -> bool:
        """Marking both lays them out alike, whichever program last saved the file."""
        return bool(existing and self._editor.mark(existing, "") == self._editor.mark(merged, ""))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (FileExistsError, NoSidecarError):
            raise
        except UserError as error:
            outcome = "is left alone" if self.path.exists() else "is not written"
            raise UserError(f"{self.path.name} {outcome}: {error}") from error
        except (ArithmeticError, ValueError, struct.error, zlib.error) as error:
            raise UserError(f"{self.path.name} is left alone: its settings are damaged") from error
        except OSError as error:
            raise UserError(f"could not write {self.path}: {describe(error)}") from error


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[: len(_UNSEALED)].encode()


def _with_seal(content: bytes, seal: bytes) -> bytes:
    mark = _MARK.search(content)
    assert mark
    return content[: mark.start("seal")] + seal + content[mark.end("seal") :]


def _is_as_written(content: bytes) -> bool:
    """Then it holds nothing of the user's that an earlier backup does not."""
    mark = _MARK.search(content)
    return bool(mark and mark["seal"] == _digest(_with_seal(content, _UNSEALED)))


def _read(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > LARGEST_SIDECAR:
        raise UserError("it is not a sidecar")
    if not path.stat().st_mode & 0o222:
        raise UserError("it is marked read-only")
    return path.read_bytes()


def _back_up(path: Path, content: bytes) -> None:
    for number in count(1):
        backup = path.with_name(f"{path.name}.bak{number if number > 1 else ''}")
        if not backup.exists():
            return write_whole(backup, content)
        if backup.read_bytes() == content:
            return None
