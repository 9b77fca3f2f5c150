"""Does a shoot's slow work: analysing photos, looking at the disk, and regrouping.

A command or a script waits for it. The window has it done in threads, and is handed the results.
"""

import operator
import queue
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Literal, TypeVar

from wbapp.errors import describe
from wbapp.workers.analyser import Analyser, Answer, Request
from wbapp.workers.batch import Batch
from wbapp.workers.decoder import worker_count

Done = TypeVar("Done")
Lane = Literal["analysing", "cache", "disk", "regrouping"]
"""Each does one job at a time, in order, and none waits for another."""


class Scheduler:
    """Call it from the thread that owns the shoot. It calls back on that thread."""

    def __init__(
        self,
        analyser: Analyser,
        post: Callable[[Callable[[], object]], object] | None = None,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`post` runs a function on the owner's thread. Without it, every call waits."""
        self.analyser, self._post, self._tell = analyser, post, tell
        self.total, self.started = 0, 0.0
        """How many photos it was last asked to analyse, and when."""
        self.most_decoders = worker_count()
        self._threads: dict[Lane, ThreadPoolExecutor] = defaultdict(partial(ThreadPoolExecutor, 1))
        self._batch: Batch | None = None
        self._asked: set[Request] = set()

    @property
    def is_background(self) -> bool:
        return self._post is not None

    def close(self) -> None:
        self.stop_analysing()
        for thread in self._threads.values():
            thread.shutdown(wait=False, cancel_futures=True)

    def run(
        self, lane: Lane, work: Callable[[], Done], then: Callable[[Done | None], object]
    ) -> None:
        """Work that fails in the background is told of, and `then` is given None."""
        if not (post := self._post):
            then(work())
            return

        def attempt() -> None:
            try:
                post(partial(then, work()))
            except Exception as error:  # Shown to the user; the shoot has to go on.
                self._tell(describe(error))
                post(partial(then, None))

        self._threads[lane].submit(attempt)

    def analyse(
        self,
        requests: Sequence[Request],
        heard: Callable[[list[Answer]], object],
        lent: Batch | None = None,
    ) -> None:
        """Work on these, and on nothing else. A batch that is `lent` is left open."""
        if self.is_background and self._asked.issuperset(requests):
            return
        self.stop_analysing()
        self._asked = asked = set(requests)
        self.total, self.started = len(requests), time.monotonic()
        batch = lent or Batch(min(len(requests), self.most_decoders), background=self.is_background)
        self._batch = None if lent else batch
        answers: queue.SimpleQueue[Answer] = queue.SimpleQueue()
        post = self._post or operator.call

        def pass_on() -> None:
            # Answers from the cache come by the thousand, and are taken together.
            if arrived := [answers.get() for _ in range(answers.qsize())]:
                asked.difference_update(request for request, _ in arrived)
                heard(arrived)

        def work() -> None:
            with nullcontext() if lent else batch:
                for answer in self.analyser.analyse(requests, batch):
                    answers.put(answer)
                    post(pass_on)

        self.run("analysing", work, lambda _: asked.clear())

    def stop_analysing(self) -> None:
        if self._batch:
            self._batch.close()
        self._asked, self._batch = set(), None
