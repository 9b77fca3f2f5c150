"""What a DNG says that LibRaw does not pass on. Section names are those of DNG 1.7."""

import io
import struct
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import tifffile

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array, xy_to_xyz
from wbapp.colour.temperature import blend_matrices, xyz_to_light
from wbapp.decoding.completeness import raw_page

_BLACK_REPEAT, _BLACK, _BLACK_BY_COLUMN, _BLACK_BY_ROW, _WHITE = 50713, 50714, 50715, 50716, 50717
_ANALOG_BALANCE, _WHITE_XY, _BASELINE_EXPOSURE = 50727, 50729, 50730
_MATRIX_CALIBRATION_AND_LIGHT = (50721, 50723, 50778), (50722, 50724, 50779)
_OPCODES_BEFORE_AND_AFTER_DEMOSAICING = 51009, 51022
_UNIQUE_NAME, _USER_CROP = 50708, 51125
_RATIONALS = tifffile.DATATYPE.RATIONAL, tifffile.DATATYPE.SRATIONAL
# EXIF's light sources, at the temperatures that their definitions give or centre on.
_KELVINS = {
    17: 2856,
    3: 2850,
    24: 3200,
    23: 5003,
    20: 5503,
    21: 6504,
    22: 7504,
    18: 4874,
    19: 6774,
    1: 5500,
    9: 5500,
    4: 5500,
    10: 6500,
    11: 7500,
    2: 4150,
    12: 6400,
    13: 5050,
    14: 4150,
    15: 3525,
    16: 2925,
}


def split_opcodes(listed: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the number and the parameters of each in a list, for as long as they are whole."""
    offset = 4
    while offset + 16 <= len(listed):
        kind, _, _, length = struct.unpack_from(">4I", listed, offset)
        offset += 16 + length
        if offset <= len(listed):
            yield kind, listed[offset - length : offset]


class Dng:
    def __init__(self, content: bytes, page: tifffile.TiffPage | None = None) -> None:
        tiff = tifffile.TiffFile(io.BytesIO(content))
        self._first = tiff.pages.first
        self.page = page or raw_page(tiff) or self._first

    def _numbers(self, code: int) -> Array | None:
        tag = self.page.tags.get(code) or self._first.tags.get(code)
        if tag is None:
            return None
        values = np.array(tag.value, float).ravel()
        if tag.dtype in _RATIONALS:
            return values[::2] / np.where(values[1::2] == 0, 1, values[1::2])
        return values

    @property
    def baseline_exposure(self) -> float:
        stops = self._numbers(_BASELINE_EXPOSURE)
        return 0.0 if stops is None else float(np.clip(stops[0], -8, 24))

    @property
    def unique_name(self) -> str:
        return str(self._first.tags.valueof(_UNIQUE_NAME, ""))

    @property
    def user_crop(self) -> tuple[float, ...] | None:
        """Its top, left, bottom and right, as shares of the maker's crop."""
        shares = self._numbers(_USER_CROP)
        if shares is None or len(shares) != 4 or not 0 <= shares.min() < shares.max() <= 1:
            return None
        return tuple(shares.tolist())

    @property
    def black_and_white(self) -> tuple[Array, Array]:
        black, white = self._numbers(_BLACK), self._numbers(_WHITE)
        full = np.array([1.0 if self.is_float else 2.0**self.page.bitspersample - 1])
        return np.zeros(1) if black is None else black, full if white is None else white

    @property
    def analog_balance(self) -> Array:
        """The gains that were applied to the data before it was stored."""
        gains = self._numbers(_ANALOG_BALANCE)
        return gains if gains is not None and len(gains) == 3 and gains.min() > 0 else np.ones(3)

    @property
    def has_simple_black(self) -> bool:
        """Whether a black level for each of 2 by 2 photosites describes it."""
        repeat = self._numbers(_BLACK_REPEAT)
        deltas = (self._numbers(code) for code in (_BLACK_BY_COLUMN, _BLACK_BY_ROW))
        varies = any(each is not None and each.any() for each in deltas)
        return not varies and (repeat is None or bool(repeat.max() <= 2))

    @property
    def is_float(self) -> bool:
        return self.page.sampleformat == tifffile.SAMPLEFORMAT.IEEEFP

    def float_values(self) -> Array:
        """Return an HDR merge's data as shares of its white. LibRaw rounds it to 14 bits."""
        black, white = self.black_and_white
        floor, ceiling = black.mean(), white[0]
        values = np.nan_to_num(self.page.asarray().astype(np.float32))
        return (values - np.float32(floor)) / np.float32(ceiling - floor)

    @cached_property
    def camera(self) -> Camera | None:
        """The three-colour camera by "Mapping Camera Color Space to CIE XYZ Space"."""
        by_mired = {}
        for matrix_code, calibration_code, light_code in _MATRIX_CALIBRATION_AND_LIGHT:
            matrix, light = self._numbers(matrix_code), self._numbers(light_code)
            if (
                matrix is None
                or len(matrix) != 9
                or abs(np.linalg.det(matrix.reshape(3, 3))) < 1e-6
            ):
                continue
            calibration = self._numbers(calibration_code)
            if calibration is None or len(calibration) != 9 or not calibration.any():
                calibration = np.eye(3)
            kelvin = _KELVINS.get(0 if light is None else int(light[0]), 6504)
            calibrated = calibration.reshape(3, 3) @ matrix.reshape(3, 3)
            by_mired[1e6 / kelvin] = self.analog_balance[:, None] * calibrated
        if not by_mired:
            return None
        matrices = tuple(sorted(by_mired.items()))
        camera = Camera.from_xyz_matrix(blend_matrices(matrices, 1e6 / 6504), matrices)
        return camera if camera.daylight.min() > 0 else None

    @property
    def white_as_xy(self) -> Light | None:
        """The as-shot light, where it is given as a chromaticity."""
        xy = self._numbers(_WHITE_XY)
        if xy is None or len(xy) != 2 or xy.min() <= 0 or not self.camera:
            return None
        return xyz_to_light(xy_to_xyz(xy), self.camera)

    @property
    def opcodes(self) -> tuple[bytes, bytes]:
        before, after = _OPCODES_BEFORE_AND_AFTER_DEMOSAICING
        return bytes(self.page.tags.valueof(before, b"")), bytes(self.page.tags.valueof(after, b""))
