"""What scenes and looks gain, on labelled sets that the weights have not seen."""

from collections.abc import Sequence

import numpy as np

from wbapp.colour.lights import Light, angle
from wbapp.colour.temperature import light_to_mired, mired_to_light
from wbapp.lab.evaluation.lights import STATISTICS, score_model, statistics
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.labelled import Labelled
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.resolving.evidence.weighing import weigh_evidence
from wbapp.resolving.scenes import find_scenes
from wbapp.shoot import learning

_CHANGE_OF_LIGHT_DEGREES = 8.0
_DRAWS = 10


def _read(
    model: Classifier, images: Sequence[Labelled]
) -> tuple[list[Analysis], list[Analysis], list[Light]]:
    """Return the analyses alone and in their scenes, which `--series` would find, and the truth."""
    scored = score_model(model, images, "cpu")
    alone = [
        Analysis(
            Facts((1, 1), image.camera_name), image.sample.camera, image.sample.before, estimate
        )
        for image, estimate in ((each.image, each.estimate) for each in scored)
    ]
    decisions = [Decision(series=True)] * len(alone)
    together = weigh_evidence(alone, decisions, find_scenes(alone, decisions))
    return alone, together, [each.image.light for each in scored]


def series(model: Classifier, images: Sequence[Labelled]) -> Report:
    alone, together, truth = _read(model, images)
    changed = np.append(False, angle(truth[1:], truth[:-1]) > _CHANGE_OF_LIGHT_DEGREES)
    report = Report(["images", "count", "estimates", *STATISTICS, "within uncertainty"])
    for which, chosen in (("all", np.ones(len(truth), bool)), ("after a change of light", changed)):
        for name, analyses in (("alone", alone), ("in scenes", together)) if chosen.any() else ():
            errors = angle([each.estimate.light for each in analyses], truth)
            held = errors <= [each.estimate.uncertainty or 0 for each in analyses]
            row = [*statistics(errors[chosen]), float(held[chosen].mean())]
            report.rows.append([which, int(chosen.sum()), name, *row])
    return report


def _made_up_taste(light: Light, analysis: Analysis) -> Light:
    """Warm throughout, warmer still under lamps, and a little pink."""
    mired, tint = light_to_mired(light, analysis.camera)
    return mired_to_light(mired - 25 - 0.3 * max(mired - 200, 0), tint + 8, analysis.camera)


def looks(model: Classifier, images: Sequence[Labelled]) -> Report:
    """Learn a made-up taste from 50 photos of each camera, and score it on all the others."""
    _, analyses, truth = _read(model, images)
    report = Report(["camera", "neutral", "look", "the taste itself", "gap removed"])
    random = np.random.default_rng(0)
    for name in sorted({each.facts.camera_name for each in analyses}):
        own = [
            learning.Example(analysis, _made_up_taste(light, analysis))
            for analysis, light in zip(analyses, truth, strict=True)
            if analysis.facts.camera_name == name
        ]
        if len(own) < learning.ENOUGH + 10:
            continue
        draws = []
        for _ in range(_DRAWS):
            shuffled = [own[index] for index in random.permutation(len(own))]
            shown, unseen = shuffled[: learning.ENOUGH], shuffled[learning.ENOUGH :][:300]
            known = [_made_up_taste(each.analysis.estimate.light, each.analysis) for each in unseen]
            curves = None, learning.fit(shown)
            draws.append([learning.errors(curve, unseen).mean() for curve in curves])
            draws[-1].append(angle(known, [each.wanted for each in unseen]).mean())
        neutral, look, ideal = np.mean(draws, 0).tolist()
        report.rows.append([name, neutral, look, ideal, 1 - look / neutral])
    report.notes.append("Even the taste itself misses, by the estimate's own error.")
    return report
