"""The classes of a semantic mask: the dozen kinds of thing that tell of a light's colour."""

import io
import math
import os
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin

from wbapp.colour.spaces import Array
from wbapp.errors import UserError, describe
from wbapp.photos.photo import reoriented
from wbapp.photos.sample import SAMPLE_SIDE
from wbapp.system.atomic import write_whole

LEGEND = {
    "object": (128, 128, 128),
    "sky": (86, 180, 233),
    "plants": (0, 158, 80),
    "ground": (166, 118, 29),
    "water": (0, 80, 200),
    "road": (70, 60, 90),
    "building": (213, 94, 0),
    "wall": (240, 228, 140),
    "ceiling": (170, 240, 220),
    "floor": (150, 90, 200),
    "furniture": (110, 60, 30),
    "person": (220, 30, 110),
    "skin": (255, 180, 160),
}
CLASSES = list(LEGEND)
COLOURS = np.array(list(LEGEND.values()), np.uint8)
_MARK = "wbapp mask"


def read_mask(path: Path, side: int) -> Array:
    """Return a square of class numbers from an image of those numbers, or of legend colours."""
    try:
        with Image.open(path) as opened:
            upright = ImageOps.exif_transpose(opened)
            image = upright.resize((side, side), Image.Resampling.NEAREST)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(f"{path}: cannot read the mask: {describe(error)}") from error
    values, colours = np.asarray(image), np.asarray(image.convert("RGB")).astype(int)
    distances = np.abs(colours[:, :, None] - COLOURS).sum(3)
    if np.median(distances.min(2)) < 20:
        return distances.argmin(2).astype(np.uint8)
    numbers = values if values.ndim == 2 else colours.max(2)
    if numbers.max() >= len(CLASSES):
        raise UserError(f"{path}: a mask holds the legend's colours, or 0 to {len(CLASSES) - 1}")
    return numbers.astype(np.uint8)


def write_mask(path: Path, classes: Array, *, replace: bool) -> None:
    """Only a mask that the app wrote, and that nobody has painted on since, is replaced."""
    if os.path.lexists(path):
        if not _is_own(path):
            raise UserError(f"{path} is not wbapp's own untouched mask, so it is not replaced")
        if not replace:
            raise UserError(f"{path} exists; --overwrite replaces it")
    notes = PngImagePlugin.PngInfo()
    notes.add_text(_MARK, str(zlib.crc32(classes.tobytes())))
    Image.fromarray(classes).save(content := io.BytesIO(), "PNG", pnginfo=notes, compress_level=3)
    write_whole(path, content.getbuffer(), replace=replace)


def _is_own(path: Path) -> bool:
    try:
        with Image.open(path) as image:
            return _MARK in image.info and image.info[_MARK] == str(zlib.crc32(image.tobytes()))
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


class OwnMask(NamedTuple):
    """A mask that the user gave, small enough to be kept with their edits."""

    packed: bytes
    orientation: int | None = None
    """That of the photo when it was given. None fits the photo however it lies."""

    @classmethod
    def read(cls, path: Path) -> "OwnMask":
        return cls(zlib.compress(read_mask(path, SAMPLE_SIDE).tobytes()))

    def classes(self, orientation: int) -> Array:
        numbers = np.frombuffer(zlib.decompress(self.packed), np.uint8)
        square = numbers.reshape(math.isqrt(len(numbers)), -1).copy()
        return reoriented(square, self.orientation or orientation, orientation)
