"""Processes that decode, so that a crash in a decoder's C code costs one photo and not the app."""

import multiprocessing
import os
import pickle
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

import psutil

from wbapp.errors import UserError, describe

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_PIECE_BYTES = 2**18
_PATIENCE_SECONDS = 600
_BYTES_FOR_A_WORKER = 1_000_000_000


def core_count() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def worker_count() -> int:
    return max(min(core_count(), psutil.virtual_memory().available // _BYTES_FOR_A_WORKER, 16), 1)


def _serve(connection: Connection, threads: int, background: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what an interrupt means.
    # Read by LibRaw, OpenCV and numpy when they load, which is with the first job.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), str(threads)))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stream in (1, 2):  # Decoders print warnings of their own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if background:
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        function, arguments, keywords = connection.recv()
        try:
            _send(connection, (function(*arguments, **keywords), None))
        except Exception as error:  # Whatever it is, it belongs to this photo alone.
            _send(connection, (None, describe(error)))


def _send(connection: Connection, answer: object) -> None:
    """Send pixels in pieces: unpickling a whole preview at once would freeze the window."""
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(answer, 5, buffer_callback=buffers.append)
    views = [buffer.raw() for buffer in buffers]
    connection.send((outline, [len(view) for view in views]))
    for view in views:
        for start in range(0, len(view), _PIECE_BYTES):
            connection.send_bytes(view[start : start + _PIECE_BYTES])


def _receive(connection: Connection) -> Any:
    import numpy as np  # A new decoder imports this module, and must set its threads first.

    outline, sizes = connection.recv()
    buffers = [np.empty(size, np.uint8) for size in sizes]
    for buffer in buffers:
        for start in range(0, len(buffer), _PIECE_BYTES):
            connection.recv_bytes_into(buffer.data, start)
    return pickle.loads(outline, buffers=[buffer.data for buffer in buffers])


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


class Decoder:
    """One process, started when first needed and again after a crash. One caller at a time."""

    def __init__(self, threads: int = 1, *, background: bool = False) -> None:
        self._options = threads, background
        self._running: tuple[BaseProcess, Connection] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def call(
        self,
        function: Callable[Arguments, Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        connection = self._connect()
        try:
            connection.send((function, args, kwargs))
            if not connection.poll(_PATIENCE_SECONDS):
                self._stop()
                raise UserError("decoding it took over ten minutes")
            result, failure = _receive(connection)
        except (EOFError, OSError):
            self._stop()
            raise UserError("the decoder crashed on it, or ran out of memory") from None
        if failure is not None:
            raise UserError(failure)
        return result

    def close(self) -> None:
        """End the process now, even in the middle of a job. Any thread may call this."""
        self._closed = True
        self._stop()

    def _connect(self) -> Connection:
        with self._lock:
            if self._closed:
                raise UserError("cancelled")
            if self._running is None or not self._running[0].is_alive():
                context = multiprocessing.get_context("spawn")  # A fork can deadlock in OpenMP.
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs, *self._options), daemon=True)
                process.start()
                theirs.close()
                self._running = process, ours
            return self._running[1]

    def _stop(self) -> None:
        with self._lock:
            if self._running:
                self._running[0].kill()
                self._running[0].join()
            self._running = None


class DecoderPool:
    def __init__(self, workers: int, *, background: bool = False) -> None:
        threads = max(core_count() // workers, 1)
        self._all = [Decoder(threads, background=background) for _ in range(workers)]
        self._idle: queue.LifoQueue[Decoder] = queue.LifoQueue()
        for decoder in self._all:
            self._idle.put(decoder)
        self._memory = int(psutil.virtual_memory().available * 0.7)
        self._reserved = 0
        self._released = threading.Condition()

    def __len__(self) -> int:
        return len(self._all)

    @contextmanager
    def lease(self) -> Iterator[Decoder]:
        decoder = self._idle.get()
        try:
            yield decoder
        finally:
            self._idle.put(decoder)

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        """Wait until this many bytes are free, so that huge photos take turns."""
        with self._released:
            self._released.wait_for(
                lambda: not self._reserved or self._reserved + size < self._memory
            )
            self._reserved += size
        try:
            yield
        finally:
            with self._released:
                self._reserved -= size
                self._released.notify_all()

    def close(self) -> None:
        for decoder in self._all:
            decoder.close()
