"""The network that finds skin, or faces: a small decoder on the shared, frozen encoder."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.networks.encoder import LOCAL_FEATURES, SUMMARY_FEATURES, Encoder
from wbapp.networks.precision import half_precision
from wbapp.networks.scorer import convolution
from wbapp.networks.weights import load_weights, restore, save_weights

_ENCODED = 32, 32, 64, LOCAL_FEATURES, SUMMARY_FEATURES
"""The encoder's channels at a half of the picture's size, a quarter, and so on."""
_WIDTHS = 8, 24, 40, 64, 64


class _Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(
            nn.Sequential(nn.Conv2d(given, width, 1, bias=False), nn.BatchNorm2d(width))
            for given, width in zip(_ENCODED, _WIDTHS, strict=True)
        )
        self.mix = nn.ModuleList(
            nn.Sequential(convolution(width, width), nn.Conv2d(width, finer, 1))
            for finer, width in pairwise(_WIDTHS)
        )
        self.last = nn.Conv2d(_WIDTHS[0], 1, 1)

    def forward(self, pyramid: list[Tensor]) -> Tensor:
        features = self.lateral[-1](pyramid[-1])
        for level in reversed(range(len(self.mix))):
            coarse = self.mix[level](features.relu())
            features = self.lateral[level](pyramid[level])
            features = features + functional.interpolate(coarse, scale_factor=2, mode="bilinear")
        return self.last(features.relu())


class SkinNetwork(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder, self.decoder, self.kind = encoder, _Decoder(), "skin"

    @classmethod
    def load(cls, path: Path, encoder: Encoder, kind: str = "skin") -> "SkinNetwork":
        network = cls(encoder)
        restore(network.decoder, load_weights(path, kind)[1], path)
        return network.eval()

    def save(self, path: Path) -> None:
        save_weights(path, self.kind, {}, self.decoder)

    def forward(self, encoded: Tensor) -> Tensor:
        """Map sRGB from 0 to 1, whose sides divide by 32, to logits at half of its size."""
        with half_precision(encoded.device.type, wanted=self.training, on_cpu=True):
            pyramid = self.encoder.pyramid(encoded)
        return self.decoder([each.float() for each in pyramid])


class PeopleNetwork(nn.Module):
    """Both decoders on one run of the encoder."""

    def __init__(self, skin: Path, faces: Path, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.skin = SkinNetwork.load(skin, encoder).decoder
        self.faces = SkinNetwork.load(faces, encoder, "faces").decoder
        self.eval()

    def forward(self, encoded: Tensor, *, with_skin: bool) -> Tensor:
        """Return logits whose last channel is for faces."""
        pyramid = self.encoder.pyramid(encoded)
        decoders = (self.skin, self.faces) if with_skin else (self.faces,)
        return torch.cat([decoder(pyramid) for decoder in decoders], 1)
