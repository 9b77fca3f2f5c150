"""The corrected photo's histogram."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF, Qt
from PySide6.QtWidgets import QWidget

from wbapp.colour.spaces import Array
from wbapp.gui import theme
from wbapp.gui.viewer.frames import Frame

_CHANNELS = ("#8c2020", "#207820", "#2030a0")


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Array | None = None
        self.setMinimumHeight(36)
        self.setMaximumHeight(130)
        theme.describe_widget(self, "Histogram", "Red, green and blue after the correction")

    def show_frame(self, frame: Frame | None) -> None:
        self.counts = frame.histogram if frame else None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.SURROUND)
            if self.counts is None:
                return
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Plus)
            width, height = self.width(), self.height()
            tallest = max(self.counts[:, 1:-1].max(), 1)  # Clipped ends would flatten the rest.
            across = np.linspace(0, width, self.counts.shape[1]).tolist()
            for colour, counts in zip(_CHANNELS, self.counts, strict=True):
                tops = height - (height - 3) * np.minimum(counts / tallest, 1.1) ** 0.7
                outline = map(QPointF, [0, *across, width], [height, *tops.tolist(), height])
                painter.setBrush(QColor(colour))
                painter.drawPolygon(QPolygonF(list(outline)))
