"""Photos that have no colours to go by."""

import numpy as np

from wbapp.colour.casts import unrender
from wbapp.colour.chromaticity import AXES, rgb_to_chromaticity
from wbapp.colour.lights import CameraLight, Light, angle
from wbapp.photos.sample import Sample, shrink_to_square

TONED = "The photo is a toned black and white, such as sepia, so it is left unchanged"
_SIDE = 64
_TONING_STRAYS_BY = 0.02, 0.06
"""Across its hue, and along it, where edges blend its tones. In square roots of linear values."""
_FULL_RANGE_OF_TONES = 0.09
_AGAINST_IF_COLOURS_VARY = -7.0
_AGAINST_IF_SHOT_IN_COLOUR = -3.0
"""Log odds. A camera in a colour style may still have copied an old print."""
_AGAINST_IF_DEEP_BLUE, _DEEP_AND_FAINT_BLUE = -6.5, (-0.32, -0.15)
"""The tungsten preset in daylight is far commoner than a cyanotype."""
_FILM_STRAYS_BY_DEGREES, _LEAST_CONTRAST = 0.85, 0.35
_FURTHEST_FROM_A_LIGHT_DEGREES = 8.0


def reason_to_leave(sample: Sample) -> str | None:
    """Say why no method should change this photo, if there is a reason."""
    if sample.is_screenshot:
        return "This is a screenshot, so it is left unchanged"
    pixels = sample.linear[::2, ::2].reshape(-1, 3)
    brightest = np.maximum(np.maximum(pixels[:, 0], pixels[:, 1]), pixels[:, 2])
    if np.quantile(brightest, 0.998) < 0.003:
        return "The frame is black, so it is left unchanged"
    if (brightest >= 0.9).all() and np.ptp(pixels, axis=0).max() < 0.01 and pixels.min() > 0.9:
        return "The frame is blown out, so it is left unchanged"
    if np.quantile(np.abs(np.diff(np.sqrt(np.abs(pixels)), axis=1)), 0.995) < 0.008:
        return "The photo is black and white, so it is left unchanged"
    return None


def chance_of_toning(sample: Sample, seen: float) -> float:
    """Weigh the logit that the network gives with the photo's colours and its camera's word."""
    if not has_one_colour(sample):
        seen += _AGAINST_IF_COLOURS_VARY
    elif sample.shot_in_colour is False:
        return 1.0
    if sample.shot_in_colour:
        seen += _AGAINST_IF_SHOT_IN_COLOUR
    amber = rgb_to_chromaticity(unrender(sample.linear[::4, ::4]).mean((0, 1)))[0]
    seen += np.interp(amber, _DEEP_AND_FAINT_BLUE, (_AGAINST_IF_DEEP_BLUE, 0))
    return float(1 + np.tanh(seen / 2)) / 2


def has_one_colour(sample: Sample) -> bool:
    """Say if each pixel's colour follows from its brightness, as it does in a toned print.

    It does on a plain wall or a page under a lamp as well, so this alone proves nothing.
    """
    roots = shrink_to_square(np.sqrt(sample.linear.clip(0)), _SIDE).reshape(-1, 3).astype(float)
    brightness = roots.mean(1)
    powers, colours = np.vander(brightness, 6), roots @ AXES.T
    strays = colours - powers @ np.linalg.lstsq(powers, colours)[0]
    strays = np.abs(strays @ np.linalg.eigh(strays.T @ strays)[1])
    follows = (np.quantile(strays, 0.98, axis=0) < _TONING_STRAYS_BY).all()
    return bool(follows and brightness.std() > _FULL_RANGE_OF_TONES)


def film_base(sample: Sample, estimate: Light) -> Light | None:
    """Return the one colour of a RAW of black-and-white film or paper, if it is one."""
    pixels = shrink_to_square(sample.linear, _SIDE).reshape(-1, 3)
    pixels = pixels[pixels[:, 1] > 0.3 * np.median(pixels[:, 1]) + 1e-9]
    if not sample.camera.is_sensor or len(pixels) < _SIDE:
        return None
    colour = pixels.mean(0)
    is_one_colour = np.quantile(angle(pixels, colour), 0.75) < _FILM_STRAYS_BY_DEGREES
    # A plain wall has one colour too, but no picture on it. A red curtain has no light's colour.
    has_picture = np.log(pixels[:, 1]).std() > _LEAST_CONTRAST
    is_near = angle(colour, estimate) < _FURTHEST_FROM_A_LIGHT_DEGREES
    return CameraLight(colour) if is_one_colour and has_picture and is_near else None
