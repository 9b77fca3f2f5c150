"""A trained classifier: its network, its clusters, and how it looks at a photo."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from wbapp.colour.camera import Camera
from wbapp.colour.casts import divisor_to_colour, unrender
from wbapp.colour.spaces import Array
from wbapp.networks.backbones import BackboneClassifier
from wbapp.networks.readers import RENDERING_READER, CastReader, LightReader, RenderingReader
from wbapp.networks.scorer import ClusterScorer
from wbapp.networks.views import fixed_frames, look_through
from wbapp.networks.weights import configured_by, load_weights, restore, save_weights
from wbapp.photos.sample import Sample, blank_clipped, shrink_to_square


@dataclass(frozen=True)
class ClassifierConfig:
    network: str = "scorer"
    """`scorer`, one of the readers, `alexnet`, `torchvision/NAME`, or a timm model."""
    width: int = 16
    view_side: int = 64
    views: int = 6
    """How many crops of a photo are averaged."""
    smallest_view: float = 0.85
    largest_turn: float = 0.0
    sharpness: float = 2.0
    """Views are sampled from a copy so many times their side: 2 is as sharp as a thumbnail."""
    divide_by_daylight: bool = True
    """Work relative to each camera's D65 response, which lays all cameras' lights on one curve."""
    uncertainty_scale: float = 1.0
    """From the spread of the probabilities to the angle that holds nine true lights in ten."""
    uncertainty_floor: float = 0.0
    """Degrees that no probabilities show: each new camera differs a little from its matrix."""
    known_cameras: list[list[float]] = field(default_factory=list)
    """For each calibrated camera: its stated D65 response, then the one its lights show."""
    rendered: bool = False
    """Trained for JPEGs and their kin, so that its clusters are casts."""
    restraint: float | None = None
    """What the odds of the first cluster, "nothing is wrong", are multiplied by."""
    mild_odds: float = 1.0
    """The same, for the mildest casts."""
    confidence: float = 1.0
    """Before either, the probabilities are raised to this power."""
    cast_from: float = 0.3
    cast_by: float = 0.6
    """Without `restraint`: the probabilities of a cast between which its correction fades in."""
    seen: list[int] = field(default_factory=list)
    """Checksums of the labelled training images, so that none is ever scored."""

    def reference(self, camera: Camera) -> Array:
        """Return the camera RGB that the network sees as (1, 1, 1)."""
        if not self.divide_by_daylight:
            return np.ones(3)
        for known in self.known_cameras:
            if np.allclose(known[:3], camera.daylight, rtol=2e-3):
                return np.array(known[3:])
        return camera.daylight


class Answers(NamedTuple):
    """What a `RenderingReader` makes of each sample."""

    probabilities: Array
    toning: Array
    features: Array


def build_network(
    config: ClassifierConfig, centres: Tensor, *, pretrained: bool = False
) -> nn.Module:
    if config.network == "scorer":
        return ClusterScorer(centres, config.width, rendered=config.rendered)
    if config.network == "light-reader":
        return LightReader(centres, config.width, pretrained=pretrained)
    if config.network == "cast-reader":
        return CastReader(centres, config.width, pretrained=pretrained)
    if config.network == RENDERING_READER:
        return RenderingReader(centres, config.width)
    return BackboneClassifier(config.network, centres, pretrained=pretrained)


@dataclass(eq=False)
class Classifier:
    config: ClassifierConfig
    network: nn.Module

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        stored, tensors = load_weights(path, "classifier")
        with configured_by(path):
            config = ClassifierConfig(**stored)
            network = build_network(config, tensors["centres"])
        return cls(config, restore(network, tensors, path))

    def save(self, path: Path) -> None:
        save_weights(path, "classifier", asdict(self.config), self.network)

    def centres(self, camera: Camera) -> Array:
        """Return the [K, 3] cluster centres in this camera's RGB."""
        centres = self.network.get_buffer("centres").cpu().numpy()
        if self.config.rendered:
            return divisor_to_colour(centres)
        return centres * self.config.reference(camera)

    def views(self, sample: Sample) -> Tensor:
        """Return the [views, 3, side, side] crops that the network is shown."""
        config = self.config
        pixels = unrender(sample.linear) if config.rendered else blank_clipped(sample.linear)
        side = round(config.view_side * config.sharpness)
        if len(pixels) > side:
            pixels = shrink_to_square(pixels, side)
        relative = pixels / config.reference(sample.camera).astype(np.float32)
        device = self.network.get_buffer("centres").device
        image = torch.from_numpy(relative).to(device).permute(2, 0, 1).clamp(min=0)
        frames = fixed_frames(config.views, config.smallest_view, config.largest_turn)
        return look_through(image.expand(len(frames), -1, -1, -1), frames, config.view_side)

    def _batches(self, samples: Sequence[Sample]) -> Sequence[Tensor]:
        views = torch.cat([self.views(sample) for sample in samples])
        # On a CPU, small batches stay in the cache.
        return views.split(24 if views.device.type == "cpu" else 512)

    @torch.inference_mode()
    def probabilities(self, samples: Sequence[Sample]) -> Array:
        """Return [samples, K], averaged over each sample's views."""
        each = [self.network(batch).softmax(1) for batch in self._batches(samples)]
        return _mean_of_views(each, len(samples))

    @torch.inference_mode()
    def read(self, samples: Sequence[Sample]) -> Answers:
        assert isinstance(self.network, RenderingReader)
        logits, toning, features = zip(*map(self.network.read, self._batches(samples)), strict=True)
        parts = [each.softmax(1) for each in logits], toning, features
        return Answers(*(_mean_of_views(part, len(samples)) for part in parts))

    @torch.inference_mode()
    def trims(self, features: Array, divisors: Array) -> Array:
        """Return [samples, 3, 3]. It is too little work to be worth a GPU."""
        assert isinstance(self.network, RenderingReader)
        centres = self.network.get_buffer("centres")
        given = (torch.from_numpy(each).to(centres) for each in (features, divisors))
        return self.network.trim(*given).cpu().double().numpy()


def _mean_of_views(batches: Sequence[Tensor], samples: int) -> Array:
    return torch.cat(tuple(batches)).unflatten(0, (samples, -1)).mean(1).cpu().double().numpy()
