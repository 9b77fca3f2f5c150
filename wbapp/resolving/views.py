"""Frames of one view show the same surfaces, which measure how their lights differ.

That is far surer than either estimate. It serves a flickering burst, a bracket, a backdrop and a
time-lapse alike.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wbapp.colour.spaces import Array
from wbapp.photos.palette import Palette
from wbapp.resolving.features import Table
from wbapp.resolving.likeness import SECONDS
from wbapp.system.rows import rows_by

BRACKET_SECONDS, _BRACKET_STOPS = 5.0, 0.5
_CLIPPED_FRAME = 0.7
"""The correlation that is left between a bracket's frames, of which one is largely blown."""
_LONGEST_PAUSE_FRAMES = 5
_LEVELLING = 0.02
"""It keeps a slope through very few frames from being all noise."""


@lru_cache(2**15)
def _tie(own: Palette | None, theirs: Palette | None) -> Array | None:
    return own.tie_to(theirs) if own and theirs else None


def _is_one_frame(own: Palette | None, theirs: Palette | None) -> bool:
    return bool(own and theirs and own.shows_same_frame(theirs, _CLIPPED_FRAME))


class Views(NamedTuple):
    first: Array
    """For each row, the row that begins its view."""
    offsets: Array
    """The measured step from that one's light to its own."""
    runs: list[list[int]]
    """The views of several frames, each in order of time."""

    @classmethod
    def find(
        cls,
        table: Table,
        time: Array,
        streams: Array,
        palettes: Sequence[Palette | None],
        is_lapse: Array,
    ) -> "Views":
        """A stream is one camera's frames that may share a view. Rows of stream -1 have none."""
        first, offsets = np.arange(len(table)), np.zeros((len(table), 2))
        is_raw, stops, order = table.is_raw, table.stops, time.argsort(kind="stable")
        order = order[streams[order] >= 0]
        for rows in (order[each] for each in rows_by(streams[order].tolist())):
            pauses, anchor = np.diff(time[rows]), rows[0]
            # A building going up is shot once an hour, and is still one time-lapse.
            usual = np.median(pauses) if is_lapse[anchor] and len(pauses) > 2 else 0
            goes_on = pauses <= max(SECONDS, _LONGEST_PAUSE_FRAMES * usual)
            is_stepped = np.abs(np.diff(stops[rows])) > _BRACKET_STOPS
            is_bracket = is_stepped & (pauses < BRACKET_SECONDS)
            for index in np.flatnonzero(goes_on).tolist():
                earlier, row = rows[index], rows[index + 1]
                own, theirs = palettes[row], palettes[earlier]
                is_held = is_bracket[index] and _is_one_frame(own, theirs)
                # From one frame for as long as it will do, so that errors do not add up.
                shift = _tie(own, palettes[anchor]) if first[anchor] == first[earlier] else None
                if shift is None:
                    anchor, shift = earlier, _tie(own, theirs)
                # A camera holds its balance through a bracket, and its tone curve makes the shift.
                if (is_held and not is_raw[row]) or (shift is None and (is_held or is_lapse[row])):
                    anchor, shift = earlier, np.zeros(2)
                if shift is not None:
                    first[row], offsets[row] = first[anchor], offsets[anchor] + shift
        runs = (order[each].tolist() for each in rows_by(first[order].tolist()))
        return cls(first, offsets, [run for run in runs if len(run) > 1 or is_lapse[run[0]]])

    def tied(self, lights: Array, precision: Array) -> Array:
        """Return the lights with their measured differences, around each view's weighted median."""
        tied = lights.copy()
        for run in self.runs:
            tied[run] = self.offsets[run] + _median(lights[run] - self.offsets[run], precision[run])
        return tied

    def smoothed(self, run: list[int], lights: Array, precision: Array, frames: int) -> Array:
        """Return a time-lapse's lights. What was not measured is fitted by a line over `frames`.

        A plain average would bend the ends of a steady ramp.
        """
        reach = min(frames, len(run))
        lags = np.arange(-reach, reach + 1) / (frames / 3)

        def moment(values: Array, power: int) -> Array:
            kernel = np.exp(-0.5 * lags**2) * lags**power
            return np.convolve(precision[run] * values, kernel)[reach:-reach]

        total, first, second = (moment(np.ones(len(run)), power) for power in range(3))
        second = second + _LEVELLING * total
        lines = [
            (second * moment(each, 0) - first * moment(each, 1)) / (total * second - first**2)
            for each in (lights[run] - self.offsets[run]).T
        ]
        return self.offsets[run] + np.transpose(lines)


def _median(values: Array, weights: Array) -> list[float]:
    def along(own: Array) -> float:
        ordered = weights[order := own.argsort()]
        return float(np.interp(weights.sum() / 2, ordered.cumsum() - ordered / 2, own[order]))

    return [along(each) for each in values.T]
