"""The shipped segmenter: an FPN (Kirillov et al., 2019) on MobileNetV3-large (Howard et al., 2019).

It is spelt out here because importing the libraries that train it takes longer than all the rest
of a run on one photo. Its layers have those libraries' names, so that one file fits both.
"""

from torch import Tensor, nn
from torch.nn import functional

ENCODER = "mobilenetv3_large_100.ra_in1k"
# Inputs, widened, outputs, kernel, stride, and the width of the gate if there is one.
_STAGES = (
    ((16, 64, 24, 3, 2, 0), (24, 72, 24, 3, 1, 0)),
    ((24, 72, 40, 5, 2, 24), *[(40, 120, 40, 5, 1, 32)] * 2),
    ((40, 240, 80, 3, 2, 0), (80, 200, 80, 3, 1, 0), *[(80, 184, 80, 3, 1, 0)] * 2),
    ((80, 480, 112, 3, 1, 120), (112, 672, 112, 3, 1, 168)),
    ((112, 672, 160, 5, 2, 168), *[(160, 960, 160, 5, 1, 240)] * 2),
)
_STAGES_WITH_RELU = 2
_LEVELS = {1: 24, 2: 40, 4: 112, 6: 960}
"""The stages that end at a quarter of the size, an eighth and so on, and their widths."""
PYRAMID_WIDTH, BRANCH_WIDTH = 64, 32


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


class _Named(nn.Sequential):
    def __init__(self, **layers: nn.Module) -> None:
        super().__init__()
        for name, layer in layers.items():
            self.add_module(name, layer)


class _Residual(_Named):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class _Gate(_Named):
    def forward(self, features: Tensor) -> Tensor:
        return features * functional.hardsigmoid(super().forward(features.mean((2, 3), True)))


def _bottleneck(shape: tuple[int, ...], activation: nn.Module) -> nn.Module:
    inputs, wide, outputs, kernel, stride, narrow = shape
    gate: nn.Module = nn.Identity()
    if narrow:
        reduce, expand = nn.Conv2d(wide, narrow, 1), nn.Conv2d(narrow, wide, 1)
        gate = _Gate(conv_reduce=reduce, act=nn.ReLU(), conv_expand=expand)
    return (_Residual if inputs == outputs else _Named)(
        conv_pw=_layer(inputs, wide, 1), bn1=nn.BatchNorm2d(wide), act1=activation,
        conv_dw=_layer(wide, wide, kernel, stride, wide), bn2=nn.BatchNorm2d(wide), act2=activation,
        se=gate, conv_pwl=_layer(wide, outputs, 1), bn3=nn.BatchNorm2d(outputs),
    )  # fmt: skip


class _MobileNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        relu, hard_swish = nn.ReLU(inplace=True), nn.Hardswish(inplace=True)
        self.conv_stem, self.bn1 = _layer(3, 16, 3, 2), nn.BatchNorm2d(16)
        first = _Residual(
            conv_dw=_layer(16, 16, 3, groups=16), bn1=nn.BatchNorm2d(16), act=relu,
            conv_pw=_layer(16, 16, 1), bn2=nn.BatchNorm2d(16),
        )  # fmt: skip
        middle = (
            [_bottleneck(shape, relu if index < _STAGES_WITH_RELU else hard_swish) for shape in own]
            for index, own in enumerate(_STAGES)
        )
        last = _Named(conv=_layer(160, 960, 1), bn1=nn.BatchNorm2d(960), act=hard_swish)
        stages: list[list[nn.Module]] = [[first], *middle, [last]]
        self.blocks = nn.ModuleList(nn.Sequential(*stage) for stage in stages)

    def forward(self, picture: Tensor) -> list[Tensor]:
        features, levels = functional.hardswish(self.bn1(self.conv_stem(picture))), []
        for index, stage in enumerate(self.blocks):
            features = stage(features)
            if index in _LEVELS:
                levels.append(features)
        return levels


def _branch(doublings: int) -> nn.Module:
    """Bring one level of the pyramid to a quarter of the picture's size."""
    steps = []
    for inputs in (PYRAMID_WIDTH, *[BRANCH_WIDTH] * (doublings - 1)):
        norm = nn.GroupNorm(BRANCH_WIDTH, BRANCH_WIDTH)
        layers = nn.Sequential(_layer(inputs, BRANCH_WIDTH, 3), norm, nn.ReLU(inplace=True))
        enlarge = nn.UpsamplingBilinear2d(scale_factor=2) if doublings else nn.Identity()
        steps.append(_Named(block=layers, enlarge=enlarge))
    return _Named(block=nn.Sequential(*steps))


class _Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        *finer, coarsest = (nn.Conv2d(width, PYRAMID_WIDTH, 1) for width in _LEVELS.values())
        self.p2, self.p3, self.p4 = (_Named(skip_conv=layer) for layer in finer)
        self.p5 = coarsest
        self.seg_blocks = nn.ModuleList(_branch(doublings) for doublings in (3, 2, 1, 0))

    def forward(self, levels: list[Tensor]) -> Tensor:
        pyramid = [self.p5(levels[-1])]
        for lateral, level in zip((self.p4, self.p3, self.p2), levels[-2::-1], strict=True):
            pyramid.append(functional.interpolate(pyramid[-1], scale_factor=2) + lateral(level))
        first, *others = (branch(p) for branch, p in zip(self.seg_blocks, pyramid, strict=True))
        return sum(others, first)


def feature_pyramid(classes: int) -> nn.Module:
    return _Named(
        encoder=_Named(model=_MobileNet()),
        decoder=_Decoder(),
        segmentation_head=nn.Sequential(nn.Conv2d(BRANCH_WIDTH, classes, 1)),
    )
