"""Scores estimates against measured lights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wbapp.colour.chromaticity import DEGREE, light_to_chromaticity
from wbapp.colour.lights import Light, angle
from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.estimators.classifier import ClassifierEstimator
from wbapp.estimators.estimate import Estimate, Estimator
from wbapp.lab.evaluation.report import Report, new_figure, plain
from wbapp.lab.training.batches import Extras
from wbapp.lab.training.classifier import train_classifier
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.loop import Run
from wbapp.lab.training.recipes import Recipe
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.photos.photo import Facts
from wbapp.photos.sample import Sample
from wbapp.resolving.analysis import Analysis

STATISTICS = ("mean", "median", "trimean", "best 25%", "worst 25%")
_LARGE_ERROR_DEGREES = 5


@dataclass(frozen=True)
class Scored:
    image: Labelled
    estimate: Estimate

    @property
    def error(self) -> float:
        return float(angle(self.estimate.light, self.image.light))


def statistics(errors: Sequence[float] | Array) -> list[float]:
    ordered, quarter = np.sort(errors), max(len(errors) // 4, 1)
    lower, median, upper = np.quantile(ordered, [0.25, 0.5, 0.75])
    trimean = (lower + 2 * median + upper) / 4
    best, worst = ordered[:quarter].mean(), ordered[-quarter:].mean()
    return [float(value) for value in (ordered.mean(), median, trimean, best, worst)]


def score(estimator: Estimator, images: Sequence[Labelled]) -> list[Scored]:
    batches = (images[start : start + 32] for start in range(0, len(images), 32))
    found = [each for batch in batches for each in estimator.estimate([i.sample for i in batch])]
    return [Scored(*pair) for pair in zip(images, found, strict=True)]


def unseen_by(model: Classifier, images: Sequence[Labelled]) -> list[Labelled]:
    seen = set(model.config.seen)
    if not (unseen := [image for image in images if image.checksum not in seen]):
        raise UserError(
            "the model was trained on all of these images, so a score would mean nothing; "
            "give other images, or train afresh with --folds or --train-on"
        )
    return unseen


def score_model(model: Classifier, images: Sequence[Labelled], device: str) -> list[Scored]:
    """Score the images that the model was not trained on."""
    if model.config.rendered:
        raise UserError("these weights are for rendered photos; add --model rendered")
    estimator = ClassifierEstimator(Device(device, print), lambda _: model)
    return score(estimator, unseen_by(model, images))


def folds_of(images: Sequence[Labelled]) -> list[str]:
    folds = sorted({image.fold for image in images})
    if "" in folds or len(folds) < 2:
        raise UserError("labels.csv must give every image a fold, and have two folds or more")
    return folds


def train_kept(
    images: Sequence[Labelled], recipe: Recipe, run: Run, extras: Extras, stem: Path
) -> Classifier:
    """Train with a checkpoint that stays, so that asking again costs nothing."""
    run = replace(run, checkpoint=stem.with_name(f"{stem.name}.checkpoint"))
    model = train_classifier(images, recipe, run, extras)
    model.save(stem.with_name(f"{stem.name}.safetensors"))
    return model


def cross_validate(
    images: Sequence[Labelled], recipe: Recipe, run: Run, extras: Extras, runs: Path
) -> Iterator[Scored]:
    for fold in folds_of(images):
        training = [image for image in images if image.fold != fold]
        model = train_kept(training, recipe, run, extras, runs / f"without-fold-{fold}")
        yield from score_model(model, [i for i in images if i.fold == fold], run.device)


def calibration(errors: Array, uncertainties: Array) -> str:
    by_doubt, quarter = errors[np.argsort(uncertainties)], max(len(errors) // 4, 1)
    ratio = by_doubt[-quarter:].mean() / max(by_doubt[:quarter].mean(), 1e-9)
    needed = np.quantile(errors / np.maximum(uncertainties, 1e-9), 0.9)
    return (
        f"{np.mean(errors <= uncertainties):.1%} of true lights lie within the uncertainty "
        f"({needed:.2f} times it would hold 90%). "
        f"The least sure quarter has {ratio:.2f} times the error of the surest."
    )


def is_flagged(sample: Sample, estimate: Estimate) -> bool:
    return Analysis(Facts((1, 1)), sample.camera, sample.before, estimate).doubt >= 1


def _flags(scored: Sequence[Scored], errors: Array) -> str:
    flagged = np.array([is_flagged(each.image.sample, each.estimate) for each in scored])
    large = errors > _LARGE_ERROR_DEGREES
    return (
        f"{flagged.mean():.1%} are flagged, and with them {flagged[large].sum()} of the "
        f"{large.sum()} errors over {_LARGE_ERROR_DEGREES} degrees."
    )


def _bias(scored: Sequence[Scored]) -> str:
    def warmth(light: Light, each: Scored) -> float:
        return light_to_chromaticity(light, each.image.sample.camera)[0] / DEGREE

    misses = [warmth(each.estimate.light, each) - warmth(each.image.light, each) for each in scored]
    way = "warmer" if (middle := np.median(misses)) >= 0 else "cooler"
    return f"The median estimate is {abs(middle):.1f} degrees {way} than its label."


def report(by_method: dict[str, list[Scored]]) -> Report:
    result = Report(["method", "group", "images", *STATISTICS], figure=(figure := new_figure()))
    axes = figure.subplots()
    for method, scored in by_method.items():
        errors = np.array([each.error for each in scored])
        groups: dict[str, list[float]] = {}
        for each, error in zip(scored, errors, strict=True):
            groups.setdefault(each.image.camera_name, []).append(error)
            if each.image.fold:
                groups.setdefault(f"fold {each.image.fold}", []).append(error)
        for name, own in [*sorted(groups.items()), ("all", list(errors))]:
            result.rows.append([method, name, len(own), *statistics(own)])
        if all(each.estimate.uncertainty is not None for each in scored):
            doubts = np.array([each.estimate.uncertainty for each in scored])
            summary = calibration(errors, doubts)
            result.notes.append(f"{method}: {summary} {_flags(scored, errors)} {_bias(scored)}")
        axes.ecdf(errors, label=plain(method))
    axes.set(xlabel="Error, degrees", ylabel="Share of images below it", xlim=(0, 12))
    axes.legend()
    return result
