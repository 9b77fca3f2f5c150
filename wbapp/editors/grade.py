"""A rendered photo's correction in the tools that editors have: a channel mixer, then curves.

The app's own correction has a curve before its matrix too, which no editor offers. So the two are
fitted to what it does to the photo's own colours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wbapp.colour.profiles import Space, named_space
from wbapp.colour.spaces import Array, linear_srgb_to_lab, linear_to_srgb, srgb_to_linear
from wbapp.photos.photo import Photo, to_16_bits
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

KNOTS = np.array([0, 0.083, 0.171, 0.293, 0.421, 0.553, 0.687, 0.811, 0.913, 1])
"""On sRGB's curve. Nobody would drag points to these, so they tell our curves from a user's."""
_COLOURS = 900
_GREYS = np.linspace(0.05, 1, 20)
_SMOOTHNESS, _RESTRAINT = 12.0, 3.0
_RISES = len(KNOTS) - 1
_VALUES = 6 + 3 * _RISES
"""The mixer's six, then each curve's rises."""
_BENDS = np.kron(np.eye(3), np.diff(np.eye(_RISES), axis=0))
_PENALTIES = np.vstack(
    [_SMOOTHNESS * np.pad(_BENDS, ((0, 0), (6, 0))), _RESTRAINT * np.eye(_VALUES)]
)
_STEP, _SOFTENED_BEYOND, _MOST_ROUNDS = 1e-5, 3.0, 15


@dataclass(frozen=True, eq=False)
class Grade:
    mixer: Array
    """On the editor's linear working RGB. Its rows sum to 1."""
    curves: Array
    """[3, knots]: what each knot becomes, on sRGB's curve."""
    error: float
    """The mean CIEDE2000 from the app's own result."""


def fit_grade(photo: Photo, edit: Edit, working_space: str) -> Grade:
    from skimage.color import deltaE_ciede2000

    space, to_srgb = photo.colour, named_space(working_space).to_srgb
    assert isinstance(space, Space)
    levels = photo.pixels.reshape(-1, 3) / np.iinfo(photo.pixels.dtype).max
    chosen = levels[np.random.default_rng(0).integers(len(levels), size=_COLOURS)]
    # With some greys, the curves stay sensible at levels that the thumbnail happens to lack.
    stored = np.vstack([chosen, _GREYS[:, None].repeat(3, 1)])
    corrected = render(Photo(to_16_bits(stored)[None], space), edit, space, 16)[0] / 65535
    source = space.decode(stored) @ (np.linalg.inv(to_srgb) @ space.to_srgb).T
    wanted = linear_srgb_to_lab(space.decode(corrected) @ space.to_srgb.T)

    def unpack(values: Array) -> tuple[Array, Array]:
        mixer = np.zeros((3, 3))
        mixer[~np.eye(3, dtype=bool)] = values[:6]
        rises = np.diff(KNOTS) * np.exp(values[6:].reshape(3, -1))
        curves = np.column_stack([np.zeros(3), rises.cumsum(1) / rises.sum(1, keepdims=True)])
        return mixer + np.diag(1 - mixer.sum(1)), curves

    to_own = np.linalg.inv(space.to_srgb) @ to_srgb

    def bent(values: Array) -> Array:
        mixer, curves = unpack(values)
        mixed = linear_to_srgb(np.clip(mixer @ source.T, 0, 1))
        return np.array([np.interp(mixed[c], KNOTS, curves[c]) for c in range(3)])

    def shown(planes: Array) -> Array:
        in_own = to_own @ srgb_to_linear(planes)
        return linear_srgb_to_lab((space.to_srgb @ np.clip(in_own, 0, 1)).T)

    def misses(values: Array) -> Array:
        return np.concatenate([(shown(bent(values)) - wanted).ravel(), _PENALTIES @ values])

    def slopes(values: Array) -> Array:
        """The way to Lab is the slow part, so its slopes are found once for all the values."""
        planes = bent(values)
        here = shown(planes)
        of_lab = np.array([shown(planes + step[:, None]) - here for step in _STEP * np.eye(3)])
        of_planes = np.array([bent(values + step) - planes for step in _STEP * np.eye(_VALUES)])
        product = of_lab.transpose(1, 2, 0) @ of_planes.T / _STEP**2
        return np.vstack([product.reshape(-1, _VALUES), _PENALTIES])

    best = _robust_least_squares(misses, slopes)
    errors = deltaE_ciede2000(shown(bent(best)), wanted)
    return Grade(*unpack(best), float(errors[:_COLOURS].mean()))


def _robust_least_squares(
    misses: Callable[[Array], Array], slopes: Callable[[Array], Array]
) -> Array:
    """Gauss-Newton on a soft L1 loss. Importing scipy's takes longer than several of these fits."""

    def softened(found: Array) -> Array:
        return np.sqrt(1 + np.square(found / _SOFTENED_BEYOND))

    values = np.zeros(_VALUES)
    found = misses(values)
    for _ in range(_MOST_ROUNDS):
        loss, jacobian = (softened(found) - 1).sum(), slopes(values)
        weighted = jacobian.T / softened(found)
        step = np.linalg.solve(weighted @ jacobian, weighted @ found)
        trials = (values - share * step for share in (1.5, 1, 0.5, 0.2))
        tried = min(((each, misses(each)) for each in trials), key=lambda t: softened(t[1]).sum())
        gain = loss - (softened(tried[1]) - 1).sum()
        if gain > 0:
            values, found = tried
        if gain <= 0.01 * loss:
            break
    return values
