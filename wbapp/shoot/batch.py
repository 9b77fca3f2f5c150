"""Runs one job over many photos: decoders in parallel, and the network fed in batches."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.errors import describe
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.options import ExportOptions, Target
from wbapp.shoot import jobs
from wbapp.shoot.decoder import DecoderPool, worker_count
from wbapp.shoot.network_thread import NetworkThread
from wbapp.shoot.reading import Reading

Item = TypeVar("Item")

_ESTIMATES_IN_FLIGHT = 32
_EXPORT_BYTES_PER_PIXEL = 32


@dataclass(frozen=True, eq=False)
class Outcome:
    path: Path
    reading: Reading | None = None
    thumbnail: Photo | None = None
    edit: Edit | None = None
    output: Path | None = None
    skipped: bool = False
    """The output was there already, and up to date."""
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """How each photo's light is found."""

    method: str = DEFAULT_METHOD
    light: Light | None = None
    """Given by the user, in place of an estimate."""
    mask_of: Callable[[Path], Array | None] = field(default=lambda path: None)


@dataclass(frozen=True, eq=False)
class Export:
    path: Path
    target: Target
    edit: Edit | Callable[[Reading], Edit]
    """A function, if the photo has yet to be estimated."""


class Batch:
    """Use it in a `with` block, and call `close` from any thread to cancel."""

    def __init__(self, network: NetworkThread, photos: int, *, background: bool = False) -> None:
        self._network = network
        self._pool = DecoderPool(max(min(worker_count(), photos), 1), background=background)
        self._closed = threading.Event()
        self._asked: set[Future[Estimate]] = set()

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        self._pool.close()
        for answer in list(self._asked):
            answer.cancel()

    def estimate(self, paths: Iterable[Path], request: Request) -> Iterator[Outcome]:
        def work(path: Path) -> Outcome:
            self._warm_up(request)
            with self._pool.lease() as decoder:
                glance = decoder.call(jobs.glance, path)
            estimate = self._ask(path, glance, request).result()
            return Outcome(path, Reading.of(path, glance, estimate), glance.thumbnail)

        return self._each(paths, lambda path: path, work, _ESTIMATES_IN_FLIGHT)

    def export(
        self, exports: Iterable[Export], request: Request, options: ExportOptions
    ) -> Iterator[Outcome]:
        def work(job: Export) -> Outcome:
            path, edit, reading = job.path, job.edit, None
            if not isinstance(edit, Edit):
                self._warm_up(request)
            with self._pool.lease() as decoder:
                glance = decoder.call(jobs.glance, path)
                width, height = glance.facts.size
                with self._pool.reserve(width * height * _EXPORT_BYTES_PER_PIXEL):
                    if not isinstance(edit, Edit):
                        answer = self._ask(path, glance, request)
                        decoder.call(jobs.prepare, path)
                        reading = Reading.of(path, glance, answer.result())
                        edit = edit(reading)
                    decoder.call(jobs.export, path, edit, job.target, options)
            return Outcome(path, reading, edit=edit, output=job.target.path)

        return self._each(exports, lambda job: job.path, work, 4 * len(self._pool))

    def _warm_up(self, request: Request) -> None:
        if not request.light:
            self._network.warm_up(request.method)

    def _ask(self, path: Path, glance: jobs.Glance, request: Request) -> Future[Estimate]:
        if request.light:
            given: Future[Estimate] = Future()
            given.set_result(Estimate(request.light))
            return given
        sample = replace(glance.sample, mask=request.mask_of(path))
        self._asked.add(answer := self._network.submit(request.method, sample))
        answer.add_done_callback(self._asked.discard)
        if self._closed.is_set():
            answer.cancel()
        return answer

    def _each(
        self,
        items: Iterable[Item],
        path_of: Callable[[Item], Path],
        work: Callable[[Item], Outcome],
        in_flight: int,
    ) -> Iterator[Outcome]:
        """Yield outcomes in order. Only a few are under way at once, so memory stays level."""

        def attempt(item: Item) -> Outcome | None:
            try:
                return work(item)
            except Exception as error:  # One photo never stops the rest.
                return (
                    None if self._closed.is_set() else Outcome(path_of(item), error=describe(error))
                )

        threads = ThreadPoolExecutor(in_flight, "batch")
        running: deque[Future[Outcome | None]] = deque()
        try:
            for item in items:
                if self._closed.is_set():
                    break
                running.append(threads.submit(attempt, item))
                if len(running) >= in_flight and (outcome := running.popleft().result()):
                    yield outcome
            yield from filter(None, (each.result() for each in running))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
