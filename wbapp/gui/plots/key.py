"""A plot's key: one compact line or two, under the axes."""

from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from wbapp.gui import theme

_SAMPLE, _GAP = 17, 9


class Key(pg.GraphicsWidget):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self._font, self._line = font, QFontMetricsF(font).height() + 2
        self.least_lines = 1
        """So that the plot does not shift when an entry comes or goes."""
        self.entries: dict[str, Any] = {}
        """Each name's curve or scatter, whose style it shows."""

    def show_entries(self, entries: dict[str, Any]) -> None:
        self.entries = entries
        self._make_room()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._make_room()

    def _make_room(self) -> None:
        last = max((position.y() for position in self._positions()), default=0)
        self.setFixedHeight(max(last + self._line, self.least_lines * self._line) + 2)

    def _positions(self) -> list[QPointF]:
        positions: list[QPointF] = []
        x, y = 4.0, 0.0
        for name in self.entries:
            width = _SAMPLE + QFontMetricsF(self._font).horizontalAdvance(name)
            if positions and x + width > self.width():
                x, y = 4.0, y + self._line
            positions.append(QPointF(x, y))
            x += width + _GAP
        return positions

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        for (name, item), position in zip(self.entries.items(), self._positions(), strict=True):
            middle, style = position + QPointF(6, self._line / 2), item.opts
            painter.save()
            if isinstance(item, pg.ScatterPlotItem):
                painter.translate(middle)
                pen, brush = pg.mkPen(style["pen"]), pg.mkBrush(style["brush"])
                drawSymbol(painter, style["symbol"], min(style["size"], 10), pen, brush)
            else:
                painter.setPen(pg.mkPen(style["pen"]))
                painter.drawLine(middle - QPointF(7, 0), middle + QPointF(7, 0))
            painter.restore()
            painter.setPen(theme.QUIET)
            area = QRectF(position.x() + _SAMPLE, position.y(), 300, self._line)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)
