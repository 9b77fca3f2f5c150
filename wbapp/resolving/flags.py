"""Which photos deserve a look. No fix changes it, so the list only ever gets shorter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import size_of, steps_between
from wbapp.colour.skin import oddness
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.features import Table
from wbapp.resolving.natural import Settings

_MOST_SHARE, _MOST_SHARE_OF_RAWS, _MOST_OF_A_FEW = 0.15, 0.17, 3
_A_SHOOT = 20
"""So many photos or more are judged against each other."""
_DOUBTFUL_IN_A_SHOOT = 1.5
_FAR_FROM_THE_CAMERA, _FAR_FROM_THE_ESTIMATE = 45.0, 70.0
"""The mired that add 1 to a RAW's doubt. On weddings the first foretold errors best."""
_ODD_SKIN = 0.6


class Flags(NamedTuple):
    doubt: Array
    is_flagged: Array


def flags_of(
    table: Table, analyses: Sequence[Analysis | None], natural: Array, settings: Settings
) -> Flags:
    """A row without an analysis is not judged."""
    own = np.array([each.doubt if each else 0.0 for each in analyses])
    own = np.where(settings.is_kept, np.minimum(own, 0.99), np.maximum(own, settings.is_wrong))
    # A method that does not say how sure it is flags nothing.
    is_judged = (own > 0) & table.has_colour & np.array(list(map(bool, analyses)), bool)
    from_camera = np.nan_to_num(size_of(steps_between(natural, table.as_shot)))
    from_estimate = size_of(steps_between(natural, table.estimate))
    far = from_camera / _FAR_FROM_THE_CAMERA + from_estimate / _FAR_FROM_THE_ESTIMATE
    skin = np.nan_to_num(oddness(table.skin - natural)).clip(0, 1) * table.presence * _ODD_SKIN
    is_natural = table.is_classified & ~settings.is_kept
    doubt = (own + (far * table.is_raw + skin) * is_natural) * is_judged
    is_doubtful = (own >= 1) | ((doubt >= _DOUBTFUL_IN_A_SHOOT) & (is_judged.sum() >= _A_SHOOT))
    candidates = np.flatnonzero(is_judged & is_doubtful)
    allowed = np.where(table.is_raw, _MOST_SHARE_OF_RAWS, _MOST_SHARE) @ is_judged
    by_doubt = candidates[np.argsort(-doubt[candidates], kind="stable")]
    flagged = by_doubt[: max(int(allowed), _MOST_OF_A_FEW)]
    return Flags(doubt, np.isin(np.arange(len(table)), flagged))
