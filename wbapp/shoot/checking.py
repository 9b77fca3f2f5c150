"""Checks what a shoot's files, sidecars and saved edits are on disk now."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wbapp.decoding.identity import Identity
from wbapp.editors.beside import Beside
from wbapp.shoot.editor_choices import read_sidecars_of
from wbapp.shoot.saved_edits import Reading, SavedEdits
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.state import State


class OnDisk(NamedTuple):
    files: dict[Path, Identity | Exception]
    edits: Reading | None
    beside: dict[Path, Beside]


class Check(NamedTuple):
    paths: Callable[[], list[Path]]
    """Any thread may call this."""
    is_thorough: bool
    then: Callable[[], object]


class Checker:
    def __init__(
        self,
        state: State,
        edits: SavedEdits | None,
        scheduler: Scheduler,
        take_in: Callable[[OnDisk], object],
    ) -> None:
        self._state, self._edits, self._scheduler = state, edits, scheduler
        self._take_in, self._is_reading = take_in, False
        self._waiting: list[Check] = []

    def check(self, *wanted: Check) -> None:
        """Each check starts from what the last one found. Any that had to wait become one."""
        self._waiting += wanted
        if self._is_reading or not self._waiting:
            return
        checks, self._waiting, known = self._waiting, [], dict(self._state.identities)
        self._is_reading = self._scheduler.is_background

        def work() -> OnDisk:
            paths = list(dict.fromkeys(path for check in checks for path in check.paths()))
            return self.read(paths, known, thorough=any(check.is_thorough for check in checks))

        def done(found: OnDisk | None) -> None:
            self._is_reading = False
            if found:
                self._take_in(found)
            for check in checks:
                check.then()
            self.check()

        self._scheduler.run("disk", work, done)

    def read(self, paths: list[Path], known: dict[Path, Identity], *, thorough: bool) -> OnDisk:
        """Any thread may call this."""
        analyser = self._scheduler.analyser
        found = dict(zip(paths, analyser.identify(paths), strict=True))
        beside = read_sidecars_of(paths, analyser)
        if not (edits := self._edits):
            return OnDisk(found, None, beside)
        readable = {path: now for path, now in (known | found).items() if isinstance(now, Identity)}
        folders = {
            os.path.realpath(folder) for folder in {path.parent for path in (*paths, *known)}
        }
        has_news = thorough or readable != known or edits.store.has_news(folders)
        # What a hand-off has noted tells whose a changed sidecar's balance is.
        has_news |= any(beside[path] != self._state.beside.get(path) for path in paths)
        return OnDisk(found, edits.load(readable, folders) if has_news else None, beside)
