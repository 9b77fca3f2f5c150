"""Small training sets."""

import json
import warnings

import imagecodecs
import numpy as np

from tests.files import CAMERA, DAYLIGHT, TUNGSTEN, scene, sensed
from wbapp.photos.photo import to_16_bits

with warnings.catch_warnings(action="ignore"):
    import colour

NANOMETRES = np.arange(380, 781, 5)


def write_set(folder, count=12, prefix="i"):
    folder.mkdir(parents=True)
    rows = ["file,camera,r,g,b,fold"]
    for index in range(count):
        light = (DAYLIGHT, TUNGSTEN)[index // 2 % 2]
        linear = sensed(np.roll(scene(size=(72, 48)), 5 * index, 1), light)
        imagecodecs.imwrite(folder / f"{prefix}{index}.png", to_16_bits(linear))
        rows.append(f"{prefix}{index}.png,Box,{light[0]},1,{light[2]},{index % 3}")
    (folder / "labels.csv").write_text("\n".join(rows))
    daylight = ",".join(map(str, CAMERA.daylight))
    (folder / "cameras.csv").write_text(
        f"camera,daylight_r,daylight_g,daylight_b\nBox,{daylight}\n"
    )
    return folder


def write_mappings(folder, scenes=400):
    """Write mappings that are plain gains: a warm setting and a cool one for every scene."""
    folder.mkdir(parents=True)
    mappings, random = np.zeros((scenes, 2, 9, 3), np.float32), np.random.default_rng(0)
    mappings[:, :, :3] = np.diag([1, 0.85, 0.6]), np.diag([0.6, 0.85, 1])
    np.save(folder / "mappings.npy", mappings)
    np.save(folder / "features.npy", random.normal(size=(scenes, 4)))
    np.save(folder / "mean.npy", np.zeros(10_800))
    np.save(folder / "basis.npy", random.normal(size=(10_800, 4)))
    return folder


def bell(middle, width):
    return np.exp(-(((NANOMETRES - middle) / width) ** 2))


def write_curves(path, curves, header=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    table = np.column_stack([NANOMETRES, *curves])
    np.savetxt(path, table, delimiter=",", header=header, comments="")


def write_spectra(folder):
    """Write twenty cameras, the CIE's daylight and three of its lamps, a UV lamp and a chart."""

    def values(spectrum):
        return np.interp(NANOMETRES, spectrum.wavelengths, spectrum.values)

    for number in range(19):
        curves = bell(595 + number, 40), bell(535, 45 + number / 2), bell(460, 35)
        write_curves(folder / f"cameras/box{number}.csv", curves, "wavelength,red,green,blue")
    rows = dict(zip(map(str, NANOMETRES), np.transpose(curves).tolist(), strict=True))
    data = {"index": {"main": ["R", "G", "B"]}, "data": {"main": rows}}
    (folder / "cameras/last.json").write_text(json.dumps({"spectral_data": data}))
    components = colour.colorimetry.SDS_BASIS_FUNCTIONS_CIE_ILLUMINANT_D_SERIES.values()
    write_curves(folder / "lamps/daylight.csv", map(values, components))
    lamps = [values(colour.SDS_ILLUMINANTS[name]) for name in ("A", "LED-B3", "HP1")]
    write_curves(folder / "lamps/lamps.csv", [*lamps, bell(390, 15)], "nm,bulb,LED,sodium,UV")
    chart = colour.SDS_COLOURCHECKERS["BabelColor Average"].values()
    write_curves(folder / "reflectances/chart.csv", map(values, chart))
    return folder
