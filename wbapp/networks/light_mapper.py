"""The network for mixed light: whether there are several lights, and the light at each pixel.

It sees a photo in a typical camera's RGB, already divided by its one-light estimate, so one
network serves RAW and rendered photos. Its map is what is left to divide out, as chromaticities.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from wbapp.colour.chromaticity import AXES
from wbapp.networks.constants import constant
from wbapp.networks.encoder import LOCAL_FEATURES, SUMMARY_FEATURES, Encoder, encoder_view
from wbapp.networks.weights import load_weights, restore, save_weights

SIDE = 48
_WIDTHS = 16, 32, 48, 64
_HIDDEN = 96


def brightness_key(linear: Tensor) -> Tensor:
    return linear.detach().mean(1, keepdim=True).sqrt().mean((2, 3), keepdim=True).square() + 1e-7


def log_chroma(linear: Tensor) -> Tensor:
    """Map [batch, 3, ...] to [batch, 2, ...]. Near black, where colour is noise, it fades to 0."""
    logs = (linear / brightness_key(linear) + 0.01).log()
    return (constant(AXES, linear) @ logs.flatten(2)).unflatten(2, linear.shape[2:])


def _block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2, mode="bilinear")


class LightMapper(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        full, half, quarter, eighth = _WIDTHS
        self.encoder = encoder
        self.local = nn.Sequential(
            nn.BatchNorm2d(LOCAL_FEATURES), nn.Dropout2d(0.1), nn.Conv2d(LOCAL_FEATURES, eighth, 1)
        )
        self.summary = nn.Sequential(
            nn.LayerNorm(SUMMARY_FEATURES), nn.Dropout(0.5), nn.Linear(SUMMARY_FEATURES, _HIDDEN)
        )
        self.first = _block(8, full)
        self.down = nn.ModuleList(
            nn.Sequential(_block(inputs, outputs, 2), _block(outputs, outputs))
            for inputs, outputs in ((full, half), (half, quarter), (quarter, eighth))
        )
        self.attention = nn.TransformerEncoderLayer(
            eighth, 4, 2 * eighth, 0, batch_first=True, norm_first=True
        )
        self.whole = nn.Linear(2 * eighth + 3, _HIDDEN)
        self.back = nn.Linear(_HIDDEN, eighth)
        self.up = nn.ModuleList([_block(eighth + quarter, quarter), _block(quarter + half, 24)])
        self.last = nn.Sequential(nn.Conv2d(24 + full, full, 1), nn.ReLU(), nn.Conv2d(full, 4, 1))
        self.verdict = nn.Sequential(
            nn.Linear(_HIDDEN + 2 * quarter + 2, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )

    @classmethod
    def load(cls, path: Path, encoder: Encoder) -> "LightMapper":
        """Files of version 1.2 hold an encoder of their own."""
        tensors = load_weights(path, "mixed")[1]
        if any(name.startswith("encoder.") for name in tensors):
            return restore(cls(Encoder()), tensors, path)
        shared = {f"encoder.{name}": values for name, values in encoder.state_dict().items()}
        return restore(cls(encoder), tensors | shared, path)

    def save(self, path: Path, seen: list[int]) -> None:
        own = nn.ModuleDict(
            {name: part for name, part in self.named_children() if name != "encoder"}
        )
        save_weights(path, "mixed", {"seen": seen}, own)

    def forward(self, linear: Tensor, clipped: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
        """Return [batch, 2, side, side] maps, and the logits that the light is mixed.

        `known` holds the chromaticity of the estimate, and 1 for a rendered photo.
        """
        relative = linear / brightness_key(linear)
        chroma = log_chroma(linear).clamp(-2.5, 2.5)
        brightness = (relative.mean(1, keepdim=True) + 0.01).log() / 2
        centred = chroma - chroma.mean((2, 3), keepdim=True)
        # Light acts on near-greys, so their colour is given more finely.
        pixels = torch.cat([2 * chroma, (5 * chroma).tanh(), 2 * centred, brightness, clipped], 1)
        local, summary = self.encoder(encoder_view(relative * 0.13))

        levels = [self.first(pixels.contiguous(memory_format=torch.channels_last))]
        for down in self.down:
            levels.append(down(levels[-1]))
        coarse = levels.pop() + self.local(local)
        cells = self.attention(coarse.flatten(2).mT)
        pooled = torch.cat([cells.mean(1), cells.std(1), known], 1)
        whole = (self.whole(pooled) + self.summary(summary)).relu()
        features = (cells + self.back(whole)[:, None]).mT.unflatten(2, coarse.shape[2:])
        middle = self.up[0](torch.cat([_doubled(features), levels.pop()], 1))
        features = self.up[1](torch.cat([_doubled(middle), levels.pop()], 1))
        offset, own_share = self.last(torch.cat([_doubled(features), levels.pop()], 1)).chunk(2, 1)
        # Where a surface is grey, the light is simply its colour.
        found = 0.3 * offset + (own_share - 1).sigmoid() * chroma
        spreads = [middle.mean((2, 3)), (middle.var((2, 3)) + 1e-5).sqrt()]
        evidence = torch.cat([whole, *spreads, 10 * found.detach().std((2, 3))], 1)
        return found, self.verdict(evidence)[:, 0]
