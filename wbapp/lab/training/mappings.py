"""What real wrong renderings do to colours: the mappings of Afifi and Brown's WB augmenter."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wbapp.errors import UserError, describe
from wbapp.lab.training.scenes import Split, split_of_name

_SCENES_IN_A_BLOCK = 20
"""Neighbouring scenes were often shot in one place, so they stay in one split."""
# The augmenter's own histogram, which its features were made from.
_BINS, _FIRST_EDGE, _BIN_WIDTH = 60, -3.2533, 6.4 / 60
_LIKE_THE_PHOTO = 25
"""How many scenes a cast is drawn from, as in the augmenter."""
_CANDIDATES, _VOTES = 40, 3
_FAR_OUT_OF_RANGE, _WILD_SHARE = 0.15, 0.05
"""A result is wild if so many pixels fall so far outside 0 to 1. About one in fifty is."""


def _terms(encoded: Tensor) -> Tensor:
    """Map [count, 3, pixels] to the [count, 9, pixels] that a mapping multiplies."""
    r, g, b = encoded.unbind(1)
    return torch.stack([r, g, b, r * r, g * g, b * b, r * g, r * b, g * b], 1)


def _histograms(encoded: Tensor) -> Tensor:
    """Describe [count, 3, pixels] by three planes of log chroma."""
    weights = encoded.square().sum(1).sqrt() * (encoded.amin(1) > 0)
    r, g, b = encoded.clamp(min=1e-6).log().unbind(1)
    ratios = torch.stack([r - b, r - g, g - b, g - r, b - g, b - r], 1)
    bins = ((ratios - _FIRST_EDGE) / _BIN_WIDTH).floor().long().unflatten(1, (3, 2))
    is_inside = ((bins >= 0) & (bins < _BINS)).all(2)
    cells = (bins[:, :, 0] * _BINS + bins[:, :, 1]) * is_inside
    counts = weights.new_zeros(len(encoded), 3, _BINS**2)
    counts = counts.scatter_add(2, cells, weights[:, None] * is_inside)
    return (counts / (counts.sum(2, keepdim=True) + 1e-9)).sqrt().flatten(1)


@dataclass(frozen=True)
class Mappings:
    mappings: Tensor
    """[scenes, settings, 9, 3]: from the terms of a right colour to the wrong one, in sRGB."""
    features: Tensor
    """Each scene's histogram, less `mean`, on `basis`."""
    mean: Tensor
    basis: Tensor

    @classmethod
    def load(cls, folder: Path, split: Split) -> "Mappings":
        try:
            mappings, features, mean, basis = (
                torch.tensor(np.load(folder / f"{field.name}.npy")).float() for field in fields(cls)
            )
        except (OSError, ValueError, TypeError, EOFError) as error:
            raise UserError(f"{folder}: cannot read the mappings: {describe(error)}") from error
        cells = 3 * _BINS**2
        shapes = mappings.shape[2:], features.shape[:1], mean.shape, basis.shape
        if shapes != ((9, 3), mappings.shape[:1], (cells,), (cells, *features.shape[1:])):
            raise UserError(f"{folder}: the arrays do not have the shapes in docs/training.md")
        blocks = [str(scene // _SCENES_IN_A_BLOCK) for scene in range(len(mappings))]
        own = torch.tensor([split_of_name(block) == split for block in blocks], dtype=torch.bool)
        if not own.any():
            raise UserError(f"{folder}: too few scenes to have any in the {split} split")
        return cls(mappings[own], features[own], mean, basis)

    def to(self, device: str) -> "Mappings":
        return Mappings(*(getattr(self, field.name).to(device) for field in fields(self)))

    def spoil(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """Return each sRGB photo under a wrong setting, and [count, 1] of which are plausible.

        A mapping holds only for its own scene's colours. So it is taken from a scene like the
        photo, and two more such scenes, whose light is nearest to that one's, can outvote it.
        """
        count, pixels = len(encoded), encoded.flatten(2)
        own = (_histograms(pixels) - self.mean) @ self.basis
        unlikeness = self.features.square().sum(1) - 2 * own @ self.features.T
        near = unlikeness.topk(min(_CANDIDATES, len(self.features)), largest=False).indices
        first = near.gather(1, torch.randint(min(_LIKE_THE_PHOTO, near.shape[1]), (count, 1)))
        greys = (_terms(torch.full((1, 3, 1), 0.46)).mT @ self.mappings).flatten(1)
        gaps = (greys[near] - greys[first]).norm(dim=2)
        voters = near.gather(1, gaps.topk(min(_VOTES, near.shape[1]), largest=False).indices)
        setting = torch.randint(self.mappings.shape[1], (count, 1))
        results = self.mappings[voters, setting].mT @ _terms(pixels)[:, None]
        low, high = results.amin(1), results.amax(1)
        # The median of three, which is far faster than a sort. Of fewer, this is their mean.
        wrong = results.sum(1) - low - high if results.shape[1] == _VOTES else results.mean(1)
        is_far = (wrong - wrong.clamp(0, 1)).abs().amax(1) > _FAR_OUT_OF_RANGE
        is_plausible = is_far.float().mean(1, keepdim=True) < _WILD_SHARE
        return wrong.clamp(0, 1).view_as(encoded), is_plausible
