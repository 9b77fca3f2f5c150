"""Estimates every photo of the shoot in the background, then pools its series if asked to."""

import time
from collections.abc import Callable, Sequence

from wbapp.gui.entry import Entry
from wbapp.gui.workers import Courier, Latest
from wbapp.shoot.batch import Batch, Outcome, Request
from wbapp.shoot.network_thread import NetworkThread
from wbapp.shoot.reading import Reading
from wbapp.shoot.series import match_series, smooth_over_time

_TIME_LAPSE_FRAMES = 15


class Survey:
    def __init__(self, news: Callable[[Entry | None], None], failed: Callable[[str], None]) -> None:
        """`news` is told each entry that is estimated, and None when all of them have changed."""
        self.series: str | None = None
        """`match`, `smooth` or None."""
        self.left, self.started, self.pooling = 0, 0.0, False
        self._news, self._courier = news, Courier()
        self._surveyor, self._pooler = Latest("survey", failed), Latest("series", failed)
        self._entries: Sequence[Entry] = ()
        self._batch: Batch | None = None

    @property
    def busy(self) -> bool:
        return self.left > 0 or self.pooling

    def close(self) -> None:
        self.reset(())
        self._courier.close()
        self._surveyor.close()
        self._pooler.close()

    def reset(self, entries: Sequence[Entry]) -> None:
        self._pooler.drop()
        if self._batch:
            self._batch.close()
        self._entries, self._batch, self.pooling = entries, None, False
        self.left = len(entries) if len(entries) > 1 else 0  # One photo is the one on screen.

    def begin(self, network: NetworkThread, request: Request) -> None:
        """Start, unless that has happened since the last reset."""
        if self._batch or not self.left:
            return
        entries = {entry.path: entry for entry in self._entries}
        self._batch = batch = Batch(network, len(entries), background=True)
        self.started = time.monotonic()

        def work() -> None:
            with batch:
                for outcome in batch.estimate(entries, request):
                    self._courier.post(self._heard, batch, entries[outcome.path], outcome)

        self._surveyor.submit(work)

    def set_series(self, kind: str | None) -> None:
        self.series = kind
        self._pool()

    def _heard(self, batch: Batch, entry: Entry, outcome: Outcome) -> None:
        if batch is not self._batch:
            return
        self.left -= 1
        entry.thumbnail = outcome.thumbnail or entry.thumbnail
        if outcome.reading:
            entry.record(outcome.reading)
        elif not entry.alone:
            entry.error = outcome.error
        if not self.left:
            self._pool()
        self._news(entry)

    def _pool(self) -> None:
        entries = [entry for entry in self._entries if entry.alone]
        readings, kind = [entry.alone for entry in entries if entry.alone], self.series

        def work() -> list[Reading]:
            if kind == "smooth":
                return smooth_over_time(readings, _TIME_LAPSE_FRAMES)
            return match_series(readings) if kind else readings

        def then(together: list[Reading]) -> None:
            self.pooling = False
            for entry, reading in zip(entries, together, strict=True):
                entry.in_series = reading if kind else None
            self._news(None)

        self.pooling = True
        self._pooler.drop()
        self._pooler.submit(work, then)
