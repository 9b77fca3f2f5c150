"""A RAW and the JPEG that was saved with it are one photo."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.matching import shift_between, vividness

_SAME_MOMENT_SECONDS = 2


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
    """Return the same for files of one folder that differ only in their suffix."""
    return str(path.parent), path.stem.casefold()


def find_pairs(analyses: Mapping[Path, Analysis]) -> dict[Path, Pair]:
    """Return each JPEG's pair, where names, times and pictures all agree."""
    if len({analysis.camera.is_sensor for analysis in analyses.values()}) < 2:
        return {}
    raws = {stem_key(path): path for path, each in analyses.items() if each.camera.is_sensor}
    pairs = {}
    for path, jpeg in analyses.items():
        if jpeg.camera.is_sensor or (key := stem_key(path)) not in raws:
            continue
        raw = analyses[raws[key]]
        if jpeg.facts.taken is None or raw.facts.taken is None:
            continue
        shift = shift_between(jpeg, raw, same_frame_only=True)
        if shift is not None and abs(jpeg.facts.taken - raw.facts.taken) < _SAME_MOMENT_SECONDS:
            has_colour = not (jpeg.estimate.note or raw.estimate.note)
            spread = vividness(jpeg.palette, raw.palette)
            pairs[path] = Pair(raws.pop(key), shift, spread, has_colour)
    return pairs
