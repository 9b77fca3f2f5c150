"""What the plots share: a dark frame in which the left button is theirs to use."""

from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QFontMetrics, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgGenerator

from wbapp.gui import theme
from wbapp.gui.plots.key import Key
from wbapp.system.atomic import write_whole

_CLICK_PIXELS = 4


class PlotFrame(pg.PlotWidget):
    """The wheel zooms, and the right or middle button pans."""

    def __init__(self, across: str, up: str) -> None:
        super().__init__(background=theme.SURROUND, enableMenu=False)
        self.setAntialiasing(True)
        self.small_font = self.font()
        self.small_font.setPointSizeF(self.small_font.pointSizeF() * 0.8)
        self.box = self.getPlotItem().getViewBox()
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        for side in ("bottom", "left", "top"):
            axis = self.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=self.small_font, maxTickLevel=1)
            axis.setPen(theme.RAISED)
            axis.setTextPen(theme.QUIET)
            axis.setZValue(-1)
        # Outside the plot itself, where they hide nothing.
        size = f"{self.small_font.pointSizeF():.1f}pt"
        for side, title in (("bottom", across), ("left", up)):
            self.getAxis(side).setLabel(title, color=theme.QUIET.name(), **{"font-size": size})
        line = QFontMetrics(self.small_font).height()
        self.getAxis("bottom").setHeight(2 * line + 2)
        self.getAxis("top").setHeight(line + 6)
        self.key = Key(self.small_font)
        self.getPlotItem().layout.addItem(self.key, 4, 0, 1, 3)
        self.setMinimumHeight(170)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._pressed_at: QPointF | None = None
        self._last = QPointF()
        self._dragging = False
        self._still: QPixmap | None = None
        # One change to the scene sets off others, which one painting should cover.
        self._repaint = QTimer(self, singleShot=True, interval=8)
        self._repaint.timeout.connect(self._drop_still)
        self.scene().changed.connect(self._scene_changed)

    def sizeHint(self) -> QSize:
        """A column that scrolls goes by this, and it should scroll only if it must."""
        return QSize(300, self.minimumHeight())

    def to_data(self, position: QPointF) -> QPointF:
        return self.box.mapSceneToView(self.mapToScene(position.toPoint()))

    def to_widget(self, x: float, y: float) -> QPointF:
        return QPointF(self.mapFromScene(self.box.mapViewToScene(QPointF(x, y))))

    def paint_over(self, painter: QPainter) -> None:
        """Draw what follows a drag. The rest is too slow to paint for every frame, and is kept."""

    def paintEvent(self, event: QPaintEvent) -> None:
        density = self.devicePixelRatioF()
        if self._still is None or self._still.size() != self.viewport().size() * density:
            still = QPixmap(self.viewport().size() * density)
            still.setDevicePixelRatio(density)
            with QPainter(still) as painter:
                self._paint_scene(painter)
            self._still = still
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._still)
            self.paint_over(painter)
            if self.hasFocus():
                painter.setClipping(False)
                painter.setPen(theme.TEXT)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.viewport().rect().adjusted(0, 0, -1, -1))

    def _paint_scene(self, painter: QPainter) -> None:
        painter.setRenderHints(self.renderHints())
        painter.fillRect(self.viewport().rect(), theme.SURROUND)
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(self.viewport().rect()), self.sceneRect())

    def _scene_changed(self, areas: list[QRectF]) -> None:
        if areas and not self._repaint.isActive():
            self._repaint.start()

    def _drop_still(self) -> None:
        self._still = None
        self.viewport().update()

    def reset_view(self) -> None:
        raise NotImplementedError

    def on_hover(self, position: QPointF) -> None:
        raise NotImplementedError

    def on_click(self, position: QPointF) -> None:
        raise NotImplementedError

    def on_drag(self, start: QPointF, position: QPointF, *, finished: bool) -> None:
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last, self._dragging = event.position(), False
        self._pressed_at = event.position() if event.button() == Qt.MouseButton.LeftButton else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, last, self._last = event.position(), self._last, event.position()
        if self._pressed_at is not None:
            self._dragging |= (position - self._pressed_at).manhattanLength() > _CLICK_PIXELS
            if self._dragging:
                self.on_drag(self._pressed_at, position, finished=False)
        elif event.buttons():
            self.box.translateBy(self.to_data(last) - self.to_data(position))
        else:
            self.on_hover(position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, self._pressed_at = self._pressed_at, None
        if start is not None and self._dragging:
            self.on_drag(start, event.position(), finished=True)
        elif start is not None:
            self.on_click(start)

    def save(self, path: Path) -> None:
        """Write the plot as SVG or PNG, going by the name."""
        size, buffer = self.viewport().size(), QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        canvas: QSvgGenerator | QImage
        if path.suffix.lower() == ".svg":
            canvas = QSvgGenerator()
            canvas.setOutputDevice(buffer)
            canvas.setSize(size)
            canvas.setViewBox(self.viewport().rect())
            canvas.setResolution(self.logicalDpiX())
        else:
            canvas = QImage(size * 3, QImage.Format.Format_RGB32)
            canvas.setDevicePixelRatio(3)
        scatters = [item for item in self.items() if isinstance(item, pg.ScatterPlotItem)]
        with QPainter(canvas) as painter:
            for item in scatters:  # Drawn as shapes, where the screen gets cached bitmaps.
                item.setExportMode(True)
            self._paint_scene(painter)
            self.paint_over(painter)
            for item in scatters:
                item.setExportMode(False)
        if isinstance(canvas, QImage):
            canvas.save(buffer, "PNG")  # type: ignore[call-overload]
        write_whole(path, bytes(buffer.data().data()), replace=True)
