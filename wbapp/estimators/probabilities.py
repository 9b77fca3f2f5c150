"""From a probability for each cluster to a light, its uncertainty, and the rival answers."""

from functools import lru_cache

import numpy as np

from wbapp.colour.casts import Cast, colour_to_divisor, divisor_to_colour
from wbapp.colour.chromaticity import AXES, DEGREE, UNSEEN_CAST, rgb_to_chromaticity
from wbapp.colour.lights import NEUTRAL, CameraLight, Light, angle, unit
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Calibration, Estimate, Peak

_SMOOTHING_DEGREES = 1.5
_LEAST_PEAK = 0.15
_PEAKS_APART_DEGREES = 5.0
_NO_CAST_DEGREES = 5.0
_VISIBLE_AXES = AXES * [[1.0], [1.5]]
"""A step towards green shows about half as much again as one towards amber."""
_CLUSTER_RADIUS = 2 * DEGREE
_MEDIAN_STEPS = 30
_EDGE = 0.85
"""Of the way from the middle of the clusters to the furthest. A mean never gets all the way."""
_TURNS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_DIRECTIONS = np.array([np.cos(_TURNS), np.sin(_TURNS)])


def degrees_between(centres: Array) -> Array:
    return np.degrees(np.arccos(np.clip(centres @ centres.T, -1, 1)))


def shares_among(chromaticities: Array, clusters: Array, radius: float) -> Array:
    """Return [chromaticities, clusters]: how each one's probability passes to those near it."""
    gaps = np.square((chromaticities[:, None] - clusters) / radius).sum(2) / 2
    shares = np.exp(gaps.min(1, keepdims=True) - gaps)
    return shares / shares.sum(1, keepdims=True)


def summarise(
    centres: Array, probabilities: Array, calibration: Calibration, kind: type[Light] = CameraLight
) -> Estimate:
    return summarise_many(centres, probabilities[None], calibration, kind)[0]


def summarise_many(
    centres: Array, probabilities: Array, calibration: Calibration, kind: type[Light]
) -> list[Estimate]:
    """Return each weighted mean of the centres (Oh and Kim, section 3.4), and what surrounds it."""
    centres = unit(centres.astype(float))
    lights = probabilities @ centres
    no_cast = probabilities @ (angle(centres, NEUTRAL) <= _NO_CAST_DEGREES) * (kind is Cast)
    if kind is Cast and calibration.sure_of_a_cast is None:
        lights = _median_casts(centres, probabilities)
    elif kind is Cast and calibration.sure_of_a_cast:
        # The plain mean would tint every good photo, towards the casts that it might have had.
        fade = np.interp(1 - no_cast, calibration.sure_of_a_cast, (0, 1))
        lights = (lights / lights[:, 1:2]) ** fade[:, None]
    # The error to expect, if the probabilities are right.
    misses = np.degrees(np.arccos(np.clip(unit(lights) @ centres.T, -1, 1)))
    spreads = (probabilities * misses).sum(1).tolist()
    kept_centres, kept = centres.astype(np.float32), probabilities.astype(np.float32)
    peaks, at_edge = _separate_peaks(centres, kept, kind), _are_at_edge(lights, centres)
    return [
        Estimate(
            kind(light),
            calibration.uncertainty(spreads[row]),
            kept_centres,
            kept[row],
            peaks[row],
            calibration,
            no_cast=float(no_cast[row]),
            is_at_edge=bool(at_edge[row]),
        )
        for row, light in enumerate(lights)
    ]


def _are_at_edge(lights: Array, centres: Array) -> Array:
    """Say which lights lie near the outermost clusters, in any direction of chromaticity."""
    clusters = rgb_to_chromaticity(centres)
    middle = clusters.mean(0)
    furthest = ((clusters - middle) @ _DIRECTIONS).max(0)
    reached = (rgb_to_chromaticity(lights) - middle) @ _DIRECTIONS
    return (reached > np.maximum(_EDGE * furthest, DEGREE)).any(1)


def _median_casts(centres: Array, probabilities: Array) -> Array:
    """Return the corrections that leave the least error to expect: the geometric medians.

    The first cluster is "right as it is". While that outweighs the pull of all the casts, the
    median is exactly none. From there it grows as the doubt shrinks, so no gate is needed.
    """
    casts = _visible_chromaticities(centres[1:].tobytes())
    is_right, chances = probabilities[:, :1], probabilities[:, 1:]
    pulls = chances @ (casts / np.hypot(np.linalg.norm(casts, axis=1), _CLUSTER_RADIUS)[:, None])
    acts = np.linalg.norm(pulls, axis=1) > is_right[:, 0]
    is_right, chances = is_right[acts], chances[acts]
    medians = chances @ casts
    for _ in range(_MEDIAN_STEPS):  # Weiszfeld's iteration.
        sizes = np.linalg.norm(medians, axis=1, keepdims=True)
        squared_gaps = sizes**2 - 2 * medians @ casts.T + np.square(casts).sum(1)
        weights = chances / np.sqrt(squared_gaps + _CLUSTER_RADIUS**2)
        medians = weights @ casts / (weights.sum(1, keepdims=True) + is_right / (sizes + 1e-9))
    colours = divisor_to_colour(np.exp(medians @ np.linalg.pinv(_VISIBLE_AXES).T))
    is_seen = np.linalg.norm(medians, axis=1, keepdims=True) > UNSEEN_CAST
    lights = np.ones((len(probabilities), 3))
    lights[acts] = np.where(is_seen, colours, 1)
    return lights


@lru_cache(4)
def _visible_chromaticities(centres: bytes) -> Array:
    colours = np.frombuffer(centres).reshape(-1, 3)
    return np.log([colour_to_divisor(colour) for colour in colours]) @ _VISIBLE_AXES.T


def _separate_peaks(
    centres: Array, probabilities: Array, kind: type[Light]
) -> list[tuple[Peak, ...]]:
    """Return each photo's hills of smoothed probability, likeliest first, if it has several."""
    gaps, count = degrees_between(centres), len(centres)
    # Rare lights have clusters far apart, which must still count as neighbours.
    reach = np.maximum(_PEAKS_APART_DEGREES, np.sort(gaps, axis=1)[:, min(4, count // 8)])
    near = gaps <= reach[:, None]
    heights = probabilities @ np.exp(-0.5 * (gaps / _SMOOTHING_DEGREES) ** 2).astype(np.float32)
    beyond_the_top = (probabilities * ~near[heights.argmax(1)]).sum(1)
    rows = np.flatnonzero(beyond_the_top >= _LEAST_PEAK / 2)
    heights = heights[rows]
    summits = np.empty((len(rows), count), int)
    for cluster, neighbours in enumerate(map(np.flatnonzero, near)):
        summits[:, cluster] = neighbours[heights[:, neighbours].argmax(1)]
    for _ in range(4):
        summits = np.take_along_axis(summits, summits, 1)
    cells = (summits + count * np.arange(len(rows))[:, None]).ravel()
    masses = np.bincount(cells, probabilities[rows].ravel(), summits.size).reshape(summits.shape)
    found: list[tuple[Peak, ...]] = [()] * len(probabilities)
    for index in np.flatnonzero((masses >= _LEAST_PEAK).sum(1) > 1):
        own, mass = probabilities[rows[index]], masses[index]
        tops = sorted(np.flatnonzero(mass >= _LEAST_PEAK), key=lambda top: -mass[top])
        found[rows[index]] = tuple(
            Peak(kind((own * (summits[index] == top)) @ centres), float(mass[top])) for top in tops
        )
    return found
