"""What the grid's cells show, and how large they are."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from wbapp.gui import theme
from wbapp.gui.browser.grid import LARGEST_CELL, SHOWN, SMALLEST_CELL, Grid
from wbapp.gui.choice import Choice


class GridOptions(QWidget):
    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self._grid = grid
        self.shows, self.size_slider = Choice(), QSlider(Qt.Orientation.Horizontal)
        self.shows.addItems(list(SHOWN))
        theme.describe_widget(self.shows, "What the grid shows", "Before is on the left")
        self.size_slider.setRange(SMALLEST_CELL, LARGEST_CELL)
        self.size_slider.setFixedWidth(130)
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        theme.describe_widget(self.size_slider, "Thumbnail size", "Or Ctrl and the wheel")
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 10, 4)
        row.addWidget(self.shows)
        row.addStretch()
        row.addWidget(theme.plain_label("Size"))
        row.addWidget(self.size_slider)
        self._refresh()
        self.shows.textActivated.connect(grid.show_as)
        self.size_slider.valueChanged.connect(grid.resize_cells)
        grid.restyled.connect(self._refresh)

    def _refresh(self) -> None:
        self.shows.setCurrentText(self._grid.shows)
        self.size_slider.setValue(self._grid.cell_size)
