"""The light over time, for the selected photos or else the scene: as estimated and as applied."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from wbapp.colour.lights import Light
from wbapp.colour.spaces import Array
from wbapp.colour.temperature import light_to_mired
from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.plots.overview import Overview
from wbapp.gui.threads import Latest
from wbapp.rendering.edit import Edit
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.entry import Entry

_KELVINS = (2000, 2500, 2750, 3000, 3250, 3500, 4000, 4500, 5000, 5750, 6500, 8000, 10_000, 25_000)


class _Frame(NamedTuple):
    entry: Entry
    alone: Analysis
    edit: Edit
    is_fixed: bool


def _heights(frames: list[_Frame]) -> Array:
    """Return each frame's estimated and applied mired, negated so that more kelvins are higher."""

    def height(light: Light, alone: Analysis) -> float:
        return -light_to_mired(light, alone.camera)[0]

    return np.reshape(
        [
            (
                height(alone.estimate.light, alone),
                height(edit.applied(alone.before, alone.camera), alone),
            )
            for _, alone, edit, _ in frames
        ],
        (-1, 2),
    )


class TimePlot(Overview):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__("Frame", "Temperature, K", Latest("time plot", workspace.said.emit), 150)
        self._workspace = workspace
        self.setAccessibleName("The light over time")
        self.setAccessibleDescription("Click a frame to show it")
        self.getAxis("left").setTicks([[(-1e6 / kelvin, str(kelvin)) for kelvin in _KELVINS]])
        self.estimates = pg.ScatterPlotItem(size=4, pen=None, brush=theme.QUIET)
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(theme.TEXT, width=2), antialias=True)
        self.keyframes = pg.ScatterPlotItem(symbol="d", size=12, pen=None, brush=theme.DOUBT)
        self._ring = pg.ScatterPlotItem(size=15, brush=None, pen=pg.mkPen(theme.CHOSEN, width=1.5))
        named = {"Each alone": self.estimates, "Applied": self.curve, "Fixed": self.keyframes}
        for name, item in named.items():
            self.addItem(item)
            self.key.show_entries({**self.key.entries, name: item})
        self.addItem(self._ring)
        self._entries: list[Entry] = []
        self._heights = np.zeros((0, 2))
        for signal in (workspace.estimated, workspace.selection_changed, editing.changed):
            signal.connect(self._schedule)

    def _refresh(self) -> None:
        workspace, current = self._workspace, self._workspace.current
        entries = [entry for entry in workspace.selected() if not entry.raw]
        if len(entries) < 2 and current:
            entries = workspace.shoot.lapse_of(current) or workspace.shoot.scene_of(current)
        in_order = sorted(
            (each for each in entries if not each.raw), key=lambda each: each.taken or 0
        )
        frames = [
            _Frame(each, each.alone, edit, each.decision.fix is not None)
            for each in in_order
            if each.alone and (edit := each.edit)
        ]
        self._worker.submit(lambda: _heights(frames), lambda found: self._draw(frames, found))

    def _draw(self, frames: list[_Frame], heights: Array) -> None:
        entries, numbers = [frame.entry for frame in frames], np.arange(1, len(frames) + 1)
        is_new, self._entries, self._heights = entries != self._entries, entries, heights
        marked = numbers[:: max(len(numbers) // 8, 1)]
        self.getAxis("bottom").setTicks([[(number, str(number)) for number in marked]])
        self.estimates.setData(numbers, heights[:, 0])
        self.curve.setData(numbers, heights[:, 1])
        fixed = np.array([frame.is_fixed for frame in frames], bool)
        shown = np.array([entry is self._workspace.current for entry in entries], bool)
        self.keyframes.setData(numbers[fixed], heights[fixed, 1])
        self._ring.setData(numbers[shown], heights[shown, 1])
        low, high = self.box.viewRange()[1]
        if len(frames) and (is_new or heights.min() < low or heights.max() > high):
            self.reset_view()

    def reset_view(self) -> None:
        if len(self._heights):
            heights = self._heights.min() - 15, self._heights.max() + 15
            self.box.setRange(xRange=(0.5, len(self._heights) + 0.5), yRange=heights, padding=0.05)

    def _entry_at(self, position: QPointF) -> Entry | None:
        index = round(self.to_data(position).x()) - 1
        return self._entries[index] if 0 <= index < len(self._entries) else None

    def on_hover(self, position: QPointF) -> None:
        entry = self._entry_at(position)
        self.setToolTip(theme.plain_tip(entry.path.name) if entry else "")

    def on_click(self, position: QPointF) -> None:
        if (entry := self._entry_at(position)) and entry in self._workspace.entries:
            self._workspace.show(entry)

    def on_drag(self, start: QPointF, position: QPointF, *, finished: bool) -> None:
        self.on_click(position)
