"""Users' own JPEG weights of format 1 are read as they were: by a gate, and in several looks."""

import numpy as np
import torch

from tests.estimators.test_methods import rendered_sample
from tests.estimators.test_restraint import GRID
from tests.files import photo
from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.chromaticity import AXES, chromaticity_to_light, light_to_chromaticity
from wbapp.colour.profiles import named_space
from wbapp.estimators.classifier import ClassifierEstimator
from wbapp.networks.classifier import Classifier, ClassifierConfig
from wbapp.networks.device import Device
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

GATE = 0.97, 0.98


class Timid(torch.nn.Module):
    """Takes the mean colour for the cast, but never sees more than 0.3 of amber at once."""

    def __init__(self):
        super().__init__()
        self.register_buffer("centres", torch.tensor(np.exp(GRID @ AXES)).float())

    def forward(self, views):
        seen = views.mean((2, 3)).log() @ torch.tensor(AXES.T).float()
        return -torch.cdist(seen.clamp(-0.3, 0.3), torch.tensor(GRID).float()).square() / 0.002


def estimate(pixels):
    config = ClassifierConfig(rendered=True, cast_from=GATE[0], cast_by=GATE[1])
    estimator = ClassifierEstimator(Device("cpu", print), lambda _: Classifier(config, Timid()))
    return estimator.estimate([rendered_sample(pixels)])[0]


def with_amber(amount):
    grey_on_average = np.random.default_rng(0).integers(70, 150, (64, 64, 3), np.uint8)
    opposite, srgb = chromaticity_to_light(np.array([-amount, 0]), SRGB), named_space("srgb")
    return render(Photo(grey_on_average, srgb), Edit(opposite), srgb)


def test_further_looks_find_what_a_deep_cast_hid_from_the_first():
    found = estimate(with_amber(0.6))
    assert isinstance(found.light, Cast) and light_to_chromaticity(found.light, SRGB)[0] > 0.5
    # A scene's photos are judged again together, by the calibration that their estimates carry.
    assert found.calibration.sure_of_a_cast == GATE and found.trim is None


def test_a_right_photo_and_a_toned_one_are_left():
    assert estimate(with_amber(0)).light == NO_CAST
    assert "toned" in estimate((photo()[..., 1:2] * (1, 0.85, 0.6)).astype(np.uint8)).note
