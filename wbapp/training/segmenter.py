"""Trains the segmenter, on photos with casts so that it works before they are corrected."""

import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from wbapp.atomic import write_whole
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.networks.segmenter import SIDE, Segmenter
from wbapp.networks.views import look_through, random_frames
from wbapp.training.batches import chance, uniform
from wbapp.training.loop import Run, fit, muon_and_adamw
from wbapp.training.masked import Masked, has_mask, load_masked
from wbapp.training.teacher import label_loss, model_labels


@dataclass(frozen=True)
class SegmenterRecipe:
    steps: int = 3000
    batch: int = 16
    learning_rate: float = 1.5e-3
    crop_side: int = 128
    teacher: str = "vit_small_patch14_dinov2.lvd142m"
    """The timm model that labels photos without a mask. If empty, they are left out."""


SEGMENTER_RECIPES = {"segmenter": SegmenterRecipe()}


def _teach(name: str, masked: list[Masked], unmasked: list[Masked], run: Run) -> Array:
    kept = run.checkpoint and run.checkpoint.with_suffix(".model-labelled")
    if kept and kept.exists() and len(labels := np.load(kept)) == len(unmasked):
        return labels
    labels = model_labels(name, masked, unmasked, run.device)
    if kept:
        np.save(content := io.BytesIO(), labels)
        write_whole(kept, content.getbuffer(), replace=True)
    return labels


def train_segmenter(folders: Sequence[Path], recipe: SegmenterRecipe, run: Run) -> Segmenter:
    found = load_masked(folders, "train", SIDE)
    photos = [photo for photo in found if has_mask(photo)]
    if not photos:
        raise UserError("found no masks; docs/training.md gives the layouts")
    masks = [photo.labels for photo in photos]
    if recipe.teacher and (unmasked := [photo for photo in found if not has_mask(photo)]):
        masks.extend(_teach(recipe.teacher, photos, unmasked, run))
        photos += unmasked
    images = torch.from_numpy(np.stack([photo.srgb for photo in photos])).permute(0, 3, 1, 2)
    labels = torch.from_numpy(np.stack(masks))[:, None]
    sizes = Counter(photo.path.parent for photo in photos)
    odds = torch.tensor([sizes[photo.path.parent] ** -0.3 for photo in photos])

    torch.manual_seed(run.seed)
    network = Segmenter(pretrained=True).to(run.device)

    def loss_at(progress: float) -> Tensor:
        count = recipe.batch
        picked = torch.multinomial(odds, count, replacement=True)
        frames = random_frames(count, 0.55, 0, torch.default_generator)
        encoded = look_through(images[picked] / 255, frames, recipe.crop_side, "bilinear")
        wanted = look_through(labels[picked].float(), frames, recipe.crop_side // 4)[:, 0]
        gains = torch.where(chance(0.6, count), uniform(0.7, 1.3, count, 3), 1)[..., None, None]
        cast = (encoded * gains).clamp(0, 1) ** uniform(0.8, 1.25, count, 1, 1, 1)
        return label_loss(network(cast.to(run.device)).permute(0, 2, 3, 1), wanted.to(run.device))

    optimisers = muon_and_adamw(network, recipe.learning_rate, 0.05)
    fit(network, optimisers, loss_at, recipe.steps, run, f"{recipe} {len(photos)} photos")
    return network
