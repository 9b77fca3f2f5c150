import gc
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit

from tests.files import TUNGSTEN, chart, photo, write_dng, write_image
from wbapp.gui import theme
from wbapp.gui.window import Window

JUNK = "4 &lt;b.nef" if sys.platform == "win32" else "4 <b>.nef"
"""A name that must not be taken for markup."""
LEFT = Qt.MouseButton.LeftButton


class User:
    """Works the real window with mouse and keys, and looks at its pixels."""

    def __init__(self, qtbot, *paths):
        self.qtbot, self.window = qtbot, Window("cpu")
        self.shoot, self.editing, self.picture = (
            self.window.workspace,
            self.window.editing,
            self.window.picture,
        )
        self.window.start(paths)
        self.window.resize(1366, 700)
        self.focus()
        if paths:
            self.wait(lambda: self.shoot.current and self.shoot.is_settled)
            self.settle()

    def focus(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        """Wait until the picture shows the present edit."""

        def drawn():
            frames, edit = self.picture.frames, self.editing.edit
            return (
                self.shoot.loaded
                and edit
                and frames
                and frames[0].edit == edit
                and not self.window.display.busy
            )

        self.wait(lambda: not self.shoot.shoot.is_busy and (self.shoot.current.error or drawn()))
        self.wait(lambda: not self.window.plot.soon.isActive())

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.regrouped()

    def regrouped(self):
        self.wait(lambda: not self.shoot.shoot.is_busy)

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.picture.setFocus()

    def choose(self, box, text):
        box.showPopup()
        view = box.view()
        view.setCurrentIndex(view.model().index(box.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.focus()

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(widget, LEFT, modifier, at or widget.rect().center())

    def drag(self, widget, start, end, button=LEFT):
        QTest.mousePress(widget, button, pos=start)
        for share in (0.3, 0.6, 1):
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, button, pos=end)

    def unfolded(self, name):
        """Open a section of the panel, and return its controls."""
        window = self.window
        if not (section := window.sections[name]).is_open:
            self.click(section.heading)
            QApplication.processEvents()
        return getattr(window, {"mixed": "lights", "method": "advanced"}.get(name, name))

    def advanced(self):
        return self.unfolded("method")

    def dialog(self):
        self.wait(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def give_path(self, path):
        dialog = self.dialog()
        for view in dialog.findChildren(QAbstractItemView):
            view.clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.focus()

    def pixels(self, widget=None):
        image = (
            (widget or self.picture).grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        )
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].copy()

    def spot(self, across, down=0.5):
        """Return the point of the picture widget at these shares of the photo."""
        area = self.picture.view.to_pane(self.picture.frames[0].box)
        return QPoint(int(area.x() + across * area.width()), int(area.y() + down * area.height()))

    def patch(self, across, down=0.5):
        at = self.spot(across, down)
        return self.pixels()[at.y() - 4 : at.y() + 4, at.x() - 4 : at.x() + 4]


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply(qapp)


@pytest.fixture
def start(qtbot, themed):
    users, before = [], set(threading.enumerate())

    def open_window(*paths):
        users.append(User(qtbot, *paths))
        return users[-1]

    gc.disable()  # As in the app, no worker may collect Qt's objects.
    yield open_window
    gc.enable()
    for user in users:
        user.window.close()
        user.window.deleteLater()
    qtbot.waitUntil(lambda: set(threading.enumerate()) <= before, timeout=20_000)


@pytest.fixture
def raw(tmp_path):
    """A chart under tungsten, shot with the camera set to daylight."""
    return write_dng(tmp_path / "chart.dng", chart() * 0.99, TUNGSTEN)


@pytest.fixture
def folder(tmp_path):
    write_dng(tmp_path / "shoot/1.dng", light=TUNGSTEN, taken="2020:01:01 10:00:00")
    write_dng(tmp_path / "shoot/2.dng", chart(), TUNGSTEN, taken="2020:01:01 10:00:05")
    write_image(tmp_path / "shoot/3.jpg", photo("motorcycle"))
    (tmp_path / "shoot" / JUNK).write_bytes(b"junk")
    return tmp_path / "shoot"


def quit_and_answer(user, button):
    """Close the window, press a button in the question that it asks, and return the question."""
    asked = []

    def answer():
        box = QApplication.activeModalWidget()
        asked.append(box.text())
        box.button(button).click()

    QTimer.singleShot(0, answer)
    user.window.close()
    return asked[0]
