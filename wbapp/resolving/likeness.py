"""How likely two photos are to share a light. Sharing, scenes and fixes all go by this."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import chromaticity_to_mired, size_of
from wbapp.colour.spaces import Array

# From a professional's balances for 796 frames of twelve weddings.
SECONDS = 600.0
_STOPS = 2.0
_MIRED = 30.0
ONE_SCENE = 0.25
"""The likeness from which two photos are of one scene."""
_NEIGHBOURS = 12
"""On each side, in order of time."""


class Circumstances(NamedTuple):
    """Of each photo. Those with no time are like no other."""

    time: Array
    stops: Array
    flash: Array
    is_raw: Array
    scene_name: Array
    """A number for each scene that the user made, and 0 for the rest."""

    def likeness(self, first: Array, second: Array, mired: Array | None = None) -> Array:
        """Return from 0 to 1 for pairs of rows. Without `mired`, their lights do not count."""
        stops = np.abs(self.stops[first] - self.stops[second])
        apart = np.abs(self.time[first] - self.time[second]) / SECONDS
        apart += np.nan_to_num(stops) / _STOPS
        same_kind = self.is_raw[first] == self.is_raw[second]
        if mired is not None:
            lights = np.nan_to_num(size_of(mired[first] - mired[second]) / _MIRED)
            apart += lights**2 / 2 * same_kind
        # A cast does not say what the light was, so between the kinds the exposure has to.
        may_share = (same_kind | np.isfinite(stops)) & (self.flash[first] == self.flash[second])
        may_share &= self.scene_name[first] == self.scene_name[second]
        return np.nan_to_num(np.exp(-apart)) * may_share


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Pairs of rows that were taken near each other, each with its likeness."""

    circumstances: Circumstances
    first: Array
    second: Array
    weights: Array

    @classmethod
    def among(cls, circumstances: Circumstances, rows: Array, groups: Array) -> "Neighbours":
        keys = circumstances.time, circumstances.flash, circumstances.scene_name, groups
        rows = rows[np.lexsort([key[rows] for key in keys])]
        steps = range(1, _NEIGHBOURS + 1)
        first = np.concatenate([rows[:-step] for step in steps])
        second = np.concatenate([rows[step:] for step in steps])
        weights = circumstances.likeness(first, second) * (groups[first] == groups[second])
        is_near = weights > 1e-3
        return cls(circumstances, first[is_near], second[is_near], weights[is_near])

    def under(self, lights: Array) -> "Neighbours":
        """Return them with the likeness of these chromaticities counted too."""
        mired = chromaticity_to_mired(lights)
        return replace(self, weights=self.circumstances.likeness(self.first, self.second, mired))

    def mean(self, values: Array, precision: Array | float = 1.0) -> Array:
        """Return each row's posterior mean: a neighbour's noise is its own over its likeness.

        It is worked out as a step from the row's own value, which stays exact where none differs.
        """
        count, is_raw = len(values), self.circumstances.is_raw
        here, there = np.append(self.first, self.second), np.append(self.second, self.first)
        own = np.broadcast_to(precision, count)
        weights = np.tile(self.weights, 2) * own[there] * (is_raw[here] == is_raw[there])
        total = own + np.bincount(here, weights, count) + 1e-12
        differences = np.nan_to_num(values[there] - values[here]).reshape(-1, values[:1].size or 1)
        steps = [np.bincount(here, weights * each, count) / total for each in differences.T]
        return values + np.transpose(steps).reshape(values.shape)
