"""Decoder processes that are forked from one that has the libraries loaded.

The tests start over a thousand, and loading the libraries in each would take half of the suite's
time. Commands that run as a process of their own, and tests marked `fresh_decoders`, start theirs
as the app does.
"""

import multiprocessing
import os
import threading

from wbapp.workers import serve

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [__name__, "wbapp.workers.jobs", "wbapp.decoding.read", "wbapp.rendering.export"]
)
# Multiprocessing reads a process's exit code without a lock, and the app uses several threads.
_LOCK = threading.Lock()


def _serve(requests, answers, environment):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(requests.fileno(), 0)
    os.dup2(answers.fileno(), 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    serve.main()


class ForkedDecoder:
    """As much of `subprocess.Popen` as the app uses."""

    def __init__(self, *options):
        requests, to_requests = _CONTEXT.Pipe(duplex=False)
        from_answers, answers = _CONTEXT.Pipe(duplex=False)
        arguments = requests, answers, dict(os.environ)
        self._process = _CONTEXT.Process(target=_serve, args=arguments, daemon=True)
        with _LOCK, requests, answers:
            self._process.start()
        with to_requests, from_answers:
            self.stdin = os.fdopen(os.dup(to_requests.fileno()), "wb")
            self.stdout = os.fdopen(os.dup(from_answers.fileno()), "rb")

    def poll(self):
        with _LOCK:
            return self._process.exitcode

    def kill(self):
        self._process.kill()

    def wait(self):
        with _LOCK:
            self._process.join()
