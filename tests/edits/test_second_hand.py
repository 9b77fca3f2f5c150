"""An editor, a second computer or a backup touches the edits, and no choice is lost."""

import os
import shutil
import sqlite3
import time
import unicodedata

import numpy as np
import pytest

import wbapp as api
from tests.editors.test_their_balances import set_in_lightroom, shown, written
from tests.edits.test_journal import JOURNAL, fix_and_exposure
from tests.edits.test_travelling import COOL, WARM, on_another_computer
from tests.files import digests, fix, fixed_light, photo, write_image
from tests.shoot.test_scene_commands import write_choice
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.lights import angle
from wbapp.editors.rawtherapee.keyfile import KeyFile
from wbapp.edits.fallback import Fallback, fallback_path
from wbapp.errors import PhotoError, UserError
from wbapp.shoot import changes


@pytest.mark.parametrize("is_handed_off", [False, True])
def test_an_overruled_sidecar_that_goes_and_returns_is_still_overruled(
    wbapp, tmp_path, hall, is_handed_off
):
    set_in_lightroom(hall[0], Temperature=4320)
    fix(hall[0], light_of(3500))
    sidecar = hall[0].with_suffix(".xmp")
    theirs = sidecar.read_bytes()
    if is_handed_off:
        wbapp("sidecar", tmp_path, "--for", "lightroom")
    sidecar.unlink()
    assert shown(hall[0]) == 3500
    sidecar.write_bytes(theirs)
    assert shown(hall[0]) == 3500


@pytest.mark.parametrize("editor", ["rawtherapee", "darktable", "lightroom"])
def test_a_balance_set_on_a_disk_with_a_slow_clock_stays(wbapp, tmp_path, hall, editor):
    fix(hall[0], light_of(3500))
    write_choice(hall[0], light_of(4320), editor)
    (sidecar,) = (each for each in tmp_path.glob("0.*") if each != hall[0])
    os.utime(sidecar, (time.time() - 600,) * 2)
    theirs = sidecar.read_bytes()
    wbapp("sidecar", tmp_path, "--for", editor)
    assert sidecar.read_bytes() == theirs and shown(hall[0]) == 4320


def test_an_exposure_set_back_to_zero_in_the_editor_stays(wbapp, tmp_path, hall):
    with api.open(tmp_path) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=0.5))
    wbapp("sidecar", tmp_path, "--for", "lightroom")
    set_in_lightroom(hall[0], Exposure2012="0.00")
    for _ in range(2):
        wbapp("sidecar", tmp_path, "--for", "lightroom")
        assert [written(each, "Exposure2012") for each in hall] == [0, 0.5, 0.5]


@pytest.mark.parametrize("new_name", ["b.jpg", unicodedata.normalize("NFD", "Zoé.jpg")])
def test_one_computer_renames_a_photo_while_another_edits_it(tmp_path, monkeypatch, new_name):
    fix(source := write_image(tmp_path / "desk/Zoé.jpg"), WARM)
    laptop = shutil.copytree(source.parent, tmp_path / "laptop")
    with monkeypatch.context() as other:
        other.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "its data")
        fix(laptop / source.name, COOL)
    with api.open(renamed := source.rename(source.with_name(new_name))) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    shutil.copy(laptop / JOURNAL, source.with_name(".wbapp-edits (conflicted copy).jsonl"))
    for _ in range(2):
        assert fix_and_exposure(renamed) == (COOL, 1)
        on_another_computer()


@pytest.mark.parametrize("restored", ["the journal", "the folder"])
def test_a_restored_backup_is_what_it_was(tmp_path, restored):
    fix(source := write_image(tmp_path / "in/a.jpg"), WARM)
    backup = shutil.copytree(source.parent, tmp_path / "backup")
    with api.open(source) as shoot:
        shoot.make(changes.reset(shoot.entries))
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    if restored == "the folder":
        shutil.rmtree(source.parent)
        shutil.copytree(backup, source.parent)
    else:
        shutil.copy2(backup / JOURNAL, source.parent)
    assert fix_and_exposure(source) == (WARM, 0)
    assert digests(source.parent) == digests(backup)


def test_what_was_handed_off_is_no_fix_on_another_computer(wbapp, tmp_path, hall):
    wbapp("sidecar", tmp_path, "--for", "rawtherapee")
    for path in tmp_path.glob("*.pp3"):  # RawTherapee saves without the app's mark.
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if "wbapp" not in line.lower()))
        assert KeyFile(path.read_bytes()).get("White Balance", "Setting") == "Custom"
    on_another_computer()
    with api.open(tmp_path) as shoot:
        assert not any(entry.decision.fix for entry in shoot)


def test_a_folder_that_follows_a_fix_in_another_stands_alone(tmp_path, hall):
    second = shoot_frame(tmp_path / "second/9.nef", view("coffee", 4), 3000, 12, "Two")
    with api.open(tmp_path, recursive=True) as shoot:
        shoot.set_light(hall[0], light_of(4200))
        wanted = shoot[second].applied
    assert angle(wanted, light_of(4200, "Two")) < 2
    copy = shutil.copytree(second.parent, tmp_path / "far/away")
    assert b"/" not in (copy / JOURNAL).read_bytes()
    on_another_computer()
    with api.open(copy) as shoot:
        assert angle(shoot.entries[0].applied, wanted) < 0.01


def test_a_value_is_saved_as_its_fields_kind_or_else_refused_at_once(tmp_path):
    with api.open(source := write_image(tmp_path / "a.jpg")) as shoot:
        shoot.make(changes.switch(shoot.entries, sharpen=0))
        shoot.make(changes.adjust(shoot.entries, exposure=np.float32(0.5), warmth=np.int64(3)))
        for value in (float("nan"), 1e9):
            with pytest.raises(UserError):
                shoot.make(changes.adjust(shoot.entries, exposure=value))
    with api.open(source) as shoot:
        decision = shoot[source].decision
    assert (decision.sharpen, decision.exposure, decision.warmth) == (False, 0.5, 3)


def test_a_fix_is_not_applied_to_a_photo_that_has_taken_the_name(tmp_path):
    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    with api.open(source) as shoot:
        write_image(source, photo("coffee"))
        with pytest.raises(PhotoError, match="taken its name"):
            api.correct(shoot[source])


@pytest.mark.parametrize("has_a_database", [True, False])
def test_a_full_home_disk_does_not_stop_an_export(wbapp, tmp_path, monkeypatch, has_a_database):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    fix(source := write_image(tmp_path / "in/a.jpg"), WARM)
    wbapp("correct", source, "--out", tmp_path / "wanted")
    source = shutil.copytree(source.parent, tmp_path / "new") / source.name
    if not has_a_database:
        fallback_path().write_bytes(b"")
    monkeypatch.setattr(Fallback, "put", full)
    assert wbapp("correct", source, "--out", tmp_path / "out").code == 0
    assert digests(tmp_path / "out") == digests(tmp_path / "wanted")


@pytest.mark.skipif(os.name == "nt", reason="it limits the size of files as Unix does")
def test_a_short_write_leaves_the_journal_sound_and_loses_nothing(tmp_path):
    import resource

    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    content, limits = (tmp_path / JOURNAL).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    shoot = api.open(source)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) + 50, limits[1]))
    try:
        shoot.set_light(source, COOL)
        with pytest.raises(UserError, match="disk is full"):
            shoot.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / JOURNAL).read_bytes() == content
    shoot.close()
    on_another_computer()
    assert fixed_light(source) == COOL
