"""Groups the rows of arrays."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rows_by(keys: Iterable[Hashable]) -> list[list[int]]:
    """Return the numbers of equal keys: "abab" gives [[0, 2], [1, 3]]."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return list(rows.values())


def numbered(keys: Iterable[Hashable]) -> NDArray[Any]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def row_pairs(pairs: Iterable[tuple[int, int]]) -> NDArray[Any]:
    return np.array(list(pairs), int).reshape(-1, 2).T


def components(count: int, *linked: NDArray[Any]) -> NDArray[Any]:
    """Return for each row the lowest that it is linked with, however indirectly."""
    (first, second), lowest = np.hstack(linked), np.arange(count)
    while (lowest[first] != lowest[second]).any():
        ends = np.array([lowest[first], lowest[second]])
        np.minimum.at(lowest, ends.max(0), ends.min(0))
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
    return lowest
