"""Scores the segmenter, and repeats the semantic paper's experiments on what a mask is worth."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.estimators.methods import Estimators
from wbapp.lab.evaluation.report import Report, new_figure
from wbapp.lab.training.casts import to_linear
from wbapp.lab.training.classifier import degrees_apart
from wbapp.lab.training.loop import Run
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.masked import ALLOWED, LABELS, Masked, has_mask, load_masked
from wbapp.lab.training.scenes import Split
from wbapp.lab.training.segmenter import with_casts
from wbapp.lab.training.semantic import (
    SemanticRecipe,
    add_casts,
    as_tensor,
    generated_masks,
    train_semantic,
    true_masks,
    values_of_cast,
)
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.semantic import SemanticModel, correct
from wbapp.photos.masks import CLASSES
from wbapp.system.bundled import shipped_weights

_PEOPLE = [LABELS.index(name) for name in ("person", "skin", "person or skin")]
_PEOPLES_SHARE = 0.1
"""Of the frame, in a photo of people."""
_CASTS_FOR_A_PHOTO = 8


def _with_masks(folders: Sequence[Path], split: Split, side: int) -> list[Masked]:
    if not (photos := list(filter(has_mask, load_masked(folders, split, side)))):
        raise UserError(f"found no photos with masks in the {split} split")
    return photos


def _overlaps(photo: Masked, found: Array) -> Array:
    """Return each class's intersection and union, and last those of people as a whole."""
    labels, counts = photo.labels, np.zeros((len(CLASSES) + 1, 2))
    is_allowed = ALLOWED[labels, found]
    for index in range(len(CLASSES)):
        truly, claimed = labels == index, found == index
        # A vague label that allows a class says nothing for or against it.
        counts[index] = (truly & claimed).sum(), (truly | (claimed & ~is_allowed)).sum()
    truly, claimed = np.isin(labels, _PEOPLE), np.isin(found, _PEOPLE)
    counts[-1] = (truly & claimed).sum(), (truly | (claimed & ~is_allowed)).sum()
    return counts


def score_segmenter(folders: Sequence[Path], estimators: Estimators, split: Split) -> Report:
    segmenter = Segmenter.load(estimators.weights.path("segmenter")).to(estimators.device.kind)
    photos = _with_masks(folders, split, 256)
    names = [*CLASSES, "people"]
    overlaps: dict[str, Array] = defaultdict(lambda: np.zeros((2, len(names), 2)))
    pixels: dict[str, Array] = defaultdict(lambda: np.zeros((2, 2)))
    areas: dict[str, Array] = defaultdict(lambda: np.zeros(len(LABELS)))
    torch.manual_seed(20_000)
    for photo in photos:
        cast = with_casts(as_tensor([photo], 256) / 255, 1)[0].permute(1, 2, 0)
        both = segmenter.masks([photo.srgb, (cast * 255).round().byte().numpy()], 256)
        own, scored = photo.path.parents[1].name, photo.labels <= _PEOPLE[-1]
        overlaps[own] += [_overlaps(photo, found) for found in both]
        pixels[own] += [(ALLOWED[photo.labels, each][scored].sum(), scored.sum()) for each in both]
        areas[own] += np.bincount(photo.labels.ravel(), minlength=len(LABELS))

    def per_cent(counts: Array) -> list[float]:
        return (100 * counts[:, 0] / np.maximum(counts[:, 1], 1)).tolist()

    result = Report(["set", "measure", "per cent", "under a cast"], figure=(figure := new_figure()))
    for own, counts in overlaps.items():
        result.rows.append([own, "pixel accuracy", *per_cent(pixels[own])])
        shares = np.append(areas[own][: len(CLASSES)], areas[own][_PEOPLE].sum()) / areas[own].sum()
        for index in np.flatnonzero(shares > 0.005):
            result.rows.append([own, f"IoU of {names[index]}", *per_cent(counts[:, index])])
    result.rows.append(["all", "pixel accuracy", *per_cent(np.sum(list(pixels.values()), 0))])
    result.notes.append(f"{len(photos)} photos.")
    axes = figure.subplots()
    axes.barh(names, per_cent(np.sum(list(overlaps.values()), 0)[0]))
    axes.set(xlabel="IoU, per cent")
    return result


