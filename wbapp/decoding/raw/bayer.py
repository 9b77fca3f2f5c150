"""Plain Bayer mosaics, which nearly all cameras have.

They are demosaiced here because LibRaw's AHD would take most of an export's time.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.photo import UNIT
from wbapp.photos.sample import SAMPLE_SIDE, shrink_to_square
from wbapp.strips import column_runs, in_strips

_STRIP_ROWS, _OVERLAP = 96, 6
# Hamilton and Adams's estimate of the missing colour along a line, less the photosite's own.
_DIFFERENCE = np.array([[-0.25, 0.5, -0.5, 0.5, -0.25]], np.float32)
_ALONG = np.array([[0.25, 0.5, 0.25]], np.float32)
_SLOPE = np.array([[-1, 0, 1]], np.float32)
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

    def halved(self, pedestal: Array) -> Array:
        """Return one pixel for each 2 by 2 photosites, as 16 bits of (linear + pedestal) * UNIT."""
        height, width = (side // 2 for side in self.values.shape)
        mixing = np.zeros((3, 5), np.float32)
        for site, (colour, black) in enumerate(
            zip(self.colours.flat, self.blacks.flat, strict=True)
        ):
            mixing[colour, site] = UNIT / self.full_scale / (self.colours == colour).sum()
            mixing[colour, 4] -= black * mixing[colour, site]
        mixing[:, 4] += pedestal * UNIT + 0.5
        result = np.empty((height, width, 3), np.uint16)

        def work(top: int, bottom: int) -> None:
            rows = self.values[2 * top : 2 * bottom, : 2 * width].astype(np.float32)
            sites = cv2.merge([rows[row::2, column::2] for row, column in np.ndindex(2, 2)])
            result[top:bottom] = np.clip(cv2.transform(sites, mixing), 0, 65535)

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
        signs = np.where(self.colours == 1, -1, 1)
        cells = floors, scales, signs, self.colours == 0, self.colours == 2
        patterns, result = [tiled(cell) for cell in cells], np.empty((height, width, 3), np.uint16)
        back = UNIT / 65535 / gains

        def work(top: int, bottom: int) -> None:
            start, end = max(top - _OVERLAP, 0), min(bottom + _OVERLAP, height)
            for read, filled, inner in runs:
                values = self.values[start:end, read]
                floor, scale, *sites = (each[: len(values), : values.shape[1]] for each in patterns)
                # Square roots keep a bright edge from overshooting to black on its dark side.
                roots = values.astype(np.float32)
                roots -= floor
                roots *= scale
                np.sqrt(np.clip(roots, 0, np.inf, out=roots), out=roots)
                planes = []
                for plane, factor in zip(_interpolate(roots, *sites), back, strict=True):
                    np.clip(plane, 0, float((65534 / factor) ** 0.5), out=plane)
                    kept = plane[top - start : bottom - start, inner]
                    planes.append(cv2.multiply(kept, kept, scale=factor, dtype=cv2.CV_16U))
                cv2.merge(planes, result[top:bottom, filled])

        in_strips(height, _STRIP_ROWS, work)
        return result


def _interpolate(values: Array, sign: Array, is_red: Array, is_blue: Array) -> list[Array]:
    """Find green less red or blue, along rows or columns as it varies less, then spread it out."""
    smoothed, doubts = [], []
    for turn in (np.asarray, np.transpose):
        difference = cv2.filter2D(values, -1, turn(_DIFFERENCE))
        difference *= sign
        smoothed.append(cv2.filter2D(difference, -1, turn(_ALONG)))
        slopes = cv2.filter2D(difference, -1, turn(_SLOPE))
        np.abs(slopes, out=slopes)
        roughness: Array = cv2.boxFilter(slopes, -1, (5, 5), normalize=False)
        roughness += 0.5  # Far above the 1e-5 that blendLinear adds to its divisor.
        doubts.append(np.square(roughness, out=roughness))
    difference = cv2.blendLinear(smoothed[0], smoothed[1], doubts[1], doubts[0])
    at_red: Array = difference * is_red
    at_blue: Array = difference * is_blue
    green = values + at_red
    green += at_blue
    red, blue = (cv2.sepFilter2D(known, -1, _TENT, _TENT) for known in (at_red, at_blue))
    return [np.subtract(green, red, out=red), green, np.subtract(green, blue, out=blue)]


def _shifted(plane: Array, offset: Array) -> Array:
    for amount, shape in zip(offset / 2, ((1, 3), (3, 1)), strict=True):
        plane = cv2.filter2D(plane, -1, np.reshape([amount, 1, -amount], shape))
    return plane
