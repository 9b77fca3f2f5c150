"""The photo, before and after. It draws what it is given, and says what the pointer does."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from wbapp.gui import theme
from wbapp.gui.keys import ARROWS
from wbapp.gui.model.loader import Box
from wbapp.gui.viewer.frames import Frame
from wbapp.gui.viewer.loupe import paint_loupe
from wbapp.gui.viewer.viewport import Viewport
from wbapp.photos.sample import Outline

_GAP, _GRIP, _PICKER_SIDE = 6, 10, 11


class Picture(QWidget):
    moved = Signal()
    """Another part of the photo is visible, or the same at another size."""
    picked = Signal(object)
    brushed = Signal(object, int)
    """The part of the photo under the brush, and the number of the stroke."""
    pointed_at = Signal(object)
    """The colour that is shown under the pointer, or None."""
    menu_asked = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.view = Viewport()
        self.frames: list[Frame] = []
        self.comparison, self.split = "split", 0.5
        self.holding_before = False
        self.tool: str | None = None
        """`pick`, `add` (a light, by picking a grey) or `brush`."""
        self.brush_radius, self._strokes = 45.0, 0
        self.message = ""
        self.mask_image: QImage | None = None
        self.chart: Outline = ()
        self.legend: dict[str, tuple[int, int, int]] = {}
        self.warning_at: Callable[[Box], str] = lambda _: ""
        """Says what is wrong with picking a part of the photo, if anything."""
        self._drag: str | None = None
        self._is_pointed_at = False
        self._pressed_at = self._pointer = QPointF()
        self.setMouseTracking(True)
        self.setMinimumSize(320, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Photo, before and after")

    def show_frames(self, frames: list[Frame]) -> None:
        old, new = ([id(each.before) for each in own] for own in (self.frames, frames))
        self.frames, self.view.photo = frames, QSizeF(*frames[0].box[2:])
        changed = self._visible().translated(self._second_pane(), 0)
        if self.comparison == "split":
            changed.setLeft(self.divider())
        self.update(changed.toAlignedRect() if old == new else self.rect())
        self._report_colour()

    def set_comparison(self, comparison: str) -> None:
        """Take `split`, `side` or `after`."""
        self.comparison = comparison
        self._lay_out()

    @property
    def picking(self) -> bool:
        return self.tool in ("pick", "skin", "add")

    def set_tool(self, tool: str | None) -> None:
        self.tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def hold_before(self) -> None:
        """Show the photo as it was until the key comes up, wherever the focus is."""
        self.holding_before = True
        self.update()
        self._report_colour()
        if app := QApplication.instance():
            app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        released = (
            isinstance(event, QKeyEvent) and kind == kind.KeyRelease and not event.isAutoRepeat()
        )
        if released or kind in (kind.WindowDeactivate, kind.MouseButtonPress):
            self.holding_before = False
            self.update()
            self._report_colour()
            if app := QApplication.instance():
                app.removeEventFilter(self)
        return False

    def zoom_to(self, zoom: float | None, anchor: QPointF | None = None) -> None:
        self.view.zoom_to(zoom, anchor)
        self._moved()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        now = self.view.zoom or self.view.fit_zoom
        # A step that would pass 100% stops there.
        self.zoom_to(1.0 if (now - 1) * (now * factor - 1) < 0 else now * factor, anchor)

    def _moved(self) -> None:
        self.update()
        self.moved.emit()

    def _lay_out(self) -> None:
        width = (self.width() - _GAP) // 2 if self.comparison == "side" else self.width()
        self.view.pane, self.view.density = QSizeF(width, self.height()), self.devicePixelRatioF()
        self._moved()

    def _second_pane(self) -> float:
        return self.view.pane.width() + _GAP if self.comparison == "side" else 0

    def _in_pane(self, point: QPointF) -> QPointF:
        return point - QPointF(self._second_pane() * (point.x() >= self._second_pane()), 0)

    def _visible(self) -> QRectF:
        return self.view.to_pane(self.frames[0].box).intersected(QRectF(QPointF(), self.view.pane))

    def divider(self) -> float:
        visible = self._visible()
        return round(visible.left() + self.split * visible.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            bare = event.region()
            if self.frames and not self.frames[0].after.hasAlphaChannel():
                bare -= self._visible().toRect().adjusted(2, 2, -2, -2)
            for part in bare:  # type: ignore[attr-defined]
                painter.fillRect(part, theme.SURROUND)
            if self.frames:
                self._paint_photo(painter)
            if self.message:
                painter.setPen(theme.TEXT)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(40, 0, -40, 0), flags, self.message)

    def _paint_photo(self, painter: QPainter) -> None:
        visible = self._visible()
        before, after = QRectF(visible), QRectF(visible)
        if self.holding_before:
            panes = [(before, 0.0, True)]
        elif self.comparison == "after":
            panes = [(after, 0.0, False)]
        else:
            if self.comparison == "split":
                before.setRight(self.divider())
                after.setLeft(self.divider())
            panes = [(before, 0.0, True), (after, self._second_pane(), False)]
        if self.holding_before and self.comparison == "side":
            panes.append((before, self._second_pane(), True))
        for area, shift, is_before in panes:
            painter.save()
            painter.translate(shift, 0)
            painter.setClipRect(area)
            self._paint_pane(painter, is_before)
            if is_before or len(panes) > 1:
                theme.draw_tag(painter, "Before" if is_before else "After", area, left=is_before)
            painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.comparison == "split" and not self.holding_before:
            x = self.divider()
            painter.fillRect(QRectF(x - 0.5, visible.top(), 1, visible.height()), theme.TEXT)
            painter.setPen(QPen(theme.TEXT, 1.5))
            painter.setBrush(theme.PANEL)
            painter.drawRoundedRect(QRectF(x - 4, visible.center().y() - 16, 8, 32), 4, 4)
        if self.chart:
            self._paint_chart(painter)
        if self.mask_image:
            theme.draw_legend(painter, self.legend, QRectF(self.rect()))
        if self.tool == "brush" and self._is_pointed_at:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor("white"), 1))
            painter.drawEllipse(self._pointer, self.brush_radius, self.brush_radius)
        if self.picking and self._is_pointed_at and not self._drag:
            self._paint_loupe(painter)
        if self._drag == "pick":
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor("white"), 1, Qt.PenStyle.DashLine))
            painter.drawRect(self._picker_area())

    def _paint_loupe(self, painter: QPainter) -> None:
        point, half = self._in_pane(self._pointer), _PICKER_SIDE / 2
        around = QRectF(point, point).adjusted(-half, -half, half, half)
        under = [each for each in self.frames if self.view.to_pane(each.box).contains(point)]
        if under and (box := self.view.to_photo(around)):
            image = under[-1].before if self._shows_before(self._pointer) else under[-1].after
            area = self.view.to_pane(under[-1].box).translated(self._pointer - point)
            within, warning = QRectF(self.rect()), self.warning_at(box)
            paint_loupe(painter, self._pointer, within, image, area, _PICKER_SIDE, warning)

    def _paint_chart(self, painter: QPainter) -> None:
        whole = self.view.to_pane(self.frames[0].box).translated(self._second_pane(), 0)
        corners = [QPointF(x * whole.width(), y * whole.height()) for x, y in self.chart]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(theme.CHOSEN, 1.5, Qt.PenStyle.DashLine))
        painter.drawPolygon([corner + whole.topLeft() for corner in corners])

    def _paint_pane(self, painter: QPainter, is_before: bool) -> None:
        for frame in self.frames:
            area = self.view.to_pane(frame.box)
            if abs(area.width() * self.view.density - frame.after.width()) < 1.5:
                area.setSize(QSizeF(frame.after.size()) / self.view.density)  # Pixel for pixel.
            # Past 200%, the photo's own pixels are shown as squares.
            squares = (
                frame.after.width() == frame.box[2] - frame.box[0] and (self.view.zoom or 0) >= 2
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not squares)
            painter.drawImage(area, frame.before if is_before else frame.after)
            if frame.overlay and not is_before:
                painter.drawImage(area, frame.overlay)
        if self.mask_image and not is_before:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.view.to_pane(self.frames[0].box), self.mask_image)

    def _picker_area(self) -> QRectF:
        area = QRectF(self._pressed_at, self._pointer).normalized()
        across, down = (max(_PICKER_SIDE - side, 0) / 2 for side in (area.width(), area.height()))
        return area.adjusted(-across, -down, across, down)

    def _pick(self) -> None:
        area = self._picker_area()
        area.translate(self._in_pane(self._pressed_at) - self._pressed_at)
        if box := self.view.to_photo(area):
            self.picked.emit(box)

    def _brush(self) -> None:
        whole, point = self.view.to_pane(self.frames[0].box), self._in_pane(self._pointer)
        if whole.contains(point):
            offset, width, height = point - whole.topLeft(), whole.width(), whole.height()
            spot = offset.x() / width, offset.y() / height
            radii = self.brush_radius / width, self.brush_radius / height
            self.brushed.emit((spot, radii), self._strokes)

    def _on_divider(self, point: QPointF) -> bool:
        return self.comparison == "split" and abs(point.x() - self.divider()) <= _GRIP

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._lay_out()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.frames:
            return
        self._pressed_at = self._pointer = event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            self._drag = "pan"
        elif self.picking:
            self._drag = "pick"
        elif self.tool == "brush":
            self._drag, self._strokes = "brush", self._strokes + 1
            self._brush()
        else:
            self._drag = "split" if self._on_divider(event.position()) else "pan"

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.frames:
            return
        point, previous, self._pointer = event.position(), self._pointer, event.position()
        if self._drag == "pan":
            self.view.pan(point - previous)
            self._moved()
        elif self._drag == "split":
            visible = self._visible()
            self.split = min(max((point.x() - visible.left()) / visible.width(), 0), 1)
        elif self._drag == "brush":
            self._brush()
        elif not self.tool:
            idle = Qt.CursorShape.OpenHandCursor if self.view.zoom else Qt.CursorShape.ArrowCursor
            self.setCursor(Qt.CursorShape.SplitHCursor if self._on_divider(point) else idle)
        if self._drag or self.tool:
            self.update()
        self._is_pointed_at = True
        self._report_colour()

    def _shows_before(self, point: QPointF) -> bool:
        edge = self.divider() if self.comparison == "split" else self._second_pane()
        return self.holding_before or point.x() < edge

    def _report_colour(self) -> None:
        if self._is_pointed_at and self.frames:
            before = self._shows_before(self._pointer)
            self.pointed_at.emit(self._colour_at(self._in_pane(self._pointer), before))

    def _colour_at(self, point: QPointF, before: bool) -> QColor | None:
        for frame in reversed(self.frames):
            if (area := self.view.to_pane(frame.box)).contains(point):
                position = (
                    (point - area.topLeft()) * (frame.after.width() / area.width())
                ).toPoint()
                around = frame.after.rect().intersected(
                    QRect(position.x() - 2, position.y() - 2, 5, 5)
                )
                smooth = Qt.TransformationMode.SmoothTransformation
                image = frame.before if before else frame.after
                return image.copy(around).scaled(1, 1, mode=smooth).pixelColor(0, 0)
        return None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag == "pick":
            self._pick()
            self.update()
        moved = (event.position() - self._pressed_at).manhattanLength()
        if drag and event.button() == Qt.MouseButton.RightButton and moved < _GRIP / 2:
            self.menu_asked.emit(event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.frames and not self.tool:
            self.zoom_to(None if self.view.zoom else 1.0, self._in_pane(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.25 ** (event.angleDelta().y() / 120)
        if self.tool == "brush":
            self.brush_radius = min(max(self.brush_radius * factor, 12), 400)
            self.update()
        elif self.frames:
            self.zoom_by(factor, self._in_pane(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._is_pointed_at = False
        self.pointed_at.emit(None)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = ARROWS.get(Qt.Key(event.key()))
        if self.frames and self.picking and event.key() == Qt.Key.Key_Space:
            self._pressed_at = self._pointer = self._visible().center()
            self._pick()
        elif arrow and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.split = min(max(self.split + 0.05 * arrow.x(), 0), 1)
            self.update()
        elif arrow:
            self.view.pan(arrow * -80)
            self._moved()
        else:
            super().keyPressEvent(event)
