"""The geometry of the rg plot."""

import cv2
import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.lights import Light, rg_to_rgb, rgb_to_rg, unit
from wbapp.colour.spaces import XYZ_TO_SRGB, Array, linear_to_srgb
from wbapp.colour.temperature import daylight_to_xyz, mired_to_xyz

_CLOUD_BINS = 160


def black_body(kelvins: Array, camera: Camera) -> Array:
    xyz = np.array([mired_to_xyz(1e6 / kelvin, 0) for kelvin in kelvins])
    return rgb_to_rg(xyz @ (camera.from_srgb @ XYZ_TO_SRGB).T)


def daylight(camera: Camera) -> Array:
    xyz = np.array([daylight_to_xyz(1e6 / mired) for mired in np.linspace(40, 250, 10)])
    return rgb_to_rg(xyz @ (camera.from_srgb @ XYZ_TO_SRGB).T)


def ring(light: Light, degrees: float) -> Array:
    """Return the outline of all lights within an angle of this one."""
    axis, turn = unit(light), np.linspace(0, 2 * np.pi, 49)[:, None]
    first = unit(np.cross(axis, (0, 0, 1)))
    around = np.cos(turn) * first + np.sin(turn) * np.cross(axis, first)
    return rgb_to_rg(np.maximum(axis + np.tan(np.radians(min(degrees, 60))) * around, 1e-6))


def cloud(linear: Array, camera: Camera) -> Array:
    """Return an RGBA image over the unit square of rg: how much of the photo has each colour."""
    pixels = linear[::2, ::2].reshape(-1, 3)
    totals = pixels @ np.ones(3, np.float32)
    bright = totals > 0.05 * totals.mean()
    red, green = np.minimum(
        pixels[bright, :2].T / totals[bright] * _CLOUD_BINS, _CLOUD_BINS - 1
    ).astype(int)
    counts = np.bincount(green * _CLOUD_BINS + red, minlength=_CLOUD_BINS**2).astype(np.float32)
    density = np.log1p(cv2.GaussianBlur(counts.reshape(_CLOUD_BINS, -1), (0, 0), 0.7))
    centres = (np.indices(density.shape)[::-1].transpose(1, 2, 0) + 0.5) / _CLOUD_BINS
    red, green, blue = (
        np.maximum(rg_to_rgb(centres) @ camera.to_srgb.T, 1e-3)
        .astype(np.float32)
        .transpose(2, 0, 1)
    )
    colours = linear_to_srgb(
        np.dstack([red, green, blue]) / np.maximum.reduce([red, green, blue])[..., None]
    )
    opacity = 0.33 * density / max(float(density.max()), 1e-6)
    return (np.dstack([colours, opacity]) * 255).astype(np.uint8)
