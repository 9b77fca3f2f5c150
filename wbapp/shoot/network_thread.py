"""The one thread that runs the estimators. Whatever is waiting goes through as a batch."""

import gc
import threading
from concurrent.futures import Future
from dataclasses import dataclass

from wbapp.errors import UserError, describe
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import Estimators
from wbapp.photos.sample import Sample

_LARGEST_BATCH = 16


@dataclass(frozen=True, eq=False)
class _Request:
    method: str
    sample: Sample
    urgent: bool
    answer: Future[Estimate]


class NetworkThread:
    def __init__(self, estimators: Estimators) -> None:
        self.estimators = estimators
        self._waiting: list[_Request] = []
        self._changed = threading.Condition()
        self._closed = False
        self._warm_up: str | None = None
        self._loaded: set[str] = set()
        # A daemon, so that quitting never waits for torch to finish loading.
        threading.Thread(target=self._serve, name="network", daemon=True).start()

    def warm_up(self, method: str) -> None:
        """Start loading a method before its first photo is decoded."""
        with self._changed:
            self._warm_up = None if method in self._loaded else method
            self._changed.notify()

    def submit(self, method: str, sample: Sample, *, urgent: bool = False) -> Future[Estimate]:
        """An urgent request goes first, and alone. Any thread may call this."""
        request = _Request(method, sample, urgent, Future())
        with self._changed:
            if self._closed:
                request.answer.cancel()
            self._waiting.insert(0 if urgent else len(self._waiting), request)
            self._changed.notify()
        return request.answer

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for request in self._waiting:
                request.answer.cancel()
            self._changed.notify()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting or self._warm_up)
                if self._closed:
                    return
                method = self._waiting[0].method if self._waiting else str(self._warm_up)
                self._warm_up = None
            failure = self._load(method)
            batch = self._take(method)
            if failure:
                for request in batch:
                    request.answer.set_exception(UserError(failure))
            else:
                self._answer(method, batch)

    def _load(self, method: str) -> str | None:
        if method in self._loaded:
            return None
        # Torch makes a million objects. Collecting among them is slow, and stalls every thread.
        gc.disable()
        try:
            self.estimators.get(method)
        except Exception as error:  # Reported for each photo that needs the method.
            return describe(error)
        finally:
            gc.freeze()
            gc.enable()
        self._loaded.add(method)
        return None

    def _take(self, method: str) -> list[_Request]:
        with self._changed:
            alike = [request for request in self._waiting if request.method == method]
            batch = alike[: 1 if alike and alike[0].urgent else _LARGEST_BATCH]
            self._waiting = [request for request in self._waiting if request not in batch]
            return [request for request in batch if request.answer.set_running_or_notify_cancel()]

    def _answer(self, method: str, batch: list[_Request]) -> None:
        try:
            estimates = self.estimators.estimate(method, [request.sample for request in batch])
        except Exception as error:  # One photo's trouble must not cost the others their answers.
            for request in batch:
                if len(batch) > 1:
                    self._answer(method, [request])
                else:
                    request.answer.set_exception(UserError(describe(error)))
            return
        for request, estimate in zip(batch, estimates, strict=True):
            request.answer.set_result(estimate)
