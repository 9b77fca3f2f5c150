"""The column beside the photo. The plot stays in view above what scrolls, and can take it over."""

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QVBoxLayout, QWidget

from wbapp.gui.panels.answers import Answers

_LEAST_WIDTH, _SHARE_WHEN_ENLARGED = 350, 0.55
_PLOTS_SHARE, _ANSWERS_SHARE = 0.36, 0.28
_ROOM_FOR_LARGE_ANSWERS = 800


class _Scrolling(QScrollArea):
    """It asks for the height of all that it holds, and so scrolls only on a short screen."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.setObjectName("panel")
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(_LEAST_WIDTH, self._content.heightForWidth(self.width()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)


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
        self.scrolling = _Scrolling(content)
        column.addWidget(self.plots, 1)
        column.addWidget(self.scrolling)
        advanced.hide()
        bar = self.scrolling.verticalScrollBar()
        self.setMinimumWidth(_LEAST_WIDTH + bar.sizeHint().width() + 24)

    @property
    def is_enlarged(self) -> bool:
        return self._below.isHidden()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        height = self.height()
        is_tall = height >= _ROOM_FOR_LARGE_ANSWERS and not self.is_enlarged
        self._answers.lay_out(rows=2 if is_tall else 1, height=round(_ANSWERS_SHARE * height))
        usual = max(round(_PLOTS_SHARE * height), self.plots.minimumSizeHint().height())
        self.plots.setMaximumHeight(height if self.is_enlarged else usual)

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
