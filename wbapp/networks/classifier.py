"""A trained classifier: its network, its clusters, and how it looks at a photo."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from wbapp.colour.camera import Camera
from wbapp.colour.casts import divisor_to_colour, unrender
from wbapp.colour.spaces import Array
from wbapp.errors import WeightsError
from wbapp.networks.backbones import BackboneClassifier
from wbapp.networks.readers import CastReader, LightReader
from wbapp.networks.scorer import ClusterScorer
from wbapp.networks.views import fixed_frames, look_through
from wbapp.networks.weights import load_weights, restore, save_weights
from wbapp.photos.sample import Sample, blank_clipped, shrink_to_square


@dataclass(frozen=True)
class ClassifierConfig:
    network: str = "scorer"
    """`scorer`, `light-reader`, `cast-reader`, `alexnet`, `torchvision/NAME`, or a timm model."""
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
    cast_from: float = 0.3
    cast_by: float = 0.6
    """The probabilities of a cast between which its correction fades in."""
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


def build_network(
    config: ClassifierConfig, centres: Tensor, *, pretrained: bool = False
) -> nn.Module:
    if config.network == "scorer":
        return ClusterScorer(centres, config.width, rendered=config.rendered)
    if config.network == "light-reader":
        return LightReader(centres, config.width, pretrained=pretrained)
    if config.network == "cast-reader":
        return CastReader(centres, config.width, pretrained=pretrained)
    return BackboneClassifier(config.network, centres, pretrained=pretrained)


@dataclass(eq=False)
class Classifier:
    config: ClassifierConfig
    network: nn.Module

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        stored, tensors = load_weights(path, "classifier")
        try:
            config = ClassifierConfig(**stored)
            network = build_network(config, tensors["centres"])
        except (KeyError, TypeError, RuntimeError) as error:
            raise WeightsError(f"{path}: the weights do not match their configuration") from error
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

    @torch.inference_mode()
    def probabilities(self, samples: Sequence[Sample]) -> Array:
        """Return [samples, K], averaged over each sample's views."""
        views = torch.cat([self.views(sample) for sample in samples])
        # On a CPU, small batches stay in the cache.
        batches = views.split(24 if views.device.type == "cpu" else 512)
        each = torch.cat([self.network(batch).softmax(1) for batch in batches])
        return each.view(len(samples), -1, each.shape[1]).mean(1).cpu().double().numpy()
