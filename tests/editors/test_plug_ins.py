"""Lightroom's plug-in against a stand-in for its calls, and darktable's in darktable."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import wbapp as api
from tests.editors.programs import develop, gains, in_darktable, needs
from tests.files import digests, fix, lab, middle, photo, write_image
from tests.wedding import light_of, shoot_frame, view
from wbapp.editors import editor_named
from wbapp.editors.darktable.exposure import settings_folder
from wbapp.gui.deliver.plug_ins import InstallQuestion
from wbapp.shoot import changes

AS_SHOT = {"WhiteBalance": "As Shot", "Exposure2012": 0, "ProcessVersion": "15.4"}
AWKWARD = 'Zoë\'s "best" $(touch x) 100%25 `a`'


def lua(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {lua(each)}" for name, each in value.items()) + "}"
    return f"[==[{value}]==]" if isinstance(value, Path) else json.dumps(value)


def custom(kelvin, tint=4):
    return AS_SHOT | {"WhiteBalance": "Custom", "Temperature": kelvin, "Tint": tint}


def in_lightroom(home, photos):
    """Return what was done, by its kind."""
    catalogue, temp = home / "catalogue.lua", home / AWKWARD
    catalogue.write_text(f"return {{{', '.join(map(lua, photos))}}}", "utf-8")
    temp.mkdir(exist_ok=True)
    script, plug_in = Path(__file__).with_name("lightroom.lua"), home / "wbapp.lrplugin"
    command = "lua5.1", script, plug_in, "Balance with wbapp", catalogue, temp
    done = defaultdict(list)
    for line in subprocess.check_output(command).decode().splitlines():
        kind, *rest = line.split("\t")
        done[kind].append(rest)
    assert not list(temp.iterdir())
    return done


@needs("lua5.1")
def test_lightroom_gets_one_step_for_each_photo_that_the_user_has_not_set(
    wbapp, tmp_path, own_home, monkeypatch
):
    python = own_home / f"python of {AWKWARD}"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    with monkeypatch.context() as moved:
        moved.setattr(sys, "executable", str(python))
        assert wbapp("plug-in", "lightroom", "--into", own_home).code == 0
    folder = tmp_path / AWKWARD
    hall = [
        shoot_frame(folder / f"{i}\t{AWKWARD}.dng", view("coffee", i), 3000, 9 * i)
        for i in range(4)
    ]
    fix(jpeg := write_image(folder / "cast.jpg"), (1.2, 1, 0.8))
    with api.open(folder) as shoot:
        shoot.make(changes.adjust([shoot[hall[1]]], exposure=0.5))
    before = digests(folder)
    photos = [
        {"path": hall[0], "settings": custom(4321)},
        {"path": hall[1], "settings": AS_SHOT, "is_selected": True},
        {"path": hall[2], "settings": AS_SHOT, "is_selected": True},
        {"path": hall[2], "settings": custom(9000), "is_selected": True, "is_copy": True},
        {"path": hall[3], "settings": AS_SHOT, "is_selected": True, "meanwhile": custom(5000)},
        {"path": jpeg, "settings": AS_SHOT, "is_selected": True},
    ]
    done = in_lightroom(own_home, photos)
    assert done["step"] == [["2", "wbapp", "2"], ["3", "wbapp", "2"]]
    assert done["import"] == [[str(folder / "balanced/cast.tif")]]
    assert digests(folder).keys() - before.keys() == {"balanced/cast.tif"}
    assert "1 that you changed meanwhile" in done["message"][0][0]
    applied = {(number, name): value for number, name, value in done["set"]}
    assert applied["2", "Exposure2012"] == "0.5" and ("3", "Exposure2012") not in applied
    for number in "23":
        kelvin, tint = (int(applied[number, name]) for name in ("Temperature", "Tint"))
        assert applied[number, "WhiteBalance"] == "Custom" and abs(kelvin - 4321) < 250
        photos[int(number) - 1]["settings"] = custom(kelvin, tint)

    # The app's own balances are not taken for the user's, so they follow a change.
    photos[0] |= {"settings": custom(3500), "is_selected": True}
    done = in_lightroom(own_home, photos[:3])
    assert done["message"] == [["2 balanced, 1 left as you set them."]]
    kelvins = [int(value) for _, name, value in done["set"] if name == "Temperature"]
    assert kelvins == pytest.approx([3500] * 2, abs=200)

    python.unlink()
    assert "did not answer" in in_lightroom(own_home, photos)["message"][0][0]


@needs("darktable", "xvfb-run")
def test_darktable_balances_the_selection_and_keeps_what_the_user_set(wbapp, tmp_path):
    folder, settings = tmp_path / AWKWARD, tmp_path / "settings"
    hall = [shoot_frame(folder / f"{i}.dng", view("coffee", i), 3000, 9 * i) for i in range(2)]
    settings.mkdir()
    (settings / "luarc").write_text("MINE = 7")
    for _ in range(2):
        assert wbapp("plug-in", "darktable", "--into", settings).code == 0
    assert len((settings / "luarc").read_text().splitlines()) == 2
    script = f"""
        local fixed, other = photo("0.dng"), photo("1.dng")
        other.rating = 5
        set_gains(fixed, "{gains(light_of(3000))}")
        dt.control.sleep(500)
        say(MINE, require("wbapp").round_trip({{fixed, other}}, false), other.rating)
    """
    said = in_darktable(folder, script, window_with=settings)
    assert said == [["7", "1 balanced, 1 left as you set them.", "5"]]
    greys = [lab(middle(develop("darktable", each))).mean((0, 1)) for each in hall]
    assert greys[1] == pytest.approx(greys[0], abs=2) and greys[1][2] < 3
    with api.open(folder) as shoot:
        assert [bool(entry.decision.fix) for entry in shoot] == [True, False]


@pytest.mark.parametrize("button", ["&Apply in Lightroom", "&Not Now"])
def test_what_is_set_in_the_window_goes_back_if_the_user_agrees(
    wbapp, qapp, tmp_path, monkeypatch, button
):
    def answer():
        question = QApplication.activeModalWidget()
        next(each for each in question.buttons() if each.text() == button).click()

    def window(paths, *_):
        fix(*paths, light_of(3500))
        QTimer.singleShot(0, answer)

    monkeypatch.setattr("wbapp.gui.app.run", window)
    photo = shoot_frame(tmp_path / "a.dng", view("coffee", 0), 3000, 0)
    fields = "WhiteBalance=Custom\tTemperature=4321\tTint=0\tis_selected=true"
    (tmp_path / "request").write_text(f"path={photo}\t{fields}\n")
    assert wbapp("answer-plug-in", "lightroom", "--window", tmp_path / "request").code == 0
    reply = (tmp_path / "request.reply").read_text()
    assert ("Temperature=350" in reply) == ("Apply" in button)


@pytest.mark.parametrize(
    ("editor", "installed"),
    [
        ("lightroom", "Adobe/Lightroom/Modules/wbapp.lrplugin/Info.lua"),
        ("darktable", "darktable/wbapp/round_trip.lua"),
    ],
)
def test_the_window_installs_either(qtbot, own_home, monkeypatch, editor, installed):
    monkeypatch.setenv("APPDATA", str(own_home / "config"))
    qtbot.addWidget(parent := QMessageBox())
    InstallQuestion(parent).editors[editor].click()
    assert (own_home / "config" / installed).is_file()
    assert any("Restart" in each.text() for each in parent.findChildren(QMessageBox))


@needs("lua5.1")
def test_lightroom_with_late_values_relative_sliders_and_a_failed_import(wbapp, tmp_path, own_home):
    wbapp("plug-in", "lightroom", "--into", own_home)
    raws = [shoot_frame(tmp_path / f"{i}.dng", view("coffee", i), 3000, 9 * i) for i in range(3)]
    fix(jpeg := write_image(tmp_path / "cast.jpg"), (1.2, 1, 0.8))
    fix(refused := write_image(tmp_path / "refused.jpg", photo("coffee")), (1.2, 1, 0.8))
    auto, relative = {"WhiteBalance": "Auto"}, {"WhiteBalance": "As Shot"}
    photos = [
        {"path": raws[0], "settings": AS_SHOT | {"Exposure2012": -999999}, "meanwhile": AS_SHOT},
        {"path": raws[1], "settings": auto, "meanwhile": auto | {"Temperature": 3900, "Tint": 2}},
        {"path": raws[2], "settings": relative | {"IncrementalTemperature": 0}},
        {"path": refused, "settings": AS_SHOT},
        {"path": jpeg, "settings": AS_SHOT},
        {"path": jpeg, "settings": AS_SHOT, "is_copy": True},
    ]
    done = in_lightroom(own_home, [each | {"is_selected": True} for each in photos])
    assert [number for number, *_ in done["step"]] == ["1", "2"]
    assert sorted(Path(path).name for (path,) in done["import"]) == ["2.dng", "cast.tif"]
    assert done["message"][0][0].endswith("But 1 of the copies could not be imported.")


def test_a_script_that_darktable_has_dropped_is_noticed(wbapp):
    plug_in = editor_named("darktable").plug_in
    assert not plug_in.trouble()
    wbapp("plug-in", "darktable")
    assert not plug_in.trouble()
    (settings_folder() / "luarc").rename(settings_folder() / "luarc.old")
    assert "no longer starts" in plug_in.trouble()
