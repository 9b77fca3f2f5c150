"""The one thread that runs the estimators. Whatever is waiting goes through as a batch."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import Estimators
from wbapp.networks.catalogue import Weights
from wbapp.photos.sample import Sample

_LARGEST_BATCH = 16

_Way = tuple[str, Weights]


@dataclass(frozen=True, eq=False)
class _Request:
    way: _Way
    sample: Sample
    urgent: bool
    answer: Future[Estimate]


class NetworkThread:
    def __init__(self, build: Callable[[Weights], Estimators]) -> None:
        self._estimators = lru_cache(2)(build)
        self._last_used: Estimators | None = None
        self._waiting: list[_Request] = []
        self._changed = threading.Condition()
        self._closed = self._is_limited = False
        self._warm_up: _Way | None = None
        self._thread: threading.Thread | None = None

    @property
    def device_name(self) -> str:
        return (self._last_used or Estimators()).device_name

    def warm_up(self, method: str, weights: Weights) -> None:
        """Start loading a method before its first photo is decoded."""
        with self._changed:
            self._warm_up = method, weights
            self._wake()

    def submit(
        self, method: str, weights: Weights, sample: Sample, *, urgent: bool = False
    ) -> Future[Estimate]:
        """An urgent request goes first, and alone. Any thread may call this."""
        request = _Request((method, weights), sample, urgent, Future())
        with self._changed:
            if self._closed:
                request.answer.cancel()
            self._waiting.insert(0 if urgent else len(self._waiting), request)
            self._wake()
        return request.answer

    def close(self, *, wait: bool = False) -> None:
        with self._changed:
            self._closed = True
            for request in self._waiting:
                request.answer.cancel()
            self._changed.notify()
        if wait and self._thread:
            self._thread.join()

    def _wake(self) -> None:
        if not self._thread:
            # A daemon, so that quitting never waits for torch to finish loading.
            self._thread = threading.Thread(target=self._serve, name="network", daemon=True)
            self._thread.start()
        self._changed.notify()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting or self._warm_up)
                way = self._waiting[0].way if self._waiting else self._warm_up
                self._warm_up = None
                if self._closed or not way:
                    return
            method, weights = way
            self._last_used = estimators = self._estimators(weights)
            with suppress(Exception):  # Raised again for each photo that needs the method.
                estimators.get(method)
            self._keep_to_one_core()
            if batch := self._take(way):
                self._answer(estimators, method, batch)

    def _keep_to_one_core(self) -> None:
        """The networks are too small to gain from more. OpenMP's limit binds this thread alone."""
        if not self._is_limited and (torch := sys.modules.get("torch")):
            with suppress(AttributeError):  # Another thread may be in the middle of importing it.
                if torch.get_num_threads() > 1:  # Asked first, or torch would undo the limit.
                    from threadpoolctl import threadpool_limits

                    threadpool_limits(1, "openmp")
                self._is_limited = True

    def _take(self, way: _Way) -> list[_Request]:
        with self._changed:
            alike = [request for request in self._waiting if request.way == way]
            batch = alike[: 1 if alike and alike[0].urgent else _LARGEST_BATCH]
            self._waiting = [request for request in self._waiting if request not in batch]
            return [request for request in batch if request.answer.set_running_or_notify_cancel()]

    def _answer(self, estimators: Estimators, method: str, batch: list[_Request]) -> None:
        try:
            estimates = estimators.estimate(method, [request.sample for request in batch])
        except Exception as error:  # One photo's trouble must not cost the others their answers.
            for request in batch:
                if len(batch) > 1:
                    self._answer(estimators, method, [request])
                else:
                    request.answer.set_exception(error)
            return
        for request, estimate in zip(batch, estimates, strict=True):
            request.answer.set_result(estimate)
