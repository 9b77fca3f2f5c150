"""Cameras and lamps simulated from their spectra. docs/training.md gives the layout."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wbapp.colour.lights import AMBER_AXIS, GREEN_AXIS
from wbapp.colour.spaces import Array
from wbapp.errors import UserError, describe
from wbapp.lab.training.scenes import Split, split_of

WAVELENGTHS = np.arange(400, 701, 2)
DAYLIGHT, DEEP_SHADE = "daylight", "deep shade"
_DAYLIGHT_MIREDS = np.linspace(110, 240, 120)
_SHADE_MIREDS = np.linspace(40, 100, 20)
_WARMEST, _GREENEST = 2.6, 0.45
"""Beyond these, in log chroma, a lamp is for plants, insects or effects."""


@dataclass(frozen=True)
class Simulated:
    """A row for each camera under each lamp."""

    lamps: Array
    """Their names."""
    lights: Array
    """Relative to the camera's response to D65."""
    matrices: Array
    """From a typical camera's balanced RGB in daylight, to this one's under the lamp."""
    daylights: Array


def _read_file(path: Path) -> tuple[list[str], Array]:
    """Return the names of its curves, if it has any, and its rows, which begin with nanometres."""
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        data = json.loads(text)["spectral_data"]
        rows = [[float(at), *values] for at, values in data["data"]["main"].items()]
        return data["index"]["main"], np.array(rows)
    lines = [line for line in csv.reader(text.splitlines()) if line and "#" not in line[0]]
    names = [] if lines[0][0].strip()[:1].isdigit() else lines.pop(0)[1:]
    return names, np.array(lines, float)


def _curves(folder: Path) -> Iterator[tuple[Path, list[str], Array]]:
    """Yield each file of spectra in a folder, with [curves, wavelengths]."""
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".csv", ".dat", ".json"):
            continue
        try:
            names, rows = _read_file(path)
        except (LookupError, ValueError) as error:
            raise UserError(f"{path}: not a table of spectra: {describe(error)}") from error
        if len(rows) > 10:
            curves = [np.interp(WAVELENGTHS, rows[:, 0], column) for column in rows.T[1:]]
            numbered = [f"{path.stem} {number + 1}" for number in range(len(curves))]
            yield path, names or numbered, np.array(curves)


def daylight(components: Array, kelvin: float) -> Array:
    """Return the CIE's daylight of this temperature (CIE 15, section 4.1.2)."""
    below, above = (-4.6070, 2.9678, 0.09911, 0.244063), (-2.0064, 1.9018, 0.24748, 0.237040)
    x = np.polyval(below if kelvin <= 7000 else above, 1000 / kelvin)
    y = -3 * x**2 + 2.87 * x - 0.275
    scale = 0.0241 + 0.2562 * x - 0.7341 * y
    first, second = -1.3515 - 1.7703 * x + 5.9114 * y, 0.03 - 31.4424 * x + 30.0717 * y
    return np.array([1, first / scale, second / scale]) @ components


def _read_lamps(folder: Path) -> tuple[list[tuple[str, Array]], Array]:
    """Return the lamps with their names, and D65."""
    lamps: list[tuple[str, Array]] = []
    components = None
    for path, names, curves in _curves(folder):
        if DAYLIGHT in path.stem:
            components = curves
        else:
            lamps += zip(names, curves.clip(0), strict=True)
    if components is None or len(components) != 3:
        raise UserError(f"{folder} needs a file named daylight, with the CIE's S0, S1 and S2")
    for name, mireds in ((DAYLIGHT, _DAYLIGHT_MIREDS), (DEEP_SHADE, _SHADE_MIREDS)):
        lamps += [(name, daylight(components, 1e6 / mired)) for mired in mireds]
    return lamps, daylight(components, 6504)


def _keeping_white(before: Array, after: Array) -> Array:
    """Return the matrices that best take [surfaces, 3] to [..., surfaces, 3] and keep white."""
    weights = 1 / (before.mean(1, keepdims=True) + 0.05)
    green = before[:, 1:2]
    red, blue = np.moveaxis(
        np.linalg.pinv((before[:, ::2] - green) * weights) @ ((after - green) * weights), -2, 0
    )
    return np.stack([red, 1 - red - blue, blue], -1)


def simulate(folder: Path, split: Split) -> Simulated:
    """Return all the lamps, as the cameras of one split see them."""
    cameras = {path: own for path, _, own in _curves(folder / "cameras") if len(own) == 3}
    surfaces = [own for _, _, own in _curves(folder / "reflectances")]
    wanted = [own.clip(0) for path, own in cameras.items() if split_of(path) == split]
    if not wanted or not surfaces:
        raise UserError(f"{folder} needs reflectances, and cameras for the {split} split")
    lamps, d65 = _read_lamps(folder / "lamps")
    reflectances = np.concatenate(surfaces)

    def balanced(camera: Array, powers: Array) -> tuple[Array, Array]:
        whites = powers @ camera.T + 1e-9
        return whites, reflectances @ (powers[..., None] * camera.T) / whites[..., None, :]

    typical = np.mean([balanced(camera, d65)[1] for camera in wanted], 0)
    powers, parts = np.array([power for _, power in lamps]), []
    for camera in wanted:
        whites, seen = balanced(camera, powers)
        in_daylight = camera @ d65 / (camera[1] @ d65)
        lights = whites / whites[:, 1:2] / in_daylight
        parts.append((lights, _keeping_white(typical, seen), np.tile(in_daylight, (len(lamps), 1))))
    lights, matrices, daylights = map(np.concatenate, zip(*parts, strict=True))
    warmth, green = np.log(lights) @ AMBER_AXIS, np.log(lights) @ GREEN_AXIS
    for_seeing = (warmth > -0.8) & (warmth < _WARMEST) & (abs(green) < _GREENEST)
    names = np.tile([name for name, _ in lamps], len(wanted))
    return Simulated(*(each[for_seeing] for each in (names, lights, matrices, daylights)))
