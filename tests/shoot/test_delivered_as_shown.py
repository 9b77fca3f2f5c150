"""What leaves is what the window shows, and only a change that can be seen is delivered again."""

import shutil

import numpy as np
import pytest

import wbapp as api
from tests.editors.test_merging import find, xmp
from tests.edits.test_travelling import WARM, on_another_computer
from tests.files import TUNGSTEN, chart, digests, fix, photo, read_image, write_dng, write_image
from tests.shoot.test_scene_commands import timed
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.chromaticity import UNSEEN, chromaticity_to_light, light_to_chromaticity
from wbapp.colour.lights import angle
from wbapp.delivery.exports import Destination, Export
from wbapp.delivery.handoff import HandOff
from wbapp.delivery.job import jobs_for
from wbapp.rendering.options import ExportOptions
from wbapp.shoot import changes, learning
from wbapp.workers import jobs
from wbapp.workers.batch import Batch
from wbapp.workers.decoder import Decoder

FIXED = light_of(4200)
EDITORS = "lightroom", "rawtherapee", "darktable"


@pytest.fixture
def scene(tmp_path):
    for index in range(4):
        shoot_frame(tmp_path / f"in/{index}.nef", view("astronaut", index), 3000, 10 * index)
    return tmp_path / "in"


def fix_first(folder, **options):
    """Return what each photo is shown with after that."""
    with api.open(folder, **options) as shoot:
        first = shoot.entries[0]
        shoot.make(changes.set_light([first], FIXED, first.analysis))
        return {entry.path: entry.applied for entry in shoot}


def applied(wbapp, *paths):
    return [each["applied"] for each in wbapp("estimate", *paths, "--edits", "--json").objects]


def test_a_follower_is_the_same_alone_as_with_its_folder(wbapp, scene):
    shown = fix_first(scene)
    assert angle(shown[scene / "2.nef"], FIXED) < 2
    assert applied(wbapp, scene / "2.nef") == [list(shown[scene / "2.nef"])]
    assert applied(wbapp, scene / "2.nef", "--method", "pca") == [
        applied(wbapp, scene, "--method", "pca")[2]
    ]
    with api.open(scene / "2.nef") as shoot:
        assert [(each.applied, each.scene) for each in shoot] == [(shown[scene / "2.nef"], 1)]


def test_a_photo_that_no_fix_can_reach_does_not_wait_for_its_folder(scene):
    fix_first(scene)
    later = shoot_frame(scene / "later.nef", view("coffee", 0), 5000, 400_000)
    with api.open(later) as shoot:
        assert shoot.scheduler.total == 1


def test_a_second_cameras_folder_follows_when_it_is_opened_alone(wbapp, scene, tmp_path):
    for index in range(2):
        frame = view("astronaut", 4 + index)
        shoot_frame(scene / f"second/{index}.nef", frame, 3000, 5 + 10 * index, "Two")
    shown = list(fix_first(scene, recursive=True).values())[-2:]
    moved = scene.rename(tmp_path / "moved")
    on_another_computer()
    assert angle(applied(wbapp, moved / "second"), shown).max() < 0.01


@pytest.mark.parametrize("renamed_first", [False, True])
def test_a_fix_still_leads_after_its_photo_is_culled_until_it_is_forgotten(scene, renamed_first):
    shown, leader = list(fix_first(scene).values())[1:], scene / "0.nef"
    if renamed_first:
        leader = leader.rename(scene / "00.nef")
        api.open(scene).close()
    leader.unlink()
    on_another_computer()
    with api.open(scene) as shoot:
        assert angle([each.applied for each in shoot], shown).max() < 0.3
        assert len(shoot.culled) == 1 and len(shoot.scenes[0]) == 3
        shoot.make(changes.forget_fixes(shoot.culled))
        assert angle([each.applied for each in shoot], shown).min() > 5
        shoot.undo()
        assert angle([each.applied for each in shoot], shown).max() < 0.3


def test_a_fix_that_is_reset_under_a_new_name_leads_no_more(scene):
    fix_first(scene)
    with api.open((scene / "0.nef").rename(scene / "00.nef")) as shoot:
        shoot.make(changes.reset(shoot.entries))
    (scene / "00.nef").unlink()
    with api.open(scene) as shoot:
        assert not shoot.culled and not any(each.result.is_led for each in shoot)


