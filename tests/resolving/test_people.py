"""The natural look, learning from fixes, and the flag, on made-up analyses."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files import CAMERA
from tests.resolving.made_up import analysis, estimated, mireds, set_mired, shoot_of
from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.locus import chromaticity_to_mired
from wbapp.colour.skin import PREFERRED_HUE, hue_of, lifelessness, step_to_preferred
from wbapp.colour.temperature import mired_to_light
from wbapp.photos.skin import MASK_SIDE, Patch, Skin
from wbapp.resolving.decision import Reach
from wbapp.resolving.look import NEUTRAL
from wbapp.shoot import changes

YELLOWISH, PREFERRED = (0.42, -0.01), (0.36, -0.09)


def portrait(mired, taken=0.0, skin=YELLOWISH, share=0.1, **more):
    """`skin` is its chromaticity once the estimate has been divided out."""
    plain = analysis(mired, taken, **more)
    colour = tuple((plain.chromaticity + skin).tolist())
    found = Skin.of(np.ones((MASK_SIDE,) * 2, bool), [Patch((0, 0, 1, 1), share, colour, 0.2)])
    return replace(plain, estimate=replace(plain.estimate, skin=found))


def skin_of(entry):
    return entry.skin.colour - light_to_chromaticity(entry.applied, CAMERA)


def day(count=30, seed=0):
    """Scenes of one photo each, under all sorts of light."""
    lights = np.random.default_rng(seed).uniform(160, 340, count)
    return shoot_of(*(analysis(at, 900 * index) for index, at in enumerate(lights)))


def without_camera(mired):
    return {"before": CAMERA.light(CAMERA.daylight), "mired": mired}


@given(st.floats(60, 450), st.floats(-25, 25))
def test_many_lights_at_once_get_their_own_mired_and_tint(mired, tint):
    chromaticity = light_to_chromaticity(mired_to_light(mired, tint, TYPICAL), TYPICAL)
    assert chromaticity_to_mired(chromaticity[None])[0] == pytest.approx([mired, tint], abs=4)


@given(st.floats(0, 0.9), st.floats(-0.3, 0.2))
def test_the_skin_picker_gives_any_skin_the_preferred_hue(amber, green):
    skin = np.array([amber, green])
    assert hue_of(skin - step_to_preferred(skin)) == pytest.approx(PREFERRED_HUE, abs=4)


@given(st.floats(0.2, 0.6), st.floats(-0.3, 0.03))
def test_skin_moves_towards_the_preferred_hue_and_never_past_it(amber, slope):
    (entry,) = shoot_of(portrait(skin=(amber, slope * amber), **without_camera(250)))
    before, after = hue_of(np.array([amber, slope * amber])), hue_of(skin_of(entry))
    assert min(before, PREFERRED_HUE) - 0.5 <= after <= before + 0.01


def test_yellowish_skin_is_cooled_by_how_much_there_is_and_neutral_leaves_it():
    def cooled(share, look=None):
        shoot = shoot_of(portrait(share=share, **without_camera(250)))
        shoot.make(changes.set_look(shoot.entries, look))
        return (mireds(shoot) - estimated(shoot))[0]

    assert 3 < cooled(0.004) < 0.6 * cooled(0.1) and 12 < cooled(0.1) < 22
    assert cooled(0.1, NEUTRAL) == 0


@given(st.floats(-0.4, 0.6), st.floats(-0.2, 0.3))
def test_no_estimate_leaves_skin_green_blue_or_grey(amber, green):
    (entry,) = shoot_of(portrait(250, skin=(amber, green)))
    assert lifelessness(skin_of(entry)) < 1


def test_a_wide_shot_and_portraits_of_two_people_get_one_balance():
    frames = portrait(250, 0, (0.28, -0.01)), portrait(250, 5, (0.55, -0.02)), analysis(250, 10)
    assert np.ptp(mireds(shoot_of(*frames))) < 0.5


def test_the_camera_is_leaned_on_unless_it_is_far_off():
    def moved(camera):
        shoot = shoot_of(analysis(330, before=mired_to_light(camera, 0, CAMERA)))
        return (mireds(shoot) - estimated(shoot))[0]

    assert moved(300) == pytest.approx(-9, abs=2) and abs(moved(130)) < 4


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


def test_three_fixes_teach_a_taste_to_the_whole_shoot():
    shoot = day()
    before = mireds(shoot)
    for index in (2, 14, 25):
        set_mired(shoot, index, before[index] + 25)
    assert np.abs(mireds(shoot) - before - 25).mean() < 8


def test_fixes_that_disagree_and_a_wild_one_hardly_move_the_shoot():
    shoot = day()
    before = mireds(shoot)
    set_mired(shoot, 7, before[7] + 150)
    assert np.abs(np.delete(mireds(shoot) - before, 7)).max() < 3
    for index, error in ((2, 12), (3, -12), (20, 10), (21, -10)):
        set_mired(shoot, index, before[index] + error)
    assert np.abs(np.delete(mireds(shoot) - before, [2, 3, 7, 20, 21])).mean() < 3


def test_a_fix_holds_through_steady_shooting_and_lets_go_across_long_pauses():
    def moved(seconds):
        shoot = shoot_of(*(analysis(250, seconds * index) for index in range(60)))
        before = mireds(shoot)
        set_mired(shoot, 0, before[0] + 120)
        assert len(shoot.scenes) == 1
        return (mireds(shoot) - before)[-1]

    assert moved(60) == pytest.approx(120, abs=2) and abs(moved(400)) < 3


@pytest.mark.parametrize("reach", [Reach.photo, Reach.scene, Reach.shoot])
def test_the_reach_that_is_told_before_a_fix_is_what_moves(reach):
    times = 0, 10, 20, 5000, 5010, 400_000
    shoot = shoot_of(*(analysis(250, taken) for taken in times))
    told, before = shoot.resolution.reach_of(shoot.entries[0].path, reach), mireds(shoot)
    set_mired(shoot, 0, 275, reach=reach)
    moved = [entry.path for entry, by in zip(shoot, mireds(shoot) - before, strict=True) if by]
    assert moved[1:] == told.followers + told.pupils
    assert len(moved) == {Reach.photo: 1, Reach.scene: 3, Reach.shoot: 5}[reach]


def test_the_flag_marks_a_bounded_share_and_says_why():
    unsure = shoot_of(*(analysis(250, 900 * index, width=80) for index in range(40)))
    assert sum(entry.needs_a_look for entry in unsure) == 6
    usual = [portrait(190, 900 * index, PREFERRED) for index in range(24)]
    shoot = shoot_of(*usual, portrait(190, 90_000, (0.8, 0)))
    (flagged,) = (entry for entry in shoot if entry.needs_a_look)
    assert flagged is shoot.entries[-1] and "skin has an unusual colour" in flagged.verdict
