"""What only Windows' own functions can say or do. It is imported there alone."""

import ctypes
import msvcrt
import sys
from ctypes import wintypes
from pathlib import Path
from typing import IO

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_user, _graphics = ctypes.WinDLL("user32"), ctypes.WinDLL("gdi32")
# Or ctypes would cut these handles to 32 bits.
_kernel.CreateFileW.restype = _user.MonitorFromWindow.restype = wintypes.HANDLE
_graphics.CreateDCW.restype = wintypes.HANDLE

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 7, 3, 0
_HIDDEN = 2
_NEAREST_MONITOR = 2
_TICKS_BEFORE_1970, _NANOSECONDS_IN_A_TICK = 116_444_736_000_000_000, 100
_FAR_PAST_THE_END = 2**31 - 2


class _FileTimes(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("made", "read", "written", "changed")),
        ("attributes", wintypes.DWORD),
    )


class _Monitor(ctypes.Structure):
    _fields_ = (
        ("size", wintypes.DWORD),
        ("area", wintypes.RECT),
        ("work_area", wintypes.RECT),
        ("flags", wintypes.DWORD),
        ("device", wintypes.WCHAR * 32),
    )


def change_time(path: Path) -> int:
    """Return the nanoseconds since 1970, or 0 or less where the file system keeps none."""
    opened = _kernel.CreateFileW(
        str(path), _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None
    )
    handle, times = wintypes.HANDLE(opened), _FileTimes()
    # Both refuse the handle of a file that could not be opened, which leaves the times at zero.
    _kernel.GetFileInformationByHandleEx(
        handle, _FILE_BASIC_INFO, ctypes.byref(times), ctypes.sizeof(times)
    )
    _kernel.CloseHandle(handle)
    return (times.changed - _TICKS_BEFORE_1970) * _NANOSECONDS_IN_A_TICK


def hide(path: Path) -> None:
    _kernel.SetFileAttributesW(str(path), _HIDDEN)


def lock_for_appending(file: IO[bytes]) -> None:
    """Keep other writers out until it is closed. The byte that is locked hinders no reader."""
    file.seek(_FAR_PAST_THE_END)
    msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)


def monitor_profile(window: int) -> Path | None:
    """Return the colour profile of the monitor that shows most of this window."""
    monitor = _Monitor(ctypes.sizeof(_Monitor))
    nearest = _user.MonitorFromWindow(wintypes.HWND(window), _NEAREST_MONITOR)
    if not _user.GetMonitorInfoW(wintypes.HANDLE(nearest), ctypes.byref(monitor)):
        return None
    context = wintypes.HANDLE(_graphics.CreateDCW(monitor.device, monitor.device, None, None))
    name = ctypes.create_unicode_buffer(wintypes.MAX_PATH)
    found = _graphics.GetICMProfileW(context, ctypes.byref(wintypes.DWORD(len(name))), name)
    _graphics.DeleteDC(context)
    return Path(name.value) if found else None


def short_path(path: str) -> str:
    """Return its 8.3 form, which is ASCII, or the path itself if it has none."""
    short = ctypes.create_unicode_buffer(2**15)
    return short.value if _kernel.GetShortPathNameW(path, short, len(short)) else path