def test_a_culled_jpegs_fix_still_leads_the_frames_like_it(tmp_path):
    for index in range(3):
        timed(write_image(tmp_path / f"{index}.jpg", photo("motorcycle")[index:]), index)
    with api.open(tmp_path) as shoot:
        first = shoot.entries[0]
        shoot.make(changes.set_light([first], first.applied.like(WARM), first.analysis))
        shown = [each.applied for each in shoot.entries[1:]]
    first.path.unlink()
    with api.open(tmp_path) as shoot:
        assert (
            angle([each.applied for each in shoot], shown).max() < 0.3 < angle(shown[0], (1, 1, 1))
        )


def test_the_readmes_commands_carry_the_windows_fixes(wbapp, scene):
    fix_first(scene)
    wbapp("sidecar", scene, "--for", "lightroom", "--edits")
    handed = digests(scene)
    assert "4 up to date" in wbapp("sidecar", scene, "--for", "lightroom").err
    assert digests(scene) == handed and int(
        *find((scene / "0.xmp").read_bytes(), "//@crs:Temperature")
    ) == pytest.approx(4200, abs=5)
    assert "4 sidecars written" in wbapp("sidecar", scene, "--for", "lightroom", "--no-edits").err


def test_splitting_a_scene_outdates_what_it_moves(wbapp, tmp_path):
    for index in range(4):
        shoot_frame(tmp_path / f"in/{index}.dng", view("astronaut", index), 3000, 10 * index)
    folder, out = tmp_path / "in", tmp_path / "out"
    commands = ("correct", folder, "--out", out), ("sidecar", folder, "--for", "lightroom")
    fix_first(folder)
    for command in commands:
        wbapp(*command)
    with api.open(folder) as shoot:
        shoot.make(changes.split_scene(shoot.scenes[0], shoot.entries[2]))
    assert "Kept 2 earlier exports" in wbapp(*commands[0]).err
    assert "2 balanced DNGs, 2 up to date" in wbapp(*commands[1]).err


@pytest.mark.parametrize(
    "private",
    [
        'xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="52,13.7N"',
        'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:City="Harbour"',
        'xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" ext:PersonInImage="A guest"',
    ],
    ids=["position", "city", "name"],
)
def test_taking_anything_out_of_a_sidecar_outdates_the_export(wbapp, tmp_path, private):
    source = write_dng(tmp_path / "a.nef")
    command = "correct", source, "--out", tmp_path / "out", "--method", "as-shot"
    saved_at = 'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:MetadataDate="{}" '.format
    (sidecar := tmp_path / "a.xmp").write_bytes(xmp(saved_at(2020) + private))
    wbapp(*command)
    sidecar.write_bytes(xmp(saved_at(2021) + private))
    wbapp("sidecar", source, "--for", "lightroom")
    assert "1 up to date" in wbapp(*command).err
    sidecar.write_bytes(xmp(saved_at(2021)))
    assert "Kept 1 earlier export" in wbapp(*command).err


@pytest.mark.parametrize("editor", ["lightroom", "darktable"])
def test_the_copy_of_a_jpeg_that_is_reset_is_brought_up_to_date(wbapp, tmp_path, editor):
    fix(source := write_image(tmp_path / "a.jpg", photo("motorcycle")), WARM)
    wbapp("sidecar", source, "--for", "lightroom")
    with api.open(source) as shoot:
        shoot.make(
            changes.set_own_lights("As shot", {shoot[source]: shoot[source].analysis.before})
        )
    assert "brought up to date" in wbapp("sidecar", source, "--for", editor).out
    assert np.abs(read_image(tmp_path / "balanced/a.tif") / 257 - read_image(source)).max() < 1
    assert "a.tif" not in wbapp("sidecar", source, "--for", editor).out


def test_a_card_that_is_used_again_replaces_no_other_photos_copy_or_export(wbapp, tmp_path):
    card, out = tmp_path / "card/IMG_0001.dng", tmp_path / "out"
    commands = (
        ("sidecar", card, "--for", "lightroom", "--copies", out),
        ("correct", card, "--out", out, "--overwrite"),
    )
    delivered = {}
    for frame in (view("coffee", 0), chart()):
        write_dng(card, frame, TUNGSTEN)
        assert [wbapp(*command).code for command in commands] == [0, 0]
        assert digests(out).items() > delivered.items()
        delivered = digests(out)
    assert len(delivered) == 4


