"""Scores the correction of rendered photos, by CIEDE2000 against the right rendering."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import torch
from skimage.color import deltaE_ciede2000

from wbapp.colour.camera import SRGB
from wbapp.colour.casts import NO_CAST, divisor_to_colour, unrender
from wbapp.colour.lights import angle
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import Estimators
from wbapp.lab.evaluation.lights import calibration, statistics, unseen_by
from wbapp.lab.evaluation.report import Report, new_figure, plain
from wbapp.lab.training import casts
from wbapp.lab.training.labelled import load_set
from wbapp.lab.training.scenes import Split, find_photos, read_srgb
from wbapp.lab.training.tables import read_table
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Photo
from wbapp.photos.sample import SAMPLE_SIDE, Sample
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

Pair = tuple[Array, Array]
"""The wrong and the right rendering, as 8-bit sRGB."""
_SRGB = named_space("srgb")
_VISIBLE = 3.0


def _as_bytes(linear: torch.Tensor) -> Array:
    encoded = (casts.to_encoded(linear[0]) * 255).round().byte()
    return encoded.permute(1, 2, 0).contiguous().numpy()


def _as_small_webp(photo: Array) -> Array:
    """Return a photo as most of the training photos are stored."""
    small = Photo(photo, _SRGB).fitted(256).pixels
    return imagecodecs.webp_decode(imagecodecs.webp_encode(small, level=75, lossless=False))


def _test_sets(
    folder: Path, split: Split | None, model: Classifier
) -> Iterator[tuple[str, list[Pair]]]:
    torch.manual_seed(20_000)
    spoiled = torch.ones(1, 1, dtype=torch.bool)
    if (folder / "pairs.csv").exists():
        rows = read_table(folder / "pairs.csv", ["input", "truth"])
        both = [[read_srgb(folder / row.text(side)) for side in ("input", "truth")] for row in rows]
        yield "real pairs", [(wrong, right) for wrong, right in both]
    elif (folder / "labels.csv").exists():
        balanced, lights = casts.balanced_images(unseen_by(model, load_set(folder)), 64)
        made = map(casts.spoil_linear, balanced.split(1), lights.split(1), [spoiled] * len(lights))
        yield "rendered casts", [(_as_bytes(wrong), _as_bytes(right)) for wrong, right in made]
    else:
        photos = [read_srgb(path) for path in find_photos([folder], split)]
        yield "untouched photos", [(photo, photo) for photo in photos]
        yield "the same as small WebPs", [(small, small) for small in map(_as_small_webp, photos)]
        tensors = (torch.from_numpy(photo).permute(2, 0, 1)[None] / 255 for photo in photos)
        wrong = [_as_bytes(casts.spoil_photos(each, spoiled)[0]) for each in tensors]
        yield "rendered casts", list(zip(wrong, photos, strict=True))


def colour_difference(result: Array, right: Array) -> float:
    """Return the mean CIEDE2000, without the black rectangles that hide a chart."""
    hidden = cv2.morphologyEx((right.max(2) <= 2).astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7)))
    step = max(len(right) // 100, 1)
    shown = (hidden[::step, ::step] == 0) | hidden.all()
    first, second = (
        cv2.cvtColor(each[::step, ::step] / np.float32(255), cv2.COLOR_RGB2Lab)[shown]
        for each in (result, right)
    )
    return float(deltaE_ciede2000(first, second).mean())


def _true_light(wrong: Photo, right: Photo) -> Array:
    weights = (1.02 - np.maximum(wrong.linear(), right.linear()).max(2, keepdims=True)).clip(0) ** 2
    levels = [(np.sqrt(unrender(each.linear())) * weights).sum((0, 1)) for each in (wrong, right)]
    return divisor_to_colour(((levels[0] + 1e-6) / (levels[1] + 1e-6)) ** 2)


def _corrected(pixels: Array, estimators: Estimators, method: str) -> tuple[Array, Estimate]:
    photo = Photo(pixels, _SRGB)
    sample = Sample(photo.resized(SAMPLE_SIDE, SAMPLE_SIDE).linear(), SRGB, NO_CAST)
    (found,) = estimators.estimate(method, [sample])
    return render(photo, Edit(found.light, mixture=found.mixture), _SRGB), found


def _calibration(pairs: list[Pair], estimates: Sequence[Estimate]) -> str | None:
    rated = [
        (angle(each.light, _true_light(Photo(wrong, _SRGB), Photo(right, _SRGB))), each.uncertainty)
        for (wrong, right), each in zip(pairs, estimates, strict=True)
        if each.uncertainty and wrong is not right
    ]
    return calibration(*np.array(rated).T) if rated else None


def score_casts(
    folders: Sequence[Path], estimators: Estimators, methods: Sequence[str], split: Split | None
) -> Report:
    result = Report(["folder", "test", "photos", "method", "mean", "median", "worst 25%", "over 3"])
    model = Classifier.load(estimators.weights.path("rendered"))
    for folder in folders:
        for test, pairs in _test_sets(folder, split, model):
            wrongs, rights = zip(*pairs, strict=True)
            compared = {"untouched": (wrongs, rights)}
            for method in methods:
                done, found = zip(*(_corrected(x, estimators, method) for x in wrongs), strict=True)
                compared[method] = done, rights
                if test == "real pairs":
                    again = tuple(_corrected(each, estimators, method)[0] for each in done)
                    compared[f"{method} again, moves by"] = again, done
                if summary := _calibration(pairs, found):
                    result.notes.append(f"{folder.name}, {test}: {summary}")
                if mixed := sum(each.mixture is not None for each in found):
                    result.notes.append(f"{folder.name}, {test}: {mixed} called mixed.")
            for name, (first, second) in compared.items():
                differences = np.array(list(map(colour_difference, first, second)))
                mean, median, _, _, worst = statistics(differences)
                visible = int((differences > _VISIBLE).sum())
                result.rows.append(
                    [folder.name, test, len(pairs), name, mean, median, worst, visible]
                )
    result.figure = new_figure(8, 1 + 0.25 * len(result.rows))
    axes = result.figure.subplots()
    labels = [plain(f"{row[0]}, {row[1]}: {row[3]}") for row in result.rows]
    axes.barh(labels, np.array([row[4] for row in result.rows]))
    axes.set(xlabel="Mean CIEDE2000")
    axes.invert_yaxis()
    return result
