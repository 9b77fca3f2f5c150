"""How the classifier does under each kind of lamp, which no labelled set tells apart."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wbapp.colour.camera import TYPICAL, Camera
from wbapp.colour.lights import CameraLight
from wbapp.lab.evaluation.lights import STATISTICS, score_model, statistics, unseen_by
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.spectra import DAYLIGHT, DEEP_SHADE, Simulated
from wbapp.networks.classifier import Classifier
from wbapp.photos.sample import Sample, blank_clipped

_KINDS = {
    DAYLIGHT: DAYLIGHT,
    DEEP_SHADE: DEEP_SHADE,
    "tungsten": r"\bInc\b|tungsten|bulb",
    "fluorescent": r"CIE_F|\b(CF|FT)\b|fluorescent",
    "LED": "LED",
    "sodium": r"CIE_HP\S* [12]$|HPS|sodium",
}
"""Patterns in the lamps' names. The CIE's first two high-pressure lamps are sodium."""


def _relit(image: Labelled, simulated: Simulated, row: int) -> Labelled:
    to_typical = np.linalg.inv(TYPICAL.balanced_to_srgb) @ image.sample.camera.balanced_to_srgb
    daylight, light = simulated.daylights[row], simulated.lights[row] * simulated.daylights[row]
    change = light[:, None] * (simulated.matrices[row] @ to_typical) / image.light
    linear = (blank_clipped(image.sample.linear) @ change.T).clip(0).astype(np.float32)
    sample = Sample(linear / linear.max(), Camera(daylight, TYPICAL.balanced_to_srgb))
    return replace(image, sample=sample, light=CameraLight(light))


def by_lamp(
    model: Classifier, images: Sequence[Labelled], simulated: Simulated, device: str
) -> Report:
    """Show each image once under each kind, as a random one of the cameras would see it."""
    result, random = Report(["light", *STATISTICS]), np.random.default_rng(0)
    unseen = unseen_by(model, images)
    for kind, pattern in _KINDS.items():
        if rows := [row for row, name in enumerate(simulated.lamps) if re.search(pattern, name)]:
            relit = [_relit(image, simulated, random.choice(rows)) for image in unseen]
            errors = [each.error for each in score_model(model, relit, device)]
            result.rows.append([kind, *statistics(errors)])
    result.notes.append(f"{len(unseen)} images under each.")
    return result
