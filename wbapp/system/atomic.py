"""Files that appear whole or not at all."""

import errno
import os
import secrets
import shutil
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from wbapp.system.disk import patiently


def write_whole(
    path: Path, content: bytes | bytearray | memoryview, *, replace: bool = False
) -> None:
    """Write through a hidden draft. Raises FileExistsError if `path` exists, unless `replace`."""
    _make_folder(path.parent)
    draft = path.with_name(f".wbapp-{secrets.token_hex(6)}.part")
    try:
        if not _write_then_name(draft, content):
            with draft.open("xb") as file:
                _write(file, content)
        if replace:
            if sys.platform != "win32":  # There, a draft marked read-only could not be removed.
                with suppress(OSError):
                    shutil.copymode(path, draft)
            patiently(lambda: draft.replace(path))
        else:
            _publish_if_absent(draft, path)
    finally:
        with suppress(OSError):
            patiently(draft.unlink)


def _make_folder(folder: Path) -> None:
    """`mkdir(parents=True)` recurses, and so fails in folders that are nested very deep."""
    missing = takewhile(lambda each: not os.path.isdir(each), (folder, *folder.parents))
    for each in reversed(list(missing)):
        each.mkdir(exist_ok=True)


def _write(file: BinaryIO, content: bytes | bytearray | memoryview) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _write_then_name(draft: Path, content: bytes | bytearray | memoryview) -> bool:
    """Linux can write a file that has no name yet, of which even a kill leaves nothing."""
    try:
        descriptor = os.open(draft.parent, getattr(os, "O_TMPFILE") | os.O_WRONLY, 0o666)  # noqa: B009
    except (AttributeError, OSError):
        return False
    with open(descriptor, "wb") as file:
        _write(file, content)
        try:
            # Naming any descriptor makes Python call linkat, which follows the link.
            os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        except OSError:
            return False
    return True


def _publish_if_absent(draft: Path, path: Path) -> None:
    if sys.platform == "win32":  # There, a rename itself fails if the name is taken.
        patiently(lambda: draft.rename(path))
        return
    try:
        # Unlike a rename, a link fails if the name is taken, with no gap for a race.
        os.link(draft, path)
    except OSError:
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, "A file of that name exists", str(path)) from None
        draft.rename(path)  # Memory cards (FAT, exFAT) have no hard links.
