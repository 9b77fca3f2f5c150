"""Peak memory against the number of files, and against the size of one.

python benchmarks/memory.py
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from measure import WBAPP, measure, repeat_files

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.files import TUNGSTEN, photo, scene, write_dng, write_image

_LARGE = (6000, 4000), (12_000, 8000), (20_000, 12_000)


def tile_dng(small: Path, path: Path, width: int, height: int) -> Path:
    with tifffile.TiffFile(small) as tiff:
        page = tiff.pages.first
        own = (tag for tag in page.tags.values() if tag.code > 30_000 or tag.code in (271, 272))
        tags, mosaic = [tag.astuple() for tag in own], page.asarray()
    tiled = np.pad(mosaic, ((0, height - len(mosaic)), (0, width - mosaic.shape[1])), "wrap")
    tifffile.imwrite(path, tiled, photometric=32803, metadata=None, subfiletype=0, extratags=tags)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", default="command,window,large")
    parser.add_argument("--counts", type=int, nargs="+", default=[200, 2000, 10_000])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work, size = Path(name), (120, 80)
        raw = write_dng(work / "a.dng", scene(size=size), TUNGSTEN)
        small = [raw, raw, raw, write_image(work / "b.jpg", photo(size=size))]
        for count in given.counts:
            folder = repeat_files(small, work / str(count), count)
            if "command" in given.jobs:
                cost = measure([*WBAPP, "correct", folder, "--out", work / f"out{count}"], pss=True)
                print(f"Command line, {count} files: {cost.megabytes:.0f} MB", flush=True)
            if "window" in given.jobs:
                window = Path(__file__).with_name("window.py")
                cost = measure([sys.executable, window, "--shoot", folder], quiet=False, pss=True)
                print(f"Window, {count} files: {cost.megabytes:.0f} MB", flush=True)
        for width, height in _LARGE if "large" in given.jobs else ():
            source = tile_dng(raw, work / "large.dng", width, height)
            cost = measure([*WBAPP, "correct", source, "--out", work / "large", "--overwrite"])
            print(f"One RAW of {width * height / 1e6:.0f} MP: {cost.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
