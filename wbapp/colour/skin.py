"""The colours of living skin, as chromaticities under a right balance.

The 15,256 spectra of Lu et al.'s International Skin Spectra Archive lie in a narrow wedge: 0.19 to
0.67 in amber, at -20 to 3 degrees from that axis. Dark and light skin overlap in it.
"""

import numpy as np

from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import AXES
from wbapp.colour.spaces import LUMINANCE, Array, linear_srgb_to_lab

USUAL_SKIN = np.array([0.38, -0.05])
PREFERRED_HUE = 46.0
"""In CIELAB, for four types of skin alike (Chen, Chen, Ohta and Luo, 2013). Real skin has 60."""

# People like their photos cooler and pinker than life, and mind green soonest.
_LEAST_AMBER, _MOST_AMBER = 0.14, 0.7
_GREENEST, _PINKEST = np.tan(np.radians([1, -32]))
_LIFELESS = 0.04
"""How far outside that skin looks green, blue or grey."""
_PALE, _VIVID = 0.24, 0.5
"""Of rendered skin: chroma over L* + 16, which does not depend on its brightness."""


def hue_of(skin: Array) -> Array:
    """Return the CIELAB hue in degrees, from -180 to 180. It does not depend on brightness."""
    linear = np.exp(skin @ AXES) @ TYPICAL.balanced_to_srgb.T
    lab = linear_srgb_to_lab(0.3 * linear / (linear @ LUMINANCE)[..., None])
    return np.degrees(np.arctan2(lab[..., 2], lab[..., 1]))


def nearest_living(skin: Array) -> Array:
    """Return the nearest colour that is not green, blue or grey. Too warm a one is left."""
    amber = np.maximum(skin[..., 0], _LEAST_AMBER)
    return np.stack([amber, np.clip(skin[..., 1], _PINKEST * amber, _GREENEST * amber)], -1)


def lifelessness(skin: Array) -> Array:
    """Return 0 for living skin, and from 1 up for skin that is plainly green, blue or grey."""
    return np.linalg.norm(skin - nearest_living(skin), axis=-1) / _LIFELESS


def oddness(skin: Array) -> Array:
    """As `lifelessness`, but counting skin that is too orange too."""
    return lifelessness(skin) + np.maximum(skin[..., 0] - _MOST_AMBER, 0) / _LIFELESS / 2


def from_preferred(linear_srgb: Array) -> Array:
    """Return how far rendered skin lies across the preferred hue, and how pale and vivid it is.

    How colourful skin is differs between people, so that counts only beyond the usual.
    """
    lightness, a, b = linear_srgb_to_lab(0.3 * linear_srgb / (linear_srgb @ LUMINANCE + 1e-9))
    turned = complex(a, b) / (lightness + 16) * np.exp(-1j * np.radians(PREFERRED_HUE))
    return np.array([turned.imag, min(turned.real - _PALE, 0), max(turned.real - _VIVID, 0)])
