"""Toned prints, and scans of black-and-white film."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import wbapp as api
from tests.files import chroma, middle, photo, scene, set_exif, write_dng, write_image
from tests.wedding import light_of
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.lights import angle
from wbapp.decoding.read import open_source
from wbapp.estimators import rendered
from wbapp.estimators.methods import Estimators
from wbapp.estimators.monochrome import chance_of_toning, has_one_colour

TONINGS = {
    "sepia": ((20, 5, 0), (255, 240, 200), (150, 110, 70)),
    "cyanotype": ((0, 10, 50), (220, 240, 255), (60, 120, 180)),
    "split": ((0, 30, 40), (255, 220, 160), (130, 125, 120)),
}


def write_print(path, name="astronaut", toning="sepia"):
    toned = ImageOps.colorize(Image.fromarray(photo(name)).convert("L"), *TONINGS[toning])
    return write_image(path, np.array(toned), quality=80)


def write_page(path, lamp):
    page = Image.new("L", (600, 800), 70)
    drawing = ImageDraw.Draw(page)
    drawing.polygon([(50, 60), (555, 45), (565, 750), (40, 740)], fill=225)
    for top in range(180, 680, 24):
        drawing.text((100, top), "the quick brown fox jumps over the lazy dog", 30, font_size=19)
    return write_image(path, (np.array(page)[..., None] * lamp).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "toning"),
    [*(("astronaut", each) for each in TONINGS), ("motorcycle", "sepia"), ("motorcycle", "split")],
)
def test_a_toned_print_is_left_alone(tmp_path, name, toning):
    source = write_print(tmp_path / "a.jpg", name, toning)
    assert "toned" in api.estimate(source).note
    assert np.array_equal(api.correct(source), np.array(Image.open(source)))


@pytest.mark.parametrize("name", ["chelsea", "coffee"])
def test_a_brown_subject_under_a_lamp_is_no_toned_print(tmp_path, name):
    source = write_image(tmp_path / "a.jpg", (photo(name) * (1, 0.8, 0.4)).astype(np.uint8))
    assert api.estimate(source).note is None


@pytest.mark.parametrize("lamp", [(1, 0.84, 0.64), (0.72, 0.86, 1)])
@pytest.mark.parametrize("method", ["classifier", "grey-world", "white-patch"])
def test_a_page_under_a_lamp_has_one_colour_and_comes_out_white(tmp_path, lamp, method):
    source = write_page(tmp_path / "a.jpg", lamp)
    assert has_one_colour(open_source(source).sample)
    assert chroma(api.correct(source, method=method)[90:150, 150:450]) < 5


@pytest.mark.parametrize("name", ["coffee", "motorcycle", "chelsea"])
def test_a_plain_subject_with_a_deep_blue_cast_is_corrected(tmp_path, name):
    grey = np.repeat(photo(name).mean(2, keepdims=True) * 0.6 + 30, 3, 2).astype(np.uint8)
    blue = api.correct(write_image(tmp_path / "grey.png", grey), light=(1.9, 1, 0.3))
    corrected = api.correct(write_image(tmp_path / "a.jpg", blue))
    assert chroma(middle(corrected)) < 0.4 * chroma(middle(blue))


@pytest.mark.parametrize("method", ["grey-world", "semantic"])
def test_a_method_that_the_user_names_acts_on_a_toned_print(tmp_path, method):
    source = write_print(tmp_path / "a.jpg")
    corrected = api.correct(source, method=method)
    assert chroma(middle(corrected)) < 0.8 * chroma(middle(np.array(Image.open(source))))


def test_a_doubtful_print_is_left_and_flagged_with_its_correction_on_offer(tmp_path, monkeypatch):
    monkeypatch.setattr(rendered, "chance_of_toning", lambda *_: 0.7)
    sample = open_source(write_page(tmp_path / "a.jpg", (1, 0.84, 0.64))).sample
    (found,) = Estimators("cpu").estimate("classifier", [sample])
    left, offered = found.peaks
    assert (found.light, left.light, found.note, found.mixture) == (NO_CAST, NO_CAST, None, None)
    assert angle(offered.light, Cast.of_grey(sample.linear[40, 128])) < 4 and found.may_be_toned


CANON, FUJIFILM = {"Exif.Image.Make": "Canon"}, {"Exif.Image.Make": "FUJIFILM"}
STYLES = [
    ({}, None),
    ({**CANON, "Exif.CanonPr.PictureStyle": "134"}, False),
    ({**CANON, "Exif.CanonPr.PictureStyle": "129"}, True),
    ({**CANON, "Exif.CanonPr.PictureStyle": "33"}, None),  # The user's own.
    ({**CANON, "Exif.CanonPr.PictureStyle": "129", "Exif.Image.Software": "GIMP 2.10"}, None),
    ({**FUJIFILM, "Exif.Fujifilm.Color": "784"}, False),
    ({**FUJIFILM, "Exif.Fujifilm.Color": "0"}, True),
]


@pytest.mark.parametrize(("tags", "in_colour"), STYLES)
def test_the_cameras_picture_style_is_evidence_of_toning(tmp_path, tags, in_colour):
    sample = open_source(set_exif(write_print(tmp_path / "a.jpg"), tags)).sample
    assert sample.shot_in_colour is in_colour
    low, high = {None: (0.4, 0.6), True: (0, 0.1), False: (1, 1)}[in_colour]
    assert low <= chance_of_toning(sample, 0.0) <= high


def test_a_monochrome_style_does_not_spare_a_photo_that_was_developed_in_colour(tmp_path):
    source = write_image(tmp_path / "a.jpg", (photo() * (1, 0.8, 0.5)).astype(np.uint8))
    assert api.estimate(set_exif(source, STYLES[1][0])).light != NO_CAST


def test_black_and_white_film_comes_out_grey_on_any_light_table(tmp_path):
    table, film = light_of(5600, tint=-35), scene("motorcycle", (1440, 960))[..., 1:2].repeat(3, 2)
    assert angle(api.estimate(write_dng(tmp_path / "a.dng", film, table)).light, table) < 0.2
