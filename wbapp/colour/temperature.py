"""Temperature and tint as Adobe's DNG specification defines them, and the curves of real lights."""

import numpy as np
from numpy.typing import ArrayLike

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light, as_light
from wbapp.colour.spaces import XYZ_TO_SRGB, Array, xy_to_xyz

COOLEST_KELVIN = 50_000.0
WARMEST_KELVIN = 1_200.0
_TINT_PER_UV = 3000.0


def black_body_uv(mired: ArrayLike) -> Array:
    """Return CIE 1960 uv of a black body, by Krystek's (1985) rational fit."""
    kelvin = 1e6 / np.asarray(mired, dtype=float)
    u = np.polyval([1.28641212e-7, 1.54118254e-4, 0.860117757], kelvin) / np.polyval(
        [7.08145163e-7, 8.42420235e-4, 1], kelvin
    )
    v = np.polyval([4.20481691e-8, 4.22806245e-5, 0.317398726], kelvin) / np.polyval(
        [1.61456053e-7, -2.89741816e-5, 1], kelvin
    )
    return np.stack([u, v], axis=-1)
