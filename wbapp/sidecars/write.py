"""Writes or merges a sidecar, and keeps a copy of the one that it changes."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from wbapp.atomic import write_whole
from wbapp.errors import UserError, describe
from wbapp.metadata.descriptions import FLAG_KEYWORD
from wbapp.sidecars import darktable, lightroom, rawtherapee
from wbapp.sidecars.balance import Balance, NoSidecarError

_LARGEST_SIDECAR = 200 * 2**20
_LABEL_OR_KEYWORD = f'the yellow label or, where you had a label, the keyword "{FLAG_KEYWORD}"'


class Editor(NamedTuple):
    title: str
    sidecar_name: Callable[[Balance], str]
    merge: Callable[[bytes | None, Balance], bytes]
    next_step: str
    flag: str
    """What to filter by, for the photos that are worth a look."""
    working_space: str | None = None
    """In which it takes a rendered photo's correction. None if it takes none."""

    @property
    def reads_beside_any_file(self) -> bool:
        return self.working_space is not None


EDITORS = {
    "lightroom": Editor(
        "Lightroom",
        lightroom.sidecar_name,
        lightroom.merge,
        "For photos in its catalogue already, first choose Metadata > Save Metadata to Files, or "
        "the next step wipes your unsaved edits. If there were any, hand off again. Then choose "
        "Metadata > Read Metadata from Files.",
        _LABEL_OR_KEYWORD,
    ),
    "rawtherapee": Editor(
        "RawTherapee",
        rawtherapee.sidecar_name,
        rawtherapee.merge,
        "It reads them when it next opens the folder.",
        "the yellow label",
        rawtherapee.WORKING_SPACE,
    ),
    "darktable": Editor(
        "darktable",
        darktable.sidecar_name,
        darktable.merge,
        'For photos imported already, turn on "look for updated XMP files on startup".',
        _LABEL_OR_KEYWORD,
        darktable.WORKING_SPACE,
    ),
}


def write_sidecar(editor: str, balance: Balance, tries: int = 3) -> tuple[Path, bool]:
    """Return the sidecar's path, and whether it had to be written."""
    path = balance.photo.with_name(EDITORS[editor].sidecar_name(balance))
    if not path.exists() and (capitals := path.with_suffix(path.suffix.upper())).exists():
        path = capitals
    try:
        existing = _read(path)
        merged = EDITORS[editor].merge(existing, balance)
        if merged == existing:
            return path, False
        if existing:
            _back_up(path, existing)
        write_whole(path.resolve(), merged, replace=existing is not None)
    except FileExistsError:  # Another run wrote it, or its backup, meanwhile.
        if tries > 1:
            return write_sidecar(editor, balance, tries - 1)
        raise
    except NoSidecarError:
        raise
    except UserError as error:
        outcome = "is left alone" if path.exists() else "is not written"
        raise UserError(f"{path.name} {outcome}: {error}") from error
    except OSError as error:
        raise UserError(f"could not write {path}: {describe(error)}") from error
    return path, True


def _read(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > _LARGEST_SIDECAR:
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
