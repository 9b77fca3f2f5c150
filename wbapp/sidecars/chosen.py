"""Tells a white balance that the user chose in an editor, and the light that it removes."""

from typing import NamedTuple

import numpy as np

from wbapp.colour.lights import Light, angle
from wbapp.sidecars import darktable_reading, lightroom, rawtherapee
from wbapp.sidecars.setting import Known, Setting

_LIGHT_OF = {
    "lightroom": lightroom.light_of,
    "catalogue": lightroom.light_of,
    "rawtherapee": rawtherapee.light_of,
    "darktable": darktable_reading.light_of,
}


class Choice(NamedTuple):
    light: Light | None
    """None if there is no telling which light it removes. It is the user's all the same."""


def choice_in(editor: str, setting: Setting | None, known: Known) -> Choice | None:
    """One that bears the app's mark is none, and nor is the editor's own default."""
    if setting is None or setting.is_marked:
        return None
    if setting.is_over_a_grade:
        return Choice(None)
    try:
        with np.errstate(all="raise"):
            light = _LIGHT_OF[editor](setting.numbers, known)
    except (ArithmeticError, LookupError, ValueError):
        light = None
    if light is None or not np.isfinite(light).all():
        return None if setting.is_among_presets else Choice(None)
    return None if angle(light, known.before) < setting.default_within else Choice(light)
