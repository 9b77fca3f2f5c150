"""One function for previews and exports alike, so that they cannot disagree.

Everything is a 16-bit matrix or a table look-up, strip by strip so that little memory is needed.
"""

from collections.abc import Callable
from functools import lru_cache, reduce

import cv2
import numpy as np

from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE, removal_matrix
from wbapp.colour.profiles import LEVELS, Space
from wbapp.colour.spaces import Array
from wbapp.photos.photo import Photo, RawColour
from wbapp.rendering.detail import REFINED_ROWS, is_refined, refined_tiles
from wbapp.rendering.edit import Edit
from wbapp.rendering.local_gains import LocalGains
from wbapp.rendering.raw import raw_steps
from wbapp.rendering.steps import Step, encoder, matrix_step, table_step
from wbapp.system.strips import in_strips

_STRIP_PIXELS = 100_000

_Correction = Callable[[Array, slice, slice], Array]
"""Takes a tile, and the rows and columns at which it lies."""


def render(photo: Photo, edit: Edit, space: Space, bits: int = 8, *, finish: bool = False) -> Array:
    """Return the corrected RGB, encoded in `space`. To `finish` is to sharpen and smooth it too."""
    light, colour = edit.applied(photo.before, photo.camera), photo.colour
    if isinstance(colour, RawColour):
        stops = edit.exposure + (colour.automatic_stops if edit.auto_exposure else 0)
        balance, *steps = raw_steps(colour, light, stops, space, edit.gamma, bits)
        correct = _raw_correction(photo, edit, balance)
    elif np.allclose(light, 1, atol=1e-4) and not (edit.exposure or edit.evens_out):
        correct, steps = (
            None,
            _conversion(colour, 8 * photo.pixels.itemsize, space, edit.gamma, bits),
        )
    else:
        correct = _rendered_correction(photo, colour, edit)
        steps = _out_of_scene(colour, edit.exposure, space, edit.gamma, bits)
    result = np.empty(photo.pixels.shape, f"uint{bits}")

    rows, refining = max(_STRIP_PIXELS // photo.size[0], 1), finish and is_refined(photo, edit)

    def work(top: int, bottom: int) -> None:
        whole = [(slice(None), photo.pixels[top:bottom])]
        for columns, tile in refined_tiles(photo, edit, top, bottom) if refining else whole:
            tile = correct(tile, np.s_[top:bottom], columns) if correct else tile
            for step in steps:
                tile = step(tile)
            result[top:bottom, columns] = tile

    in_strips(len(result), REFINED_ROWS if refining else rows, work)
    return result


def _finish(linear: Array, own: Space, space: Space, gamma: float, bits: int) -> list[Step]:
    """Return the steps to the output, given the linear value in `own` of each input level."""
    change = np.linalg.inv(space.to_srgb) @ own.to_srgb
    if np.allclose(change, np.eye(3), atol=2e-3):
        return [table_step(space.encode(linear) ** (1 / gamma), bits)]
    return [table_step(linear), matrix_step(change), encoder(space, gamma, bits)]


def _local_gains(photo: Photo, edit: Edit, target: Array) -> LocalGains | None:
    if not (edit.mixture and edit.evens_out):
        return None
    return LocalGains(photo, edit.mixture.map, edit.lights(photo.before, photo.camera), target)


def _raw_correction(photo: Photo, edit: Edit, balance: Step) -> _Correction:
    even = _local_gains(photo, edit, edit.applied(photo.before, photo.camera).divisor)
    return lambda tile, *position: even(balance(tile), *position) if even else balance(tile)


def _rendered_correction(photo: Photo, own: Space, edit: Edit) -> _Correction:
    own_bits = 8 * photo.pixels.itemsize
    to_scene, short_of_white = _into_scene(own, own_bits)
    cast = edit.applied(photo.before, photo.camera)
    to_own = np.linalg.inv(own.to_srgb)
    if edit.trim:
        to_own = to_own @ edit.trim.after_removing(cast)
    remove_cast = matrix_step(to_own @ removal_matrix(cast) @ own.to_srgb)
    # A quarter of the range, so that no gain clips a channel before they are mixed again.
    there = matrix_step(np.linalg.inv(TYPICAL_MATRIX) @ own.to_srgb / 4)
    back, even = matrix_step(4 * to_own @ TYPICAL_MATRIX), _local_gains(photo, edit, np.ones(3))

    def correct(stored: Array, rows: slice, columns: slice) -> Array:
        scene = to_scene(stored)
        corrected = back(even(there(scene), rows, columns)) if even else remove_cast(scene)
        if stored.max() < 0.8 * 2**own_bits:
            return corrected
        return _keep_whites(scene, corrected, short_of_white(stored))

    return correct


def _keep_whites(scene: Array, corrected: Array, off_white: Array) -> Array:
    """A clipped channel was brighter than it says, so scaling it would tint the highlights."""
    before, after, off = cv2.split(scene), cv2.split(corrected), cv2.split(off_white)
    held = list(map(cv2.subtract, before, off))
    floor = reduce(cv2.min, map(cv2.max, after, held))
    # Where all three are near white, no channel may rise above its old value either.
    room = reduce(cv2.max, off)
    capped = [cv2.min(new, cv2.add(old, room), new) for old, new in zip(before, after, strict=True)]
    # Nor may a clipped channel fall under the others, which turns warm highlights mint green.
    strongest = reduce(cv2.max, capped)
    for own, least in zip(capped, held, strict=True):
        cv2.max(own, cv2.min(least, strongest, least), own)
        cv2.max(own, floor, own)
    return cv2.merge(capped)


@lru_cache(8)
def _conversion(own: Space, own_bits: int, space: Space, gamma: float, bits: int) -> list[Step]:
    levels = np.linspace(0, 1, 2**own_bits)
    if own == space:
        return [] if (own_bits, gamma) == (bits, 1) else [table_step(levels ** (1 / gamma), bits)]
    return _finish(own.decode(levels), own, space, gamma, bits)


@lru_cache(8)
def _into_scene(own: Space, own_bits: int) -> tuple[Step, Step]:
    """Return tables to scene values, and to a measure that is 0 near white and 1 far from it."""
    display = own.decode(np.linspace(0, 1, 2**own_bits))
    scene = TYPICAL_TONE.undo(display)
    return table_step(scene), table_step(np.interp(display, (0.62, 0.92), (1, 0)) ** 2)


@lru_cache(8)
def _out_of_scene(own: Space, stops: float, space: Space, gamma: float, bits: int) -> list[Step]:
    return _finish(TYPICAL_TONE.apply(np.minimum(LEVELS * 2**stops, 1)), own, space, gamma, bits)
