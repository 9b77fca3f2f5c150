"""The colour space that the screen wants."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QWidget

from wbapp.colour.profiles import Space, named_space
from wbapp.errors import UserError, describe

if sys.platform == "win32":
    from wbapp.system import win32


def read_profile(path: Path) -> Space:
    try:
        return _checked(path.read_bytes())
    except (OSError, UserError) as error:
        raise UserError(f"{path}: {describe(error)}") from error


def _checked(icc: bytes) -> Space:
    if icc[16:20] != b"RGB " or icc[36:40] != b"acsp":
        raise UserError("not an RGB colour profile")
    if not (space := Space(icc)).to_srgb.any():
        raise UserError("its colour profile is damaged")
    return space


def system_profile(window: QWidget) -> Space:
    """Return that of the screen that the window is on, or sRGB if the system names none."""
    handle = window.windowHandle()
    try:
        if sys.platform == "win32" and handle and (path := win32.monitor_profile(handle.winId())):
            return read_profile(path)
        # Qt gives it on macOS.
        return _checked(bytes(handle.format().colorSpace().iccProfile().data()) if handle else b"")
    except UserError:
        return named_space("srgb")
