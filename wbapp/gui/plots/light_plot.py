"""The rg plot: why the app chose this light, and what else the light might have been."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPen

from wbapp.colour.describing import describe_light, effect
from wbapp.colour.lights import Light, rg_to_rgb, rgb_to_rg
from wbapp.colour.temperature import shift_mired
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD, METHODS
from wbapp.gui import theme
from wbapp.gui.keys import ARROWS, keep_arrow_keys
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.plots import shapes
from wbapp.gui.plots.frame import PlotFrame
from wbapp.gui.plots.pulls import Pulls
from wbapp.gui.plots.tiles import Tiles, has_room_for_tiles
from wbapp.gui.viewer.display import Display
from wbapp.shoot.entry import Entry

_LABELLED_KELVINS = (6500, 3000, 4000, 10_000, 5000, 2000, 2500)
_RING = QRect(-12, -12, 25, 25)
_WORTH_A_TILE = 1e-4
_TO_THE_SIDES = 30, -30, 40, -40, 55, -55, 70, -70
"""Mired."""
_CLUSTERS_IN_VIEW = 8
_MARGIN = 9
"""The pixels that a handle needs to be seen whole."""
_BLACK, _WHITE = QColor("black"), QColor("white")
_MARKERS: dict[str, dict[str, Any]] = {
    "Estimate": {"symbol": "+", "size": 13, "brush": _WHITE, "pen": _BLACK},
    "As shot": {"symbol": "t1", "size": 11, "brush": theme.QUIET, "pen": _BLACK},
    "Edit": {"symbol": "o", "size": 19, "brush": None, "pen": pg.mkPen(theme.CHOSEN, width=2)},
    "Others": {"symbol": "d", "size": 10, "brush": QColor("#b890e8"), "pen": _BLACK},
}


class LightPlot(PlotFrame):
    def __init__(self, workspace: Workspace, editing: Editing, display: Display) -> None:
        super().__init__("r: warmer photo →", "g: pinker photo →")
        self._workspace, self._editing = workspace, editing
        self.setAccessibleName("Lights in rg space")
        self.setAccessibleDescription(
            "Click a cluster, drag, or use the arrow keys to set the light"
        )
        self.box.setAspectLocked(True)
        self.box.invertX(True)  # So that to the right the photo gets warmer, as with the slider.
        self.showAxis("top")
        self.key.least_lines = 2
        self.pulls, self.tiles = Pulls(), Tiles(workspace, editing, display)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._cloud = pg.ImageItem(axisOrder="row-major")
        self._black_body = pg.PlotCurveItem(pen=pg.mkPen("#909090"), antialias=True)
        dotted = pg.mkPen("#90a8d0", style=Qt.PenStyle.DotLine)
        self._daylight = pg.PlotCurveItem(pen=dotted, antialias=True)
        self._ticks = pg.ScatterPlotItem(size=3, pen=None, brush=theme.QUIET)
        self.clusters = pg.ScatterPlotItem(
            pen=pg.mkPen(0, 0, 0, 110), useCache=False, antialias=True
        )
        dashed = pg.mkPen(theme.TEXT, style=Qt.PenStyle.DashLine)
        self.region = pg.PlotCurveItem(pen=dashed, antialias=True)
        self.markers = {name: pg.ScatterPlotItem(**style) for name, style in _MARKERS.items()}
        self.readout = ""
        below = self._cloud, self._black_body, self._daylight, self._ticks, self.clusters
        for item in (*below, self.region, *self.pulls.strokes.values(), *self.markers.values()):
            self.addItem(item)
        self.box.sigTransformChanged.connect(self._view_changed)
        self._is_large = False
        self.box.sigResized.connect(self._resized)
        self.tiles.drawn.connect(self.viewport().update)
        self._keyed = {
            "Applied": self.markers["Edit"],
            "Estimate": self.markers["Estimate"],
            "As shot": self.markers["As shot"],
            "Possible": pg.ScatterPlotItem(size=9, pen=None, brush=QColor("#f0c090")),
        }
        self.key.show_entries(self._keyed)
        self._points: list[tuple[Light, str]] = []
        self._likeliest: list[Light] = []
        self._cluster_points: list[tuple[Light, str]] = []
        self._drawn: tuple[object, Estimate | None] = None, None
        self._lights: list[Light] = []
        self._drags = 0
        self._dragged_from: QPointF | None = None
        self._ring = QRect()
        self.soon = QTimer(self, singleShot=True, interval=50)  # The picture is drawn first.
        self.soon.timeout.connect(self._refresh)
        workspace.shown.connect(self.soon.start)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self._edited)
        self._refresh()

    def _view_changed(self) -> None:
        """The kelvins lie above the plot, clear of the clusters, where they have room."""
        width = QFontMetrics(self.small_font).horizontalAdvance("10000 K") + 6
        labels: dict[float, tuple[float, str]] = {}
        for kelvin, r in zip(_LABELLED_KELVINS, self._ticks.getData()[0], strict=False):
            across = self.to_widget(r, 0).x()
            if all(abs(across - other) >= width for other in labels):
                labels[across] = r, f"{kelvin} K"
        self.getAxis("top").setTicks([list(labels.values())])
        self._place_tiles()

    def _resized(self) -> None:
        """A large plot has room for its tiles only if it shows no more than the likely lights."""
        if (is_large := has_room_for_tiles(self.box.sceneBoundingRect())) != self._is_large:
            self._is_large = is_large
            self.reset_view()

    def _place_tiles(self) -> None:
        def position(light: Light) -> QPointF:
            return self.to_widget(*rgb_to_rg(light))

        earlier, clear = self.tiles.placed, QRectF()
        for light in (*self._editing.lights, *self._likeliest[:_CLUSTERS_IN_VIEW]):
            clear |= QRectF(_RING).translated(position(light))
        for stroke in self.pulls.strokes.values():
            clear |= stroke.mapRectToScene(stroke.boundingRect())
        lights, entry = self._likeliest, self._workspace.current
        if self._is_large and entry and (result := entry.result):  # Each side is to have some.
            camera = result.analysis.camera
            sides = [shift_mired(result.default_light, x, camera) for x in _TO_THE_SIDES]
            lights = [*lights[:_CLUSTERS_IN_VIEW], *sides, *lights]
        self.tiles.place(lights, self.box.sceneBoundingRect(), clear, position)
        if self.tiles.placed != earlier:
            self.viewport().update()

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._workspace.current:
            self.soon.start()

    def _edited(self) -> None:
        self._bring_into_view()
        self._move_edit()
        self.soon.start()

    def _bring_into_view(self) -> None:
        """A light that is added or moved elsewhere in the window must not be lost off the edge."""
        earlier, self._lights = self._lights, self._editing.lights
        if self._points and self._dragged_from is None:
            inside = self.box.sceneBoundingRect().adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
            moved = (light for light in self._lights if light not in earlier)
            if not all(inside.contains(self.to_widget(*rgb_to_rg(light))) for light in moved):
                self.reset_view()

    def _classified(self) -> Estimate | None:
        entry = self._workspace.current
        if entry and entry.analysis and entry.analysis.estimate.centres is not None:
            return entry.analysis.estimate
        return self._workspace.opinions.get(DEFAULT_METHOD)

    def _refresh(self) -> None:
        loaded, classified = self._workspace.loaded, self._classified()
        for item in self.getPlotItem().items:
            item.setVisible(loaded is not None)
        if loaded is None:
            self._points, self._drawn = [], (None, None)
            return
        sample, changed = loaded.overview.sample, (loaded, classified) != self._drawn
        if loaded is not self._drawn[0]:
            self._cloud.setImage(loaded.cloud, autoLevels=False)
            self._cloud.setRect(QRectF(0, 0, 1, 1))
            curve = shapes.black_body(1e6 / np.linspace(40, 600, 29), sample.camera)
            self._black_body.setData(*curve.T)
            self._daylight.setData(*shapes.daylight(sample.camera).T)
            ticks = shapes.black_body(np.array(_LABELLED_KELVINS), sample.camera)
            self._ticks.setData(pos=ticks)
            self._view_changed()
        if changed:
            self._draw_clusters(classified)
        self._drawn = loaded, classified
        self._draw_markers(sample.before, classified)
        if changed:
            self.reset_view()
        self._place_tiles()

    def _draw_clusters(self, estimate: Estimate | None) -> None:
        loaded, self._cluster_points, self._likeliest = self._workspace.loaded, [], []
        if not (loaded and estimate) or estimate.centres is None or estimate.probabilities is None:
            self.clusters.clear()
            return
        order = np.argsort(-estimate.probabilities)  # The small ones are drawn on top.
        centres, shares = estimate.centres[order], estimate.probabilities[order]
        brushes = theme.light_colours(centres, loaded.overview.sample.camera)
        for brush, share in zip(brushes, shares, strict=True):
            brush.setAlphaF(0.9 if share > 0.002 else 0.4)
        self.clusters.setData(pos=rgb_to_rg(centres), size=3 + 48 * np.sqrt(shares), brush=brushes)
        self._likeliest = [estimate.light.like(each) for each in centres[shares > _WORTH_A_TILE]]
        self._cluster_points = [
            (estimate.light.like(centre), f"{share:.1%} likely")
            for centre, share in zip(centres, shares, strict=True)
        ]

    def _draw_markers(self, before: Light, classified: Estimate | None) -> None:
        workspace = self._workspace
        analysis = workspace.current.analysis if workspace.current else None
        others = {
            METHODS[name].title: estimate.light
            for name, estimate in workspace.opinions.items()
            if METHODS[name] is not workspace.method
            and (workspace.compare_methods or name == DEFAULT_METHOD)
        }
        self._mark("As shot", [before])
        self._mark("Others", list(others.values()))
        self._mark("Estimate", [analysis.estimate.light] if analysis else [])
        named = {"As shot": before, **others} | (
            {"Estimate": analysis.estimate.light} if analysis else {}
        )
        self._points = [(light, name) for name, light in named.items()] + self._cluster_points
        result = workspace.current.result if workspace.current else None
        entries = self._keyed | self.pulls.show(result)
        self.key.show_entries(entries | ({"Methods": self.markers["Others"]} if others else {}))
        self.region.clear()
        if classified and classified.uncertainty:
            self.region.setData(*shapes.ring(classified.light, classified.uncertainty).T)
        self._move_edit()

    def _mark(self, name: str, lights: list[Light]) -> None:
        self.markers[name].setData(pos=rgb_to_rg(np.reshape(lights, (-1, 3))))

    @property
    def edit_position(self) -> QPointF | None:
        light = self._editing.trial or self._editing.light
        return self.to_widget(*rgb_to_rg(light)) if light and self._points else None

    @property
    def handles(self) -> list[QPointF]:
        """Where the lights of a photo in mixed light are drawn."""
        lights = self._editing.lights if self._points else []
        return [self.to_widget(*rgb_to_rg(light)) for light in lights if len(lights) > 1]

    def _handle_at(self, position: QPointF) -> int | None:
        gaps = [QLineF(handle, position).length() for handle in self.handles]
        return gaps.index(min(gaps)) if gaps and min(gaps) <= _RING.width() / 2 else None

    def _move_edit(self) -> None:
        """Repaint no more than where the ring was and is."""
        ring = QRect()
        for position in (self.edit_position, *self.handles):
            if position is not None:
                ring |= _RING.translated(position.toPoint())
        self.viewport().update(ring.united(self._ring))
        self._ring = ring

    def paint_over(self, painter: QPainter) -> None:
        area = self.box.sceneBoundingRect()
        painter.setClipRect(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.small_font)
        self.tiles.paint(painter)
        for number, handle in enumerate(self.handles, 1):
            painter.setPen(QPen(_WHITE, 1.5))
            painter.setBrush(theme.PANEL)
            painter.drawEllipse(handle, 8, 8)
            area = _RING.translated(handle.toPoint())
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(number))
            self._ring |= area
        if (position := self.edit_position) is not None:
            painter.setPen(_MARKERS["Edit"]["pen"])
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(position, 9, 9)
            self._ring |= _RING.translated(position.toPoint())
        if self.readout:
            theme.draw_tag(painter, self.readout, area.adjusted(0, -6, 6, 0), left=False)

    def reset_view(self) -> None:
        """Show the everyday lights and all that matters for this photo."""
        if loaded := self._workspace.loaded:
            everyday = shapes.black_body(np.array([3000, 9000]), loaded.overview.sample.camera)
            marked = self.markers.values()
            parts = [np.transpose(item.getData()) for item in (self.region, *marked)]
            parts.append(rgb_to_rg(self._editing.lights or [loaded.overview.sample.before]))
            if not (self._is_large and self._likeliest):
                parts.append(everyday)
            points = np.vstack([part for part in parts if np.ndim(part) == 2])
            low, high = points.min(0), points.max(0)
            self.box.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.17)

    def _point_at(self, position: QPointF) -> tuple[Light, str] | None:
        if not self._points:
            return None
        if light := self.tiles.light_at(position):
            return light, "This one"
        position = self.to_data(position)
        offsets = rgb_to_rg([light for light, _ in self._points]) - (position.x(), position.y())
        pixels = np.linalg.norm(offsets / self.box.viewPixelSize(), axis=1)
        return self._points[pixels.argmin()] if pixels.min() <= 9 else None

    def _say(self, light: Light | None, what: str = "") -> None:
        self.readout = ""
        if light and (loaded := self._workspace.loaded):
            words = describe_light(light, loaded.overview.sample.camera)
            self.readout = f"{what}{': ' * bool(what)}{words}"
        self.viewport().update(0, 0, self.width(), 2 * self.fontMetrics().height() + 6)

    def _set(self, r: float, g: float, gesture: object = None) -> None:
        if present := self._editing.light:
            light = present.like(np.maximum(rg_to_rgb((r, g)), 0.01))
            self._editing.set_light(light, gesture)
            if loaded := self._workspace.loaded:
                sample = loaded.overview.sample
                self._say(
                    light, f"Without it the photo is {effect(light, sample.before, sample.camera)}"
                )

    def on_hover(self, position: QPointF) -> None:
        self._editing.point_at_light(index := self._handle_at(position))
        if index is not None:
            self._editing.try_light(None)
            self._say(self._editing.lights[index], f"Light {index + 1}")
            return
        light, what = self._point_at(position) or (None, "")
        self._editing.try_light(light)
        self._say(light, what)

    def on_click(self, position: QPointF) -> None:
        if (index := self._handle_at(position)) is not None:
            self._editing.choose_light(index)
        elif point := self._point_at(position):
            self._editing.set_light(point[0])
        else:
            self._set(*self.to_data(position).toTuple())

    def on_drag(self, start: QPointF, position: QPointF, *, finished: bool) -> None:
        if start != self._dragged_from:
            self._dragged_from = start
            self._editing.point_at_light(None)
            if (index := self._handle_at(start)) is not None:
                self._editing.choose_light(index)
        self._set(*self.to_data(position).toTuple(), gesture=("plot", self._drags))
        self._dragged_from = None if finished else start
        self._drags += finished

    def leaveEvent(self, event: QEvent) -> None:
        self._editing.try_light(None)
        self._editing.point_at_light(None)
        self._say(None)

    def event(self, event: QEvent) -> bool:
        return keep_arrow_keys(event) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (arrow := ARROWS.get(Qt.Key(event.key()))) and (light := self._editing.light):
            r, g = rgb_to_rg(light)
            self._set(r - 0.002 * arrow.x(), g - 0.002 * arrow.y(), gesture="plot keys")
        else:
            event.ignore()
