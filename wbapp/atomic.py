"""Files that appear whole or not at all."""

import os
import secrets
from pathlib import Path


def write_whole(path: Path, content: bytes | memoryview, *, replace: bool = False) -> None:
    """Write through a hidden draft. Raises FileExistsError if `path` exists, unless `replace`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".wbapp-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replace:
            draft.replace(path)
        else:
            _publish_if_absent(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _publish_if_absent(draft: Path, path: Path) -> None:
    try:
        # Unlike a rename, a link fails if the name is taken, with no gap for a race.
        os.link(draft, path)
    except OSError:
        if os.path.lexists(path):
            raise FileExistsError(17, "A file of that name exists", str(path)) from None
        draft.rename(path)  # Memory cards (FAT, exFAT) have no hard links.
