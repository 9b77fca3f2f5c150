"""Frames of one view, whites, and what is no photo, through real files."""

import cv2
import numpy as np
import pytest

import wbapp as api
from tests.files import CAMERA, photo, read_image, scene, set_exif, write_dng, write_image
from tests.shoot.test_scene_commands import with_cast
from tests.wedding import clock, light_of, shoot_frame, view
from wbapp.colour.casts import NO_CAST
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import angle
from wbapp.colour.spaces import linear_to_srgb, srgb_to_linear
from wbapp.colour.temperature import light_to_mired
from wbapp.decoding.read import open_source
from wbapp.photos.palette import Palette


def as_from_a_camera(path, seconds=0, shutter="1/125", **more):
    described = {"Exif.Image.Make": "Tests", "Exif.Photo.DateTimeOriginal": clock(seconds)}
    exposure = {"ExposureTime": shutter, "FNumber": "4/1", "ISOSpeedRatings": "200"}
    return set_exif(path, described | {f"Exif.Photo.{x}": y for x, y in exposure.items()} | more)


def before_a_backdrop(sitter, colour):
    down, across = np.indices((256, 384))
    inside = np.hypot((across - 192) / 100, (down - 150) / 130) < 1
    paper = np.multiply(colour, np.linspace(0.9, 1.05, 384)[:, None])
    return np.where(inside[..., None], sitter, paper).astype(np.uint8)


def portrait():
    return cv2.resize(photo(size=(512, 512))[:256, 40:424], (384, 256))


