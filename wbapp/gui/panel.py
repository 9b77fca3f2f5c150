"""The column beside the photo. The plot stays in view above what scrolls, and can take it over."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from wbapp.gui.panels.answers import Answers
from wbapp.gui.panels.section import Section

_LEAST_WIDTH, _SHARE_WHEN_ENLARGED = 350, 0.55
_PLOTS_SHARE, _ANSWERS_SHARE = 0.38, 0.24
_ROOM_FOR_LARGE_ANSWERS = 800
_LINES_FOR_SMALL_ANSWERS = 5


class Panel(QWidget):
    """Whatever can change its height lies under the sliders, so that those never move."""

    def __init__(self, answers: Answers, controls: list[QWidget], sections: list[Section]) -> None:
        super().__init__()
        self.plots, self._answers, self._sections = QTabWidget(), answers, sections
        self.plots.setAccessibleName("Plots")
        self._usual_sizes: list[int] = []
        column, scrolled = QVBoxLayout(self), QVBoxLayout(content := QWidget())
        for layout in (column, scrolled):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(5)
        column.setContentsMargins(8, 0, 8, 4)
        for widget in (answers, *controls, *sections):
            scrolled.addWidget(widget)
        scrolled.addStretch()
        self.scrolling = QScrollArea(widgetResizable=True)
        self.scrolling.setObjectName("panel")
        self.scrolling.setWidget(content)
        self.scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scrolling.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        column.addWidget(self.plots, 1000)  # It takes all that `_share_height` allows it.
        column.addWidget(self.scrolling, 1)
        for section in sections:
            section.heading.clicked.connect(lambda _=False, own=section: self.reveal(own))
        bar = self.scrolling.verticalScrollBar()
        self.setMinimumWidth(_LEAST_WIDTH + bar.sizeHint().width() + 24)

    @property
    def is_enlarged(self) -> bool:
        return self.scrolling.isHidden()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def show_answers(self, wanted: bool) -> None:
        """Without them, the plot has their room."""
        self._answers.setVisible(wanted)
        self._share_height()

    def _share_height(self) -> None:
        height, line = self.height(), self.fontMetrics().lineSpacing()
        rows = 2 if height >= _ROOM_FOR_LARGE_ANSWERS else 1
        answers = round(_ANSWERS_SHARE * height) if rows == 2 else _LINES_FOR_SMALL_ANSWERS * line
        self._answers.lay_out(rows, answers)
        plot = round(_PLOTS_SHARE * height) + (answers + 5) * self._answers.isHidden()
        least = self.plots.minimumSizeHint().height()
        self.plots.setMaximumHeight(2**20 if self.is_enlarged else max(plot, least))

    def enlarge(self, wanted: bool) -> None:
        splitter = self.parent()
        assert isinstance(splitter, QSplitter)
        if wanted == self.is_enlarged:
            return
        self.scrolling.setHidden(wanted)
        self._share_height()
        own = round(_SHARE_WHEN_ENLARGED * splitter.width())
        if wanted:
            self._usual_sizes = splitter.sizes()
        splitter.setSizes([splitter.width() - own, own] if wanted else self._usual_sizes)

    def reveal(self, section: Section) -> None:
        QTimer.singleShot(0, self, lambda: self.scrolling.ensureWidgetVisible(section, 0, 0))
