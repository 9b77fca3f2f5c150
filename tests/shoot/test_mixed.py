"""Mixed light, through the commands and real files."""

import numpy as np
import pytest

import wbapp as api
from tests.files import chroma, digests, photo, read_image, scene, write_dng, write_image
from tests.wedding import clock, light_of
from wbapp.colour.lights import angle
from wbapp.colour.spaces import linear_to_srgb, srgb_to_linear
from wbapp.decoding.read import open_source
from wbapp.resolving.decision import Origin, Reach
from wbapp.shoot import changes, mixing

LAMP, DAY = light_of(3000), light_of(5600)
CARDS = 0.15, 0.85


def write_mixed(path, lamp_until=0.42, seconds=None):
    """A lamp on the left and daylight on the right, with a grey card under each."""
    frame = scene("motorcycle", (480, 320)).copy()
    for across in CARDS:
        frame[140:180, int(480 * across) - 20 : int(480 * across) + 20] = 0.15
    daylit = np.clip((np.linspace(0, 1, 480) - lamp_until) * 8 + 0.5, 0, 1)[:, None]
    lights = np.array(LAMP) + daylit * np.subtract(DAY, LAMP)
    return write_dng(path, frame, lights, as_shot=light_of(4500), taken=seconds and clock(seconds))


def cards(pixels):
    height, width = pixels.shape[:2]
    spots = ((height // 2, int(width * across)) for across in CARDS)
    return [chroma(pixels[y - 4 : y + 4, x - 4 : x + 4]) for y, x in spots]


def test_both_lights_are_found_and_both_cards_come_out_nearly_grey(wbapp, tmp_path):
    source = write_mixed(tmp_path / "a.dng")
    (found,) = wbapp("estimate", source, "--json", "--look", "neutral").objects
    day, lamp = found["lights"]
    assert angle(day["light"], DAY) < 4 and angle(lamp["light"], LAMP) < 4
    assert day["share"] + lamp["share"] == pytest.approx(1, abs=1e-3) and day["share"] > 0.5
    assert found["applied"] == day["light"] and "mixed" in wbapp("estimate", source).out
    for mode in ("auto", "off"):
        wbapp("correct", source, "--mixed", mode, "--look", "neutral", "--out", tmp_path / mode)
    even, single = (max(cards(read_image(tmp_path / each / "a.jpg"))) for each in ("auto", "off"))
    assert even < 12 and single > 2 * even
    again = wbapp("correct", source, "--look", "neutral", "--out", tmp_path / "auto")
    assert "1 up to date" in again.err
    assert "-wb" in wbapp("correct", source, "--mixed", "off", "--out", tmp_path / "auto").err


def test_a_jpeg_is_evened_out_too(tmp_path):
    source = write_mixed(tmp_path / "a.dng")
    jpeg = write_image(tmp_path / "b.jpg", api.correct(source, method="as-shot"))
    assert max(cards(api.correct(jpeg))) < 0.5 * max(cards(api.correct(jpeg, mixed="off")))


@pytest.mark.parametrize("name", ["astronaut", "coffee", "motorcycle", "rocket"])
def test_one_light_is_one_light_unless_the_user_insists(wbapp, tmp_path, name):
    for source in (
        write_dng(tmp_path / "a.dng", scene(name), LAMP),
        write_image(tmp_path / "a.jpg", photo(name)),
    ):
        (found,) = wbapp("estimate", source, "--json").objects
        assert found["lights"] == [{"light": found["applied"], "share": 1}]
    assert len(wbapp("estimate", source, "--json", "--mixed", "on").objects[0]["lights"]) > 1


def test_a_painted_wall_is_no_second_light(wbapp, tmp_path):
    frame = srgb_to_linear(photo("motorcycle") / 255)
    wall = frame[: len(frame) // 3, : frame.shape[1] // 2]
    wall[:] = np.linspace(0.8, 1.1, wall.shape[1])[:, None] * (0.6, 0.33, 0.12)
    source = write_image(tmp_path / "a.jpg", (linear_to_srgb(frame) * 255).astype(np.uint8))
    assert len(wbapp("estimate", source, "--json").objects[0]["lights"]) == 1


def test_a_given_light_and_no_strength_leave_the_map_out(tmp_path):
    source = write_mixed(tmp_path / "a.dng")
    assert cards(api.correct(source, light=LAMP))[1] > 20
    assert np.array_equal(api.correct(source, strength=0), api.correct(source, method="as-shot"))


def test_a_sidecar_gets_the_larger_parts_light_and_says_so_or_a_dng_is_written(wbapp, tmp_path):
    source = write_mixed(tmp_path / "a.nef", lamp_until=0.65)
    before = digests(tmp_path)
    ran = wbapp("sidecar", source, "--for", "lightroom")
    assert "1 photo in mixed light got the main light" in ran.err
    kelvin = (tmp_path / "a.xmp").read_text().split('crs:Temperature="')[1].split('"')[0]
    assert 2600 < int(kelvin) < 3500
    assert (
        "1 linear DNG"
        in wbapp("sidecar", source, "--for", "darktable", "--even-out", "--look", "neutral").err
    )
    assert max(cards(api.correct(tmp_path / "balanced/a.dng", method="as-shot"))) < 9
    assert digests(tmp_path)["a.nef"] == before["a.nef"]


def test_format_dng_takes_any_photo_and_is_not_written_twice(wbapp, tmp_path):
    write_mixed(tmp_path / "in/a.dng")
    write_image(tmp_path / "in/b.jpg")
    command = "correct", tmp_path / "in", "--format", "dng", "--out", tmp_path / "out"
    assert "2 corrected" in wbapp(*command).err and "2 up to date" in wbapp(*command).err
    assert open_source(tmp_path / "out/b.dng").sample.before == pytest.approx((1, 1, 1))


def test_edits_to_lights_and_map_are_saved_whole(tmp_path):
    source = write_mixed(tmp_path / "a.dng")
    with api.open(source) as shoot:
        (entry,) = shoot
        other = entry.edit.lights(entry.analysis.before, entry.analysis.camera)[0]
        shoot.make(mixing.set_light(entry, 1, light_of(2700), Origin.set, Reach.shoot))
        shoot.make(mixing.paint(entry, 1, (0.8, 0.2), (0.1, 0.1), 0.1))
        shoot.make(changes.adjust([entry], evenness=0.7))
        edit = entry.edit
        shoot.make(changes.adjust([entry], evenness=1))
        lights = entry.edit.lights(entry.analysis.before, entry.analysis.camera)
        assert max(angle(lights, [other, light_of(2700)])) < 1e-3
        shoot.undo()
    with api.open(source) as shoot:
        assert shoot.entries[0].edit == edit
        shoot.make(mixing.set_mode(shoot.entries, "off"))
        assert shoot.entries[0].edit.mixture is None
        shoot.make(mixing.set_mode(shoot.entries, "auto"))
        assert shoot.entries[0].edit == edit


def test_syncing_carries_the_lights_and_not_the_map(tmp_path):
    write_mixed(tmp_path / "a.dng", 0.3)
    write_mixed(tmp_path / "b.dng", 0.65)
    with api.open(tmp_path) as shoot:
        first, second = shoot
        own = second.mixture.map
        shoot.make(mixing.set_light(first, 1, light_of(2700), Origin.set, Reach.photo))
        shoot.make(mixing.match([second], first.analysis, first.edit))
        both = [each.edit.lights(each.analysis.before, each.analysis.camera) for each in shoot]
        assert max(angle(*both)) < 1e-3 and second.mixture.map == own != first.mixture.map


def test_a_scene_in_mixed_light_follows_a_fix_and_keeps_its_maps(tmp_path):
    for index in (1, 2):
        write_mixed(tmp_path / f"{index}.dng", 0.4 + 0.01 * index, seconds=index)
    with api.open(tmp_path) as shoot:
        first, second = shoot
        before = second.applied
        moved = shoot.make(mixing.set_light(first, 0, light_of(8000), Origin.set, Reach.shoot))
        assert moved.followed == (second,) and second.mixture
        assert angle(second.applied, light_of(8000)) < angle(before, light_of(8000)) - 1
