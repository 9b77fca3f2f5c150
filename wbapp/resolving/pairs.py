"""A RAW and the JPEG that was saved with it are one photo."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.features import Observation, features_of
from wbapp.resolving.matching import shift_between

_SAME_MOMENT_SECONDS = 2
_PIXEL_PHONES_ENDING = re.compile(r"^(pxl_[^.]*)\..*")
"""They add words after a dot, as in PXL_1.MP.jpg and PXL_1.RAW-02.ORIGINAL.dng."""


class Pair(NamedTuple):
    raw: Path
    shift: Array
    """From the RAW's light to the JPEG's cast."""
    vividness: float
    """A rendering with more contrast or saturation than the typical one magnifies every cast."""
    has_colour: bool
    """Without it, as in black and white, the JPEG does not follow the RAW."""

    def cast_for(self, light: Array) -> Array:
        """Return the chromaticity that makes the JPEG look as the RAW does with this one."""
        return (light + self.shift) * self.vividness

    def light_for(self, cast: Array) -> Array:
        return cast / self.vividness - self.shift


def stem_key(path: Path) -> tuple[str, str]:
    """Return the same for files of one folder that a camera has named as one photo."""
    return str(path.parent), _PIXEL_PHONES_ENDING.sub(r"\1", path.stem.casefold())


def _are_of_one_moment(*photos: Analysis | Observation) -> bool:
    """An editor may have corrected the time of one of them alone."""
    first, second = map(features_of, photos)
    retimed = (x.facts.retimed_by if isinstance(x, Analysis) else 0 for x in photos)
    apart = first.time - second.time
    return min(abs(apart), abs(apart - next(retimed) + next(retimed))) < _SAME_MOMENT_SECONDS


def _pair(path: Path, raw: Analysis | Observation, jpeg: Analysis | Observation) -> Pair | None:
    if isinstance(raw, Observation) or isinstance(jpeg, Observation):
        kept = next((x.pair for x in (raw, jpeg) if isinstance(x, Observation)), ())
        return Pair(path, np.array(kept[:2]), kept[2], True) if kept else None
    if (shift := shift_between(jpeg, raw, same_frame_only=True)) is None:
        return None
    assert jpeg.palette and raw.palette
    has_colour = not (jpeg.estimate.note or raw.estimate.note)
    return Pair(path, shift, jpeg.palette.vividness_over(raw.palette), has_colour)


def find_pairs(photos: Mapping[Path, Analysis | Observation]) -> dict[Path, Pair]:
    """Return each JPEG's pair, where names, times and pictures all agree."""
    is_raw = {path: features_of(each).is_raw for path, each in photos.items()}
    if len(set(is_raw.values())) < 2:
        return {}
    # Of two with one name, the later holds: a photo that is there, before a culled one.
    ranked = sorted(photos, key=lambda path: isinstance(photos[path], Analysis))
    raws, pairs = {stem_key(path): path for path in ranked if is_raw[path]}, {}
    for path in (each for each in photos if not is_raw[each]):
        if not (
            (raw := raws.get(stem_key(path))) and _are_of_one_moment(photos[raw], photos[path])
        ):
            continue
        if pair := _pair(raw, photos[raw], photos[path]):
            pairs[path] = pair
            del raws[stem_key(path)]
    return pairs
