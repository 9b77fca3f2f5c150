"""The light of a photo's near-whites: the shirts, the dress and the tablecloth."""

import cv2
import numpy as np

from wbapp.colour.casts import unrender
from wbapp.colour.chromaticity import light_to_chromaticity, rgb_to_chromaticity, to_typical
from wbapp.estimators.estimate import Estimate
from wbapp.photos.palette import by_rarity
from wbapp.photos.sample import Sample, shrink_to_square
from wbapp.rendering.light_map import level_of

_SIDE = 64
_NEARLY_WHITE = np.array([0.5 / 2**0.5, 0.15 / 1.5**0.5])
"""Standard deviations in amber and in green: 0.5 of ln(r/b), and 0.15 of ln(g/sqrt(rb))."""
_CLIPPED, _NEARLY_BLACK = 0.97, 0.01
_PIXELS_THAT_SAY_NOTHING = 10.0
"""So that a frame with no whites, as under a stage light, gives no step."""


def step_to_whites(sample: Sample, estimate: Estimate) -> tuple[float, float]:
    """Return a step in chromaticity, from a RAW's estimate or from a rendered photo as it is."""
    camera, small = sample.camera, shrink_to_square(sample.linear, _SIDE)
    if camera.is_sensor:
        colours = rgb_to_chromaticity(small @ to_typical(camera).T)
        colours -= light_to_chromaticity(estimate.light, camera)
        if mixture := estimate.mixture:
            colours -= np.moveaxis(mixture.map.at(level_of(small[..., 1])), 0, -1) @ mixture.steps
    else:
        colours = rgb_to_chromaticity(unrender(small))
    is_clipped = cv2.inRange(sample.linear, np.zeros(3), np.full(3, _CLIPPED)) == 0
    usable = shrink_to_square(is_clipped.astype(np.float32), _SIDE) < 0.1
    usable &= small[..., 1] > _NEARLY_BLACK * np.quantile(small[..., 1], 0.99)
    if estimate.skin:
        usable &= shrink_to_square(estimate.skin.mask.astype(np.float32), _SIDE) == 0
    colours = colours[usable]
    # No colour counts for more than 1% of the frame, or a brown backdrop would be the whites.
    weights = np.exp(-np.square(colours / _NEARLY_WHITE).sum(1) / 2) * by_rarity(colours, _SIDE**2)
    amber, green = (weights @ colours / (weights.sum() + _PIXELS_THAT_SAY_NOTHING)).tolist()
    return amber, green
