"""Two windows, two computers, and journals and databases that are damaged or locked."""

import gc
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing, contextmanager

import pytest

import wbapp as api
from tests.edits.test_travelling import COOL, GREEN, WARM, moved, on_another_computer
from tests.files import digests, fix, fixed_light, needs_links, photo, write_image
from wbapp.colour.casts import Cast
from wbapp.edits.fallback import fallback_path
from wbapp.edits.store import EditStore
from wbapp.errors import StoreError
from wbapp.networks.catalogue import Weights
from wbapp.shoot import changes
from wbapp.shoot.finding import find_photos
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.shoot import Shoot
from wbapp.workers.analyser import Analyser

JOURNAL = ".wbapp-edits.jsonl"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for module in ("fallback", "migrations.version_2"):
        monkeypatch.setattr(f"wbapp.edits.{module}.SECONDS_TO_WAIT_FOR_A_LOCK", 0.01)


@pytest.fixture
def source(tmp_path):
    return write_image(tmp_path / "in/a.jpg")


def window(path, said=None):
    """Unlike `wbapp.open`, it goes on when some edits cannot be read."""
    store = EditStore(print if said is None else said.append)
    photos = find_photos([path], recursive=False).photos
    return Shoot(photos, Scheduler(Analyser()), Weights(), store).wait()


def execute(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


def fix_and_exposure(path):
    with api.open(path) as shoot:
        decision = shoot[path].decision
    return decision.fix and decision.fix.light, decision.exposure


def test_the_journal_is_made_at_the_first_edit_and_is_added_to(wbapp, source, tmp_path):
    wbapp("correct", source, "--out", tmp_path / "out", "--warmth", 10)
    with api.open(source) as shoot:
        assert os.listdir(source.parent) == ["a.jpg"]
        for step in range(50):
            shoot.make(changes.adjust(shoot.entries, warmth=step), "one drag")
    first = (source.parent / JOURNAL).read_bytes()
    assert len(first.splitlines()) < 10 and os.fsencode(tmp_path) not in first
    fix(source, WARM)
    assert (source.parent / JOURNAL).read_bytes().startswith(first)


def test_a_second_window_changes_only_the_field_that_it_sets(source):
    write_image(source.with_name("b.jpg"), photo("coffee"))
    with api.open(source.parent) as second:
        fix(source, WARM)
        second.make(changes.adjust(second.entries, exposure=0.5))
        second.save()
        assert fix_and_exposure(source) == (WARM, 0.5)
        second.refresh()
        assert second[source].applied == WARM
        second.undo()
    assert fix_and_exposure(source) == (WARM, 0)


def test_undo_spares_what_another_window_has_set_since(source):
    with api.open(source) as shoot:
        shoot.make(changes.set_light(shoot.entries, Cast(WARM), shoot[source].analysis))
        shoot.save()
        fix(source, COOL)
        shoot.refresh()
        shoot.undo()
    assert fixed_light(source) == COOL


@pytest.mark.parametrize(
    "lands_as", [".wbapp-edits-LAPTOP.jsonl", ".wbapp-edits (conflicted copy).jsonl"]
)
def test_two_computers_edits_are_united(source, tmp_path, monkeypatch, lands_as):
    laptop = shutil.copytree(source.parent, tmp_path / "laptop")
    with monkeypatch.context() as other, api.open(source) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=1))
        shoot.save()
        other.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "its data")
        fix(laptop / "a.jpg", WARM)
    shutil.copyfile(laptop / JOURNAL, source.parent / lands_as)
    assert fix_and_exposure(source) == (WARM, 1)
    on_another_computer()
    assert fix_and_exposure(source) == (WARM, 1)


def test_an_edit_outranks_one_from_a_clock_that_is_ahead(source, monkeypatch):
    with monkeypatch.context() as ahead:
        ahead.setattr("time.time_ns", lambda: 4 * 10**18)
        fix(source, WARM)
    fix(source, COOL)
    assert fixed_light(source) == COOL


