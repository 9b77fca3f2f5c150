"""Trains the semantic model, on casts as cameras render them or on the paper's."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.casts import MID_GREY, TYPICAL_MATRIX, TYPICAL_TONE
from wbapp.lab.training import casts
from wbapp.lab.training.drawing import chance, for_images, uniform
from wbapp.lab.training.labelled import load_sets, split_of_labelled
from wbapp.lab.training.loop import Run, fit, muon_and_adamw, warm_up_then_decay
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.masked import ALLOWED, UNLABELLED, Masked, load_masked
from wbapp.lab.training.own_casts import well_balanced
from wbapp.networks.constants import constant
from wbapp.networks.precision import half_precision
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.semantic import SemanticConfig, SemanticModel
from wbapp.networks.views import look_through, random_frames
from wbapp.photos.masks import CLASSES


@dataclass(frozen=True)
class SemanticRecipe:
    network: str = "compact"
    side: int = 64
    use_mask: bool = True
    steps: int = 4000
    batch: int = 48
    learning_rate: float = 3e-3
    unspoiled: float = 0.15
    real_casts: bool = True
    """Casts as cameras render them. The paper's are gains of up to 30% on stored values."""
    mapped: float = 0.5
    """Share of those that are real mappings, if any are given."""
    largest_own_cast: float = 5.0
    """Degrees. For real casts, ordinary photos with more are left out."""
    mask_side: int = 320
    """At which the segmenter sees the training photos. On a CPU, 128 is ten times as fast."""
    new_layers_rate: float = 50.0
    """How many times as fast the layers that the paper replaces in AlexNet learn."""
    epochs_at_a_rate: float = 10.0
    """After so many, AlexNet's rates fall to a tenth."""


_PAPER = SemanticRecipe("alexnet", 227, True, 12_000, 64, 1e-5, 0.0, False)
SEMANTIC_RECIPES = {
    "semantic": SemanticRecipe(),
    "semantic-paper": _PAPER,
    "semantic-paper-small": SemanticRecipe(real_casts=False),
}


def add_casts(encoded: Tensor, gammas: tuple[float, float] = (0.85, 1.15)) -> tuple[Tensor, Tensor]:
    """Return the paper's (I M) ^ gamma, and the four values with which its formula undoes it."""
    gains, gamma = uniform(0.7, 1.3, len(encoded), 3), uniform(*gammas, len(encoded), 1)
    cast = (encoded * gains[..., None, None]).clamp(0, 1) ** gamma[..., None, None]
    return cast, torch.cat([gains**gamma, gamma], 1)


def values_of_cast(wrong: Tensor, right: Tensor) -> Tensor:
    """Return r, g and b for a cast between linear photos: what it makes of mid-grey, encoded."""
    divisors = casts.cast_between(casts.unrender(wrong), casts.unrender(right))
    scene = (divisors / divisors[:, 1:2]) @ constant(TYPICAL_MATRIX, divisors).T
    grey = casts.to_encoded(
        TYPICAL_TONE.apply((scene * TYPICAL_TONE.undo(MID_GREY)).clamp(2e-3, 1))
    )
    return grey / grey[:, 1:2]


def add_real_casts(
    encoded: Tensor, mappings: Mappings | None = None, mapped: float = 1.0
) -> tuple[Tensor, Tensor]:
    """Return a camera's wrong balance, and the four values with which the formula undoes it."""
    wrong, right = casts.spoil_photos(casts.as_another_file(encoded), chance(1, len(encoded)))
    if mappings:
        wrong = casts.mapped_or(wrong, right, mappings, mapped)
    gains, gamma = values_of_cast(wrong, right), uniform(0.85, 1.15, len(encoded), 1)
    return casts.to_encoded(wrong) ** gamma[..., None, None], torch.cat([gains**gamma, gamma], 1)


def as_tensor(photos: Sequence[Masked], side: int) -> Tensor:
    small = [cv2.resize(p.srgb, (side, side), interpolation=cv2.INTER_AREA) for p in photos]
    return torch.from_numpy(np.stack(small)).permute(0, 3, 1, 2)


def generated_masks(segmenter: Segmenter, encoded: Tensor, side: int) -> Tensor:
    srgb = (encoded * 255).round().byte().permute(0, 2, 3, 1).contiguous().cpu()
    with half_precision(encoded.device.type, on_cpu=True):
        masks = [segmenter.masks(list(some.numpy()), side) for some in srgb.split(16)]
    return torch.from_numpy(np.concatenate(masks))


def true_masks(photos: Sequence[Masked], generated: Tensor) -> Tensor:
    """Return the sets' own masks, with the segmenter's choice wherever they leave one open."""
    labels = torch.from_numpy(np.stack([photo.labels for photo in photos]))[:, None]
    labels = functional.interpolate(labels, generated.shape[1:], mode="nearest-exact")[:, 0].long()
    allowed = torch.from_numpy(ALLOWED)
    first_allowed = allowed.byte().argmax(1).byte()
    open_choice = (labels >= len(CLASSES)) & allowed[labels, generated.long()]
    return torch.where(open_choice, generated, first_allowed[labels])


