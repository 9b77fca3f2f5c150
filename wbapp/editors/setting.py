"""A white balance as an editor holds it."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from wbapp.colour.camera import Camera
from wbapp.colour.casts import Cast
from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array, linear_to_srgb, srgb_to_linear
from wbapp.photos.photo import Facts

Numbers = tuple[float, ...]
"""A white balance as one editor holds it, such as Lightroom's temperature and tint."""

_MID_GREY = 0.18


@dataclass(frozen=True)
class Setting:
    numbers: Numbers
    """Rounded so that they are the same after the editor has saved them again."""
    is_marked: bool = False
    """The sidecar says that the app wrote these numbers."""
    is_over_a_grade: bool = False
    """It acts together with the app's curves, so it alone says nothing of the cast."""
    default_within: float = field(default=0.0, compare=False)
    """Degrees from the as-shot light, within which the editor may have set it by itself."""
    is_among_presets: bool = field(default=False, compare=False)
    """If there is no telling its light, it is taken to be the editor's own."""
    source: str = field(default="", compare=False)
    """A digest of the sidecar that it was read from."""


class Known(Protocol):
    """What is known of a photo once it is read."""

    @property
    def facts(self) -> Facts: ...
    @property
    def camera(self) -> Camera: ...
    @property
    def before(self) -> Light: ...


def cast_removed_by(divisors: Array) -> Cast:
    """Editors divide a JPEG's values as they are stored, without making them linear first."""
    return Cast(srgb_to_linear(linear_to_srgb(np.array(_MID_GREY)) * divisors / divisors[1]))
