"""How far a fix reaches, and what is said of that."""

from pathlib import Path

import numpy as np
import pytest

from tests.files import CAMERA
from tests.resolving.made_up import analysis, mireds, set_mired, shoot_of
from wbapp.colour.lights import angle
from wbapp.colour.temperature import mired_to_light
from wbapp.resolving.decision import Reach
from wbapp.resolving.resolve import resolve
from wbapp.shoot import changes


def room(*lights, start=0, apart=10, **more):
    return [analysis(at, start + apart * index, **more) for index, at in enumerate(lights)]


def moved_by(shoot, index, step, **how):
    before = mireds(shoot)
    set_mired(shoot, index, before[index] + step, **how)
    return mireds(shoot) - before


@pytest.mark.parametrize("step", [12, 90])
def test_a_fix_reaches_its_room_in_full(step):
    assert moved_by(shoot_of(*room(*[200] * 9)), 4, step) == pytest.approx(step, abs=0.5)


def test_a_typical_fix_teaches_like_light_more_than_a_wild_one_or_unlike_light():
    def moved(step):
        later = analysis(250, 2400, before=None), analysis(150, 2500, before=None)
        return moved_by(shoot_of(analysis(250, before=None), *later), 0, step)[1:]

    (alike, unlike), (wild, _) = moved(15), moved(120)
    assert 6 < alike < 12 and abs(unlike) < 1.5 and abs(wild) < 1.5


def test_a_fix_holds_through_steady_shooting_and_lets_go_across_pauses():
    def at_the_end(seconds, **how):
        shoot = shoot_of(*room(*[250] * 60, apart=seconds))
        assert len(shoot.scenes) == 1
        return moved_by(shoot, 0, 120, **how)[-1]

    assert at_the_end(60) == pytest.approx(120, abs=2) and abs(at_the_end(400)) < 3
    assert at_the_end(400, reach=Reach.scene) == pytest.approx(120, abs=2)


def test_between_two_fixes_the_gap_runs_from_one_to_the_other():
    shoot = shoot_of(*room(*[250] * 9, before=None))
    set_mired(shoot, 2, 230)
    set_mired(shoot, 6, 270)
    assert mireds(shoot) == pytest.approx([230, 230, 230, 240, 250, 260, 270, 270, 270], abs=1)


def test_each_camera_follows_its_own_fix_if_it_has_one():
    shoot = shoot_of(*room(250, 250, 250), *room(250, 250, 250, start=5, camera="B"))
    set_mired(shoot, 0, 230)
    assert mireds(shoot) == pytest.approx(230, abs=1)
    set_mired(shoot, 3, 270)
    assert mireds(shoot) == pytest.approx([230] * 3 + [270] * 3, abs=1)


@pytest.mark.parametrize("amounts", [{"warmth": 30}, {"strength": 0.5, "warmth": -10}])
def test_followers_get_warmth_and_strength_once(amounts):
    shoot = shoot_of(*room(300, 300, 300), analysis(300, 2000))
    shoot.make(changes.adjust(shoot.entries, own=False, **amounts))
    first, shown = shoot.entries[0], mireds(shoot)
    assert not shoot.make(changes.set_light([first], first.applied, first.analysis)).followed
    assert mireds(shoot) == pytest.approx(shown, abs=0.1)
    assert moved_by(shoot, 0, 20)[:3] == pytest.approx(20, abs=1)
    shoot.make(changes.adjust(shoot.entries[1:], own=False, warmth=amounts["warmth"] + 10))
    assert mireds(shoot)[1] - shown[1] == pytest.approx(10, abs=1)


def test_one_photos_own_warmth_is_not_taken_for_its_followers():
    shoot = shoot_of(*room(300, 300, 300))
    shoot.make(changes.adjust(shoot.entries[:1], warmth=30))
    set_mired(shoot, 0, 280)
    assert mireds(shoot) == pytest.approx(280, abs=0.5)


def test_culling_a_fixed_photo_moves_no_other():
    shoot = shoot_of(*room(225, 250, 262, 244, apart=150), analysis(250, 3000))
    set_mired(shoot, 0, 255)
    first, *others = shoot
    photos = {first.path: shoot.resolution.observation_of(first.path)}
    without = resolve(photos | {x.path: x.alone for x in others}, {first.path: first.decision})
    assert max(angle(without[x.path].applied, x.applied) for x in others) < 1e-6


def test_a_folder_gets_the_same_from_a_fix_beside_it_as_from_its_observation():
    fixing = shoot_of(*room(240, 250, 262))
    set_mired(fixing, 1, 275)
    leader, decided = Path("one/1.dng"), fixing.entries[1].decision
    one = {Path("one", each.path): each.alone for each in fixing}
    two = {
        Path(f"two/{i}.dng"): x for i, x in enumerate(room(255, 235, 250, apart=200, camera="B"))
    }
    together = resolve(one | two, {leader: decided})
    alone = resolve({leader: together.observation_of(leader)} | two, {leader: decided})
    assert max(angle(alone[path].applied, together[path].applied) for path in two) < 1e-6
    assert len(together.scenes) == 1 and together[Path("two/0.dng")].is_led


@pytest.mark.parametrize(
    ("reach", "followers", "others"),
    [(Reach.photo, 0, 0), (Reach.scene, 2, 0), (Reach.shoot, 2, 2)],
)
def test_the_counts_before_and_after_a_fix_are_of_what_visibly_moves(reach, followers, others):
    times = 0, 10, 20, 3000, 3010, 80_000, 400_000
    shoot = shoot_of(*(analysis(250, taken) for taken in times))
    first, before = shoot.entries[0], mireds(shoot)
    told = shoot.resolution.would_follow(first.path, reach)
    for step in np.linspace(0.5, 20, 40):
        light = mired_to_light(before[0] + step, 5, CAMERA)
        done = shoot.make(changes.set_light([first], light, first.analysis, reach=reach), "a drag")
    assert [each.path for each in done.followed] == told
    assert (len(done.followed), len(done.learned)) == (followers, others)
    assert (np.abs(mireds(shoot) - before)[1:] > 2).sum() == followers + others
    assert shoot.resolution.moved_by(first.path) == (told, [each.path for each in done.learned])