def _train_both(
    folders: Sequence[Path], recipe: SemanticRecipe, run: Run, runs: Path, mappings: Path | None
) -> tuple[Segmenter, dict[bool, SemanticModel]]:
    segmenter = Segmenter.load(shipped_weights("segmenter")).to(run.device)
    real, models = Mappings.load(mappings, "train") if mappings else None, {}
    for name, use_mask in (("with-mask", True), ("without-mask", False)):
        own_run = replace(run, checkpoint=runs / f"{name}.checkpoint")
        own_recipe = replace(recipe, use_mask=use_mask)
        models[use_mask] = train_semantic(folders, own_recipe, own_run, segmenter, real)
        models[use_mask].save(runs / f"{name}.safetensors")
    return segmenter, models


@torch.no_grad()
def _answers(
    models: dict[bool, SemanticModel], segmenter: Segmenter, photos: list[Masked], cast: Tensor
) -> dict[str, Tensor]:
    """Return the four values for each photo, with each kind of mask."""
    side = models[True].config.side
    small, generated = interpolate(cast, side, mode="area"), generated_masks(segmenter, cast, side)
    true = true_masks(photos, generated)
    cases = {
        "no mask": (False, true),
        "true mask": (True, true),
        "generated mask": (True, generated),
        "another photo's mask": (True, true[torch.randperm(len(true))]),
    }
    found = {name: models[use](small, mask.to(cast.device)) for name, (use, mask) in cases.items()}
    return {"untouched": torch.ones_like(found["no mask"]), **found}


def _paper_errors(
    answer: Callable[[Tensor], dict[str, Tensor]], right: Tensor
) -> dict[str, dict[str, Tensor]]:
    """Return the RMSE of each photo under the paper's casts, by column and kind of mask."""
    errors = {}
    for column, gammas in (("RMSE, gamma 1", (1.0, 1.0)), ("RMSE, all gammas", (0.85, 1.15))):
        with torch.device(right.device):
            cast = add_casts(right, gammas)[0]
        errors[column] = {
            name: 255 * (correct(cast, values) - right).square().mean((1, 2, 3)).sqrt()
            for name, values in answer(cast).items()
        }
    return errors


def _mapped_errors(
    answer: Callable[[Tensor], dict[str, Tensor]],
    right: Tensor,
    mappings: Mappings,
    shows_people: Tensor,
) -> dict[str, dict[str, Tensor]]:
    """Return the angle between the found and the true cast, for people and for the rest."""
    with torch.device(right.device):
        cast = mappings.spoil(right)[0]
    wanted = values_of_cast(to_linear(cast), to_linear(right))
    misses = {name: degrees_apart(v[:, :3], wanted).cpu() for name, v in answer(cast).items()}
    groups = {"degrees, people": shows_people, "degrees, others": ~shows_people}
    return {
        column: {name: own[members] for name, own in misses.items()}
        for column, members in groups.items()
        if members.any()
    }


def study_masks(
    folders: Sequence[Path], recipe: SemanticRecipe, run: Run, runs: Path, mappings: Path | None
) -> Report:
    """Train with and without the mask alike, and compare them on held-out photos."""
    segmenter, models = _train_both(folders, recipe, run, runs, mappings)
    photos = _with_masks(folders, "test", max(segmenter.config.side, recipe.side))
    right = as_tensor(photos, len(photos[0].srgb)).to(run.device) / 255
    areas = torch.tensor([np.isin(photo.labels, _PEOPLE).mean() for photo in photos])
    answer = partial(_answers, models, segmenter, photos)
    if mappings:
        held_out = Mappings.load(mappings, "test").to(run.device)
        measure = partial(_mapped_errors, answer, right, held_out, areas > _PEOPLES_SHARE)
    else:
        measure = partial(_paper_errors, answer, right)
    torch.manual_seed(30_000)
    repeats = [measure() for _ in range(_CASTS_FOR_A_PHOTO)]
    errors = {
        column: {
            name: torch.stack([each[column][name] for each in repeats]).mean(0) for name in by_mask
        }
        for column, by_mask in repeats[0].items()
    }
    names = list(next(iter(errors.values())))
    result = Report(["input", *errors], figure=(figure := new_figure()))
    result.rows = [[n, *(float(column[n].mean()) for column in errors.values())] for n in names]
    for column, by_mask in errors.items():
        gains = by_mask["no mask"] - by_mask["true mask"]
        result.notes.append(
            f"{column}: {len(gains)} held-out photos, each with {_CASTS_FOR_A_PHOTO} casts. The "
            f"true mask gains {gains.mean():.2f}, with a standard error of "
            f"{gains.std(correction=0) / len(gains) ** 0.5:.2f}."
        )
    axes = figure.subplots()
    axes.barh(names, np.array([row[1] for row in result.rows]))
    axes.set(xlabel=result.header[1])
    return result
