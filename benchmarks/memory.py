"""Peak memory against the number of files, and against the size of one.

python benchmarks/memory.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from measure import WBAPP, measure, repeat_files

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.files import TUNGSTEN, write_dng, write_image


def tile_dng(small: Path, path: Path, width: int, height: int) -> Path:
    with tifffile.TiffFile(small) as tiff:
        page = tiff.pages.first
        own = (tag for tag in page.tags.values() if tag.code > 30_000 or tag.code in (271, 272))
        tags, mosaic = [tag.astuple() for tag in own], page.asarray()
    tiled = np.pad(mosaic, ((0, height - len(mosaic)), (0, width - mosaic.shape[1])), "wrap")
    tifffile.imwrite(path, tiled, photometric=32803, metadata=None, subfiletype=0, extratags=tags)
    return path


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        small = [write_dng(work / "a.dng", light=TUNGSTEN), write_image(work / "b.jpg")]
        for count in (200, 2000, 10_000):
            folder = repeat_files(small, work / str(count), count)
            cost = measure([*WBAPP, "correct", folder, "--out", work / f"out{count}"])
            print(f"Command line, {count} files: {cost.megabytes:.0f} MB", flush=True)
            window = Path(__file__).with_name("window.py")
            cost = measure([sys.executable, window, "--shoot", folder], quiet=False)
            print(f"Window, {count} files: {cost.megabytes:.0f} MB", flush=True)
        for width, height in ((6000, 4000), (12_000, 8000), (20_000, 12_000)):
            source = tile_dng(small[0], work / "large.dng", width, height)
            cost = measure([*WBAPP, "correct", source, "--out", work / "large", "--overwrite"])
            print(f"One RAW of {width * height / 1e6:.0f} MP: {cost.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
