"""Log-chroma space, where a change of light is a shift, and histograms over it."""

from torch import Tensor

from wbapp.colour.chromaticity import AXES
from wbapp.networks.constants import constant

BINS = 32
# Axes: amber to blue, then magenta to green. Lights spread far less along the second.
_BIN_WIDTHS = (0.07, 0.045)
_TO_BINS = (AXES.T / _BIN_WIDTHS).T


def log_rgb_to_chroma(log_rgb: Tensor) -> Tensor:
    """Map [batch, 3, n] to [batch, 2, n], in bins."""
    return constant(_TO_BINS, log_rgb) @ log_rgb


def histograms(chroma: Tensor, weights: Tensor) -> Tensor:
    """Return [batch, channels, BINS, BINS] bilinear histograms, normalised and square-rooted.

    `chroma` is [batch, 2, n] with zero at the middle, `weights` is [batch, channels, n].
    Colours past the border count at the border.
    """
    batch, channels, _ = weights.shape
    position = (chroma + (BINS - 1) / 2).clamp(0, BINS - 1.001)
    corner = position.detach().floor()
    across, down = (position - corner).split(1, dim=1)
    index = (corner[:, 1:] * BINS + corner[:, :1]).long()
    counts = weights.new_zeros(batch, channels, BINS * BINS)
    for offset, share in (
        (0, (1 - across) * (1 - down)),
        (1, across * (1 - down)),
        (BINS, (1 - across) * down),
        (BINS + 1, across * down),
    ):
        counts = counts.scatter_add(2, (index + offset).expand(-1, channels, -1), weights * share)
    density = counts / (counts.sum(2, keepdim=True) + 1e-6)
    return ((density + 1e-6).sqrt() * 10).view(batch, channels, BINS, BINS)
