"""Made-up scenes of flat colours.

No set has a grey card, a bare wall or a chart filling the frame, and a network that has never met
one answers it wildly.
"""

import torch
from torch import Tensor
from torch.nn import functional

_PATCHES_ACROSS = (1, 1, 2, 3, 4, 6, 8, 12)


def patchworks(needed: float, side: int) -> Tensor:
    """Return enough scenes for a training that draws so many."""
    return torch.stack([patchwork(side) for _ in range(min(round(needed) + 1, 4000))])


def patchwork(side: int) -> Tensor:
    """Return one [3, side, side] scene in linear sRGB, lit by white."""
    across = _PATCHES_ACROSS[int(torch.randint(len(_PATCHES_ACROSS), ()))]
    colours = 0.03 + 0.6 * torch.rand(3, across, across) ** (1 + torch.rand(()))
    # The fewer the surfaces, the likelier each is to be grey.
    grey = torch.rand(1, across, across) < 0.1 + 0.6 / across
    vividness = ~grey * torch.rand(()) ** 0.3 * (0.4 if across == 1 else 1)
    colours = colours.mean(0, keepdim=True).lerp(colours, vividness)
    scene = functional.interpolate(colours[None], side)[0]
    if torch.rand(()) < 0.4:  # A card in front, or a plain ground behind.
        margin = int(side * (0.1 + 0.25 * torch.rand(())))
        inside = torch.zeros(side, side, dtype=torch.bool)
        inside[margin:-margin, margin:-margin] = True
        scene = torch.where(inside ^ (torch.rand(()) < 0.3), 0.05 + 0.5 * torch.rand(()), scene)
    corners = torch.rand(1, 1, 2, 2) * (torch.rand(()) < 0.5)
    return scene * (
        1 - 0.8 * functional.interpolate(corners, side, mode="bilinear", align_corners=True)[0]
    )
