"""The natural look, learning from fixes, and the flag, on made-up analyses."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files import CAMERA
from tests.resolving.made_up import analysis, mireds, shoot_of
from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.locus import chromaticity_to_mired, moved, steps_between
from wbapp.colour.skin import lifelessness
from wbapp.colour.temperature import mired_to_light
from wbapp.photos.skin import MASK_SIDE, Patch, Skin
from wbapp.resolving.look import NEUTRAL
from wbapp.shoot import changes

YELLOWISH, PREFERRED = (0.42, -0.01), (0.36, -0.09)


def portrait(mired, taken=0.0, skin=YELLOWISH, share=0.1, whites=(0, 0), **more):
    """`skin` and `whites` are chromaticities once the estimate has been divided out."""
    plain = analysis(mired, taken, **more)
    colour = tuple((plain.chromaticity + skin).tolist())
    found = Skin.of(np.ones((MASK_SIDE,) * 2, bool), [Patch((0, 0, 1, 1), share, colour, 0.2)])
    return replace(plain, estimate=replace(plain.estimate, skin=found, to_whites=whites))


def skin_of(entry):
    return entry.skin.colour - light_to_chromaticity(entry.applied, CAMERA)


@given(st.floats(60, 450), st.floats(-25, 25))
def test_many_lights_at_once_get_their_own_mired_and_tint(mired, tint):
    chromaticity = light_to_chromaticity(mired_to_light(mired, tint, TYPICAL), TYPICAL)
    assert chromaticity_to_mired(chromaticity[None])[0] == pytest.approx([mired, tint], abs=4)


def step_of(shoot):
    """Return the mired and tint from the first photo's estimate to what it gets."""
    entry = shoot.entries[0]
    applied = light_to_chromaticity(entry.applied, CAMERA)
    return steps_between(entry.alone.chromaticity[None], applied[None])[0]


def test_the_whites_count_by_the_presence_of_people_and_neutral_leaves_them():
    def step(share, look=None):
        start = analysis(250).chromaticity
        whites = tuple(moved(start[None], np.array([[40, -10]]))[0] - start)
        shoot = shoot_of(portrait(250, 0, (0.5, -0.1), share, whites, before=None))
        shoot.make(changes.set_look(shoot.entries, look))
        return step_of(shoot)

    assert step(0.1) == pytest.approx([23.2, -1.8], abs=0.3)
    assert step(0.025 / 4) == pytest.approx(step(0.1) / 2, abs=0.2)
    assert not step(0.1, NEUTRAL).any()


def test_scenery_gets_no_step_to_its_whites_unless_people_were_just_there():
    plain = analysis(250, before=None)
    scenery = replace(plain, estimate=replace(plain.estimate, to_whites=(0.2, 0)))
    assert not step_of(shoot_of(scenery)).any()
    assert step_of(shoot_of(scenery, portrait(250, 20, PREFERRED, before=None)))[0] > 4


@given(st.floats(0.08, 0.6), st.floats(-0.1, 0.06))
def test_an_estimate_that_is_a_little_off_leaves_no_skin_green_blue_or_grey(amber, green):
    (entry,) = shoot_of(portrait(250, skin=(amber, green), before=None))
    assert lifelessness(skin_of(entry)) < 1


ANYTHING = st.tuples(st.floats(-6, 6), st.floats(-6, 6))


@given(st.lists(st.tuples(st.floats(110, 400), st.floats(90, 450), ANYTHING, ANYTHING), max_size=4))
def test_no_automatic_result_leaves_the_range_around_the_estimate_and_the_camera(photos):
    for entry in shoot_of(*(
        portrait(at, second, skin, 0.1, whites, before=mired_to_light(camera, 0, CAMERA))
        for second, (at, camera, skin, whites) in enumerate(photos)
    )):  # fmt: skip
        lights = entry.applied, entry.analysis.estimate.light, entry.analysis.before
        points = np.array([light_to_chromaticity(each, CAMERA) for each in lights])
        applied, *ends = chromaticity_to_mired(points)
        assert (np.abs(applied - applied.clip(np.min(ends, 0), np.max(ends, 0))) < (81, 26)).all()


def test_a_wide_shot_and_portraits_of_two_people_get_one_balance():
    frames = portrait(250, 0, (0.28, -0.01)), portrait(250, 5, (0.55, -0.02)), analysis(250, 10)
    assert np.ptp(mireds(shoot_of(*frames))) < 0.5


def test_the_camera_is_leaned_on_unless_it_is_far_off():
    def step(mired, tint):
        return step_of(shoot_of(analysis(330, before=mired_to_light(mired, tint, CAMERA))))

    assert step(300, 10) == pytest.approx([-9, 5.7], abs=1) and abs(step(130, 0)[0]) < 8
    assert step(330, -10)[1] == pytest.approx(-5.7, abs=1)


@pytest.mark.parametrize(("set_to", "was_measured", "is_kept"), [
    (256, False, True), (275, False, False), (275, True, True), (140, True, False),
])  # fmt: skip
def test_a_set_balance_is_kept_when_near_and_a_measured_one_unless_wrong(
    set_to, was_measured, is_kept
):
    own = mired_to_light(set_to, 0, CAMERA)
    shot = analysis(250, before=own, balance_was_set=True, balance_was_measured=was_measured)
    assert (shoot_of(shot).entries[0].applied == own) == is_kept


def test_frames_minutes_apart_in_one_room_do_not_drift():
    room = {"iso": 800, "aperture": 2.8, "shutter": 1 / 100}
    lights = (200, 235, 190, 225, 205)
    shoot = shoot_of(*(analysis(at, 240 * index, **room) for index, at in enumerate(lights)))
    assert np.ptp(mireds(shoot)) < 0.4 * np.ptp(lights)


def test_smoothing_keeps_the_ends_of_a_steady_ramp():
    ramp = np.linspace(160, 260, 30)
    shoot = shoot_of(*(analysis(at, 30 * index) for index, at in enumerate(ramp)))
    shoot.make(changes.set_smoothing(shoot.entries, 15))
    assert mireds(shoot)[[0, -1]] == pytest.approx(ramp[[0, -1]], abs=4)


def test_the_flag_marks_a_bounded_share_and_says_why():
    unsure = shoot_of(*(analysis(250, 900 * index, width=80) for index in range(40)))
    assert sum(entry.needs_a_look for entry in unsure) == 6
    usual = [portrait(190, 900 * index, PREFERRED) for index in range(24)]
    shoot = shoot_of(*usual, portrait(190, 90_000, (0.8, 0)))
    (flagged,) = (entry for entry in shoot if entry.needs_a_look)
    assert flagged is shoot.entries[-1] and "skin has an unusual colour" in flagged.verdict


def test_the_flag_takes_the_most_doubtful_and_those_furthest_from_their_camera():
    widths = np.linspace(45, 120, 30)
    shoot = shoot_of(*(analysis(250, 5000 * i, width=x, before=None) for i, x in enumerate(widths)))
    assert [index for index, entry in enumerate(shoot) if entry.needs_a_look] == [*range(25, 30)]
    cameras = [mired_to_light(180 if index in (3, 17) else 245, 0, CAMERA) for index in range(24)]
    shoot = shoot_of(*(analysis(250, 5000 * i, before=x) for i, x in enumerate(cameras)))
    assert [index for index, entry in enumerate(shoot) if entry.needs_a_look] == [3, 17]
