"""The first photo of a large folder, shown while its files are matched with their saved edits."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from wbapp.gui import theme
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import small_image
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.shoot.finding import PhotoFile
from wbapp.system.words import counted

_MANY_PHOTOS = 200
"""Fewer open so soon that this page would only flicker."""


class Arrival(QWidget):
    wanted = Signal(bool)

    def __init__(self, workspace: Workspace, display: Display) -> None:
        super().__init__()
        self._workspace, self._display = workspace, display
        self.image: QImage | None = None
        self.caption = theme.plain_label()
        self.caption.setObjectName("heading")
        column = QVBoxLayout(self)
        column.addStretch()
        column.addWidget(self.caption, alignment=Qt.AlignmentFlag.AlignHCenter)
        workspace.found.connect(self._found)

    def _found(self, photos: Sequence[PhotoFile]) -> None:
        if self._workspace.current:  # The open shoot stays in use until the next is ready.
            return
        self.image = None
        self.caption.setText(f"Opening {counted(len(photos))}…")
        self.wanted.emit(is_large := len(photos) >= _MANY_PHOTOS)
        if is_large:
            self._workspace.loader.glimpse(photos[0].path, self._show)

    def _show(self, photo: Photo | None) -> None:
        if photo:
            self.image = small_image(photo, Edit(photo.before), self._display.screen)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image is None:
            return
        room = QRect(0, 0, self.width(), self.caption.y()).adjusted(12, 12, -12, -12)
        with QPainter(self) as painter:
            theme.draw_fitted(painter, self.image, room)
