"""Finds the faces in a map of their probability, and looks closer at small ones."""

from collections.abc import Callable

import cv2
import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.skin import Face

_CLOSE_UP, _TILE = 36, 64
"""So many pixels around a small face are enlarged to so many."""
_ACROSS = 3
"""Close-ups are looked at together, in a square of tiles."""
_WORTH_A_CLOSE_UP, _LIKELY, _SURE = 0.001, 0.5, 0.985
_SURE_OF_A_SMALL_ONE = 0.95
_SIZES, _SHOWS_AT_FIRST = (10, 15, 21), (0.0, 0.15, _SURE)
"""The more pixels a face has, the more surely it shows without a close-up."""
_SMALL = 8
"""In the map's cells, which are two pixels wide."""
_MOST_FACES = 12
_IN_THE_DARK = 0.06
"""In sRGB. Nothing can be judged on a darker face."""


def _close_up(picture: Array, across: float, down: float) -> Array:
    around = cv2.getRectSubPix(picture, (_CLOSE_UP, _CLOSE_UP), (float(across), float(down)))
    return cv2.resize(around, (_TILE, _TILE), interpolation=cv2.INTER_CUBIC)


def find_faces(
    chances: Array, picture: Array, green: Array, network: Callable[[Array], Array]
) -> tuple[Face, ...]:
    """Return the largest first. `network` gives another picture's chances, at half of its size."""
    boxes, taken = [], np.zeros_like(chances, bool)
    for box, peak in _regions(chances):
        if peak >= _SURE and (box[2:] - box[:2]).min() >= _SMALL:
            boxes.append(2.0 * box)
            taken[max(box[1] - 4, 0) : box[3] + 4, max(box[0] - 4, 0) : box[2] + 4] = True
    is_peak = (chances == cv2.dilate(chances, np.ones((9, 9)))) & (chances > _WORTH_A_CLOSE_UP)
    peaks = np.argwhere(is_peak & ~taken)
    peaks = peaks[np.argsort(-chances[*peaks.T], kind="stable")[: _ACROSS**2]]
    for box in _found_closer(picture, 2 * peaks[:, ::-1] + 0.5, network) if len(peaks) else ():
        middle, (left, top, right, bottom) = (box[:2] + box[2:]) / 2, (box / 2).clip(0).astype(int)
        at_first = chances[top : bottom + 1, left : right + 1].max(initial=0)
        is_new = not any(((each[:2] <= middle) & (middle <= each[2:])).all() for each in boxes)
        if is_new and at_first >= np.interp((box[2:] - box[:2]).mean(), _SIZES, _SHOWS_AT_FIRST):
            boxes.append(box.clip(0, len(picture) - 1))
    faces = []
    for box in sorted(boxes, key=lambda each: -np.prod(each[2:] - each[:2]))[:_MOST_FACES]:
        inset = (box[2:] - box[:2]) / 5
        (left, top), (right, bottom) = (box[:2] + inset).astype(int), (box[2:] - inset).astype(int)
        inside = np.s_[top : bottom + 1, left : right + 1]
        if np.median(picture[inside].max(2)) > _IN_THE_DARK:
            left, top, right, bottom = (box / len(picture)).tolist()
            faces.append(Face((left, top, right, bottom), float(np.median(green[inside]))))
    return tuple(faces)


def _regions(chances: Array) -> list[tuple[Array, float]]:
    """Return each likely region's box, and its greatest chance."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chances > _LIKELY).view(np.uint8))
    peaks = [float(chances[labels == label].max()) for label in range(1, count)]
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:4]])
    return list(zip(corners[1:], peaks, strict=True))


def _found_closer(picture: Array, middles: Array, network: Callable[[Array], Array]) -> list[Array]:
    """Return the box of each face that lies in the middle of its close-up."""
    across = min(len(middles), _ACROSS)
    tiles = np.zeros((-(-len(middles) // across), across, _TILE, _TILE, 3), np.float32)
    for index, middle in enumerate(middles):
        tiles[divmod(index, across)] = _close_up(picture, *middle)
    chances = network(tiles.swapaxes(1, 2).reshape(-1, across * _TILE, 3))
    chances = chances.reshape(-1, _TILE // 2, across, _TILE // 2).swapaxes(1, 2)
    found = []
    for index, middle in enumerate(middles):
        for box, peak in _regions(np.ascontiguousarray(chances[divmod(index, across)])):
            box = (2 * box - _TILE / 2) * (_CLOSE_UP / _TILE)
            if peak >= _SURE_OF_A_SMALL_ONE and (box[:2] < 3).all() and (box[2:] > -3).all():
                found.append(box + np.tile(middle + 0.5, 2))
    return found
