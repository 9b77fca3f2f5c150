"""Scores the skin finder, and the balance that portraits get, for each group of people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from wbapp.colour.camera import SRGB, TYPICAL
from wbapp.colour.casts import NO_CAST, unrender
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.lights import angle
from wbapp.colour.skin import hue_of, lifelessness
from wbapp.colour.spaces import Array, srgb_to_linear
from wbapp.colour.temperature import temperature_to_light
from wbapp.decoding.read import open_source
from wbapp.errors import UserError
from wbapp.estimators.methods import DEFAULT_METHOD, Estimators
from wbapp.estimators.skin import People
from wbapp.lab.evaluation.report import Report
from wbapp.lab.training.masked import LABELS, Masked, has_mask, load_masked
from wbapp.lab.training.scenes import Split, find_photos, read_srgb
from wbapp.lab.training.tables import read_table
from wbapp.photos.photo import Facts
from wbapp.photos.sample import SAMPLE_SIDE, Sample
from wbapp.photos.skin import MASK_SIDE
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED
from wbapp.resolving.result import Result

_LIGHTS = (2850, 0), (4000, 15), (5500, 8), (7500, 10)
"""Kelvin and tint: a bulb, a tube, the sun and shade."""
_FACE_IN_A_PORTRAIT = 1 / 3
_SMALL_FACES = 20, 50
"""How many would fit across the frame."""
_NEAR, _HEAD = 0.005, 0.16
_FIGURE = [LABELS.index(name) for name in ("person", "skin")]
_NEVER_SKIN = "sky", "plants", "ground", "building", "wall", "floor", "furniture"


def by_group(folder: Path, split: Split) -> dict[str, list[Path]]:
    rows = read_table(folder / "groups.csv", ["file", "group"])
    groups, found = {row.text("file"): row.text("group") for row in rows}, defaultdict(list)
    for path in find_photos([folder], split):
        found[groups.get(path.name, "not listed")].append(path)
    return dict(sorted(found.items()))


def _people(srgb: Array, estimators: Estimators) -> People:
    linear = srgb_to_linear(srgb / np.float32(255)).astype(np.float32)
    return estimators.skin_finder.find([Sample(linear, SRGB)], [NO_CAST])[0]


def _mask(srgb: Array, estimators: Estimators) -> Array:
    skin = _people(srgb, estimators).skin
    return skin.mask if skin else np.zeros((MASK_SIDE, MASK_SIDE), bool)


def _has_face_at(srgb: Array, spot: Array, estimators: Estimators) -> bool:
    boxes = (np.reshape(face.box, (2, 2)) for face in _people(srgb, estimators).faces)
    return any(((start - _NEAR <= spot) & (spot <= end + _NEAR)).all() for start, end in boxes)


def score_skin(folders: Sequence[Path], estimators: Estimators, split: Split) -> Report:
    portraits = [folder for folder in folders if (folder / "groups.csv").exists()]
    others = [folder for folder in folders if folder not in portraits]
    masked = list(filter(has_mask, load_masked(others, split, SAMPLE_SIDE))) if others else []
    people = [LABELS.index(name) for name in ("person", "skin", "person or skin", "foreground")]
    empty = [photo.srgb for photo in masked if not np.isin(photo.labels, people).any()]
    if portraits and not empty:
        raise UserError("add a folder of photos with masks and no people, to lay small faces on")
    report = Report(["photos", "measure", "count", "per cent"])
    for folder in portraits:
        for group, paths in by_group(folder, split).items():
            found = defaultdict(list)
            for index, path in enumerate(paths):
                for pose, is_found in _poses(path, empty[index % len(empty)], estimators):
                    found[pose].append(is_found)
            for pose, own in found.items():
                report.rows.append([group, f"found {pose}", len(own), 100 * float(np.mean(own))])
    figures = [photo for photo in masked if (photo.labels == LABELS.index("skin")).any()]
    report.rows += _tiles(figures, empty, estimators)
    report.rows += _by_class(masked, estimators)
    return report


def _poses(path: Path, ground: Array, estimators: Estimators) -> Iterator[tuple[str, bool]]:
    side = SAMPLE_SIDE
    portrait = cv2.resize(read_srgb(path), (side, side), interpolation=cv2.INTER_AREA)
    for pose, degrees in (("upright", 0), ("tilted by 60 degrees", 60)):
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
        turned = cv2.warpAffine(portrait, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
        yield pose, _has_face_at(turned, np.full(2, 0.5), estimators)
    random = np.random.default_rng(int(portrait.sum()))
    for across in _SMALL_FACES:
        size, scene = round(side / across / _FACE_IN_A_PORTRAIT), ground.copy()
        left, top = corner = random.integers(side // 8, side - side // 8 - size, 2)
        small = cv2.resize(portrait, (size, size), interpolation=cv2.INTER_AREA)
        scene[top : top + size, left : left + size] = small
        is_found = _has_face_at(scene, (corner + size / 2) / side, estimators)
        yield f"at 1/{across} of the width", is_found


def _tiles(
    figures: Sequence[Masked], empty: Sequence[Array], estimators: Estimators
) -> list[list[object]]:
    """A tile shows a photo's largest face. On a figure, anything under the head is a mistake."""
    found, on_heads = list[list[object]](), []
    for photo in figures:
        rows = np.flatnonzero(np.isin(photo.labels, _FIGURE).any(1)) / SAMPLE_SIDE
        for face in _people(photo.srgb, estimators).faces[:1]:
            column, row = (np.reshape(face.box, (2, 2)).mean(0) * SAMPLE_SIDE).astype(int)
            if photo.labels[row, column] in _FIGURE:  # Or else it may be a passer-by's.
                on_heads.append(row / SAMPLE_SIDE < rows[0] + _HEAD * (rows[-1] - rows[0]))
    given = [bool(_people(srgb, estimators).faces) for srgb in empty]
    for photos, measure, own in (
        ("figures", "tiles that are the face", on_heads),
        ("nobody", "given a tile", given),
    ):
        found += [[photos, measure, len(own), 100 * float(np.mean(own))]] if own else []
    return found


