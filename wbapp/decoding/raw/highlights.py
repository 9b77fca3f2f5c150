"""Gives a clipped channel the value that the colours around it suggest.

A blue lamp fills the blue photosites first. Left at their limit while green goes on rising, they
would turn the lamp cyan, and a cloud magenta.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.photos.photo import HEADROOM, UNIT
from wbapp.system.strips import in_strips

_MAP_SIDE, _CELL = 128, 8
_CLIPPING_BEGINS, _FADE_TO_WHITE_BEGINS = 0.96, 0.75
"""Shares of the sensor's limit. Demosaicing leaves a clipped channel a little under it."""
_STRIP_ROWS = 64


@dataclass(frozen=True, eq=False)
class Highlights:
    colours: list[Array]
    """For each channel, a small picture of the colour of whatever nearly clips it nearby."""
    white: Array
    limit: float

    @classmethod
    def of(cls, photosites: Array, limit: float, white: Light) -> "Highlights":
        planes = cv2.split(photosites)
        fullest = np.maximum.reduce(planes)
        near = (fullest > 0.4 * limit) & (fullest < _CLIPPING_BEGINS * limit)
        weights, neutral = (
            np.square(np.square(fullest)) * near,
            np.array(white, np.float32) / max(white),
        )
        colours = []
        for leading in planes:
            own = weights * (leading == fullest)
            weighted = cv2.merge([plane * own for plane in planes])
            sums = cv2.resize(weighted, (_MAP_SIDE, _MAP_SIDE), interpolation=cv2.INTER_AREA)
            filled = _spread(np.maximum(sums, 0)) + 1e-7 * neutral
            colours.append(np.maximum(filled / filled.max(2, keepdims=True), 0.01))
        return cls(colours, neutral, limit)

    def restore(self, pixels: Array, pedestal: Array) -> None:
        """Change 16-bit pixels in place, whose values are (linear + pedestal) * UNIT."""
        height, width = pixels.shape[:2]
        cells = width // _CELL + 1, height // _CELL + 1
        colours = np.stack([cv2.resize(each, cells) for each in self.colours])
        begins = np.tile((self.limit * _CLIPPING_BEGINS + pedestal) * UNIT, width).astype(np.uint16)
        floor = pedestal.astype(np.float32)[:, None]

        def work(top: int, bottom: int) -> None:
            strip = pixels[top:bottom]
            if strip.max() <= begins.min():
                return
            # A pixel is listed once for each channel that is full.
            full = np.flatnonzero(strip.reshape(len(strip), -1) > begins) // 3
            if len(full := full[np.diff(full, prepend=-1) > 0]):
                rows, columns = np.divmod(full, width)
                linear = strip.reshape(-1, 3).take(full, 0).T.copy() / np.float32(UNIT) - floor
                around = colours[linear.argmax(0), (rows + top) // _CELL, columns // _CELL]
                restored = self._restored(linear, around.T.copy()) + floor
                strip[rows, columns] = np.clip(restored * UNIT + 0.5, 0, 65535).T

        in_strips(height, _STRIP_ROWS, work)

    def _restored(self, linear: Array, around: Array) -> Array:
        """Both are [3, pixels]."""
        fullness, white = linear / np.float32(self.limit), self.white[:, None]
        clipped = np.clip((fullness - _CLIPPING_BEGINS) / (1 - _CLIPPING_BEGINS), 0, 1)
        trust = 1.001 - clipped
        as_around = around * ((linear * trust).sum(0) / (around * trust).sum(0))
        # A clipped channel is not to be the weakest, which is what makes magenta.
        balanced = linear / white
        as_white = white * np.minimum((balanced + clipped * HEADROOM).min(0), balanced.max(0))
        linear = linear + clipped * np.maximum(np.maximum(as_around, as_white) - linear, 0)
        # Once a second channel fills, the hue is anyone's guess, and white is the safe one.
        second = fullness.sum(0) - fullness.max(0) - fullness.min(0)
        blown = np.clip((second - _FADE_TO_WHITE_BEGINS) / (0.99 - _FADE_TO_WHITE_BEGINS), 0, 1)
        brightest = np.maximum((linear / white).max(0), HEADROOM * blown**4)
        return linear + blown**2 * clipped.max(0) * (white * brightest - linear)


def _spread(sums: Array) -> Array:
    """Fill the gaps from ever farther away, with ever less weight."""
    if len(sums) == 1:
        return sums
    wider = _spread(cv2.pyrDown(sums))
    return sums + 0.1 * cv2.resize(wider, sums.shape[1::-1])
