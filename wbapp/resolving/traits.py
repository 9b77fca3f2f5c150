"""A shoot's photos as arrays, with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.grouping import Grouping


@dataclass(frozen=True, eq=False)
class Traits:
    analyses: Sequence[Analysis]
    alone: Sequence[Analysis]
    scene: Array
    scene_name: Array
    """Equal for photos that the user has not put in different scenes."""
    in_lapse: Array
    is_twin: Array
    """It is a JPEG that goes with its RAW."""

    @classmethod
    def of(cls, grouping: Grouping) -> "Traits":
        paths, sizes = grouping.paths, [len(scene) for scene in grouping.scenes]
        in_lapses = {path for lapse in grouping.time_lapses for path in lapse}
        return cls(
            [grouping.together[path] for path in paths],
            [grouping.alone[path] for path in paths],
            np.repeat(np.arange(len(sizes)), sizes),
            _numbered([grouping.scene_names.get(path, "") for path in paths]),
            np.array([path in in_lapses for path in paths], bool),
            np.array([path in grouping.pairs for path in paths], bool),
        )

    @classmethod
    def of_one(cls, analysis: Analysis) -> "Traits":
        zero, no = np.zeros(1, int), np.zeros(1, bool)
        return cls([analysis], [analysis], zero, zero, no, no)

    def __len__(self) -> int:
        return len(self.analyses)

    @cached_property
    def time(self) -> Array:
        """Not a number where it is unknown, as are the stops."""
        return np.array([each.facts.taken for each in self.analyses], float)

    @cached_property
    def stops(self) -> Array:
        return np.array([each.facts.exposure_value for each in self.analyses], float)

    @cached_property
    def flash(self) -> Array:
        return np.array([bool(each.facts.flash) for each in self.analyses], bool)

    @cached_property
    def is_raw(self) -> Array:
        return np.array([each.camera.is_sensor for each in self.analyses], bool)

    @cached_property
    def has_colour(self) -> Array:
        return np.array([not each.estimate.note for each in self.analyses], bool)

    @cached_property
    def device(self) -> Array:
        return _numbered([each.device for each in self.analyses])

    @cached_property
    def suggested(self) -> Array:
        return np.reshape([each.suggested_chromaticity for each in self.analyses], (-1, 2))

    @cached_property
    def as_shot(self) -> Array:
        """Not a number where the file does not state the camera's balance."""
        stated = [each.as_shot_chromaticity for each in self.alone]
        return np.reshape([(np.nan, np.nan) if each is None else each for each in stated], (-1, 2))

    def scene_means(self, values: Array, weights: Array) -> Array:
        """Return, for each row, the weighted mean over its scene, or 0 if that has no weight."""
        totals = np.maximum(np.bincount(self.scene, weights), 1e-12)
        sums = [
            np.bincount(self.scene, weights * np.nan_to_num(each))
            for each in np.atleast_2d(values.T)
        ]
        return (np.array(sums) / totals).T[self.scene].reshape(values.shape)


def _numbered(keys: Sequence[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)