def _by_class(photos: Sequence[Masked], estimators: Estimators) -> list[list[object]]:
    """Return the share of each class's pixels that is taken for skin."""
    pixels, taken, shown_in = np.zeros((3, len(LABELS)))
    for photo in photos:
        labels = cv2.resize(photo.labels, (MASK_SIDE,) * 2, interpolation=cv2.INTER_NEAREST_EXACT)
        pixels += (own := np.bincount(labels.ravel(), minlength=len(LABELS)))
        taken += np.bincount(labels[_mask(photo.srgb, estimators)], minlength=len(LABELS))
        shown_in += own > 0
    indices = {name: LABELS.index(name) for name in ("skin", *_NEVER_SKIN)}
    return [
        [
            name,
            "pixels taken for skin",
            int(shown_in[index]),
            float(100 * taken[index] / pixels[index]),
        ]
        for name, index in indices.items()
        if pixels[index]
    ]


def score_portraits(folders: Sequence[Path], estimators: Estimators, split: Split) -> Report:
    """Each portrait is un-rendered, taking its own balance as right, and relit four ways.

    It is then balanced alone and with no camera's balance to lean on, which is the hardest case.
    """
    header = ["neutral", "natural", "natural over the rest's", "hue, neutral", "hue, natural"]
    report = Report(["group", "photos", *header, "lifeless", "called mixed"])
    scores = {
        group: np.array([each for path in paths for each in _relit(path, estimators)], float)
        for folder in folders
        for group, paths in by_group(folder, split).items()
    }
    for group, own in scores.items():
        rest = np.concatenate([each for each in scores.values() if each is not own] or [own])
        neutral, natural, *_, lifeless, mixed = np.nanmean(own, 0).tolist()
        hues, over_rest = np.nanmedian(own[:, 2:4], 0).tolist(), natural / float(rest[:, 1].mean())
        report.rows.append([group, len(own), neutral, natural, over_rest, *hues, lifeless, mixed])
    report.notes.append("Errors are in degrees from the light that was put on the portrait.")
    return report


def _relit(path: Path, estimators: Estimators) -> Iterator[tuple[float, ...]]:
    scene = unrender(open_source(path).sample.linear).clip(0)
    lights = [temperature_to_light(kelvin, tint, TYPICAL) for kelvin, tint in _LIGHTS]
    lit = (scene * np.array(light, np.float32) for light in lights)
    samples = [Sample(0.9 * linear / linear.max(), TYPICAL) for linear in lit]
    estimates = estimators.estimate(DEFAULT_METHOD, samples)
    for truth, sample, estimate in zip(lights, samples, estimates, strict=True):
        if estimate.note:
            continue
        analysis = Analysis(Facts((1, 1)), TYPICAL, sample.before, estimate)
        both = estimate.light, Result(UNDECIDED, analysis, analysis).default_light
        colour = estimate.skin.colour if estimate.skin else np.full(2, np.nan)
        skins = colour - np.array([light_to_chromaticity(each, TYPICAL) for each in both])
        is_lifeless = bool(lifelessness(skins[1]) >= 1)
        yield *angle(both, truth), *hue_of(skins), is_lifeless, estimate.mixture is not None
