"""The whole shoot's lights, by temperature and tint so that different cameras can be compared."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtWidgets import QRubberBand

from wbapp.colour.temperature import light_to_mired
from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.plots.overview import Overview
from wbapp.gui.threads import Latest
from wbapp.rendering.edit import Edit
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.entry import Entry

_KELVINS = (2000, 2500, 3000, 4000, 5000, 6500, 10_000, 25_000)
_GROUPS = {
    "RAW": {"symbol": "o", "size": 7, "brush": theme.TEXT},
    "Cast in a JPEG": {"symbol": "s", "size": 6, "brush": theme.QUIET},
    "Worth a look": {"symbol": "o", "size": 7, "brush": theme.DOUBT},
}


def _position(analysis: Analysis, edit: Edit) -> tuple[float, float]:
    return light_to_mired(edit.applied(analysis.before, analysis.camera), analysis.camera)


def _group(entry: Entry) -> str:
    if entry.needs_a_look:
        return "Worth a look"
    return "RAW" if entry.analysis and entry.analysis.camera.is_sensor else "Cast in a JPEG"


class ShootPlot(Overview):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__("Temperature, K", "Tint", Latest("shoot plot", workspace.said.emit), 400)
        self._workspace, self._editing = workspace, editing
        self.setAccessibleName("The whole shoot's lights")
        self.setAccessibleDescription("Click a point, or drag a box, to select photos")
        self.getAxis("bottom").setTicks([[(1e6 / kelvin, str(kelvin)) for kelvin in _KELVINS]])
        self.box.invertX(True)  # As the slider runs.
        self._groups = [pg.ScatterPlotItem(pen=None, **style) for style in _GROUPS.values()]
        self._rings = pg.ScatterPlotItem(size=13, brush=None, pen=pg.mkPen(theme.CHOSEN, width=1.5))
        for item in (*self._groups, self._rings):
            self.addItem(item)
        for item, name in zip(self._groups, _GROUPS, strict=True):
            self.key.show_entries({**self.key.entries, name: item})
        self.positions: dict[Entry, tuple[float, float]] = {}
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        for signal in (workspace.estimated, workspace.opened, editing.changed):
            signal.connect(self._schedule)
        workspace.selection_changed.connect(self._ring_selection)

    def _refresh(self) -> None:
        known = [(entry, entry.analysis, entry.edit) for entry in self._workspace.entries]
        groups = {entry: _group(entry) for entry in self._workspace.entries}
        self._worker.submit(
            lambda: {entry: _position(r, edit) for entry, r, edit in known if r and edit},
            lambda positions: self._draw(positions, groups),
        )

    def _draw(self, positions: dict[Entry, tuple[float, float]], groups: dict[Entry, str]) -> None:
        grew, self.positions = positions.keys() != self.positions.keys(), positions
        members: dict[str, list[tuple[float, float]]] = {name: [] for name in _GROUPS}
        for entry, position in positions.items():
            members[groups[entry]].append(position)
        for item, own in zip(self._groups, members.values(), strict=True):
            item.setData(pos=np.reshape(own, (-1, 2)))
        self._ring_selection()
        if grew:
            self.reset_view()

    def _ring_selection(self) -> None:
        chosen = [
            self.positions[entry] for entry in self._workspace.selection if entry in self.positions
        ]
        self._rings.setData(pos=np.reshape(chosen, (-1, 2)))

    def reset_view(self) -> None:
        points = np.array([(120, -25), (340, 35), *self.positions.values()])
        low, high = points.min(0), points.max(0)
        self.box.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.08)

    def _entry_at(self, position: QPointF) -> Entry | None:
        if not self.positions:
            return None
        offsets = np.array(list(self.positions.values())) - self.to_data(position).toTuple()
        pixels = np.linalg.norm(offsets / self.box.viewPixelSize(), axis=1)
        return list(self.positions)[pixels.argmin()] if pixels.min() <= 9 else None

    def on_hover(self, position: QPointF) -> None:
        entry = self._entry_at(position)
        self.setToolTip(theme.plain_tip(entry.path.name) if entry else self.accessibleDescription())

    def on_click(self, position: QPointF) -> None:
        if (entry := self._entry_at(position)) in self._workspace.entries and entry:
            self._workspace.show(entry)

    def on_drag(self, start: QPointF, position: QPointF, *, finished: bool) -> None:
        self._band.setGeometry(QRect(start.toPoint(), position.toPoint()).normalized())
        self._band.setVisible(not finished)
        if finished:
            area = QRectF(self.to_data(start), self.to_data(position)).normalized()
            known = (entry for entry in self._workspace.entries if entry in self.positions)
            if inside := [entry for entry in known if area.contains(*self.positions[entry])]:
                if self._workspace.current not in inside:
                    self._workspace.show(inside[0])
                self._workspace.select(set(inside))
