"""Scores the segmenter, and repeats the semantic paper's experiments on what a mask is worth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from wbapp.bundled import shipped_weights
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.estimators.methods import Estimators
from wbapp.lab.evaluation.report import Report, new_figure
from wbapp.lab.training.loop import Run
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
)
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.semantic import correct
from wbapp.photos.masks import CLASSES

_PEOPLE = [LABELS.index(name) for name in ("person", "skin", "person or skin")]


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


def study_masks(folders: Sequence[Path], recipe: SemanticRecipe, run: Run, runs: Path) -> Report:
    """Train with and without the mask alike, and compare RMSE on held-out photos."""
    segmenter = Segmenter.load(shipped_weights("segmenter")).to(run.device)
    models = {}
    for name, use_mask in (("with-mask", True), ("without-mask", False)):
        own_run = replace(run, checkpoint=runs / f"{name}.checkpoint")
        model = train_semantic(folders, replace(recipe, use_mask=use_mask), own_run, segmenter)
        model.save(runs / f"{name}.safetensors")
        models[use_mask] = model
    photos = _with_masks(folders, "test", max(segmenter.config.side, recipe.side))
    right = as_tensor(photos, len(photos[0].srgb)).to(run.device) / 255
    scores: dict[str, list[object]] = {}
    for gammas in ((1.0, 1.0), (0.85, 1.15)):
        errors: dict[str, list[float]] = {}
        for repeat in range(4):
            torch.manual_seed(30_000 + repeat)
            with torch.device(run.device):
                cast = add_casts(right, gammas)[0]
            small = torch.nn.functional.interpolate(cast, recipe.side, mode="area")
            generated = generated_masks(segmenter, cast, recipe.side)
            true = true_masks(photos, generated)
            cases = {
                "no mask": (False, true),
                "true mask": (True, true),
                "generated mask": (True, generated),
                "another photo's mask": (True, true[torch.randperm(len(true))]),
            }
            with torch.no_grad():
                outputs = {
                    name: correct(cast, models[use](small, mask.to(run.device)))
                    for name, (use, mask) in cases.items()
                }
            for name, output in {"untouched": cast, **outputs}.items():
                rmse = 255 * (output - right).square().mean((1, 2, 3)).sqrt()
                errors.setdefault(name, []).append(float(rmse.mean()))
        for name, values in errors.items():
            scores.setdefault(name, [name]).append(float(np.mean(values)))
    result = Report(["input", "RMSE, gamma 1", "RMSE, all gammas"], list(scores.values()))
    result.notes.append(f"{len(photos)} held-out photos, each with four casts.")
    result.figure = new_figure()
    axes = result.figure.subplots()
    axes.barh(list(scores), np.array([row[2] for row in result.rows]))
    axes.set(xlabel="RMSE in 8-bit levels, all gammas")
    return result
