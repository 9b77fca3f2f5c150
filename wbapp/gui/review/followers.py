"""The faces and frames that go with the light that is being judged."""

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from wbapp.gui import theme
from wbapp.gui.browser.thumbnails import PLAIN, Form, Thumbnails
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.review import Review
from wbapp.gui.model.workspace import Workspace
from wbapp.shoot.entry import Entry
from wbapp.system.words import counted

_FACE = Form(is_face=True)
_FACES_ACROSS, _FRAMES_ACROSS, _GAP = 3, 2, 4
_SHARE_FOR_FACES = 0.42

Tile = tuple[QRect, Entry, Form]


def _some_of(entries: list[Entry], count: int) -> list[Entry]:
    """Up to half are the doubtful ones, and the rest are taken evenly."""
    doubtful = [each for each in entries if each.result and each.result.outcome.is_flagged]
    doubtful = doubtful[: count // 2]
    rest = [each for each in entries if each not in doubtful]
    places = np.linspace(0, len(rest) - 1, count - len(doubtful)).round().astype(int)
    return doubtful + [rest[each] for each in places]


class Followers(QWidget):
    def __init__(
        self, workspace: Workspace, editing: Editing, review: Review, thumbnails: Thumbnails
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._review, self._thumbnails = review, thumbnails
        self.setAccessibleName("The photos that go with this light")
        self.entries: list[Entry] = []
        workspace.shown.connect(self._refresh)
        review.changed.connect(self._refresh)
        for signal in (editing.changed, thumbnails.drawn):
            signal.connect(self.update)

    def _refresh(self) -> None:
        self.entries = self._review.followers() if self._review.is_under_way else []
        self.update()

    def tiles(self) -> list[Tile]:
        """Faces first, and then frames."""
        entries, current = self.entries, self._workspace.current
        with_faces = [each for each in (current, *entries) if each and each.has_clear_face]
        top, tiles = self.fontMetrics().height() + 2 * _GAP, []
        for own, form, across, shape, share in (
            (with_faces, _FACE, _FACES_ACROSS, 1, _SHARE_FOR_FACES),
            (entries, PLAIN, _FRAMES_ACROSS, 2 / 3, 1),
        ):
            width = (self.width() - _GAP) // across
            height = round(width * shape)
            count = min(int(share * (self.height() - top) / height) * across, len(own))
            for place, entry in enumerate(_some_of(own, count)):
                row, column = divmod(place, across)
                area = QRect(_GAP + column * width, top + row * height, width - _GAP, height - _GAP)
                tiles.append((area, entry, form))
            top += -(-count // across) * height
        return tiles

    def paintEvent(self, event: QPaintEvent) -> None:
        count = len(self.entries)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.SURROUND)
            painter.setPen(theme.QUIET)
            title = f"{counted(count)} will follow" if count else "No other photo will follow"
            painter.drawText(
                self.rect().adjusted(_GAP, _GAP, 0, 0), Qt.AlignmentFlag.AlignTop, title
            )
            for area, entry, form in self.tiles():
                if image := self._thumbnails.image(entry, form):
                    theme.draw_fitted(painter, image, area)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for area, entry, _ in self.tiles():
            if area.contains(event.position().toPoint()):
                self._workspace.show(entry)
