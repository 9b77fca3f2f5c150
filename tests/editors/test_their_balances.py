"""Whose balance holds: the one set in an editor, or the one set here."""

import shutil
import sqlite3
import struct
import time
from contextlib import closing

import numpy as np
import pytest

import wbapp as api
from tests.editors.programs import gains
from tests.editors.test_merging import find, history, step, xmp
from tests.files import CAMERA, digests, fix, write_dng
from tests.shoot.test_scene_commands import write_choice
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.lights import angle
from wbapp.colour.spaces import D50, D65, SRGB_TO_XYZ, adaptation
from wbapp.colour.temperature import light_to_temperature
from wbapp.delivery.handoff import HandOff
from wbapp.delivery.job import jobs_for
from wbapp.editors.darktable.modules import mixer
from wbapp.editors.lightroom.sidecar import CRS
from wbapp.metadata.xmp import Xmp
from wbapp.shoot import changes
from wbapp.workers.batch import Batch


def written(photo, name="Temperature"):
    value = float(*find(photo.with_suffix(".xmp").read_bytes(), f"//@crs:{name}"))
    return round(value, -1) if name == "Temperature" else value


def set_in_lightroom(photo, **settings):
    """Change the sidecar in place, so that the app's marks stay in it."""
    path = photo.with_suffix(".xmp")
    sidecar = Xmp(path.read_bytes() if path.exists() else xmp('crs:WhiteBalance="Custom"'))
    for name, value in settings.items():
        sidecar[CRS + name] = value
    time.sleep(0.02)  # A file system's clock is coarse.
    path.write_bytes(sidecar.to_bytes())


def shown(path, at=None):
    with api.open(at or path) as shoot:
        return round(light_to_temperature(shoot[path].applied, CAMERA)[0], -1)


@pytest.mark.parametrize("options", [[], ["--no-edits"], ["--warmth", 20]])
def test_a_second_hand_off_leaves_it_unless_told(wbapp, tmp_path, hall, options):
    command = "sidecar", tmp_path, "--for", "lightroom", *options
    wbapp(*command)
    ours = written(hall[0])
    set_in_lightroom(hall[0], Temperature=4320)
    theirs = hall[0].with_suffix(".xmp").read_bytes()
    assert "--overwrite replaces" in wbapp(*command).err
    assert hall[0].with_suffix(".xmp").read_bytes() == theirs
    assert (written(hall[1]) > 4000) == ("--no-edits" not in options)
    wbapp(*command, "--overwrite")
    assert written(hall[0]) == ours and written(hall[1]) < 3500
    assert (tmp_path / "0.xmp.bak").read_bytes() == theirs


def test_it_is_shown_as_theirs_and_leads_a_photo_alone_and_once_culled(wbapp, tmp_path, hall):
    set_in_lightroom(hall[0], Temperature=4320)
    alone = wbapp("estimate", hall[1], "--edits", "--json").objects[0]["applied"]
    assert "As you set it in Lightroom" in wbapp("estimate", hall[0], "--edits").out
    assert not list(tmp_path.glob(".wbapp*"))
    with api.open(tmp_path) as shoot:
        assert "follows your fix" in shoot[hall[1]].verdict
        assert angle(shoot[hall[1]].applied, alone) < 0.01
    hall[0].unlink()
    assert shown(hall[1], tmp_path) == pytest.approx(light_to_temperature(alone, CAMERA)[0], abs=60)


def test_a_preset_is_a_choice_and_a_half_written_sidecar_takes_none_back(hall):
    set_in_lightroom(hall[0], WhiteBalance=" Cloudy\n")
    assert shown(hall[0]) == 6500
    hall[0].with_suffix(".xmp").write_text("<x:xmpmeta")
    assert shown(hall[0]) == 6500


def test_the_later_choice_holds_and_a_rating_is_none(wbapp, tmp_path, hall):
    command, photo = ("sidecar", tmp_path, "--for", "lightroom"), hall[0]
    set_in_lightroom(photo, Temperature=4320)
    fix(photo, light_of(3500))
    set_in_lightroom(photo, Clarity2012=10)
    wbapp(*command)
    assert (shown(photo), written(photo), written(photo, "Clarity2012")) == (3500, 3500, 10)
    for kelvin in (4320, 3500):  # Back to the first choice, and then that undone.
        set_in_lightroom(photo, Temperature=kelvin)
        wbapp(*command)
        assert (shown(photo), written(photo)) == (kelvin, kelvin)


