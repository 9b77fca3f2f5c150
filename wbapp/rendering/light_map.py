"""Where each of a photo's lights falls.

The shares are held in a bilateral grid (Chen, Paris and Durand, 2007): by place in the frame and
by brightness. A pixel looks its share up by its own brightness, so a small map has edges as sharp
as the photo's, at any size.
"""

import hashlib
import zlib
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.photo import reoriented

CELLS, LEVELS = 48, 12
_BRIGHTEST_STOPS = 0.5
_ACROSS_LEVELS = 2.2
"""How fast a pixel's say falls with each stop of difference in brightness."""


def level_of(green: Array) -> Array:
    """From linear green, where white is 1, to a position along the grid's brightness."""
    stops = np.log2(np.maximum(green, 1e-9, dtype=np.float32)) - _BRIGHTEST_STOPS
    return np.clip(stops + LEVELS - 1, 0, LEVELS - 1).astype(np.float32)


def _centres(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


@lru_cache(16)
def _unpack(packed: bytes) -> Array:
    shares = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(-1, CELLS, LEVELS, CELLS)
    return shares / np.float32(255)


@dataclass(frozen=True)
class LightMap:
    packed: bytes

    @classmethod
    def of(cls, grid: Array) -> "LightMap":
        """Take [lights, rows, levels, columns], in any scale."""
        shares = (grid + 1e-6) / (grid + 1e-6).sum(0)
        # Six bits, which halves what a shoot's maps take. Interpolation hides the steps.
        steps = (np.rint(shares[1:] * 51) * 5).astype(np.uint8)
        return cls(zlib.compress(steps.tobytes(), 4))

    @classmethod
    def fit(cls, shares: Array, weights: Array, levels: Array, reach: float) -> "LightMap":
        """Take [lights, side, side] shares of a small picture. `reach` is a share of its side."""
        apart = np.subtract.outer(_centres(CELLS), _centres(len(levels))) / reach
        # The wide skirt fills in where no pixel has any weight.
        near = (np.exp(-0.5 * apart**2) + 1e-4 / (1 + apart**2)).astype(np.float32)
        gaps = np.abs(levels[:, None] - np.arange(LEVELS, dtype=np.float32)[:, None])
        # A pixel on an edge belongs to neither side, and would draw a halo along it.
        steps = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        weights = weights / (1 + steps**2)
        say = (weights[:, None] + 1e-5) * (np.exp(-_ACROSS_LEVELS * gaps) + 1e-5)
        across = (shares[:, :, None] * say).astype(np.float32) @ near.T
        grid = (near @ across.reshape(len(shares), len(levels), -1)).astype(float)
        return cls.of((grid / grid.sum(0)).reshape(-1, CELLS, LEVELS, CELLS))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()[:16]

    @property
    def others(self) -> Array:
        """[lights - 1, rows, levels, columns]. The first light has the rest."""
        return _unpack(self.packed)

    @property
    def grid(self) -> Array:
        return np.concatenate([(1 - self.others.sum(0, keepdims=True)).clip(0), self.others])

    def joined(self) -> "LightMap":
        """Return the map whose left and right edges agree, eased in over an eighth of its width."""
        grid = self.grid
        from_edge = np.minimum(np.arange(CELLS), np.arange(CELLS)[::-1])
        blend = np.clip(1 - from_edge / (CELLS / 8), 0, 1)
        return LightMap.of(grid + blend * (grid[..., [0, -1]].mean(-1, keepdims=True) - grid))

    def reoriented(self, was: int, now: int) -> "LightMap":
        cells = reoriented(np.arange(CELLS**2, dtype=np.int32).reshape(CELLS, CELLS), was, now)
        rows, columns = np.divmod(cells, CELLS)
        by_cell = self.grid.transpose(1, 3, 0, 2)[rows, columns]
        return LightMap.of(by_cell.transpose(2, 0, 3, 1))

    def at(self, levels: Array) -> Array:
        """Return [lights, side, side] for a small square picture's levels."""
        cells = (_centres(len(levels)) * CELLS).astype(int)
        return self.grid[:, cells[:, None], np.rint(levels).astype(int), cells]

    def at_spot(self, spot: tuple[float, float], green: float) -> Array:
        column, row = (min(int(share * CELLS), CELLS - 1) for share in spot)
        level = level_of(np.array(green))
        return np.array(
            [np.interp(level, range(LEVELS), own) for own in self.grid[:, row, :, column]]
        )

    def painted(
        self, light: int, spot: tuple[float, float], radii: tuple[float, float], level: float
    ) -> "LightMap":
        """Give a light more of the surface at a spot, and none of what differs in brightness."""
        across, down = (
            (_centres(CELLS) - middle) / max(radius, 0.8 / CELLS)
            for middle, radius in zip(spot, radii, strict=True)
        )
        round_tip = np.clip(1.6 * (1 - down[:, None] ** 2 - across**2), 0, 1)
        alike = np.clip(2 - np.abs(np.arange(LEVELS) - level), 0, 1)
        flow = 0.8 * round_tip[:, None] * alike[:, None]
        grid = self.grid * (1 - flow)
        grid[light] += flow
        return LightMap.of(grid)