def _rendered_rightly(folders: Sequence[Path], side: int) -> list[Masked]:
    """Return labelled images as photos without masks, whose balance is exactly right."""
    images = [image for image in load_sets(folders) if split_of_labelled(image) != "validation"]
    balanced, lights = casts.balanced_images(images, 64)
    unlabelled, photos = np.full((side, side), UNLABELLED, np.uint8), []
    for some, own_lights in zip(balanced.split(256), lights.split(256), strict=True):
        right = casts.spoil_linear(some, own_lights, chance(0, len(some)))[1]
        for srgb in (casts.to_encoded(right) * 255).round().byte().permute(0, 2, 3, 1):
            photos.append(cv2.resize(srgb.contiguous().numpy(), (side, side)))
    return [Masked(i.path, srgb, unlabelled) for i, srgb in zip(images, photos, strict=True)]


def read_photos(
    folders: Sequence[Path], recipe: SemanticRecipe, side: int, run: Run
) -> list[Masked]:
    """The folders hold photos, with or without masks, or are labelled sets."""
    torch.manual_seed(run.seed)
    labelled = [folder for folder in folders if (folder / "labels.csv").exists()]
    photos = load_masked([folder for folder in folders if folder not in labelled], "train", side)
    if recipe.real_casts:
        kept = well_balanced(as_tensor(photos, 64), recipe.largest_own_cast, run.device)
        photos = [photos[index] for index in kept.tolist()]
    return photos + (_rendered_rightly(labelled, side) if labelled else [])


def train_semantic(
    folders: Sequence[Path],
    recipe: SemanticRecipe,
    run: Run,
    segmenter: Segmenter,
    mappings: Mappings | None = None,
) -> SemanticModel:
    segmenter = copy.copy(segmenter)
    segmenter.config = replace(segmenter.config, side=recipe.mask_side)
    photos = read_photos(folders, recipe, max(recipe.mask_side, recipe.side), run)
    mappings = mappings.to(run.device) if mappings else None

    def spoil(encoded: Tensor) -> tuple[Tensor, Tensor]:
        if recipe.real_casts:
            return add_real_casts(encoded, mappings, recipe.mapped)
        return add_casts(encoded)

    side = recipe.side * 5 // 4
    images = as_tensor(photos, side)
    masks = torch.zeros(2, len(photos), side, side, dtype=torch.uint8)
    for start in range(0, len(photos) if recipe.use_mask else 0, 64):
        some = photos[start : start + 64]
        encoded = as_tensor(some, segmenter.config.side).to(run.device) / 255
        with torch.device(run.device):
            cast = spoil(encoded)[0]
        generated = generated_masks(segmenter, cast, side)
        masks[:, start : start + 64] = torch.stack([generated, true_masks(some, generated)])
    images, masks = images.to(run.device), masks.to(run.device)
    torch.manual_seed(run.seed)
    config = SemanticConfig(recipe.network, recipe.side, recipe.use_mask)
    network = SemanticModel(config).to(run.device)
    paper = recipe.network == "alexnet"

    def draw(count: int) -> tuple[Tensor, Tensor, Tensor]:
        picked, kind = torch.randint(len(photos), (count,)), torch.randint(2, (count,))
        frames = random_frames(count, 0.6, 0)
        encoded = look_through(images[picked] / 255, frames, recipe.side)
        mask = look_through(masks[kind, picked, None].float(), frames, recipe.side)[:, 0]
        cast, wanted = spoil(encoded)
        unspoiled = chance(recipe.unspoiled, count)
        return for_images(unspoiled, encoded, cast), mask, wanted.masked_fill(unspoiled, 1)

    def loss_at(progress: float) -> Tensor:
        with torch.device(run.device):
            cast, mask, wanted = draw(recipe.batch)
        with half_precision(run.device, wanted=paper):
            found = network(cast, mask)
        if paper:
            return (found - wanted).square().sum(1).mean() / 2
        # By default the app applies the colour alone, so that counts for more than exposure.
        error = (found / wanted).log()
        colour_error = error[:, :3] - error[:, :3].mean(1, keepdim=True)
        return 5 * (error.norm(dim=1) + 2 * colour_error.norm(dim=1)).mean()

    def falling_in_tenths(progress: float) -> float:
        epochs = progress * recipe.steps * recipe.batch / len(photos)
        return 0.1 ** (epochs // max(recipe.epochs_at_a_rate, 1))

    if paper:
        optimisers, schedule = [_paper_sgd(network, recipe)], falling_in_tenths
    else:
        optimisers, schedule = (
            muon_and_adamw(network, recipe.learning_rate, 0.1),
            warm_up_then_decay,
        )
    identity = f"{recipe} {len(photos)} {bool(mappings)}"
    fit(network, optimisers, loss_at, recipe.steps, run, identity, schedule)
    return network


def _paper_sgd(network: nn.Module, recipe: SemanticRecipe) -> torch.optim.Optimizer:
    new, fast = ("body.head", "body.features.0."), recipe.new_layers_rate * recipe.learning_rate
    named = list(network.named_parameters())
    groups: list[dict[str, Any]] = [
        {"params": [p for n, p in named if n.startswith(new)], "lr": fast},
        {"params": [p for n, p in named if not n.startswith(new)]},
    ]
    return torch.optim.SGD(groups, recipe.learning_rate, momentum=0.95)
