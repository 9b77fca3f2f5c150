"""Where a photo's skin is, and its colours."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array

MASK_SIDE = 128


class Patch(NamedTuple):
    """One connected piece of skin, such as a face with its neck."""

    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the photo."""
    share: float
    colour: tuple[float, float]
    """Its chromaticity before any balance. Not a number if a channel is too dark to measure."""
    level: float
    """Its linear green."""
    light: tuple[float, float] = (0.0, 0.0)
    """Under mixed light: the step from the photo's estimate to the light on it."""


class Face(NamedTuple):
    box: tuple[float, float, float, float]
    level: float
    """These are as a patch's."""

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]


@dataclass(frozen=True, eq=False)
class Skin:
    packed: bytes
    patches: tuple[Patch, ...]
    """The largest first."""

    @classmethod
    def of(cls, mask: Array, patches: list[Patch]) -> "Skin":
        return cls(zlib.compress(np.packbits(mask).tobytes()), tuple(patches))

    @property
    def mask(self) -> Array:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self.packed), np.uint8))
        return bits.reshape(MASK_SIDE, MASK_SIDE).astype(bool)

    @property
    def share(self) -> float:
        return sum(patch.share for patch in self.patches)

    @cached_property
    def light(self) -> Array:
        """The step to the light on the people as a whole."""
        return np.average([x.light for x in self.patches], 0, [x.share for x in self.patches])

    @cached_property
    def colour(self) -> Array:
        """Not a number if no patch could be measured."""
        colours = np.array([patch.colour for patch in self.patches])
        shares = np.array([patch.share for patch in self.patches]) * np.isfinite(colours[:, 0])
        return shares @ np.nan_to_num(colours) / shares.sum() if shares.any() else colours[0]
