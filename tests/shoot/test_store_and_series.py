import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.estimators.test_methods import LINE, hill
from tests.files import CAMERA, DAYLIGHT, TUNGSTEN, photo, write_dng, write_image
from wbapp.colour.lights import angle, as_light
from wbapp.errors import UserError
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise
from wbapp.photos.photo import Facts
from wbapp.photos.read import open_source
from wbapp.rendering.edit import Edit
from wbapp.shoot.reading import Reading, Taste
from wbapp.shoot.series import find_groups, match_series, smooth_over_time
from wbapp.shoot.store import EditStore, Saved

KEPT = Saved(Edit(TUNGSTEN, 0.7, -12.0, 1.1), accepted=True, taken=5.0)


def reading(at, taken=0.0, camera="A", before=DAYLIGHT, width=2.0, **facts):
    described = Facts((1, 1), camera, taken, **facts)
    return Reading(
        Path("a"),
        described,
        CAMERA,
        before,
        False,
        summarise(LINE, hill(at, width), Calibration(2)),
    )


def test_edits_follow_a_moved_photo_but_not_a_copy(tmp_path):
    source = write_image(tmp_path / "card/a.jpg")
    EditStore().save({source: KEPT})
    copy = Path(shutil.copy(source, tmp_path))
    assert EditStore().load([source, copy]) == {source: KEPT}
    source.unlink()
    assert EditStore().load([copy]) == {copy: KEPT}


def test_an_edit_is_not_given_to_another_photo_under_the_same_name(tmp_path):
    EditStore().save({write_image(tmp_path / "a.jpg"): KEPT})
    (saved,) = EditStore().load([write_image(tmp_path / "a.jpg", photo("coffee"))]).values()
    assert saved.fits(Facts((1, 1), taken=5.0))
    assert not saved.fits(Facts((1, 1), taken=6.0))


def test_format_1_opens(tmp_path):
    source = write_image(tmp_path / "a.jpg")
    with closing(sqlite3.connect(tmp_path / "edits")) as database, database:
        database.execute("PRAGMA user_version = 1")
        database.execute("CREATE TABLE edits (path, content, taken, edit, accepted)")
        database.execute("CREATE TABLE tastes (folder, taste)")
        taste = '{"strength": 0.5, "warmth": 9.0, "apply_gamma": false}'
        database.execute("INSERT INTO tastes VALUES (?, ?)", (bytes(tmp_path.resolve()), taste))
        edit = '{"light": [0.5, 1.0, 0.7], "strength": 0.8, "warmth": 5.0, "gamma": 1.0}'
        database.execute(
            "INSERT INTO edits VALUES (?, '', 5.0, ?, 1)", (bytes(source.resolve()), edit)
        )
    assert EditStore(tmp_path / "edits").load([source])[source].edit == Edit((0.5, 1, 0.7), 0.8, 5)
    assert EditStore(tmp_path / "edits").load_tastes([source]) == {source: Taste(0.5, 9)}


@pytest.mark.parametrize("damage", ["junk", "cut", "row", "newer"])
def test_a_store_that_cannot_be_used_is_reported_and_left_alone(wbapp, tmp_path, damage):
    source, store = write_image(tmp_path / "a.jpg"), EditStore()
    store.save({source: KEPT})
    statements = {
        "row": "UPDATE edits SET edit = '{\"light\": 1}'",
        "newer": "PRAGMA user_version = 9",
    }
    if damage in statements:
        with closing(sqlite3.connect(store.path)) as database, database:
            database.execute(statements[damage])
    else:
        store.path.write_bytes(
            b"junk" * 999 if damage == "junk" else store.path.read_bytes()[:5000]
        )
    content = store.path.read_bytes()
    ran = wbapp("correct", source, "--edits", "--out", tmp_path / "out")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
    assert ("newer" if damage == "newer" else "damaged") in ran.err
    if damage != "row":
        with pytest.raises(UserError):
            store.save({source: Saved()})
    assert store.path.read_bytes() == content


def test_a_balance_set_in_the_camera_is_kept_if_plausible_and_else_flagged():
    near = as_light(LINE[11])
    automatic, kept = reading(10, before=near), reading(10, before=near, balance_was_set=True)
    wrong = reading(10, before=TUNGSTEN, balance_was_set=True)
    assert [Taste().edit(each).light for each in (automatic, kept, wrong)] == [
        automatic.estimate.light, near, wrong.estimate.light,
    ]  # fmt: skip
    assert kept.doubt < 1 <= wrong.doubt


def test_the_manual_flag_is_read_from_the_file(tmp_path):
    for mode in (0, 1):
        (exif := Image.Exif())[0x8769] = {0xA403: mode}
        assert open_source(write_image(tmp_path / "a.jpg", exif=exif)).facts.balance_was_set == mode
    assert not open_source(write_dng(tmp_path / "a.dng")).facts.balance_was_set


def test_a_pause_another_camera_or_another_light_starts_a_new_group():
    shoot = [
        reading(10, 0), reading(10, 1, "B"), reading(11, 5), reading(9, 9),
        reading(24, 12), reading(25, 15), reading(24, 5000),
    ]  # fmt: skip
    groups = [[shoot.index(each) for each in group] for group in find_groups(shoot[::-1])]
    assert groups == [[0, 2, 3], [4, 5], [6], [1]]


def test_a_sure_photo_settles_its_unsure_neighbour():
    sure, unsure = match_series([reading(10, width=1.2), reading(12, 1, width=4)])
    assert sure.estimate.light == unsure.estimate.light
    assert angle(unsure.estimate.light, LINE[10]) < angle(unsure.estimate.light, LINE[12])


def test_smoothing_removes_flicker_and_keeps_the_trend():
    trend = np.linspace(8, 20, 60)
    noisy = trend + np.random.default_rng(0).normal(0, 1, 60)
    frames = [reading(at, index) for index, at in enumerate(noisy)]
    before, after = (
        [each.estimate.light for each in own] for own in (frames, smooth_over_time(frames, 15))
    )
    assert angle(after[1:], after[:-1]).mean() < angle(before[1:], before[:-1]).mean() / 4
    assert angle(after, [reading(at).estimate.light for at in trend]).mean() < 0.6