def test_a_flickering_burst_comes_out_alike(tmp_path):
    lights = [
        light_of(3400, tint=-10) if i in (2, 5) else light_of(4000, tint=14) for i in range(8)
    ]
    for index, light in enumerate(lights):
        frame, taken = view("motorcycle", 0), clock(index // 4)
        write_dng(tmp_path / f"{index}.dng", frame, light, as_shot=light_of(4300), taken=taken)
    with api.open(tmp_path) as shoot:
        left = [np.divide(light, each.applied) for light, each in zip(lights, shoot, strict=True)]
        assert angle(left, left[0]).max() < 0.4 and len(shoot.scenes) == 1
        shoot.set_light(shoot.entries[0], lights[0])
        assert angle([each.applied for each in shoot], lights).max() < 0.4


def test_a_bracket_gets_one_correction(tmp_path):
    linear = srgb_to_linear(with_cast(photo("motorcycle"), (1.3, 1, 0.55)) / 255)
    for second, stops in enumerate((0, -2, 2)):
        pixels = (linear_to_srgb((linear * 2.0**stops).clip(0, 1)) * 255).astype(np.uint8)
        path = write_image(tmp_path / f"{second}.jpg", pixels)
        as_from_a_camera(path, second, f"{round(4 * 2.0**stops)}/256")
    with api.open(tmp_path) as shoot:
        assert len({each.applied for each in shoot}) == len(shoot.scenes) == 1
        assert shoot.entries[0].applied != NO_CAST


def test_one_backdrop_keeps_one_colour_whoever_sits_before_it(tmp_path):
    sitters = portrait(), photo("chelsea"), photo("coffee"), photo("rocket"), photo("motorcycle")
    for index, sitter in enumerate(sitters):
        pixels = before_a_backdrop(sitter, (150, 115, 80))
        as_from_a_camera(write_image(tmp_path / f"{index}.jpg", pixels), 60 * index)
    with api.open(tmp_path) as shoot:
        corners = [api.correct(entry)[:30, :30].mean((0, 1)) for entry in shoot]
        assert np.ptp([entry.alone.chromaticity[0] for entry in shoot]) > 0.05
    assert np.ptp(corners, axis=0).max() < 1.5


def test_another_backdrop_is_not_taken_for_another_light(tmp_path):
    def palette(sitter, colour):
        path = write_image(tmp_path / "a.jpg", before_a_backdrop(sitter, colour))
        return Palette.of(open_source(path).sample)

    brown, grey = (palette(portrait(), colour) for colour in ((150, 115, 80), (118, 118, 118)))
    assert np.abs(brown.tie_to(grey)).max() < 0.02
    assert palette(photo("coffee"), (150, 115, 80)).tie_to(grey) is None


def test_a_time_lapse_loses_its_flicker(wbapp, tmp_path):
    kelvins = 5000 + 350 * np.random.default_rng(0).normal(size=10)
    for index, kelvin in enumerate(kelvins):
        shoot_frame(tmp_path / f"{index}.dng", view("coffee", 0), kelvin, 30 * index)
    found = wbapp("estimate", tmp_path, "--json", "--smooth", 15).objects
    left = [np.divide(light_of(x), each["applied"]) for x, each in zip(kelvins, found, strict=True)]
    assert angle(left[1:], left[:-1]).max() < 0.3


def test_a_backdrop_does_not_pass_for_the_whites(tmp_path):
    steps = []
    for colour in ((150, 115, 80), (80, 110, 160), (120, 120, 120)):
        frame = srgb_to_linear(before_a_backdrop(portrait(), colour) / 255) * 0.6
        with api.open(write_dng(tmp_path / "a.dng", frame, as_shot=None), edits=False) as shoot:
            lights = shoot.entries[0].applied, shoot.entries[0].analysis.estimate.light
        steps.append(np.subtract(*(light_to_mired(each, CAMERA)[0] for each in lights)))
    assert np.ptp(steps) < 20 and np.abs(steps).max() > 1


def test_a_cameras_own_jpeg_of_people_is_cooled_and_an_edited_one_is_not(tmp_path):
    def cooling(path):
        with api.open(path, edits=False) as shoot:
            (entry,) = shoot
            return light_to_chromaticity(entry.applied, entry.analysis.camera)[0]

    warm = with_cast(portrait(), (1.15, 1, 0.75))
    unknown, edited, own = (write_image(tmp_path / f"{name}.jpg", warm) for name in "abc")
    as_from_a_camera(edited, **{"Exif.Image.Software": "Adobe Photoshop Lightroom"})
    assert cooling(as_from_a_camera(own)) > cooling(unknown) + 0.01
    assert cooling(edited) == pytest.approx(cooling(unknown), abs=1e-4)


def test_skin_with_a_channel_at_its_floor_is_not_measured(tmp_path):
    frame = scene("astronaut", (256, 256))
    path = write_dng(tmp_path / "a.dng", frame, np.multiply(light_of(2400), (1, 1, 0)))
    with api.open(path) as shoot:
        (entry,) = shoot
        assert entry.skin and np.isnan(entry.skin.colour).all()
        assert angle(entry.applied, entry.analysis.estimate.light) < 5


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_screenshot_is_no_photo(wbapp, tmp_path, is_marked):
    pixels = np.full((400, 200, 3), (21, 32, 43), np.uint8)
    for top in range(20, 380, 60):
        pixels[top : top + 40, 20:150] = 29, 80, 145
        cv2.putText(pixels, "Hello", (30, top + 28), 0, 0.7, (240, 240, 240), 1, cv2.LINE_AA)
    path = write_image(tmp_path / ("a.jpg" if is_marked else "a.png"), pixels)
    if is_marked:
        set_exif(path, {"Exif.Photo.UserComment": "charset=Ascii Screenshot"})
    assert "screenshot" in wbapp("estimate", path).out
    assert np.abs(api.correct(path).astype(int) - read_image(path)).max() <= 1


def test_a_product_on_white_is_no_screenshot(wbapp, tmp_path):
    pixels = np.full((512, 768, 3), 255, np.uint8)
    pixels[128:384, 192:576] = photo("coffee")
    assert "screenshot" not in wbapp("estimate", write_image(tmp_path / "a.png", pixels)).out
