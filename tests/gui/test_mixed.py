"""A photo in mixed light, in the real window."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import wbapp as api
from tests.files import chroma, read_image
from tests.gui.test_reach import export
from tests.shoot.test_mixed import CARDS, DAY, LAMP, cards, write_mixed
from wbapp.colour.lights import angle


@pytest.fixture
def user(start, tmp_path):
    user = start(write_mixed(tmp_path / "a.dng"))
    user.press("D")
    user.choose(user.unfolded("look").look, "Neutral")
    return user


def on_screen(user):
    user.settle()
    return [chroma(user.patch(across)) for across in CARDS]


def test_each_light_is_shown_picked_evened_out_and_exported(user, tmp_path):
    panel, plot = user.unfolded("mixed"), user.window.plot
    assert "The light is mixed" in user.window.verdict.text() and panel.isVisible()
    lit = [user.patch(across).mean() for across in CARDS]
    QTest.mouseMove(plot.viewport(), plot.handles[1].toPoint())
    user.wait(lambda: user.picture.frames[0].overlay)
    assert user.patch(CARDS[0]).mean() > 0.8 * lit[0] and user.patch(CARDS[1]).mean() < 0.4 * lit[1]
    QTest.mouseMove(user.picture, QPoint(5, 5))

    user.press("W")
    for button, across in zip(panel.buttons, CARDS[::-1], strict=False):
        user.click(button)
        user.click(user.picture, user.spot(across))
    user.press("Esc")
    assert max(angle(user.editing.lights, [DAY, LAMP])) < 3 and max(on_screen(user)) < 2
    user.type_into(panel.evenness.number, 0)
    single = on_screen(user)
    user.type_into(panel.evenness.number, 50)
    shown = on_screen(user)
    assert 0.3 < shown[0] / single[0] < 0.7
    export(user)
    user.wait(lambda: "1 exported" in user.window.banner.label.text())
    assert cards(read_image(tmp_path / "corrected/a.jpg")) == pytest.approx(shown, abs=1.5)


def test_a_handle_is_dragged_alone_and_has_its_own_temperature(user):
    plot, (day, lamp) = user.window.plot, user.editing.lights
    handle = plot.handles[1].toPoint()
    user.drag(plot.viewport(), handle, handle + QPoint(-25, 10))
    assert angle(user.editing.lights[0], day) < 1e-3 < 1 < angle(user.editing.lights[1], lamp)
    user.type_into(user.window.controls.temperature.number, 2800)
    user.press("L")
    assert user.window.controls.temperature.number.value() > 4500
    for _ in range(2):
        user.press("Ctrl+Z")
    assert user.editing.lights == [day, lamp]


def test_a_light_is_removed_added_from_a_grey_and_painted(user, start, tmp_path):
    panel = user.unfolded("mixed")
    user.click(panel.buttons[1])
    user.click(panel.tools["remove_light"])
    assert not panel.buttons[0].isVisible() and on_screen(user)[0] > 20
    user.press("Shift+W")
    user.click(user.picture, user.spot(CARDS[0]))
    assert len(user.editing.lights) == 2 and max(on_screen(user)) < 9
    assert all(map(user.window.plot.box.sceneBoundingRect().contains, user.window.plot.handles))

    user.click(panel.tools["brush"])
    user.drag(user.picture, user.spot(CARDS[1] - 0.02), user.spot(CARDS[1] + 0.02))
    user.press("Esc")
    assert on_screen(user)[1] > 20
    user.press("Ctrl+Z")
    assert on_screen(user)[1] < 9
    user.press("Ctrl+Y")
    edit = user.editing.edit
    user.window.close()
    assert start(tmp_path / "a.dng").editing.edit == edit


def test_the_hand_off_offers_an_evened_out_dng(user, tmp_path):
    user.press("Ctrl+Shift+E")
    dialog = user.dialog()
    user.click(dialog.even_out, QPoint(6, dialog.even_out.height() // 2))
    user.click(dialog.go)
    user.wait(lambda: "1 linear DNG" in user.window.banner.label.text())
    assert max(cards(api.correct(tmp_path / "balanced/a.dng", method="as-shot"))) < 12
