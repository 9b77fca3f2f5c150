"""RGB spaces given by ICC profiles, measured once so that a table and a matrix can do the rest."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import imagecodecs
import numpy as np

from wbapp.colour.spaces import D65_XY, SRGB_TO_XYZ, Array, srgb_to_linear
from wbapp.errors import UserError
from wbapp.system.bundled import RESOURCES

LEVELS = np.linspace(0, 1, 65536)
"""Every value of a 16-bit channel."""
_PROBES = np.linspace(0, 1, 4081)  # Includes every 8-bit level.
_RELATIVE_COLORIMETRIC = 1


def to_linear_srgb(values: Array, icc: bytes, model: str = "rgb") -> Array:
    """Return float linear sRGB, in which colours outside its gamut are kept as negatives."""
    linear_srgb = imagecodecs.cms_profile(
        "rgb",
        whitepoint=(0.3127, 0.3290, 1.0),
        primaries=(0.64, 0.33, 1.0, 0.30, 0.60, 1.0, 0.15, 0.06, 1.0),
        gamma=1.0,
    )
    try:
        return imagecodecs.cms_transform(
            np.ascontiguousarray(values, np.float32),
            icc,
            linear_srgb,
            colorspace=model,
            outcolorspace="rgb",
            outdtype=np.float32,
            intent=_RELATIVE_COLORIMETRIC,
        )
    except (imagecodecs.CmsError, ValueError) as error:
        raise UserError("its colour profile is damaged") from error


@lru_cache(16)
def _measure(icc: bytes) -> tuple[Array, Array]:
    primaries = to_linear_srgb(np.eye(3)[None], icc)[0].T.astype(float)
    ramp = to_linear_srgb(np.repeat(_PROBES[None, :, None], 3, 2), icc)[0, :, 1].astype(float)
    # Strictly rising, so that it can be inverted.
    curve = np.maximum.accumulate(np.maximum(ramp, 0)) + 1e-9 * _PROBES
    return curve / curve[-1], primaries / primaries.sum(1, keepdims=True)


@dataclass(frozen=True)
class Space:
    icc: bytes

    @property
    def to_srgb(self) -> Array:
        """From this space's linear RGB to linear sRGB."""
        return _measure(self.icc)[1]

    def decode(self, encoded: Array) -> Array:
        return np.interp(encoded, _PROBES, _measure(self.icc)[0])

    def encode(self, linear: Array) -> Array:
        return np.interp(linear, _measure(self.icc)[0], _PROBES)

    @cached_property
    def is_srgb(self) -> bool:
        same_curve = np.allclose(self.decode(_PROBES), srgb_to_linear(_PROBES), atol=1e-3)
        return same_curve and np.allclose(self.to_srgb, np.eye(3), atol=5e-3)

    @property
    def is_linear(self) -> bool:
        return bool(self.decode(np.array(0.5)) > 0.4)


@lru_cache(16)
def is_curve_and_matrix(icc: bytes) -> bool:
    """Say if a Space describes this profile. Scanners' and printers' hold 3D tables instead."""
    space, grid = Space(icc), np.indices((5, 5, 5)).reshape(3, -1).T / 4
    wanted = to_linear_srgb(grid[None], icc)[0]
    return bool(np.abs(space.decode(grid) @ space.to_srgb.T - wanted).max() < 0.01)


@cache
def named_space(name: str) -> Space:
    """Return srgb, adobe-rgb, display-p3, prophoto or rec2020."""
    return Space((RESOURCES / "profiles" / f"{name}.icc").read_bytes())


def coded_space(primaries: int, transfer: int) -> Space:
    """Return the space of ITU-T H.273's codes. PQ and HLG are left for the caller to decode."""
    name = {9: "rec2020", 11: "display-p3", 12: "display-p3"}.get(primaries, "srgb")
    if not (gamma := {4: 2.2, 5: 2.8, 8: 1.0}.get(transfer)):
        return named_space(name)
    xyz = SRGB_TO_XYZ @ named_space(name).to_srgb
    corners = [value for x, y in (xyz / xyz.sum(0))[:2].T for value in (x, y, 1.0)]
    white = (*D65_XY, 1.0)
    return Space(imagecodecs.cms_profile("rgb", whitepoint=white, primaries=corners, gamma=gamma))
