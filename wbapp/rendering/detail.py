"""Sharpening and colour smoothing, which a camera gives its JPEGs and a RAW has yet to get.

Neither depends on the white balance, so the window does them once for a photo and not in a drag.
"""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.noise import halved, luma_of
from wbapp.photos.photo import Photo, RawColour
from wbapp.rendering.edit import Edit
from wbapp.system.strips import column_runs, in_strips

REFINED_ROWS, _OVERLAP = 128, 12
_SHARPENING, _SHARPENING_WHEN_REDUCED = 2.2, 0.7
_SOFTENING = np.array([0.25, 0.5, 0.25], np.float32)
_LARGEST_HALO = 0.12
"""As a share of the brightness's square root."""
_SMALLEST_SIDE = 16


def refine(photo: Photo, edit: Edit) -> Photo:
    if not is_refined(photo, edit):
        return photo
    result = np.empty_like(photo.pixels)

    def work(top: int, bottom: int) -> None:
        for columns, tile in refined_tiles(photo, edit, top, bottom):
            result[top:bottom, columns] = tile

    in_strips(len(result), REFINED_ROWS, work)
    return replace(photo, pixels=result)


def is_refined(photo: Photo, edit: Edit) -> bool:
    wanted = edit.sharpen or edit.denoise
    return wanted and photo.camera.is_sensor and min(photo.size) >= _SMALLEST_SIDE


def refined_tiles(photo: Photo, edit: Edit, top: int, bottom: int) -> Iterator[tuple[slice, Array]]:
    """Yield these rows in pieces, each with its columns."""
    colour, (width, height) = photo.colour, photo.size
    assert isinstance(colour, RawColour)
    start, end = max(top - _OVERLAP, 0), min(bottom + _OVERLAP, height)
    amount = _SHARPENING_WHEN_REDUCED if colour.is_reduced else _SHARPENING
    for read, filled, inner in column_runs(width, _OVERLAP):
        stored, kept = photo.pixels[start:end, read], np.s_[top - start : bottom - start, inner]
        if any(padding := (0, -len(stored) % 4, 0, -stored.shape[1] % 4)):
            # To whole cells, so that every tile's smaller copies line up.
            stored = cv2.copyMakeBorder(stored, *padding, cv2.BORDER_REFLECT)
        planes = [plane.astype(np.float32) for plane in cv2.split(stored)]
        luma = luma_of(planes)
        if edit.denoise:
            shares = _smooth_shares(planes, colour.noise.blotches)
        else:
            shares = [plane / luma for plane in planes]
        luma = _sharpened(luma, amount, colour.noise.grain)[kept] if edit.sharpen else luma[kept]
        products = [cv2.multiply(share[kept], luma, dtype=cv2.CV_16U) for share in shares]
        yield filled, cv2.merge(products)


def _sharpened(luma: Array, amount: float, noise: float) -> Array:
    roots: Array = cv2.sqrt(luma)
    detail: Array = roots - cv2.sepFilter2D(roots, -1, _SOFTENING, _SOFTENING)
    detail -= np.clip(detail, -0.5 * noise, 0.5 * noise)  # Grain is not detail.
    detail *= amount
    halo = roots * _LARGEST_HALO
    cv2.min(detail, halo, detail)
    roots += cv2.max(detail, np.negative(halo, out=halo), detail)
    return np.square(roots, out=roots)


def _smooth_shares(planes: list[Array], noise: float) -> list[Array]:
    """Return each channel over the brightness, evened out where it differs only by noise."""
    half = [halved(plane) for plane in planes]
    half_luma = luma_of(half)
    blurred = (cv2.GaussianBlur(halved(plane), (7, 7), 2) for plane in half)
    wide = [cv2.resize(plane, half_luma.shape[::-1]) for plane in blurred]
    wide_luma = luma_of(wide)
    shares = [plane / half_luma for plane in half]
    changes = [plane / wide_luma - own for plane, own in zip(wide, shares, strict=True)]
    # A share's noise falls with the root of the brightness.
    oddness = sum(np.square(change) for change in changes) * half_luma / (3.5 * noise + 0.1) ** 2
    trust = 1 / (1 + np.square(oddness))
    smooth = (own + change * trust for own, change in zip(shares, changes, strict=True))
    return [cv2.resize(each, planes[0].shape[::-1]) for each in smooth]
