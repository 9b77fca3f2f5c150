"""Which photo the user should look at next."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from wbapp.resolving.result import Result


def worth_most(results: Mapping[Path, Result]) -> list[Path]:
    """Return the doubtful photos, those first whose fix would settle the most others."""
    by_scene: dict[object, list[Path]] = defaultdict(list)
    for path, result in results.items():
        if result.needs_a_look:
            by_scene[result.scene or path].append(path)
    firsts, others = [], []
    for doubtful in sorted(by_scene.values(), key=len, reverse=True):
        lights = np.array([results[path].analysis.chromaticity for path in doubtful])
        # The most typical photo's fix suits the others best.
        order = np.linalg.norm(lights - np.median(lights, 0), axis=1).argsort(kind="stable")
        firsts.append(doubtful[order[0]])
        others += [doubtful[index] for index in order[1:]]
    return firsts + others
