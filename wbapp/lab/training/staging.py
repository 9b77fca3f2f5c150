"""Kinds of photo that the sets lack, made from those that they have. All are encoded sRGB."""

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.lab.training.drawing import chance, chromaticity_to_gains, for_images, uniform


def _coordinates(side: int) -> tuple[Tensor, Tensor]:
    steps = torch.linspace(-1, 1, side)
    return steps, steps[:, None]


def _each(low: float, high: float, count: int) -> Tensor:
    return uniform(low, high, count, 1, 1, 1)


def _shading(count: int, side: int, depth: float) -> Tensor:
    corners = torch.rand(count, 1, 3, 3) * _each(0, depth, count)
    return 1 - functional.interpolate(corners, side, mode="bilinear", align_corners=True)


def hues_turned(encoded: Tensor) -> Tensor:
    """Turn each photo's colours about grey, by an angle of its own."""
    brightness = encoded.mean(1, keepdim=True)
    colour, turn = encoded - brightness, _each(-torch.pi, torch.pi, len(encoded))
    across = (colour.roll(1, 1) - colour.roll(-1, 1)) / 3**0.5
    return (brightness + colour * turn.cos() + across * turn.sin()).clamp(0, 1)


def _plain_grounds(count: int, side: int) -> Tensor:
    """Return walls and studio papers: most are white or grey, and the rest any colour."""
    level = _each(0, 1.25, count).sqrt()
    colour = 1 - torch.rand(count, 3, 1, 1) * _each(0.15, 1, count)
    grounds = for_images(chance(0.6, count), level, level * colour / colour.amax(1, keepdim=True))
    return (grounds * _shading(count, side, 0.35)).clamp(0, 1)


def on_plain_grounds(encoded: Tensor) -> Tensor:
    """Keep the middle of each photo, as a sitter or a product stands in a studio."""
    count, side = len(encoded), encoded.shape[2]
    x, y = _coordinates(side)
    across = (x - _each(-0.15, 0.15, count)) / _each(0.3, 0.75, count)
    down = (y - _each(-0.05, 0.35, count)) / _each(0.5, 1.1, count)
    outside = ((across.square() + down.square() - 1) * 6).clamp(0, 1)
    return encoded.lerp(_plain_grounds(count, side), outside)


def with_pages(encoded: Tensor) -> Tensor:
    """Lay a printed page on each photo. It has one colour, like a toned print, and is none."""
    count, side = len(encoded), encoded.shape[2]
    x, y = _coordinates(side)
    turn = 0.08 * torch.randn(count, 1, 1, 1)
    x, y = x + turn * y, y - turn * x
    from_middle = torch.maximum(x.abs() / _each(0.5, 1.2, count), y.abs() / _each(0.6, 1.2, count))
    lines = ((y * _each(20, 90, count)).sin() + 0.3).clamp(0, 1)
    words = (1.5 * torch.rand(count, 1, side, side)).clamp(max=1)
    has_text = (from_middle < _each(0.55, 0.9, count)) & (y < _each(-0.2, 1.5, count))
    ink = lines * words * has_text * _each(0.2, 0.9, count)
    paper = _each(0.6, 1, count) * _shading(count, side, 0.3) * (1 - ink)
    desks = for_images(chance(0.6, count), _plain_grounds(count, side), encoded)
    return torch.where(from_middle < 1, paper, desks * _each(0.3, 1, count))


def _toners(count: int) -> Tensor:
    """Draw steps away from grey: most towards sepia, some towards cyanotype, and some any way."""
    sepia, blue = 0.25 * torch.randn(count), torch.pi - 0.15 + 0.3 * torch.randn(count)
    hue = torch.where(chance(0.65, count)[:, 0], sepia, blue)
    hue = torch.where(chance(0.2, count)[:, 0], uniform(0, 2 * torch.pi, count), hue)
    steps = torch.stack([hue.cos(), hue.sin()], 1) * uniform(0.15, 0.8, count, 1).square()
    return chromaticity_to_gains(steps).log()[..., None, None]


def toned_prints(encoded: Tensor) -> tuple[Tensor, Tensor]:
    """Return each photo as a toned print, and in plain black and white."""
    count = len(encoded)
    mixer = torch.rand(count, 3, 1, 1) + 0.1
    grey = (encoded * mixer).sum(1, keepdim=True) / mixer.sum(1, keepdim=True)
    middle, is_split = _toners(count), chance(0.25, count)
    # Split toning gives the shadows the highlights' opposite colour, or any other.
    highlights = middle * for_images(is_split, _each(0.4, 1, count), _each(0, 0.95, count) ** 2)
    opposite = for_images(chance(0.6, count), -middle, _toners(count))
    shadows = for_images(is_split, opposite, middle) * _each(0, 0.75, count) ** 2
    middle = for_images(is_split, middle * _each(-0.3, 0.5, count), middle)
    colour = shadows * (1 - grey) ** 2 + 2 * middle * grey * (1 - grey) + highlights * grey**2
    faded = grey.lerp(torch.full_like(grey, 0.6), _each(-0.3, 0.25, count).clamp(min=0))
    return (faded + colour).clamp(0, 1), faded.expand_as(encoded)