def test_an_open_shoot_notices_a_choice_and_undo_returns_to_it(tmp_path, hall):
    with api.open(tmp_path) as shoot:
        entry, follower = shoot[hall[0]], shoot[hall[1]]
        estimate = follower.applied
        shoot.make(changes.adjust(shoot.entries, own=False, warmth=15))
        set_in_lightroom(hall[0], Temperature=4320, Tint=4)
        shoot.refresh(entry)
        assert angle(entry.applied, light_of(4320)) < 0.01 and follower.result.is_led
        shoot.make(changes.set_light([entry], light_of(3500), entry.analysis))
        shoot.undo()
    assert shown(hall[0]) == 4320
    set_in_lightroom(hall[0], WhiteBalance="As Shot")
    with api.open(tmp_path) as shoot:
        assert angle(shoot[hall[1]].edit.light, estimate) < 0.01


def test_a_choice_made_while_the_app_is_at_work_is_not_overwritten(tmp_path, hall):
    fix(hall[0], light_of(3500))
    with api.open(tmp_path) as shoot, Batch(1) as batch:
        hand_off = HandOff("lightroom", jobs_for(shoot)[0], [], shoot.hand_off_log())
        set_in_lightroom(hall[0], Temperature=4320)
        list(hand_off.run(batch))
    assert written(hall[0]) == 4320


def test_one_editors_choice_goes_to_another_but_not_over_its_own(wbapp, tmp_path, hall):
    set_in_lightroom(hall[0], Temperature=4320)
    for photo in hall[:2]:
        write_choice(photo, light_of(3900), "darktable")
    wbapp("sidecar", tmp_path, "--for", "lightroom")
    assert [written(photo) for photo in hall[:2]] == [4320, 3900]


def test_exposure_is_written_once_and_theirs_stays(wbapp, tmp_path, hall):
    def hand_off(*options):
        ran = wbapp("sidecar", tmp_path, "--for", "lightroom", *options)
        return [written(photo, "Exposure2012") for photo in hall], ran.out

    set_in_lightroom(hall[0], Temperature=4320)
    set_in_lightroom(hall[1], Exposure2012="-0.30")
    found, said = hand_off("--exposure", 0.5)
    assert found == [0.5, -0.3, 0.5] and "exposure that you set in your editor stays" in said
    with api.open(tmp_path) as shoot:
        shoot.make(changes.adjust([shoot[hall[1]]], exposure=1.0))
    assert hand_off()[0] == [0, 1, 0]
    set_in_lightroom(hall[1], Exposure2012="+1.20")
    assert hand_off()[0] == [0, 1.2, 0] and written(hall[0]) == 4320


def test_darktables_untouched_default_is_no_choice_and_a_change_to_it_is(wbapp, tmp_path):
    def with_calibration(light):
        white = adaptation(D65, D50) @ SRGB_TO_XYZ @ CAMERA.to_srgb @ light
        params = bytearray(mixer(np.eye(3)))
        struct.pack_into("<4i2f", params, 120, 2, 2, 4, 1, *white[:2] / white.sum())
        return params.hex()

    path = write_dng(tmp_path / "a.dng", as_shot=light_of(3200))
    as_shot_to_reference = step(0, "temperature", gains(light_of(3200)) + "04000000")
    steps = [as_shot_to_reference, step(1, "channelmixerrgb", with_calibration(light_of(3240)))]
    (tmp_path / "a.dng.xmp").write_bytes(history(2, *steps))
    with api.open(path) as shoot:
        assert not shoot[path].decision.fix
    steps.append(step(2, "flip", "ffffffff"))
    unknown = write_dng(tmp_path / "b.dng", as_shot=light_of(3200), stated=False)
    (tmp_path / "b.dng.xmp").write_bytes(history(3, *steps))
    assert "1 sidecar written" in wbapp("sidecar", unknown, "--for", "darktable").err
    steps.append(step(3, "channelmixerrgb", with_calibration(light_of(3300))))
    for name in ("a.dng.xmp", "b.dng.xmp"):
        (tmp_path / name).write_bytes(history(4, *steps))
    assert shown(path) == 3300
    assert "2 left as you set them" in wbapp("sidecar", tmp_path, "--for", "darktable").err


