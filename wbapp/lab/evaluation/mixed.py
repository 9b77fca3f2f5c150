"""Scores mixed light: each photo with one balance, and as the app evens it out by default."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from wbapp.colour.camera import TYPICAL, Camera
from wbapp.colour.lights import CameraLight, angle
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import temperature_to_light
from wbapp.decoding.read import open_source
from wbapp.errors import UserError
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD, Estimators
from wbapp.lab.evaluation.casts import colour_difference
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.labelled import Labelled, load_set
from wbapp.lab.training.scenes import read_srgb
from wbapp.lab.training.tables import read_table
from wbapp.networks.catalogue import read_file
from wbapp.photos.photo import raw_photo
from wbapp.photos.sample import Sample, shrink_to_square
from wbapp.rendering.edit import Edit
from wbapp.rendering.local_gains import shares_of
from wbapp.rendering.render import render

_MOST_IMAGES = 600
_Score = tuple[bool, float, float]
"""Whether it was called mixed, and its error with one light and by default."""


def score_mixed(folders: Sequence[Path], estimators: Estimators) -> Report:
    report = Report(["folder", "test", "photos", "called mixed", "one light", "default", "less"])
    for folder in folders:
        for test, scores in _tests(folder, estimators):
            called, one, default = np.mean(scores, 0).tolist()
            less = 1 - default / one if one else 0.0
            report.rows.append([folder.name, test, len(scores), called, one, default, less])
    return report


def _tests(folder: Path, estimators: Estimators) -> Iterator[tuple[str, list[_Score]]]:
    if (folder / "pairs.csv").exists():
        rows = read_table(folder / "pairs.csv", ["input", "truth"])
        both = [
            _rendered(folder / row.text("input"), folder / row.text("truth"), estimators)
            for row in rows
        ]
        yield "degrees in sRGB", [each[0] for each in both]
        yield "CIEDE2000", [each[1] for each in both]
    elif (folder / "groundtruth").is_dir():
        both = [_with_true_map(path, estimators) for path in sorted(folder.glob("img/*.png"))]
        yield "degrees", [each[0] for each in both]
        yield "the truth's own mean light", [each[1] for each in both]
    elif (folder / "labels.csv").exists():
        seen = {
            checksum
            for model in ("classifier", "mixed")
            for checksum in read_file(estimators.weights.path(model))[0].config["seen"]
        }
        images = [image for image in load_set(folder) if image.checksum not in seen]
        if not images:
            raise UserError(f"{folder}: the weights were trained on all of it")
        images = images[:: -(-len(images) // _MOST_IMAGES)]
        yield "one light, degrees", [_relit(each, 0, estimators) for each in images]
        halves = enumerate(images)
        yield "half relit, degrees", [_relit(each, i % 4 + 1, estimators) for i, each in halves]
    else:
        raise UserError(f"{folder}: has no pairs.csv, labels.csv or groundtruth folder")


def _rendered(wrong: Path, right: Path, estimators: Estimators) -> tuple[_Score, _Score]:
    source, truth, srgb = open_source(wrong), read_srgb(right), named_space("srgb")
    (found,), photo = estimators.estimate(DEFAULT_METHOD, [source.sample]), source.photo()
    edits = Edit(found.light), Edit(found.light, mixture=found.mixture)
    results = [render(photo, edit, srgb) for edit in edits]
    degrees = []
    for result in results:
        shown = result.any(2) & truth.any(2)
        degrees.append(float(angle(result[shown], truth[shown]).mean()))
    one, default = (colour_difference(result, truth) for result in results)
    is_mixed = found.mixture is not None
    return (is_mixed, degrees[0], degrees[1]), (is_mixed, one, default)


def _light_at_pixels(sample: Sample, found: Estimate) -> Array:
    """Return what the renderer divides each pixel by."""
    if not found.mixture:
        return np.broadcast_to(found.light, sample.linear.shape)
    edit = Edit(found.light, mixture=found.mixture)
    first, *others = np.log(edit.lights(sample.before, sample.camera))
    shares = shares_of(raw_photo(sample), found.mixture.map) / 255
    return np.exp(first + np.moveaxis(shares, 0, -1) @ (others - first))


def _against(sample: Sample, truth: Array, counts: Array, estimators: Estimators) -> _Score:
    (found,) = estimators.estimate(DEFAULT_METHOD, [sample])
    one, default = (
        float(angle(lights, truth[counts]).mean())
        for lights in (found.light, _light_at_pixels(sample, found)[counts])
    )
    return found.mixture is not None, one, default


def _relit(image: Labelled, turns: int, estimators: Estimators) -> _Score:
    """With `turns`, one half is put under 3000 K and the other under daylight."""
    linear, camera = image.sample.linear, image.sample.camera
    truth = np.broadcast_to(image.light, linear.shape)
    if turns:
        lamp, day = (np.array(temperature_to_light(kelvin, 0, camera)) for kelvin in (3000, 5600))
        ramp = np.clip(np.linspace(-5, 5, len(linear)) + 0.5, 0, 1)[None, :, None]
        truth = np.rot90(np.broadcast_to(lamp + ramp * (day - lamp), linear.shape), turns)
        linear = (linear / image.light * truth).astype(np.float32)
    sample = Sample(np.ascontiguousarray(linear / linear.max()), camera)
    return _against(sample, truth, linear.max(2) > 0, estimators)


def _with_true_map(path: Path, estimators: Estimators) -> tuple[_Score, _Score]:
    """MIMO's camera has no matrix, so the truth's median light over the set stands for daylight."""
    linear, truth, mask = (
        _read(path.parents[1] / part / path.name) for part in ("img", "groundtruth", "masks")
    )
    counts = (mask.max(2) > 0) & (truth.max(2) > 0)
    sample = Sample(linear / linear.max(), _camera_of(path.parents[1]))
    best = float(angle(truth[counts].mean(0), truth[counts]).mean())
    return _against(sample, truth, counts, estimators), (False, best, best)


def _read(path: Path) -> Array:
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise UserError(f"{path}: not an image, or cut short")
    return shrink_to_square(pixels.astype(np.float32))


@cache
def _camera_of(folder: Path) -> Camera:
    means = [CameraLight(_read(path).mean((0, 1))) for path in folder.glob("groundtruth/*.png")]
    return Camera(np.median(means, 0), TYPICAL.balanced_to_srgb)
