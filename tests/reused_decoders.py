"""Decoder processes that serve one test after another, for systems that cannot fork them."""

import os
import queue
from collections import defaultdict

from wbapp.workers import decoder

_start, _call, _stop = decoder._start, decoder.Decoder.call, decoder.Decoder._stop
_idle = defaultdict(queue.SimpleQueue)


def _idle_alike():
    return _idle[os.environ.get("WBAPP_CAMERA_PROFILES")]


def start(*options):
    try:
        return _idle_alike().get_nowait()
    except queue.Empty:
        process = _start(*options)
        process.idle_alike = _idle_alike()
        return process


def call(self, *arguments, **keywords):
    self.is_busy = True
    try:
        return _call(self, *arguments, **keywords)
    finally:
        self.is_busy = False


def stop(self):
    """One that is in the middle of a job is killed, as in the app."""
    with self._lock:
        process = self._process
        if process and process.poll() is None and not getattr(self, "is_busy", False):
            self._process = None
            getattr(process, "idle_alike", queue.SimpleQueue()).put(process)
    _stop(self)


def reuse_decoders(monkeypatch):
    monkeypatch.setattr(decoder, "_start", start)
    monkeypatch.setattr(decoder.Decoder, "call", call)
    monkeypatch.setattr(decoder.Decoder, "_stop", stop)
