"""Dividing a shoot, sharing evidence, and following the user."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.files import CAMERA, TUNGSTEN, write_dng, write_image
from tests.resolving.made_up import analysis, estimated, mireds, scenes, set_mired, shoot_of
from wbapp.colour.lights import angle
from wbapp.colour.temperature import mired_to_light
from wbapp.decoding.read import open_source
from wbapp.resolving.decision import Reach
from wbapp.resolving.look import MOOD, NEUTRAL
from wbapp.resolving.resolve import resolve
from wbapp.shoot import changes, review
from wbapp.shoot.verdicts import verdict_on

SUNNY = {"iso": 100, "aperture": 8, "shutter": 1 / 500}
DIM = {"iso": 3200, "aperture": 2, "shutter": 1 / 100}


def worth_most(shoot):
    return [step.shown for step in review.steps_of(shoot)]


def run(mired, start, count=4, **more):
    return [analysis(mired, start + 10 * index, **more) for index in range(count)]


@pytest.mark.parametrize(
    "later",
    [run(200, 900), run(330, 40), run(200, 40, **DIM), run(200, 5, flash=True, **SUNNY)],
    ids=["a pause", "another light", "another exposure", "flash"],
)
def test_what_begins_a_new_scene(later):
    assert scenes(shoot_of(*run(200, 0, **SUNNY), *later)) == [1] * 4 + [2] * 4


def test_photos_without_times_stay_alone_unless_asked():
    shoot = shoot_of(*(analysis(mired, None) for mired in (200, 210, 205, 340)))
    assert scenes(shoot) == [1, 2, 3, 4]
    assert all(entry.analysis.estimate is entry.alone.estimate for entry in shoot)
    shoot.make(changes.set_series(shoot.entries, True))
    assert scenes(shoot) == [1, 1, 1, 2]


def test_two_cameras_share_a_scene_only_where_time_and_light_agree():
    first = [*run(330, 0), *run(180, 2000)]
    assert scenes(shoot_of(*first, *run(330, 3, camera="B"))) == [1] * 4 + [2] * 4 + [1] * 4
    # With its clock wrong, the second camera's church falls in the first one's garden.
    assert scenes(shoot_of(*first, *run(330, 2003, camera="B"))) == [1] * 4 + [2] * 4 + [3] * 4


def test_equal_clocks_leave_the_light_to_divide_by():
    assert scenes(shoot_of(*(analysis(at, 0) for at in (180, 185, 180, 340, 335)))) == [
        1,
        1,
        1,
        2,
        2,
    ]


def test_a_look_out_of_the_window_does_not_end_a_scene_and_keeps_its_own_light():
    shoot = shoot_of(*run(330, 0, 40), analysis(160, 400), *run(330, 410, 40))
    assert scenes(shoot) == [1] * 40 + [2] + [1] * 40
    assert estimated(shoot)[40] == pytest.approx(160, abs=3)


@given(
    st.lists(
        st.tuples(st.floats(110, 400), st.none() | st.floats(0, 3000), st.sampled_from("AB")),
        max_size=9,
    )
)
def test_every_photo_is_in_one_scene_and_its_clusters_average_to_its_light(photos):
    shoot = shoot_of(*(analysis(*each) for each in photos))
    assert sorted(entry.path for scene in shoot.scenes for entry in scene) == [
        e.path for e in shoot
    ]
    for estimate in (entry.analysis.estimate for entry in shoot):
        assert angle(estimate.probabilities @ estimate.centres, estimate.light) < 0.01


def test_a_scene_settles_its_doubtful_photo_and_lessens_the_scatter():
    noisy = 250 + np.random.default_rng(0).normal(0, 9, 20)
    shot = partial(analysis, before=mired_to_light(250, 0, CAMERA))
    shoot = shoot_of(*(shot(at, 5 * i) for i, at in enumerate(noisy)), shot(250, 52, or_else=160))
    doubtful = shoot.entries[-1]
    assert doubtful.alone.estimate.peaks and not doubtful.needs_a_look
    assert mireds(shoot)[-1] == pytest.approx(250, abs=8)
    assert mireds(shoot)[:-1].std() < 0.4 * noisy.std()


def test_a_set_balance_is_kept_or_overruled_for_its_whole_scene():
    own = mired_to_light(200, 0, CAMERA)
    set_by_hand = {"before": own, "balance_was_set": True}
    kept = shoot_of(*(analysis(at, i, **set_by_hand) for i, at in enumerate((203, 208, 240, 205))))
    assert [entry.applied for entry in kept] == [own] * 4
    wrong = shoot_of(*run(330, 0, **set_by_hand))
    assert all(angle(entry.applied, own) > 10 for entry in wrong)
    assert "set in the camera seems wrong" in wrong.entries[0].verdict


def test_the_look_does_not_lean_towards_a_setting_that_it_calls_wrong():
    shoot = shoot_of(*run(280, 0, before=mired_to_light(210, 0, CAMERA), balance_was_set=True))
    assert "seems wrong" in shoot.entries[0].verdict
    assert mireds(shoot) == pytest.approx(estimated(shoot), abs=0.1)


@pytest.mark.parametrize(("shutter", "is_kept"), [(8, True), (1 / 60, False)])
def test_a_balance_set_for_a_night_sky_is_kept(shutter, is_kept):
    own, exposure = mired_to_light(250, 0, CAMERA), {"iso": 3200, "aperture": 2.8}
    shoot = shoot_of(analysis(130, before=own, balance_was_set=True, shutter=shutter, **exposure))
    assert (shoot.entries[0].applied == own) == is_kept


def test_one_room_over_thirteen_minutes_is_one_scene():
    frames = zip((300, 262, 318, 285, 255), (0, 150, 420, 600, 780), (1, 2, 1, 3, 2), strict=True)
    room = (analysis(at, when, **DIM | {"iso": 1600 * gain}) for at, when, gain in frames)
    assert scenes(shoot_of(*room)) == [1] * 5


def test_the_cameras_mode_is_read_from_the_file(tmp_path):
    for mode in (0, 1):
        (exif := Image.Exif())[0x8769] = {
            0xA403: mode,
            0x9209: 9 * mode,
            0x8827: 400,
            0x829D: 2.0,
            0x829A: 1 / 64,
        }
        facts = open_source(write_image(tmp_path / "a.jpg", exif=exif)).facts
        assert (facts.balance_was_set, facts.balance_was_auto, facts.flash) == (
            mode,
            not mode,
            mode,
        )
        assert facts.exposure_value == pytest.approx(6, abs=0.05)
    facts = open_source(write_dng(tmp_path / "a.dng", light=TUNGSTEN)).facts
    assert not (facts.balance_was_set or facts.balance_was_auto)


def test_a_scene_follows_a_fix_and_a_similar_one_less_and_one_undo_takes_it_back():
    church = [analysis(at, 10 * i) for i, at in enumerate((330, 318, 342, 330, 330))]
    shoot = shoot_of(*church, *run(330, 800, 2), *run(180, 100, 2))
    shoot.make(changes.accept([shoot.entries[3]]))
    set_mired(shoot, 4, 335, reach=Reach.photo)
    before = mireds(shoot)
    summary = set_mired(shoot, 0, 290).summary
    assert summary == "Light: 1 photo changed, 2 followed, and 2 learned from it."
    moved = mireds(shoot) - before
    assert moved[:3] == pytest.approx(290 - before[0], abs=2) and not moved[[3, 4]].any()
    assert -30 < moved[5] < -8 and abs(moved[7]) < 2
    shoot.undo()
    assert np.array_equal(mireds(shoot), before)


def test_a_grey_card_gives_its_scene_the_very_same_light():
    shoot = shoot_of(*(analysis(at, i) for i, at in enumerate((330, 312, 348))))
    set_mired(shoot, 0, 300, reach=Reach.measured)
    assert mireds(shoot) == pytest.approx(300, abs=0.1)


def test_the_photo_worth_most_is_the_typical_one_of_the_light_with_most_doubt():
    large = [analysis(at, 2000 + i, width=80) for i, at in enumerate((220, 250, 280))]
    shoot = shoot_of(analysis(200, or_else=340), *large, *run(200, 9000, 26, camera="B"))
    lone, _, typical, _, of_many, *_ = shoot.entries
    assert worth_most(shoot) == [of_many, typical, lone]
    set_mired(shoot, 2, 250)
    shoot.make(review.keep(of_many))
    assert worth_most(shoot) == [lone]


def test_scenes_are_split_merged_and_released():
    shoot = shoot_of(*run(200, 0), *run(330, 40, 2))
    shoot.make(changes.split_scene(shoot.scenes[0], shoot.entries[1]))
    assert scenes(shoot) == [1, 2, 2, 2, 3, 3]
    shoot.make(changes.merge_scenes(shoot.scenes[1] + shoot.scenes[2]))
    assert scenes(shoot) == [1, 2, 2, 2, 2, 2]
    shoot.make(changes.release_scenes(shoot.entries))
    assert scenes(shoot) == [1, 1, 1, 1, 2, 2]


def test_a_time_lapse_is_smooth_keeps_its_trend_and_runs_through_its_keyframes():
    trend = np.linspace(170, 300, 60)
    noisy = trend + np.random.default_rng(0).normal(0, 10, 60)
    shoot = shoot_of(*(analysis(at, 30 * index) for index, at in enumerate(noisy)))
    shoot.make(changes.set_smoothing(shoot.entries, 15))
    smooth = mireds(shoot)
    assert np.abs(np.diff(smooth)).max() < 4 and np.abs(smooth - trend).mean() < 6
    set_mired(shoot, 10, 170)
    set_mired(shoot, 50, 310)
    keyed = mireds(shoot)
    assert keyed[[10, 50]] == pytest.approx([170, 310], abs=0.1)
    assert np.abs(np.diff(keyed)).max() < 7 and np.abs(np.diff(keyed, 2)).max() < 1.5


def test_a_smoothed_time_lapse_with_a_set_balance_does_not_jump():
    own = {"before": mired_to_light(200, 0, CAMERA), "balance_was_set": True}
    shoot = shoot_of(*(analysis(200 + 2 * index, 30 * index, **own) for index in range(60)))
    shoot.make(changes.set_smoothing(shoot.entries, 15))
    assert np.abs(np.diff(mireds(shoot))).max() < 3


def test_mood_keeps_more_warmth_of_a_warmer_light_and_leaves_daylight_neutral():
    shoot = shoot_of(*(analysis(at, None) for at in (140, 190, 260, 350)))
    neutral = estimated(shoot)
    shoot.make(changes.set_look(shoot.entries, MOOD))
    kept = neutral - mireds(shoot)
    assert not kept[:2].any() and 5 < kept[2] < 20 and 25 < kept[3] < 55


def test_a_follower_keeps_a_part_of_its_own_difference():
    shoot = shoot_of(*(analysis(at, i, width=6) for i, at in enumerate((330, 314, 346))))
    shoot.make(changes.set_look(shoot.entries, NEUTRAL))
    apart = np.ptp(mireds(shoot))
    set_mired(shoot, 0, 290)
    assert 0.2 < np.ptp(mireds(shoot)) / apart < 0.5


@given(
    st.lists(st.tuples(st.floats(110, 400), st.floats(0, 900)), min_size=2, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.sampled_from(list("fwlrsu"))), max_size=6),
)
def test_a_shoot_is_a_pure_function_of_its_analyses_and_decisions(photos, actions):
    shoot = shoot_of(*(analysis(*each) for each in photos))
    for number, action in actions:
        entry = shoot.entries[index := number % len(photos)]
        earlier = entry.result, entry.result.edit
        {
            "f": partial(set_mired, shoot, index, 200 + 10 * number),
            "w": partial(shoot.make, changes.adjust([entry], warmth=number)),
            "l": partial(shoot.make, changes.set_look([entry], MOOD)),
            "r": partial(shoot.make, changes.reset([entry])),
            "s": partial(shoot.make, changes.split_scene(shoot.scene_of(entry), entry)),
            "u": shoot.undo,
        }[action]()
        assert replace(earlier[0]).edit == earlier[1]
    afresh = resolve({e.path: e.alone for e in shoot}, {e.path: e.decision for e in shoot})
    for entry in shoot:
        result = afresh[entry.path]
        assert (result.edit, result.scene, verdict_on(result)) == (
            entry.edit,
            entry.scene,
            entry.verdict,
        )
