"""A RAW's rendering: balance, the camera's matrix, and a tone curve that keeps hues."""

from functools import lru_cache, partial

import cv2
import numpy as np

from wbapp.colour.lights import Light
from wbapp.colour.profiles import LEVELS, Space
from wbapp.colour.spaces import LUMINANCE, Array
from wbapp.colour.tone import RAW_TONE
from wbapp.photos.photo import HEADROOM, RawColour
from wbapp.rendering.steps import Step, encoder, matrix_step

_SATURATION = 1.06
_ZERO = 8192
"""Where black lies in 16 bits, so that colours outside sRGB have room below it."""
_SPAN = 65535 - _ZERO
_DISPLAY_ZERO = 0.2
"""The same after the curve, as a share, on the way to a wider space."""


def raw_steps(
    colour: RawColour, light: Light, stops: float, space: Space, gamma: float, bits: int
) -> list[Step]:
    gains = max(light) / np.array(light)
    balance = np.column_stack([np.diag(gains * colour.scale), -gains * colour.pedestal])
    to_srgb = colour.camera.balanced_to_srgb
    to_srgb = to_srgb / to_srgb.sum(1, keepdims=True)
    to_srgb = _SATURATION * to_srgb + (1 - _SATURATION) * (LUMINANCE @ to_srgb)
    # The curve always acts on sRGB's primaries, so that a photo looks the same in every space.
    mixing = np.column_stack([to_srgb * _SPAN / 65535, np.full(3, _ZERO)])
    # Green sets the brightness, so that it is the same under any light.
    exposure = float(2 ** (colour.stops + stops) / gains[1])
    tone = partial(_tone, *_curves(exposure, space.is_srgb), space.is_srgb)
    steps: list[Step] = [matrix_step(balance * 65535 / HEADROOM), matrix_step(mixing), tone]
    if not space.is_srgb:
        lowered = np.column_stack([np.eye(3), np.full(3, -_DISPLAY_ZERO * 65535)])
        steps.append(matrix_step(np.linalg.inv(space.to_srgb) @ lowered / (1 - _DISPLAY_ZERO)))
    return [*steps, encoder(space, gamma, bits)]


@lru_cache(4)
def _curves(exposure: float, within_srgb: bool) -> tuple[Array, Array]:
    """Return the curve, and the floor that a pixel's strongest channel sets for its weakest."""
    scene = ((LEVELS * 65535 - _ZERO) / _SPAN * HEADROOM).astype(np.float32)
    exposed = np.minimum(np.abs(scene) * np.float32(exposure), RAW_TONE.white)
    toned = np.copysign(RAW_TONE.apply(exposed), scene)
    # However pure its colour, a light that is bright enough looks white.
    brightness = scene * max(exposure, 1) / HEADROOM
    floor = toned * np.clip((brightness - 0.35) / 0.6, 0, 1) ** 3 - (brightness < 0.35)
    zero = 0 if within_srgb else _DISPLAY_ZERO
    curve, floor = (np.clip(each * (1 - zero) + zero, 0, 1) * 65535 for each in (toned, floor))
    return curve.astype(np.float32), floor.astype(np.float32)


def _tone(curve: Array, floor: Array, within_srgb: bool, scene: Array) -> Array:
    """Bend the strongest and weakest channels, and keep the third in its place between them."""
    red, green, blue = cv2.split(scene)
    if green.min() < _ZERO:
        # Deep blue lies outside sRGB, and the nearest colour inside is violet.
        beyond = cv2.subtract(np.full_like(green, _ZERO), green)
        spare = cv2.min(cv2.subtract(blue, red), cv2.subtract(red, np.full_like(red, _ZERO)))
        red = cv2.subtract(red, cv2.min(beyond, spare))
    if within_srgb:
        black = np.full_like(red, _ZERO)
        red, green, blue = (cv2.max(plane, black, plane) for plane in (red, green, blue))
    high, low = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    bottom = cv2.LUT(low, curve)
    if floor[high.max()] > 0:
        cv2.max(bottom, cv2.LUT(high, floor), bottom)
    slope: Array = cv2.LUT(high, curve)
    slope -= bottom
    slope /= cv2.subtract(high, low) + np.float32(1e-3)
    planes = []
    for plane in (red, green, blue):
        toned: Array = cv2.subtract(plane, low, plane).astype(np.float32)
        toned *= slope
        planes.append(cv2.add(toned, bottom, dtype=cv2.CV_16U))
    return cv2.merge(planes)
