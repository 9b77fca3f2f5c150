"""How far Lightroom's balance will lie from ours, since it blends two matrices and we know one.

python benchmarks/lightroom.py SET...     each with xyz_to_camera_d65 and _a in its cameras.csv
"""

import sys
from pathlib import Path

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.lights import angle
from wbapp.colour.temperature import light_to_mired, mired_to_xyz
from wbapp.lab.training.tables import read_table

COLUMNS = "xyz_to_camera_d65", "xyz_to_camera_a"


def adobes_light(
    mired: float, tint: float, daylight: np.ndarray, tungsten: np.ndarray
) -> np.ndarray:
    """The DNG specification blends the matrices linearly in mired."""
    share = np.interp(mired, (1e6 / 6500, 1e6 / 2850), (0, 1))
    return ((1 - share) * daylight + share * tungsten) @ mired_to_xyz(mired, tint)


rows = [row for name in sys.argv[1:] for row in read_table(Path(name, "cameras.csv"), COLUMNS)]
cameras = [
    np.reshape(list(map(row.matrix, COLUMNS)), (2, 3, 3)) for row in rows if row.text(COLUMNS[1])
]
for kelvin in (6500, 5000, 4000, 2850):
    errors = []
    for matrices in cameras:
        light = adobes_light(1e6 / kelvin, 0, *matrices)
        written = light_to_mired(light, Camera.from_xyz_matrix(matrices[0]))
        errors.append(angle(adobes_light(*written, *matrices), light))
    mean, most = np.mean(errors), max(errors)
    print(f"{kelvin} K, {len(cameras)} cameras: mean {mean:.1f}, most {most:.1f} degrees")
