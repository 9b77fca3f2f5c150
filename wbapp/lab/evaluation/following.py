"""What a few fixes teach a shoot, on labelled sets that the weights have not seen."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_mired, mired_to_light
from wbapp.errors import UserError
from wbapp.lab.evaluation.lights import score_model
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.labelled import Labelled
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision, Fix, Origin, Reach
from wbapp.resolving.resolve import Resolution, resolve

_FRAMES_A_DAY, _SECONDS_APART = 66, 400
_DRAWS = 4
_WILD_MIRED = 120

_Day = tuple[dict[Path, Analysis], Array]
"""Its photos, and the mired and tint of their true lights."""


def _days(model: Classifier, images: Sequence[Labelled]) -> Iterator[_Day]:
    """Each is a run of one camera's images, with made-up times."""
    scored = score_model(model, images, "cpu")
    for name in sorted({each.image.camera_name for each in scored}):
        own = [each for each in scored if each.image.camera_name == name]
        for start in range(0, len(own) - _FRAMES_A_DAY + 1, _FRAMES_A_DAY):
            analyses, truth = {}, []
            for index, each in enumerate(own[start : start + _FRAMES_A_DAY]):
                sample, facts = each.image.sample, Facts((1, 1), name, index * _SECONDS_APART)
                analysis = Analysis(facts, sample.camera, sample.before, each.estimate)
                analyses[Path(str(index))] = analysis
                truth.append(light_to_mired(each.image.light, sample.camera))
            yield analyses, np.array(truth)


def _shown(resolution: Resolution, paths: Sequence[Path]) -> Array:
    results = (resolution[path] for path in paths)
    return np.array([light_to_mired(each.applied, each.analysis.camera) for each in results])


def _tastes(truth: Array, default: Array) -> dict[str, Array]:
    under_lamps = np.maximum(truth[:, :1] - 200, 0) * (0.3, 0)
    return {
        "none, and no bias in the estimates": truth - np.median(truth - default, 0),
        "none": truth,
        "cool": truth + np.array([20, 0]),
        "warm and pink, more so under lamps": truth - under_lamps + (-25, 8),
    }


def _misses(
    resolution: Resolution, paths: list[Path], wanted: Array, fixes: dict[int, Array]
) -> Array:
    """Return the mean distance in mired and in tint, over the photos that were not fixed."""
    decisions = {}
    for row, (mired, tint) in fixes.items():
        light = mired_to_light(mired, tint, resolution[paths[row]].analysis.camera)
        decisions[paths[row]] = Decision(Fix(light, Origin.set, reach=Reach.shoot))
    shown = _shown(resolution.with_decisions(decisions), paths)
    return np.delete(np.abs(shown - wanted), list(fixes), 0).mean(0)


def following(model: Classifier, images: Sequence[Labelled]) -> Report:
    cases = "no fix", "three fixes", "a tenth fixed", "one wild fix", "three and a wild one"
    random, misses = np.random.default_rng(0), dict[str, list[list[Array]]]()
    for analyses, truth in _days(model, images):
        resolution, paths = resolve(analyses, {}), list(analyses)
        for taste, wanted in _tastes(truth, _shown(resolution, paths)).items():
            for _ in range(_DRAWS):
                last, *rows = random.permutation(len(paths)).tolist()
                three, tenth = (
                    {row: wanted[row] for row in rows[:n]} for n in (3, len(rows) // 10)
                )
                wild = {last: wanted[last] + (_WILD_MIRED, 0)}
                tried: tuple[dict[int, Array], ...] = {}, three, tenth, wild, three | wild
                found = [_misses(resolution, paths, wanted, fixes) for fixes in tried]
                misses.setdefault(taste, []).append(found)
    if not misses:
        raise UserError(f"this study needs {_FRAMES_A_DAY} unseen images of one camera")
    report = Report(["taste", "distance", *cases])
    for taste, draws in misses.items():
        for name, means in zip(("mired", "tint"), np.mean(draws, 0).T.tolist(), strict=True):
            report.rows.append([taste, name, *means])
    return report
