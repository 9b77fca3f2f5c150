"""The review of a shoot: one step for each light that the model doubts.

Nothing of it is stored. A step is gone once a fix or an acceptance has settled its photos.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wbapp.colour.chromaticity import DEGREE
from wbapp.colour.skin import oddness
from wbapp.resolving.decision import Reach
from wbapp.shoot import changes
from wbapp.shoot.changes import Change
from wbapp.shoot.entry import Entry
from wbapp.shoot.shoot import Shoot

_DOUBT_WORTH_A_STEP, _SHARE_WORTH_A_STEP = 10.0, 0.04
"""The flag marks few photos, so a light that has so much of the shoot's doubt is shown as well."""
_WORTH_OF_A_FACE = 3 * DEGREE
"""A frame with a large face may be so much less typical of its light, and still be the best."""
_LARGE_FACE = 0.12


class Step(NamedTuple):
    shown: Entry
    """A good frame to judge the light on."""
    unsettled: list[Entry]


def steps_of(shoot: Shoot) -> list[Step]:
    """Return those first that settle the most."""
    resolution = shoot.resolution
    doubts, rows = resolution.grouping.flags.doubt, resolution.grouping.rows
    least = max(_DOUBT_WORTH_A_STEP, _SHARE_WORTH_A_STEP * doubts.sum())
    is_open, is_flagged, found = resolution.is_open, resolution.grouping.flags.is_flagged, []
    for scene in shoot.scenes:
        unsettled = [entry for entry in scene if is_open[rows[entry.path]] and entry.alone]
        flagged = [entry for entry in unsettled if is_flagged[rows[entry.path]]]
        worth = sum(doubts[rows[entry.path]] for entry in unsettled)
        if flagged or worth >= least:
            found.append((worth, Step(_best_of(unsettled, flagged, shoot), unsettled)))
    return [step for _, step in sorted(found, key=lambda each: -each[0])]


def _best_of(unsettled: Sequence[Entry], flagged: Sequence[Entry], shoot: Shoot) -> Entry:
    """The most typical frame's fix suits the others best, and a balance is judged on faces."""
    grouping, lights = shoot.resolution.grouping, shoot.resolution.defaults.lights
    rows = [grouping.rows[entry.path] for entry in unsettled]
    table, widths = grouping.table, [x.faces[0].width if x.faces else 0 for x in unsettled]
    has_living_skin = ~(oddness(table.skin[rows] - lights[rows]) > 0.5)
    faults = np.linalg.norm(lights[rows] - np.median(lights[rows], 0), axis=1)
    faults -= _WORTH_OF_A_FACE * np.minimum(np.divide(widths, _LARGE_FACE), 1) * has_living_skin
    if flagged:  # Each JPEG has a cast of its own, which only that one shows.
        faults[~(table.is_raw | grouping.flags.is_flagged)[rows]] = np.inf
    return unsettled[faults.argmin()]


def keep(entry: Entry) -> Change:
    """Accept a photo, and settle its scene as it looks now."""
    change = changes.accept([entry])
    if (decision := change.decisions.get(entry)) and decision.fix and not entry.decision.fix:
        change.decisions[entry] = replace(decision, fix=replace(decision.fix, reach=Reach.kept))
    return replace(change, title="Keep")
