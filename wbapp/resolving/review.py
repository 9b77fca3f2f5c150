"""Which photo the user should look at next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.evidence.case import rows_by
from wbapp.resolving.resolve import Resolution

_MOST_SCENES = 600
"""The largest stand for all, so that N answers at once."""


def worth_most(resolution: Resolution, doubtful: Sequence[Path]) -> list[Path]:
    """Return the doubtful photos, those first whose fix would settle the most."""
    grouping, guide = resolution.grouping, resolution.guide
    rows = np.array([grouping.rows[path] for path in doubtful if path in resolution], int)
    scenes, lights = guide.traits.scene, guide.traits.suggested
    by_scene = [rows[alike] for alike in rows_by(scenes[rows].tolist())]
    # The most typical photo's fix suits the others of its scene best.
    by_scene = [
        own[np.linalg.norm(lights[own] - np.median(lights[own], 0), axis=1).argsort(kind="stable")]
        for own in by_scene
    ]
    if by_scene:
        worth = _worth(resolution, [int(own[0]) for own in by_scene])
        by_scene = [by_scene[index] for index in np.argsort(-worth, kind="stable")]
    order = [own[0] for own in by_scene] + [row for own in by_scene for row in own[1:]]
    return [grouping.paths[row] for row in order] + [p for p in doubtful if p not in resolution]


def _worth(resolution: Resolution, candidates: list[int]) -> Array:
    guide, guidance = resolution.guide, resolution.guidance
    scenes = guide.traits.scene
    unsettled = np.bincount(scenes, ~guidance.is_led)
    others = np.setdiff1d(np.flatnonzero(unsettled), scenes[candidates])
    others = others[np.argsort(-unsettled[others], kind="stable")[:_MOST_SCENES]]
    rows = [*candidates, *scenes.searchsorted(others).tolist()]
    return guide.taste.worth(rows, unsettled[scenes[rows]], guidance.teachers)[: len(candidates)]
