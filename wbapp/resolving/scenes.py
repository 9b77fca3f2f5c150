"""A scene is photos taken together under one light: all that are linked by their likeness."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.likeness import ONE_SCENE, Neighbours

_ROUNDS = 2


def rows_by(keys: Iterable[Hashable]) -> list[list[int]]:
    """Return the numbers of equal keys: "abab" gives [[0, 2], [1, 3]]."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return list(rows.values())


def numbered(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def links(neighbours: Neighbours, lights: Array, has_colour: Array) -> Array:
    """Return [2, n] rows that are of one scene."""
    lights, first, second = lights.copy(), neighbours.first, neighbours.second
    lights[~has_colour] = np.nan
    # Mean shift, so that one odd frame neither parts a room nor joins it to the next.
    for _ in range(_ROUNDS):
        alike, known = neighbours.under(lights), neighbours.circumstances
        lights = alike.mean(lights)
        neighbours = replace(
            neighbours, circumstances=known._replace(stops=alike.mean(known.stops))
        )
    weights, likest = neighbours.under(lights).weights, np.zeros(len(lights))
    np.maximum.at(likest, np.append(first, second), np.tile(weights, 2))
    # A black frame is like any, so it goes with its likest neighbour alone.
    least = np.maximum(ONE_SCENE, likest * ~has_colour)
    is_linked = weights >= np.maximum(least[first], least[second])
    return np.array([first[is_linked], second[is_linked]])


def components(count: int, *linked: Array) -> Array:
    """Return for each row the lowest that it is linked with, however indirectly."""
    (first, second), lowest = np.hstack(linked), np.arange(count)
    while (lowest[first] != lowest[second]).any():
        ends = np.array([lowest[first], lowest[second]])
        np.minimum.at(lowest, ends.max(0), ends.min(0))
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
    return lowest
