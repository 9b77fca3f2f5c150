"""When a balance that was delivered earlier still stands for the one that is shown."""

from collections.abc import Sequence

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.chromaticity import DEGREE, UNSEEN, light_to_chromaticity
from wbapp.colour.lights import Light
from wbapp.rendering.edit import Edit
from wbapp.resolving.decision import Decision, Origin

_ROUNDING = 0.01 * DEGREE
_DIGITS = 3
"""A network's last digits vary with the batch that a photo was in."""


def toning(edit: Edit) -> dict[str, float]:
    """Return what an edit does apart from white balance, where that is not the default."""
    usual, names = Edit(edit.light), ("gamma", "exposure", "auto_exposure", "sharpen", "denoise")
    changed = (name for name in names if getattr(edit, name) != getattr(usual, name))
    return {name: round(float(getattr(edit, name)), _DIGITS) for name in changed}


def trimming(edit: Edit) -> list[float]:
    """Return a rendered photo's trim as far as it can be seen, or nothing if it has no effect."""
    if not edit.trim or edit.light == NO_CAST:
        return []
    return (np.round(edit.trim.matrix, 2) + 0.0).tolist()  # Adding zero turns -0.0 into 0.0.


def is_chosen_exactly(decision: Decision) -> bool:
    """Accepting a photo is a decision too, and is to outdate nothing."""
    is_set = decision.fix is not None and decision.fix.origin is not Origin.accepted
    return is_set or decision.own_balance


def look_the_same(
    earlier: Sequence[Light], now: Sequence[Light], camera: Camera, *, exactly: bool
) -> bool:
    """Every new photo moves its neighbours a little. What the user chose is delivered `exactly`."""
    if len(earlier) != len(now):
        return False
    first, second = ([light_to_chromaticity(x, camera) for x in each] for each in (earlier, now))
    steps = np.subtract(first, second) / (_ROUNDING if exactly else UNSEEN)
    return bool(np.linalg.norm(steps, axis=1).max() <= 1)
