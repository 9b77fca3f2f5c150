"""Oh and Kim's studies of what matters in training: K, the weighted mean, and relighting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wbapp.colour.lights import angle
from wbapp.lab.evaluation.lights import (
    STATISTICS,
    Scored,
    folds_of,
    score_model,
    statistics,
    train_kept,
)
from wbapp.lab.evaluation.report import Report, new_figure
from wbapp.lab.training.batches import Extras
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.loop import Run
from wbapp.lab.training.recipes import Recipe

_CLUSTER_COUNTS = (5, 10, 25, 50, 100)


@dataclass(frozen=True)
class Trial:
    """Trains on all folds but the first, and scores the first."""

    images: Sequence[Labelled]
    run: Run
    runs: Path

    def score(self, name: str, recipe: Recipe) -> list[Scored]:
        fold = folds_of(self.images)[0]
        training = [image for image in self.images if image.fold != fold]
        model = train_kept(training, recipe, self.run, Extras(), self.runs / name)
        return score_model(model, [i for i in self.images if i.fold == fold], self.run.device)


def _top_cluster_errors(scored: Sequence[Scored]) -> list[float]:
    best = (
        np.asarray(s.estimate.centres)[np.argmax(np.asarray(s.estimate.probabilities))]
        for s in scored
    )
    return [float(angle(centre, s.image.light)) for centre, s in zip(best, scored, strict=True)]


def _compare(errors: dict[str, list[float]]) -> Report:
    rows: list[list[object]] = [[name, *statistics(own)] for name, own in errors.items()]
    axes = (figure := new_figure()).subplots()
    for name, own in errors.items():
        axes.ecdf(own, label=name)
    axes.set(xlabel="Error, degrees", ylabel="Share of images below it", xlim=(0, 12))
    axes.legend()
    return Report(["", *STATISTICS], rows, figure=figure)


def choice_of_k(trial: Trial, recipe: Recipe) -> Report:
    result = Report(["K", "weighted mean", "top cluster", "nearest centre"])
    for count in _CLUSTER_COUNTS:
        scored = trial.score(f"k{count}", replace(recipe, clusters=count))
        nearest = [angle(np.asarray(s.estimate.centres), s.image.light).min() for s in scored]
        errors = [s.error for s in scored], _top_cluster_errors(scored), nearest
        result.rows.append([count, *(float(np.mean(each)) for each in errors)])
    result.figure = new_figure()
    axes = result.figure.subplots()
    axes.semilogx(_CLUSTER_COUNTS, np.array(result.rows)[:, 1:], "o-", label=result.header[1:])
    axes.set(xlabel="Clusters", ylabel="Mean error, degrees")
    axes.set_xticks(_CLUSTER_COUNTS, map(str, _CLUSTER_COUNTS))
    axes.legend()
    return result


def averaging(trial: Trial, recipe: Recipe) -> Report:
    scored = trial.score(f"k{recipe.clusters}", recipe)
    weighted = [each.error for each in scored]
    return _compare({"weighted mean": weighted, "top cluster": _top_cluster_errors(scored)})


def relighting(trial: Trial, recipe: Recipe) -> Report:
    plain = trial.score(
        f"k{recipe.clusters}" if not recipe.relit else "unlit", replace(recipe, relit=0.0)
    )
    relit = trial.score("relit", replace(recipe, relit=0.5))
    return _compare({
        "own lights only": [each.error for each in plain],
        "half relit": [each.error for each in relit],
    })  # fmt: skip
