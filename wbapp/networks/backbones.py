"""Ordinary image classifiers with a K-way head: the kind of network that Oh and Kim used."""

import torch
from torch import Tensor, nn

from wbapp.errors import UserError, WeightsError, describe
from wbapp.networks.constants import constant

_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_SPREAD = (0.229, 0.224, 0.225)


def alexnet_features(inputs: int) -> nn.Sequential:
    """Return the convolutions of Oh and Kim's Table 1, which give 256 x 6 x 6 values."""
    return nn.Sequential(
        *(nn.Conv2d(inputs, 96, 11, 4), nn.ReLU(), nn.MaxPool2d(3, 2), nn.LocalResponseNorm(5)),
        *(nn.Conv2d(96, 256, 5, 1, 2), nn.ReLU(), nn.MaxPool2d(3, 2), nn.LocalResponseNorm(5)),
        *(nn.Conv2d(256, 384, 3, 1, 1), nn.ReLU()),
        *(nn.Conv2d(384, 384, 3, 1, 1), nn.ReLU()),
        *(nn.Conv2d(384, 256, 3, 1, 1), nn.ReLU()),
        # The table omits AlexNet's last pooling, but the text counts five pooled layers.
        nn.AdaptiveMaxPool2d(6),
        nn.Flatten(),
    )


def standardise(encoded: Tensor) -> Tensor:
    mean, spread = constant([_IMAGENET_MEAN, _IMAGENET_SPREAD], encoded)[..., None, None]
    return (encoded - mean) / spread


def check_timm_name(name: str) -> None:
    """A weights file chooses this name, and timm would fetch one like "hf-hub:owner/model"."""
    import timm  # Seconds to import, and the shipped classifier does without.

    if not isinstance(name, str) or ":" in name or not timm.is_model(name):
        raise WeightsError(f"there is no network named {name!r}")


def timm_model(name: str, outputs: int, pretrained: bool) -> nn.Module:
    import timm

    check_timm_name(name)
    try:
        return timm.create_model(name, pretrained=pretrained, num_classes=outputs, drop_rate=0.2)
    except Exception as error:  # The hub's client raises types of its own.
        raise UserError(f"could not get ImageNet weights for {name}: {describe(error)}") from error


def _torchvision_model(name: str, outputs: int, pretrained: bool) -> nn.Module:
    from torchvision import models

    if name not in models.list_models(models):
        raise WeightsError(f"torchvision has no network named {name!r}")
    try:
        model = models.get_model(name, weights="DEFAULT" if pretrained else None)
    except OSError as error:
        raise UserError(f"could not get ImageNet weights for {name}: {describe(error)}") from error
    heads = [(n, m) for n, m in model.named_modules() if isinstance(m, nn.Linear)]
    if not heads:
        raise UserError(f"{name} has no linear layer to replace; choose another network")
    dotted, head = heads[-1]
    parent, _, child = dotted.rpartition(".")
    setattr(model.get_submodule(parent), child, nn.Linear(head.in_features, outputs))
    return model


class BackboneClassifier(nn.Module):
    def __init__(self, name: str, centres: Tensor, *, pretrained: bool) -> None:
        super().__init__()
        self.register_buffer("centres", centres)
        if name == "alexnet":
            self.body: nn.Module = nn.Sequential(
                alexnet_features(3),
                *(nn.Linear(256 * 36, 4096), nn.ReLU(), nn.Dropout()),
                *(nn.Linear(4096, 4096), nn.ReLU(), nn.Dropout()),
                nn.Linear(4096, len(centres)),
            )
        elif name.startswith("torchvision/"):
            self.body = _torchvision_model(name.partition("/")[2], len(centres), pretrained)
        else:
            self.body = timm_model(name, len(centres), pretrained)

    def forward(self, linear: Tensor) -> Tensor:
        # ImageNet weights expect well exposed, gamma-encoded pictures.
        exposed = linear * 0.2 / linear.mean((1, 2, 3), keepdim=True).clamp(min=1e-9)
        picture = standardise(exposed ** (1 / 2.2))
        return self.body(picture.contiguous(memory_format=torch.channels_last))
