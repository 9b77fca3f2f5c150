"""Folders of linear images with measured lights. docs/training.md gives the layout."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from wbapp.colour.camera import TYPICAL, Camera
from wbapp.colour.lights import CameraLight, Light
from wbapp.decoding.read import open_source
from wbapp.errors import UserError, describe
from wbapp.lab.training.scenes import Split, split_of_name
from wbapp.lab.training.tables import Row, read_table
from wbapp.photos.kinds import RAW_SUFFIXES
from wbapp.photos.sample import SAMPLE_SIDE, Sample, shrink_to_square

_MASK_COLUMNS = ("mask_left", "mask_top", "mask_right", "mask_bottom")
_FRAMES_IN_A_BLOCK = 25


@dataclass(frozen=True, eq=False)
class Labelled:
    path: Path
    camera_name: str
    sample: Sample
    light: Light
    fold: str

    @property
    def checksum(self) -> int:
        """The same wherever the set is copied to."""
        return zlib.crc32(repr((self.path.name, [round(v, 3) for v in self.light])).encode())


@dataclass(frozen=True)
class _Listed:
    """A camera of cameras.csv, and how its images are stored."""

    camera: Camera
    black: float
    gamma: float | None


def split_of_labelled(image: Labelled) -> Split:
    """Split by blocks of frame numbers, since neighbouring files show one scene."""
    numbers = re.findall(r"\d+", image.path.stem)
    block = int(numbers[-1]) // _FRAMES_IN_A_BLOCK if numbers else image.path.stem
    return split_of_name(f"{image.path.parent.name} {block}")


def load_sets(folders: Iterable[Path]) -> list[Labelled]:
    return [image for folder in folders for image in load_set(folder)]


def load_set(folder: Path) -> list[Labelled]:
    rows = read_table(folder / "labels.csv", ["file", "r", "g", "b"])
    if not rows:
        raise UserError(f"{folder / 'labels.csv'}: lists no images")
    if odd := [name for name in rows[0].cells if "mask" in name and name not in _MASK_COLUMNS]:
        raise UserError(
            f"{folder / 'labels.csv'}: {odd[0]} is not one of {', '.join(_MASK_COLUMNS)}"
        )
    cameras = _read_cameras(folder / "cameras.csv")
    return [_load_image(folder, row, cameras) for row in rows]


def _positive_rgb(row: Row, *columns: str) -> Light:
    values = row.numbers(*columns)
    if min(values) <= 0:
        raise UserError(f"{row.where}: {', '.join(columns)} must be three numbers above zero")
    if max(values) > 200 * min(values):  # What a thousands separator in one of them leads to.
        raise UserError(f"{row.where}: {', '.join(columns)} are too unequal to be a light")
    return CameraLight(values)


def _read_cameras(path: Path) -> dict[str, _Listed]:
    if not path.exists():
        return {}
    columns = ("daylight_r", "daylight_g", "daylight_b")
    cameras = {}
    for row in read_table(path, ["camera", *columns]):
        to_srgb = TYPICAL.balanced_to_srgb
        if row.text("xyz_to_camera_d65"):
            matrix = np.array(row.matrix("xyz_to_camera_d65"))
            if len(matrix) != 9 or abs(np.linalg.det(matrix.reshape(3, 3))) < 1e-6:
                raise UserError(f"{row.where}: xyz_to_camera_d65 must be a 3 by 3 colour matrix")
            to_srgb = Camera.from_xyz_matrix(matrix.reshape(3, 3)).balanced_to_srgb
        name = row.text("camera").casefold()
        black, gamma = (row.numbers(c)[0] if row.text(c) else None for c in ("black", "gamma"))
        if black and 1 < black < 66 and round(black, 3) == black != round(black, 2):
            raise UserError(f"{row.where}: write black without a thousands separator")
        if gamma is not None and not 0.5 < gamma < 4:
            raise UserError(f"{row.where}: gamma must be a number such as 1 or 2.2")
        camera = Camera(np.array(_positive_rgb(row, *columns)), to_srgb)
        cameras[name] = _Listed(camera, black or 0, gamma)
    return cameras


def _load_image(folder: Path, row: Row, cameras: dict[str, _Listed]) -> Labelled:
    path, name = folder / row.text("file"), row.text("camera")
    light = _positive_rgb(row, "r", "g", "b")
    try:
        sample = _read_sample(path, cameras.get(name.casefold()))
    except (OSError, UserError) as error:
        raise UserError(f"{row.where}: {row.text('file')}: {describe(error)}") from error
    if any(row.text(column) for column in _MASK_COLUMNS):
        box = np.array(row.numbers(*_MASK_COLUMNS))
        if box.min() < 0 or box.max() > 1:
            raise UserError(f"{row.where}: the mask's edges must be fractions from 0 to 1")
        if box[0] >= box[2] or box[1] >= box[3]:
            raise UserError(f"{row.where}: the mask's right and bottom must exceed left and top")
        left, top = np.floor(box[:2] * len(sample.linear)).astype(int)
        right, bottom = np.ceil(box[2:] * len(sample.linear)).astype(int)
        sample.linear[top:bottom, left:right] = 0
    fold = f"{row.numbers('fold')[0]:g}" if row.text("fold") else ""
    return Labelled(path, name or "unnamed camera", sample, light, fold)


def _read_sample(path: Path, listed: _Listed | None) -> Sample:
    if path.suffix.lower() in RAW_SUFFIXES:
        return open_source(path).sample
    if listed is None:
        raise UserError("its camera is not in cameras.csv")
    if listed.gamma is None and path.suffix.lower() not in (".png", ".tif", ".tiff"):
        raise UserError("such a file is not linear, so cameras.csv must give its gamma")
    content = np.fromfile(path, np.uint8)
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH
    pixels = cv2.imdecode(content, flags) if content.size else None
    if pixels is None:
        raise UserError("not an image, or cut short")
    linear = np.maximum(pixels - np.float32(listed.black), 0) ** (listed.gamma or 1)
    linear = shrink_to_square(linear, min(max(pixels.shape[:2]), SAMPLE_SIDE))
    return Sample(linear / max(float(linear.max()), 1e-9), listed.camera)
