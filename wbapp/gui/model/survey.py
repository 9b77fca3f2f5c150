"""Estimates the photos of the shoot that are waiting, in the background."""

import queue
import time
from collections.abc import Callable, Sequence

from wbapp.gui.threads import Courier, Latest
from wbapp.workers.analyser import Analyser, Answer, Request
from wbapp.workers.batch import Batch


class Survey:
    def __init__(
        self,
        analyser: Analyser,
        heard: Callable[[list[Answer]], None],
        failed: Callable[[str], None],
    ) -> None:
        self.total, self.started = 0, 0.0
        self._analyser, self._heard = analyser, heard
        self._courier, self._worker = Courier(), Latest("survey", failed)
        self._batch: Batch | None = None
        self._asked: set[Request] = set()
        self._answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()

    def close(self) -> None:
        self.ask(())
        self._courier.close()
        self._worker.close()

    def ask(self, requests: Sequence[Request]) -> None:
        """Work on these, and on nothing else."""
        if requests and self._asked.issuperset(requests):
            return
        if self._batch:
            self._batch.close()
        self._asked, self._batch = set(requests), None
        self.total, self.started = len(requests), time.monotonic()
        if not requests:
            return
        self._batch = batch = Batch(len(requests), background=True)

        def work() -> None:
            with batch:
                for answer in self._analyser.read(requests, batch):
                    self._answers.put(answer)
                    self._courier.post(self._pass_on)

        self._worker.submit(work)

    def _pass_on(self) -> None:
        """Answers from the cache come by the thousand, and are taken together."""
        answers = [self._answers.get() for _ in range(self._answers.qsize())]
        self._asked.difference_update(request for request, _ in answers)
        if answers:
            self._heard(answers)
