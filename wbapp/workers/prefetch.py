"""Small exports' pixels, decoded while each file is still open for its estimate."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from wbapp.errors import UserError
from wbapp.workers import jobs
from wbapp.workers.decoder import Decoder

_MOST_BYTES, _SHARE_OF_FREE_MEMORY = 600_000_000, 0.1


class Prefetch:
    """Any thread may use it."""

    def __init__(self, paths: Iterable[Path] = (), longest_side: int | None = None) -> None:
        self._wanted, self._side = set(paths), longest_side
        self._room = min(_MOST_BYTES, _SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available)
        self._ready: dict[Path, jobs.Shrunk] = {}

    def prepare(self, path: Path, decoder: Decoder) -> None:
        if not (self._side and path in self._wanted and self._room > 0):
            return
        with suppress(UserError, OSError, MemoryError):  # Its export will meet the same, and say.
            if shrunk := decoder.call(jobs.shrunk, path.absolute(), self._side):
                self._ready[path] = shrunk
                self._room -= shrunk.picture.pixels.nbytes

    def take(self, path: Path) -> jobs.Shrunk | None:
        return self._ready.pop(path, None)
