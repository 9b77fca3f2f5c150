"""Edits that versions 1.0, 1.2 and 1.3 wrote."""

import os
import re
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import wbapp as api
from tests.editors.test_their_balances import set_in_lightroom
from tests.edits.test_journal import execute, impatient, locked, window  # noqa: F401
from tests.edits.test_travelling import COOL, on_another_computer
from tests.files import digests, fix, fixed_light, rate
from tests.wedding import light_of
from wbapp.colour.casts import Cast
from wbapp.colour.lights import CameraLight, angle
from wbapp.edits.fallback import data_folder, fallback_path
from wbapp.edits.migrations.version_2 import former_path
from wbapp.rendering.edit import Edit
from wbapp.resolving.decision import Decision
from wbapp.resolving.look import MOOD
from wbapp.shoot import changes

VERSION_1, VERSION_2, VERSION_3 = (Path(__file__).with_name(f"version_{n}") for n in (1, 2, 3))
YEARS_AGO = 10**18, 10**18


def installed(version, tmp_path, columns):
    """Return the photos of a version, with its edits, as if they had always been here."""
    folder = shutil.copytree(version / "photos", tmp_path.resolve() / "wedding")
    for path in folder.iterdir():
        os.utime(path, ns=YEARS_AGO)
    former_path().parent.mkdir(parents=True)
    shutil.copyfile(version / "edits.sqlite", former_path())
    for table, column in columns.items():
        here = f"CAST(replace(CAST({column} AS TEXT), '/photos/wedding', ?) AS BLOB)"
        execute(former_path(), f"UPDATE {table} SET {column} = {here}", str(folder))
    return folder


@pytest.fixture
def of_version_1(tmp_path):
    return installed(VERSION_1, tmp_path, {"edits": "path", "tastes": "folder"})


@pytest.fixture
def of_version_2(tmp_path):
    return installed(VERSION_2, tmp_path, {"decisions": "path"})


def test_version_1_opens_whole_and_then_travels(of_version_1):
    former = former_path().read_bytes()
    for _ in range(2):
        with api.open(of_version_1) as shoot:
            accepted, picked, reset, untouched, jpeg = shoot
        assert picked.edit == Edit(CameraLight((0.7, 1, 0.4)), 0.8, 5, 1.1)
        assert accepted.edit == Edit(CameraLight((0.6, 1, 0.5))) and accepted.decision.accepted
        assert jpeg.edit == Edit(Cast((1.2, 1, 0.8)))
        assert reset.decision == untouched.decision == Decision(strength=0.5, warmth=9)
        assert not former_path().exists() or former_path().read_bytes() == former
        on_another_computer()


def test_an_edit_of_version_1_follows_a_photo_that_was_rated_or_renamed(of_version_1):
    assert fixed_light(picked := rate(of_version_1 / "picked.dng")) == (0.7, 1, 0.4)
    assert fixed_light(picked.rename(of_version_1 / "1.dng")) == (0.7, 1, 0.4)
    assert fixed_light((of_version_1 / "warm.jpg").rename(of_version_1 / "2.jpg")) == (1.2, 1, 0.8)


def test_a_strength_of_one_overrides_the_saved_strength(wbapp, of_version_1, tmp_path):
    alone = of_version_1 / "untouched.dng"
    runs = {"saved": [], "full": ["--strength", 1], "wanted": ["--no-edits", "--warmth", 9]}
    for name, options in runs.items():
        wbapp("correct", alone, "--out", tmp_path / name, "--method", "pca", *options)
    assert digests(tmp_path / "full") == digests(tmp_path / "wanted") != digests(tmp_path / "saved")


def test_exports_of_version_1_are_anyone_elses_files(wbapp, of_version_1, tmp_path):
    out = shutil.copytree(VERSION_1 / "exports", tmp_path / "out")
    before = digests(out)
    ran = wbapp("correct", of_version_1 / "picked.dng", "--out", out, "--overwrite")
    assert "Added -wb to 1 name" in ran.err and digests(out).items() > before.items()


@pytest.mark.parametrize("was_moved", [False, True])
def test_version_2_opens_whole_and_then_travels(of_version_2, tmp_path, was_moved):
    folder = of_version_2.rename(tmp_path / "moved") if was_moved else of_version_2
    for _ in range(2):
        with api.open(folder) as shoot:
            photos = {entry.path.name.removesuffix(".dng"): entry for entry in shoot}
        decided = {name: entry.decision for name, entry in photos.items()}
        assert angle(photos["leader"].applied, light_of(4200)) < 1e-6
        assert photos["follower"].result.is_led
        assert decided["follower"] == decided["untouched"] == Decision()
        assert decided["bright"] == Decision(exposure=0.5, own_tone=True, sharpen=False)
        assert decided["warm"] == Decision(strength=0.8, warmth=12, own_balance=True, look=MOOD)
        assert decided["split"].scene and decided["split"].method == "grey-edge"
        assert photos["cast.jpg"].edit == photos["cast.webp"].edit == Edit(Cast((1.3, 1, 0.7)))
        painted, mask = photos["painted"], decided["masked"].mask
        assert painted.decision.accepted and painted.mixture.map.digest == "1b4067a9de10921e"
        assert painted.mixture.steps[1] == pytest.approx((-0.6077, -0.0458), abs=1e-4)
        assert np.array_equal(np.flatnonzero(mask.classes(6).all(1)), range(100))
        assert (painted.decision.fix.orientation, mask.orientation) == (6, 6)
        on_another_computer()