@pytest.fixture
def archive(tmp_path):
    frames = (view("motorcycle", index % 9)[::3, ::3] for index in range(16))
    folder = tmp_path / "Zoë's photos/day"
    return [
        shoot_frame(folder / f"P{i:02}.nef", frame, 3000 + 99 * i, 4000 * i)
        for i, frame in enumerate(frames)
    ]


def test_a_look_is_learned_from_darktables_duplicates(wbapp, tmp_path, archive):
    for index, photo in enumerate(archive):
        write_choice(photo, light_of(3400 + 120 * index), "darktable")
        photo.with_name(f"{photo.name}.xmp").rename(photo.with_name(f"{photo.stem}_01.nef.xmp"))
    assert "16 from your editor" in wbapp("learn", archive[0].parent, "--out", tmp_path / "a").out


def write_catalogue(path, rows):
    """Each row is a root folder, a photo's name, its develop settings, and its master's number."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE AgLibraryRootFolder (id_local, absolutePath, relativePathFromCatalog);
            CREATE TABLE AgLibraryFolder (id_local, rootFolder, pathFromRoot);
            CREATE TABLE AgLibraryFile (id_local, folder, baseName, extension);
            CREATE TABLE Adobe_images (id_local, rootFile, captureTime, masterImage);
            CREATE TABLE Adobe_imageDevelopSettings (image, text);
        """)
        for key, (root, name, text, master) in enumerate(rows, 1):
            tables = {
                "AgLibraryRootFolder": (key, "D:/Elsewhere/", root),
                "AgLibraryFolder": (key, key, "day/"),
                "AgLibraryFile": (key, key, name, "nef"),
                "Adobe_images": (key, key, f"2020-06-{key:02}", master),
                "Adobe_imageDevelopSettings": (key, text),
            }
            for table, row in tables.items():
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
    return path


def develop_settings(kelvin, mode="Custom"):
    return (
        's = { CameraProfile = "A } \\" Temperature = 9", CustomTemperature = 9000,\n'
        "Look = { Parameters = { Temperature = 20000 } },\n"
        f'Temperature = {kelvin},\nTint = 4,\nWhiteBalance = "{mode}" }}\n'
    )


def test_a_look_is_learned_from_a_catalogue_as_from_sidecars(wbapp, tmp_path, archive):
    root, kelvins = "Zoë's photos/", [3400 + 120 * index for index in range(16)]
    rows = [
        (root, x.stem, develop_settings(k), None) for x, k in zip(archive, kelvins, strict=True)
    ]
    rows += [
        (root, "P00", develop_settings(9000), 1),
        ("gone/", "P00", develop_settings(9000), None),
    ]
    shutil.copy(archive[0], archive[0].with_name("untouched.nef"))
    rows.append((root, "untouched", develop_settings(5500, "As Shot"), None))
    catalogue = write_catalogue(tmp_path / "Mine.lrcat", rows)
    before = digests(tmp_path)
    ran = wbapp("learn", catalogue, "--out", tmp_path / "a.look", "--name", "Mine")
    assert "16 from your editor" in ran.out and "1 photo that you balanced cannot be" in ran.err
    assert digests(tmp_path).keys() - before.keys() == {"a.look"}
    assert digests(tmp_path).items() >= before.items()
    archive[0].with_name("untouched.nef").unlink()
    for photo, kelvin in zip(archive, kelvins, strict=True):
        set_in_lightroom(photo, Temperature=kelvin, Tint=4)
    wbapp("learn", archive[0].parent, "--out", tmp_path / "b.look", "--name", "Mine")
    assert (tmp_path / "a.look").read_text() == (tmp_path / "b.look").read_text()

    catalogue.write_text("Not a database.")
    assert "not a Lightroom Classic catalogue" in wbapp("learn", catalogue, "--out", "c").err
