"""K-means over lights with the angle as the distance (Oh and Kim, section 3.2)."""

import numpy as np

from wbapp.colour.lights import unit
from wbapp.colour.spaces import Array


def angular_k_means(lights: Array, count: int, seed: int = 0) -> Array:
    """Return unit-length centres: `count` of them, or one for each distinct light if fewer."""
    points = unit(lights)
    random = np.random.default_rng(seed)
    chosen = [points[random.integers(len(points))]]
    gaps = np.ones(len(points))
    while len(chosen) < count:  # k-means++: start from points that lie far apart.
        gaps = np.minimum(gaps, np.maximum(1 - points @ chosen[-1], 0))
        if gaps.max() < 1e-12:
            break
        chosen.append(points[random.choice(len(points), p=gaps / gaps.sum())])
    centres = np.array(chosen)
    for _ in range(50):
        sums = centres * 1e-9  # An emptied cluster stays where it is.
        np.add.at(sums, (points @ centres.T).argmax(1), points)
        centres, previous = unit(sums), centres
        if np.allclose(centres, previous):
            break
    return centres
