"""The network that says which part of a photo is sky, skin, wall and so on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.spaces import Array
from wbapp.networks import pyramid
from wbapp.networks.backbones import check_timm_name, standardise
from wbapp.networks.weights import configured_by, load_weights, restore, save_weights
from wbapp.photos.masks import CLASSES


@dataclass(frozen=True)
class SegmenterConfig:
    """The defaults are those of weights that do not say."""

    encoder: str = "mobilenetv3_small_100.lamb_in1k"
    side: int = 160


def _trainable(encoder: str, pretrained: bool) -> nn.Module:
    import segmentation_models_pytorch as smp

    check_timm_name(encoder)
    return smp.FPN(
        f"tu-{encoder}",
        encoder_weights="imagenet" if pretrained else None,
        decoder_pyramid_channels=pyramid.PYRAMID_WIDTH,
        decoder_segmentation_channels=pyramid.BRANCH_WIDTH,
        decoder_dropout=0.05,
        classes=len(CLASSES),
        upsampling=1,
    )


class Segmenter(nn.Module):
    def __init__(
        self, config: SegmenterConfig, *, to_train: bool = True, pretrained: bool = False
    ) -> None:
        super().__init__()
        self.config = config
        if to_train or config.encoder != pyramid.ENCODER:
            self.body = _trainable(config.encoder, pretrained)
        else:
            self.body = pyramid.feature_pyramid(len(CLASSES))

    @classmethod
    def load(cls, path: Path) -> "Segmenter":
        stored, tensors = load_weights(path, "segmenter")
        stored.pop("classes", None)
        with configured_by(path):
            return restore(cls(SegmenterConfig(**stored), to_train=False), tensors, path)

    def save(self, path: Path) -> None:
        save_weights(path, "segmenter", {"classes": CLASSES, **asdict(self.config)}, self)

    def forward(self, encoded: Tensor) -> Tensor:
        """Map sRGB from 0 to 1 to logits at a quarter of its size."""
        return self.body(standardise(encoded).contiguous(memory_format=torch.channels_last))

    @torch.inference_mode()
    def masks(self, photos: Sequence[Array], side: int) -> Array:
        """Return [photos, side, side] class numbers for 8-bit sRGB photos of any size."""
        small = np.stack(
            [cv2.resize(p, (self.config.side,) * 2, interpolation=cv2.INTER_AREA) for p in photos]
        )
        device = next(self.parameters()).device
        encoded = torch.from_numpy(small).to(device).permute(0, 3, 1, 2) / 255
        logits = self(encoded) + self(encoded.flip(3)).flip(3)
        enlarged = functional.interpolate(logits, side, mode="bilinear")
        return enlarged.max(1).indices.byte().cpu().numpy()
