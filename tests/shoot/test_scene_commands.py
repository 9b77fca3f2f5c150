"""Scenes, matching, charts and looks, through the commands and real files."""

import json
import struct
from pathlib import Path

import exiv2
import numpy as np
import pytest
from skimage.color import deltaE_ciede2000

import wbapp as api
from tests.editors.test_merging import FACTS, history, step, xmp
from tests.files import (
    CAMERA,
    SAMPLES,
    chroma,
    digests,
    fix,
    fixed_light,
    lab,
    middle,
    needs_samples,
    photo,
    read_image,
    set_exif,
    write_image,
)
from tests.wedding import clock, light_of, shoot_frame, view, with_chart, write_wedding
from wbapp.colour.lights import angle
from wbapp.colour.spaces import D50, D65, SRGB_TO_XYZ, adaptation, linear_to_srgb, srgb_to_linear
from wbapp.colour.temperature import light_to_mired, light_to_temperature, shift_mired
from wbapp.decoding.read import open_source
from wbapp.editors.balance import Balance
from wbapp.editors.rawtherapee import sidecar as rawtherapee
from wbapp.resolving.look import MOOD
from wbapp.shoot import changes


def difference(first, second):
    return deltaE_ciede2000(lab(first), lab(second)).mean()


def with_cast(pixels, gains):
    linear = (srgb_to_linear(pixels / 255) * gains).clip(0, 1)
    return (linear_to_srgb(linear) * 255).round().astype(np.uint8)


def timed(path, seconds):
    return set_exif(
        path, {"Exif.Photo.DateTimeOriginal": clock(seconds), "Exif.Image.Model": "One"}
    )


@pytest.mark.parametrize(("slow_by", "count"), [(0, 3), (8 * 3600, 6)])
def test_estimate_gives_each_photos_scene(wbapp, tmp_path, slow_by, count):
    found = wbapp("estimate", write_wedding(tmp_path, 2, slow_by), "--json").objects
    places = {}
    for each in found:
        places.setdefault(each["scene"], set()).add(each["file"].split("_")[-2])
    assert len(places) == count and all(len(names) == 1 for names in places.values())


def test_a_series_leaves_unrelated_pictures_apart(wbapp, tmp_path):
    for name, gains in (("chelsea", 1), ("motorcycle", (1.2, 1, 0.6)), ("astronaut", 1)):
        write_image(tmp_path / f"{name}.jpg", with_cast(photo(name), gains))
    alone, asked = (
        wbapp("estimate", tmp_path, "--json", *more).objects for more in ([], ["--series"])
    )
    assert asked == alone


@pytest.mark.parametrize("framing", [np.s_[:], np.s_[20:, 50:]], ids=["same frame", "reframed"])
def test_matching_jpegs_gives_the_same_surfaces_and_not_the_same_correction(
    wbapp, tmp_path, framing
):
    right, cast = photo("motorcycle"), (0.65, 1, 1.5)
    fix(blue := write_image(tmp_path / "blue.jpg", with_cast(right, cast)), cast)
    good = write_image(tmp_path / "good.jpg", right[framing])
    warm = write_image(tmp_path / "warm.jpg", with_cast(right[framing], (1.25, 1, 0.65)))
    wbapp("correct", good, warm, "--match", blue, "--edits", "--out", tmp_path / "out")
    for name in ("good.jpg", "warm.jpg"):
        assert difference(read_image(tmp_path / "out" / name), right[framing]) < 4.5


def test_a_good_jpeg_does_not_follow_a_fix_that_it_does_not_need(tmp_path):
    right, cast = photo("motorcycle"), (0.75, 1, 1.3)
    frames = with_cast(right, cast), right, with_cast(right, cast)[4:, 6:]
    for index, pixels in enumerate(frames):
        timed(write_image(tmp_path / f"{index}.jpg", pixels), index)
    with api.open(tmp_path) as shoot:
        first = shoot.entries[0]
        shoot.make(changes.merge_scenes(shoot.entries))
        shoot.make(changes.set_light([first], first.analysis.before.like(cast), first.analysis))
        assert [angle(each.applied, cast) < 3 for each in shoot] == [True, False, True]
        assert angle(shoot.entries[1].applied, (1, 1, 1)) < 2


