"""The classifiers' core: it scores each cluster by the colours that lie around it.

A small CNN decides which pixels and edges to trust. Their colours are counted in log-chroma
histograms centred on the image's mean, so all that is learned under one light holds under any
other. A second CNN reads the histograms, and its features at each cluster's position, with the
cluster's absolute colour as a prior, give that cluster's logit.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.networks.histograms import BINS, histograms, log_rgb_to_chroma

_PIXEL_MAPS = 4
_EDGE_MAPS = 2
_FIXED_HISTOGRAMS = 4
_FLOOR = 2e-3  # Of the mean brightness. Below it, a logarithm shows only noise.


class Hints(NamedTuple):
    """What another network saw: at an eighth of the picture's size, and in the whole of it.

    Each has four times the scorer's width in features.
    """

    local: Tensor
    summary: Tensor


def convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.body = convolution(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


def _enlarge(features: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(features, like.shape[2:], mode="nearest")


class SceneReader(nn.Module):
    """Looks at the picture: gives a trust map for each learned histogram, and a summary."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        maps = _PIXEL_MAPS + _EDGE_MAPS
        middle, coarse = 2 * width, 4 * width
        self.fine = convolution(inputs, width, 2)
        self.middle = nn.Sequential(convolution(width, middle, 2), _Residual(middle))
        self.coarse = nn.Sequential(convolution(middle, coarse, 2), _Residual(coarse))
        self.coarse_to_middle = nn.Conv2d(coarse, middle, 1)
        self.middle_to_fine = nn.Conv2d(middle, width, 1)
        self.trust = nn.Conv2d(width, maps, 1)
        self.own_pixel = nn.Parameter(torch.zeros(maps, inputs))
        self.summary = nn.Sequential(nn.Dropout(0.3), nn.Linear(coarse, coarse))

    def forward(self, picture: Tensor, hints: Hints | None) -> tuple[Tensor, Tensor]:
        fine = self.fine(picture.contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine)
        coarse = self.coarse[0](middle)
        coarse = self.coarse[1](coarse + hints.local if hints else coarse)
        middle = (middle + _enlarge(self.coarse_to_middle(coarse), middle)).relu()
        fine = (fine + _enlarge(self.middle_to_fine(middle), fine)).relu()
        logits = _enlarge(self.trust(fine).contiguous(), picture).flatten(2)
        logits = logits + self.own_pixel @ picture.flatten(2)
        return (2 * logits).sigmoid().square(), self.summary(coarse.mean((2, 3)))


