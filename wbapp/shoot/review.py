"""Which photo the user should look at next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wbapp.resolving.resolve import Resolution
from wbapp.system.rows import rows_by


def worth_most(resolution: Resolution, doubtful: Sequence[Path]) -> list[Path]:
    """Return the doubtful photos, those first whose fix would settle the most."""
    grouping, lights = resolution.grouping, resolution.defaults.lights
    rows = np.array([grouping.rows[path] for path in doubtful if path in resolution], int)
    worth = np.bincount(grouping.scene, grouping.flags.doubt)
    rows = rows[np.argsort(-worth[grouping.scene[rows]], kind="stable")]
    by_scene = [rows[alike] for alike in rows_by(grouping.scene[rows].tolist())]
    # The most typical photo's fix suits the others of its scene best.
    by_scene = [
        own[np.linalg.norm(lights[own] - np.median(lights[own], 0), axis=1).argsort(kind="stable")]
        for own in by_scene
    ]
    order = [own[0] for own in by_scene] + [row for own in by_scene for row in own[1:]]
    return [grouping.paths[row] for row in order] + [p for p in doubtful if p not in resolution]
