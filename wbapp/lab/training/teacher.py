"""Model-labelled masks, for photos that have none and for people whose skin is not marked.

A linear head on a large frozen network learns from the real masks, and fills in what is open.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import timm
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.spaces import Array
from wbapp.errors import UserError, describe
from wbapp.lab.training.masked import ALLOWED, LABELS, UNLABELLED, Masked, has_mask
from wbapp.networks.backbones import standardise
from wbapp.networks.constants import constant
from wbapp.networks.precision import half_precision
from wbapp.photos.masks import CLASSES

_SIDE = 280
_GRID = _SIDE // 14
_MOST_FROM_ONE_SET = 150
_SKIN, _PERSON_OR_SKIN = LABELS.index("skin"), LABELS.index("person or skin")
_LEAST_CONFIDENCE = 0.6


def label_loss(logits: Tensor, labels: Tensor, weights: Tensor | float = 1) -> Tensor:
    """Return cross-entropy for labels that may allow several classes. Classes come last."""
    allowed = constant(ALLOWED, logits).bool()[labels.long()]
    losses = logits.logsumexp(-1) - logits.masked_fill(~allowed, -1e4).logsumexp(-1)
    return (losses * weights).sum() / (labels != UNLABELLED).sum().clamp(min=1)


@torch.no_grad()
def _features(network: nn.Module, photos: Sequence[Masked], device: str) -> Tensor:
    found = []
    for start in track(range(0, len(photos), 8), "Labelling", transient=True):
        srgb = torch.from_numpy(np.stack([photo.srgb for photo in photos[start : start + 8]]))
        encoded = functional.interpolate(srgb.permute(0, 3, 1, 2) / 255, _SIDE, mode="bilinear")
        with half_precision(device, on_cpu=True):
            tokens = network(standardise(encoded.to(device)))
        found.append(tokens[:, -_GRID * _GRID :].float().cpu())
    return torch.cat(found).unflatten(1, (_GRID, _GRID))


def is_open(photo: Masked) -> bool:
    return not has_mask(photo) or (photo.labels == _PERSON_OR_SKIN).mean() > 0.04


def _close_ups(photos: Sequence[Masked]) -> list[Masked]:
    """Return the heads of figures whose skin is marked, enlarged to look like portraits."""
    found = []
    for photo in photos:
        rows, columns = np.nonzero(photo.labels == _SKIN)
        if len(rows) < 20:
            continue
        side = len(photo.labels)
        middle = int(columns[rows < rows.min() + side // 16].mean())
        top, left = max(rows.min() - side // 14, 0), max(middle - side // 7, 0)
        part = np.s_[top : top + side // 4, left : left + 2 * side // 7]
        srgb = cv2.resize(photo.srgb[part], (side, side), interpolation=cv2.INTER_CUBIC)
        labels = cv2.resize(photo.labels[part], (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        found.append(Masked(photo.path, srgb, labels))
    return found


def _filled_in(photo: Masked, logits: Tensor) -> Array:
    """Choose among the classes that its own mask allows, wherever the head is confident."""
    enlarged = functional.interpolate(logits[None], photo.labels.shape, mode="bilinear")[0]
    own = torch.from_numpy(photo.labels)
    allowed = torch.from_numpy(ALLOWED)[own.long()].permute(2, 0, 1)
    confidence, classes = enlarged.masked_fill(~allowed, -1e4).softmax(0).max(0)
    # Between two classes, a bare majority is no confidence.
    least = torch.where(own == _PERSON_OR_SKIN, 0.8, _LEAST_CONFIDENCE)
    return torch.where(confidence > least, classes, own).byte().numpy()


def load_teacher(name: str) -> nn.Module:
    try:
        return timm.create_model(name, pretrained=True, img_size=_SIDE, global_pool="")
    except Exception as error:  # The hub's client raises types of its own.
        raise UserError(f"could not get the teacher {name}: {describe(error)}") from error


def model_labels(
    network: nn.Module, masked: Sequence[Masked], wanted: Sequence[Masked], device: str
) -> Array:
    """`network` maps pictures to tokens, of which the last are a grid of patches."""
    network.eval().to(device)
    by_set: dict[object, list[Masked]] = {}
    for photo in masked:
        by_set.setdefault(photo.path.parent, []).append(photo)
    lessons = [p for own in by_set.values() for p in own[:: -(-len(own) // _MOST_FROM_ONE_SET)]]
    lessons += _close_ups(masked)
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

    masks: list[Array] = []
    for start in range(0, len(wanted), 256):
        some = wanted[start : start + 256]
        logits = head(_features(network, some, device)).detach().permute(0, 3, 1, 2)
        masks += map(_filled_in, some, logits)
    return np.stack(masks)
