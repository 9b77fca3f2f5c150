"""Finds the skin and the faces in a photo whose light has been estimated, and measures them."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn

from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE, unrender
from wbapp.colour.chromaticity import AXES, light_to_chromaticity, rgb_to_chromaticity, to_typical
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array, linear_to_srgb
from wbapp.estimators.faces import find_faces
from wbapp.networks.catalogue import Weights
from wbapp.networks.device import Device
from wbapp.networks.encoder import Encoder
from wbapp.networks.skin import PeopleNetwork
from wbapp.photos.sample import SAMPLE_SIDE, Sample, shrink_to_square
from wbapp.photos.skin import MASK_SIDE, Face, Patch, Skin

_LIKELY, _SURE = 0.5, 0.75
"""A patch is all that is likely to be skin, and counts if some of it surely is."""
_MOST_PATCHES = 12
_CLIPPED, _TOO_DARK = 0.97, 0.002
_FLOOR, _MOST_AT_THE_FLOOR = 0.015, 0.25
"""Of the strongest channel. By candlelight, skin's blue is still twice that."""
_USUAL_KEY = 0.12
_LEVELS = 65535


class People(NamedTuple):
    skin: Skin | None
    faces: tuple[Face, ...]


class SkinFinder:
    def __init__(self, device: Device, weights: Weights, encoder: Encoder) -> None:
        self._device = device
        self._network = PeopleNetwork(weights.path("skin"), weights.path("faces"), encoder)

    def find(self, samples: Sequence[Sample], lights: Sequence[Light]) -> list[People]:
        found = []
        for sample, light in zip(samples, lights, strict=True):
            linear = shrink_to_square(sample.linear, SAMPLE_SIDE)
            is_clipped = cv2.inRange(linear, np.zeros(3), np.full(3, _CLIPPED)) == 0
            if sample.camera.is_sensor:
                scene = cv2.transform(linear, to_typical(sample.camera))
            else:
                scene = unrender(linear)
            picture = _picture(scene, is_clipped, light, sample)
            of_skin, of_faces = self._chances(picture, with_skin=True)
            faces = find_faces(of_faces, picture, linear[..., 1], lambda x: self._chances(x)[0])
            found.append(People(_measured(of_skin, scene, is_clipped, linear), faces))
        return found

    def _chances(self, picture: Array, *, with_skin: bool = False) -> Array:
        """Map sRGB from 0 to 1 to the probabilities of skin and of faces, at half of its size."""

        @torch.inference_mode()
        def run(network: nn.Module) -> Array:
            device = next(network.parameters()).device
            encoded = torch.from_numpy(picture).to(device).permute(2, 0, 1)[None]
            return network(encoded, with_skin=with_skin)[0].sigmoid().contiguous().cpu().numpy()

        return self._device.run(self._network, run)


@cache
def _rendering() -> Array:
    return linear_to_srgb(TYPICAL_TONE.apply(np.arange(_LEVELS + 1) / _LEVELS)).astype(np.float32)


def _picture(scene: Array, is_clipped: Array, light: Light, sample: Sample) -> Array:
    """Render it balanced, as a typical camera would. A RAW's exposure could be anything."""
    gains = np.exp(-light_to_chromaticity(light, sample.camera) @ AXES)
    gains /= gains[1]
    if sample.camera.is_sensor:
        gains *= _USUAL_KEY / (np.sqrt(scene[::4, ::4, 1].clip(0)).mean() ** 2 + 1e-7)
    balanced = cv2.transform(scene, TYPICAL_MATRIX * gains * _LEVELS)
    if sample.camera.is_sensor:  # Or blown highlights would be magenta.
        balanced[is_clipped] = _LEVELS
    return cv2.LUT(balanced.clip(0, _LEVELS).astype(np.uint16), _rendering())


def _measured(chances: Array, scene: Array, is_clipped: Array, linear: Array) -> Skin | None:
    if chances.max() < _SURE:
        return None
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((chances > _LIKELY).view(np.uint8))
    colours, clipped, stored = (
        shrink_to_square(each.astype(np.float32), MASK_SIDE) for each in (scene, is_clipped, linear)
    )
    levels = stored[..., 1]
    is_at_floor = (stored.min(2) < _FLOOR * stored.max(2)) | (
        colours.min(2) < _FLOOR * colours.max(2)
    )
    usable = (chances > _LIKELY) & (clipped == 0) & (levels > _TOO_DARK * levels.max())
    sure = np.bincount(labels[usable & (chances >= _SURE)], minlength=count)
    largest = sorted(np.flatnonzero(sure), key=lambda label: -boxes[label, cv2.CC_STAT_AREA])
    patches = []
    for label in largest[:_MOST_PATCHES]:
        # The surer half lies away from the edges, where hair and clothes blend in.
        inside = usable & (labels == label)
        inside &= chances >= min(np.median(chances[inside]), _SURE)
        left, top, width, height = (boxes[label, :4] / MASK_SIDE).tolist()
        amber, tint = np.median(rgb_to_chromaticity(colours[inside]), 0).tolist()
        # A channel at its floor is no measurement, though the skin is still there.
        if is_at_floor[inside].mean() > _MOST_AT_THE_FLOOR:
            amber = tint = math.nan
        share = float(boxes[label, cv2.CC_STAT_AREA] / chances.size)
        box = left, top, left + width, top + height
        patches.append(Patch(box, share, (amber, tint), float(np.median(levels[inside]))))
    return Skin.of(np.isin(labels, largest), patches) if patches else None
