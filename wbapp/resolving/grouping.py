"""The slow half of the model: how a shoot's photos belong together, and their natural lights.

No fix and no look changes it. Each folder is worked out on its own, so that its colours do not
depend on what else is open. Arrays have a row for each path, and lights are chromaticities.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.spaces import Array
from wbapp.resolving import evidence, natural
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision
from wbapp.resolving.features import Observation, features_of, table_of
from wbapp.resolving.flags import flags_of
from wbapp.resolving.likeness import Circumstances, Neighbours
from wbapp.resolving.matching import shift_between
from wbapp.resolving.pairs import find_pairs
from wbapp.resolving.regression import predictors_of
from wbapp.resolving.scenes import links
from wbapp.resolving.views import Views
from wbapp.system.rows import components, numbered, row_pairs, rows_by

_SECONDS_APART_IN_A_SERIES, _LONG_PAUSE = 450.0, 1e6


class Grouping:
    def __init__(
        self, photos: Mapping[Path, Analysis | Observation], decisions: Mapping[Path, Decision]
    ) -> None:
        """Of the decisions, only their `grouping` counts. An observation is of an absent photo."""
        self.paths, given, count = list(photos), list(photos.values()), len(photos)
        self.rows = {path: row for row, path in enumerate(self.paths)}
        self.alone = [each if isinstance(each, Analysis) else None for each in given]
        self.absent = {row: each for row, each in enumerate(given) if isinstance(each, Observation)}
        self.table = table = table_of([features_of(each) for each in given])
        decided = [decisions.get(path, UNDECIDED) for path in self.paths]
        self.folder = numbered(path.parent for path in self.paths)
        self.pairs = find_pairs(photos)
        """By the JPEG."""
        self.jpegs = {pair.raw: jpeg for jpeg, pair in self.pairs.items()}
        twins = row_pairs((self.rows[x.raw], self.rows[jpeg]) for jpeg, x in self.pairs.items())
        self.is_twin = np.array([path in self.pairs for path in photos], bool)
        smooth = np.array([each.smooth for each in decided], int)
        self.is_lapse = (smooth > 0) & table.has_colour & ~self.is_twin

        names = numbered(["", *(each.scene for each in decided)])[1:]
        time = self._times([any(each.grouping) for each in decided], smooth)
        self.circumstances = Circumstances(time, table.stops, table.flash, table.is_raw, names)
        grouped = np.flatnonzero(np.isfinite(time) & ~self.is_twin)
        neighbours = Neighbours.among(self.circumstances, grouped, self.folder)
        streams = numbered(zip(self.folder, table.camera, table.flash, names, smooth, strict=True))
        streams[~(np.isfinite(time) & table.has_colour) | self.is_twin] = -1
        streams[[row for row in self.absent if not self.is_lapse[row]]] = -1
        palettes = [each.palette if each else None for each in self.alone]
        self.views = views = Views.find(table, time, streams, palettes, self.is_lapse)

        votes = [0.5 if each and each.estimate.mixture else -0.5 for each in self.alone]
        # Frames of one view that were judged apart would flicker.
        self.is_view_mixed = (np.bincount(views.first, votes)[views.first] > 0) & ~self.is_lapse

        self.analyses = list(self.alone)
        """With the evidence of other photos."""
        for row, each in evidence.with_peaks_chosen(self.alone, table, neighbours).items():
            self.analyses[row], table.estimate[row] = each, each.chromaticity
        whitened = natural.towards_whites(table, neighbours)
        own = natural.towards_camera(table, whitened)
        self.own_steps = np.stack([whitened, own], 1)

        def scenes(near: Neighbours, groups: Array) -> Array:
            by_name = rows_by(zip(groups, names, strict=True))
            named = row_pairs((rows[0], row) for rows in by_name for row in rows if names[row])
            in_views = np.array([views.first, np.arange(count)])
            alike = links(near, own, table.has_colour)
            return components(count, alike, in_views, twins, named)

        self.scene = shown = scenes(neighbours, self.folder)
        if self.folder.any():  # Two cameras' folders are shown as one shoot.
            everyone = np.zeros(count, int)
            across = scenes(Neighbours.among(self.circumstances, grouped, everyone), everyone)
            shown = components(count, *(np.array([x, np.arange(count)]) for x in (shown, across)))
        self._put_in_order(shown, twins)
        self.natural, self.settings = natural.natural_lights(
            table, whitened, neighbours, views, self.scene
        )
        self._measure(smooth)
        self.predictors = predictors_of(table, self.natural, neighbours.under(self.natural))
        for row, observation in self.absent.items():
            if observation.predictors:
                self.predictors[row] = np.reshape(observation.predictors, (2, -1))
        judged = [None if twin else x for x, twin in zip(self.analyses, self.is_twin, strict=True)]
        self.flags = flags_of(table, judged, self.natural, self.settings)

    def _times(self, is_asked: list[bool], smooth: Array) -> Array:
        """Photos with no capture time stay alone, or else are taken in the order of their names."""
        time, table, now, earlier = self.table.time.copy(), self.table, -1e12, None
        untimed = np.flatnonzero(np.isnan(time) & np.array(is_asked, bool))
        for row in untimed[np.lexsort([table.camera[untimed], self.folder[untimed]])].tolist():
            goes_on = earlier is not None and table.camera[row] == table.camera[earlier]
            own, other = self.alone[row], self.alone[earlier or 0]
            # Rendered photos with no time and no cast would all agree, so they must look alike.
            if goes_on and own and other and not (own.camera.is_sensor or smooth[row]):
                goes_on = shift_between(own, other) is not None
            now += _SECONDS_APART_IN_A_SERIES if goes_on else _LONG_PAUSE
            time[row], earlier = now, row
        return time

    def _put_in_order(self, scenes: Array, twins: Array) -> None:
        time, place = np.nan_to_num(self.table.time, nan=np.inf), np.arange(len(scenes))
        time[twins[1]], place[twins[1]] = time[twins[0]], twins[0]
        order = np.lexsort([self.is_twin, place, time])
        self.scenes = [order[rows].tolist() for rows in rows_by(scenes[order].tolist())]
        """Across folders, each in order of time, with a JPEG after its RAW."""

    def _measure(self, smooth: Array) -> None:
        """A chart and a time-lapse give the physical light, and so change the estimate."""
        table, analyses = self.table, self.analyses
        for scene in self.scenes:
            searched = {row: x for row in scene if (x := analyses[row]) and x.estimate.rough}
            for row, each in zip(searched, evidence.with_charts([*searched.values()]), strict=True):
                analyses[row] = each
                table.estimate[row] = light_to_chromaticity(each.estimate.light, each.camera)
                table.has_colour[row] = not each.estimate.note
        for run in (each for each in self.views.runs if self.is_lapse[each[0]]):
            frames = smooth[run[0]]
            table.estimate[run] = self.views.smoothed(run, table.estimate, table.precision, frames)
            for row in run:
                if analysis := analyses[row]:
                    analyses[row] = evidence.with_light(analysis, table.estimate[row])
