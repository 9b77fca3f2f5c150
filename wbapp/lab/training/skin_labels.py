"""Where the skin or the faces are in training photos: by authors' masks, or model-labelled."""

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
_HEAD, _HEAD_AND_NECK = 0.115, 0.16
"""Of a standing figure's height."""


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


def marked_photos(photos: Sequence[Masked], teacher: str, run: Run, *, faces: bool) -> list[Marked]:
    """For `faces`, all other skin counts as the rest of a person."""
    if faces:
        photos = [_with_only_its_face(photo) for photo in photos]
    by_set: dict[Path, list[Masked]] = defaultdict(list)
    for photo in photos:
        by_set[photo.path.parent].append(photo)
    lessons, wanted = [], []
    for own in by_set.values():
        is_portraits = is_aligned_portrait(own[0].path)
        known = [_with_face_marked(x, faces) for x in own] if is_portraits else own
        lessons += _spread(list(filter(has_mask, known)), _LESSONS_FROM_A_SET)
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


def _with_face_marked(photo: Masked, whole: bool) -> Masked:
    labels = np.full_like(photo.labels, UNLABELLED)
    labels[middle_of_face(len(labels))] = _SKIN_LABEL
    if whole:
        down, across = np.indices(labels.shape) / len(labels) - 0.5
        labels[np.hypot(down / 0.15, across / 0.11) < 1] = _SKIN_LABEL
        labels[(down > 0.25) & (abs(across) < 0.15)] = _PERSON_LABEL
    return Masked(photo.path, photo.srgb, labels)


def _with_only_its_face(photo: Masked) -> Masked:
    """The sets that mark skin show one standing figure."""
    labels = photo.labels.copy()
    if not (is_skin := labels == _SKIN_LABEL).any():
        return photo
    rows = np.flatnonzero((is_skin | (labels == _PERSON_LABEL)).any(1))
    depth = (np.arange(len(labels))[:, None] - rows[0]) / (rows[-1] - rows[0] + 1)
    labels[is_skin & (depth > _HEAD)] = _PERSON_LABEL
    labels[is_skin & (depth > _HEAD) & (depth < _HEAD_AND_NECK)] = UNLABELLED
    return Masked(photo.path, photo.srgb, labels)


def _marks(labels: Array) -> Array:
    may_be_skin = ALLOWED[:, CLASSES.index("skin")]
    table = np.where(may_be_skin, UNKNOWN, NOT_SKIN).astype(np.uint8)
    table[_SKIN_LABEL] = SKIN
    return table[labels]
