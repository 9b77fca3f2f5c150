"""Frames put together from photos of people and of places, and saved as a camera would.

Pictures are linear, in a typical camera's RGB, and lights are mired and tint.
"""

import io
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import exiv2
import numpy as np
import tifffile
from PIL import Image

from wbapp.colour.camera import TYPICAL
from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE, unrender
from wbapp.colour.spaces import XYZ_TO_SRGB, Array, linear_to_srgb, srgb_to_linear
from wbapp.colour.temperature import mired_to_light
from wbapp.lab.training.masked import LABELS, Masked
from wbapp.lab.training.scenes import read_srgb

SIDE = 256
_WHITE_CLOTH = 0.55
_SNAPSHOTS_WARMTH = 25
"""Mired. On real weddings the classifier leaves people about this much too warm. It learned from
snapshots like these, so left as they are they would hide that."""
_CLOTHES_BEGIN = {"person": 0.25, "person or skin": 0.8}
"""How far down a whole figure, and a head and shoulders, is cloth."""


class Sitter(NamedTuple):
    picture: Array
    opacity: Array
    clothes: Array

    @classmethod
    def cut_out(cls, photo: Masked) -> "Sitter":
        kinds = {name: photo.labels == LABELS.index(name) for name in ("skin", *_CLOTHES_BEGIN)}
        down = np.linspace(0, 1, len(photo.labels))[:, None]
        clothes = np.any([kinds[name] & (down > top) for name, top in _CLOTHES_BEGIN.items()], 0)
        opacity = np.any(list(kinds.values()), 0).astype(np.float32)
        cooled = gains_of(np.array([180, 0])) / gains_of(np.array([180 + _SNAPSHOTS_WARMTH, 0]))
        return cls(as_scene(photo.srgb) * cooled, opacity, clothes)

    @classmethod
    def of_portrait(cls, path: Path) -> "Sitter":
        """An aligned portrait has no mask, so its head is cut out as an oval, over a shirt."""
        down, across = np.indices((SIDE, SIDE)) / SIDE - 0.5
        head = np.hypot(across / 0.22, (down + 0.02) / 0.3) < 1
        shirt = (np.hypot(across / 0.42, (down - 0.55) / 0.3) < 1) & ~head
        picture = as_scene(read_srgb(path))
        picture[shirt] = 0.05
        return cls(picture, (head | shirt).astype(np.float32), shirt)

    def in_white(self) -> "Sitter":
        if not self.clothes.any():
            return self
        folds = (self.picture[..., 1:2].clip(1e-3) / np.median(self.picture[self.clothes])) ** 0.2
        white = (_WHITE_CLOTH * folds).clip(0, 0.8)
        return self._replace(picture=np.where(self.clothes[..., None], white, self.picture))

    def placed(self, size: float, across: float) -> tuple[Array, Array]:
        """Return its picture and opacity in a frame, standing on the lower edge."""
        move = np.array([[size, 0, (across - size / 2) * SIDE], [0, size, (1 - size) * SIDE]])
        picture, opacity = (
            cv2.warpAffine(cv2.GaussianBlur(each, (0, 0), 0.3 / size), move, (SIDE, SIDE))
            for each in (self.picture.astype(np.float32), self.opacity)
        )
        return picture, opacity[..., None]


class Exposure(NamedTuple):
    seconds: float | None
    """Since the day began."""
    stops: float = 10.0
    flash: bool = False


def as_scene(srgb: Array) -> Array:
    square = cv2.resize(srgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return unrender(srgb_to_linear(square / np.float32(255))).clip(0).astype(np.float32)


def backdrop(srgb: Sequence[int], random: np.random.Generator) -> Array:
    """Return studio paper of one colour, lit a little unevenly."""
    shading = cv2.resize(random.uniform(0.85, 1.1, (5, 5)), (SIDE, SIDE), None, 0, 0, 2)
    return as_scene(np.full((1, 1, 3), srgb, np.uint8)) * shading[..., None]


def gains_of(light: Array) -> Array:
    return np.array(mired_to_light(light[0], light[1], TYPICAL))


def write_raw(path: Path, sensed: Array, as_shot: Array | None, exposure: Exposure) -> Path:
    def rationals(values: Array) -> list[int]:
        return [part for value in values.flat for part in (round(value * 10**6), 10**6)]

    tags: list[Any] = [
        (254, "I", 1, 0),  # NewSubfileType
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50708, "s", 0, "Made up"),  # UniqueCameraModel
        (50721, "2i", 9, rationals(TYPICAL.from_srgb @ XYZ_TO_SRGB)),  # ColorMatrix1
        (50778, "H", 1, 21),  # CalibrationIlluminant1, which is D65
    ]
    if as_shot is not None:
        tags.append((50728, "2I", 3, rationals(gains_of(as_shot))))  # AsShotNeutral
    tifffile.imwrite(
        content := io.BytesIO(),
        (sensed.clip(0, 1) * 65535).round().astype(np.uint16),
        photometric="linear_raw",
        planarconfig="contig",
        extratags=tags,
        metadata=None,
    )
    return _write(path, content.getvalue(), exposure)


def write_jpeg(path: Path, sensed: Array, as_shot: Array, exposure: Exposure) -> Path:
    scene = (1.4 * sensed / gains_of(as_shot)) @ TYPICAL_MATRIX.T
    pixels = linear_to_srgb(TYPICAL_TONE.apply(scene.clip(0, 1))) * 255
    Image.fromarray(pixels.round().astype(np.uint8)).save(
        content := io.BytesIO(), "JPEG", quality=92
    )
    return _write(path, content.getvalue(), exposure)


def _write(path: Path, content: bytes, exposure: Exposure) -> Path:
    image = exiv2.ImageFactory.open(content)
    image.readMetadata()
    exif = image.exifData()
    exif["Exif.Image.Make"], exif["Exif.Image.Model"] = "Made", "up"
    if exposure.seconds is not None:
        when = datetime(2020, 6, 6) + timedelta(seconds=exposure.seconds)
        exif["Exif.Photo.DateTimeOriginal"] = f"{when:%Y:%m:%d %H:%M:%S}"
        exif["Exif.Photo.SubSecTimeOriginal"] = f"{when:%f}"[:2]
    exif["Exif.Photo.FNumber"], exif["Exif.Photo.ISOSpeedRatings"] = "4/1", "1600"
    exif["Exif.Photo.ExposureTime"] = f"1000/{round(1000 * 2**exposure.stops)}"
    exif["Exif.Photo.Flash"], exif["Exif.Photo.WhiteBalance"] = str(int(exposure.flash)), "0"
    image.writeMetadata()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(image.io().data()))
    return path
