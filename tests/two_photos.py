"""For the checks in packaging/: writes a RAW and a JPEG, or judges what became of them.

python -m tests.two_photos PHOTOS [CORRECTED]
"""

import sys
from pathlib import Path

from tests.files import DAYLIGHT, TUNGSTEN, photo, read_image, scene, write_dng, write_image

BLUE_CAST = 0.62, 0.82, 1


def blueness(pixels):
    red, _, blue = pixels.mean((0, 1))
    return blue / red


if __name__ == "__main__":
    photos, *corrected = map(Path, sys.argv[1:])
    if not corrected:
        write_dng(photos / "raw.dng", scene("motorcycle"), TUNGSTEN, as_shot=DAYLIGHT)
        write_image(photos / "jpeg.jpg", (photo("motorcycle") * BLUE_CAST).astype("uint8"))
    for folder in corrected:
        for name in ("raw.jpg", "jpeg.jpg"):
            ratio = blueness(read_image(folder / name)) / blueness(photo("motorcycle"))
            assert 0.7 < ratio < 1.3, f"{folder / name} is {ratio:.2f} times as blue as the scene"
