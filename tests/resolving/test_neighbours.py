"""What the photos of one scene tell each other."""

import numpy as np
import pytest

from tests.estimators.test_restraint import CENTRES, hill
from tests.resolving.made_up import analysis, estimated, shoot_of
from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.estimators.estimate import Calibration
from wbapp.estimators.probabilities import summarise
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis


def pooled(*chances_of_being_right):
    """Return the amber that each photo of a scene with a mild cast loses: alone, and together."""
    analyses = []
    for second, is_right in enumerate(chances_of_being_right):
        posterior = np.append(is_right, (1 - is_right) * hill(0.15, width=0.06))
        found = summarise(CENTRES, posterior, Calibration(1.5, 6.4, None), Cast)
        analyses.append(Analysis(Facts((1, 1), "A", second), SRGB, NO_CAST, found))
    shoot = shoot_of(*analyses)
    assert len({entry.scene for entry in shoot}) == 1
    return np.array([(e.alone.chromaticity[0], e.analysis.chromaticity[0]) for e in shoot]).T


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


def test_a_raw_that_is_sure_of_its_light_is_moved_less_than_one_that_is_not(monkeypatch):
    def moved(width):
        others = [analysis(200, second) for second in range(1, 9)]
        odd = analysis(212, 4.5, width=width)
        return estimated(shoot_of(odd))[0] - estimated(shoot_of(odd, *others))[0]

    sure, unsure = moved(5), moved(30)
    monkeypatch.setattr("wbapp.resolving.evidence.neighbours._LEAST_HELP", 1)
    assert 0 < sure < 0.7 * moved(5) and unsure == pytest.approx(moved(30), rel=0.1)
