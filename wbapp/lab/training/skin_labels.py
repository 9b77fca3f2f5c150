"""Where the skin is in training photos: by their authors' masks, or model-labelled."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.lab.training.loop import Run
from wbapp.lab.training.masked import ALLOWED, LABELS, UNLABELLED, Masked, has_mask
from wbapp.lab.training.segmenter import taught_labels
from wbapp.lab.training.teacher import is_open
from wbapp.photos.masks import CLASSES

NOT_SKIN, SKIN, UNKNOWN = 0, 1, 2
_SKIN_LABEL, _PERSON_LABEL = LABELS.index("skin"), LABELS.index("person")
_LESSONS_FROM_A_SET, _PORTRAITS, _FROM_ANOTHER_SET = 100, 1400, 300
_LARGE_PERSON = 0.15
"""Of the frame. In a smaller one, the teacher's coarse grid cannot tell a face from clothes."""


class Marked(NamedTuple):
    path: Path
    srgb: Array
    marks: Array


def is_aligned_portrait(path: Path) -> bool:
    """A set with a `groups.csv` is laid out as FairFace, with a face in each photo's middle."""
    return (path.parents[1] / "groups.csv").exists()


def middle_of_face(side: int) -> tuple[slice, slice]:
    """Return the nose and cheeks of an aligned portrait, which are skin whoever it shows."""
    return np.s_[round(0.49 * side) : round(0.55 * side), round(0.45 * side) : round(0.55 * side)]


def marked_photos(photos: Sequence[Masked], teacher: str, run: Run) -> list[Marked]:
    by_set: dict[Path, list[Masked]] = defaultdict(list)
    for photo in photos:
        by_set[photo.path.parent].append(photo)
    lessons, wanted = [], []
    for own in by_set.values():
        is_portraits = is_aligned_portrait(own[0].path)
        known = map(_with_face_marked, own) if is_portraits else filter(has_mask, own)
        lessons += _spread(list(known), _LESSONS_FROM_A_SET)
        most = _PORTRAITS if is_portraits else _FROM_ANOTHER_SET
        wanted += _spread(list(filter(is_open, own)), most)
    marks = {photo: _marks(photo.labels) for photo in photos if has_mask(photo)}
    if teacher and wanted:
        for photo, labels in zip(wanted, taught_labels(teacher, lessons, wanted, run), strict=True):
            marks[photo] = _marks(labels)
            if (labels == _PERSON_LABEL).mean() < _LARGE_PERSON:
                marks[photo][labels == _PERSON_LABEL] = UNKNOWN
    return [Marked(photo.path, photo.srgb, own) for photo, own in marks.items()]


def _spread(photos: list[Masked], most: int) -> list[Masked]:
    return [photos[i] for i in np.linspace(0, len(photos) - 1, min(most, len(photos)), dtype=int)]


def _with_face_marked(photo: Masked) -> Masked:
    labels = np.full_like(photo.labels, UNLABELLED)
    labels[middle_of_face(len(labels))] = _SKIN_LABEL
    return Masked(photo.path, photo.srgb, labels)


def _marks(labels: Array) -> Array:
    may_be_skin = ALLOWED[:, CLASSES.index("skin")]
    table = np.where(may_be_skin, UNKNOWN, NOT_SKIN).astype(np.uint8)
    table[_SKIN_LABEL] = SKIN
    return table[labels]
