"""The parts of the window that its actions work on."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow, QStackedWidget

from wbapp.gui.browser.grid import Grid
from wbapp.gui.deliver.deliveries import Deliveries
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.review import Review
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panel import Panel
from wbapp.gui.plots.frame import PlotFrame
from wbapp.gui.review.page import PhotoPage
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.picture import Picture
from wbapp.gui.viewer.reference import Reference


@dataclass(frozen=True)
class Parts:
    window: QMainWindow
    workspace: Workspace
    editing: Editing
    picture: Picture
    display: Display
    reference: Reference
    views: QStackedWidget
    """The single photo, and the grid."""
    grid: Grid
    panel: Panel
    review: Review
    page: PhotoPage
    deliveries: Deliveries

    @property
    def shown_plot(self) -> PlotFrame:
        plot = self.panel.plots.currentWidget()
        assert isinstance(plot, PlotFrame)
        return plot
