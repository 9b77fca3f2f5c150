"""A scene is photos taken together under one light: all that are linked by their likeness."""

from dataclasses import replace

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.likeness import ONE_SCENE, Neighbours

_ROUNDS = 2


def links(neighbours: Neighbours, lights: Array, has_colour: Array) -> Array:
    """Return [2, n] rows that are of one scene."""
    lights, first, second = lights.copy(), neighbours.first, neighbours.second
    lights[~has_colour] = np.nan
    # Mean shift, so that one odd frame neither parts a room nor joins it to the next.
    for _ in range(_ROUNDS):
        alike, known = neighbours.under(lights), neighbours.circumstances
        lights = alike.mean(lights)
        shifted = known._replace(stops=alike.mean(known.stops))
        neighbours = replace(neighbours, circumstances=shifted)
    weights, likest = neighbours.under(lights).weights, np.zeros(len(lights))
    np.maximum.at(likest, np.append(first, second), np.tile(weights, 2))
    # A black frame is like any, so it goes with its likest neighbour alone.
    least = np.maximum(ONE_SCENE, likest * ~has_colour)
    is_linked = weights >= np.maximum(least[first], least[second])
    return np.array([first[is_linked], second[is_linked]])
