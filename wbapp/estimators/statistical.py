"""The classic methods, which need no training. Each maps linear RGB to a light."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wbapp.colour.casts import unrender
from wbapp.colour.lights import unit
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.photos.sample import Sample, blank_clipped


def _usable(linear: Array, margin: int = 0) -> Array:
    """Return where no blank lies within `margin` pixels, since a blank's border is no real edge."""
    valid = (linear.max(2) > 0).astype(np.uint8)
    return cv2.erode(valid, np.ones((2 * margin + 1,) * 2, np.uint8)).astype(bool)


def minkowski(linear: Array, order: int = 0, norm: float = 1, blur: float = 0) -> Array:
    """The grey-edge framework (van de Weijer et al., 2007), of which five more are cases."""
    values = cv2.GaussianBlur(linear, (0, 0), blur) if blur else linear

    def squared_derivative(across: int, down: int) -> Array:
        return cv2.Sobel(values, -1, across, down) ** 2

    if order == 1:
        values = np.sqrt(squared_derivative(1, 0) + squared_derivative(0, 1))
    elif order == 2:
        pure = squared_derivative(2, 0) + squared_derivative(0, 2)
        values = np.sqrt(pure + 2 * squared_derivative(1, 1))
    pixels = values[_usable(linear, int(2 * blur) + bool(order))].astype(float)
    if norm == np.inf:
        return pixels.max(0, initial=0)
    return (pixels**norm).sum(0) ** (1 / norm)


def bright_and_dark(linear: Array) -> Array:
    """Cheng et al. (2014): the main axis of the 3.5% brightest and darkest pixels."""
    pixels = linear[_usable(linear)].astype(float)
    order, count = np.argsort(pixels @ pixels.sum(0)), int(0.035 * len(pixels)) + 1
    chosen = pixels[np.concatenate([order[:count], order[-count:]])]
    return np.abs(np.linalg.eigh(chosen.T @ chosen)[1][:, -1])


def grey_pixels(linear: Array) -> Array:
    """Yang et al. (2015): a grey surface has the same local contrast in each channel's log."""
    log_rgb = np.log(linear + 1e-3 * linear.mean())
    variance = cv2.blur(log_rgb**2, (3, 3)) - cv2.blur(log_rgb, (3, 3)) ** 2
    contrast = np.sqrt(np.maximum(variance, 0))
    unlike = contrast.std(2) / (contrast.mean(2) + 1e-6) / (linear.mean(2) + 1e-6)
    usable = _usable(linear, 1) & (contrast.min(2) > 5e-3)
    ranked = np.argsort(cv2.blur(np.minimum(unlike, np.median(unlike)), (3, 3))[usable])
    return unit(linear[usable][ranked[: len(ranked) // 100 + 1]]).sum(0)


@dataclass(frozen=True)
class Statistical:
    light_of: Callable[[Array], Array]

    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        return [self._estimate(sample) for sample in samples]

    def _estimate(self, sample: Sample) -> Estimate:
        # These methods assume that a light scales all levels alike, as it does before toning.
        linear = blank_clipped(sample.linear)
        light = self.light_of(linear if sample.camera.is_sensor else unrender(linear))
        if not light.max() > 1e-6 * sample.linear.max():
            return Estimate(sample.before, note="This method finds nothing to go on")
        return Estimate(sample.camera.light.from_divisor(light + 1e-9))


class AsShot:
    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        return [Estimate(sample.before) for sample in samples]


class FromChart:
    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        found = []
        for sample in samples:
            rough = sample.camera.light(minkowski(blank_clipped(sample.linear), norm=6) + 1e-9)
            if sample.chart:
                found.append(
                    Estimate(sample.chart.light, outline=sample.chart.outline, rough=rough)
                )
            else:
                note = "No chart was found in it or its scene, so it is left unchanged"
                found.append(Estimate(sample.before, note=note, rough=rough))
        return found
