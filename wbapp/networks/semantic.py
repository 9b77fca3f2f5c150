"""Afifi's semantic white balance: a photo and its mask in; r, g, b and gamma out."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from wbapp.errors import WeightsError
from wbapp.networks.backbones import alexnet_features, standardise
from wbapp.networks.scorer import convolution
from wbapp.networks.weights import configured_by, load_weights, restore, save_weights
from wbapp.photos.masks import CLASSES


@dataclass(frozen=True)
class SemanticConfig:
    network: str = "compact"
    """`compact`, or `alexnet` for the paper's."""
    side: int = 64
    use_mask: bool = True


def correct(encoded: Tensor, parameters: Tensor) -> Tensor:
    """The paper's correction, on sRGB values as stored: (I / (r, g, b)) ^ (1 / gamma)."""
    values = parameters.clamp(min=0.05)[..., None, None]
    return (encoded / values[:, :3]).clamp(1e-5, 1) ** (1 / values[:, 3:])


class _AlexNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = alexnet_features(4)
        nn.init.constant_(self.features.get_parameter("0.weight").data[:, 3], 1 / 11)
        self.head = nn.Sequential(
            *(nn.Linear(256 * 36, 4096), nn.ReLU(), nn.Dropout()),
            *(nn.Linear(4096, 2048), nn.ReLU(), nn.Dropout()),
            *(nn.Linear(2048, 1024), nn.ReLU(), nn.Dropout()),
            nn.Linear(1024, 4),
        )

    def forward(self, encoded: Tensor, mask: Tensor) -> Tensor:
        planes = torch.cat([standardise(encoded), mask[:, None] / len(CLASSES)], 1)
        return 1 + self.head(self.features(planes)).float()


class _Compact(nn.Module):
    """A small CNN over photo and mask, beside the mean colour of each class."""

    def __init__(self) -> None:
        super().__init__()
        self.class_planes = nn.Embedding(len(CLASSES), 5)
        self.features = nn.Sequential(
            convolution(11, 24, 2), convolution(24, 48, 2), convolution(48, 48),
            convolution(48, 96, 2), convolution(96, 96),
        )  # fmt: skip
        self.head = nn.Sequential(
            *(nn.Linear(96 + 6 + 7 * len(CLASSES), 192), nn.GELU()),
            *(nn.Linear(192, 128), nn.GELU(), nn.Linear(128, 4)),
        )

    def forward(self, encoded: Tensor, mask: Tensor) -> Tensor:
        log_rgb = (encoded + 0.03).log()
        colours = torch.cat([4 * encoded - 2, 4 * (log_rgb - log_rgb.mean(1, keepdim=True))], 1)
        planes = torch.cat([colours, self.class_planes(mask).permute(0, 3, 1, 2)], 1)
        features = self.features(planes.contiguous(memory_format=torch.channels_last))
        members = (
            mask.flatten(1)[..., None] == torch.arange(len(CLASSES), device=mask.device)
        ).float()
        areas = members.sum(1, keepdim=True)
        means = colours.flatten(2) @ members / (areas + 20)
        extremes = torch.cat([encoded.amax((2, 3)) * 4 - 3, encoded.amin((2, 3)) * 4], 1)
        shares = (areas[:, 0] / members.shape[1]).sqrt()
        summary = torch.cat([features.mean((2, 3)), extremes, means.flatten(1), shares], 1)
        return (0.2 * self.head(summary)).exp()


class SemanticModel(nn.Module):
    def __init__(self, config: SemanticConfig) -> None:
        super().__init__()
        if config.network not in ("compact", "alexnet"):
            raise WeightsError(f"there is no network {config.network!r}; choose compact or alexnet")
        self.config = config
        self.body = _Compact() if config.network == "compact" else _AlexNet()

    @classmethod
    def load(cls, path: Path) -> "SemanticModel":
        stored, tensors = load_weights(path, "semantic model")
        with configured_by(path):
            return restore(cls(SemanticConfig(**stored)), tensors, path)

    def save(self, path: Path) -> None:
        save_weights(path, "semantic model", asdict(self.config), self)

    def forward(self, encoded: Tensor, mask: Tensor) -> Tensor:
        """Map [batch, 3, side, side] sRGB and [batch, side, side] classes to [batch, 4]."""
        return self.body(encoded, mask.long() * self.config.use_mask)
