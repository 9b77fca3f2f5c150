"""A decoder process's entry point: it runs the jobs that arrive on its standard input."""

import gc
import os
import pickle
import queue
import signal
import threading
from importlib import import_module
from typing import IO, Any, NoReturn

from wbapp.errors import UserError, describe
from wbapp.system.process import prepare_decoding
from wbapp.workers.pipe import receive, send, unpack


def _listen(requests: IO[bytes], jobs: queue.SimpleQueue[Any]) -> None:
    """The pipe closes however the app ends, and this process ends with it, even in a job."""
    try:
        while True:
            jobs.put(receive(requests))
    finally:
        os._exit(0)


def _portable(error: Exception) -> Exception:
    try:
        return pickle.loads(pickle.dumps(error))
    except Exception:  # Some libraries' errors cannot be rebuilt from their arguments.
        return UserError(describe(error))


def main() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The app decides what an interrupt means.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in (0, 1):  # Decoders print warnings of their own.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    prepare_decoding()
    for name in ("wbapp.workers.jobs", "wbapp.decoding.read"):  # Before the first job is sent.
        import_module(name)
    gc.freeze()  # So that collecting after each file does not go through the libraries.
    while True:
        try:
            function, arguments, keywords = unpack(jobs.get())
            send(answers, (function(*arguments, **keywords), None))
        except Exception as error:  # Whatever it is, it belongs to this photo alone.
            send(answers, (None, _portable(error)))


if __name__ == "__main__":
    main()
