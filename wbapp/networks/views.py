"""Crops, flips and small turns: the transformations that leave an image's colours alone."""

import torch
from torch import Tensor
from torch.nn import functional


def random_frames(
    count: int, smallest_crop: float, largest_turn: float, generator: torch.Generator | None = None
) -> Tensor:
    """Return [count, 2, 3] affine frames. Crops are shares of the side, turns are in degrees."""
    draw = torch.rand(6, count, generator=generator)
    width, height = smallest_crop + (1 - smallest_crop) * draw[:2]
    turn = torch.deg2rad(largest_turn * (2 * draw[2] - 1))
    left, top = (2 * draw[3] - 1) * (1 - width), (2 * draw[4] - 1) * (1 - height)
    width = torch.where(draw[5] < 0.5, -width, width)
    cos, sin = turn.cos(), turn.sin()
    rows = [width * cos, -height * sin, left, width * sin, height * cos, top]
    return torch.stack(rows, 1).view(count, 2, 3)


def fixed_frames(count: int, smallest_crop: float, largest_turn: float) -> Tensor:
    """Return the same frames on every call, in mirrored pairs so that a mirror changes nothing."""
    generator = torch.Generator().manual_seed(0)
    frames = random_frames(max(count // 2, 1), smallest_crop, largest_turn, generator)
    return torch.cat([frames, frames * torch.tensor([[-1.0], [1.0]])])


def look_through(
    images: Tensor, frames: Tensor, side: int, mode: str = "nearest", outside: str = "zeros"
) -> Tensor:
    """Return each image as seen through its frame."""
    # affine_grid would make a GPU wait, and is slow with so thin a matrix.
    steps = torch.linspace(1 / side - 1, 1 - 1 / side, side, device=images.device)
    across, down, middle = frames.to(images)[:, None, None].unbind(4)
    grid = (across * steps[:, None] + middle) + down * steps[:, None, None]
    return functional.grid_sample(images, grid, mode, outside, align_corners=False)
