"""Dresses photos up with what a wedding has, and what is easily taken for a second light."""

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.lab.training.drawing import chance, for_images, uniform

_BALLOONS = 7


def at_a_party(encoded: Tensor) -> Tensor:
    """Map [count, 3, side, side] sRGB from 0 to 1 to the same, still under one white light."""
    count = len(encoded)
    for share, change in ((0.3, _in_pastels), (0.2, _with_balloons), (0.2, _against_a_blown_sky)):
        encoded = for_images(chance(share, count), change(encoded), encoded)
    return encoded


def _pastels(count: int) -> Tensor:
    colours = 1 - torch.rand(count, 3, 1, 1) * uniform(0.1, 0.5, count, 1, 1, 1)
    return colours / colours.amax(1, True)


def _in_pastels(encoded: Tensor) -> Tensor:
    """Dye the whites in a part of the picture. A light would colour the skin beside them too."""
    count, side = len(encoded), encoded.shape[2]
    brightest, darkest = encoded.amax(1, True), encoded.amin(1, True)
    is_white = (40 * (0.14 - (brightest - darkest) / (brightest + 0.05))).sigmoid()
    is_white = is_white * (20 * (brightest - 0.4)).sigmoid()
    part = functional.interpolate(torch.randn(count, 1, 3, 3), side, mode="bicubic")
    return encoded.lerp(encoded * _pastels(count), is_white * (12 * part).sigmoid())


def _with_balloons(encoded: Tensor) -> Tensor:
    count, side = len(encoded), encoded.shape[2]
    down, across = torch.meshgrid(*[torch.linspace(-1, 1, side)] * 2, indexing="ij")
    colour = _pastels(count) ** uniform(1, 2.5, count, 1, 1, 1)
    bunch = uniform(-0.9, 0.9, 2, count, 1, 1, 1)
    for _ in range(_BALLOONS):
        top, left = bunch + 0.3 * torch.randn_like(bunch)
        radius = uniform(0.1, 0.3, count, 1, 1, 1)
        y, x = (down - top) / (1.2 * radius), (across - left) / radius
        shading = uniform(0.7, 1, count, 1, 1, 1) - 0.12 * ((y + 0.4) ** 2 + x**2)
        inside = ((1 - y.hypot(x)) * radius * side / 2).clamp(0, 1)
        encoded = encoded.lerp(colour * shading.clamp(min=0), inside)
    return encoded


def _against_a_blown_sky(encoded: Tensor) -> Tensor:
    count, side = len(encoded), encoded.shape[2]
    height = torch.linspace(1, -1, side)[:, None] + uniform(-0.4, 0.6, count, 1, 1, 1)
    # A sky is bright in blue, and skin is not.
    is_sky = (25 * (encoded[:, 2:] - 0.55)).sigmoid() * (6 * height).sigmoid()
    shaded = encoded * uniform(0.7, 1, count, 1, 1, 1)
    return shaded.lerp((encoded * uniform(1.2, 2, count, 1, 1, 1)).clamp(max=1), is_sky)
