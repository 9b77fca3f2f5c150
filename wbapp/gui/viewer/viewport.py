"""Zoom and pan: where the photo lies in a pane."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from wbapp.gui.model.loader import Box

_CLOSEST = 8.0


@dataclass
class Viewport:
    photo: QSizeF = field(default_factory=lambda: QSizeF(1, 1))
    pane: QSizeF = field(default_factory=lambda: QSizeF(1, 1))
    density: float = 1.0
    """Screen pixels to one of Qt's."""
    zoom: float | None = None
    """Screen pixels to one of the photo's. None fits the photo to the pane."""
    centre: QPointF = field(default_factory=lambda: QPointF(0.5, 0.5))
    """The point in the middle of the pane, as shares of the photo's sides."""

    @property
    def fit_zoom(self) -> float:
        fitted = self.photo.scaled(self.pane, Qt.AspectRatioMode.KeepAspectRatio)
        return max(min(fitted.width() / self.photo.width() * self.density, _CLOSEST), 1e-6)

    @property
    def scale(self) -> float:
        return (self.zoom or self.fit_zoom) / self.density

    def origin(self) -> QPointF:
        """Return where the photo's corner lies, on a whole screen pixel so that 100% is sharp."""

        def along(share: float, photo: float, pane: float) -> float:
            spare = pane - photo * self.scale
            wanted = pane / 2 - share * photo * self.scale
            start = spare / 2 if spare >= 0 else min(max(wanted, spare), 0)
            return round(start * self.density) / self.density

        return QPointF(
            along(self.centre.x(), self.photo.width(), self.pane.width()),
            along(self.centre.y(), self.photo.height(), self.pane.height()),
        )

    def to_pane(self, box: Box) -> QRectF:
        left, top, right, bottom = (value * self.scale for value in box)
        return QRectF(left, top, right - left, bottom - top).translated(self.origin())

    def to_photo(self, area: QRectF) -> Box | None:
        """Return the photo's pixels under an area of the pane."""
        shifted = area.translated(-self.origin())
        scaled = QRectF(shifted.topLeft() / self.scale, shifted.size() / self.scale)
        box = scaled.intersected(QRectF(QPointF(), self.photo)).toAlignedRect()
        return None if box.isEmpty() else (box.x(), box.y(), box.right() + 1, box.bottom() + 1)

    def zoom_to(self, zoom: float | None, anchor: QPointF | None = None) -> None:
        """Keep the point under `anchor` where it is."""
        anchor = self._middle() if anchor is None else anchor
        point = (anchor - self.origin()) / self.scale
        fits = zoom is None or (zoom <= self.fit_zoom and zoom != 1)
        self.zoom = None if zoom is None or fits else min(zoom, _CLOSEST)
        self._move_to(anchor - point * self.scale)

    def pan(self, by: QPointF) -> None:
        self._move_to(self.origin() + by)

    def _middle(self) -> QPointF:
        return QPointF(self.pane.width(), self.pane.height()) / 2

    def _move_to(self, origin: QPointF) -> None:
        point = (self._middle() - origin) / self.scale
        self.centre = QPointF(point.x() / self.photo.width(), point.y() / self.photo.height())
