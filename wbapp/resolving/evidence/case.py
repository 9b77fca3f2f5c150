"""The one interface of all evidence: it is shown a case, and gives findings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Case:
    """Photos that one model has estimated, in order of time."""

    analyses: Sequence[Analysis]
    scenes: Array
    """The number of each one's scene."""
    is_grouped: Array
    """False for a photo that is to be left alone by the others."""
    posteriors: Array
    """[photos, clusters], with the evidence so far. A method without clusters has no columns."""


class Findings(NamedTuple):
    likelihoods: Array | None = None
    """[photos, clusters]: how well each light explains this evidence, in any scale."""
    measured: dict[int, Light] | None = None
    """Lights that take the place of some photos' estimates."""


Evidence = Callable[[Case], Findings]


def rows_by(keys: Iterable[Hashable]) -> list[list[int]]:
    """Return the numbers of equal keys: "abab" gives [[0, 2], [1, 3]]."""
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return list(rows.values())


def rows_by_camera(analyses: Iterable[Analysis]) -> list[list[int]]:
    return rows_by(analysis.camera.to_srgb.tobytes() for analysis in analyses)