def test_a_jpeg_is_matched_to_a_raw(wbapp, tmp_path):
    fix(raw := shoot_frame(tmp_path / "a.dng", view("motorcycle", 0), 3000, None), light_of(3000))
    other = shoot_frame(tmp_path / "b.dng", view("motorcycle", 1), 3000, None)
    jpeg = write_image(tmp_path / "c.jpg", api.correct(other, light=light_of(3900)))
    assert wbapp("correct", jpeg, "--match", raw, "--edits", "--out", tmp_path / "out").code == 0
    assert (
        chroma(middle(read_image(tmp_path / "out/c.jpg")))
        < 3
        < chroma(middle(read_image(jpeg))) / 3
    )


@pytest.mark.parametrize("fixed", ["a.dng", "a.jpg"])
def test_a_raw_and_its_jpeg_go_together(tmp_path, fixed):
    raw = shoot_frame(tmp_path / "a.dng", view("motorcycle", 0), 4000, 0)
    timed(write_image(tmp_path / "a.jpg", api.correct(raw, method="as-shot")), 0)
    with api.open(tmp_path) as shoot:
        entry = shoot[tmp_path / fixed]
        warmer = shift_mired(entry.applied, -35, entry.analysis.camera)
        assert len(shoot.make(changes.set_light([entry], warmer, entry.analysis)).followed) == 1
        first, second = (lab(middle(api.correct(each))).mean((0, 1)) for each in shoot)
        assert [each.scene for each in shoot] == [1, 1]
    assert first[1:] == pytest.approx(second[1:], abs=2) and first[2] > 5


def test_a_chart_is_measured_and_serves_its_scene_alone(wbapp, tmp_path):
    shoot_frame(tmp_path / "1.dng", with_chart(view("coffee", 0)), 3300, 0)
    shoot_frame(tmp_path / "2.dng", view("coffee", 2), 3300, 20, "Two")
    shoot_frame(tmp_path / "3.dng", view("coffee", 2), 3300, 5000)
    chart, near, far = wbapp("estimate", tmp_path, "--method", "chart", "--json").objects
    assert angle(chart["light"], light_of(3300)) < 0.3
    assert angle(near["applied"], light_of(3300, "Two")) < 0.3 and near["note"] is None
    assert "No chart" in far["note"] and angle(far["applied"], light_of(5500)) < 0.01


def test_a_grid_of_other_colours_is_no_chart(wbapp, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "tests.wedding.PATCH_COLOURS", np.random.default_rng(0).uniform(0.05, 0.8, (24, 3))
    )
    shoot_frame(tmp_path / "1.dng", with_chart(view("coffee", 0)), 3300, 0)
    assert (
        "No chart" in wbapp("estimate", tmp_path, "--method", "chart", "--json").objects[0]["note"]
    )


@needs_samples
def test_the_real_chart_is_found_and_no_other(wbapp):
    found = wbapp("estimate", SAMPLES, "-r", "--method", "chart", "--json").objects
    (chart,) = [each for each in found if "light" in each and each["note"] is None]
    linear = open_source(Path(chart["file"])).photo().linear()
    height, width = linear.shape[:2]
    patch = linear[int(height * 0.67) : int(height * 0.7), int(width * 0.45) : int(width * 0.475)]
    assert angle(chart["light"], patch.mean((0, 1))) < 1.5


def taste(light):
    mired = light_to_mired(light, CAMERA)[0]
    return shift_mired(light, -20 - 0.3 * max(mired - 200, 0), CAMERA)


def write_choice(path, light, editor):
    """Write a sidecar as that editor would, with no mark of ours."""
    if editor == "rawtherapee":
        kelvin, green = rawtherapee.temperature_and_green(Balance(path, light, FACTS))
        text = f"[White Balance]\nSetting=Custom\nTemperature={kelvin}\nGreen={green}\n"
        return path.with_name(f"{path.name}.pp3").write_text(text)
    if editor == "darktable":
        gains = np.array([*1 / np.array(light), 0], "<f4").tobytes().hex()
        return path.with_name(f"{path.name}.xmp").write_bytes(
            history(1, step(0, "temperature", gains))
        )
    kelvin, tint = light_to_temperature(light, CAMERA)
    packet = xmp(f'crs:WhiteBalance="Custom" crs:Temperature="{kelvin:.0f}" crs:Tint="{tint:+.0f}"')
    if editor == "lightroom":
        return path.with_suffix(".xmp").write_bytes(packet)
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    image.setXmpPacket(packet.decode())
    return image.writeMetadata()


EDITORS = "lightroom", "inside a DNG", "rawtherapee", "darktable"


@pytest.mark.parametrize("editor", EDITORS)
def test_a_choice_is_read_from_each_editor(tmp_path, editor):
    path = shoot_frame(tmp_path / "a.dng", view("coffee", 0), 3300, 0)
    write_choice(path, light_of(3600, tint=12), editor)
    assert angle(fixed_light(path), light_of(3600, tint=12)) < 0.1


