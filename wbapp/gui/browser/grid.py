"""The whole shoot as thumbnails, scene by scene. Only the rows in view are drawn."""

from bisect import bisect_right
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from wbapp.gui import theme
from wbapp.gui.browser.cell import paint_cell, state_of
from wbapp.gui.browser.thumbnails import Form, Thumbnails
from wbapp.gui.model.arrangement import camera_of
from wbapp.gui.model.charts import Charts
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.photos.photo import THUMBNAIL_SIDE
from wbapp.shoot.entry import Entry
from wbapp.system.words import counted

SMALLEST_CELL, USUAL_CELL, LARGEST_CELL = 120, 210, 520
SHOWN = {
    "After": Form(),
    "Before and after": Form(with_before=True),
    "Faces": Form(with_before=True, is_face=True),
}
_HEADING, _MARGIN, _CAPTION = 34, 8, 24
Modifier = Qt.KeyboardModifier


class _Heading(NamedTuple):
    scene: int
    """0 is for photos on their own."""
    entries: list[Entry]
    column: int


class _Row(NamedTuple):
    top: int
    entries: list[Entry]
    headings: list[_Heading]
    """A row has either. Small scenes share one of each."""


def _with_faces(entries: list[Entry]) -> list[Entry]:
    """A speck may be taken for a small face, so those count only in a scene that has people."""
    peopled = {entry.scene for entry in entries if entry.has_clear_face}
    return [entry for entry in entries if entry.faces and entry.scene in peopled]


