"""Pictures under two or three lights, with the same pictures under white as their answers."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.chromaticity import AXES
from wbapp.lab.training.drawing import chance, chromaticity_to_gains, for_images, uniform
from wbapp.lab.training.tables import read_table
from wbapp.networks.light_mapper import brightness_key

_WIDEST_GAP = torch.tensor([1.6, 0.35])
"""Beyond this, a measured light is a coloured lamp or a faulty reading."""
_ALONG_BLACK_BODIES = torch.tensor([1, 0.04])


class Lit(NamedTuple):
    white: Tensor
    """[count, 3, side, side], balanced in a typical camera's RGB."""
    shares: Tensor
    """Of the cool light, the warm one and a third."""


def measured_gaps(table: Path) -> Tensor:
    """Return the step from the cooler to the warmer light of each real scene in a table."""
    columns = ["r1", "b1", "r2", "b2"]
    ratios = np.array([row.numbers(*columns) for row in read_table(table, columns)])
    ratios = ratios[(ratios > 0).all(1)]
    red, blue = np.log(ratios[:, :2] / ratios[:, 2:]).T
    gaps = np.column_stack([red, np.zeros_like(red), blue]) @ AXES.T
    return torch.tensor(gaps * np.sign(gaps[:, :1])).float()


def draw_lights(gaps: Tensor, is_mixed: Tensor) -> Tensor:
    """Return [count, 3, 2]: the chromaticities of each picture's three lights."""
    count = len(is_mixed)
    cool = torch.tensor([0.05, 0.02]) + torch.randn(count, 2) * torch.tensor([0.14, 0.035])
    gap = gaps[torch.randint(len(gaps), (count,))] * uniform(0.75, 1.15, count, 1)
    gap = gap.clamp(-_WIDEST_GAP, _WIDEST_GAP)
    # The measured set is rich in coloured lamps. Most real pairs differ in warmth alone.
    in_warmth = (0.2 + 0.75 * gap.norm(dim=1, keepdim=True)) * _ALONG_BLACK_BODIES
    gap = torch.where(chance(0.75, count), in_warmth, gap) + 0.04 * torch.randn(count, 2)
    tube = cool + gap * torch.rand(count, 1) + uniform(-0.05, 0.3, count, 1) * torch.tensor([0, 1])
    third = torch.where(chance(0.2, count), tube, cool + gap * chance(0.5, count))
    lights = torch.stack([cool, cool + gap, third], 1)
    single = cool + gap * chance(0.45, count) * torch.rand(count, 1)
    return torch.where(is_mixed[..., None], lights, single[:, None])


def light_map(shares: Tensor, chromaticities: Tensor) -> Tensor:
    lights = chromaticity_to_gains(chromaticities)
    lights = lights / lights[..., 1:2]
    return (lights.mT @ shares.flatten(2)).view_as(shares)


def dimmed(room: Lit) -> Lit:
    """Turn each of a room's lights up or down, so that all have a say."""
    count = len(room.white)
    # Real rooms have more corners and shades than these, which keep their lights further apart.
    shares = (room.shares + 1e-4) ** uniform(1, 2, count, 1, 1, 1)
    shares = shares / shares.sum(1, True)
    power = uniform(-0.8, 0.8, count, 3, 1, 1).exp() / (shares.mean((2, 3), True) + 0.04)
    power[:, 2] *= chance(0.5, count)[..., None] + 0.01
    parts = shares * power
    return Lit(room.white * parts.sum(1, True), parts / parts.sum(1, True))


def _field(count: int, cells: int, side: int) -> Tensor:
    return functional.interpolate(torch.randn(count, 1, cells, cells), side, mode="bicubic")


def _along_edges(field: Tensor, picture: Tensor) -> Tensor:
    """Even a field out within each surface, so that it changes where the picture does."""
    guide = (picture / brightness_key(picture) + 0.03).log()
    for step in (1, 2, 4, 8, 3, 1):
        total, weight = field.clone(), torch.ones_like(field)
        for axis in (2, 3):
            length = field.shape[axis] - step
            apart = guide.narrow(axis, 0, length) - guide.narrow(axis, step, length)
            alike = (-8 * apart.square().sum(1, True)).exp()
            for here, there in ((0, step), (step, 0)):
                total.narrow(axis, here, length).add_(alike * field.narrow(axis, there, length))
                weight.narrow(axis, here, length).add_(alike)
        field = total / weight
    return field


def split_light(white: Tensor) -> Lit:
    """Share photos out between lights: by a slope, a pool of light, patches and brightness."""
    count, side = len(white), white.shape[2]

    def some(share: float, low: float, high: float) -> Tensor:
        return uniform(low, high, count, 1, 1, 1) * chance(share, count)[..., None, None]

    def standard(field: Tensor) -> Tensor:
        return (field - field.mean((2, 3), True)) / (field.std((2, 3), keepdim=True) + 1e-3)

    y, x = torch.meshgrid(*[torch.linspace(-1, 1, side)] * 2, indexing="ij")
    turn = torch.randint(4, (count, 1, 1, 1)) * torch.pi / 2 + some(0.6, -0.8, 0.8)
    slope = standard(x * turn.cos() + y * turn.sin())
    pool = standard(((x - some(1, -1, 1)) ** 2 + (y - some(1, -1, 1)) ** 2 + 0.04).log())
    brightness = standard((white.mean(1, True) / brightness_key(white) + 0.03).log())
    patches = some(0.6, 0, 1) * _field(count, 3, side) + some(0.4, 0, 0.7) * _field(count, 6, side)
    field = some(0.6, 0.1, 1) * slope + some(0.4, -1, 1) * pool + patches + 0.02 * slope
    followed = _along_edges(field, white) + some(0.5, -0.5, 0.5) * brightness
    field = for_images(chance(0.7, count), followed, field)
    is_wall = chance(0.15, count)[..., None, None]  # Two rooms, side by side.
    field = standard(torch.where(is_wall, slope, field)) + some(1, -0.7, 0.7)
    hardness = torch.where(is_wall, some(1, 1, 3.5), some(1, 0, 1.7)).exp()
    third = hardness * _field(count, 3, side) - 1 - 20 * chance(0.75, count)[..., None, None]
    shares = torch.cat([hardness * field / 2, -hardness * field / 2, third], 1).softmax(1)
    power = (0.45 * torch.randn(count, 3, 1, 1)).exp()
    return Lit(white * (shares * power).sum(1, True), shares)
