"""The photo, or its face, under the likeliest lights, each at its own place in a large plot."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QLineF, QMarginsF, QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QImage, QPainter

from wbapp.colour.lights import Light
from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import face_in, small_image

_LEAST_PLOT, _ACROSS, _MOST = 480, 8, 9
"""Pixels, and how many tiles would fit across the plot."""
_GAP, _APART = QMarginsF(4, 4, 4, 4), 0.8
_OFFSETS = 0, 0.8, -0.8, 1.3, -1.3, 1.9, -1.9
"""In tiles. One that would hide the likeliest clusters lies above or below, with a line to them."""


def has_room_for_tiles(room: QRectF) -> bool:
    return room.width() >= _LEAST_PLOT and room.height() >= 0.7 * _LEAST_PLOT


class Tiles(QObject):
    drawn = Signal()

    def __init__(self, workspace: Workspace, editing: Editing, display: Display) -> None:
        super().__init__()
        self._workspace, self._editing, self._display = workspace, editing, display
        self.placed: list[tuple[Light, QRectF]] = []
        self._points: list[QPointF] = []
        self._images: dict[Light, QImage] = {}
        self._asked: object = None
        self._worker = Latest("plot tiles", workspace.said.emit)

    def stop(self) -> None:
        self._worker.close()

    def place(
        self,
        lights: Sequence[Light],
        room: QRectF,
        clear: QRectF,
        position: Callable[[Light], QPointF],
    ) -> None:
        """Take the lights in order, but those that lie near another. No tile hides `clear`."""
        entry, loaded, self.placed = self._workspace.current, self._workspace.loaded, []
        if not (has_room_for_tiles(room) and entry and loaded and entry.edit):
            return
        side = room.width() / _ACROSS
        width, height = (1, 1) if entry.has_clear_face else loaded.preview.size
        shape = QPointF(width, height) * side / max(width, height) / 2
        self._points = []
        for light, point in ((each, position(each)) for each in lights):
            if any(QLineF(point, other).length() < _APART * side for other in self._points):
                continue
            taken = clear, *(each for _, each in self.placed)
            middles = (point + QPointF(0, side * each) for each in _OFFSETS)
            for area in (QRectF(middle - shape, middle + shape) for middle in middles):
                if room.contains(area) and not any(map(area.marginsAdded(_GAP).intersects, taken)):
                    self.placed.append((light, area))
                    self._points.append(point)
                    break
            if len(self.placed) == _MOST:
                break
        edits = {light: self._editing.edit_with(light) for light, _ in self.placed}
        screen, box = self._display.screen, entry.faces[0].box if entry.has_clear_face else None
        pixels = round(side * self._display.density)
        if (asked := (loaded, edits, screen, pixels)) == self._asked:
            return

        def work() -> dict[Light, QImage]:
            photo = (face_in(loaded.preview, box) if box else loaded.preview).fitted(pixels)
            return {x: small_image(photo, edit, screen) for x, edit in edits.items() if edit}

        self._asked = asked
        self._worker.submit(work, self._keep)

    def light_at(self, position: QPointF) -> Light | None:
        return next((light for light, area in self.placed if area.contains(position)), None)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(theme.QUIET)
        for (_, area), point in zip(self.placed, self._points, strict=False):
            painter.drawLine(point, area.center())
        for light, area in self.placed:
            if image := self._images.get(light):
                theme.draw_fitted(painter, image, area.toRect())

    def _keep(self, images: dict[Light, QImage]) -> None:
        self._images = images
        self.drawn.emit()
