"""A RAW and the JPEG that was saved with it are one photo."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wbapp.colour.spaces import Array
from wbapp.photos.photo import Facts
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.matching import shift_between, vividness

_SAME_MOMENT_SECONDS = 2
_PIXEL_PHONES_ENDING = re.compile(r"\.raw-0[0-9](\.[a-z]+)*$")
"""As in PXL_1.RAW-01.COVER.jpg and PXL_1.RAW-02.ORIGINAL.dng."""


class Pair(NamedTuple):
    raw: Path
    shift: Array
    """From the RAW's light to the JPEG's cast."""
    vividness: float
    has_colour: bool
    """Without it, as in black and white, the JPEG does not follow the RAW."""

    def cast_for(self, light: Array) -> Array:
        """Return the chromaticity that makes the JPEG look as the RAW does with this one."""
        return (light + self.shift) * self.vividness

    def light_for(self, cast: Array) -> Array:
        return cast / self.vividness - self.shift


def stem_key(path: Path) -> tuple[str, str]:
    """Return the same for files of one folder that a camera has named as one photo."""
    return str(path.parent), _PIXEL_PHONES_ENDING.sub("", path.stem.casefold())


def _are_of_one_moment(first: Facts, second: Facts) -> bool:
    """An editor may have corrected the time of one of them alone."""
    if first.taken is None or second.taken is None:
        return False
    apart = first.taken - second.taken
    as_shot = apart - first.retimed_by + second.retimed_by
    return min(abs(apart), abs(as_shot)) < _SAME_MOMENT_SECONDS


def find_pairs(analyses: Mapping[Path, Analysis]) -> dict[Path, Pair]:
    """Return each JPEG's pair, where names, times and pictures all agree."""
    if len({analysis.camera.is_sensor for analysis in analyses.values()}) < 2:
        return {}
    # Of two with one name, the later holds: a photo that is there, before a culled one.
    ranked = sorted(analyses.items(), key=lambda each: not each[1].is_stand_in)
    raws = {stem_key(path): path for path, each in ranked if each.camera.is_sensor}
    pairs = {}
    for path, jpeg in analyses.items():
        if jpeg.camera.is_sensor or (key := stem_key(path)) not in raws:
            continue
        raw = analyses[raws[key]]
        if not _are_of_one_moment(jpeg.facts, raw.facts):
            continue
        shift = shift_between(jpeg, raw, same_frame_only=True)
        if shift is not None:
            has_colour = not (jpeg.estimate.note or raw.estimate.note)
            spread = vividness(jpeg.palette, raw.palette)
            pairs[path] = Pair(raws.pop(key), shift, spread, has_colour)
    return pairs
