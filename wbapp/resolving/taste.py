"""Learns from a few fixes how the user wants the rest of the shoot.

It is a Gaussian process over the gap between the user's choices and the default, in mired and in
tint. The fixes of one scene are one observation. Arrays over both have that axis first.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import axes_at, chromaticity_to_mired, in_chromaticity, size_of
from wbapp.colour.spaces import Array
from wbapp.resolving.traits import Traits


def _variances(mired: float, tint: float) -> Array:
    return np.square([mired, tint], dtype=np.float32)[:, None, None]


# Standard deviations, from a professional's balances for 797 frames of twelve weddings.
_WHOLE_SHOOT = _variances(12, 3.7)
_ONE_CAMERA = _variances(7, 2.2)
_ALIKE = _variances(10, 4.4)
_ALIKE_AND_NEAR = _variances(25, 5.6)
_SLOPE = _variances(0.26, 0.6)
_NEAR_SECONDS = np.array([5 * 3600, 20 * 60], np.float32)[:, None, None]
_ALIKE_MIRED, _ALIKE_STOPS = 120.0, 7.0
_NEW_SHOOT_SECONDS = 24 * 3600
"""A folder of several shoots is parted at such a pause."""


class _Hypothesis(NamedTuple):
    prior: float
    taste: float
    """The share of the variances above."""
    own: Array
    """The variance that a scene shares with no other."""


# The fixes say which holds. Under the first, they only mend each scene's own error.
_HYPOTHESES = (
    _Hypothesis(0.4, 0.0, _variances(14, 5)),
    _Hypothesis(0.25, 0.35, _variances(11, 4)),
    _Hypothesis(0.35, 1.0, _variances(6, 2)),
)
_WILD = 2.0
"""Standard deviations from what the other fixes say, beyond which a fix is taken for a one-off."""
_ROUNDS = 3


class Taste:
    def __init__(self, traits: Traits, defaults: Array) -> None:
        self._traits, self._mired = traits, chromaticity_to_mired(defaults)
        self._axes = axes_at(self._mired[:, 0])
        # A JPEG's camera balanced each frame anew, so one scene's cast says nothing of another's.
        self.learns = traits.is_raw & traits.has_colour & ~traits.in_lapse
        self.shoot = _shoots(traits.time)
        self._columns: dict[tuple[int, ...], Array] = {}

    def lesson(self, scenes: Sequence[Sequence[int]], gaps: Array) -> Array:
        """Return each row's step in chromaticity. `gaps` has those of the `scenes`' fixed rows."""
        rows = [row for scene in scenes for row in scene]
        means = _averaging(scenes)
        observed = (means @ (gaps[rows, None] @ np.linalg.inv(self._axes[rows]))[:, 0]).T
        towards = np.stack([self._column(scene) for scene in scenes], 2)
        weights = _weights(means @ towards[:, rows], observed[..., None])
        return in_chromaticity((towards @ weights.astype(np.float32))[..., 0].T, self._axes)

    def worth(
        self, candidates: Sequence[int], counts: Array, scenes: Sequence[Sequence[int]]
    ) -> Array:
        """Return how much fixing each would lower the variance. Each stands for so many photos."""
        own = _HYPOTHESES[1].own
        between = self._covariance(np.array(candidates), np.array(candidates)).astype(float)
        if scenes:
            towards = np.stack([self._column(scene) for scene in scenes], 2)
            among = _averaging(scenes) @ towards[:, [row for scene in scenes for row in scene]]
            seen = towards[:, candidates]
            between -= seen @ np.linalg.solve(among + own * np.eye(len(scenes)), seen.mT)
        between += own * np.eye(len(candidates))
        settled = np.square(between) @ counts / between.diagonal(axis1=1, axis2=2)
        return np.square(size_of(np.sqrt(settled).T))

    def _column(self, scene: Sequence[int]) -> Array:
        if (key := tuple(scene)) not in self._columns:
            everyone = np.arange(len(self._traits))
            self._columns[key] = self._covariance(everyone, np.array(scene)).mean(2)
        return self._columns[key]

    @cached_property
    def _from_usual(self) -> Array:
        counts = np.maximum(np.bincount(self.shoot, self.learns), 1)
        usual = [np.bincount(self.shoot, each * self.learns) / counts for each in self._mired.T]
        return (self._mired.T - np.array(usual)[:, self.shoot]).astype(np.float32)

    def _covariance(self, first: Array, second: Array) -> Array:
        traits = self._traits

        def apart(values: Array) -> Array:
            return np.nan_to_num(np.abs(values[first, None] - values[second])).astype(np.float32)

        def same(values: Array) -> Array:
            return values[first, None] == values[second]

        unlike = size_of(apart(self._mired)) / _ALIKE_MIRED + apart(traits.stops) / _ALIKE_STOPS
        alike, near = (
            np.exp(-unlike - ~same(traits.flash)),
            np.exp(-apart(traits.time) / _NEAR_SECONDS),
        )
        slopes = self._from_usual[:, first, None] * self._from_usual[:, None, second]
        shared = _WHOLE_SHOOT + _ONE_CAMERA * same(traits.device) + _ALIKE * alike
        shared = shared + (_ALIKE_AND_NEAR * alike + _SLOPE * slopes) * near
        return shared * (same(self.shoot) & self.learns[first, None] & self.learns[second])


def _shoots(times: Array) -> Array:
    """Number each row's shoot. Photos with no capture time make one of their own."""
    known = np.sort(times[np.isfinite(times)])
    starts = known[1:][np.diff(known) > _NEW_SHOOT_SECONDS]
    return np.where(np.isfinite(times), starts.searchsorted(times, "right") + 1, 0)


def _averaging(scenes: Sequence[Sequence[int]]) -> Array:
    """Return the matrix from the scenes' rows, one after another, to each scene's mean."""
    sizes = np.array([len(scene) for scene in scenes])
    return np.repeat(np.eye(len(scenes)) / sizes, sizes, axis=1)


def _weights(covariance: Array, observed: Array) -> Array:
    """Return what to multiply a photo's covariances with the observations by."""
    identity = np.eye(covariance.shape[1])
    discounts = _discounts(covariance + _HYPOTHESES[-1].own * identity, observed)
    evidence, weights = [], []
    for prior, taste, own in _HYPOTHESES:
        total = taste * covariance + (own + discounts) * identity
        solved = np.linalg.solve(total, observed)
        misfit = (observed * solved).sum((1, 2)) + np.linalg.slogdet(total).logabsdet
        evidence.append(np.log(prior) - misfit / 2)
        weights.append(taste * solved)
    odds = np.exp(evidence - np.max(evidence, 0))
    return np.einsum("ha,hank->ank", odds / odds.sum(0), weights)


def _discounts(covariance: Array, observed: Array) -> Array:
    """Return a variance to add to each observation, which is large for a wild one."""
    discounts, identity = np.zeros_like(observed), np.eye(covariance.shape[1])
    for _ in range(_ROUNDS):
        inverse = np.linalg.inv(covariance + discounts * identity)
        precision = inverse.diagonal(axis1=1, axis2=2)[..., None]
        # Each observation beside what all the others predict for it.
        misses, variances = inverse @ observed / precision, 1 / precision - discounts
        wildness = (np.square(misses) / variances).max(0) / _WILD**2
        discounts = variances * np.minimum(wildness, 30) ** 4
    return discounts
