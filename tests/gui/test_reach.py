"""Nothing is changed or lost unasked, and the window agrees with the commands and the API."""

import json
import shutil

import numpy as np
import platformdirs
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import wbapp as api
from tests.files import DAYLIGHT, chart, digests, middle, read_image, scene, write_dng
from tests.gui.conftest import JUNK, quit_and_answer
from tests.gui.test_a_shoot import amounts, cell
from wbapp.colour.lights import angle
from wbapp.edits.fallback import fallback_path
from wbapp.system.bundled import shipped_weights

CONTROL = Qt.KeyboardModifier.ControlModifier


def write_settings(**values):
    (folder := platformdirs.user_config_path("wbapp")).mkdir(parents=True)
    (folder / "settings.json").write_text(json.dumps({"format": 1, **values}))


def export(user):
    user.window.banner.say("")
    user.focus()
    user.press("Ctrl+E")
    user.click(user.dialog().go)


def test_the_window_the_commands_and_the_api_give_the_same_edits(start, folder, wbapp, tmp_path):
    write_dng(folder / "5.dng", scene("coffee"))
    user = start(folder)
    user.type_into(user.unfolded("look").strength.number, 70)
    user.press("Right")
    user.settle()
    user.press("W")
    user.click(user.picture, user.spot(0.5))
    user.press("Right")
    user.choose(user.advanced().method, "Grey edge")
    user.settle()
    export(user)
    user.wait(lambda: "4 exported" in user.window.banner.label.text())
    shown = {each.path: (each.edit, each.applied) for each in user.shoot.entries if each.edit}
    user.window.close()

    with api.open(folder) as shoot:
        assert {each.path: (each.edit, each.applied) for each in shoot if each.edit} == shown
        pixels = api.correct(shoot[folder / "2.dng"])
    printed = wbapp("estimate", folder, "--edits", "--json").objects
    assert [each["applied"] for each in printed if "applied" in each] == [
        list(light) for _, light in shown.values()
    ]
    wbapp("correct", folder, "--edits", "--out", tmp_path / "out")
    assert digests(tmp_path / "out") == digests(folder / "corrected")
    assert np.abs(middle(read_image(tmp_path / "out/2.jpg")) - middle(pixels).astype(int)).max() < 2


def test_strength_reaches_the_selection_and_all_photos_only_once(start, folder):
    user = start(folder)
    said = user.window.last_change
    user.type_into(user.unfolded("look").strength.number, 40)
    assert amounts(user) == [(0.4, 0), (1, 0), (1, 0)]
    assert said.text() == "Strength: 1 photo changed."

    user.press("Right")
    user.click(user.window.filmstrip.viewport(), cell(user, 2), CONTROL)
    user.settle()
    assert user.window.offers.reached.text().startswith("2 selected")
    user.type_into(user.unfolded("look").warmth.number, 20)
    assert amounts(user) == [(0.4, 0), (1, 20), (1, 20)]
    user.press("Ctrl+Z")

    user.click(user.window.filmstrip.viewport(), cell(user, 1))
    user.type_into(user.unfolded("look").strength.number, 80)
    user.click(user.unfolded("look").for_all)
    assert amounts(user) == [(0.4, 0), (0.8, 0), (0.8, 0)]
    user.type_into(user.unfolded("look").strength.number, 60)
    assert amounts(user) == [(0.4, 0), (0.6, 0), (0.8, 0)]


def test_the_method_is_one_photos_can_be_undone_and_leaves_the_keys_alone(start, folder):
    user = start(folder)
    first, second = user.shoot.entries[:2]
    before, box = (first.edit, second.edit), user.advanced().method
    user.choose(box, "Grey world")
    user.settle()
    assert first.edit != before[0] and second.decision.method == "classifier"
    assert user.window.last_change.text() == "Method Grey world: 1 photo changed."

    box.setFocus()
    for key in (Qt.Key.Key_W, Qt.Key.Key_G, Qt.Key.Key_End):
        QTest.keyClick(box, key)
    assert user.picture.picking and first.decision.method == "grey-world"
    user.press("Ctrl+Z")
    user.wait(lambda: first.edit == before[0])
    user.press("Ctrl+Y")
    user.window.close()
    assert [each.decision.method for each in start(folder).shoot.entries[:2]] == [
        "grey-world",
        "classifier",
    ]


