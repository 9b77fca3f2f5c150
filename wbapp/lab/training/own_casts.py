"""Finds ordinary photos that have a cast already. Learned as right, they teach leaving it in."""

import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.chromaticity import AXES, DEGREE
from wbapp.lab.training import casts
from wbapp.networks.classifier import Classifier
from wbapp.networks.constants import constant
from wbapp.system.bundled import shipped_weights

_AMBER_AND_GREEN = 1.0, 1.5
"""A green or magenta cast is the more plainly wrong."""
_FEWEST_KEPT = 0.25


@torch.no_grad()
def own_casts(photos: Tensor, device: str) -> Tensor:
    """Return the degrees of each 8-bit photo's cast, as the shipped RAW classifier judges it."""
    model = Classifier.load(shipped_weights("classifier"))
    network = model.network.to(device)
    centres = network.get_buffer("centres")
    clusters = centres.log() @ constant(AXES.T * _AMBER_AND_GREEN, centres)
    found = []
    for some in photos.split(64):
        encoded = functional.interpolate(some.to(device) / 255, model.config.view_side, mode="area")
        unclipped = encoded.amax(1, keepdim=True) < 0.985
        posteriors = network(casts.unrender(casts.to_linear(encoded)) * unclipped).softmax(1)
        found.append((posteriors @ clusters).norm(dim=1) / DEGREE)
    return torch.cat(found).cpu()


def well_balanced(photos: Tensor, largest_cast: float, device: str) -> Tensor:
    """Return the numbers of the photos to learn from. The best few stay, whatever their casts."""
    sizes = own_casts(photos, device)
    return (sizes <= max(largest_cast, float(sizes.quantile(_FEWEST_KEPT)))).nonzero()[:, 0]
