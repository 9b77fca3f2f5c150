"""Which part of a file's name tells it from the others of its shoot."""

import os
import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path


def telling_starts(paths: Iterable[Path]) -> dict[str, int]:
    """Return, for each stem, the start of the word or number in which its likest differs."""
    stems = sorted({path.stem for path in paths})
    starts = dict.fromkeys(stems, 0)
    for pair in pairwise(stems):
        common = os.path.commonprefix(pair)  # noqa: RUF071  # Letter by letter is what is meant.
        shared = re.sub(r"(\d+|[^\W\d_]+)$", "", common)
        for stem in pair:
            starts[stem] = max(starts[stem], len(shared))
    return starts