class Grid(QAbstractScrollArea):
    opened = Signal()
    """A photo is to be shown large."""
    restyled = Signal()

    def __init__(
        self, workspace: Workspace, editing: Editing, thumbnails: Thumbnails, charts: Charts
    ) -> None:
        super().__init__()
        self._workspace, self._thumbnails, self._charts = workspace, thumbnails, charts
        self._rows: list[_Row] = []
        self._row_of: dict[Entry, int] = {}
        self.shows, self.cell_size = "After", USUAL_CELL
        self._width = self._height = USUAL_CELL
        self._form = Form()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAccessibleName("The shoot, by scene")
        self.verticalScrollBar().setSingleStep(40)
        workspace.reordered.connect(self._lay_out)
        workspace.opened.connect(self._lay_out)
        workspace.selection_changed.connect(self._repaint)
        workspace.shown.connect(self._follow)
        for signal in (workspace.estimated, editing.changed, thumbnails.drawn, charts.found):
            signal.connect(self._repaint)
        self._followed: Entry | None = None

    def show_as(self, shows: str) -> None:
        self.shows = shows
        self._restyle()

    def resize_cells(self, size: float) -> None:
        self.cell_size = round(min(max(size, SMALLEST_CELL), LARGEST_CELL))
        self._restyle()

    def _restyle(self) -> None:
        self._lay_out()
        self.scroll_to_current()
        self.restyled.emit()

    def cell_of(self, entry: Entry) -> QRect:
        row = self._rows[self._row_of[entry]]
        left, top = _MARGIN + row.entries.index(entry) * self._width, row.top - self._scrolled
        return QRect(left, top, self._width, self._height).adjusted(2, 2, -2, -2)

    def headings(self) -> list[tuple[str, QRect]]:
        return [
            (self._title(each), self._area_of(each, row))
            for row in self._rows
            for each in row.headings
        ]

    @property
    def _scrolled(self) -> int:
        return self.verticalScrollBar().value()

    def _repaint(self) -> None:
        self.viewport().update()

    def _area_of(self, heading: _Heading, row: _Row) -> QRect:
        left = _MARGIN + 2 + heading.column * self._width
        is_last = heading is row.headings[-1]
        width = self.viewport().width() - left if is_last else len(heading.entries) * self._width
        return QRect(left, row.top - self._scrolled, width - _MARGIN - 4, _HEADING - 4)

    def _lay_out(self) -> None:
        workspace, room = self._workspace, self.viewport().width() - 2 * _MARGIN
        form = SHOWN[self.shows]
        pictures, shape = 2 if form.with_before else 1, 1 if form.is_face else 2 / 3
        # A square face is as high as a photo is, and so narrower.
        columns = max(int(room / (self.cell_size * pictures * 2 / 3 / shape)), 1)
        self._width = max(room // columns, 1)
        self._height = int(self._width / pictures * shape) + _CAPTION
        is_large = self._width / pictures * self.devicePixelRatioF() > 1.3 * THUMBNAIL_SIDE
        self._form = form._replace(is_large=is_large and self.cell_size > USUAL_CELL)
        shown = _with_faces(workspace.entries) if form.is_face else workspace.entries

        def heading(entry: Entry) -> int:
            scene = workspace.shoot.scene_of(entry)
            alone = len(scene) == 1 or (len(scene) == 2 and scene[1].raw)
            return 0 if alone or workspace.arrangement.by_doubt else entry.scene

        self._rows, self._row_of, top, free = [], {}, 0, 0
        for scene, under in groupby(shown, heading):
            if len(entries := list(under)) <= free:
                self._rows[-2].headings.append(_Heading(scene, entries, columns - free))
                self._rows[-1].entries.extend(entries)
                self._row_of |= dict.fromkeys(entries, len(self._rows) - 1)
                free -= len(entries)
                continue
            self._rows.append(_Row(top, [], [_Heading(scene, entries, 0)]))
            top, free = top + _HEADING, columns - len(entries)
            for start in range(0, len(entries), columns):
                self._row_of |= dict.fromkeys(entries[start : start + columns], len(self._rows))
                self._rows.append(_Row(top, entries[start : start + columns], []))
                top += self._height
        bar = self.verticalScrollBar()
        bar.setRange(0, max(top + _MARGIN - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        self._repaint()

    def _follow(self) -> None:
        if (entry := self._workspace.current) is not self._followed:
            self._followed = entry
            self.scroll_to_current()

    def scroll_to_current(self) -> None:
        if (entry := self._workspace.current) and entry in self._row_of:
            top, bar = self._rows[self._row_of[entry]].top, self.verticalScrollBar()
            lowest = top + self._height - self.viewport().height()
            bar.setValue(min(max(bar.value(), lowest), top - _HEADING))

    def _title(self, heading: _Heading) -> str:
        workspace, entries = self._workspace, heading.entries
        parts = [
            f"Scene {heading.scene}" if heading.scene else "On their own",
            counted(len(entries)),
        ]
        if not heading.scene and workspace.arrangement.by_doubt:
            parts[0] = "By doubt"
        elif not heading.scene and workspace.waiting:
            parts[0] = "Still being read"
        if heading.scene:
            times = [each.taken for each in (entries[0], entries[-1]) if each.taken is not None]
            clock = (
                f"{datetime.fromtimestamp(0, UTC) + timedelta(seconds=t):%H:%M}" for t in times
            )
            parts += [
                " to ".join(dict.fromkeys(clock)),
                ", ".join(dict.fromkeys(map(camera_of, entries))),
            ]
        if doubtful := sum(entry.needs_a_look for entry in entries):
            parts.append(f"{doubtful} worth a look")
        if any(map(self._charts.of, entries)):
            parts.append("has a colour chart")
        return "   ·   ".join(filter(None, parts))

    def _row_at(self, y: int) -> int:
        return max(bisect_right(self._rows, y + self._scrolled, key=lambda row: row.top) - 1, 0)

    def _under(self, point: QPoint) -> list[Entry]:
        """Return the photo there, or all those of a heading."""
        if not self._rows:
            return []
        row = self._rows[self._row_at(point.y())]
        headed = (x.entries for x in row.headings if self._area_of(x, row).contains(point))
        return next(headed, [x for x in row.entries if self.cell_of(x).contains(point)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        workspace, view = self._workspace, self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, theme.SURROUND)
            painter.setPen(theme.TEXT)
            if not self._rows:
                is_filtered = not (workspace.entries and self._form.is_face)
                cause = "No photo fits the filter." if is_filtered else "No faces were found."
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter, cause)
            for row in self._rows[self._row_at(0) : self._row_at(view.height()) + 1]:
                for heading in row.headings:
                    area, cut = self._area_of(heading, row), Qt.TextElideMode.ElideRight
                    title = self.fontMetrics().elidedText(self._title(heading), cut, area.width())
                    painter.drawText(area, Qt.AlignmentFlag.AlignBottom, title)
                    if heading.column:
                        painter.fillRect(
                            area.left() - 3, area.bottom() - 16, 1, self._height + 19, theme.QUIET
                        )
                for entry in row.entries:
                    paint_cell(
                        painter,
                        self.cell_of(entry),
                        entry,
                        self._thumbnails.image(entry, self._form),
                        workspace.name_starts,
                        selected=entry in workspace.selection,
                        current=entry is workspace.current,
                    )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        workspace, chosen = self._workspace, self._under(event.position().toPoint())
        is_menu = event.button() == Qt.MouseButton.RightButton
        if not chosen or (is_menu and workspace.selection.issuperset(chosen)):
            return
        if event.modifiers() & Modifier.ShiftModifier and workspace.current in self._row_of:
            ends = [
                workspace.entries.index(each)
                for each in (workspace.current, chosen[0], chosen[-1])
                if each
            ]
            chosen = workspace.entries[min(ends) : max(ends) + 1]
        elif event.modifiers() & Modifier.ControlModifier:
            toggled = workspace.selection ^ set(chosen)
            chosen = [entry for entry in workspace.entries if entry in toggled] or chosen
        if workspace.current not in chosen:
            workspace.show(chosen[0], select=False)
        workspace.select(set(chosen))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Modifier.ControlModifier:
            self.resize_cells(self.cell_size * 1.15 ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if len(self._under(event.position().toPoint())) == 1:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entry, step = (
            self._workspace.current,
            {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key())),
        )
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif step and entry and entry in self._row_of:
            number = self._row_of[entry]
            column, onward = (
                self._rows[number].entries.index(entry),
                self._rows[number + step :: step],
            )
            if row := next((each for each in onward if each.entries), None):
                self._workspace.show(row.entries[min(column, len(row.entries) - 1)])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and len(under := self._under(event.pos())) == 1:
            tip = theme.plain_tip(under[0].path.name, state_of(under[0])[1])
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().viewportEvent(event)
