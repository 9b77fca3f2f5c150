"""MobileNetV4's small form (Qin et al., 2024), which tells a sunset from a lamp-lit room.

It is spelt out here because importing timm takes longer than estimating a hundred photos. Training
starts it from timm's ImageNet weights, with their batch normalisation folded in.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_weights

from wbapp.colour.casts import TYPICAL_MATRIX, TYPICAL_TONE
from wbapp.networks.backbones import standardise, timm_model
from wbapp.networks.constants import constant
from wbapp.networks.weights import load_weights
from wbapp.system.bundled import shipped_weights

_PRETRAINED = "mobilenetv4_conv_small.e2400_r224_in1k"
# Inputs, widened, outputs, then the kernels of the depthwise layers before and after widening.
_AT_A_SIXTEENTH = ((64, 192, 96, 5, 5), *[(96, 192, 96, 0, 3)] * 4, (96, 384, 96, 3, 0))
_AT_A_THIRTY_SECOND = (
    *((96, 576, 128, 3, 3), (128, 512, 128, 5, 5), (128, 512, 128, 0, 5)),
    *((128, 384, 128, 0, 5), (128, 512, 128, 0, 3), (128, 512, 128, 0, 3)),
)
LOCAL_FEATURES, SUMMARY_FEATURES = 96, 960


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, wide: int, outputs: int, first: int, second: int) -> None:
        super().__init__()
        self.keeps_size = inputs == outputs
        layers: list[nn.Module] = []
        if first:
            layers.append(_layer(inputs, inputs, first, groups=inputs))
        layers += [_layer(inputs, wide, 1), nn.ReLU(inplace=True)]
        if second:
            stride = 1 if self.keeps_size else 2
            layers += [_layer(wide, wide, second, stride, groups=wide), nn.ReLU(inplace=True)]
        self.body = nn.Sequential(*layers, _layer(wide, outputs, 1))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features) if self.keeps_size else self.body(features)


def encoder_view(linear: Tensor) -> Tensor:
    """Render balanced camera RGB as a typical camera would."""
    scene = (constant(TYPICAL_MATRIX, linear) @ linear.flatten(2)).view_as(linear)
    encoded = TYPICAL_TONE.apply(scene.clamp(0, 1)) ** (1 / 2.2)
    # Doubled, so that the encoder's features lie on the other networks' coarse grids.
    return functional.interpolate(encoded, scale_factor=2, mode="bilinear")


class Encoder(nn.Module):
    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        stem = (3, 32, 3, 2), (32, 32, 3, 2), (32, 32, 1), (32, 96, 3, 2), (96, 64, 1)
        self.stem = nn.Sequential(
            *(part for shape in stem for part in (_layer(*shape), nn.ReLU(inplace=True)))
        )
        self.middle = nn.Sequential(*(_Bottleneck(*shape) for shape in _AT_A_SIXTEENTH))
        self.top = nn.Sequential(
            *(_Bottleneck(*shape) for shape in _AT_A_THIRTY_SECOND),
            _layer(128, SUMMARY_FEATURES, 1),
            nn.ReLU(inplace=True),
        )
        # Tuned, it takes half as long again, and does worse on cameras that it has not seen.
        self.requires_grad_(False)
        if pretrained:
            self._take_weights(timm_model(_PRETRAINED, 1000, pretrained=True))

    def forward(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """Return features at a sixteenth of the size, and a summary of the whole picture."""
        picture = standardise(encoded).contiguous(memory_format=torch.channels_last)
        local = self.middle(self.stem(picture))
        return local, self.top(local).mean((2, 3))

    def pyramid(self, encoded: Tensor) -> list[Tensor]:
        """Return features at a half of the size, a quarter, and so on to a thirty-second."""
        levels = [standardise(encoded).contiguous(memory_format=torch.channels_last)]
        for stage in (self.stem[:2], self.stem[2:6], self.stem[6:], self.middle, self.top):
            levels.append(stage(levels[-1]))
        return levels[1:]

    def take_shipped_weights(self) -> None:
        """The JPEG model holds the ImageNet weights unchanged, so this needs no download."""
        tensors = load_weights(shipped_weights("rendered"), "classifier")[1]
        self.load_state_dict({name: tensors[f"encoder.{name}"] for name in self.state_dict()})

    def _take_weights(self, model: nn.Module) -> None:
        own = [each for each in self.modules() if isinstance(each, nn.Conv2d)]
        layers = [each for each in model.modules() if isinstance(each, nn.Conv2d)]
        norms = [each for each in model.modules() if isinstance(each, nn.BatchNorm2d)]
        for target, layer, norm in zip(own, layers, norms, strict=False):  # Theirs has a head too.
            assert norm.running_mean is not None and norm.running_var is not None
            statistics = norm.running_mean, norm.running_var, norm.eps
            weight, bias = fuse_conv_bn_weights(
                layer.weight, None, *statistics, norm.weight, norm.bias
            )
            target.load_state_dict({"weight": weight, "bias": bias})


def shipped_encoder() -> Encoder:
    encoder = Encoder()
    encoder.take_shipped_weights()
    return encoder
