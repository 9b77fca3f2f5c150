"""A photo pinned beside the current one, to judge it against."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import small_image
from wbapp.photos.photo import Photo
from wbapp.shoot.entry import Entry

_SIDE = 1400


class Reference(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing, display: Display) -> None:
        super().__init__()
        self._workspace, self._display = workspace, display
        self.entry: Entry | None = None
        self.image: QImage | None = None
        self._photo: Photo | None = None
        self._drawn: object = None
        self._worker = Latest("reference", workspace.said.emit)
        self.setAccessibleName("Reference photo")
        self.setMinimumWidth(160)
        self.hide()
        workspace.opened.connect(lambda: self.pin(False))
        for signal in (editing.changed, workspace.estimated, display.screen_changed):
            signal.connect(self._redraw)

    def stop(self) -> None:
        self._worker.close()

    def pin(self, wanted: bool) -> None:
        """Pin the photo on screen, or let the pinned one go."""
        loaded = self._workspace.loaded if wanted else None
        self.entry = self._workspace.current if loaded else None
        self._photo, self.image, self._drawn = loaded.preview if loaded else None, None, None
        self._worker.drop()
        self.setVisible(loaded is not None)
        self._redraw()

    def _redraw(self) -> None:
        edit, photo, screen = self.entry and self.entry.edit, self._photo, self._display.screen
        if edit and photo and (edit, screen) != self._drawn:
            self._drawn = edit, screen
            self._worker.submit(lambda: small_image(photo.fitted(_SIDE), edit, screen), self._show)

    def _show(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.SURROUND)
            if not (self.image and self.entry):
                return
            area = theme.draw_fitted(painter, self.image, self.rect().adjusted(0, 0, -6, 0))
            theme.draw_tag(painter, f"Reference: {self.entry.path.name}", QRectF(area), left=True)
