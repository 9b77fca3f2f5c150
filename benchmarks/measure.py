"""Runs a command, and measures its time and the memory of all its processes together."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

WBAPP = [sys.executable, "-m", "wbapp"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def resident_megabytes(process: psutil.Process, *, proportional: bool) -> float:
    """A shared library counts for each process, unless `proportional`, which is slow to read."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss if proportional else each.memory_info().rss
    return total / 1e6


def measure(
    command: Sequence[object], *, quiet: bool = True, cached: bool = False, pss: bool = False
) -> Cost:
    if not cached:
        with tempfile.TemporaryDirectory() as empty:
            homes = {f"XDG_{kind}_HOME": empty for kind in ("CACHE", "CONFIG", "DATA")}
            with patch.dict(os.environ, homes):
                return measure(command, quiet=quiet, cached=True, pss=pss)
    output = subprocess.DEVNULL if quiet else None
    started, peak = time.perf_counter(), 0.0
    running = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output)
    process = psutil.Process(running.pid)
    while running.poll() is None:
        peak = max(peak, resident_megabytes(process, proportional=pss))
        with suppress(subprocess.TimeoutExpired):
            running.wait(0.5 if pss else 0.2)
    if running.returncode:
        raise SystemExit(f"This failed: {' '.join(map(str, command))[:300]}")
    return Cost(time.perf_counter() - started, peak)


def repeat_files(sources: Sequence[Path], folder: Path, count: int) -> Path:
    folder.mkdir(parents=True)
    for index in range(count):
        source = sources[index % len(sources)]
        name = folder / f"{index:04}{source.suffix}"
        shutil.copyfile(source, name)
        os.utime(name, (index, index))  # Or the cache would take them for one file.
    return folder
