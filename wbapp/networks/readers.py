"""The cluster scorer, told by an encoder what it is looking at."""

from torch import Tensor, nn
from torch.nn import functional

from wbapp.networks.encoder import LOCAL_FEATURES, SUMMARY_FEATURES, Encoder, encoder_view
from wbapp.networks.precision import half_precision
from wbapp.networks.scorer import ClusterScorer, Hints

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
    def __init__(self, centres: Tensor, width: int, *, pretrained: bool = False) -> None:
        super().__init__(centres, width, rendered=True, pretrained=pretrained)

    def forward(self, linear: Tensor) -> Tensor:
        """Map [batch, 3, side, side] of unrendered RGB to [batch, K] logits."""
        linear = without_fine_colour(linear)
        return self.scorer(linear, self._hints(linear))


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
