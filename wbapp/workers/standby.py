"""Keeps the networks and a decoder ready between a script's calls for single photos."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wbapp.errors import UserError
from wbapp.workers.analyser import Analyser
from wbapp.workers.batch import Batch

_SECONDS_KEPT = 20


class Workers:
    def __init__(self, device: str, tell: Callable[[str], None]) -> None:
        self.analyser, self.batch = Analyser(device, tell), Batch(1)
        self._made_for = _circumstances(device)
        self.expiry: threading.Timer | None = None

    def suit(self, device: str) -> bool:
        return self._made_for == _circumstances(device)

    def close(self) -> None:
        self.batch.close()
        self.analyser.close(wait=True)


def _circumstances(device: str) -> object:
    """A forked process cannot use its parent's, and a decoder reads the environment only once."""
    return device, os.getpid(), dict(os.environ)


_idle: list[Workers] = []


def _take(workers: Workers) -> bool:
    """Of several threads that try at once, one succeeds."""
    try:
        _idle.remove(workers)
    except ValueError:
        return False
    return True


def _expire(workers: Workers) -> None:
    if _take(workers):
        workers.close()


@contextmanager
def standing_by(device: str, tell: Callable[[str], None]) -> Iterator[Workers]:
    """Each thread that calls gets workers of its own. Those left unused give their memory back."""
    ready = (each for each in _idle[::-1] if each.suit(device) and _take(each))
    workers = next(ready, None) or Workers(device, tell)
    if workers.expiry:
        workers.expiry.cancel()
    try:
        yield workers
    except BaseException as error:
        if not isinstance(error, UserError):  # The decoder may be in the middle of an answer.
            workers.close()
        raise
    finally:
        if not workers.batch.closed:
            workers.expiry = expiry = threading.Timer(_SECONDS_KEPT, _expire, [workers])
            expiry.daemon = True
            _idle.append(workers)
            expiry.start()
