"""Starts the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from wbapp.errors import UserError
from wbapp.gui import theme
from wbapp.workers.decoder import early_decoder

if TYPE_CHECKING:
    from wbapp.gui.window import Window


class OpenWith(QObject):
    """Finder hands files over as events, one for each, and not as arguments."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._paths: list[Path] = []
        self._all_here = QTimer(self, singleShot=True, interval=100)
        self._all_here.timeout.connect(self._open)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._paths.append(Path(event.file()))
            self._all_here.start()
            return True
        return False

    def _open(self) -> None:
        paths, self._paths = self._paths, []
        self._window.workspace.open(paths)


def start(
    paths: Sequence[Path], device: str, weights: Sequence[Path]
) -> tuple[QApplication, "Window"]:
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise UserError("there is no display for the window; `wbapp --help` lists the commands")
    # The GUI thread asks for the interpreter many times a frame, and each time waits this long
    # for a busy worker.
    sys.setswitchinterval(0.0005)
    decoder = early_decoder()
    # These take half a second, in which the decoder gets ready.
    from pyqtgraph.util.garbage_collector import GarbageCollector

    from wbapp.gui.window import Window

    app = QApplication(["wbapp"])
    app.setDesktopFileName("wbapp")
    theme.apply(app)
    window = Window(device, weights, decoder)
    # A worker that collects one of Qt's objects can deadlock with this thread, so none may collect.
    window.collector = GarbageCollector()
    if sys.platform == "darwin":
        app.installEventFilter(OpenWith(window))
    window.start(paths)
    return app, window


def run(paths: Sequence[Path], device: str, weights: Sequence[Path]) -> int:
    def close_soon(*_: object) -> None:
        QTimer.singleShot(0, QApplication.closeAllWindows)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, close_soon)
    app, _window = start(paths, device, weights)
    return app.exec()
