"""Turns photos into images for the screen. All of it runs in the render worker."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtGui import QImage

from wbapp.colour.profiles import Space
from wbapp.colour.spaces import Array
from wbapp.gui.model.loader import CACHED_PHOTOS, Box
from wbapp.photos.photo import Photo
from wbapp.rendering.detail import refine
from wbapp.rendering.edit import Edit
from wbapp.rendering.local_gains import shares_of
from wbapp.rendering.render import render

_DRAFTED_FROM_PIXELS = 1_000_000
_BLOWN, _BLOCKED = (255, 40, 40, 220), (40, 110, 255, 220)

_AROUND_A_FACE = 1.6


@dataclass(frozen=True)
class Layer:
    """The whole preview, or a sharper part of the photo to lay over it."""

    photo: Photo
    box: Box
    longest_side: int


@dataclass(frozen=True, eq=False)
class Frame:
    box: Box
    before: QImage
    after: QImage
    overlay: QImage | None
    """Shows clipping, or where a light falls."""
    histogram: Array
    edit: Edit


def to_image(pixels: Array, alpha: Array | None = None) -> QImage:
    """Return an image in the screen's own layout, so that drawing it is a plain copy."""
    height, width = pixels.shape[:2]
    layout = QImage.Format.Format_RGB32 if alpha is None else QImage.Format.Format_ARGB32
    image = QImage(width, height, layout)
    memory = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA, memory)
    if alpha is not None:
        memory[..., 3] = alpha >> 8 * (alpha.itemsize - 1)
    return image


def small_image(photo: Photo, edit: Edit, screen: Space) -> QImage:
    return to_image(render(photo, edit, screen), photo.alpha)


@lru_cache(CACHED_PHOTOS)
def _refined(layer: Layer, sharpen: bool, denoise: bool) -> Photo:
    photo = layer.photo.fitted(layer.longest_side)
    return refine(photo, Edit(photo.before, sharpen=sharpen, denoise=denoise))


@lru_cache(CACHED_PHOTOS)
def _before(layer: Layer, edit: Edit, screen: Space) -> QImage:
    return small_image(_refined(layer, edit.sharpen, edit.denoise), edit, screen)


def as_shot(edit: Edit, photo: Photo) -> Edit:
    """Return the edit of a "before": the camera's balance and exposure, and the same detail."""
    return Edit(photo.before, sharpen=edit.sharpen, denoise=edit.denoise)


def face_in(photo: Photo, box: tuple[float, ...]) -> Photo:
    """Return a square around a face, whose box is in shares of the photo."""
    size = np.array(photo.size)
    start, end = np.reshape(box, (2, 2)) * size
    side = max(round(min(_AROUND_A_FACE * max(end - start), *size)), 1)
    left, top = ((start + end - side) / 2).clip(0, size - side).round().astype(int).tolist()
    return photo.cropped(left, top, left + side, top + side)


def prepare(layer: Layer, edit: Edit, screen: Space) -> tuple[Photo, QImage]:
    """Return the layer at the screen's size, and its "before"."""
    before = _before(layer, as_shot(edit, layer.photo), screen)
    return _refined(layer, edit.sharpen, edit.denoise), before


@lru_cache(2)
def _halved(photo: Photo) -> Photo:
    return photo.fitted(max(photo.size) // 2)


def draw_frame(
    layer: Layer,
    edit: Edit,
    screen: Space,
    *,
    clipping: bool = False,
    light: int | None = None,
    draft: bool = False,
) -> Frame:
    photo, before = prepare(layer, edit, screen)
    if draft and photo.size[0] * photo.size[1] > _DRAFTED_FROM_PIXELS:
        pixels = cv2.resize(render(_halved(photo), edit, screen), photo.size)
    else:
        pixels = render(photo, edit, screen)
    some = np.ascontiguousarray(pixels[:: max(len(pixels) // 40, 1)])
    counts = np.array([cv2.calcHist([some], [c], None, [64], [0, 256]).ravel() for c in range(3)])
    overlay = _clipping(pixels) if clipping else None
    if edit.mixture and light is not None and light < len(edit.mixture.offsets):
        overlay = _beyond_light(shares_of(photo, edit.mixture.map), light)
    return Frame(layer.box, before, to_image(pixels, photo.alpha), overlay, counts, edit)


def _beyond_light(others: Array, light: int) -> QImage:
    """Darken all that a light does not reach."""
    rest = 255 - others[light - 1] if light else others.sum(0).clip(0, 255).astype(np.uint8)
    return to_image(np.zeros((*rest.shape, 3), np.uint8), cv2.convertScaleAbs(rest, alpha=0.85))


def _clipping(pixels: Array) -> QImage:
    red, green, blue = cv2.split(pixels)
    brightest = cv2.max(cv2.max(red, green), blue)
    height, width = brightest.shape
    image = QImage(brightest.data, width, height, width, QImage.Format.Format_Indexed8)
    blown, blocked = (int.from_bytes((a, r, g, b)) for r, g, b, a in (_BLOWN, _BLOCKED))
    image.setColorTable([blocked] * 2 + [0] * 252 + [blown] * 2)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
