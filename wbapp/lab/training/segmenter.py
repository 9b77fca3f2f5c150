"""Trains the segmenter, on photos with casts so that it works before they are corrected."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.lab.training.casts import spoil_photos, to_encoded
from wbapp.lab.training.drawing import chance, uniform
from wbapp.lab.training.loop import Run, fit, muon_and_adamw
from wbapp.lab.training.masked import LABELS, Masked, has_mask, load_masked
from wbapp.lab.training.teacher import is_open, label_loss, load_teacher, model_labels
from wbapp.networks import pyramid
from wbapp.networks.constants import constant
from wbapp.networks.precision import half_precision
from wbapp.networks.segmenter import Segmenter, SegmenterConfig
from wbapp.networks.views import look_through, random_frames
from wbapp.system.atomic import write_whole

_SKIN = LABELS.index("skin")
_SKIN_WEIGHT = 2.5


@dataclass(frozen=True)
class SegmenterRecipe:
    encoder: str = pyramid.ENCODER
    pretrained: bool = True
    side: int = 320
    steps: int = 4000
    batch: int = 64
    learning_rate: float = 1.5e-3
    crop_side: int = 256
    teacher: str = "vit_small_patch14_dinov2.lvd142m"
    """The timm model that fills in open labels. If empty, photos without a mask are left out."""


SEGMENTER_RECIPES = {"segmenter": SegmenterRecipe()}


def taught_labels(name: str, masked: list[Masked], wanted: list[Masked], run: Run) -> Array:
    kept = run.checkpoint and run.checkpoint.with_suffix(".model-labelled.npz")
    shape = len(wanted), *wanted[0].labels.shape
    if kept and kept.exists() and (labels := np.load(kept)["labels"]).shape == shape:
        return labels
    labels = model_labels(load_teacher(name), masked, wanted, run.device)
    if kept:
        np.savez_compressed(content := io.BytesIO(), labels=labels)
        write_whole(kept, content.getbuffer(), replace=True)
    return labels


def with_casts(encoded: Tensor, share: float) -> Tensor:
    return to_encoded(spoil_photos(encoded, chance(share, len(encoded)))[0])


def _with_darker_skin(encoded: Tensor, labels: Tensor) -> Tensor:
    """Dark skin is scarce in the sets."""
    skin = functional.avg_pool2d((labels == _SKIN).float(), 3, 1, 1)
    skin = functional.interpolate(skin, encoded.shape[2:], mode="bilinear")
    depth = uniform(0.3, 1, len(encoded), 1) * chance(0.3, len(encoded))
    return encoded * (1 - skin * (depth * constant([0.6, 0.66, 0.7], skin))[..., None, None])


def train_segmenter(folders: Sequence[Path], recipe: SegmenterRecipe, run: Run) -> Segmenter:
    found = load_masked(folders, "train", recipe.side)
    if not (masked := [photo for photo in found if has_mask(photo)]):
        raise UserError("found no masks; docs/training.md gives the layouts")
    masks = {photo: photo.labels for photo in masked}
    if recipe.teacher and (wanted := [photo for photo in found if is_open(photo)]):
        masks.update(zip(wanted, taught_labels(recipe.teacher, masked, wanted, run), strict=True))
    photos = list(masks)
    images = torch.from_numpy(np.stack([photo.srgb for photo in photos])).permute(0, 3, 1, 2)
    labels = torch.from_numpy(np.stack(list(masks.values())))[:, None]
    sizes = Counter(photo.path.parent for photo in photos)
    # Skin is marked in few photos, and fills little of them.
    odds = torch.tensor([
        sizes[photo.path.parent] ** -0.3
        * (1 if has_mask(photo) else 0.35)
        * (1.5 if (photo.labels == _SKIN).any() else 1)
        for photo in photos
    ])  # fmt: skip
    images, labels, odds = (each.to(run.device) for each in (images, labels, odds))

    torch.manual_seed(run.seed)
    network = Segmenter(SegmenterConfig(recipe.encoder, recipe.side), pretrained=recipe.pretrained)
    network.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def draw(count: int) -> tuple[Tensor, Tensor]:
        picked = torch.multinomial(odds, count, replacement=True)
        upright, tilted = random_frames(count, 0.5, 3), random_frames(count, 0.35, 35)
        frames = torch.where(chance(0.25, count)[..., None], tilted, upright)
        encoded = look_through(
            images[picked] / 255, frames, recipe.crop_side, "bilinear", "reflection"
        )
        right = look_through(
            labels[picked].float(), frames, recipe.crop_side // 2, outside="reflection"
        )
        encoded = _with_darker_skin(encoded, right) ** uniform(0.75, 1.35, count, 1, 1, 1)
        return torch.cat([with_casts(encoded[: count // 3], 1), encoded[count // 3 :]]), right[:, 0]

    def loss_at(progress: float) -> Tensor:
        with torch.device(run.device):
            encoded, right = draw(recipe.batch)
        with half_precision(run.device):
            logits = network(encoded)
        logits = functional.interpolate(logits.float(), right.shape[1:], mode="bilinear")
        weights = 1 + (_SKIN_WEIGHT - 1) * (right == _SKIN)
        return label_loss(logits.permute(0, 2, 3, 1), right, weights)

    optimisers = muon_and_adamw(network, recipe.learning_rate, 0.05)
    fit(network, optimisers, loss_at, recipe.steps, run, f"{recipe} {len(photos)} photos")
    return network
