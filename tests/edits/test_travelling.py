"""Edits stay with their photos, wherever those go."""

import os
import shutil
import time

import numpy as np
import pytest
import tifffile

import wbapp as api
from tests.files import (
    SAMPLES,
    TUNGSTEN,
    chart,
    digests,
    exiftool,
    fix,
    fixed_light,
    needs_links,
    needs_samples,
    photo,
    rate,
    set_exif,
    write_dng,
    write_image,
)
from tests.shoot.test_mixed import write_mixed
from wbapp.colour.lights import CameraLight
from wbapp.decoding.identity import identify
from wbapp.edits.fallback import data_folder
from wbapp.photos.masks import OwnMask
from wbapp.resolving.decision import Origin
from wbapp.shoot import changes

WARM, COOL, GREEN = (1.3, 1, 0.7), (0.8, 1, 1.2), (0.8, 1, 0.8)


def moved(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(to)


def copied(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    time.sleep(0.02)  # A file system's clock is coarse.
    shutil.copy2(path, to)
    time.sleep(0.02)
    return to


def on_another_computer():
    shutil.rmtree(data_folder())


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.avif", "a.dng"])
def test_an_edit_follows_its_photo_through_new_metadata_a_move_and_a_new_name(tmp_path, name):
    options = {"compression": "jpeg"} if name.endswith("tif") else {}
    source = tmp_path / "card" / name
    write_dng(source) if name.endswith("dng") else write_image(source, **options)
    fix(source, WARM)
    size = source.stat().st_size
    exiftool("-AllDates=2020:01:01 10:00:00", "-XMP:Rating=4", "-Artist=Somebody", source)
    assert source.stat().st_size != size
    assert fixed_light(moved(source, tmp_path / f"wedding/1{source.suffix}")) == WARM


@needs_samples
def test_real_files_keep_their_identity_through_new_metadata_and_none_shares_one(tmp_path):
    sources = [*SAMPLES.glob("raw/*"), *SAMPLES.glob("rendered/*")]
    paths = [
        shutil.copyfile(each, tmp_path / each.name) for each in sources if each.suffix != ".kdc"
    ]
    before = [identify(path) for path in paths]
    exiftool("-AllDates+=1", "-XMP:Rating=4", "-Artist=Somebody", "-trailer:all=", *paths)
    after = [identify(path) for path in paths]
    assert [each.picture for each in after] == [each.picture for each in before]
    assert not {each.file for each in after} & {each.file for each in before}
    assert len({each.picture for each in after}) == len(paths)


@pytest.mark.parametrize("ground", ["white", "textured"])
def test_two_large_tiffs_that_differ_in_one_spot_are_two_photos(wbapp, tmp_path, ground):
    for folder, subject in (("1", "coffee"), ("2", "rocket")):
        random = np.random.default_rng(0)
        pixels = random.integers(255 if ground == "white" else 0, 256, (900, 900, 3), np.uint8)
        pixels[410:490, 300:420] = photo(subject, (120, 80))
        (tmp_path / folder).mkdir()
        tifffile.imwrite(tmp_path / folder / "a.tif", pixels)
        os.utime(tmp_path / folder / "a.tif", (5, 5))
        if folder == "1":
            fix(tmp_path / "1/a.tif", WARM)
        wbapp("correct", tmp_path / folder, "--out", tmp_path / "out", "--overwrite")
    assert fixed_light(tmp_path / "2/a.tif") is None
    assert len(set(digests(tmp_path / "out").values())) == 2


@pytest.mark.parametrize("length", range(0, 400, 37))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.avif", "a.dng"])
def test_a_file_that_is_cut_or_garbled_still_has_an_identity(tmp_path, name, length):
    path = (write_dng if name.endswith("dng") else write_image)(tmp_path / name)
    content, whole = path.read_bytes(), identify(path)
    for spoiled in (content[:length], content[:length] + b"\xff" * 9 + content[length + 9 :]):
        path.write_bytes(spoiled)
        assert identify(path).signature != whole.signature


def test_a_newcomer_of_the_same_name_neither_gets_the_edit_nor_erases_it(tmp_path):
    taken = "2020:01:01 10:00:00"  # Two frames of a burst.
    fix(path := write_dng(tmp_path / "a.dng", taken=taken), WARM)
    first = path.rename(tmp_path / "b.dng")
    write_dng(path, chart(), taken=taken)
    assert fixed_light(path) is None
    fix(path, COOL)
    assert (fixed_light(first), fixed_light(path)) == (WARM, COOL)


@pytest.mark.parametrize("meanwhile", [lambda path: path, rate], ids=["as it is", "rated"])
def test_a_photo_that_moves_back_keeps_its_newest_edit(tmp_path, meanwhile):
    fix(home := write_image(tmp_path / "a.jpg"), WARM)
    fix(away := moved(home, tmp_path / "away/b.jpg"), COOL)
    assert fixed_light(meanwhile(away).rename(home)) == COOL


def test_a_copy_starts_with_the_edits_that_its_source_had_and_is_edited_apart(tmp_path):
    fix(source := write_image(tmp_path / "1/a.jpg"), WARM)
    copy = copied(source, tmp_path / "2/a.jpg")
    fix(source, GREEN)
    assert fixed_light(copy) == WARM
    fix(copy, COOL)
    assert (fixed_light(source), fixed_light(copy)) == (GREEN, COOL)


@pytest.mark.parametrize("was_opened", [False, True])
@pytest.mark.parametrize("copy_stays", [False, True])
def test_editing_a_copy_leaves_its_untouched_original_alone(tmp_path, was_opened, copy_stays):
    original = write_image(tmp_path / "1/a.jpg")
    assert not was_opened or fixed_light(original) is None
    fix(copy := copied(original, tmp_path / "2/a.jpg"), WARM)
    if not copy_stays:
        copy.unlink()
    assert fixed_light(rate(original) if was_opened else original) is None
    assert os.listdir(original.parent) == ["a.jpg"]


@pytest.mark.parametrize("has_journal", [True, False])
def test_editing_a_copy_while_the_original_is_unplugged_costs_nothing(tmp_path, has_journal):
    fix(original := write_image(tmp_path / "drive/a.jpg"), WARM)
    copy = copied(original, tmp_path / "disk/a.jpg")
    for journal in () if has_journal else original.parent.glob(".*"):
        journal.unlink()
    away = original.parent.rename(tmp_path / "away")
    assert fixed_light(copy) == WARM
    fix(copy, COOL)
    away.rename(original.parent)
    assert (fixed_light(original), fixed_light(copy)) == (WARM, COOL)


@pytest.mark.parametrize("how", ["renamed", "swapped", "taken to another computer"])
def test_differently_edited_copies_stay_apart(tmp_path, how):
    fix(first := write_image(tmp_path / "old/1/a.jpg"), WARM)
    shutil.copytree(first.parent, tmp_path / "old/2")
    fix(tmp_path / "old/2/a.jpg", COOL)
    with api.open(copied(first, tmp_path / "old/3/a.jpg")) as shoot:
        shoot.make(changes.reset(shoot.entries))
    root, wanted = tmp_path / "old", [WARM, COOL, None]
    if how == "renamed":
        root = root.rename(tmp_path / "new")
    elif how == "swapped":
        for old, new in ("1x", "21", "x2"):
            (root / old).rename(root / new)
        wanted = [COOL, WARM, None]
    else:
        root = shutil.copytree(root, tmp_path / "new")
        on_another_computer()
    assert [fixed_light(root / folder / "a.jpg") for folder in "123"] == wanted


def test_copies_in_one_folder_stay_apart_on_another_computer(tmp_path):
    first = write_image(tmp_path / "in/a.jpg")
    shutil.copy(first, tmp_path / "in/b.jpg")
    with api.open(first.parent) as shoot:
        shoot.make(changes.adjust([shoot[first]], strength=0.5))
    folder = shutil.copytree(first.parent, tmp_path / "copied")
    on_another_computer()
    with api.open(folder) as shoot:
        assert [entry.edit.strength for entry in shoot] == [0.5, 1]


def test_a_photo_renamed_before_it_goes_to_another_computer_keeps_its_edit(tmp_path):
    fix(source := write_image(tmp_path / "a.jpg"), WARM)
    on_another_computer()
    assert fixed_light(source.rename(tmp_path / "b.jpg")) == WARM


def test_a_copy_that_takes_its_originals_name_brings_its_own_edit(tmp_path):
    original = write_image(tmp_path / "a.jpg")
    fix(copy := copied(original, tmp_path / "a copy.jpg"), COOL)
    fix(original, WARM)
    assert fixed_light(copy.replace(original)) == COOL
    on_another_computer()
    assert fixed_light(original) == COOL


@needs_links
def test_a_link_to_a_photo_is_the_photo(tmp_path):
    source = write_image(tmp_path / "1/a.jpg")
    (link := tmp_path / "link.jpg").symlink_to(source)
    fix(link, WARM)
    assert fixed_light(source) == WARM


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_map_and_a_mask_turn_with_their_photo(wbapp, tmp_path, orientation):
    from wbapp.photos.photo import upright

    source, classes = write_mixed(tmp_path / "a.dng"), np.zeros((8, 8), np.uint8)
    classes[:2, :5] = 1
    mask = OwnMask.read(write_image(tmp_path / "masks/a.png", classes))
    with api.open(source) as shoot:
        shoot.make(changes.accept(shoot.entries))
        shoot.make(changes.set_mask(shoot.entries, mask))
        shoot.make(changes.set_method(shoot.entries, "classifier"))
        assert shoot.wait().entries[0].mixture
        before = api.correct(shoot.entries[0])
    with api.open(set_exif(source, {"Exif.Image.Orientation": orientation})) as shoot:
        after, kept = api.correct(shoot.entries[0]), shoot.entries[0].decision.mask
    assert np.abs(after.astype(int) - upright(before, orientation)).mean() < 0.5
    assert np.array_equal(kept.classes(orientation), upright(mask.classes(1), orientation))


@needs_samples
def test_a_heic_that_is_turned_says_so(wbapp, tmp_path):
    from wbapp.decoding.read import open_source
    from wbapp.photos.photo import reoriented

    source = shutil.copyfile(SAMPLES / "rendered/iphone_p3.heic", tmp_path / "a.heic")
    before = open_source(source)
    exiftool("-QuickTime:Rotation#=2", source)
    after = open_source(source)
    wanted = reoriented(before.thumbnail.pixels, before.facts.orientation, after.facts.orientation)
    assert before.facts.orientation != after.facts.orientation
    assert np.abs(after.thumbnail.pixels.astype(int) - wanted).mean() < 3


def test_a_fix_records_its_origin_the_estimate_and_the_camera(tmp_path):
    source = write_dng(tmp_path / "a.dng", model="Box")
    with api.open(source) as shoot:
        analysis = shoot[source].analysis
        shoot.make(changes.set_light(shoot.entries, TUNGSTEN, analysis, Origin.picked))
    with api.open(source) as shoot:
        found = shoot[source].decision.fix
    assert (found.origin, found.camera) == ("picked", "Box")
    assert found.overrode == analysis.estimate.light and isinstance(found.light, CameraLight)