def with_value(field, value):
    def spoil(content):
        line = json.loads(content.splitlines()[0]) | {"field": field, "value": value}
        return content + json.dumps(line).encode() + b"\n"

    return spoil


DAMAGE = {
    "junk": lambda content: b"\xff junk" * 99,
    "cut": lambda content: content + content[:70],
    "zeros": lambda content: content + bytes(500),
    "not a number": with_value("strength", float("nan")),
    "not a fix": with_value("fix", 1),
    "no such field": with_value("colour", 1),
    "nested": lambda content: content + b"[" * 100_000,
    "newer": lambda content: content.replace(b'"format": 4', b'"format": 5'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_journal_is_reported_and_never_written_to(wbapp, source, tmp_path, damage):
    fix(source, WARM)
    journal = source.parent / JOURNAL
    journal.write_bytes(content := DAMAGE[damage](journal.read_bytes()))
    ran = wbapp("correct", source, "--out", tmp_path / "out")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1) and not (tmp_path / "out").exists()
    assert ("newer" if damage == "newer" else "damaged") in ran.err and JOURNAL in ran.err
    assert wbapp("correct", source, "--out", tmp_path / "out", "--no-edits").code == 0
    with window(source) as shoot:
        assert shoot.trouble and shoot[source].applied == WARM
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    assert journal.read_bytes() == content
    journal.unlink()
    assert fix_and_exposure(source) == (WARM, 1)
    on_another_computer()
    assert fix_and_exposure(source) == (WARM, 1)


@pytest.mark.parametrize(
    "saved",
    [
        lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
        bytes.strip,
        lambda content: content + b"\n \n" + content,
    ],
    ids=["by Notepad", "without the last newline", "twice over"],
)
def test_a_journal_as_a_text_editor_saves_it_is_sound(source, saved):
    fix(source, WARM)
    (journal := source.parent / JOURNAL).write_bytes(saved(journal.read_bytes()))
    with api.open(source) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    on_another_computer()
    assert fix_and_exposure(source) == (WARM, 1) and len(os.listdir(source.parent)) == 2


def test_a_locked_journal_is_reported_and_left_alone(source):
    fix(source, WARM)
    (journal := source.parent / JOURNAL).chmod(0o444)
    content = journal.read_bytes()
    with pytest.warns(UserWarning, match="is locked"):
        fix(source, COOL)
    on_another_computer()
    assert (journal.read_bytes(), fixed_light(source)) == (content, COOL)


@needs_links
def test_a_journal_that_is_a_link_is_not_written_through(source, tmp_path):
    (target := tmp_path / "notes.txt").touch()
    (source.parent / JOURNAL).symlink_to(target)
    with window(source) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=1))
        assert "not a file of edits" in shoot.trouble[0]
    assert target.read_bytes() == b""


