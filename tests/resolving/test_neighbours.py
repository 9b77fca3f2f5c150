"""What the photos of one scene tell each other."""

import numpy as np
import pytest

from tests.estimators.test_restraint import CENTRES, hill
from tests.resolving.made_up import analysis, estimated, mireds, shoot_of
from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.shoot import changes


def pooled(*chances_of_being_right):
    """Return the amber that each photo of a scene with a mild cast loses: alone, and together."""
    analyses = []
    for second, is_right in enumerate(chances_of_being_right):
        posterior = np.append(is_right, (1 - is_right) * hill(0.15, width=0.06))
        found = summarise(CENTRES, posterior, Calibration(1.5, 6.4, None), Cast)
        analyses.append(Analysis(Facts((1, 1), "A", second), SRGB, NO_CAST, found))
    shoot = shoot_of(*analyses)
    assert len({entry.scene for entry in shoot}) == 1
    return np.array([(e.alone.chromaticity[0], e.result.outcome.light[0]) for e in shoot]).T


def test_photos_that_agree_on_a_mild_cast_do_not_talk_each_other_out_of_it():
    alone, together = pooled(*[0.25] * 8)
    assert alone.min() > 0.05 and np.abs(together - alone).max() < 0.03


def test_a_borderline_photo_goes_with_its_scene():
    alone, together = pooled(0.02, 0.02, 0.02, 0.5, 0.02, 0.02)
    assert alone[3] == 0 and together[3] > 0.05
    alone, together = pooled(0.97, 0.97, 0.97, 0.33, 0.97, 0.97)
    assert alone[3] > 0.05 and not together.any()


def test_a_photo_that_is_surely_right_stays_so_among_others_that_are_not():
    assert pooled(0.02, 0.02, 0.02, 0.95, 0.02, 0.02)[1][3] == 0


def test_a_raw_that_is_sure_of_its_light_is_moved_less_and_keeps_its_estimate():
    def moved(width):
        odd = analysis(215, 0, width=width, before=None)
        shoot = shoot_of(odd, analysis(200, 1, before=None))
        assert shoot.entries[0].analysis.estimate.light == odd.estimate.light
        return estimated(shoot)[0] - mireds(shoot)[0]

    assert 0 < moved(5) < 0.8 * moved(30)


@pytest.mark.parametrize(
    ("other", "is_split", "is_shared"),
    [
        ({"taken": 5}, False, True),
        ({"taken": 5}, True, False),
        ({"taken": 5, "flash": True}, False, False),
        ({"taken": 5000}, False, False),
        ({"taken": None}, False, False),
    ],
    ids=["moments later", "split by the user", "with flash", "hours later", "at no known time"],
)
def test_what_a_light_is_shared_across(other, is_split, is_shared):
    shoot = shoot_of(analysis(200, 0, before=None), analysis(220, before=None, **other))
    if is_split:
        shoot.make(changes.split_scene(shoot.scenes[0], shoot.entries[1]))
    assert np.ptp(mireds(shoot)) < 6 if is_shared else (mireds(shoot) == estimated(shoot)).all()


def test_neighbours_choose_between_a_photos_peaks_unless_they_are_long_ago():
    def doubtful_after(seconds):
        others = (analysis(330, 10 * index) for index in range(4))
        shoot = shoot_of(*others, analysis(330, 30 + seconds, or_else=170))
        return estimated(shoot)[-1]

    assert doubtful_after(5) > 310 and doubtful_after(5000) < 265
