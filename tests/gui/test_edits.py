"""The window loses no edit: to a second window, an unplugged drive, or a damaged journal."""

import sqlite3
import threading

import pytest

from tests.files import fix, fixed_light
from tests.wedding import light_of, write_wedding
from wbapp.colour.lights import angle
from wbapp.resolving import resolve
from wbapp.workers.cache import Cache


@pytest.fixture
def wedding(tmp_path):
    return write_wedding(tmp_path / "wedding", 1)


def test_exposure_for_all_in_a_second_window_keeps_the_firsts_fixes(start, wedding):
    first, second = start(wedding), start(wedding)
    first.focus()
    first.type_into(first.window.controls.temperature.number, 4200)
    fixed = first.shoot.current.applied
    second.editing.expose(0.5)
    second.editing.use_for_all(tone=True)
    for user in (first, second):
        user.wait(
            lambda user=user: (user.editing.light, user.editing.edit.exposure) == (fixed, 0.5)
        )
        assert {entry.edit.exposure for entry in user.shoot.entries} == {0.5}
        assert user.window.controls.temperature.number.value() == pytest.approx(4200, abs=2)


def test_a_drive_that_goes_and_returns_keeps_the_photos_undo_steps(start, wedding, tmp_path):
    user = start(wedding)
    controls, entry = user.window.controls, user.shoot.current
    user.type_into(controls.temperature.number, 4200)
    away = wedding.rename(tmp_path / "unplugged")
    user.shoot.check_files()
    user.wait(lambda: "Cannot open" in user.picture.message)
    user.editing.adjust(exposure=1)
    away.rename(wedding)
    user.shoot.check_files()
    user.wait(lambda: entry.edit and user.shoot.is_settled)
    user.settle()
    assert entry.decision.fix and entry.edit.exposure == 1
    user.press("Ctrl+Z")
    assert entry.decision.fix and entry.edit.exposure == 0
    user.press("Ctrl+Z")
    assert not entry.decision.edited


def test_auto_takes_the_balance_back_and_leaves_the_exposure(start, raw):
    user = start(raw)
    controls, estimated = user.window.controls, user.editing.light
    user.type_into(controls.temperature.number, 4200)
    user.type_into(controls.exposure.number, 1)
    user.choose(controls.preset, "Auto")
    assert (user.editing.light, user.editing.edit.exposure) == (estimated, 1)
    user.press("Ctrl+Shift+R")
    assert user.editing.edit.exposure == 0


def test_a_damaged_journal_is_named_and_the_work_goes_on(start, raw):
    (journal := raw.with_name(".wbapp-edits.jsonl")).write_bytes(b"junk")
    user = start(raw)
    assert "is damaged" in user.window.banner.label.text()
    user.press("A")
    user.window.close()
    assert journal.read_bytes() == b"junk"
    journal.unlink()
    assert fixed_light(raw)


def test_a_follower_opened_alone_follows_and_a_culled_fix_can_be_forgotten(start, wedding):
    fix(leader := wedding / "One_church_0.dng", light_of(4200))
    user = start(wedding / "Two_church_0.dng")
    user.wait(lambda: user.shoot.is_settled and "follows" in user.window.verdict.text())
    assert angle(user.editing.light, light_of(4200, "Two")) < 2 and len(user.shoot.entries) == 1
    forget = user.window.menus.actions["forget_culled"]
    assert not forget.isEnabled()
    leader.unlink()
    user.shoot.check_files()
    user.wait(forget.isEnabled)
    assert angle(user.editing.light, light_of(4200, "Two")) < 2
    forget.trigger()
    user.wait(lambda: angle(user.editing.light, light_of(3000, "Two")) < 5)


def test_the_gui_thread_neither_regroups_nor_uses_a_database(start, wedding, monkeypatch):
    threads = {"group": set(), "database": set()}

    def noted(name, function):
        def call(*arguments, **options):
            if name != "group" or arguments[0]:
                threads[name].add(threading.current_thread())
            return function(*arguments, **options)

        return call

    monkeypatch.setattr(resolve, "Grouping", noted("group", resolve.Grouping))
    monkeypatch.setattr(sqlite3, "connect", noted("database", sqlite3.connect))
    monkeypatch.setattr(Cache, "_use", noted("database", Cache._use))
    user = start(wedding)
    user.press("Right")
    user.settle()
    user.press("Alt+K")
    user.wait(lambda: len(user.shoot.shoot.scenes) == 4 and not user.shoot.store.unsaved)
    user.choose(user.advanced().method, "Grey world")
    user.wait(lambda: user.shoot.is_settled)
    assert all(own and threading.main_thread() not in own for own in threads.values())
