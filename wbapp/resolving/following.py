"""The quick half of the model: each photo's default, and how fixes move it.

A fix reaches its room in full. Beyond that, the regression says how far it is typical of the day.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wbapp.colour.locus import chromaticity_to_mired, moved, steps_between
from wbapp.colour.spaces import Array
from wbapp.resolving import regression
from wbapp.resolving.decision import Reach
from wbapp.resolving.grouping import Grouping
from wbapp.resolving.likeness import ONE_SCENE, SECONDS
from wbapp.resolving.look import Curve, Look
from wbapp.resolving.matching import share_of_fix
from wbapp.resolving.natural import Settings, judge_settings
from wbapp.system.rows import numbered, rows_by

_STEADY_SECONDS = 90.0
"""The light can change unseen only in a longer pause, so only there does a fix's hold fade."""
_A_FRAME = 1e-6
"""So that between two fixes that hold in full, the gap still runs evenly from one to the other."""
_LED = 0.5
_TO_THE_FIXED_LIGHT = dict.fromkeys(Reach, 0.7) | {Reach.measured: 1.0, Reach.kept: 0.0}


class Observed(NamedTuple):
    light: Array
    gap: Array
    reach: Reach
    checksum: int


class Followed(NamedTuple):
    lights: Array
    leader: Array
    """The row of the fix that settles it, or -1."""
    checksums: Array
    """Of all the fixes that move it."""