@pytest.mark.parametrize("editor", EDITORS)
def test_adding_a_photo_rewrites_no_other_sidecar_and_export(wbapp, scene, tmp_path, editor):
    commands = ("sidecar", scene, "--for", editor), ("correct", scene, "--out", tmp_path / "out")
    for command in commands:
        wbapp(*command)
    before, handed = applied(wbapp, scene), digests(scene)
    shoot_frame(scene / "4.nef", view("astronaut", 4), 3000, 40)
    assert 0.005 < angle(applied(wbapp, scene)[:4], before).max() < 0.3
    assert all("4 up to date" in wbapp(*command).err for command in commands)
    del handed[".wbapp-edits.jsonl"]
    assert digests(scene).items() > handed.items()


def test_the_smallest_fix_is_delivered(wbapp, scene, tmp_path):
    source = scene / "0.nef"
    commands = ("sidecar", source, "--for", "darktable"), ("correct", source, "--out", tmp_path)
    for kelvin in (4200, 4210):
        fix(source, light_of(kelvin))
        assert not any("up to date" in wbapp(*command).err for command in commands)


@pytest.mark.parametrize("towards", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_change_that_is_not_delivered_cannot_be_seen(tmp_path, towards):
    from skimage.color import deltaE_ciede2000

    from tests.files import CAMERA, lab, middle

    source = write_dng(tmp_path / "a.dng", chart(), TUNGSTEN)
    step = np.multiply(towards, UNSEEN)
    moved = chromaticity_to_light(light_to_chromaticity(TUNGSTEN, CAMERA) + step, CAMERA)
    greys = (lab(middle(api.correct(source, light=each, bits=16))) for each in (TUNGSTEN, moved))
    assert 0.6 < deltaE_ciede2000(*greys).mean() < 1


@pytest.mark.parametrize("way", ["export", "hand-off"])
def test_a_file_that_is_replaced_after_it_was_shown_is_not_delivered(tmp_path, way):
    source = write_dng(tmp_path / "a.dng", light=TUNGSTEN)
    with api.open(source) as shoot, Batch(1) as batch:
        ready, photos = jobs_for(shoot)[0], [shoot.entries[0].source]
        to = Destination(tmp_path, ExportOptions())
        hand_off = HandOff("darktable", ready, photos, shoot.hand_off_log())
        delivery = Export(ready, photos, to) if way == "export" else hand_off
        write_dng(source, chart())
        (outcome,) = delivery.run(batch)
    assert "it changed" in str(outcome.error) and list(digests(tmp_path)) == ["a.dng"]


def test_a_file_that_is_replaced_while_it_is_read_lends_no_estimate(wbapp, tmp_path, monkeypatch):
    first, call = write_dng(tmp_path / "a.dng", light=TUNGSTEN), Decoder.call
    backup = shutil.copy2(first, tmp_path / "backup.dng")

    def replace_then_call(decoder, function, *arguments):
        if function is jobs.overview:
            write_dng(first)
        return call(decoder, function, *arguments)

    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(Decoder, "call", replace_then_call)
        assert "it changed" in wbapp("estimate", first).err
    assert angle(wbapp("estimate", backup, "--json").objects[0]["light"], TUNGSTEN) < 4


def test_exposure_is_no_choice_of_balance(tmp_path):
    grey = write_image(tmp_path / "a.jpg", photo()[..., :1].repeat(3, 2))
    raw = write_dng(tmp_path / "b.dng")
    with api.open(tmp_path) as shoot:
        shoot.make(changes.adjust(shoot.entries, own=False, warmth=20))
        shoot.make(changes.adjust(shoot.entries, exposure=0.1))
        assert shoot[grey].applied == (1, 1, 1) and shoot[raw].edit.warmth == 20
        assert [each.chosen for each in learning.candidates(shoot)] == [None]
        assert shoot.widened([]) == shoot.entries and shoot.widened([], tone=True) == []
        shoot.make(changes.set_light([shoot[raw]], TUNGSTEN, shoot[raw].analysis))
        shoot.make(changes.reset_balance([shoot[raw]]))
        assert (shoot[raw].decision.fix, shoot[raw].edit.exposure) == (None, 0.1)
