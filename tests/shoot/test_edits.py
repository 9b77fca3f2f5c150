"""Edits belong to photos, and are not lost."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import exiv2
import pytest

import wbapp as api
from tests.files import TUNGSTEN, chart, digests, fix, photo, write_dng, write_image
from wbapp.colour.casts import Cast
from wbapp.colour.lights import CameraLight
from wbapp.errors import StoreError
from wbapp.rendering.edit import Edit
from wbapp.resolving.decision import Decision, Origin
from wbapp.shoot import changes
from wbapp.shoot.store import EditStore

VERSION_1 = Path(__file__).with_name("version_1")
WARM, COOL = (1.3, 1, 0.7), (0.8, 1, 1.2)


def fixed_light(path):
    with api.open(path) as shoot:
        found = shoot[path].decision.fix
    return found and found.light


def rate(path):
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    image.xmpData()["Xmp.xmp.Rating"] = "5"
    image.writeMetadata()


def execute(statement, *values):
    with closing(sqlite3.connect(EditStore().path)) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.dng"])
def test_an_edit_follows_its_photo_through_a_rating_a_move_and_a_new_name(tmp_path, name):
    source = (write_dng if name.endswith("dng") else write_image)(tmp_path / "card" / name)
    fix(source, WARM)
    rate(source)
    assert fixed_light(source.rename(tmp_path / f"wedding 1{source.suffix}")) == WARM


def test_a_newcomer_of_the_same_name_neither_gets_the_edit_nor_erases_it(tmp_path):
    taken = "2020:01:01 10:00:00"  # Two frames of a burst.
    place = write_dng(tmp_path / "a.dng", taken=taken)
    fix(place, WARM)
    moved = place.rename(tmp_path / "b.dng")
    write_dng(place, chart(), taken=taken)
    assert fixed_light(place) is None
    fix(place, COOL)
    assert (fixed_light(moved), fixed_light(place)) == (WARM, COOL)


def test_a_photo_that_moves_back_keeps_its_newest_edit(tmp_path):
    fix(home := write_image(tmp_path / "a.jpg"), WARM)
    fix(away := home.rename(tmp_path / "b.jpg"), COOL)
    assert fixed_light(away.rename(home)) == COOL


def test_copies_in_one_shoot_are_edited_apart_and_stay_so_when_moved(tmp_path):
    first = write_image(tmp_path / "in/a.jpg")
    shutil.copy(first, tmp_path / "in/b.jpg")
    with api.open(first.parent) as shoot:
        shoot.make(changes.adjust([shoot[first]], strength=0.5))
    with api.open(first.parent.rename(tmp_path / "moved")) as shoot:
        assert [entry.edit.strength for entry in shoot] == [0.5, 1]


def test_a_format_whose_picture_cannot_be_found_is_known_by_its_place_and_time(tmp_path):
    def webp(name, second):
        exif = exiv2.ExifData()
        exif["Exif.Photo.DateTimeOriginal"] = f"2020:01:01 10:00:0{second}"
        image = exiv2.ImageFactory.open(str(write_image(tmp_path / "a.webp", photo(name))))
        image.setExifData(exif)
        image.writeMetadata()
        return tmp_path / "a.webp"

    fix(path := webp("coffee", 1), WARM)
    rate(path)
    assert fixed_light(path) == WARM
    assert fixed_light(webp("rocket", 2)) is None


def test_a_fix_records_its_origin_the_estimate_and_the_camera(tmp_path):
    source = write_dng(tmp_path / "a.dng", model="Box")
    with api.open(source) as shoot:
        analysis = shoot[source].analysis
        shoot.make(changes.set_light(shoot.entries, TUNGSTEN, analysis, Origin.picked))
    with api.open(source) as shoot:
        found = shoot[source].decision.fix
    assert (found.origin, found.overrode, found.camera) == (
        "picked",
        analysis.estimate.light,
        "Box",
    )
    assert isinstance(found.light, CameraLight)


def test_a_save_that_fails_is_kept_and_tried_again(tmp_path):
    source, place = write_image(tmp_path / "a.jpg"), EditStore().path
    shoot = api.open(source)
    place.mkdir(parents=True)
    shoot.make(changes.set_light(shoot.entries, Cast(WARM), shoot[source].analysis))
    with pytest.raises(StoreError):
        shoot.close()
    place.rmdir()
    shoot.close()
    assert fixed_light(source) == WARM


@pytest.mark.parametrize("damage", ["junk", "cut", "row", "nan", "newer"])
def test_a_store_that_cannot_be_used_is_reported_and_left_alone(wbapp, tmp_path, damage):
    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    path = EditStore().path
    statements = {
        "row": "UPDATE decisions SET decision = '{\"fix\": 1}'",
        "nan": "UPDATE decisions SET decision = '{\"strength\": NaN}'",
        "newer": "PRAGMA user_version = 9",
    }
    if damage in statements:
        execute(statements[damage])
    else:
        path.write_bytes(b"junk" * 999 if damage == "junk" else path.read_bytes()[:5000])
    content = path.read_bytes()
    ran = wbapp("correct", source, "--edits", "--out", tmp_path / "out")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
    assert ("newer" if damage == "newer" else "damaged") in ran.err
    assert path.read_bytes() == content


@pytest.fixture
def wedding(tmp_path):
    """The photos and edits of version 1.0, as if they had always been here."""
    folder = shutil.copytree(VERSION_1 / "photos", tmp_path.resolve() / "wedding")
    for path in folder.iterdir():
        os.utime(path, ns=(10**18, 10**18))
    EditStore().path.parent.mkdir(parents=True)
    shutil.copyfile(VERSION_1 / "edits.sqlite", EditStore().path)
    for table, column in (("edits", "path"), ("tastes", "folder")):
        here = f"CAST(replace(CAST({column} AS TEXT), '/photos/wedding', ?) AS BLOB)"
        execute(f"UPDATE {table} SET {column} = {here}", str(folder))
    return folder


def test_version_1_opens_whole_before_and_after_it_is_migrated(wedding):
    def check():
        with api.open(wedding) as shoot:
            accepted, picked, reset, untouched, jpeg = shoot
        assert picked.edit == Edit(CameraLight((0.7, 1, 0.4)), 0.8, 5, 1.1)
        assert accepted.edit == Edit(CameraLight((0.6, 1, 0.5))) and accepted.decision.accepted
        assert jpeg.edit == Edit(Cast((1.2, 1, 0.8)))
        assert reset.decision == untouched.decision == Decision(strength=0.5, warmth=9)

    check()
    assert execute("PRAGMA user_version") == [(1,)]
    fix(write_image(wedding.parent / "other.jpg"), WARM)
    assert execute("PRAGMA user_version") == [(2,)]
    check()


def test_an_edit_of_version_1_follows_a_photo_that_was_rated_or_renamed(wedding):
    rate(wedding / "picked.dng")
    assert fixed_light(wedding / "picked.dng") == (0.7, 1, 0.4)
    assert fixed_light((wedding / "picked.dng").rename(wedding / "1.dng")) == (0.7, 1, 0.4)
    assert fixed_light((wedding / "warm.jpg").rename(wedding / "2.jpg")) == (1.2, 1, 0.8)


def test_a_strength_of_one_overrides_the_saved_strength(wbapp, wedding, tmp_path):
    source = wedding / "untouched.dng"
    for name, options in (("saved", ["--edits"]), ("full", ["--edits", "--strength", 1])):
        wbapp("correct", source, "--out", tmp_path / name, *options)
    wbapp("correct", source, "--out", tmp_path / "wanted", "--warmth", 9)
    assert digests(tmp_path / "full") == digests(tmp_path / "wanted") != digests(tmp_path / "saved")


def test_the_upgrade_alone_exports_nothing_again(wbapp, wedding, tmp_path):
    out = shutil.copytree(VERSION_1 / "exports", tmp_path / "out")
    before, how = digests(out), ("--out", out, "--quality", 60)
    assert "1 up to date" in wbapp("correct", wedding / "untouched.dng", *how).err
    assert "1 up to date" in wbapp("correct", wedding / "picked.dng", "--edits", *how).err
    assert digests(out) == before
    assert "Replaced 1" in wbapp("correct", wedding / "picked.dng", "--overwrite", *how).err
