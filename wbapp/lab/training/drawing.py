"""Random draws for batches. None depends on a tensor's values, which would make a GPU wait."""

import torch
from torch import Tensor

from wbapp.colour.chromaticity import AXES
from wbapp.networks.constants import constant


def chance(share: float, count: int) -> Tensor:
    return (torch.rand(count) < share)[:, None]


def some_rows(share: float, count: int) -> Tensor:
    """Choose about this share of a batch, for a change that is too slow to work out for all."""
    chosen = int(share * count + torch.rand((), device="cpu"))
    return torch.randperm(count)[:chosen]


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def some_of(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randint(len(rows), (count,))]


def for_images(condition: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """Choose between whole images, by what `chance` gave."""
    return torch.where(condition[..., None, None], first, second)


def chromaticity_to_gains(chromaticities: Tensor) -> Tensor:
    """Map [..., 2] of warmth and greenness to RGB."""
    return (chromaticities @ constant(AXES, chromaticities)).exp()


def mix_channels(matrices: Tensor, images: Tensor) -> Tensor:
    return (matrices @ images.flatten(2)).view_as(images)
