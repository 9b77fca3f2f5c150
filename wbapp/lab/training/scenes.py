"""Ordinary sRGB photos, split once and for all into training, validation and test."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
from torch import Tensor

from wbapp.colour.spaces import Array
from wbapp.errors import UserError

Split = Literal["train", "validation", "test"]
_NUMBERED_IN_BLOCKS = {"nyu-depth-v2": 20}
"""Sets in which neighbouring numbers show one room, and so must stay in one split."""
_NAMED_BY_PLACE = {"houses"}
"""Sets whose names begin with the place that they show, as in 128_bedroom."""


def split_of_name(name: str) -> Split:
    tenth = zlib.crc32(name.encode(errors="replace")) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def split_of(path: Path) -> Split:
    """Choose by the name alone, so that no model ever trains on another's held-out photos."""
    name, own_set = path.stem, path.parent.parent.name
    if name.isdecimal() and (block := _NUMBERED_IN_BLOCKS.get(own_set)):
        name = str(int(name) // block)
    return split_of_name(name.partition("_")[0] if own_set in _NAMED_BY_PLACE else name)


def find_photos(folders: Iterable[Path], split: Split | None) -> list[Path]:
    """Without a split, return them all."""
    paths = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".jpg", ".jpeg", ".webp")
        and not path.name.startswith(".")
        and split in (None, split_of(path))
    ]
    if not paths:
        raise UserError("found no JPEG or WebP photos" + (f" for the {split} split" * bool(split)))
    return paths


def read_srgb(path: Path) -> Array:
    content = np.fromfile(path, np.uint8)
    pixels = cv2.imdecode(content, cv2.IMREAD_COLOR_RGB) if content.size else None
    if pixels is None:
        raise UserError(f"{path}: not an image, or cut short")
    return pixels


def load_colour_photos(paths: Iterable[Path], side: int, *, averaged: bool = False) -> Tensor:
    """Return [photos, 3, side, side] 8-bit sRGB, without those that are black-and-white."""
    method = cv2.INTER_AREA if averaged else cv2.INTER_LINEAR
    photos = (cv2.resize(read_srgb(path), (side, side), interpolation=method) for path in paths)
    coloured = [photo for photo in photos if np.abs(np.diff(photo.astype(int))).mean() > 2]
    return torch.from_numpy(np.stack(coloured)).permute(0, 3, 1, 2)
