"""Work on a large image strip by strip, on as many threads as OpenCV may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import cv2

_TILE_COLUMNS = 600


def in_strips(height: int, rows: int, work: Callable[[int, int], None]) -> None:
    """Call `work(top, bottom)` for each strip. OpenCV lets go of the interpreter as it works."""
    tops = iter(range(0, height, rows))

    def take_strips() -> None:
        for top in tops:
            work(top, min(top + rows, height))

    helpers = min(cv2.getNumThreads(), height // rows, 4) - 1
    with ThreadPoolExecutor(max(helpers, 1)) as threads:
        helping = [threads.submit(take_strips) for _ in range(helpers)]
        take_strips()
    for each in helping:
        each.result()


def column_runs(width: int, overlap: int) -> list[tuple[slice, slice, slice]]:
    """Cut a strip into tiles that stay in the processor's cache.

    Each is the columns to read, those of the result that it fills, and where they lie in it.
    """
    runs = []
    for left in range(0, width, _TILE_COLUMNS):
        right, start = min(left + _TILE_COLUMNS, width), max(left - overlap, 0)
        read = slice(start, min(right + overlap, width))
        runs.append((read, slice(left, right), slice(left - start, right - start)))
    return runs
