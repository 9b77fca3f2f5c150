"""The row of thumbnails, which fills in as estimates arrive."""

from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from wbapp.gui import theme
from wbapp.gui.browser.cell import paint_cell, state_of
from wbapp.gui.browser.thumbnails import Thumbnails
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.shoot.entry import Entry

Index = QModelIndex | QPersistentModelIndex

_CELL = QSize(122, 102)


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return theme.plain_tip(entry.path.name, state_of(entry)[1])
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{entry.path.name}. {state_of(entry)[1]}"
        return None


class _Cell(QStyledItemDelegate):
    def __init__(self, strip: "Filmstrip") -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, cell = self._strip.photos.entries[index.row()], option.rect.adjusted(1, 1, -1, -1)
        strip, selected = self._strip, bool(option.state & QStyle.StateFlag.State_Selected)
        image = strip.thumbnails.image(entry)
        paint_cell(
            painter,
            cell,
            entry,
            image,
            strip.workspace.name_starts,
            selected=selected,
            current=entry is strip.shown,
        )
        earlier = strip.photos.entries[index.row() - 1]
        if index.row() and entry.scene != earlier.scene and entry.taken is not None:
            painter.fillRect(cell.left() - 1, cell.top(), 2, cell.height(), theme.QUIET)


class Filmstrip(QListView):
    def __init__(self, workspace: Workspace, editing: Editing, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.workspace, self.thumbnails = workspace, thumbnails
        self._following = False
        self._soon = QTimer(self, singleShot=True, interval=120)  # A drag leaves it little time.
        self._soon.timeout.connect(self._repaint)
        self.photos = _Model()
        self.setModel(self.photos)
        self.setItemDelegate(_Cell(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_CELL.height() + self.horizontalScrollBar().sizeHint().height() + 2)
        self.setAccessibleName("Filmstrip")
        workspace.opened.connect(self._fill)
        workspace.reordered.connect(self._fill)
        workspace.selection_changed.connect(self._follow)
        for signal in (workspace.estimated, workspace.shown, editing.changed):
            signal.connect(self._repaint_soon)
        thumbnails.drawn.connect(self._repaint)
        self.selectionModel().selectionChanged.connect(self._chosen)

    @property
    def shown(self) -> Entry | None:
        return self.workspace.current

    def _repaint_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _repaint(self) -> None:
        self.viewport().update()

    def _fill(self) -> None:
        self._following = True  # Losing the old selection is not a choice of the user's.
        self.photos.beginResetModel()
        self.photos.entries = self.workspace.entries
        self.photos.endResetModel()
        self._following = False
        self._follow()

    def _follow(self) -> None:
        workspace, flags = self.workspace, QItemSelectionModel.SelectionFlag
        if self._following or workspace.current not in self.photos.entries:
            return
        self._following, selection = True, QItemSelection()
        rows = enumerate(self.photos.entries)
        for chosen, run in groupby(rows, lambda row: row[1] in workspace.selection):
            if chosen:
                own = [number for number, _ in run]
                selection.select(self.photos.index(own[0]), self.photos.index(own[-1]))
        current = self.photos.index(self.photos.entries.index(workspace.current))
        self.selectionModel().setCurrentIndex(current, flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)
        for step in (-1, 1, 0):  # With its neighbours, to show what comes next.
            self.scrollTo(current.siblingAtRow(current.row() + step))
        self._following = False

    def _chosen(self) -> None:
        if self._following:
            return
        self._following, entries = True, self.photos.entries
        # While photos are added to a selection, the one on screen stays, to be copied from.
        chosen = {entries[index.row()] for index in self.selectionModel().selectedIndexes()}
        if chosen and (len(chosen) == 1 or self.workspace.current not in chosen):
            clicked = entries[self.currentIndex().row()]
            self.workspace.show(clicked if clicked in chosen else next(iter(chosen)), select=False)
        self.workspace.select(chosen)
        self._following = False
