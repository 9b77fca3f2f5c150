"""Keys, the loupe, the readout, help, and a small screen."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QToolBar, QToolButton, QWidget

from tests.files import write_dng, write_image
from wbapp.gui.app import OpenWith


def readout(user):
    return [int(word) for word in user.window.readout.text().split()[1::2]]


def test_single_keys_warm_and_tint_and_the_sentence_and_readout_follow(start, raw):
    user = start(raw)
    assert user.window.verdict.text().count("cooler") == 1
    QTest.mouseMove(user.picture, user.spot(0.58))
    red, green, blue = readout(user)
    for _ in range(6):
        user.press("Alt+Right")
    user.settle()
    assert readout(user)[0] - readout(user)[2] > red - blue + 10
    assert user.window.verdict.text() == "As you set it: cooler than it was shot."
    user.press("Ctrl+Z")
    for _ in range(12):
        user.press("Alt+Down")
    user.settle()
    assert readout(user)[1] - readout(user)[0] > green - red + 5
    QTest.mouseMove(user.picture, user.spot(0.42))
    assert readout(user) == pytest.approx(user.patch(0.42).mean((0, 1)), abs=2)


def test_an_arrow_after_a_step_does_not_move_the_last_slider(start, folder):
    user = start(folder)
    user.window.controls.tint.slider.setFocus()
    user.press("A")
    user.press("Right")
    assert user.shoot.current.path.name == "3.jpg"
    assert user.shoot.entries[1].decision.fix is None


def test_the_loupe_warns_of_nearly_clipped_pixels(start, tmp_path):
    pixels = np.tile(
        np.array([(130, 120, 100), (244, 240, 230)], np.uint8).repeat(150, 0), (200, 1, 1)
    )
    user = start(write_image(tmp_path / "a.png", pixels))
    user.press("W")
    amber = []
    for across in (0.2, 0.7):
        QTest.mouseMove(user.picture, user.spot(across))
        amber.append((user.pixels() @ (1, 0, -1) > 90).sum())
    assert amber[0] == 0 and amber[1] > 100


def test_a_right_click_gives_a_menu_and_a_right_drag_does_not(start, raw):
    user, right = start(raw), Qt.MouseButton.RightButton
    menu = user.window.menus.on_picture
    user.drag(user.picture, user.spot(0.3), user.spot(0.6), right)
    assert not menu.isVisible()
    QTest.mouseClick(user.picture, right, pos=user.spot(0.3))
    assert menu.isVisible() and "&Accept" in [each.text() for each in menu.actions()]
    menu.close()


def test_help_has_the_keys_and_the_guide_and_the_status_has_the_shot(start, tmp_path):
    exif = {"Exif.Photo.ISOSpeedRatings": "800", "Exif.Photo.ExposureTime": "1/125"}
    user = start(write_dng(tmp_path / "a.dng", taken="2020:06:06 14:30:00", exif=exif))
    user.wait(lambda: "14:30:00  ·  1/125 s  ·  ISO 800  ·  shot at" in user.window.status.text())
    manual, actions = user.window.commands.manual, user.window.menus.actions
    actions["keys"].trigger()
    assert "Ctrl+E" in manual.toPlainText() and "Warmer" in manual.toPlainText()
    actions["guide"].trigger()
    assert manual.isVisible() and manual.toPlainText().startswith("Using the window")
    picture = manual.document().resource(2, QUrl("window.jpg"))
    assert "\ufffc" in manual.toPlainText() and 600 < picture.width() < manual.viewport().width()


def test_it_fits_a_screen_of_960_by_460_and_the_plot_can_be_enlarged(start, folder):
    user = start(folder)
    window, small = user.window, user.window.plot.size()
    user.press("E")
    user.wait(lambda: window.plot.width() > 1.5 * small.width())
    user.press("E")
    window.resize(960, 460)
    QApplication.processEvents()
    assert (window.width(), window.height()) == (960, 460)
    tools = window.findChild(QToolBar, "tools").findChildren(QToolButton)
    for tool in (each for each in tools if each.defaultAction()):
        assert tool.isVisible() and not tool.icon().isNull() and tool.toolTip()
        assert window.rect().contains(tool.mapTo(window, QPoint(tool.width() - 1, 0)))


def test_whatever_takes_the_focus_has_a_name(start, folder):
    window = start(folder).window
    for widget in window.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            named = widget.focusProxy() or widget
            text = named.text() if isinstance(named, QAbstractButton) else ""
            assert named.accessibleName() or text or named.parent().accessibleName(), named


def test_files_from_finder_open_together(start, folder):
    user = start()
    opener = OpenWith(user.window)
    for name in ("1.dng", "3.jpg"):
        assert opener.eventFilter(user.window, QFileOpenEvent(str(folder / name)))
    user.wait(lambda: [each.path.name for each in user.shoot.entries] == ["1.dng", "3.jpg"])


def test_what_cannot_be_used_looks_so_and_shows_no_other_photos_numbers(start, folder):
    user = start(folder)
    bar, number = user.window.findChild(QToolBar, "tools"), user.window.controls.temperature.number
    undo = bar.widgetForAction(user.window.menus.actions["undo"])
    idle = user.pixels(undo).max()
    user.press("Alt+Right")
    assert idle < 130 < 180 < user.pixels(undo).max() and user.pixels(number).max() > 180
    user.shoot.show(next(entry for entry in user.shoot.entries if entry.error))
    assert user.pixels(number).max() < 90
    assert not any(box.isEnabled() for box in user.unfolded("tone").switches.values())
