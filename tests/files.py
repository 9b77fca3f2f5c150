"""Real files for the tests, made from the photos that scikit-image ships."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import exiv2
import numpy as np
import pytest
import skimage.color
import skimage.data
import tifffile
from PIL import Image

import wbapp
from wbapp.colour.camera import Camera
from wbapp.colour.spaces import srgb_to_linear
from wbapp.colour.temperature import temperature_to_light
from wbapp.shoot import changes

SAMPLES = Path(os.environ.get("WBAPP_SAMPLES", Path(__file__).parents[2] / "shared")) / "photos"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample photos are not here")
needs_links = pytest.mark.skipif(sys.platform == "win32", reason="few users may make links there")
NAMES_THAT_ARE_NO_TEXT = [os.fsdecode(b"caf\xe9")] if sys.platform == "linux" else []
COMMAND = [sys.executable, "-m", "wbapp"]

XYZ_TO_CAMERA = np.array([[0.70, -0.15, -0.07], [-0.48, 1.27, 0.23], [-0.08, 0.17, 0.66]])
OTHER_MATRIX = np.array([[0.85, -0.26, -0.08], [-0.42, 1.20, 0.25], [-0.05, 0.12, 0.52]])
CAMERA = Camera.from_xyz_matrix(XYZ_TO_CAMERA)
DAYLIGHT = temperature_to_light(5500, 10, CAMERA)
TUNGSTEN = temperature_to_light(2850, 0, CAMERA)


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@cache
def photo(name="astronaut", size=(384, 256)):
    pixels = (
        skimage.data.stereo_motorcycle()[0]
        if name == "motorcycle"
        else getattr(skimage.data, name)()
    )
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def scene(name="motorcycle", size=(384, 256)):
    return srgb_to_linear(photo(name, size) / 255) * 0.6


def chart(size=(384, 256)):
    """Linear sRGB: coloured patches, with a grey one over the middle third."""
    colours = np.random.default_rng(0).uniform(0.04, 0.4, (6, 6, 3))
    colours[2:4, 2:4] = 0.18
    return cv2.resize(colours, size, interpolation=cv2.INTER_NEAREST)


def middle(pixels):
    height, width = pixels.shape[:2]
    return pixels[height * 9 // 20 : height * 11 // 20, width * 9 // 20 : width * 11 // 20]


def lab(srgb):
    scaled = srgb / np.iinfo(srgb.dtype).max
    return skimage.color.rgb2lab(scaled)  # OpenCV interpolates, and finds chroma in a true grey.


def chroma(srgb):
    return float(np.hypot(*lab(srgb).mean((0, 1))[1:]))


def sensed(linear_srgb, light, matrix=XYZ_TO_CAMERA):
    to_camera = np.linalg.inv(Camera.from_xyz_matrix(matrix).balanced_to_srgb)
    return linear_srgb @ to_camera.T * light


def rationals(values):
    return [part for value in values for part in (round(float(value) * 10**6), 10**6)]


def write_dng(
    path, linear_srgb=None, light=DAYLIGHT, *, as_shot=DAYLIGHT, matrix=XYZ_TO_CAMERA,
    stated=True, pattern=(0, 1, 1, 2), saturation=1.0, black=(512,) * 4, orientation=1,
    model="Test", taken=None, extra=(), manual=False, exif=None,
):  # fmt: skip
    """Write a scene as a camera would under `light`. Without a pattern, it is a linear DNG."""
    values = sensed(scene() if linear_srgb is None else linear_srgb, light, matrix)
    values = values.clip(0, saturation) * (16383 - min(black))
    tags = [
        (271, "s", 0, "Tests"), (272, "s", 0, model), (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, f"Tests {model}"), (50717, "I", 1, 16383),
        *extra,
    ]  # fmt: skip
    if pattern:
        side = round(len(pattern) ** 0.5)
        rows, columns = np.indices(values.shape[:2])
        values = values[
            rows, columns, np.reshape(pattern, (side, side))[rows % side, columns % side]
        ]
        values += np.reshape(black, (2, 2))[rows % 2, columns % 2]
        tags += [(33421, "H", 2, (side, side)), (33422, "B", len(pattern), pattern)]
        tags += [(50713, "H", 2, (2, 2)), (50714, "I", 4, black)]
    if stated:
        tags += [(50721, "2i", 9, rationals(matrix.flat)), (50778, "H", 1, 21)]
    if as_shot:
        tags.append((50728, "2I", 3, rationals(as_shot)))
    if taken:
        tags.append((36867, "s", 0, taken))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        tifffile.imwrite(
            file, values.round().astype(np.uint16), photometric=32803 if pattern else 34892,
            metadata=None, subfiletype=0, extratags=[(*tag, True) for tag in tags],
            **({} if pattern else {"planarconfig": "contig"}),
        )  # fmt: skip
    if exif or manual:
        set_exif(path, {"Exif.Photo.WhiteBalance": int(manual), **(exif or {})})
    return path


def set_exif(path, values):
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    for key, value in values.items():
        image.exifData()[key] = value
    image.writeMetadata()
    return path


def rate(path, stars=5):
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    image.xmpData()["Xmp.xmp.Rating"] = str(stars)
    image.writeMetadata()
    return path


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *arguments], check=True)


def write_image(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo() if pixels is None else pixels).save(path, **{"quality": 95, **options})
    return path


def read_image(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).digest()
        for path in files
    }


def fixed_light(path):
    with wbapp.open(path) as shoot:
        found = shoot[path].decision.fix
    return found and found.light


def fix(path, light):
    """Save a light for a photo, as the window would."""
    with wbapp.open(path) as shoot:
        (entry,) = shoot
        shoot.make(changes.set_light([entry], entry.analysis.before.like(light), entry.analysis))
