import json
import shutil
import subprocess
import sys

import platformdirs
import psutil
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMessageBox

from tests.files import (
    COMMAND,
    TUNGSTEN,
    chroma,
    digests,
    middle,
    photo,
    read_image,
    scene,
    write_dng,
    write_image,
)
from tests.gui.conftest import JUNK, quit_and_answer
from tests.shoot.test_nothing_lost import decoders, gone, until
from wbapp.colour.lights import angle
from wbapp.edits.fallback import fallback_path
from wbapp.gui.model.loader import CACHED_PHOTOS
from wbapp.resolving.decision import Decision


def cell(user, row):
    strip = user.window.filmstrip
    return strip.visualRect(strip.photos.index(row)).center()


def amounts(user):
    return [(each.edit.strength, each.edit.warmth) for each in user.shoot.entries if each.edit]


def test_reviewing_copying_and_coming_back(start, folder, wbapp, tmp_path):
    user = start(folder)
    strip, (first, second, jpeg, broken) = user.window.filmstrip, user.shoot.entries
    user.wait(lambda: strip.thumbnails.image(jpeg))
    user.press("A")
    assert first.decision.accepted and "2.dng" in user.window.windowTitle()

    user.settle()
    user.press("W")
    user.click(user.picture, user.spot(0.5))
    user.click(strip.viewport(), cell(user, 0), Qt.KeyboardModifier.ControlModifier)
    user.click(strip.viewport(), cell(user, 2), Qt.KeyboardModifier.ControlModifier)
    user.press("Ctrl+Shift+S")
    assert angle(first.decision.fix.light, TUNGSTEN) < 0.2
    assert jpeg.decision.fix.origin == "pasted"

    user.click(strip.viewport(), cell(user, 3))
    user.wait(lambda: f"Cannot open {JUNK}" in user.picture.message)
    assert "cut short" in str(broken.error)
    user.press("Left")
    user.settle()
    assert user.shoot.current is jpeg and not user.picture.message
    user.type_into(user.unfolded("look").strength.number, 60)
    assert (jpeg.edit.strength, second.edit.strength) == (
        0.6,
        1,
    )

    # Without closing, as after a crash.
    user.wait(lambda: not user.shoot.store.unsaved)
    wbapp("correct", second.path, "--edits", "--out", tmp_path / "out")
    assert chroma(middle(read_image(tmp_path / "out/2.jpg"))) < 1
    user.press("Y")
    user.window.close()

    again = start(folder)
    assert [entry.decision.fix for entry in again.shoot.entries[:2]] == [
        first.decision.fix,
        second.decision.fix,
    ]
    assert again.shoot.entries[0].decision.accepted
    assert (again.shoot.entries[2].edit.strength, again.picture.comparison) == (0.6, "side")


def test_one_warmth_for_the_shoot_is_kept_and_exported_with(start, folder, raw, wbapp, tmp_path):
    user = start(folder)
    user.type_into(user.unfolded("look").warmth.number, 30)
    user.type_into(user.unfolded("look").strength.number, 80)
    user.click(user.unfolded("look").for_all)
    assert "1.dng" in user.window.windowTitle() and not user.shoot.current.decision.accepted
    user.settle()
    shown = user.patch(0.75, 0.9).mean((0, 1))
    user.window.close()

    assert amounts(start(folder)) == [(0.8, 30)] * 3
    assert amounts(start(raw)) == [(1, 0)]
    wbapp("correct", folder / "1.dng", "--edits", "--out", tmp_path / "out")
    exported = read_image(tmp_path / "out/1.jpg")[229:232, 286:290].mean((0, 1))
    assert exported == pytest.approx(shown, abs=4)


def test_doubtful_photos_are_marked_found_and_sorted_first(start, folder):
    (exif := Image.Exif())[0x8769] = {0xA403: 1}
    blue = (photo("motorcycle") * (0.6, 0.85, 1)).astype("uint8")
    write_image(folder / "9.jpg", blue, exif=exif)
    (folder / "2.dng").unlink()
    user = start(folder)
    doubtful = user.shoot.shoot[folder / "9.jpg"]
    assert [entry for entry in user.shoot.entries if entry.needs_a_look] == [doubtful]
    user.press("N")
    user.settle()
    assert user.window.verdict.text().startswith("Worth a look")
    user.press("Ctrl+D")
    assert user.window.filmstrip.photos.entries[0] is doubtful
    assert user.window.filmstrip.currentIndex().row() == 0
    user.press("A")
    assert not doubtful.needs_a_look


