"""Scores the correction of rendered photos, by CIEDE2000 against the right rendering."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np
from skimage.color import deltaE_ciede2000

from wbapp.colour.casts import divisor_to_colour, unrender
from wbapp.colour.lights import angle
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.decoding.rendered.source import RenderedSource
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import Estimators
from wbapp.lab.evaluation.cast_sets import REAL_MAPPINGS, REAL_PAIRS, Pair, cast_sets
from wbapp.lab.evaluation.lights import calibration, is_flagged, statistics
from wbapp.lab.evaluation.report import Report, new_figure, plain
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.scenes import Split
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

_SRGB = named_space("srgb")
_VISIBLE, _MILD, _HARM = 3.0, 8.0, 1.0
"""Colour differences: one that is plain to see, a mild cast's most, and a loss that is a harm."""
_COLUMNS = "untouched", "mean", "median", "worst 25%", "over 3", "harmed", "flagged", "again"


class _Outcome(NamedTuple):
    untouched: float
    left: float
    """The colour differences from the right rendering, before and after."""
    estimate: Estimate
    is_flagged: bool
    miss: float | None
    """The angle from the true cast, if there is one."""
    again: float | None
    """How far the result moves when it is corrected in its turn."""
    group: str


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


def _true_cast(wrong: Array, right: Array) -> Array:
    pair = [Photo(each, _SRGB).fitted(64).linear() for each in (wrong, right)]
    weights = (1.02 - np.maximum(*pair).max(2, keepdims=True)).clip(0) ** 2
    levels = [(np.sqrt(unrender(each)) * weights).sum((0, 1)) for each in pair]
    return divisor_to_colour(((levels[0] + 1e-6) / (levels[1] + 1e-6)) ** 2)


def _outcome(pair: Pair, estimators: Estimators, method: str, *, twice: bool) -> _Outcome:
    def corrected(source: RenderedSource) -> tuple[Array, Estimate]:
        (found,) = estimators.estimate(method, [source.sample])
        edit = Edit(found.light, mixture=found.mixture, trim=found.trim)
        return render(source.photo(), edit, _SRGB), found

    source = RenderedSource(pair.wrong)
    wrong = render(source.photo(), Edit(source.sample.before), _SRGB)
    result, found = corrected(source)
    right, miss, again = wrong if pair.right is None else pair.right, None, None
    if pair.right is not None:
        miss = float(angle(found.light, _true_cast(wrong, right)))
    if twice:
        exported = RenderedSource(bytes(imagecodecs.png_encode(result, level=1)))
        again = colour_difference(corrected(exported)[0], result)
    untouched = 0.0 if pair.right is None else colour_difference(wrong, right)
    left = untouched if np.array_equal(result, wrong) else colour_difference(result, right)
    flagged = is_flagged(source.sample, found)
    return _Outcome(untouched, left, found, flagged, miss, again, pair.group)


def _parts(test: str, outcomes: list[_Outcome]) -> Iterator[tuple[str, list[_Outcome]]]:
    yield test, outcomes
    if test == REAL_MAPPINGS:
        yield "  mild ones", [each for each in outcomes if each.untouched < _MILD]
    for group in sorted({each.group for each in outcomes} - {""}):
        yield f"  {group}", [each for each in outcomes if each.group == group]


def _figures(outcomes: list[_Outcome]) -> list[object]:
    untouched, left = np.array([(each.untouched, each.left) for each in outcomes]).T
    mean, median, _, _, worst = statistics(left)
    flagged = np.array([each.is_flagged for each in outcomes])
    counted = left > _VISIBLE, left > untouched + _HARM, flagged
    again = [each.again for each in outcomes if each.again is not None]
    return [
        *(float(untouched.mean()), mean, median, worst),
        *(f"{each.mean():.0%}" for each in counted),
        float(np.mean(again)) if again else "",
    ]


def _notes(outcomes: list[_Outcome]) -> str:
    estimates = [each.estimate for each in outcomes]
    counts = {
        "called mixed": sum(each.mixture is not None for each in estimates),
        "left with a note": sum(each.note is not None for each in estimates),
        "left as perhaps toned": sum(each.may_be_toned for each in estimates),
    }
    notes = [f"{count} {what}." for what, count in counts.items() if count]
    rated = [
        (o.miss, o.estimate.uncertainty) for o in outcomes if o.miss and o.estimate.uncertainty
    ]
    return " ".join([*notes, calibration(*np.array(rated).T)] if rated else notes)


def score_casts(
    folders: Sequence[Path],
    estimators: Estimators,
    methods: Sequence[str],
    split: Split | None,
    mappings: Path | None = None,
) -> Report:
    result = Report(["folder", "method", "test", "photos", *_COLUMNS])
    model = Classifier.load(estimators.weights.path("rendered"))
    held_out = Mappings.load(mappings, split or "test") if mappings else None
    for folder in folders:
        for test, pairs in cast_sets(folder, split, model, held_out):
            for method in methods:
                twice = test in (REAL_PAIRS, REAL_MAPPINGS)
                outcomes = [_outcome(pair, estimators, method, twice=twice) for pair in pairs]
                result.rows += [
                    [folder.name, method, name, len(part), *_figures(part)]
                    for name, part in _parts(test, outcomes)
                    if part
                ]
                if notes := _notes(outcomes):
                    result.notes.append(f"{folder.name}, {test}, {method}: {notes}")
    result.figure = new_figure(8, 1 + 0.25 * len(result.rows))
    axes, rows = result.figure.subplots(), range(len(result.rows))
    for column, label in ((4, "Untouched"), (5, "Corrected")):
        axes.barh(rows, np.array([row[column] for row in result.rows]), alpha=0.7, label=label)
    axes.set_yticks(rows, [plain(f"{row[0]}, {row[1]}: {row[2]}") for row in result.rows])
    axes.set(xlabel="Mean CIEDE2000")
    axes.invert_yaxis()
    axes.legend()
    return result
