"""Ordinary mishaps cost no edit, and put none on another photo."""

import queue
import shutil
import time

import pytest
import tifffile

import wbapp as api
from tests.edits.test_travelling import WARM, copied, moved
from tests.files import digests, fix, fixed_light, photo, rate, write_image
from tests.shoot.test_delivered_as_shown import FIXED, fix_first
from tests.wedding import light_of, shoot_frame, view, with_chart
from wbapp.colour.lights import angle
from wbapp.edits.store import EditStore
from wbapp.networks.catalogue import Weights
from wbapp.shoot import changes
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.shoot import Shoot
from wbapp.workers.analyser import Analyser


@pytest.fixture
def card(tmp_path):
    for index in range(4):
        shoot_frame(tmp_path / f"job/card/{index}.dng", view("astronaut", index), 3000, 10 * index)
    return tmp_path / "job/card"


def shown(path, **options):
    with api.open(path, **options) as shoot:
        return [entry.applied for entry in shoot]


def test_two_checks_at_once_do_not_give_a_new_card_the_old_ones_edits(tmp_path):
    for folder, subject in (("card", "astronaut"), ("other", "coffee")):
        for index in range(2):
            write_image(tmp_path / f"{folder}/{index}.jpg", photo(subject, (64 + index, 48)))
    posted, files = queue.SimpleQueue(), map(PhotoFile, sorted(tmp_path.glob("card/*")))
    scheduler, done = Scheduler(Analyser("cpu", print), posted.put), []
    with Shoot(list(files), scheduler, Weights(), EditStore()) as shoot:
        first, second = shoot.entries
        shoot.make(changes.adjust([second], exposure=1))
        shoot.save()
        moved(tmp_path / "card", tmp_path / "away")
        moved(tmp_path / "other", tmp_path / "card")
        shoot.refresh()
        shoot.refresh(first, lambda: done.append(True))
        while not done:
            posted.get(timeout=30)()
        scheduler.close()
        assert second.decision.exposure == 0


@pytest.mark.filterwarnings("ignore:Your edits are kept")
def test_what_was_set_while_a_drive_was_away_is_there_under_its_new_name(card):
    with api.open(card) as shoot:
        shoot.set_light(shoot.entries[0], FIXED)
        shoot.save()
        again = card.rename(card.with_name("card1"))
        shoot.set_light(shoot.entries[0], light_of(5000))
    assert fixed_light(again / "0.dng") == pytest.approx(light_of(5000))


@pytest.mark.filterwarnings("ignore:Your edits are kept")
def test_a_copy_of_a_locked_folder_has_what_its_journal_could_not_take(card, monkeypatch):
    def refuse(*_, **__):
        raise OSError("read-only file system")

    fix(card / "0.dng", FIXED)
    with monkeypatch.context() as locked:
        locked.setattr("wbapp.edits.journal._append", refuse)
        fix(card / "0.dng", light_of(5000))
        time.sleep(0.02)
        shutil.copytree(card, card.with_name("disk"))
        time.sleep(0.02)
        fix(card / "0.dng", light_of(6000))
    assert fixed_light(card.with_name("disk") / "0.dng") == pytest.approx(light_of(5000))


def test_forgetting_a_fix_here_leaves_it_to_a_photo_that_was_only_moved(card):
    fix_first(card)
    picked = moved(card / "0.dng", card.with_name("picks") / "0.dng")
    with api.open(card) as shoot:
        shoot.make(changes.forget_fixes(shoot.culled))
        assert not any(entry.result.leaders for entry in shoot)
    assert fixed_light(picked) == pytest.approx(FIXED)


def test_a_fix_in_a_copy_of_a_folder_never_reaches_the_original(card):
    before = shown(card)
    shutil.copytree(card, card.with_name("trial"))
    fix_first(card.with_name("trial"))
    shown(card.parent, recursive=True)
    assert shown(card) == before and not list(card.glob(".wbapp*"))


def test_a_culled_fix_stays_with_its_neighbours_through_a_split_and_a_merge(card):
    before = list(fix_first(card).values())[1:]
    shown(card / "0.dng")
    (card / "0.dng").unlink()
    with api.open(card) as shoot:
        shoot.make(changes.split_scene(shoot.scenes[0], shoot.entries[2]))
        assert [entry.result.is_led for entry in shoot] == [True, True, False]
        shoot.make(changes.merge_scenes(shoot.entries))
    assert angle(shown(card), before).max() < 0.3


def test_a_photo_opened_alone_still_gets_its_scenes_chart(card):
    shoot_frame(card / "0.dng", with_chart(view("astronaut", 0)), 3000, 0)
    with api.open(card) as shoot:
        shoot.make(changes.set_method(shoot.entries, "chart"))
    assert angle(shown(card / "2.dng")[0], light_of(3000)) < 1


def test_an_untouched_original_that_is_rated_and_moved_takes_no_copys_edit(tmp_path):
    original = write_image(tmp_path / "1/a.jpg")
    assert fixed_light(original) is None
    fix(copied(original, tmp_path / "2/a.jpg"), WARM)
    rate(original)
    assert fixed_light(moved(original, tmp_path / "picks/a.jpg")) is None


def test_a_tiff_that_is_mostly_layers_keeps_its_edit_when_they_change(tmp_path):
    for layers in (1_200_000, 1_300_000):
        tag = 37724, 7, layers, bytes(layers), True
        tifffile.imwrite(tmp_path / "a.tif", photo(), extratags=[tag])
        if layers == 1_200_000:
            fix(tmp_path / "a.tif", WARM)
    assert fixed_light(tmp_path / "a.tif") == pytest.approx(WARM)


def test_a_hand_off_takes_no_export_for_a_copy_of_its_own(wbapp, tmp_path):
    shoot_frame(tmp_path / "in/a.nef", view("coffee", 0), 3000, 0)
    write_image(tmp_path / "in/b.png", (photo() * (0.5, 0.8, 1)).astype("uint8"))
    out = tmp_path / "out"
    wbapp("correct", tmp_path / "in", "--out", out, "--format", "tiff", "--warmth", 30)
    exports = digests(out)
    assert wbapp("sidecar", tmp_path / "in", "--for", "lightroom", "--copies", out).code == 0
    assert len(exports) == 2 and digests(out).items() >= exports.items()
