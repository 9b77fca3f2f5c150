"""One function for previews and exports alike, so that they cannot disagree.

Everything is a 16-bit matrix or a table look-up, strip by strip so that little memory is needed.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import cv2
import numpy as np

from wbapp.colour.casts import TYPICAL_TONE, removal_matrix
from wbapp.colour.lights import Light
from wbapp.colour.profiles import LEVELS, Space
from wbapp.colour.spaces import Array
from wbapp.photos.photo import Photo, RawColour
from wbapp.rendering.edit import Edit
from wbapp.strips import in_strips

Step = Callable[[Array], Array]

_BELOW_ZERO = 0.2
"""The share of 16 bits kept for colours outside sRGB, on the way to a wider space."""
_STRIP_PIXELS = 250_000


def render(photo: Photo, edit: Edit, space: Space, bits: int = 8) -> Array:
    """Return the corrected RGB, encoded in `space`."""
    light, colour = edit.applied(photo.before, photo.camera), photo.colour
    if isinstance(colour, RawColour):
        steps = _raw_steps(colour, light, space, edit.gamma, bits)
    else:
        steps = _rendered_steps(colour, 8 * photo.pixels.itemsize, light, space, edit.gamma, bits)
    result = np.empty(photo.pixels.shape, f"uint{bits}")

    def work(top: int, bottom: int) -> None:
        strip = photo.pixels[top:bottom]
        for step in steps:
            strip = step(strip)
        result[top:bottom] = strip

    in_strips(len(result), max(_STRIP_PIXELS // photo.size[0], 1), work)
    return result


def _matrix(matrix: Array) -> Step:
    return partial(cv2.transform, m=matrix.astype(np.float32))


def _table(fractions: Array, bits: int = 16) -> Step:
    table = (np.clip(fractions, 0, 1) * (2**bits - 1) + 0.5).astype(f"uint{bits}")
    return partial(cv2.LUT, lut=table)


@lru_cache(8)
def _encoder(space: Space, gamma: float, bits: int) -> Step:
    return _table(space.encode(LEVELS) ** (1 / gamma), bits)


def _finish(linear: Array, own: Space, space: Space, gamma: float, bits: int) -> list[Step]:
    """Return the steps to the output, given the linear value in `own` of each input level."""
    change = np.linalg.inv(space.to_srgb) @ own.to_srgb
    if np.allclose(change, np.eye(3), atol=2e-3):
        return [_table(space.encode(linear) ** (1 / gamma), bits)]
    return [_table(linear), _matrix(change), _encoder(space, gamma, bits)]


def _raw_steps(
    colour: RawColour, light: Light, space: Space, gamma: float, bits: int
) -> list[Step]:
    # The smallest gain is 1 and the integers saturate, so all channels clip where the first does,
    # and a blown highlight is white under any light.
    gains = max(light) / np.array(light)
    balance = _matrix(np.diag(gains * colour.scale * 65535))
    to_srgb = colour.camera.balanced_to_srgb
    to_srgb = to_srgb / to_srgb.sum(1, keepdims=True)
    # The curve always acts on sRGB's primaries, so that a photo looks the same in every space.
    tone = _raw_tone(colour.exposure, 1 / gains[1], space, gamma, bits)
    if space.is_srgb:
        return [balance, _matrix(to_srgb), tone]
    raised = np.diag([1 - _BELOW_ZERO] * 3 + [1])
    raised[:3, 3] = _BELOW_ZERO * 65535
    onward = np.linalg.inv(space.to_srgb) @ np.linalg.inv(raised)[:3]
    there = np.column_stack([raised[:3, :3] @ to_srgb, raised[:3, 3]])
    return [balance, _matrix(there), tone, _matrix(onward), _encoder(space, gamma, bits)]


@lru_cache(4)
def _raw_tone(exposure: float, clip_level: float, space: Space, gamma: float, bits: int) -> Step:
    """Mid-tones depend on the exposure alone. The highlights bend to reach white at the clip."""
    below = 0 if space.is_srgb else _BELOW_ZERO
    levels = ((LEVELS - below) / (1 - below)).astype(np.float32)
    toned = TYPICAL_TONE.apply(np.abs(levels) * np.float32(clip_level * exposure))
    toned /= TYPICAL_TONE.apply(exposure)
    toned += (1 - toned[-1]) * np.square(np.square(levels))
    if space.is_srgb:
        return _table(space.encode(toned) ** (1 / gamma), bits)
    return _table(np.copysign(toned, levels) * (1 - below) + below)


def _rendered_steps(
    own: Space, own_bits: int, light: Light, space: Space, gamma: float, bits: int
) -> list[Step]:
    if np.allclose(light, 1, atol=1e-4):
        return _conversion(own, own_bits, space, gamma, bits)
    to_scene, short_of_white = _into_scene(own, own_bits)
    remove_cast = _matrix(np.linalg.inv(own.to_srgb) @ removal_matrix(light) @ own.to_srgb)

    def correct(stored: Array) -> Array:
        scene = to_scene(stored)
        corrected = remove_cast(scene)
        if stored.max() < 0.8 * 2**own_bits:
            return corrected
        return _keep_whites(scene, corrected, short_of_white(stored))

    return [correct, *_out_of_scene(own, space, gamma, bits)]


def _keep_whites(scene: Array, corrected: Array, off_white: Array) -> Array:
    """A clipped channel was brighter than it says, so scaling it would tint the highlights."""
    red, green, blue = cv2.split(cv2.max(corrected, cv2.subtract(scene, off_white)))
    floor = cv2.min(cv2.min(red, green), blue)
    # Where all three are near white, no channel may rise above its old value either.
    red, green, blue = cv2.split(off_white)
    room = cv2.max(cv2.max(red, green), blue)
    ceiling = cv2.add(scene, cv2.merge([room] * 3))
    return cv2.max(cv2.min(corrected, ceiling), cv2.merge([floor] * 3))


@lru_cache(8)
def _conversion(own: Space, own_bits: int, space: Space, gamma: float, bits: int) -> list[Step]:
    levels = np.linspace(0, 1, 2**own_bits)
    if own == space:
        return [] if (own_bits, gamma) == (bits, 1) else [_table(levels ** (1 / gamma), bits)]
    return _finish(own.decode(levels), own, space, gamma, bits)


@lru_cache(8)
def _into_scene(own: Space, own_bits: int) -> tuple[Step, Step]:
    """Return tables to scene values, and to a measure that is 0 near white and 1 far from it."""
    display = own.decode(np.linspace(0, 1, 2**own_bits))
    scene = TYPICAL_TONE.undo(display)
    return _table(scene), _table(np.interp(display, (0.62, 0.92), (1, 0)) ** 2)


@lru_cache(8)
def _out_of_scene(own: Space, space: Space, gamma: float, bits: int) -> list[Step]:
    return _finish(TYPICAL_TONE.apply(LEVELS), own, space, gamma, bits)
