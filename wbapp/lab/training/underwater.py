"""Light that has come through water, and the open water that is seen behind a subject."""

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.lab.training.drawing import chance, uniform

_LOG_RED = -2.2, -0.5
"""Over green, against daylight. Water takes red first, but a red filter lets some green in."""
_LOG_BLUE = -0.85, 0.5
"""From a green lake to a clear sea."""
_STEPS = 9, 10
SPACING = (_LOG_RED[1] - _LOG_RED[0]) / (_STEPS[0] - 1)


def _lights(log_red: Tensor, log_blue: Tensor) -> Tensor:
    return torch.stack([log_red, torch.zeros_like(log_red), log_blue], 1).exp()


def underwater_lights(count: int) -> Tensor:
    """Draw lights relative to daylight, all well within the clusters."""
    margin = SPACING / 2
    log_red = uniform(_LOG_RED[0] + margin, _LOG_RED[1], count)
    log_blue = uniform(_LOG_BLUE[0] + margin, _LOG_BLUE[1] - margin, count)
    # Shallow water has had little time to turn green or blue.
    return _lights(log_red, log_blue * (log_red / -1.2).clamp(max=1))


def underwater_centres() -> Tensor:
    """Return clusters at even steps of gain. So little red is a small angle, yet a large gain."""
    axes = torch.linspace(*_LOG_RED, _STEPS[0]), torch.linspace(*_LOG_BLUE, _STEPS[1])
    return functional.normalize(_lights(*torch.cartesian_prod(*axes).T))


def with_open_water(balanced: Tensor) -> Tensor:
    """Veil parts of most scenes in water, which is blue even when the subject is balanced."""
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
    return balanced.lerp(water, veil * chance(0.6, count)[..., None, None])
