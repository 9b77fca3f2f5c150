"""Scores the RAW classifier under water, by relighting labelled images and veiling them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.chromaticity import DEGREE, rgb_to_chromaticity
from wbapp.colour.lights import AMBER_AXIS
from wbapp.estimators.estimate import Estimator
from wbapp.lab.evaluation.lights import is_flagged, score
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.drawing import uniform
from wbapp.lab.training.labelled import Labelled
from wbapp.photos.sample import blank_clipped

_WATERS = {
    "shallow": (0.5, 1, 1),
    "green sea": (0.19, 1, 0.8),
    "clear sea": (0.14, 1, 1.3),
    "lake": (0.25, 1, 0.55),
}
"""Lights against daylight. Water takes red first, but a red filter lets some green in."""
_STILL_BLUE = -0.2
"""In amber, after balancing."""


def _with_open_water(balanced: Tensor) -> tuple[Tensor, Tensor]:
    """Veil scenes in water, which is blue even beside a balanced subject. Return its colour too."""
    count, side = len(balanced), balanced.shape[2]

    def each(low: float, high: float) -> Tensor:
        return uniform(low, high, count, 1, 1, 1)

    def field(cells: int) -> Tensor:
        return functional.interpolate(torch.randn(count, 1, cells, cells), side, mode="bilinear")

    height = torch.linspace(1, -1, side)[:, None]
    distance = height * each(0, 2) + field(3) + 0.5 * field(8) + each(-1, 1.2)
    veil = (distance * each(1.5, 8)).sigmoid().lerp(torch.ones(()), each(0, 0.25))
    colour = torch.cat([each(0.25, 0.8), torch.ones(count, 1, 1, 1), each(1.1, 2.0)], 1)
    level = balanced.mean((1, 2, 3), keepdim=True) * each(0.3, 1.6)
    water = colour * level * (height * each(0, 0.9) + 0.15 * field(3)).exp()
    return balanced.lerp(water, veil), colour.flatten(1)


def under_water(estimator: Estimator, images: Sequence[Labelled]) -> Report:
    """The error is in log gains, as degrees of daylight: an angle hardly shows so weak a red."""
    result = Report(["water", "scene", "mean error", "median", "flagged", "water still blue"])
    torch.manual_seed(40_000)
    balanced = [blank_clipped(each.sample.linear) / np.array(each.light, "f") for each in images]
    veiled = [_with_open_water(torch.from_numpy(each).permute(2, 0, 1)[None]) for each in balanced]
    scenes = {
        "clear": balanced,
        "open water": [pixels[0].permute(1, 2, 0).numpy() for pixels, _ in veiled],
    }
    waters = np.concatenate([colour for _, colour in veiled])
    for name, gains in _WATERS.items():
        lights = np.array([each.sample.camera.daylight * gains for each in images], np.float32)
        for scene, pixels in scenes.items():
            relit = [
                replace(each, sample=replace(each.sample, linear=own * light))
                for each, own, light in zip(images, pixels, lights, strict=True)
            ]
            scored = score(estimator, relit)
            left = lights / np.array([each.estimate.light for each in scored])
            errors = np.linalg.norm(rgb_to_chromaticity(left), axis=1) / DEGREE
            flagged = np.mean([is_flagged(each.image.sample, each.estimate) for each in scored])
            blue = np.mean(np.log(waters * left) @ AMBER_AXIS < _STILL_BLUE)
            shares = f"{flagged:.0%}", f"{blue:.0%}" if scene == "open water" else ""
            result.rows.append(
                [name, scene, float(errors.mean()), float(np.median(errors)), *shares]
            )
    result.notes.append(f"{len(images)} images.")
    return result
