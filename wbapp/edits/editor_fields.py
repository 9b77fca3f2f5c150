"""The fields of a photo that say what has passed between the app and the user's editors."""

from typing import NamedTuple

from wbapp.resolving.decision import EDITOR_ORIGINS, Fix

Numbers = tuple[float, ...]
"""A white balance as one editor holds it, such as Lightroom's temperature and tint."""

CHOSEN = {origin: f"chosen_in_{origin}" for origin in EDITOR_ORIGINS}
HANDED = {origin: f"handed_to_{origin}" for origin in EDITOR_ORIGINS}
CATALOGUED = "catalogued"
"""The numbers in Lightroom's catalogue when its plug-in last told of them. None are as shot."""


class Chosen(NamedTuple):
    """A balance that the user set in an editor."""

    numbers: Numbers
    fix: Fix | None
    """None if there is no telling which light those numbers remove."""


class Handed(NamedTuple):
    """What the app gave an editor. That may drop the app's mark from a sidecar, or read none."""

    numbers: Numbers
    exposure: float
