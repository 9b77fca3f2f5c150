"""The column beside the photo. It scrolls on a short screen, and its plot can take it over."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from wbapp.gui.panels.answers import Answers

_LEAST_WIDTH, _SHARE_WHEN_ENLARGED = 350, 0.55
_ROOM_FOR_LARGE_ANSWERS = 800


class Panel(QScrollArea):
    def __init__(self, answers: Answers, controls: list[QWidget], advanced: QWidget) -> None:
        super().__init__()
        self.plots, self.advanced, self._below = QTabWidget(), advanced, QWidget()
        self.plots.setAccessibleName("Plots")
        self._answers = answers
        self._usual_sizes: list[int] = []
        column, below = QVBoxLayout(content := QWidget()), QVBoxLayout(self._below)
        column.setContentsMargins(8, 0, 8, 4)
        below.setContentsMargins(0, 0, 0, 0)
        for layout in (column, below):
            layout.setSpacing(5)
        for widget in (*controls, advanced):
            below.addWidget(widget)
        for widget in (self.plots, answers, self._below):
            column.addWidget(widget, widget is self.plots)
        advanced.hide()
        self.setObjectName("panel")
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(_LEAST_WIDTH + self.verticalScrollBar().sizeHint().width() + 24)

    @property
    def is_enlarged(self) -> bool:
        return self._below.isHidden()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_tall = self.height() >= _ROOM_FOR_LARGE_ANSWERS and not self.is_enlarged
        self._answers.lay_out(rows=2 if is_tall else 1)
        super().resizeEvent(event)

    def enlarge(self, wanted: bool) -> None:
        splitter = self.parent()
        assert isinstance(splitter, QSplitter)
        if wanted == self.is_enlarged:
            return
        self._below.setHidden(wanted)
        if wanted:
            self._usual_sizes, own = (
                splitter.sizes(),
                round(_SHARE_WHEN_ENLARGED * splitter.width()),
            )
        splitter.setSizes([splitter.width() - own, own] if wanted else self._usual_sizes)

    def show_advanced(self, wanted: bool) -> None:
        self.advanced.setVisible(wanted)
        if wanted:
            self.widget().layout().activate()  # type: ignore[union-attr]
            self.ensureWidgetVisible(self.advanced)
