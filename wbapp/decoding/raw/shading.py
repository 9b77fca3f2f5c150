"""A phone's lens darkens and tints the corners, and its DNG holds the gains that undo that."""

import struct
from dataclasses import dataclass

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.decoding.raw.dng import split_opcodes
from wbapp.system.strips import in_strips

_GAIN_MAP = 9
_SHADING_SIDE = 64


@dataclass(frozen=True)
class _GainMap:
    top: int
    left: int
    first_plane: int
    planes: int
    pitch: tuple[int, int]
    spacing: Array
    origin: Array
    gains: Array
    """[down, across, planes], at points that are shares of the whole image."""

    def at(self, down: Array, across: Array) -> Array:
        shares = np.meshgrid(down, across, indexing="ij")
        rows, columns = (
            ((share - self.origin[axis]) / max(self.spacing[axis], 1e-9)).astype(np.float32)
            for axis, share in enumerate(shares)
        )
        edges = cv2.BORDER_REPLICATE
        return np.atleast_3d(cv2.remap(self.gains, columns, rows, cv2.INTER_LINEAR, None, edges))


def read_shading(
    opcodes: tuple[bytes, bytes], colours: Array | None, shown: tuple[float, ...]
) -> Array | None:
    """Return a small picture of the gains that undo the lens's shading, if it has any.

    `opcodes` are the lists for before and after demosaicing, and `colours` those of the first 2 by
    2 photosites. `shown` is the part that is kept: its left, top, right and bottom, as shares.
    """
    left, top, right, bottom = shown
    centres = (np.arange(_SHADING_SIDE) + 0.5) / _SHADING_SIDE
    down, across = top + centres * (bottom - top), left + centres * (right - left)
    gains = np.ones((2, 2, 3, _SHADING_SIDE, _SHADING_SIDE), np.float32)
    before, after = map(_gain_maps, opcodes)
    for each in (*before, *after):
        values = each.at(down, across)
        in_mosaic = colours is not None and any(each is other for other in before)
        planes = range(each.first_plane, min(each.first_plane + each.planes, 3))
        sites = (
            slice(start % 2, None, 2) if pitch == 2 else slice(None)
            for start, pitch in zip((each.top, each.left), each.pitch, strict=True)
        )
        own = gains[tuple(sites)]
        for index, plane in enumerate(range(3) if in_mosaic else planes):
            own[:, :, plane] *= values[..., min(index, values.shape[2] - 1)]
    if not (before or after):
        return None
    used = [np.ones((2, 2), bool) if colours is None else colours == c for c in range(3)]
    return np.dstack([gains[:, :, c][used[c]].mean(0) for c in range(3)]).clip(0.1, 16)


def _gain_maps(listed: bytes) -> list[_GainMap]:
    """See DNG's "Opcode List Processing". Lists are big-endian, whatever the file is."""
    maps = []
    for opcode, body in split_opcodes(listed):
        if opcode == _GAIN_MAP:
            top, left, _, _, first, planes, *rest = struct.unpack_from(">10I4dI", body)
            shape = rest[2], rest[3], rest[8]
            gains = np.frombuffer(body, ">f4", offset=76).astype(np.float32).reshape(shape)
            grid = np.array(rest[4:6]), np.array(rest[6:8])
            maps.append(_GainMap(top, left, first, planes, (rest[0], rest[1]), *grid, gains))
    return maps


def apply_shading(pixels: Array, shading: Array, pedestal: Array) -> None:
    """Change 16-bit pixels in place, whose black lies at `pedestal`."""
    (height, width), side = pixels.shape[:2], len(shading)
    columns, floor = cv2.resize(shading, (width, side)), pedestal.astype(np.float32)
    rows = ((np.arange(height) + 0.5) / height * side - 0.5).clip(0, side - 1.001)

    def work(top: int, bottom: int) -> None:
        above = rows[top:bottom].astype(int)
        share = (rows[top:bottom] - above).astype(np.float32)[:, None, None]
        gains = columns[above] * (1 - share) + columns[above + 1] * share
        pixels[top:bottom] = np.clip((pixels[top:bottom] - floor) * gains + floor + 0.5, 0, 65535)

    in_strips(height, 32, work)
