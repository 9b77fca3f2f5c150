"""The small image that estimators see, made the same way for training and for users' photos."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array

SAMPLE_SIDE = 256

Outline = tuple[tuple[float, float], ...]
"""Corners, as shares of the photo's width and height."""


class Chart(NamedTuple):
    light: Light
    outline: Outline


@dataclass(frozen=True, eq=False)
class Sample:
    linear: Array
    """Square float32 RGB: unbalanced camera values, or linear sRGB. Zero means no evidence."""
    camera: Camera
    as_shot: Light | None = None
    mask: Array | None = None
    """The user's own class for each pixel, for the semantic model."""
    chart: Chart | None = None
    """A colour chart in the photo, if one was looked for and found."""
    is_mixed: bool = False
    """The user says that it has several lights."""
    shot_in_colour: bool | None = None
    """What a rendered photo's picture style says, if it has one."""
    is_screenshot: bool = False

    @property
    def before(self) -> Light:
        """The camera's own white balance, or daylight where the file has none."""
        return self.as_shot or self.camera.light(self.camera.daylight)


def shrink_to_square(linear: Array, side: int = SAMPLE_SIDE) -> Array:
    """Resize to `side` by `side`, ignoring the aspect ratio."""
    enlarging = max(linear.shape[:2]) <= side
    method = cv2.INTER_NEAREST_EXACT if enlarging else cv2.INTER_AREA
    return cv2.resize(linear, (side, side), interpolation=method).astype(np.float32)


def blank_clipped(linear: Array) -> Array:
    """Zero the pixels piled up at the image's maximum: their colour is the sensor's limit."""
    at_top = (linear >= 0.97 * linear.max()).view(np.uint8)
    at_top = at_top[..., 0] | at_top[..., 1] | at_top[..., 2]
    # A lone brightest pixel is good evidence, and an even surface filling the frame is all of it.
    if not 0.001 < at_top.mean() < 0.9:
        return linear
    return linear * (1 - at_top)[..., None]
