"""What other photos add to each one's light, on labelled sets that the weights have not seen."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wbapp.colour.lights import angle
from wbapp.lab.evaluation.lights import STATISTICS, score_model, statistics
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.labelled import Labelled
from wbapp.networks.classifier import Classifier
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.resolving.resolve import resolve

_CHANGE_OF_LIGHT_DEGREES = 8.0


def series(model: Classifier, images: Sequence[Labelled]) -> Report:
    """The sets have no capture times, so they are taken as `--series` takes them."""
    scored, photos = score_model(model, images, "cpu"), {}
    for index, each in enumerate(scored):
        sample, facts = each.image.sample, Facts((1, 1), each.image.camera_name)
        photos[Path(str(index))] = Analysis(facts, sample.camera, sample.before, each.estimate)
    resolution = resolve(photos, dict.fromkeys(photos, Decision(series=True)))
    lights = {
        "alone": [each.estimate.light for each in scored],
        "`light` in scenes": [resolution[path].analysis.estimate.light for path in photos],
        "`applied` in scenes": [resolution[path].applied for path in photos],
    }
    truth = [each.image.light for each in scored]
    changed = np.append(False, angle(truth[1:], truth[:-1]) > _CHANGE_OF_LIGHT_DEGREES)
    report = Report(["images", "count", "estimates", *STATISTICS])
    for which, chosen in (("all", np.ones(len(truth), bool)), ("after a change of light", changed)):
        for name, found in lights.items() if chosen.any() else ():
            errors = angle(found, truth)[chosen]
            report.rows.append([which, len(errors), name, *statistics(errors)])
    return report
