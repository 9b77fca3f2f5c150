"""Photos with masks, from several sets whose classes are merged by name."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from wbapp.colour.spaces import Array
from wbapp.errors import UserError, describe
from wbapp.lab.training.scenes import Split, find_photos, read_srgb
from wbapp.photos.masks import CLASSES

# Some sets say less than our classes do, so a label is the list of classes that it allows.
_VAGUE_LABELS = {
    "person or skin": ["person", "skin"],
    "foreground": ["object", "person", "skin", "furniture"],
    "background": [name for name in CLASSES if name not in ("person", "skin")],
    "unlabelled": CLASSES,
}
LABELS = [*CLASSES, *_VAGUE_LABELS]
UNLABELLED = LABELS.index("unlabelled")
ALLOWED = np.array([[c in _VAGUE_LABELS.get(label, [label]) for c in CLASSES] for label in LABELS])

_NAMES = {
    "unlabelled": "unlabelled unlabelled_or_otherprop",
    "background": "null background",
    "foreground": "foreground_object",
    "person or skin": "person",
    "skin": "skin",
    "sky": "sky clouds sun moon fog",
    "plants": "tree grass plant field palm bush branch leaves moss flower potted_plant",
    "ground": "earth mountain rock sand hill land desert dirt dirt_track gravel ground mud snow "
    "stone playingfield straw",
    "water": "water sea river lake waterfall swimming_pool",
    "road": "road sidewalk crosswalk path runway pavement platform railroad",
    "building": "building house skyscraper tower hovel bridge roof balcony awning window "
    "windowpane door staircase stairs stairway",
    "wall": "wall column",
    "ceiling": "ceiling",
    "floor": "floor carpet rug mat floor_mat",
    "furniture": "cabinet cupboard table dining_table coffee_table desk shelf bookcase wardrobe "
    "chest_of_drawers chair armchair swivel_chair seat stool bench bed sofa couch counter "
    "countertop buffet furniture wood bookshelf shelves dresser night_stand otherfurniture",
}
_LABEL_OF = {name: label for label, names in _NAMES.items() for name in names.split()}


@dataclass(frozen=True, eq=False)
class Masked:
    path: Path
    srgb: Array
    labels: Array
    """Indices into LABELS, all `unlabelled` for a photo without a mask."""


def _label_table(names: dict[int, str]) -> Array:
    # "wall-brick" is a wall, and "person, individual" a person.
    stems = {i: re.split("[-,;]", n)[0].strip().lower().replace(" ", "_") for i, n in names.items()}
    # A set that tells skin apart is one of clothes, where all else is worn.
    otherwise = "person" if "skin" in stems.values() and "sky" not in stems.values() else "object"
    # Seen from within, doors and windows are no buildings.
    is_indoors = "sky" not in stems.values()
    table = np.full(2**16, UNLABELLED, np.uint8)
    for number, stem in stems.items():
        label = _LABEL_OF.get(stem, otherwise)
        table[number] = LABELS.index("object" if is_indoors and label == "building" else label)
    return table


@cache
def _listed_classes(path: Path) -> Array:
    lines = [line.split("\t") for line in path.read_text(encoding="utf-8-sig").splitlines()]
    return _label_table({int(line[0]): line[-1] for line in lines if line[0].strip().isdigit()})


def _read_labels(photo: Path) -> Array | None:
    name = f"{photo.stem}.png"
    if (mask := photo.parent.parent / "masks" / name).exists():
        return _listed_classes(mask.parents[1] / "classes.txt")[np.asarray(Image.open(mask))]
    # ADE20K's scene-parsing release.
    if (mask := photo.parent.parent.parent / "annotations" / photo.parent.name / name).exists():
        return _listed_classes(mask.parents[2] / "objectInfo150.txt")[np.asarray(Image.open(mask))]
    # Its full release, which packs a class number into red and green.
    if (mask := photo.with_name(f"{photo.stem}_seg.png")).exists():
        described = json.loads(photo.with_suffix(".json").read_text(encoding="latin-1"))
        names = {each["name_ndx"]: each["name"] for each in described["annotation"]["object"]}
        packed = np.asarray(Image.open(mask).convert("RGB")).astype(int)
        return _label_table(names)[packed[..., 0] // 10 * 256 + packed[..., 1]]
    return None


def load_masked(folders: Iterable[Path], split: Split, side: int) -> list[Masked]:
    photos = []
    for path in find_photos([folder.absolute() for folder in folders], split):
        try:
            labels = _read_labels(path)
        except (OSError, KeyError, IndexError, ValueError) as error:
            raise UserError(f"{path}: cannot read its mask: {describe(error)}") from error
        if labels is None:
            labels = np.full((1, 1), UNLABELLED, np.uint8)
        srgb = cv2.resize(read_srgb(path), (side, side), interpolation=cv2.INTER_AREA)
        labels = cv2.resize(labels, (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        photos.append(Masked(path, srgb, labels))
    return photos


def has_mask(photo: Masked) -> bool:
    return bool((photo.labels != UNLABELLED).any())
