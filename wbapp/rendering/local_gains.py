"""Multiplies each pixel by the gains that turn its own blend of lights into one light."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.photos.photo import Photo, RawColour
from wbapp.rendering.light_map import CELLS, LEVELS, LightMap, level_of
from wbapp.system.strips import in_strips

_UNITY = 2048
"""A gain of 1, in 16 bits."""
_KEPT_PIXELS = 300_000, 8_000_000
"""The shares of a picture of about a screen's size are kept, since a drag changes only lights."""


class _Shares:
    """Looks the shares of all lights but the first up, as planes of 8 bits."""

    def __init__(self, photo: Photo, light_map: LightMap) -> None:
        self._photo, self._grid = photo, light_map.others * 255
        left, top, right, bottom = photo.frame
        self._columns, self._rows = (
            np.clip(
                (start + (np.arange(count) + 0.5) * (end - start) / count) * CELLS - 0.5,
                0,
                CELLS - 1,
            )
            for start, end, count in ((left, right, photo.size[0]), (top, bottom, photo.size[1]))
        )
        stored = np.arange(np.iinfo(photo.pixels.dtype).max + 1)
        if isinstance(colour := photo.colour, RawColour):
            self._levels = level_of(stored * colour.scale[1] - colour.pedestal[1])
        else:
            self._levels = level_of(colour.decode(stored / stored[-1]))

    def of(self, rows: slice, columns: slice) -> list[Array]:
        down = self._rows[rows]
        above = np.minimum(down.astype(int), CELLS - 2)
        part = (down - above).astype(np.float32)[:, None, None]
        # Each row of pixels gets its own rows of a table, so that one flat look-up does the rest.
        tables = self._grid[:, above] * (1 - part) + self._grid[:, above + 1] * part + 0.5
        green = cv2.extractChannel(self._photo.pixels[rows, columns], 1)
        y: Array = cv2.LUT(green, self._levels)
        y += np.arange(len(down), dtype=np.float32)[:, None] * LEVELS
        x = cv2.repeat(self._columns[None, columns].astype(np.float32), len(down), 1)
        return [
            cv2.remap(table.reshape(-1, CELLS).astype(np.uint8), x, y, cv2.INTER_LINEAR)
            for table in tables
        ]


@lru_cache(3)
def shares_of(photo: Photo, light_map: LightMap) -> Array:
    """Return [lights - 1, height, width] of 8 bits."""
    shares, whole = _Shares(photo, light_map), np.s_[:]
    planes = np.empty((len(light_map.others), *photo.pixels.shape[:2]), np.uint8)

    def work(top: int, bottom: int) -> None:
        planes[:, top:bottom] = shares.of(np.s_[top:bottom], whole)

    in_strips(photo.size[1], 64, work)
    return planes


class LocalGains:
    def __init__(
        self, photo: Photo, light_map: LightMap, lights: Sequence[Light], target: Array
    ) -> None:
        """Where any of the lights falls, a grey comes out as `target`."""
        is_kept = _KEPT_PIXELS[0] < photo.size[0] * photo.size[1] < _KEPT_PIXELS[1]
        self._shares = shares_of(photo, light_map) if is_kept else _Shares(photo, light_map)
        first, *others = (light.divisor for light in lights)
        shares = np.linspace(0, 1, 256)[:, None, None]
        gains = [(first / other) ** shares for other in others]
        gains[0] = gains[0] * target / first
        self._tables = [np.rint(each * _UNITY).clip(1, 65535).astype(np.uint16) for each in gains]

    def __call__(self, linear: Array, rows: slice, columns: slice) -> Array:
        source = self._shares
        planes = (
            source.of(rows, columns) if isinstance(source, _Shares) else source[:, rows, columns]
        )
        for plane, table in zip(planes, self._tables, strict=True):
            gains = cv2.LUT(cv2.cvtColor(plane, cv2.COLOR_GRAY2RGB), table)
            linear = cv2.multiply(linear, gains, scale=1 / _UNITY)
        return linear