@pytest.fixture
def read_only(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    return lambda: monkeypatch.setattr("wbapp.edits.journal._append", refuse)


def test_the_database_serves_a_folder_that_cannot_be_written(source, tmp_path, read_only):
    read_only()
    with pytest.warns(UserWarning, match="on this computer alone"):
        fix(source, WARM)
    assert os.listdir(source.parent) == ["a.jpg"] and fixed_light(source) == WARM
    assert fixed_light(source.parent.rename(tmp_path / "mounted elsewhere") / "a.jpg") == WARM


def test_a_save_that_fails_everywhere_is_kept_and_tried_again(source, read_only):
    shoot = api.open(source)
    read_only()
    shoot.make(changes.set_light(shoot.entries, Cast(WARM), shoot[source].analysis))
    with locked(fallback_path()), pytest.raises(StoreError):
        shoot.close()
    with pytest.warns(UserWarning, match="on this computer alone"):
        shoot.close()
    assert fixed_light(source) == WARM


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_database_that_is_locked_at_opening_costs_no_fix(source, tmp_path, has_moved):
    fix(source, WARM)
    source = moved(source, tmp_path / "elsewhere/b.jpg") if has_moved else source
    said = []
    with locked(fallback_path()), window(source, said) as shoot:
        assert "locked" in shoot.trouble[0]
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    assert "beside the photos alone" in said[0]
    assert fix_and_exposure(source) == (WARM, 1)


def test_a_bad_row_is_mended_from_the_journal_or_else_costs_that_row_alone(source):
    fix(source, WARM)
    fix(other := write_image(source.with_name("b.jpg"), photo("coffee")), COOL)
    spoil = "UPDATE files SET states = x'00' WHERE name = ?"
    execute(fallback_path(), spoil, b"a.jpg")
    fix(source, GREEN)
    (source.parent / JOURNAL).unlink()
    assert fixed_light(source) == GREEN
    (source.parent / JOURNAL).unlink()
    execute(fallback_path(), spoil, b"a.jpg")
    with window(source.parent) as shoot:
        assert "damaged" in shoot.trouble[0] and shoot[other].applied == COOL


@pytest.mark.parametrize("damage", ["junk", "cut", "newer"])
def test_a_database_that_cannot_be_used_is_reported_and_left_alone(wbapp, source, tmp_path, damage):
    fix(source, WARM)
    path = fallback_path()
    if damage == "newer":
        execute(path, "PRAGMA user_version = 9")
    else:
        path.write_bytes(b"junk" * 999 if damage == "junk" else path.read_bytes()[:5000])
    before = digests(path.parent)
    ran = wbapp("correct", source, "--out", tmp_path / "out")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
    assert ("newer" if damage == "newer" else "damaged") in ran.err
    with window(source) as shoot:
        shoot.make(changes.adjust(shoot.entries, exposure=1))
    assert digests(path.parent) == before
    path.unlink()
    assert fix_and_exposure(source) == (WARM, 1)


@pytest.mark.parametrize("leaves_its_folder", [False, True])
def test_a_drive_that_goes_and_returns_costs_no_edit_and_no_undo(
    source, tmp_path, leaves_its_folder
):
    folder = source.parent
    with window(source) as shoot:
        shoot.make(changes.set_light(shoot.entries, Cast(WARM), shoot[source].analysis))
        away = folder.rename(tmp_path / "away")
        if leaves_its_folder:
            folder.mkdir()
        shoot.refresh()
        assert shoot[source].error
        shoot.make(changes.adjust(shoot.entries, exposure=1))
        shoot.save()
        assert not list(folder.glob("*"))
        if leaves_its_folder:
            folder.rmdir()
        away.rename(folder)
        shoot.refresh()
        assert (shoot.wait()[source].applied, shoot[source].edit.exposure) == (WARM, 1)
        shutil.copytree(folder, tmp_path / "taken along")
        assert shoot.undo() and shoot.undo() and not shoot[source].decision.edited
    on_another_computer()
    assert fix_and_exposure(tmp_path / "taken along/a.jpg") == (WARM, 1)


def test_a_shoot_that_is_dropped_is_freed_and_its_edits_are_saved(source):
    shoot = api.open(source)
    shoot.make(changes.adjust(shoot.entries, exposure=1))
    alive, analyser, store = weakref.ref(shoot), weakref.ref(shoot.analyser), shoot.store
    del shoot
    gc.collect()
    assert alive() is None and analyser() is None
    store.flush()
    assert fix_and_exposure(source) == (None, 1)


def test_a_script_that_ends_without_closing_its_shoot_has_saved(source):
    assert fixed_light(source) is None  # Which leaves the script no need of torch.
    script = (
        "import sys, wbapp; from wbapp.shoot import changes; shoot = wbapp.open(sys.argv[1]); "
        "shoot.make(changes.adjust(shoot.entries, exposure=1)); del shoot"
    )
    subprocess.run([sys.executable, "-c", script, source], check=True)
    assert fix_and_exposure(source) == (None, 1)
