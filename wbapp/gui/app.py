"""Starts the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from wbapp.errors import UserError


def run(paths: Sequence[Path], device: str, weights: Sequence[Path]) -> int:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise UserError("there is no display for the window; `wbapp --help` lists the commands")
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(f"Qt cannot start ({error}); the README lists its libraries") from error
    from wbapp.gui import theme
    from wbapp.gui.window import Window

    # The GUI thread asks for the interpreter many times a frame, and each time waits this long
    # for a busy worker.
    sys.setswitchinterval(0.0005)
    app = QApplication(["wbapp"])
    app.setDesktopFileName("wbapp")
    theme.apply(app)
    window = Window(device, weights)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    window.start(paths)
    return app.exec()