class Defaults:
    """What each photo gets from its look, before any fix. It also answers for the fixes."""

    def __init__(self, grouping: Grouping, looks: Sequence[Look | None]) -> None:
        self.grouping, self.looks, table = grouping, looks, grouping.table
        self._anchors: dict[int, list[tuple[int, int, float]]] = {}
        self.is_natural = np.array([not look or look.is_learned for look in looks], bool)
        self.is_natural &= table.is_classified & ~grouping.is_lapse
        exact = judge_settings(table, table.estimate, grouping.scene, only_if_near=False)
        self.settings = Settings(*np.where(self.is_natural, grouping.settings, exact))
        lights = np.where(self.is_natural[:, None], grouping.natural, table.estimate)
        for rows in map(np.array, rows_by(zip(map(id, looks), table.is_raw.tolist(), strict=True))):
            look, rows = looks[rows[0]], rows[table.has_colour[rows] & ~self.settings.is_kept[rows]]
            part = look and len(rows) and (look.raw if table.is_raw[rows[0]] else look.rendered)
            if isinstance(part, Curve):
                analyses = [grouping.alone[row] for row in rows]
                was_auto = [bool(x and x.facts.balance_was_auto) for x in analyses]
                is_auto = table.is_raw[rows] & was_auto
                to_camera = np.nan_to_num(table.as_shot[rows] - lights[rows]) * is_auto[:, None]
                lights[rows] += part.offsets(lights[rows], to_camera)
            elif part:
                lights[rows] = moved(lights[rows], (grouping.predictors[rows] * part).sum(2))
        self.lights = np.where(self.settings.is_kept[:, None], table.as_shot, lights)
        for row, absent in grouping.absent.items():
            if np.isfinite(absent.gap).all():
                self.lights[row] = np.subtract(absent.light, absent.gap)
        self._learns = table.is_raw & table.has_colour & ~grouping.is_lapse

    def follow(self, fixes: Mapping[int, Observed]) -> Followed:
        """`fixes` are those that lead."""
        gaps, checksums = self._of_the_day(fixes)
        rows, holds = self.holds({row: fix.reach for row, fix in fixes.items()})
        if holds.any():
            table, given = self.grouping.table, np.zeros((len(gaps), 6))
            given[list(fixes)] = [
                (*x.gap, *x.light, _TO_THE_FIXED_LIGHT[x.reach], x.checksum) for x in fixes.values()
            ]
            gap, light, share, checksum = np.split(given[rows], (2, 4, 5), 2)
            views, leftover = self.grouping.views.first, table.mean_colour - self.lights
            is_tied = views[rows] == views
            # How a RAW's default differs from the fixed one's is mostly the two estimates' error.
            to_light = share[..., 0] * (~is_tied | (share[..., 0] == 1))
            gap += (to_light * table.is_raw)[..., None] * (light - self.lights - gap)
            is_guessed = ~table.is_raw & ~is_tied
            gap *= np.where(is_guessed, share_of_fix(leftover - leftover[rows], gap), 1)[..., None]
            gaps = gaps * (1 - holds.sum(0))[:, None] + (holds[..., None] * gap).sum(0)
            checksums += (checksum[..., 0] * (holds > 0)).sum(0).astype(int)
        return Followed(self.lights + gaps, leaders_of(rows, holds), checksums)

    def holds(self, reaches: Mapping[int, Reach]) -> tuple[Array, Array]:
        """Return [2, photos]: the fixes before and after each photo, and their shares.

        It is the posterior of a gap that wanders in the pauses. The fixes of a photo's own view
        come first, then those from its camera, and then the rest of its scene's.
        """
        grouping, count = self.grouping, len(self.lights)
        rows, holds = np.zeros((2, count), int), np.zeros((2, count))
        if not (found := [each for row in reaches for each in self._anchors_of(row)]):
            return rows, holds
        fixed, anchors, pauses = map(np.array, zip(*found, strict=True))
        # The user's own word for a scene, or for a fix's reach, is taken in full.
        fades = np.array([reaches[row] is Reach.shoot for row in fixed.tolist()])
        fades &= grouping.circumstances.scene_name[fixed] == 0
        is_same_camera = grouping.table.camera[fixed] == grouping.table.camera[anchors]
        counted = np.ones(len(fixed), bool), is_same_camera, fixed == anchors
        for level, (groups, rank) in enumerate(self._levels):
            if not len(order := np.flatnonzero(counted[level])):
                continue
            order = order[rank[anchors[order]].argsort(kind="stable")]
            before = rank[anchors[order]].searchsorted(rank, "right") - 1
            places = np.array([before, before + 1])
            near = order[places.clip(0, len(order) - 1)]
            paused = np.abs(self._paused - self._paused[anchors[near]]) + pauses[near]
            apart = paused / SECONDS * fades[near] * (level < 2)
            apart += _A_FRAME * (np.abs(rank - rank[anchors[near]]) + 1e-3)
            is_there = (places >= 0) & (places < len(order)) & (groups[anchors[near]] == groups)
            alone = np.exp(-apart) * is_there * grouping.table.has_colour
            shares = alone * (1 - alone[::-1] ** 2) / (1 - alone.prod(0) ** 2)
            is_taken = shares.sum(0) >= (_LED if level else 0)
            rows, holds = np.where(is_taken, fixed[near], rows), np.where(is_taken, shares, holds)
        return rows, holds

    def folders_reached(self, row: int, reach: Reach) -> list[int]:
        """Return rows that stand for the other folders in a fix's reach."""
        time, folder = self.grouping.table.time, self.grouping.folder
        is_near = np.abs(time - time[row]) < regression.DAY_SECONDS
        is_near &= self._learns & self._learns[row]
        near = np.flatnonzero(is_near & (reach is Reach.shoot) & (folder != folder[row]))
        ends = near[np.unique(folder[near], return_index=True)[1]]
        return [*ends.tolist(), *(anchor for _, anchor, _ in self._anchors_of(row)[1:])]

    def _of_the_day(self, fixes: Mapping[int, Observed]) -> tuple[Array, Array]:
        """A JPEG's camera balanced each frame anew, so its cast says nothing of the day."""
        time, folder = self.grouping.table.time, self.grouping.folder
        steps, checksums = np.zeros_like(self.lights), np.zeros(len(time), int)
        fixed = np.array([row for row, x in fixes.items() if x.reach is Reach.shoot], int)
        fixed = fixed[self._learns[fixed]]
        fixed = fixed[time[fixed].argsort(kind="stable")]
        days = np.cumsum(np.diff(time[fixed], prepend=-np.inf) > regression.DAY_SECONDS)
        for own in rows_by(np.where(np.isnan(time[fixed]), -1 - folder[fixed], days).tolist()):
            rows = fixed[own]
            if np.isnan(time[rows[0]]):
                reached = np.isnan(time) & (folder == folder[rows[0]])
            else:
                reached = np.abs(time - time.clip(*time[rows[[0, -1]]])) < regression.DAY_SECONDS
            reached &= self._learns
            start = self.lights[rows]
            gaps = steps_between(start, start + [fixes[row].gap for row in rows.tolist()])
            points = self._points
            steps[reached] += regression.posterior_mean(points[reached], points[rows], gaps)
            checksums[reached] += sum(fixes[row].checksum for row in rows.tolist())
        return moved(self.lights, steps) - self.lights, checksums

    def _anchors_of(self, row: int) -> list[tuple[int, int, float]]:
        """A fix enters each other folder at the frame most like it, after the pause between."""
        if row not in self._anchors:
            grouping, known = self.grouping, self.grouping.circumstances
            self._anchors[row] = found = [(row, row, 0.0)]
            others = (grouping.folder != grouping.folder[row]) & (known.is_raw == known.is_raw[row])
            is_apart = grouping.is_lapse | grouping.is_twin | grouping.is_lapse[row]
            rows, name = np.flatnonzero(others & ~is_apart), known.scene_name[row]
            likeness = known.likeness(rows, np.array([row]), self._mired)
            likeness += (known.scene_name[rows] == name) & (name > 0)
            rows, likeness = rows[likeness >= ONE_SCENE], likeness[likeness >= ONE_SCENE]
            for own in rows_by(grouping.folder[rows].tolist()):
                anchor = int(rows[own][likeness[own].argmax()])
                pause = np.nan_to_num(abs(grouping.table.time[anchor] - grouping.table.time[row]))
                found.append((row, anchor, max(float(pause) - _STEADY_SECONDS, 0)))
        return self._anchors[row]

    @cached_property
    def _mired(self) -> Array:
        return chromaticity_to_mired(self.lights)

    @cached_property
    def _points(self) -> Array:
        return regression.as_points(self.grouping.table, self.lights, self.grouping.predictors)

    @cached_property
    def _levels(self) -> list[tuple[Array, Array]]:
        """Return each row's group, and its rank by group and time: in scenes, cameras and views."""
        grouping, views = self.grouping, self.grouping.views.first
        scenes = np.where(grouping.is_lapse, -1 - views, grouping.scene).tolist()
        kinds = grouping.table.is_raw.tolist(), grouping.table.camera.tolist()
        levels = [*(numbered(zip(scenes, each, strict=True)) for each in kinds), views]
        return [(x, np.lexsort([grouping.circumstances.time, x]).argsort()) for x in levels]

    @cached_property
    def _paused(self) -> Array:
        """Return the seconds that its folder's cameras have spent in pauses up to each row."""
        time, paused = self.grouping.table.time, np.zeros(len(self.lights))
        order = np.lexsort([time, self.grouping.folder])
        paused[order[1:]] = np.nan_to_num(np.diff(time[order]) - _STEADY_SECONDS).clip(0).cumsum()
        return paused


def leaders_of(rows: Array, holds: Array) -> Array:
    strongest = np.take_along_axis(rows, holds.argmax(0)[None], 0)[0]
    return np.where(holds.sum(0) >= _LED, strongest, -1)
