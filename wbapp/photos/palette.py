"""A photo's colours in a few kilobytes, for telling how its balance differs from another's."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wbapp.colour.casts import unrender
from wbapp.colour.chromaticity import rgb_to_chromaticity, to_typical
from wbapp.colour.spaces import Array
from wbapp.photos.sample import Sample, shrink_to_square

_SIDE = 32
_STEP = 0.02
_UNUSABLE = -128
_BINS, _BIN = 40, 0.06
_SAME_FRAME, _SAME_SURFACES = 0.9, 0.8
"""The least correlation of brightness, and the least overlap of colours."""
_FEWEST_CELLS = 100
_ONE_COLOUR = np.array([0.08 / 2**0.5, 0.04 / 1.5**0.5])
_AGREES_WITHIN, _AGREES_BY_SHARE = 0.045, 0.4
"""Cells differ by their noise, and by more in a larger shift, which no rendering passes evenly."""
_MOST_COLOURS, _FEWEST_COLOURS = 0.6, 40.0
_A_BACKDROP, _AS_BRIGHT, _ONE_BACKDROP = 0.35 * _SIDE**2, 0.1, 0.1


def by_rarity(chromaticities: Array, frame: int) -> Array:
    """Return weights with which no colour counts for more than 1% of a frame of so many pixels."""
    bins = np.floor(chromaticities / _ONE_COLOUR).astype(int) @ (2**16, 1)
    _, colours, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return np.minimum(1, 0.01 * frame / counts)[colours]


def _consensus(gaps: Array, weights: Array) -> tuple[Array, Array]:
    """Return the shift that most cells agree on, and which do. A median of steps is too coarse."""
    middle = np.quantile(gaps, 0.5, 0, weights=weights, method="inverted_cdf")
    apart = np.linalg.norm(gaps - middle, axis=1)
    agrees = apart <= max(_AGREES_WITHIN + _AGREES_BY_SHARE * np.linalg.norm(middle), apart.min())
    return np.average(gaps[agrees], 0, weights[agrees]), agrees


@dataclass(frozen=True, eq=False)
class Palette:
    cells: Array
    """[side, side, 3] in steps: each cell's chromaticity, and its log brightness."""
    green: Array
    """[side, side] of the sample's own linear green."""

    @classmethod
    def of(cls, sample: Sample) -> "Palette":
        linear, camera = sample.linear[::2, ::2], sample.camera
        clipped = linear.max(2) > 0.95
        scene = (
            linear @ to_typical(camera).T.astype(np.float32)
            if camera.is_sensor
            else unrender(linear)
        )
        small, blown = (
            cv2.resize(each.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
            for each in (scene, clipped)
        )
        brightness = np.log(np.maximum(small[..., 1], 1e-6) / max(small[..., 1].mean(), 1e-6))
        values = np.dstack([rgb_to_chromaticity(small), brightness / 2]) / _STEP
        cells = np.clip(values.round(), -127, 127).astype(np.int8)
        cells[(blown > 0.25) | (brightness < -2.5), :2] = _UNUSABLE
        return cls(cells, shrink_to_square(linear[..., 1], _SIDE).astype(np.float16))

    @property
    def chromaticities(self) -> Array:
        return self.cells[..., :2] * _STEP

    @property
    def usable(self) -> Array:
        return self.cells[..., 0] != _UNUSABLE

    @cached_property
    def mean(self) -> Array:
        usable = self.usable
        return self.cells[usable, :2].mean(0) * _STEP if usable.any() else np.zeros(2)

    def shows_same_frame(self, other: "Palette", least: float = _SAME_FRAME) -> bool:
        first, second = (each.cells[..., 2].ravel().astype(np.float32) for each in (self, other))
        first, second = first - first.mean(), second - second.mean()
        return bool(first @ second > least * np.sqrt((first @ first) * (second @ second)))

    def tie_to(self, other: "Palette") -> Array | None:
        """Return how far its light lies from another's, if the two are surely of one view."""
        both = self.usable & other.usable
        if both.sum() < _FEWEST_CELLS:
            return None
        colours = self.cells[both, :2] * _STEP
        gaps = colours - other.cells[both, :2] * _STEP
        if self.shows_same_frame(other):
            # A new light moves every colour. A new backdrop behind the same sitter moves one.
            weights = by_rarity(colours, _SIDE**2)
            shift, agrees = _consensus(gaps, weights)
            if weights @ agrees > max(_MOST_COLOURS * weights.sum(), _FEWEST_COLOURS):
                return shift
        # One backdrop behind another sitter is as bright as it was, and nearly the same colour.
        own, theirs = self.green[both].astype(np.float32), other.green[both].astype(np.float32)
        is_as_bright = np.abs(own - theirs) < _AS_BRIGHT * own
        if is_as_bright.sum() < _A_BACKDROP:
            return None
        shift, agrees = _consensus(gaps[is_as_bright], np.ones(is_as_bright.sum()))
        is_backdrop = agrees.sum() >= _A_BACKDROP and np.linalg.norm(shift) < _ONE_BACKDROP
        return shift if is_backdrop else None

    def shift_from(self, other: "Palette") -> Array | None:
        """Return how far its colours lie from another's, if the two show the same surfaces."""
        both = self.usable & other.usable
        if both.sum() > _FEWEST_CELLS and self.shows_same_frame(other):
            gaps = (self.cells[both, :2].astype(float) - other.cells[both, :2]) * _STEP
            return _consensus(gaps, np.ones(len(gaps)))[0]
        if min(self.usable.sum(), other.usable.sum()) < _FEWEST_CELLS:
            return None
        (own, centre), (theirs, their_centre) = self._histogram, other._histogram
        # By brightness too, or any two photos of one dull colour would seem alike.
        padded = np.pad(own, ((12, 12), (12, 12), (0, 0)))
        overlaps = cv2.matchTemplate(padded, theirs, cv2.TM_CCORR)
        if overlaps.max() < _SAME_SURFACES:
            return None
        weights = np.maximum(overlaps - overlaps.max() * 0.97, 0)
        best = (np.indices(overlaps.shape) * weights).sum((1, 2)) / weights.sum()
        return centre - their_centre + (best - 12) * _BIN

    def vividness_over(self, other: "Palette") -> float:
        """Return how many times as far its colours spread as those of the same frame in another."""
        both = self.usable & other.usable
        if both.sum() < _FEWEST_CELLS:
            return 1.0
        own, theirs = (each.cells[both, :2].astype(float).var(0).sum() for each in (self, other))
        # The added steps keep a frame of one colour near 1.
        return float(np.clip(np.sqrt((own + 4) / (theirs + 4)), 0.8, 1.8))

    @property
    def _histogram(self) -> tuple[Array, Array]:
        """Return square roots of shares, by colour and thirds of brightness, and their middle."""
        cells = self.cells[self.usable].astype(np.float32) * np.float32(_STEP)
        centre = cells[:, :2].mean(0)
        bins = np.clip(((cells[:, :2] - centre) / _BIN + _BINS / 2).round(), 0, _BINS - 1).astype(
            int
        )
        thirds = np.digitize(cells[:, 2], np.quantile(cells[:, 2], (1 / 3, 2 / 3)))
        counts = np.zeros((_BINS, _BINS, 3), np.float32)
        np.add.at(counts, (bins[:, 0], bins[:, 1], thirds), 1 / len(cells))
        return np.sqrt(cv2.GaussianBlur(counts, (3, 3), 0.6)), centre
