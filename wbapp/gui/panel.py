"""The column beside the photo. The plot stays in view above what scrolls, and can take it over."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from wbapp.gui.panels.answers import Answers

_LEAST_WIDTH, _SHARE_WHEN_ENLARGED = 350, 0.55
_PLOTS_SHARE, _ANSWERS_SHARE = 0.36, 0.24
_ROOM_FOR_LARGE_ANSWERS = 800
_LINES_FOR_CONTROLS, _LINES_FOR_THE_VERDICT = 20, 4


class Panel(QWidget):
    def __init__(self, answers: Answers, controls: list[QWidget], advanced: QWidget) -> None:
        super().__init__()
        self.plots, self.advanced, self._below = QTabWidget(), advanced, QWidget()
        self.plots.setAccessibleName("Plots")
        self._answers = answers
        self._usual_sizes: list[int] = []
        column, below = QVBoxLayout(self), QVBoxLayout(self._below)
        scrolled = QVBoxLayout(content := QWidget())
        for layout in (column, scrolled, below):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(5)
        column.setContentsMargins(8, 0, 8, 4)
        for widget in (*controls, advanced):
            below.addWidget(widget)
        scrolled.addWidget(answers)
        scrolled.addWidget(self._below, 1)
        self.scrolling = QScrollArea(widgetResizable=True)
        self.scrolling.setObjectName("panel")
        self.scrolling.setWidget(content)
        self.scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scrolling.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        column.addWidget(self.plots, 1000)  # It takes all that `_share_height` allows it.
        column.addWidget(self.scrolling, 1)
        advanced.hide()
        bar = self.scrolling.verticalScrollBar()
        self.setMinimumWidth(_LEAST_WIDTH + bar.sizeHint().width() + 24)

    @property
    def is_enlarged(self) -> bool:
        return self._below.isHidden()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        height, line = self.height(), self.fontMetrics().lineSpacing()
        rows = 2 if height >= _ROOM_FOR_LARGE_ANSWERS and not self.is_enlarged else 1
        answers = round(_ANSWERS_SHARE * height) if rows == 2 else 6 * line
        self._answers.lay_out(rows, answers)
        plot: float = height - answers - _LINES_FOR_THE_VERDICT * line
        if not self.is_enlarged:
            plot = min(plot - _LINES_FOR_CONTROLS * line, _PLOTS_SHARE * height)
        self.plots.setMaximumHeight(max(round(plot), self.plots.minimumSizeHint().height()))

    def enlarge(self, wanted: bool) -> None:
        splitter = self.parent()
        assert isinstance(splitter, QSplitter)
        if wanted == self.is_enlarged:
            return
        self._below.setHidden(wanted)
        self._share_height()
        if wanted:
            self._usual_sizes, own = (
                splitter.sizes(),
                round(_SHARE_WHEN_ENLARGED * splitter.width()),
            )
        splitter.setSizes([splitter.width() - own, own] if wanted else self._usual_sizes)

    def show_advanced(self, wanted: bool) -> None:
        self.advanced.setVisible(wanted)
        if wanted:
            QTimer.singleShot(0, self, lambda: self.scrolling.ensureWidgetVisible(self.advanced))
