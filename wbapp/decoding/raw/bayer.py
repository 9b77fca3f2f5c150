"""Plain Bayer mosaics, which nearly all cameras have.

They are demosaiced here because LibRaw's AHD would take most of an export's time.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.noise import halved
from wbapp.photos.photo import UNIT
from wbapp.photos.sample import SAMPLE_SIDE, shrink_to_square
from wbapp.system.strips import column_runs, in_strips

_STRIP_ROWS, _OVERLAP = 128, 8
# Hamilton and Adams's estimate of the missing colour along a line, less the photosite's own.
_DIFFERENCE = np.array([[-0.25, 0.5, -0.5, 0.5, -0.25]], np.float32)
# Its sign alternates along the line, so this is a smoothing.
_ALONG = np.array([[-0.25, 0.5, -0.25]], np.float32)
# A quarter of a step on, or back. It is as sharp as demosaicing and then halving would be.
_A_QUARTER_ON = np.array([0, -0.11, 0.92, 0.24, -0.05], np.float32)
_TO_THE_MIDDLE = _A_QUARTER_ON, _A_QUARTER_ON[::-1].copy()
_TENT = np.array([0.5, 1, 0.5], np.float32)


@dataclass(frozen=True, eq=False)
class Mosaic:
    values: Array
    colours: Array
    """The channel of each of the top left 2 by 2 photosites."""
    blacks: Array
    """Their black levels."""
    full_scale: float

    @cached_property
    def is_ordinary_rgb(self) -> bool:
        """Some makers mark dead photosites with zero, and LibRaw knows how to mend those."""
        greens_alternate = np.array_equal(self.colours == 1, (self.colours == 1)[::-1, ::-1])
        has_dead = self.blacks.min() > 0 and self.values.min() == 0
        return self.colours.max() == 2 and greens_alternate and not has_dead

    def overview(self) -> tuple[Array, Array]:
        """Return the averaged square and a scatter of single photosites, with no demosaicing."""
        height, width = self.values.shape
        step = 2 * max(height // 1536, 1)
        planes: list[list[tuple[Array, Array]]] = [[] for _ in range(self.colours.max() + 1)]
        for row, column in np.ndindex(2, 2):
            plane = self.values[row : height - 1 + row : step, column : width - 1 + column : step]
            linear = (plane - np.float32(self.blacks[row, column])) / np.float32(self.full_scale)
            # Each plane lies half a photosite off the middle, which would colour every edge.
            offset = np.array([(column - 0.5) / width, (row - 0.5) / height]) * SAMPLE_SIDE
            small = _shifted(shrink_to_square(linear), offset)
            planes[self.colours[row, column]].append((small, linear[::2, ::2]))
        averaged = cv2.merge([np.mean([small for small, _ in own], 0) for own in planes])
        return np.maximum(averaged, 0), cv2.merge([own[0][1] for own in planes])

    def halved(self, gains: Array, pedestal: Array) -> Array:
        """Return one pixel for each 2 by 2 photosites, as 16 bits of (linear + pedestal) * UNIT."""
        height, width = (side // 2 for side in self.values.shape)
        result, scale = np.empty((height, width, 3), np.uint16), UNIT / self.full_scale

        def work(top: int, bottom: int) -> None:
            start, end = max(top - 3, 0), min(bottom + 3, height)
            planes: list[list[Array]] = [[], [], []]
            for row in range(2):
                pairs = self.values[2 * start + row : 2 * end : 2, : 2 * width]
                for column, sites in enumerate(cv2.split(pairs.reshape(end - start, width, 2))):
                    colour = self.colours[row, column]
                    floor = self.blacks[row, column] - pedestal[colour] * self.full_scale
                    roots = _roots(sites, np.float32(floor), np.float32(scale * gains[colour]))
                    # Each is moved to the middle of its cell, or it would colour every edge.
                    moved = cv2.sepFilter2D(roots, -1, _TO_THE_MIDDLE[column], _TO_THE_MIDDLE[row])
                    planes[colour].append(moved)
            (red,), greens, (blue,) = planes
            green = cv2.addWeighted(greens[0], 0.5, greens[1], 0.5, 0)
            # Red and blue have too few photosites for fine detail, and take green's.
            red, blue = (
                green + cv2.sepFilter2D(each - green, -1, _TENT / 2, _TENT / 2)
                for each in (red, blue)
            )
            kept = (plane[top - start : bottom - start] for plane in (red, green, blue))
            means = list(map(_squared, kept, 1 / gains))
            cv2.merge(means, result[top:bottom])

        in_strips(height, _STRIP_ROWS, work)
        return result

    def demosaic(self, gains: Array, pedestal: Array) -> Array:
        """Return 16 bits of (linear + pedestal) * UNIT, interpolated with `gains` applied."""
        height, width = self.values.shape
        runs = column_runs(width, _OVERLAP)
        widest = max(read.stop - read.start for read, _, _ in runs)

        def tiled(cell: Array) -> Array:
            repeats = _STRIP_ROWS // 2 + _OVERLAP, widest // 2 + 1
            return np.tile(cell.astype(np.float32), repeats)

        scales = gains[self.colours] * 65535 / self.full_scale
        floors = self.blacks - pedestal[self.colours] * self.full_scale
        cells = floors, scales, self.colours == 0, self.colours == 2
        patterns, result = [tiled(cell) for cell in cells], np.empty((height, width, 3), np.uint16)
        back = UNIT / 65535 / gains

        def work(top: int, bottom: int) -> None:
            start, end = max(top - _OVERLAP, 0), min(bottom + _OVERLAP, height)
            for read, filled, inner in runs:
                values = self.values[start:end, read]
                floor, scale, *sites = (each[: len(values), : values.shape[1]] for each in patterns)
                roots = _interpolate(_roots(values, floor, scale), *sites)
                kept = np.s_[top - start : bottom - start, inner]
                planes = list(map(_squared, (plane[kept] for plane in roots), back))
                cv2.merge(planes, result[top:bottom, filled])

        in_strips(height, _STRIP_ROWS, work)
        return result


def _roots(values: Array, floor: Array | np.float32, scale: Array | np.float32) -> Array:
    """Square roots keep a bright edge from overshooting to black on its dark side."""
    linear = values.astype(np.float32)
    linear -= floor
    linear *= scale
    return cv2.sqrt(cv2.threshold(linear, 0, 0, cv2.THRESH_TOZERO, linear)[1], linear)


def _squared(roots: Array, factor: float) -> Array:
    cv2.threshold(roots, 0, 0, cv2.THRESH_TOZERO, roots)
    return cv2.multiply(roots, roots, scale=factor, dtype=cv2.CV_16U)


def _interpolate(values: Array, is_red: Array, is_blue: Array) -> list[Array]:
    """Find green less red or blue, along rows or columns as it varies less, then spread it out."""
    smoothed: list[Array] = []
    doubts = []
    for axis, turn in ((1, np.asarray), (0, np.transpose)):
        difference = cv2.filter2D(values, -1, turn(_DIFFERENCE))
        smoothed.append(cv2.filter2D(difference, -1, turn(_ALONG)))
        doubts.append(np.square(_roughness(difference, axis)))
    along_rows = cv2.pyrUp(doubts[1] / (doubts[0] + doubts[1]), dstsize=values.shape[::-1])
    blend: Array = cv2.subtract(smoothed[0], smoothed[1], smoothed[0])
    blend *= along_rows
    blend += smoothed[1]
    at_red, at_blue = blend * is_red, blend * is_blue
    green = values + at_red
    green += at_blue
    red, blue = (cv2.sepFilter2D(known, -1, _TENT, _TENT) for known in (at_red, at_blue))
    return [np.subtract(green, red, out=red), green, np.subtract(green, blue, out=blue)]


def _roughness(plane: Array, axis: int) -> Array:
    """Return how much it varies along an axis, at half the size."""
    slopes = np.zeros(np.add(plane.shape, np.remainder(plane.shape, 2)), np.float32)
    ahead, behind, middle = (
        (slice(None, plane.shape[0]), part) if axis else (part, slice(None, plane.shape[1]))
        for part in (np.s_[2:], np.s_[:-2], slice(1, plane.shape[axis] - 1))
    )
    cv2.absdiff(plane[ahead], plane[behind], slopes[middle])
    return cv2.sepFilter2D(halved(slopes), -1, _TENT, _TENT, delta=0.08)


def _shifted(plane: Array, offset: Array) -> Array:
    for amount, shape in zip(offset / 2, ((1, 3), (3, 1)), strict=True):
        plane = cv2.filter2D(plane, -1, np.reshape([amount, 1, -amount], shape))
    return plane
