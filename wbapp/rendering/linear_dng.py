"""A linear DNG: demosaiced, its lights evened out, and its white balance still to be chosen."""

import io
from fractions import Fraction
from typing import Any

import cv2
import numpy as np
import tifffile

from wbapp.colour.camera import SRGB, Camera
from wbapp.colour.casts import TYPICAL_TONE
from wbapp.colour.profiles import LEVELS, named_space
from wbapp.colour.spaces import XYZ_TO_SRGB, Array
from wbapp.decoding.raw.adobe_profiles import adobes_name
from wbapp.photos.photo import HEADROOM, Facts, Photo, RawColour
from wbapp.rendering.edit import Edit
from wbapp.rendering.local_gains import LocalGains
from wbapp.rendering.render import render
from wbapp.rendering.steps import matrix_step, table_step
from wbapp.system.strips import in_strips

_STANDARD_A, _D65 = 17, 21
_ILLUMINANTS = {_STANDARD_A: 2856, 24: 3200, 23: 5003, 20: 5503, _D65: 6504, 22: 7504}
"""EXIF's numbers for lights, and their kelvins."""
_NO_CAMERA = "wbapp", "linear"


def other_camera(photo: Photo, facts: Facts) -> tuple[str, ...]:
    """Return a maker and a model to state, if the real camera's colours no longer apply."""
    is_as_sensed = facts.stated_camera is not None or not facts.has_matrix
    return () if photo.camera.is_sensor and is_as_sensed else _NO_CAMERA


def linear_dng(photo: Photo, edit: Edit, facts: Facts) -> memoryview:
    stops = 0.0
    if isinstance(colour := photo.colour, RawColour):
        neutral, camera = np.array(edit.main_light(photo.before, photo.camera)), photo.camera
        white = HEADROOM if colour.is_merged else colour.limit
        pixels = _sensor_values(photo, colour, edit, neutral, white)
        stops = colour.stops + np.log2(white) + edit.exposure
        stops += colour.automatic_stops if edit.auto_exposure else 0
    else:  # Its tone curve is undone, since the editor will add its own.
        srgb, neutral, camera = named_space("srgb"), np.ones(3), SRGB
        pixels = table_step(TYPICAL_TONE.undo(srgb.decode(LEVELS)))(render(photo, edit, srgb, 16))
    name = " ".join(other_camera(photo, facts)) or adobes_name(facts) or " ".join(_NO_CAMERA)
    tags = [
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50707, "B", 4, (1, 1, 0, 0)),  # DNGBackwardVersion
        (50708, "s", 0, name.encode("ascii", "replace")),  # UniqueCameraModel
        (50717, "I", 3, (65535,) * 3),  # WhiteLevel
        (50728, "2I", 3, _rationals(neutral / neutral.max())),  # AsShotNeutral
        (50730, "2i", 1, (round(100 * stops), 100)),  # BaselineExposure
        *_matrix_tags(camera),
    ]
    tifffile.imwrite(
        content := io.BytesIO(),
        pixels,
        photometric="linear_raw",
        planarconfig="contig",
        subfiletype=0,
        extratags=[(254, "I", 1, 0), *tags],
        metadata=None,
    )
    return content.getbuffer()


def _sensor_values(
    photo: Photo, colour: RawColour, edit: Edit, neutral: Array, white: float
) -> Array:
    """Return unbalanced camera RGB as if one light had lit it all, with 65535 at `white`."""
    levelled = np.column_stack([np.diag(colour.scale), -colour.pedestal]) / white
    level, lights = (
        matrix_step(levelled * 65535 / HEADROOM),
        edit.lights(photo.before, photo.camera),
    )
    even = LocalGains(photo, edit.mixture.map, lights, neutral) if edit.mixture else None
    result = np.empty_like(photo.pixels, np.uint16)

    def work(top: int, bottom: int) -> None:
        strip = level(photo.pixels[top:bottom])
        strip = even(strip, np.s_[top:bottom], np.s_[:]) if even else strip
        result[top:bottom] = cv2.transform(strip, np.eye(3) * HEADROOM)

    in_strips(len(result), 64, work)
    return result


def _matrix_tags(camera: Camera) -> list[tuple[Any, ...]]:
    plain = ((1e6 / _ILLUMINANTS[_D65], camera.from_srgb @ XYZ_TO_SRGB),)
    matrices = camera.matrices or plain
    tags: list[tuple[Any, ...]] = []
    for index, (mired, matrix) in enumerate([matrices[-1], matrices[0]][: len(matrices)]):
        code = min(_ILLUMINANTS, key=lambda each: abs(1e6 / _ILLUMINANTS[each] - mired))
        tags.append((50721 + index, "2i", 9, _rationals(matrix)))  # ColorMatrix
        tags.append((50778 + index, "H", 1, code))  # CalibrationIlluminant
    return tags


def _rationals(values: Array) -> list[int]:
    exact = (Fraction(value).limit_denominator(100_000) for value in values.ravel().tolist())
    return [part for each in exact for part in each.as_integer_ratio()]