def test_selecting_lights_selects_photos(start, folder):
    write_dng(folder / "2.dng", scene()[20:, 40:], TUNGSTEN, taken="2020:01:01 10:00:05")
    user = start(folder)
    plot, (first, second, jpeg, _) = user.window.shoot_plot, user.shoot.entries
    tabs = user.window.plots.tabBar()
    user.click(tabs, tabs.tabRect(1).center())
    user.wait(lambda: len(plot.positions) == 3)
    user.click(plot.viewport(), plot.to_widget(*plot.positions[jpeg]).toPoint())
    assert user.shoot.current is jpeg
    around = plot.to_widget(*plot.positions[first]).toPoint()
    user.drag(plot.viewport(), around - QPoint(40, 40), around + QPoint(40, 40))
    assert user.shoot.selection == {first, second}
    assert len(user.window.filmstrip.selectedIndexes()) == 2


def test_exports_sidecars_and_a_report_leave_the_originals_alone(start, folder, tmp_path):
    before, user = digests(folder), start(folder)
    banner = user.window.banner
    for expected in ("3 exported", "3 up to date"):
        user.press("Ctrl+E")
        dialog = user.dialog()
        if "exported" in expected:
            dialog.folder.setText(str(tmp_path / "out"))
            dialog.format.setCurrentIndex(1)
        user.click(dialog.go)
        user.wait(lambda expected=expected: expected in banner.label.text())
        user.focus()
    assert set(digests(tmp_path / "out")) == {"1.tif", "2.tif", "3.tif"}
    assert banner.details.toPlainText().startswith(f"{JUNK}: ")

    user.press("Ctrl+Shift+E")
    user.dialog().editor.setCurrentText("RawTherapee")
    user.click(user.dialog().go)
    user.wait(lambda: "For RawTherapee: 3 sidecars written" in banner.label.text())
    user.window.menus.actions["report"].trigger()
    user.give_path(tmp_path / "lights.csv")
    user.wait(lambda: "3 listed" in banner.label.text())
    assert len((tmp_path / "lights.csv").read_bytes().splitlines()) == 5
    new = set(digests(folder)) - set(before)
    assert new == {".wbapp-edits.jsonl", "1.dng.pp3", "2.dng.pp3", "3.jpg.pp3"}
    assert digests(folder).items() >= before.items()


def test_stepping_prefetches_within_bounds_and_an_export_can_be_cancelled(start, tmp_path):
    first = write_image(tmp_path / "0.jpg", photo(size=(1500, 1000)))
    for index in range(1, 20):
        shutil.copy(first, tmp_path / f"{index}.jpg")
    user = start(tmp_path)
    for entry in user.shoot.entries[1:8]:
        user.wait(lambda entry=entry: user.shoot.loader.cached(entry.request))
        user.press("Right")
        assert user.shoot.current is entry and user.shoot.loaded
    assert (
        sum(bool(user.shoot.loader.cached(each.request)) for each in user.shoot.entries)
        <= CACHED_PHOTOS
    )

    user.press("Ctrl+E")
    user.dialog().format.setCurrentIndex(1)
    user.click(user.dialog().go)
    user.wait(lambda: list(tmp_path.glob("corrected/*.tif")))
    user.click(user.window.deliveries.cancel_button)
    user.wait(lambda: user.window.banner.label.text().startswith("Cancelled"))
    assert 0 < len([read_image(path).shape for path in tmp_path.glob("corrected/*")]) < 20


def test_damaged_settings_and_edits_are_reported_and_left_alone(start, raw):
    settings = platformdirs.user_config_path("wbapp") / "settings.json"
    for path in (settings, fallback_path()):
        path.parent.mkdir(parents=True)
        path.write_bytes(b"junk" * 999)
    assert "settings are damaged" in start().window.banner.label.text()
    user = start(raw)
    assert "edits are damaged" in user.window.banner.label.text()
    user.press("A")
    user.wait(lambda: "beside the photos alone" in user.window.banner.label.text())
    raw.parent.rename(raw.parent.with_name("unplugged"))
    user.press("Ctrl+Z")
    assert "not saved" in quit_and_answer(user, QMessageBox.StandardButton.Discard)
    assert settings.read_bytes() == fallback_path().read_bytes() == b"junk" * 999


def test_settings_of_format_1_open(start, raw):
    kept = {"comparison": "side", "export_quality": 80, "export_folder": "/x", "subfolders": True}
    (folder := platformdirs.user_config_path("wbapp")).mkdir(parents=True)
    (folder / "settings.json").write_text(
        json.dumps({"format": 1, "strength": 0.5, "method": "pca", **kept})
    )
    user = start(raw)
    assert "no longer carries over" in user.window.banner.label.text()
    assert user.shoot.current.decision == Decision()
    user.window.close()
    assert json.loads((folder / "settings.json").read_text()).items() >= kept.items()


@pytest.mark.skipif(sys.platform != "linux", reason="uses signals")
def test_quitting_during_work_is_clean(folder):
    process = psutil.Popen([*COMMAND, folder], stderr=subprocess.PIPE)
    workers = until(lambda: decoders(process))
    process.terminate()
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 0
    assert until(lambda: all(map(gone, workers)))
