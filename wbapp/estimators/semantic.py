"""Afifi's method: the segmenter makes a mask, and the semantic model reads photo and mask."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
import torch

from wbapp.colour.casts import MID_GREY, TYPICAL_TONE, Cast
from wbapp.colour.lights import CameraLight, Light
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import Array, linear_to_srgb, srgb_to_linear
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.statistical import minkowski
from wbapp.networks.catalogue import Weights
from wbapp.networks.device import Device
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.semantic import SemanticModel
from wbapp.photos.photo import raw_photo
from wbapp.photos.sample import SAMPLE_SIDE, Sample, blank_clipped
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

_FINEST_MASK = 512


class SemanticEstimator:
    def __init__(self, device: Device, weights: Weights) -> None:
        self._device, self._segmenter_path = device, weights.path("segmenter")
        self._model = SemanticModel.load(weights.path("semantic"))

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter.load(self._segmenter_path)

    def mask(self, sample: Sample, size: tuple[int, int]) -> Array:
        """Return the class of each pixel, for a photo of this width and height."""
        picture = _picture(sample, _first_balance(sample))
        square = self._device.run(self._segmenter, lambda n: n.masks([picture], _FINEST_MASK))[0]
        return cv2.resize(square, size, interpolation=cv2.INTER_NEAREST_EXACT)

    def estimate(self, samples: Sequence[Sample]) -> list[Estimate]:
        balances = [_first_balance(sample) for sample in samples]
        pictures = [_picture(*pair) for pair in zip(samples, balances, strict=True)]
        masks = [sample.mask for sample in samples]
        if missing := [p for p, mask in zip(pictures, masks, strict=True) if mask is None]:
            made = iter(self._device.run(self._segmenter, lambda n: n.masks(missing, SAMPLE_SIDE)))
        complete = [next(made) if mask is None else mask for mask in masks]
        found = self._device.run(self._model, lambda model: _predict(model, pictures, complete))
        return [
            Estimate(_light(sample, balance, values[:3]), gamma=float(values[3]), mask=mask)
            for sample, balance, values, mask in zip(
                samples, balances, found, complete, strict=True
            )
        ]


def _first_balance(sample: Sample) -> Light:
    """A RAW is shown roughly balanced, since the model knows casts of up to 30% only."""
    if not sample.camera.is_sensor:
        return sample.before
    rough = minkowski(blank_clipped(sample.linear), norm=6) + 1e-9
    return CameraLight(np.sqrt(rough * (sample.as_shot or rough)))


def _picture(sample: Sample, balance: Light) -> Array:
    if not sample.camera.is_sensor:
        return (linear_to_srgb(np.clip(sample.linear, 0, 1)) * 255 + 0.5).astype(np.uint8)
    return render(raw_photo(sample), Edit(balance), named_space("srgb"))


@torch.inference_mode()
def _predict(model: SemanticModel, pictures: list[Array], masks: list[Array]) -> Array:
    size, device = (model.config.side,) * 2, next(model.parameters()).device
    small = np.stack([cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in pictures])
    classes = np.stack([cv2.resize(m, size, interpolation=cv2.INTER_NEAREST_EXACT) for m in masks])
    encoded = torch.from_numpy(small).to(device).permute(0, 3, 1, 2) / 255
    return model(encoded, torch.from_numpy(classes).to(device)).clamp(0.2, 5).cpu().numpy()


def _light(sample: Sample, balance: Light, gains: Array) -> Light:
    """Return the colour that the paper's division turns to mid-grey, in the photo's own RGB."""
    colour = srgb_to_linear(linear_to_srgb(np.array(MID_GREY)) * gains / gains[1])
    if not sample.camera.is_sensor:
        return Cast(colour)
    scene = TYPICAL_TONE.undo(np.minimum(colour, 1))
    return CameraLight(np.linalg.solve(sample.camera.balanced_to_srgb, scene) * balance)
