"""Processes that decode, so that a crash in a decoder's C code costs one photo and not the app."""

import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil

import wbapp
from wbapp.errors import PhotoError, UserError
from wbapp.system.bundled import bundled_program
from wbapp.system.process import WITHOUT_A_CONSOLE
from wbapp.workers.pipe import receive, send, unpack

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_PATIENCE_SECONDS = 600
_BYTES_FOR_A_WORKER = 1_000_000_000


def core_count() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def worker_count() -> int:
    return max(min(core_count(), psutil.virtual_memory().available // _BYTES_FOR_A_WORKER, 16), 1)


def _start(threads: int, background: bool, in_batch: bool) -> subprocess.Popen[bytes]:
    """Not by multiprocessing, which would run the top of a user's script again in each process."""
    program = bundled_program()
    from_source = [sys.executable, "-P", "-m", "wbapp.workers.serve"]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(
            [*filter(None, sys.path), str(Path(wbapp.__file__).parents[1])]
        ),
        "OMP_NUM_THREADS": str(threads),
        "OPENCV_FOR_THREADS_NUM": str(threads),
        "OPENBLAS_NUM_THREADS": "1",
    }
    if in_batch:
        # Or glibc gives each photo's memory back to the system, which clears it for the next.
        environment |= {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**29)}
    process = subprocess.Popen(
        [program, "--decoder"] if program else from_source,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
        creationflags=WITHOUT_A_CONSOLE,
    )
    if background:
        with suppress(psutil.Error):
            psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    return process


def _reap(process: subprocess.Popen[bytes]) -> None:
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()


class Decoder:
    """One process, started when first needed and again after a crash. One caller at a time."""

    def __init__(
        self, threads: int = 1, *, background: bool = False, in_batch: bool = False
    ) -> None:
        self._options = threads, background, in_batch
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def start(self) -> None:
        self._running()

    def call(
        self,
        function: Callable[Arguments, Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run a function in the process. What it raises there is raised here."""
        process = self._running()
        assert process.stdin and process.stdout
        patience = threading.Timer(_PATIENCE_SECONDS, process.kill)
        patience.daemon = True
        patience.start()
        try:
            send(process.stdin, (function, args, kwargs))
            answer = receive(process.stdout)
        except (EOFError, OSError, ValueError):
            self._stop()
            if patience.finished.is_set():
                raise PhotoError("decoding it took over ten minutes") from None
            raise PhotoError("the decoder crashed on it, or ran out of memory") from None
        finally:
            patience.cancel()
        result, failure = unpack(answer)
        if failure is not None:
            raise failure
        return result

    def close(self) -> None:
        """End the process, even in the middle of a job, without waiting. Any thread may."""
        self._closed = True
        self._stop()

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self._stop()
        if not (process := self._process) and not self._closed:
            process = _start(*self._options)
            with self._lock:
                self._process = process
        if self._closed or not process:
            self._stop()
            raise UserError("cancelled")
        return process

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            threading.Thread(target=_reap, args=(process,), name="reaper", daemon=True).start()


def early_decoder() -> Decoder:
    """Return a decoder for all cores, whose process loads its libraries while the caller works."""
    decoder = Decoder(core_count())
    decoder.start()
    return decoder


class DecoderPool:
    def __init__(self, workers: int, *, background: bool = False) -> None:
        threads = max(core_count() // workers, 1)
        self._all = [Decoder(threads, background=background, in_batch=True) for _ in range(workers)]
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
