"""What a RAW file's numbers mean: its camera, its as-shot light, and where it saturates."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import rawpy

from wbapp.colour.camera import TYPICAL, Camera
from wbapp.colour.lights import GREEN_AXIS, NEUTRAL, CameraLight, Light, angle
from wbapp.colour.spaces import SRGB_TO_XYZ, Array

_LOWEST_SATURATION = 0.45
LINEAR_OUTPUT: dict[str, Any] = {
    "output_color": rawpy.ColorSpace.raw,
    "gamma": (1, 1),
    "no_auto_bright": True,
    "output_bps": 16,
    "adjust_maximum_thr": 0,
    "user_flip": 0,
    "highlight_mode": rawpy.HighlightMode.Ignore,
}
"""Without each of these, LibRaw brightens, rescales, turns or clips the picture."""


@dataclass(frozen=True, eq=False)
class Sensor:
    """In the sensor's own channels, of which there may be one, three or four."""

    daylight: Array
    as_shot: Array | None
    balanced_to_srgb: Array | None
    white: float
    """The share of full scale up to which the maker says that it is linear."""

    @classmethod
    def read(cls, raw: rawpy.RawPy, *, is_dng: bool) -> "Sensor":
        """Must come before any `postprocess`, which changes what the object reports."""
        count = raw.num_colors
        gains = np.array(raw.camera_whitebalance[:count])
        daylight_gains = np.array(raw.daylight_whitebalance[:count])
        black, stated = max(raw.black_level_per_channel), raw.camera_white_level_per_channel
        white = (min(stated[:count]) - black) / (raw.white_level - black) if stated else 1.0
        return cls(
            daylight=1 / daylight_gains if (daylight_gains > 0).all() else np.ones(count),
            as_shot=1 / gains if (gains > 0).all() and gains.max() < 50 * gains.min() else None,
            balanced_to_srgb=_stated_matrix(raw, count, is_dng) if count > 1 else None,
            white=white if 0.6 < white < 1 else 1.0,
        )

    def to_three_channels(self, linear: Array) -> Array:
        """Show a one- or four-colour sensor as a three-colour one that sees D65 as white."""
        if linear.shape[-1] == 1:
            return linear.repeat(3, -1)
        if linear.shape[-1] == 3:
            return linear
        assert self.balanced_to_srgb is not None
        to_srgb = self.balanced_to_srgb * self.daylight.max() / self.daylight
        mixing = np.linalg.inv(TYPICAL.balanced_to_srgb) @ to_srgb
        return np.maximum(linear @ mixing.T.astype(linear.dtype), 0)

    def cameras(self, linear: Array) -> tuple[Camera, Camera | None, Light | None]:
        """Return the camera as its data shows it and as stated, and the as-shot light."""
        as_shot = (
            None if self.as_shot is None else CameraLight(self.to_three_channels(self.as_shot))
        )
        if len(self.daylight) != 3:
            return Camera(np.ones(3), TYPICAL.balanced_to_srgb), None, as_shot
        matrix = np.eye(3) if self.balanced_to_srgb is None else self.balanced_to_srgb
        stated = Camera(np.array(CameraLight(self.daylight)), matrix)
        # Unbalanced data is far greener than any scene.
        greenness = _greenness(np.sqrt(linear).mean((0, 1)) ** 2 + 1e-9)
        if angle(stated.daylight, NEUTRAL) < 0.1 and self.balanced_to_srgb is None:
            if greenness < _greenness(TYPICAL.daylight) / 2:
                return stated, stated, as_shot
            shift = (_greenness(as_shot) if as_shot else greenness) - _greenness(TYPICAL.daylight)
            guessed = np.array(CameraLight(TYPICAL.daylight * np.exp(shift * GREEN_AXIS)))
            return Camera(guessed, TYPICAL.balanced_to_srgb), stated, as_shot
        unit_gains = as_shot is not None and angle(as_shot, NEUTRAL) < 1.5
        if unit_gains and max(greenness, 0.08) < _greenness(stated.daylight) / 2:
            # Balanced in the camera already, by gains that each editor has its own idea of.
            return Camera(np.ones(3), matrix), None, as_shot
        return stated, stated, as_shot


def _greenness(light: Array | Light) -> float:
    return float(np.log(light) @ GREEN_AXIS)


def _stated_matrix(raw: rawpy.RawPy, count: int, is_dng: bool) -> Array | None:
    """Choose between the file's matrix and LibRaw's table as LibRaw does."""
    own, from_xyz = raw.color_matrix[:, :count].astype(float), raw.rgb_xyz_matrix[:count]
    if own.any() and (is_dng or not from_xyz.any()):
        return own
    if not from_xyz.any():
        return None
    from_srgb = from_xyz @ SRGB_TO_XYZ
    return np.linalg.pinv(from_srgb / from_srgb.sum(1, keepdims=True))


def fit_matrix(raw: rawpy.RawPy) -> Array | None:
    """Recover a matrix that LibRaw applies but does not report, from two renderings."""
    options = {**LINEAR_OUTPUT, "half_size": True, "user_wb": [1, 1, 1, raw.num_colors - 3]}
    own, srgb = (
        raw.postprocess(**{**options, "output_color": space})[::4, ::4].astype(float)
        for space in (rawpy.ColorSpace.raw, rawpy.ColorSpace.sRGB)
    )
    usable = (srgb.min(2) > 0) & (srgb.max(2) < 65535)
    matrix, _, rank, _ = np.linalg.lstsq(own[usable], srgb[usable], rcond=1e-4)
    if rank < own.shape[2] or (np.allclose(matrix[:3], np.eye(3), atol=0.02) and rank == 3):
        return None
    return matrix.T / matrix.T.sum(1, keepdims=True)


def saturation_level(photosites: Array, stated: float) -> float:
    """Return where the sensor really saturates, which is often below the file's white level."""
    level = stated
    for channel in cv2.split(photosites):
        bright = np.sort(channel[channel > 0.7])
        if len(bright) >= 8:
            top = bright[-1 - len(bright) // 50]  # Not the very top, which may be a hot pixel.
            below, at_top = np.histogram(bright, [top - 0.045, top - 0.015, top + 1e-6])[0]
            if top > 0.78 and at_top > 2 * below + 4:
                level = min(level, float(top))
    return min(level, _low_plateau(photosites)) - 0.015


def _low_plateau(photosites: Array) -> float:
    """Far under the stated white, a pile at the top must be exact: a wall's values have noise."""
    top = float(photosites.max())
    if not _LOWEST_SATURATION < top <= 0.78:
        return 1.0
    channels = cv2.split(photosites)
    piled = sum(int((channel > top - 1e-4).sum() >= 8) for channel in channels)
    near = photosites[photosites > top - 0.05]
    at_top, levels = int((near == top).sum()), len(np.unique(near))
    stands_out = levels >= 12 and at_top >= 8 + 20 * (len(near) - at_top) / levels
    return top if piled >= 2 or stands_out else 1.0


def demosaicing_gains(linear: Array) -> Array:
    """Return gains that make edges equally strong in all channels, as demosaicing takes them to be.

    Unbalanced data costs 4 to 11 dB. These do as well as the true light, and need no estimate.
    """
    planes = cv2.split(linear)
    near_clipping = cv2.dilate((np.maximum.reduce(planes) > 0.9).astype(np.uint8), np.ones((5, 5)))
    edges = (cv2.Laplacian(each, -1, ksize=3) for each in planes)
    strengths = np.array([cv2.norm(each, mask=1 - near_clipping) for each in edges]) + 1e-6
    return np.minimum(strengths.max() / strengths, 5)
