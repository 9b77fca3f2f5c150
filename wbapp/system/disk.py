"""Where Windows treats files differently from other systems."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

if sys.platform == "win32":
    from wbapp.system import win32

Result = TypeVar("Result")

_PAUSES_IN_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8) if sys.platform == "win32" else ()


def patiently(action: Callable[[], Result]) -> Result:
    """Windows refuses a file while a virus scanner or a sync client has it open, which is brief."""
    for pause in _PAUSES_IN_SECONDS:
        try:
            return action()
        except PermissionError:  # Python's name for Windows' errors 5, 32 and 33 alike.
            time.sleep(pause)
    return action()


def change_time(path: Path, status: os.stat_result) -> int:
    """Return the nanosecond at which a file was last moved, copied or written to."""
    if sys.platform == "win32":
        # There `st_ctime` is when the file was made, which alone tells of a copy.
        return max(status.st_ctime_ns, win32.change_time(path))
    return status.st_ctime_ns
