"""The cluster scorer, told by an encoder what it is looking at."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.chromaticity import AXES
from wbapp.networks.constants import constant
from wbapp.networks.encoder import LOCAL_FEATURES, SUMMARY_FEATURES, Encoder, encoder_view
from wbapp.networks.precision import half_precision
from wbapp.networks.scorer import ClusterScorer, Hints

RENDERING_READER = "rendering-reader"
_USUAL_LEVEL = 0.22


def without_fine_colour(linear: Tensor) -> Tensor:
    """Keep the detail of brightness alone.

    Compression leaves fine edges grey, and a cast then colours them. A network that may look at
    them learns to take any sharp photo's coloured edges for a cast.
    """
    roots = linear.sqrt()
    brightness = roots.mean(1, keepdim=True)
    coarse = functional.avg_pool2d(roots - brightness, 4, 2, 1, count_include_pad=False)
    colour = functional.interpolate(coarse, linear.shape[2:], mode="bilinear")
    return (brightness + colour).clamp(min=0).square() * (brightness > 0)


class _InformedScorer(nn.Module):
    def __init__(self, centres: Tensor, width: int, *, rendered: bool, pretrained: bool) -> None:
        super().__init__()
        self.register_buffer("centres", centres.clone())
        self.scorer = ClusterScorer(centres, width, rendered=rendered)
        self.encoder = Encoder(pretrained=pretrained)
        self.local = nn.Sequential(
            nn.BatchNorm2d(LOCAL_FEATURES), nn.Conv2d(LOCAL_FEATURES, 4 * width, 1)
        )
        self.summary = nn.Sequential(
            nn.LayerNorm(SUMMARY_FEATURES), nn.Dropout(0.4), nn.Linear(SUMMARY_FEATURES, 4 * width)
        )

    def _hints(self, linear: Tensor) -> Hints:
        picture = encoder_view(linear)
        with half_precision(picture.device.type, wanted=self.training, on_cpu=True):
            local, summary = self.encoder(picture)
        return Hints(self.local(local.float()), self.summary(summary.float()))


class CastReader(_InformedScorer):
    """The network of rendered photos in weights of format 1. It gives the cast alone."""

    def __init__(self, centres: Tensor, width: int, *, pretrained: bool = False) -> None:
        super().__init__(centres, width, rendered=True, pretrained=pretrained)

    def forward(self, linear: Tensor) -> Tensor:
        """Map [batch, 3, side, side] of unrendered RGB to [batch, K] logits."""
        linear = without_fine_colour(linear)
        return self.scorer(linear, self._hints(linear))


class Reading(NamedTuple):
    logits: Tensor
    """For each cluster. The first is exactly neutral, and says that the photo is right."""
    toning: Tensor
    """The logit of its being a toned black-and-white print."""
    features: Tensor
    """What `trim` goes by."""


class RenderingReader(_InformedScorer):
    """Says what cast a finished photo has, and how the photo was rendered."""

    def __init__(self, centres: Tensor, width: int) -> None:
        super().__init__(centres, width, rendered=True, pretrained=False)
        features = 4 * width
        self.kinds = nn.Sequential(nn.GELU(), nn.Linear(features, 64), nn.GELU(), nn.Linear(64, 2))
        self.seen_for_trim = nn.Sequential(nn.GELU(), nn.Linear(features, 64))
        self.cast_for_trim = nn.Linear(2, 64)
        self.trims = nn.Sequential(nn.GELU(), nn.Linear(64, 64), nn.GELU(), nn.Linear(64, 7))

    def forward(self, linear: Tensor) -> Tensor:
        """Map [batch, 3, side, side] of unrendered RGB to [batch, K] logits."""
        return self.read(linear).logits

    def read(self, linear: Tensor) -> Reading:
        linear = without_fine_colour(linear)
        logits, features = self.scorer.read(linear, self._hints(linear))
        is_right, toning = self.kinds(features).unbind(1)
        logits = torch.cat([logits[:, :1] + is_right[:, None], logits[:, 1:]], 1)
        return Reading(logits, toning, features)

    def trim(self, features: Tensor, divisors: Tensor) -> Tensor:
        """Return the [batch, 3, 3] matrix that should follow the removal of each cast."""
        cast = divisors.log() @ constant(AXES.T, divisors)
        values = self.trims(self.seen_for_trim(features) + self.cast_for_trim(3 * cast))
        values = 0.2 * values * cast.norm(dim=1, keepdim=True)  # No cast needs no trim.
        identity = constant(np.eye(3), values)
        # What a channel takes from the two others it gives up of its own, so grey stays grey.
        mixing = sum(
            values[:, 3 * index : 3 * index + 3, None] * (identity.roll(index + 1, 1) - identity)
            for index in range(2)
        )
        return (identity + mixing) * values[:, 6, None, None].exp()


class LightReader(_InformedScorer):
    def __init__(self, centres: Tensor, width: int, *, pretrained: bool = False) -> None:
        super().__init__(centres, width, rendered=False, pretrained=False)
        if pretrained:
            self.encoder.take_shipped_weights()

    def forward(self, linear: Tensor) -> Tensor:
        """Map [batch, 3, side, side] of camera RGB, at any exposure, to [batch, K] logits."""
        # Roughly balanced and exposed, so that a scene looks the same to it under any light.
        grey = linear.square().mean((2, 3), keepdim=True).sqrt() + 1e-9
        return self.scorer(linear, self._hints(linear / grey * _USUAL_LEVEL))
