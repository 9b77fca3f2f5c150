"""Faces, answers, matched exposure, the skin picker and deep casts, through real files."""

import cv2
import numpy as np
import pytest

import wbapp as api
from tests.files import CAMERA, lab, photo, scene, write_image
from tests.shoot.test_people import CHEEK
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.skin import PREFERRED_HUE
from wbapp.colour.temperature import light_to_mired
from wbapp.decoding.read import open_source
from wbapp.shoot import changes, mixing
from wbapp.shoot.answers import answers_for

HEAD = np.s_[20:230, 120:330]
"""Of the astronaut at 512 pixels, whose face is nearly half of that wide."""


@pytest.mark.parametrize("across", [6, 20])
def test_a_face_is_found_where_it_is_and_the_largest_comes_first(tmp_path, across):
    ground, head = photo("motorcycle", (1200, 800)).copy(), photo(size=(512, 512))[HEAD]
    side = round(1200 / across * 2.2)
    ground[100 : 100 + side, 700 : 700 + side] = cv2.resize(head, (side, side))
    (face, *_) = api.estimate(write_image(tmp_path / "a.jpg", ground)).faces
    middle = np.reshape(face.box, (2, 2)).mean(0) * (1200, 800)
    assert middle == pytest.approx((700 + side / 2, 100 + side / 2), abs=side / 5)


@pytest.mark.parametrize("name", ["coffee", "motorcycle", "rocket"])
def test_a_photo_of_things_has_no_clear_face(tmp_path, name):
    with api.open(write_image(tmp_path / "a.jpg", photo(name))) as shoot:
        assert not shoot.entries[0].has_clear_face


@pytest.mark.parametrize("name", ["astronaut", "coffee", "motorcycle"])
def test_the_answers_have_what_is_applied_and_both_sides_of_it(tmp_path, name):
    with api.open(shoot_frame(tmp_path / "a.dng", view(name, 0), 3400, 0)) as shoot:
        (entry,) = shoot
        shoot.make(changes.adjust([entry], warmth=7))
        answers = answers_for(entry.result, entry.applied)
        mireds = [light_to_mired(each.light, CAMERA)[0] for each in answers]
        (now,) = (index for index, each in enumerate(answers) if each.light == entry.applied)
        assert 0 < now < 3 and mireds[0] - 14 > mireds[now] > mireds[3] + 14
        assert entry.analysis.before in [each.light for each in answers]
        shoot.set_light(entry, answers[0].light)
        after = answers_for(entry.result, entry.applied)
        assert answers[0].light in [each.light for each in after[1:3] if each.is_applied]


def test_an_orange_frame_is_offered_a_far_cooler_answer(tmp_path):
    with api.open(shoot_frame(tmp_path / "a.dng", view("astronaut", 0), 3350, 0)) as shoot:
        shoot.make(changes.set_method(shoot.entries, "as-shot"))
        (entry,) = shoot.wait()
        coolest = answers_for(entry.result, entry.applied)[0].light
    assert light_to_mired(coolest, CAMERA)[0] > light_to_mired(light_of(4000), CAMERA)[0]


@pytest.mark.parametrize("face_stops", [0, -1.5])
def test_matching_exposure_takes_no_backlit_face_into_shadow(tmp_path, face_stops):
    room = scene("astronaut", (320, 320)) * 0.25
    for index in range(3):
        shoot_frame(tmp_path / f"{index}.dng", room, 5000, 10 * index)
    backlit = room * 3.9
    backlit[30:125, 100:185] = room[30:125, 100:185] * 2**face_stops
    path = shoot_frame(tmp_path / "3.dng", backlit, 5000, 30)
    over = shoot_frame(tmp_path / "4.dng", room * 3, 5000, 40)
    with api.open(tmp_path) as shoot:
        shoot.make(changes.switch(shoot.entries, match_exposure=True))
        assert shoot[path].edit.exposure > -0.3 and shoot[over].edit.exposure < -1.3


@pytest.mark.parametrize("is_raw", [True, False])
@pytest.mark.parametrize("gains", [(1, 1, 1), (1, 0.85, 0.6), (0.85, 1, 0.95), (0.9, 0.85, 1)])
def test_picked_skin_is_rendered_with_the_preferred_hue(tmp_path, is_raw, gains):
    if is_raw:
        path = shoot_frame(tmp_path / "a.dng", scene("astronaut", (320, 320)) * gains, 4000, 0)
    else:
        pixels = photo(size=(320, 320)) * np.multiply(gains, 0.85)
        path = write_image(tmp_path / "a.jpg", pixels.astype(np.uint8))
    down, across = (round(320 * each) for each in CHEEK)
    patch = open_source(path).photo().cropped(across - 2, down - 2, across + 2, down + 2)
    with api.open(path) as shoot:
        shoot.set_light(path, mixing.light_for_skin(shoot[path], 0, patch))
        shown = api.correct(shoot[path])[down - 2 : down + 2, across - 2 : across + 2]
    _, a, b = lab(shown).reshape(-1, 3).mean(0)
    assert np.degrees(np.arctan2(b, a)) == pytest.approx(PREFERRED_HUE, abs=4)


@pytest.mark.parametrize("name", ["astronaut", "motorcycle"])
def test_a_deep_warm_cast_keeps_its_brightness_and_some_warmth(tmp_path, name):
    orange = api.correct(write_image(tmp_path / "right.png", photo(name)), light=(0.02, 1, 3.5))
    orange = api.correct(write_image(tmp_path / "orange.png", orange), light=(0.3, 1, 2))
    path = write_image(tmp_path / "a.jpg", orange)
    before, natural, neutral = (
        lab(each).reshape(-1, 3).mean(0)
        for each in (orange, api.correct(path), api.correct(path, look="neutral"))
    )
    assert abs(natural[0] - before[0]) < 3 and abs(neutral[0] - before[0]) < 3
    assert neutral[2] + 1 < natural[2] < 0.75 * before[2]
