"""The saved edits stay small, hold nothing private, and lose nothing while they are compacted."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path

import pytest

import wbapp as api
from tests.editors.test_their_balances import set_in_lightroom, shown
from tests.edits.test_journal import JOURNAL, fix_and_exposure
from tests.edits.test_travelling import WARM, on_another_computer
from tests.files import fix, write_image
from tests.wedding import light_of
from wbapp.edits.fallback import Fallback, fallback_path
from wbapp.edits.journal import Journal
from wbapp.edits.records import Location, Record
from wbapp.errors import StoreError
from wbapp.shoot import changes


def saved_in(folder):
    return b"".join(path.read_bytes() for path in folder.glob(".wbapp*"))


def test_a_fix_is_a_few_numbers_and_what_is_forgotten_is_gone(tmp_path, hall):
    set_in_lightroom(hall[1], Temperature=4320)
    with api.open(tmp_path) as shoot:
        shoot.set_light(hall[0], light_of(3500))
        shoot.save()
    values = [json.loads(line)["value"] for line in saved_in(tmp_path).splitlines()]
    assert max(len(json.dumps(each)) for each in values) < 1200
    assert b"/" not in saved_in(tmp_path)
    for photo in hall[:2]:
        photo.unlink()
    with api.open(tmp_path) as shoot:
        assert len(shoot.culled) == 2
        shoot.make(changes.forget_fixes(shoot.culled))
    left = [json.loads(line) for line in saved_in(tmp_path).splitlines()]
    assert not [x for x in left if isinstance(x["value"], dict | str)]
    with Fallback.open() as fallback:
        assert not any("observation" in x.state() for x in fallback.files_in(str(tmp_path)))
    with api.open(tmp_path) as shoot:
        assert not shoot.culled and not shoot.entries[0].result.is_led


@pytest.mark.parametrize("is_overruled", [False, True])
def test_undo_brings_back_a_forgotten_choice_of_an_editor(tmp_path, hall, is_overruled):
    set_in_lightroom(hall[0], Temperature=4320)
    if is_overruled:
        fix(hall[0], light_of(3500))
    wanted = shown(hall[1], tmp_path)
    hall[0].unlink()
    with api.open(tmp_path) as shoot:
        shoot.make(changes.forget_fixes(shoot.culled))
        shoot.save()
        shoot.undo()
    assert shown(hall[1], tmp_path) == pytest.approx(wanted, abs=20)


def test_many_saves_and_a_renamed_folder_take_no_more_room(tmp_path, hall, monkeypatch):
    monkeypatch.setattr("wbapp.edits.journal._SLACK_ENTRIES", 0)
    sizes = []
    with api.open(tmp_path) as shoot:
        for step in range(1, 61):
            shoot.make(changes.adjust(shoot.entries, exposure=step / 100))
            shoot.save()
            sizes.append((len(saved_in(tmp_path)), fallback_path().stat().st_size))
    assert max(sizes[30:]) <= max(sizes[:30]) and max(sizes)[0] < 3 * sizes[0][0]
    folder = tmp_path.rename(tmp_path.with_name(f"{tmp_path.name} renamed"))
    assert fix_and_exposure(folder / "0.nef") == (None, 0.6)
    assert fallback_path().stat().st_size == sizes[-1][1]
    assert [path.name for path in folder.glob(".*")] == [JOURNAL]


def test_two_writers_that_compact_all_the_time_lose_nothing(tmp_path):
    (tmp_path / "a.jpg").touch()
    folder = str(tmp_path)

    def write(writer):
        journal = Journal(folder)
        for number in range(60):
            record = {Location(folder, f"{writer}{number}"): {"exposure": Record(1, "a", "1.0")}}
            while True:  # The store, too, tries again.
                with suppress(StoreError):
                    journal.append(record)
                    break
            journal.compact(in_any_case=True)

    threads = [threading.Thread(target=write, args=[name]) for name in "ab"]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len((journal := Journal(folder).refresh()).records) == 120 and not journal.trouble


@pytest.mark.skipif(os.name == "nt", reason="there, an open file cannot be renamed")
def test_a_line_for_a_file_that_is_compacted_meanwhile_is_written_again(tmp_path, monkeypatch):
    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    writer, plain_open = Journal(str(tmp_path)).refresh(), Path.open

    def open_and_be_overtaken(path, mode="r", *more, **options):
        file = plain_open(path, mode, *more, **options)
        if mode == "a+b":
            monkeypatch.setattr(Path, "open", plain_open)
            Journal(str(tmp_path)).refresh().compact(in_any_case=True)
        return file

    monkeypatch.setattr(Path, "open", open_and_be_overtaken)
    writer.append({at: {"exposure": Record(1, "a", "1.0")} for at in writer.records})
    assert fix_and_exposure(source) == (WARM, 1)


@pytest.mark.parametrize("step", ["wbapp.edits.journal._append", "pathlib.Path.unlink"])
def test_a_compaction_that_is_killed_loses_nothing(tmp_path, monkeypatch, step):
    def kill(*_):
        raise KeyboardInterrupt

    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):
        killed.setattr(step, kill)
        Journal(os.fspath(tmp_path)).refresh().compact(in_any_case=True)
    on_another_computer()
    assert fix_and_exposure(source) == (WARM, 0)
    Journal(os.fspath(tmp_path)).refresh().compact(in_any_case=True)
    assert [path.name for path in tmp_path.glob(".*")] == [JOURNAL]