class ClusterScorer(nn.Module):
    centres: Tensor

    def __init__(self, centres: Tensor, width: int, *, rendered: bool = False) -> None:
        super().__init__()
        self.rendered = rendered
        self.register_buffer("centres", centres)
        middle, top, hidden = 2 * width, 3 * width, 4 * width
        self.scene = SceneReader(9 if rendered else 5, width)
        self.levels = nn.ModuleList(
            [
                convolution(_FIXED_HISTOGRAMS + _PIXEL_MAPS + _EDGE_MAPS, width),
                nn.Sequential(convolution(width, middle, 2), _Residual(middle)),
                nn.Sequential(convolution(middle, top, 2), _Residual(top), _Residual(top, 2)),
            ]
        )
        self.evidence = nn.Linear(width + middle + top + 3, hidden)
        self.overview = nn.Linear(top, hidden)
        self.prior = nn.Sequential(nn.Linear(2, hidden), nn.GELU(), nn.Linear(hidden, hidden))
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, 1)
        )
        self.bias = nn.Parameter(torch.zeros(len(centres)))

    def forward(self, linear: Tensor, hints: Hints | None = None) -> Tensor:
        """Map [batch, 3, height, width] linear RGB, zero where blank, to [batch, K] logits."""
        return self.read(linear, hints)[0]

    def read(self, linear: Tensor, hints: Hints | None) -> tuple[Tensor, Tensor]:
        """Return the logits, and four times its width in features of the whole picture."""
        features, middle, summary = self._describe(linear, hints)
        summary = summary + hints.summary if hints else summary
        clusters = log_rgb_to_chroma(self.centres.log().T[None])
        offsets = (clusters - middle).transpose(1, 2)
        sampled = [offsets / 8, offsets.norm(dim=2, keepdim=True) / 8]
        features = features.contiguous(memory_format=torch.channels_last)
        for depth, level in enumerate(self.levels):
            features = level(features)
            # A strided layer's first cell sits on the first bin, not between the first two.
            grid = (offsets + (BINS - 1) / 2 + 2**depth / 2) * (2 / BINS) - 1
            at_clusters = functional.grid_sample(features, grid[:, None], align_corners=False)
            sampled.append(at_clusters[:, :, 0].transpose(1, 2))
        context = summary + self.overview(features.mean((2, 3)))
        prior = self.prior(clusters.transpose(1, 2) / 3)
        hidden = self.evidence(torch.cat(sampled, 2)) + context[:, None] + prior
        return 2 * self.score(hidden)[..., 0] + self.bias, context

    def _describe(self, linear: Tensor, hints: Hints | None) -> tuple[Tensor, Tensor, Tensor]:
        """Return the histograms, the chroma at their middle, and the scene's summary."""
        valid = (linear.amax(1, keepdim=True) > 0).float()
        count = valid.sum((2, 3), keepdim=True).clamp(min=1)
        # Dividing by a soft grey world removes exposure and most of the cast.
        grey = (linear.sqrt().sum((2, 3), keepdim=True) / count).square()
        grey = torch.maximum(grey, grey.amax(1, keepdim=True) * 1e-3 + 1e-12)
        balanced = linear / grey
        log_rgb = (balanced + _FLOOR).log()
        brightness = balanced.mean(1, keepdim=True)

        edges, edge_valid = _local_differences(balanced, valid)
        edge_size = edges.mean(1, keepdim=True)
        edge_valid = edge_valid * edge_size / (edge_size + 0.02)
        log_brightness = log_rgb.mean(1, keepdim=True)
        contrast = edge_size / (edge_size + brightness + _FLOOR)
        picture = torch.cat([2 * (log_rgb - log_brightness), log_brightness / 2, 3 * contrast], 1)
        if self.rendered:
            # Unlike a RAW's, a finished photo's own colours and exposure say if it is right.
            as_seen = (linear + 0.005).log()
            own_colours = 2 * (as_seen - as_seen.mean(1, keepdim=True))
            picture = torch.cat([picture, own_colours, 3 * linear.amax(1, keepdim=True) - 1], 1)
        trust, summary = self.scene(picture * valid, hints)

        brightness, edge_size = brightness.flatten(2), edge_size.flatten(2)
        valid = valid.flatten(2) * brightness / (brightness + 0.02)
        edge_valid = edge_valid.flatten(2)
        pixel_chroma = log_rgb_to_chroma(log_rgb.flatten(2))
        edge_chroma = log_rgb_to_chroma((edges + _FLOOR).log().flatten(2))
        pixel_trust, edge_trust = trust.split([_PIXEL_MAPS, _EDGE_MAPS], 1)
        stack = [
            histograms(pixel_chroma, torch.cat([valid, valid * brightness.square()], 1)),
            histograms(edge_chroma, torch.cat([edge_valid, edge_valid * edge_size], 1)),
            histograms(pixel_chroma, pixel_trust * (valid * brightness.sqrt())),
            histograms(edge_chroma, edge_trust * (edge_valid * edge_size.sqrt())),
        ]
        return torch.cat(stack, 1), log_rgb_to_chroma(grey.log().flatten(2)), summary


def _local_differences(linear: Tensor, valid: Tensor) -> tuple[Tensor, Tensor]:
    """Return each pixel's mean absolute difference from its four neighbours, blanks left out."""
    across = linear.diff(dim=3).abs() * (valid[..., 1:] * valid[..., :-1])
    down = linear.diff(dim=2).abs() * (valid[..., 1:, :] * valid[..., :-1, :])
    total = torch.zeros_like(linear)
    total[..., 1:] += across
    total[..., :-1] += across
    total[..., 1:, :] += down
    total[..., :-1, :] += down
    return total / 4, valid
