"""What mixed light costs: `python benchmarks/mixed.py RAW`, given a file of about 24 MP."""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import torch

from wbapp.colour.profiles import named_space
from wbapp.decoding.read import open_source
from wbapp.estimators.methods import Estimators
from wbapp.metadata.stamps import Stamp
from wbapp.rendering.edit import Edit
from wbapp.rendering.export import export
from wbapp.rendering.options import ExportOptions, Target
from wbapp.rendering.render import render


def least_milliseconds(work: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return 1000 * min(taken)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(path: Path, folder: Path) -> None:
    torch.set_num_threads(1)
    source, estimators, srgb = open_source(path), Estimators("cpu"), named_space("srgb")
    sample = replace(source.sample, is_mixed=True)
    (found,) = estimators.estimate("classifier", [sample])
    finding = least_milliseconds(lambda: estimators.mixture_finder.find([sample], [found]), 9)
    skin = least_milliseconds(lambda: estimators.skin_finder.find([sample], [found.light]), 9)
    print(f"Finding the skin, on one core: {skin:.0f} ms")
    print(f"Finding the lights and their map, on one core: {finding:.0f} ms")
    print(f"| On {cv2.getNumThreads()} cores | A 2 MP preview | An export | Its arrays' peak |")
    preview, target = source.photo(1732).fitted(1732), Target(folder / "a.jpg", Stamp("a"), True)
    for name, mixture in (("One light", None), ("Mixed", found.mixture)):
        edit = Edit(found.light, mixture=mixture)

        def write(edit: Edit = edit) -> None:
            export(path, open_source(path), edit, target, ExportOptions())

        frame = least_milliseconds(lambda edit=edit: render(preview, edit, srgb), 15)
        whole, peak = least_milliseconds(write, 4), peak_megabytes(write)
        print(f"| {name} | {frame:.0f} ms | {whole:.0f} ms | {peak:.0f} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
