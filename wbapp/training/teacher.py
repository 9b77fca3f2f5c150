"""Model-labelled masks for photos that have none, which is where nearly all the interiors are.

A linear head on a large frozen network learns from the few real masks, and labels the rest.
"""

from collections.abc import Sequence

import numpy as np
import timm
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.spaces import Array
from wbapp.errors import UserError, describe
from wbapp.networks.backbones import standardise
from wbapp.photos.masks import CLASSES
from wbapp.training.masked import ALLOWED, UNLABELLED, Masked

_SIDE = 196
_GRID = _SIDE // 14
_MOST_FROM_ONE_SET = 200
_LEAST_CONFIDENCE = 0.6


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Return cross-entropy for labels that may allow several classes. Classes come last."""
    allowed = torch.from_numpy(ALLOWED).to(logits.device)[labels.long()]
    losses = logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)
    return losses.sum() / (labels != UNLABELLED).sum().clamp(min=1)


@torch.no_grad()
def _features(network: nn.Module, photos: Sequence[Masked], device: str) -> Tensor:
    found = []
    for start in track(range(0, len(photos), 8), "Labelling", transient=True):
        srgb = torch.from_numpy(np.stack([photo.srgb for photo in photos[start : start + 8]]))
        encoded = functional.interpolate(srgb.permute(0, 3, 1, 2) / 255, _SIDE, mode="bilinear")
        found.append(network(standardise(encoded.to(device)))[:, -_GRID * _GRID :].cpu())
    return torch.cat(found).unflatten(1, (_GRID, _GRID))


def model_labels(
    name: str, masked: Sequence[Masked], unmasked: Sequence[Masked], device: str
) -> Array:
    try:
        network = timm.create_model(name, pretrained=True, img_size=_SIDE, global_pool="")
    except Exception as error:  # The hub's client raises types of its own.
        raise UserError(f"could not get the teacher {name}: {describe(error)}") from error
    network.eval().to(device)
    by_set: dict[object, list[Masked]] = {}
    for photo in masked:
        by_set.setdefault(photo.path.parent, []).append(photo)
    lessons = [p for own in by_set.values() for p in own[:: -(-len(own) // _MOST_FROM_ONE_SET)]]
    features = _features(network, lessons, device).flatten(0, 2)
    labels = torch.from_numpy(np.stack([photo.labels for photo in lessons]))
    labels = functional.interpolate(labels[:, None], _GRID, mode="nearest-exact").flatten()

    torch.manual_seed(0)
    head = nn.Linear(features.shape[1], len(CLASSES))
    optimiser = torch.optim.AdamW(head.parameters(), 2e-3, weight_decay=0.1)
    # Rare classes, the indoor ones above all, are drawn more often than their area says.
    odds = labels.bincount()[labels.long()].float() ** -0.4
    for picked in torch.multinomial(odds, 1500 * 1024, replacement=True).split(1024):
        optimiser.zero_grad()
        label_loss(head(features[picked]), labels[picked]).backward()
        optimiser.step()

    masks = []
    for logits in head(_features(network, unmasked, device)).detach().permute(0, 3, 1, 2):
        enlarged = functional.interpolate(logits[None], masked[0].labels.shape, mode="bilinear")
        confidence, classes = enlarged[0].softmax(0).max(0)
        masks.append(torch.where(confidence > _LEAST_CONFIDENCE, classes, UNLABELLED).byte())
    return torch.stack(masks).numpy()
