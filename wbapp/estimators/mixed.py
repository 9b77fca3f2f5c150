"""Finds out whether a photo's light is mixed and, if so, its lights and where each falls."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from wbapp.colour.casts import unrender
from wbapp.colour.chromaticity import AXES, DEGREE, light_to_chromaticity, to_typical
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.mixture_checks import with_mixture
from wbapp.networks.device import Device
from wbapp.networks.encoder import Encoder
from wbapp.networks.light_mapper import SIDE, LightMapper
from wbapp.photos.sample import Sample, shrink_to_square
from wbapp.rendering.light_map import LightMap, level_of
from wbapp.rendering.mixture import Mixture, shares_between

_CONFIDENT, _CONFIDENT_WITHOUT_A_CAST = 0.8, 0.95
"""A finished photo that looks right may well show its lights on purpose."""
_LEAST_GAP = 4 * DEGREE
"""Lights that are closer look like one."""
_PUREST = 0.04
"""The share of the photo at which a light is taken to be alone."""
_THIRD_LIGHTS_GAP, _THIRD_LIGHTS_SHARE = 3.5 * DEGREE, 0.08
_REACH = 0.022
_SEAMLESS = 2.0


class MixtureFinder:
    def __init__(self, device: Device, weights: Path, encoder: Encoder) -> None:
        self._device, self._network = device, LightMapper.load(weights, encoder)

    def find(self, samples: Sequence[Sample], alone: Sequence[Estimate]) -> list[Estimate]:
        """Return the one-light estimates with their mixtures, whose offsets count from them."""
        fields, chances = self.fields(samples, [each.light for each in alone])
        found = []
        for sample, estimate, field, chance in zip(samples, alone, fields, chances, strict=True):
            needed = _CONFIDENT_WITHOUT_A_CAST if estimate.no_cast > 0.5 else _CONFIDENT
            mixture = _as_lights(field, sample) if sample.is_mixed or chance >= needed else None
            found.append(with_mixture(estimate, mixture, sample) if mixture else estimate)
        return found

    def fields(self, samples: Sequence[Sample], lights: Sequence[Light]) -> tuple[Array, Array]:
        """Return each photo's [side, side, 2] offsets, and the probability that it is mixed."""
        seen = [_seen(sample, light) for sample, light in zip(samples, lights, strict=True)]
        pixels, known = (
            torch.from_numpy(np.stack(each)).float() for each in zip(*seen, strict=True)
        )
        pixels = pixels.permute(0, 3, 1, 2)
        # With its mirror image, so that a mirror changes nothing.
        pixels, known = torch.cat([pixels, pixels.flip(3)]), known.repeat(2, 1)

        @torch.inference_mode()
        def run(network: nn.Module) -> tuple[Array, Array]:
            device = next(network.parameters()).device
            maps, logits = network(*pixels.to(device).split(3, 1), known.to(device))
            plain, mirrored = maps.chunk(2)
            fields = ((plain + mirrored.flip(3)) / 2).permute(0, 2, 3, 1)
            return fields.cpu().numpy(), logits.view(2, -1).mean(0).sigmoid().cpu().numpy()

        return self._device.run(self._network, run)


def _seen(sample: Sample, light: Light) -> tuple[Array, Array]:
    """Return the balanced picture with a plane for clipping, and what is known beside it."""
    camera, chromaticity = sample.camera, light_to_chromaticity(light, sample.camera)
    small = shrink_to_square(sample.linear, SIDE)
    if camera.is_sensor:
        # A sample's clipped pixels are black, which darkens a cell and leaves its colour.
        blank = (sample.linear[..., 1] == 0) | (sample.linear[..., 1] > 0.98)
        clipped = shrink_to_square(blank.astype(np.float32), SIDE) > 0.5
        scene = small @ to_typical(camera).T * ~clipped[..., None]
    else:
        clipped, scene = small.max(2) > 0.95, unrender(small)
    balanced = scene.clip(0) / np.exp(chromaticity @ AXES)
    return np.dstack([balanced, clipped]), np.array([*chromaticity, not camera.is_sensor])


def _as_lights(field: Array, sample: Sample) -> Mixture | None:
    """Describe a free map by lights at its corners, which can be plotted and edited."""
    green = shrink_to_square(sample.linear[..., 1], SIDE)
    weights = green / (green + 0.15 * np.sqrt(green.clip(0)).mean() ** 2 + 1e-9)
    weights = weights.clip(0) + 1e-6
    chromaticities, mass = field.reshape(-1, 2).astype(float), weights.ravel()

    def quantile(values: Array, share: float) -> float:
        return float(np.quantile(values, share, weights=mass, method="inverted_cdf"))

    middle = np.average(chromaticities, 0, mass)
    sideways, along = np.linalg.eigh(np.cov(chromaticities.T, aweights=mass))[1].T
    along = along if along[0] >= 0 else -along  # The cooler light comes first.
    lengths = (chromaticities - middle) @ along
    ends = [middle + along * quantile(lengths, share) for share in (_PUREST, 1 - _PUREST)]
    if np.linalg.norm(ends[1] - ends[0]) < _LEAST_GAP and not sample.is_mixed:
        return None
    aside = (chromaticities - middle) @ sideways
    sides = aside > _THIRD_LIGHTS_GAP, aside < -_THIRD_LIGHTS_GAP
    far = max(sides, key=lambda side: mass @ side)
    if mass @ far > _THIRD_LIGHTS_SHARE * mass.sum():
        ends = [
            np.average(chromaticities[chosen], 0, mass[chosen])
            for chosen in (
                lengths <= quantile(lengths, 0.1),
                lengths >= quantile(lengths, 0.9),
                far,
            )
        ]
    levels = level_of(green)
    shares = shares_between(field, np.array(ends))[0]
    light_map = LightMap.fit(shares, weights, levels, _REACH)
    return Mixture.of(np.array(ends), light_map.joined() if _wraps(sample) else light_map, levels)


def _wraps(sample: Sample) -> bool:
    """In a 360-degree photo, the two edges are as alike as any two columns side by side."""
    roots = np.sqrt(sample.linear.clip(0))
    across_the_seam = np.abs(roots[:, 0] - roots[:, -1]).mean()
    return bool(across_the_seam < _SEAMLESS * np.abs(np.diff(roots, axis=1)).mean())