def test_an_edit_of_version_2_is_found_after_a_rating_that_changed_its_key(of_version_2):
    assert fixed_light(rate(of_version_2 / "cast.webp")) == (1.3, 1, 0.7)


def test_a_follower_of_version_2_named_alone_follows(wbapp, of_version_2):
    alone, whole = (
        wbapp("estimate", each, "--edits", "--json").objects
        for each in (of_version_2 / "follower.dng", of_version_2)
    )
    assert alone[0]["applied"] in [each["applied"] for each in whole]
    assert angle(alone[0]["applied"], light_of(4200)) < 2


def test_a_copys_edit_of_version_2_does_not_reach_its_original(of_version_2, tmp_path):
    original = (of_version_2 / "cast.jpg").rename(tmp_path / "cast.jpg")
    time.sleep(0.02)
    shutil.copy2(original, of_version_2 / "cast.jpg")
    assert fixed_light(original) is None and fixed_light(of_version_2 / "cast.jpg")


def test_a_new_edit_outranks_a_former_one_for_good(of_version_2):
    fix(source := of_version_2 / "cast.jpg", COOL)
    assert fixed_light(source) == fixed_light(source.rename(of_version_2 / "b.jpg")) == COOL


@pytest.mark.parametrize("trouble", ["locked", "damaged"])
def test_former_edits_that_cannot_be_read_at_opening_are_not_lost(of_version_2, trouble):
    def brighten():
        with window(of_version_2) as shoot:
            assert trouble in shoot.trouble[0]
            shoot.make(changes.adjust(shoot.entries, exposure=1))
            return sum(entry.decision.fix is not None for entry in shoot)

    if trouble == "locked":
        with locked(former_path()):
            assert brighten() == 0
    else:
        sound = former_path().read_bytes()
        execute(
            former_path(),
            "UPDATE decisions SET decision = '{' WHERE CAST(path AS TEXT) LIKE '%.jpg'",
        )
        assert brighten() == 3
        former_path().write_bytes(sound)
    with api.open(of_version_2) as shoot:
        assert sum(entry.decision.fix is not None for entry in shoot) == 4
        assert {entry.decision.exposure for entry in shoot} == {1}


def test_a_fix_of_version_2_overrules_an_older_sidecar_and_no_later_one(of_version_2):
    set_in_lightroom(leader := of_version_2 / "leader.dng", Temperature=6100)
    os.utime(leader.with_suffix(".xmp"), ns=YEARS_AGO)
    assert angle(fixed_light(leader), light_of(4200)) < 1e-6
    on_another_computer()
    set_in_lightroom(leader, Clarity2012=10)
    assert angle(fixed_light(leader), light_of(4200)) < 1e-6
    set_in_lightroom(leader, Temperature=5000, Tint=4)
    assert angle(fixed_light(leader), light_of(5000)) < 0.01


@pytest.fixture
def of_version_3(tmp_path):
    root = shutil.copytree(VERSION_3 / "photos", tmp_path.resolve() / "photos")
    os.utime(root / "wedding/upgraded.xmp", ns=YEARS_AGO)
    data_folder().mkdir(parents=True)
    columns = {fallback_path(): {"records": "folder", "sightings": "folder"}}
    for path, tables in (columns | {former_path(): {"decisions": "path"}}).items():
        shutil.copyfile(VERSION_3 / path.name, path)
        for table, column in tables.items():
            here = f"CAST(? || substr(CAST({column} AS TEXT), 8) AS BLOB)"
            execute(path, f"UPDATE {table} SET {column} = {here}", str(root))
    return root


@pytest.mark.parametrize("has_its_database", [True, False])
def test_version_3_opens_whole_and_then_travels(of_version_3, has_its_database):
    if not has_its_database:
        on_another_computer()
    fixes = {"leader": 4200, "overruled": 3500, "upgraded": 3700, "theirs": 4800}
    for _ in range(2):
        with api.open(of_version_3 / "wedding") as shoot:
            photos = {entry.path.stem: entry for entry in shoot}
            assert [entry.path.stem for entry in shoot.culled] == ["culled"]
        assert {name for name, entry in photos.items() if entry.decision.fix} == set(fixes)
        for name, kelvin in (fixes | {"follower": 4200, "left": 3900}).items():
            assert angle(photos[name].applied, light_of(kelvin)) < 1.5, name
        assert [entry.decision.exposure for entry in shoot if entry.decision.exposure] == [0.5]
        on_another_computer()


def test_what_only_the_database_of_version_3_had_is_kept(of_version_3):
    for _ in range(2):
        assert angle(fixed_light(of_version_3 / "card/locked.dng"), light_of(4500)) < 1e-6
        on_another_computer()


def test_a_folder_that_followed_another_in_version_3_then_stands_alone(of_version_3):
    for _ in range(2):
        with api.open(of_version_3 / "second") as shoot:
            assert angle(shoot.entries[0].applied, light_of(4200, "Two")) < 2
        shutil.rmtree(of_version_3 / "wedding", ignore_errors=True)


@pytest.mark.parametrize("saves", [True, False])
def test_the_pictures_and_paths_of_version_3_are_removed(wbapp, of_version_3, saves):
    def holders():
        files = [*of_version_3.glob("*/.wbapp*"), *data_folder().iterdir()]
        return [x for x in files if re.search(rb"palette|stand_in|\.\./", x.read_bytes())]

    assert len(holders()) == 4
    if saves:
        api.open(of_version_3, recursive=True).close()
    else:
        wbapp("estimate", of_version_3, "-r", "--edits")
    assert not holders()
