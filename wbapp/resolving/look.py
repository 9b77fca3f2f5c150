"""A look: how the light that a photographer wants departs from the one that is estimated."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wbapp.colour.camera import SRGB, TYPICAL, Camera
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import mired_to_light
from wbapp.resolving.regression import PREDICTORS

FORMAT_VERSION = 2
KIND = "wbapp look"
_LARGEST_NUMBER, _LARGEST_SLOPE = 10.0, 200.0

Slopes = tuple[tuple[float, ...], ...]
"""The mired, and the tint, that each of the regression's predictors adds to the natural look."""


@dataclass(frozen=True)
class Curve:
    """What is added to the estimate, in the plane of `colour.chromaticity`."""

    estimated: tuple[float, ...]
    """How amber the estimated light is, at each of the curve's points."""
    amber: tuple[float, ...]
    green: tuple[float, ...]
    """What is added to it there."""
    green_slope: float = 0.0
    """The share of the estimate's own green that is added."""
    camera_share: float = 0.0
    """The share of the way to the camera's auto balance that is added."""

    def offsets(self, chromaticities: Array, to_camera: Array) -> Array:
        amber, green = (
            np.interp(chromaticities[:, 0], self.estimated, each)
            for each in (self.amber, self.green)
        )
        along = np.column_stack([amber, green + self.green_slope * chromaticities[:, 1]])
        return along + self.camera_share * to_camera


@dataclass(frozen=True)
class Look:
    name: str
    raw: Curve | Slopes | None = None
    rendered: Curve | Slopes | None = None
    is_learned: bool = False
    """It has slopes. Neutral, Mood and the looks of format 1 have curves."""

    def as_dict(self) -> dict[str, Any]:
        parts = {name: each for name, each in asdict(self).items() if name != "is_learned"}
        return {"kind": KIND, "format": FORMAT_VERSION if self.is_learned else 1, **parts}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Look":
        is_learned = stored["format"] > 1
        raw, rendered = (
            (_slopes if is_learned else _curve)(stored[x]) for x in ("raw", "rendered")
        )
        return cls(str(stored["name"]), raw, rendered, is_learned)


def _slopes(stored: list[list[float]] | None) -> Slopes | None:
    if stored is None:
        return None
    if np.shape(stored) != (2, PREDICTORS) or not (np.abs(stored) < _LARGEST_SLOPE).all():
        raise ValueError("not slopes")
    return tuple(tuple(map(float, each)) for each in stored)


def _curve(stored: dict[str, Any] | None) -> Curve | None:
    if stored is None:
        return None
    at, amber, green = (tuple(map(float, stored[name])) for name in ("estimated", "amber", "green"))
    shares = float(stored["green_slope"]), float(stored["camera_share"])
    sane = all(math.fabs(value) < _LARGEST_NUMBER for value in (*at, *amber, *green, *shares))
    if not (sane and 0 < len(at) == len(amber) == len(green) and at == tuple(sorted(at))):
        raise ValueError("not a curve")
    return Curve(at, amber, green, *shares)


def name_of(look: Look | None) -> str:
    return look.name if look else "Natural"


def _keeping(camera: Camera, daylight_ends: float) -> Curve:
    """Return the curve that keeps a fifth of a slight warmth, and two fifths of a candle's."""
    excesses = np.array([0, 45, 95, 145, 245, 395])
    kept = excesses * np.interp(excesses, (45, 395), (0.2, 0.42))
    found, wanted = (
        np.array(
            [light_to_chromaticity(mired_to_light(each, 0, camera), camera) for each in mireds]
        )
        for mireds in (daylight_ends + excesses, daylight_ends + excesses - kept)
    )
    at, amber, green = np.column_stack([found[:, 0], wanted - found]).round(4).T.tolist()
    return Curve(tuple(at), tuple(amber), tuple(green))


NEUTRAL = Look("Neutral")
MOOD = Look("Mood", raw=_keeping(TYPICAL, 1e6 / 4800), rendered=_keeping(SRGB, 1e6 / 6200))
