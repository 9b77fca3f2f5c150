"""Runs one job over many photos, on decoders in parallel."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from wbapp.workers.decoder import DecoderPool, worker_count
from wbapp.workers.prefetch import Prefetch

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch:
    """Use it in a `with` block, and call `close` from any thread to cancel."""

    def __init__(self, photos: int, *, background: bool = False) -> None:
        self.pool = DecoderPool(max(min(worker_count(), photos), 1), background=background)
        self.prefetch = Prefetch()
        self._closed = threading.Event()
        self._awaited: set[Future[Any]] = set()

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self.pool.close()
        for answer in list(self._awaited):
            answer.cancel()

    def wait_for(self, answer: Future[Result]) -> Result:
        """Wait for work that is done elsewhere, which closing the batch cancels too."""
        self._awaited.add(answer)
        if self.closed:
            answer.cancel()
        try:
            return answer.result()
        finally:
            self._awaited.discard(answer)

    def each(
        self, items: Iterable[Item], work: Callable[[Item], Result], in_flight: int
    ) -> Iterator[tuple[Item, Result | Exception]]:
        """Yield results in order. Only a few are under way at once, so memory stays level."""

        def attempt(item: Item) -> tuple[Item, Result | Exception] | None:
            try:
                return item, work(item)
            except Exception as error:  # One photo never stops the rest.
                # Its traceback would keep the photo's pixels alive.
                return None if self.closed else (item, error.with_traceback(None))

        threads = ThreadPoolExecutor(in_flight, "batch")
        running: deque[Future[tuple[Item, Result | Exception] | None]] = deque()
        try:
            for item in items:
                if self.closed:
                    break
                running.append(threads.submit(attempt, item))
                if len(running) >= in_flight and (done := running.popleft().result()):
                    yield done
            yield from filter(None, (each.result() for each in running))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
