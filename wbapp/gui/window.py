"""The main window: it lays the parts out and joins them up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QColor, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from wbapp.errors import UserError
from wbapp.gui import theme
from wbapp.gui.answers import Answers
from wbapp.gui.commands import Commands
from wbapp.gui.controls import Controls
from wbapp.gui.deliveries import Deliveries
from wbapp.gui.display import Display
from wbapp.gui.editing import Editing
from wbapp.gui.filmstrip import Filmstrip
from wbapp.gui.histogram import Histogram
from wbapp.gui.light_plot import LightPlot
from wbapp.gui.menus import Menus
from wbapp.gui.notices import Banner, Welcome
from wbapp.gui.picture import Picture
from wbapp.gui.preferences import Preferences
from wbapp.gui.shoot_plot import ShootPlot
from wbapp.gui.workspace import Workspace

_PREVIEW_SIDES = 1600, 2600


def _column(*widgets: QWidget, grows: QWidget, margin: int = 0, spacing: int = 0) -> QWidget:
    column = QVBoxLayout(holder := QWidget())
    column.setContentsMargins(margin, 0, margin, margin // 2)
    column.setSpacing(spacing)
    for widget in widgets:
        column.addWidget(widget, widget is grows)
    return holder


class Window(QMainWindow):
    def __init__(self, device: str = "auto", weights: Sequence[Path] = ()) -> None:
        super().__init__()
        self.banner = Banner()
        self._keeps_preferences = True
        try:
            preferences = Preferences.load()
        except UserError as error:
            preferences, self._keeps_preferences = Preferences(), False
            self.banner.say(str(error))
        across = self.screen().size().width() * self.screen().devicePixelRatio()
        side = round(min(max(across, _PREVIEW_SIDES[0]), _PREVIEW_SIDES[1]))
        weights = weights or [Path(name) for name in preferences.weights]
        self.workspace = workspace = Workspace(preferences, device, weights, side)
        self.editing = editing = Editing(workspace)
        self.picture, self.histogram = Picture(), Histogram()
        self.display = Display(self.picture, workspace, editing)
        self.plot, self.shoot_plot = LightPlot(workspace, editing), ShootPlot(workspace, editing)
        self.answers = Answers(workspace, editing, self.display)
        self.controls = Controls(workspace, editing)
        self.filmstrip = Filmstrip(workspace, editing, self.display)
        self.deliveries = Deliveries(workspace, editing)
        self.commands = Commands(self)
        self.menus = Menus(self)
        self.status, self.readout = theme.plain_label(), theme.plain_label()
        self._counting = QTimer(self, singleShot=True, interval=300)
        self._lay_out()
        self._connect()
        self._restore(preferences)

    @property
    def shown_plot(self) -> LightPlot | ShootPlot:
        return self.shoot_plot if self.plots.currentIndex() else self.plot

    def _lay_out(self) -> None:
        actions, self.plots, reset = self.menus.actions, QTabWidget(), QToolButton()
        self.plots.addTab(self.plot, "This photo")
        self.plots.addTab(self.shoot_plot, "Whole shoot")
        self.plots.setAccessibleName("Plots")
        reset.setDefaultAction(actions["plot_reset"])
        self.plots.setCornerWidget(reset)
        self.controls.set_picker_action(actions["picker"])
        parts = self.plots, self.answers, self.controls, self.histogram
        panel = _column(*parts, grows=self.plots, margin=8, spacing=6)
        panel.setMinimumWidth(340)
        self.splitter = QSplitter(childrenCollapsible=False)
        self.splitter.addWidget(_column(self.picture, self.filmstrip, grows=self.picture))
        self.splitter.addWidget(panel)
        self.splitter.setStretchFactor(0, 5)
        self.splitter.setStretchFactor(1, 2)
        self.pages = QStackedWidget()
        self.pages.addWidget(Welcome(actions["open_photos"], actions["open_folder"]))
        self.pages.addWidget(self.splitter)
        self.setCentralWidget(_column(self.banner, self.pages, grows=self.pages))
        self.status.setMinimumWidth(1)
        self.status.setContentsMargins(6, 0, 0, 0)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.readout)
        self.statusBar().addPermanentWidget(self.deliveries)
        self.statusBar().setMinimumHeight(self.deliveries.cancel_button.sizeHint().height() + 6)
        self.setWindowTitle("wbapp")
        self.setAcceptDrops(True)

    def _connect(self) -> None:
        workspace = self.workspace
        workspace.said.connect(self.banner.say)
        workspace.opened.connect(self._opened)
        workspace.shown.connect(self._describe)
        workspace.estimated.connect(self._estimated)
        self._counting.timeout.connect(self._describe)
        self.editing.changed.connect(self._estimated)
        for signal in (workspace.shown, workspace.selection_changed, self.deliveries.busy_changed):
            signal.connect(self.menus.refresh)
        self.deliveries.finished.connect(self.banner.say)
        self.display.drawn.connect(self.histogram.show_frame)
        for field in self.controls.findChildren(QLineEdit):  # So that the arrows step again.
            field.returnPressed.connect(self.picture.setFocus, Qt.ConnectionType.QueuedConnection)
        self.picture.pointed_at.connect(self._show_colour)
        self.picture.moved.connect(self._counting.start)

    def _restore(self, preferences: Preferences) -> None:
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)) * 0.95)
        self.splitter.setSizes([1000, 400])
        self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode()))
        self.splitter.restoreState(QByteArray.fromBase64(preferences.splitter.encode()))
        self.picture.set_comparison(preferences.comparison)

    def start(self, paths: Sequence[Path]) -> None:
        """Show the window, and only then start on whatever takes time."""
        self.show()
        own = self.workspace.preferences.monitor_profile
        self.commands.attempt(lambda: self.commands.use_profile(Path(own) if own else None))
        self.windowHandle().screenChanged.connect(self._screen_changed)
        if paths:
            self.workspace.open(paths)
        else:
            self.workspace.network.warm_up(self.workspace.method)

    def set_comparison(self, name: str) -> None:
        self.workspace.preferences.comparison = name
        self.picture.set_comparison(name)

    def hold_before(self) -> None:
        """Show the photo as it was until the key comes up, wherever the focus is."""
        self.picture.hold_before(True)
        if app := QApplication.instance():
            app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        released = (
            isinstance(event, QKeyEvent) and kind == kind.KeyRelease and not event.isAutoRepeat()
        )
        if released or kind in (kind.WindowDeactivate, kind.MouseButtonPress):
            self.picture.hold_before(False)
            if app := QApplication.instance():
                app.removeEventFilter(self)
        return False

    def _screen_changed(self) -> None:
        if not self.workspace.preferences.monitor_profile:
            self.commands.use_profile(None)

    def _opened(self) -> None:
        self.pages.setCurrentIndex(1)
        self.plots.setTabVisible(1, len(self.workspace.entries) > 1)
        self.picture.zoom_to(None)
        self.picture.setFocus()

    def _estimated(self) -> None:
        self.menus.refresh()
        if not self._counting.isActive():
            self._counting.start()

    def _describe(self) -> None:
        entries, entry, loaded = (
            self.workspace.entries,
            self.workspace.current,
            self.workspace.loaded,
        )
        if not entry:
            return
        self.setWindowTitle(f"{entry.path.name.replace('[*]', '[*][*]')} - wbapp")
        parts = []
        if len(entries) > 1:
            parts.append(f"{entries.index(entry) + 1} of {len(entries)}")
            if doubtful := sum(each.needs_a_look for each in entries):
                parts.append(f"{doubtful} worth a look (N)")
        if loaded:
            facts, zoom = loaded.glance.facts, self.picture.view.zoom
            parts += [
                facts.camera_name,
                "{} x {}".format(*facts.size),
                f"{zoom:.0%}" if zoom else "",
            ]
        self.status.setText("  ·  ".join(filter(None, parts)))

    def _show_colour(self, colour: QColor | None) -> None:
        text = colour and f"R {colour.red():3}   G {colour.green():3}   B {colour.blue():3}  "
        self.readout.setText(text or "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.banner.hide()
            self.picture.set_picking(False)
            self.picture.setFocus()
            self.menus.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            self._accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.workspace.open([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        self._accept_as_copy(event)

    @staticmethod
    def _accept_as_copy(event: QDropEvent) -> None:
        """Told of a move, a file manager would delete the originals."""
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences = self.workspace.preferences
        preferences.geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        preferences.splitter = bytes(self.splitter.saveState().toBase64().data()).decode()
        if self._keeps_preferences:
            preferences.save()
        self._counting.stop()
        for view in (self.deliveries, self.answers, self.filmstrip, self.shoot_plot):
            view.stop()
        for part in (self.display, self.editing, self.workspace):
            part.close()
