"""Times each feature beside a plain run on the same files, for one photo and for many.

python benchmarks/features.py FOLDER... [--only size,python]

Each FOLDER holds photos of one kind, such as large RAW files or small JPEGs. Every run starts with
an empty cache, and the median of `--repeats` counts.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from measure import WBAPP, measure

PYTHON_LOOP = """
import pathlib, sys, wbapp
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    wbapp.correct(path)
"""
ESTIMATE, CORRECT = [*WBAPP, "estimate", "IN"], [*WBAPP, "correct", "IN", "--out", "OUT"]
SIDECAR = [*WBAPP, "sidecar", "IN", "--copies", "OUT", "--for"]
PLAIN = {"estimate": ESTIMATE, "correct": CORRECT}
# Each feature's command, and the plain run that it is set beside.
FEATURES = {
    "semantic": ([*ESTIMATE, "--method", "semantic"], "estimate"),
    "mask": ([*WBAPP, "mask", "IN", "--out", "OUT"], "estimate"),
    "chart": ([*ESTIMATE, "--method", "chart"], "estimate"),
    "lightroom": ([*SIDECAR, "lightroom"], "estimate"),
    "rawtherapee": ([*SIDECAR, "rawtherapee"], "estimate"),
    "darktable": ([*SIDECAR, "darktable"], "estimate"),
    "size": ([*CORRECT, "--size", "2048"], "correct"),
    "tiff": ([*CORRECT, "--format", "tiff"], "correct"),
    "png": ([*CORRECT, "--format", "png"], "correct"),
    "dng": ([*CORRECT, "--format", "dng"], "correct"),
    "mixed": ([*CORRECT, "--mixed", "on"], "correct"),
    "exposure": ([*CORRECT, "--exposure", "match"], "correct"),
    "python": ([sys.executable, "-c", PYTHON_LOOP, "IN"], "correct"),
}


def seconds(command: list[str], photos: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as work:
        places = {"IN": Path(work, "in"), "OUT": Path(work, "out")}
        places["IN"].mkdir()
        for photo in photos:  # Sidecars are written beside them.
            shutil.copy(photo, places["IN"])
        return measure([places.get(word, word) for word in command]).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", default=",".join(FEATURES))
    parser.add_argument("--counts", default="one,all")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    chosen = {name: FEATURES[name] for name in given.only.split(",")}
    commands = {plain: PLAIN[plain] for _, plain in chosen.values()}
    commands |= {name: command for name, (command, _) in chosen.items()}
    for folder in given.folders:
        everything = sorted(folder.iterdir())
        seconds(ESTIMATE, everything[:1])  # Warms the disk cache.
        for count in given.counts.split(","):
            photos = everything[:1] if count == "one" else everything
            # In turns, so that a slow minute of the machine's falls on all alike.
            rounds = [
                {name: seconds(command, photos) for name, command in commands.items()}
                for _ in range(given.repeats)
            ]
            times = {name: statistics.median(each[name] for each in rounds) for name in commands}
            parts = [f"{name} {times[name]:.1f} s" for name in PLAIN if name in times]
            parts += [f"{name} {times[name] / times[of]:.2f}" for name, (_, of) in chosen.items()]
            print(f"{folder.name}, {len(photos)}: {', '.join(parts)}", flush=True)


if __name__ == "__main__":
    main()