def test_darktables_colour_calibration_is_read_as_a_choice(tmp_path):
    path = shoot_frame(tmp_path / "a.dng", view("coffee", 0), 3300, 0)
    white = adaptation(D65, D50) @ SRGB_TO_XYZ @ CAMERA.to_srgb @ light_of(3600)
    gains = np.array([*1 / CAMERA.daylight, 0], "<f4").tobytes()
    found = []
    for illuminant in (7, 10):  # Custom, and as shot.
        mixer = struct.pack("<120x4i2f16x", illuminant, 0, 0, 1, *white[:2] / white.sum())
        steps = step(0, "temperature", gains.hex()), step(1, "channelmixerrgb", mixer.hex())
        (tmp_path / "a.dng.xmp").write_bytes(history(2, *steps))
        found.append(fixed_light(path))
    assert angle(found[0], light_of(3600)) < 0.05 and found[1] is None


def test_a_look_is_learned_described_and_applied_only_when_chosen(wbapp, tmp_path):
    for index, kelvin in enumerate(1e6 / np.linspace(140, 370, 24)):
        path = shoot_frame(
            tmp_path / f"old/{index}.dng", view("motorcycle", index % 9), kelvin, 4000 * index
        )
        write_choice(path, taste(light_of(kelvin)), EDITORS[index % 4])
    before, look = digests(tmp_path / "old"), tmp_path / "Mine.look"
    ran = wbapp("learn", tmp_path / "old", "--out", look)
    assert "from your editor" in ran.out and "Under lamps you like it warmer" in ran.out
    assert "held out" in ran.out and digests(tmp_path / "old") == before
    assert json.loads(look.read_text())["name"] == "Mine" and look.stat().st_size < 2000
    assert wbapp("learn", tmp_path / "old", "--out", look).code == 1
    fix(shoot_frame(tmp_path / "next/a.dng", view("coffee", 0), 4000, 0), taste(light_of(4000)))
    for _ in range(2):
        assert "now rests on 25." in wbapp("learn", tmp_path / "next", "--out", look, "--add").out

    for kelvin in (3100, 6000):
        new = shoot_frame(tmp_path / "new.dng", view("motorcycle", 10), kelvin, 0)
        plain, styled = (
            wbapp("estimate", new, "--json", *more).objects[0]
            for more in (["--look", "neutral"], ["--look", look])
        )
        wanted = taste(light_of(kelvin))
        assert angle(styled["applied"], wanted) < 0.5 * angle(plain["applied"], wanted)
        assert styled["light"] == plain["light"] == plain["applied"]


def test_an_archive_with_no_choices_but_wbapps_own_teaches_nothing(wbapp, tmp_path):
    for index in range(16):
        shoot_frame(
            tmp_path / f"{index}.nef", view("motorcycle", index % 9), 3000 + 99 * index, None
        )
    for editor in ("lightroom", "rawtherapee", "darktable"):
        wbapp("sidecar", tmp_path, "--for", editor, "--warmth", 30)
    ran = wbapp("learn", tmp_path, "--out", tmp_path / "a.look")
    assert ran.code == 1 and "white balance of none of these photos" in ran.err
    assert not (tmp_path / "a.look").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('"format": 1', '"format": 3'), "newer"),
        (('"format": 1', '"format": 2'), "damaged"),
        (('"green_slope": 0.0', '"green_slope": NaN'), "damaged"),
        (('"raw"', '"cooked"'), "damaged"),
    ],
)
def test_a_look_that_cannot_be_used_names_the_cause(wbapp, tmp_path, change, cause):
    (tmp_path / "a.look").write_text(json.dumps(MOOD.as_dict(), indent=1).replace(*change))
    ran = wbapp("estimate", write_image(tmp_path / "a.jpg"), "--look", tmp_path / "a.look")
    assert (ran.code, len(ran.err.splitlines())) == (1, 1) and cause in ran.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_look_as_a_text_editor_saves_it(wbapp, tmp_path, encoding):
    (tmp_path / "a.look").write_text(json.dumps(MOOD.as_dict(), indent=1), encoding, newline="\r\n")
    source = shoot_frame(tmp_path / "a.dng", view("motorcycle", 0), 3000, 0)
    saved, named = (
        wbapp("estimate", source, "--look", each).out for each in (tmp_path / "a.look", "mood")
    )
    assert saved == named != wbapp("estimate", source).out