@pytest.mark.parametrize("switch", ["match", "smooth"])
def test_a_series_switch_acts_on_the_selection_and_is_saved_and_undone(start, tmp_path, switch):
    for index in range(3):
        write_dng(tmp_path / f"{index}.dng", scene()[10 * index :, 30 * index :])
    user = start(tmp_path)
    action, before = user.window.menus.actions[switch], [e.applied for e in user.shoot.entries]
    action.trigger()
    assert "Select the photos" in user.window.banner.label.text() and not action.isChecked()

    user.click(user.window.filmstrip.viewport(), cell(user, 1), CONTROL)
    action.trigger()
    user.regrouped()
    after = [each.applied for each in user.shoot.entries]
    assert [old != new for old, new in zip(before, after, strict=True)] == [True, True, False]
    assert "2 photos changed" in user.window.last_change.text()
    user.press("Ctrl+Z")
    assert [each.applied for each in user.shoot.entries] == before
    user.press("Ctrl+Y")
    user.window.close()
    assert [each.applied for each in start(tmp_path).shoot.entries] == after


def test_a_failed_save_is_tried_again_on_quitting_which_asks_if_it_still_fails(start, raw):
    user, blocked = start(raw), fallback_path()
    blocked.unlink()
    blocked.mkdir()
    away = raw.parent.rename(raw.parent.with_name(f"{raw.parent.name} unplugged"))
    user.press("A")
    user.wait(lambda: "not saved yet" in user.window.banner.label.text())
    assert "1 photo are not saved" in quit_and_answer(user, QMessageBox.StandardButton.Cancel)
    assert user.window.isVisible()
    blocked.rmdir()
    away.rename(raw.parent)
    user.window.close()
    assert start(raw).shoot.current.decision.accepted


@pytest.mark.parametrize(
    ("button", "names"),
    [
        ("replace", {"chart.jpg"}),
        ("keep", {"chart.jpg", "chart-wb.jpg"}),
        ("cancel", {"chart.jpg"}),
    ],
)
def test_exporting_a_changed_photo_again_asks(start, raw, button, names):
    user, out = start(raw), raw.parent / "corrected"
    export(user)
    user.wait(lambda: "1 exported" in user.window.banner.label.text())
    first = digests(out)["chart.jpg"]
    user.focus()
    user.press("A")  # Which changes nothing in the picture.
    export(user)
    user.wait(lambda: "1 up to date" in user.window.banner.label.text())

    user.focus()
    user.type_into(user.unfolded("look").warmth.number, 30)
    export(user)
    user.wait(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
    assert "1 photo changed after being exported" in user.dialog().text()
    user.click(getattr(user.dialog(), button))
    user.wait(lambda: not user.window.deliveries.busy)
    assert set(digests(out)) == names
    assert (digests(out)["chart.jpg"] != first) == (button == "replace")


def test_a_file_that_changes_on_disk_gets_a_new_picture_and_estimate(start, folder):
    user = start(folder)
    user.press("A")
    user.press("Left")
    user.settle()
    write_dng(folder / "1.dng", np.tile(chart((192, 256)), (1, 2, 1)), DAYLIGHT)
    user.wait(lambda: not user.shoot.current.decision.accepted and user.editing.light)
    user.settle()
    assert angle(user.editing.light, DAYLIGHT) < 5
    assert not user.shoot.shoot.undo()
    wanted = middle(api.correct(folder / "1.dng")[:, 192:]).mean((0, 1))
    assert user.patch(0.75).mean((0, 1)) == pytest.approx(wanted, abs=2)


def test_the_window_reopens_where_it_was_left_without_estimating(start, folder, monkeypatch):
    (folder / JUNK).unlink()
    user = start(folder)
    user.press("Right")
    user.window.close()
    monkeypatch.delattr("wbapp.workers.network_thread.NetworkThread._wake")
    again = start()
    again.wait(lambda: again.shoot.current)
    assert again.shoot.current.path.name == "2.dng" and all(e.edit for e in again.shoot.entries)
    again.settle()
    again.wait(lambda: all(map(again.window.thumbnails.image, again.shoot.entries)))


def test_own_weights_are_remembered_undone_and_done_without_once_gone(start, raw, tmp_path):
    own = shutil.copyfile(shipped_weights("classifier"), tmp_path / "own.safetensors")
    user = start(raw)
    user.window.menus.actions["weights"].trigger()
    user.give_path(own)
    user.wait(lambda: user.shoot.settings.weights == [str(own)])
    user.press("Ctrl+Z")
    assert not user.shoot.shoot.weights.own and not user.shoot.settings.weights
    user.press("Ctrl+Y")
    user.window.close()
    own.unlink()
    again = start(raw)
    assert "shipped weights are used" in again.window.banner.label.text()
    assert again.shoot.current.analysis.estimate.uncertainty


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 10**30, None])
def test_a_bad_number_in_the_settings_costs_that_setting_alone(start, raw, value):
    write_settings(strength=value, export_side=value, comparison="side")
    user = start(raw)
    assert "export_side is damaged" in user.window.banner.label.text()
    assert (user.picture.comparison, user.editing.edit.strength) == ("side", 1)
    export(user)
    user.wait(lambda: "1 exported" in user.window.banner.label.text())
