"""The main window: it lays the parts out and joins them up."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QColor, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QLineEdit,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from wbapp.editors import all_editors
from wbapp.errors import StoreError
from wbapp.gui import theme
from wbapp.gui.actions.commands import Commands
from wbapp.gui.actions.menus import Menus
from wbapp.gui.actions.parts import Parts
from wbapp.gui.browser.filmstrip import Filmstrip
from wbapp.gui.browser.filters import Filters
from wbapp.gui.browser.grid import Grid
from wbapp.gui.browser.grid_options import GridOptions
from wbapp.gui.browser.thumbnails import Thumbnails
from wbapp.gui.deliver.deliveries import Deliveries
from wbapp.gui.model.charts import Charts
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.review import Review
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panel import Panel
from wbapp.gui.panels.answers import Answers, Verdict
from wbapp.gui.panels.arrival import Arrival
from wbapp.gui.panels.controls import Controls
from wbapp.gui.panels.details import Advanced, shot_details
from wbapp.gui.panels.histogram import Histogram
from wbapp.gui.panels.lights import Lights
from wbapp.gui.panels.notices import Banner, Welcome
from wbapp.gui.panels.offers import Offers
from wbapp.gui.panels.section import Section
from wbapp.gui.panels.taste import LookControls, ToneControls
from wbapp.gui.plots.light_plot import LightPlot
from wbapp.gui.plots.shoot_plot import ShootPlot
from wbapp.gui.plots.time_plot import TimePlot
from wbapp.gui.review.bar import ReviewBar
from wbapp.gui.review.followers import Followers
from wbapp.gui.review.page import PhotoPage
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.picture import Picture
from wbapp.gui.viewer.reference import Reference
from wbapp.networks.catalogue import Weights
from wbapp.settings import Settings
from wbapp.shoot.changes import Changed
from wbapp.system.words import counted
from wbapp.workers.decoder import Decoder, early_decoder

_PREVIEW_SIDES = 1600, 2600


def _column(*widgets: QWidget, grows: QWidget) -> QWidget:
    column = QVBoxLayout(holder := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for widget in widgets:
        column.addWidget(widget, widget is grows)
    return holder


class Window(QMainWindow):
    def __init__(
        self, device: str = "auto", weights: Sequence[Path] = (), decoder: Decoder | None = None
    ) -> None:
        """`decoder` is for the photo on screen, if one has been started already."""
        super().__init__()
        self.banner = Banner()
        self.collector: object = None
        self._keeps_settings = True
        try:
            settings = Settings.load(self.banner.say)
        except StoreError as error:
            settings, self._keeps_settings = Settings(), False
            self.banner.say(str(error))
        across = self.screen().size().width() * self.screen().devicePixelRatio()
        side = round(min(max(across, _PREVIEW_SIDES[0]), _PREVIEW_SIDES[1]))
        own = Weights(weights) if weights else settings.own_weights(self.banner.say)
        self.workspace = workspace = Workspace(
            settings, device, own, decoder or early_decoder(), side
        )
        self.editing = editing = Editing(workspace)
        self.picture, self.histogram = Picture(), Histogram()
        self.display = Display(self.picture, workspace, editing)
        self.arrival = Arrival(workspace, self.display)
        self.plot = LightPlot(workspace, editing, self.display)
        self.shoot_plot = ShootPlot(workspace, editing)
        self.thumbnails = Thumbnails(workspace, self.display)
        self.filmstrip = Filmstrip(workspace, editing, self.thumbnails)
        self.charts, self.time_plot = Charts(workspace), TimePlot(workspace, editing)
        self.grid, self.filters = (
            Grid(workspace, editing, self.thumbnails, self.charts),
            Filters(workspace),
        )
        self.grid_options = GridOptions(self.grid)
        self.reference = Reference(workspace, editing, self.display)
        self.views, self.deliveries = QStackedWidget(), Deliveries(workspace)
        self.review = Review(workspace, editing)
        self.review_bar = ReviewBar(workspace, self.review)
        self.page = PhotoPage(
            workspace,
            self.review,
            [self.reference, self.picture],
            self.filmstrip,
            Answers(workspace, editing, self.display, is_numbered=True),
            Followers(workspace, editing, self.review, self.thumbnails),
        )
        self._make_panel()
        parts = Parts(
            self,
            workspace,
            editing,
            self.picture,
            self.display,
            self.reference,
            self.views,
            self.grid,
            self.panel,
            self.review,
            self.page,
            self.deliveries,
        )
        self.commands = Commands(parts)
        self.menus = Menus(parts, self.commands)
        self.status, self.last_change, self.readout = (theme.plain_label() for _ in range(3))
        self._counting = QTimer(self, singleShot=True, interval=300)
        self._last_shown: object = None
        self._was_reviewing, self._usual_comparison = False, settings.comparison
        self._lay_out()
        self._connect()
        self._restore(settings)

    def _make_panel(self) -> None:
        workspace, editing, settings = self.workspace, self.editing, self.workspace.settings
        self.answers = Answers(workspace, editing, self.display)
        self.verdict, self.controls = Verdict(workspace, editing), Controls(workspace, editing)
        self.offers, self.lights = (
            Offers(workspace, editing, self.charts),
            Lights(workspace, editing),
        )
        self.look, self.tone = LookControls(workspace, editing), ToneControls(workspace, editing)
        self.advanced = Advanced(workspace, editing)
        self.sections = {
            "look": Section("Look", settings, self.look),
            "mixed": Section("Mixed light", settings, self.lights),
            "tone": Section("Tone", settings, self.tone, self.histogram),
            "method": Section("Method", settings, self.advanced),
        }
        for name, part in (("look", self.look), ("mixed", self.lights), ("tone", self.tone)):
            part.described.connect(self.sections[name].remark)
        in_view = [self.verdict, self.controls, self.offers]
        self.panel = Panel(self.answers, in_view, list(self.sections.values()))
        self.plots = self.panel.plots

    def _lay_out(self) -> None:
        actions, corner = self.menus.actions, QToolBar(iconSize=QSize(15, 15))
        self.plots.addTab(self.plot, "Photo")
        self.plots.addTab(self.shoot_plot, "Shoot")
        self.plots.addTab(self.time_plot, "Over time")
        corner.addActions([actions["plot_reset"], actions["plot_large"]])
        corner.setStyleSheet("QToolBar { padding: 0 }")
        self.plots.setCornerWidget(corner)
        self.controls.set_picker_actions(actions["picker"], actions["skin_picker"])
        self.lights.add_tools(actions)
        self.review_bar.use_actions(actions)
        self.splitter = QSplitter(childrenCollapsible=False)
        self.views.addWidget(self.page)
        self.views.addWidget(_column(self.grid, self.grid_options, grows=self.grid))
        self.menus.add_photo_menu(self.grid, self.filmstrip)
        self.splitter.addWidget(
            _column(self.review_bar, self.filters, self.views, grows=self.views)
        )
        self.splitter.addWidget(self.panel)
        self.splitter.setStretchFactor(0, 5)
        self.splitter.setStretchFactor(1, 2)
        self.pages = QStackedWidget()
        self.pages.addWidget(Welcome(actions["open_photos"], actions["open_folder"]))
        self.pages.addWidget(self.splitter)
        self.pages.addWidget(self.arrival)
        self.setCentralWidget(_column(self.banner, self.pages, grows=self.pages))
        self.status.setMinimumWidth(1)
        self.status.setContentsMargins(6, 0, 0, 0)
        self.statusBar().addWidget(self.status, 1)
        self.last_change.setMinimumWidth(1)
        self.statusBar().addPermanentWidget(self.last_change)
        self.statusBar().addPermanentWidget(self.readout)
        self.statusBar().addPermanentWidget(self.deliveries)
        self.statusBar().setMinimumHeight(self.deliveries.cancel_button.sizeHint().height() + 6)
        self.setWindowTitle("wbapp")
        self.setAcceptDrops(True)

    def _connect(self) -> None:
        workspace = self.workspace
        workspace.said.connect(self.banner.say)
        workspace.opened.connect(self._opened)
        self.arrival.wanted.connect(lambda wanted: self.pages.setCurrentIndex(2 if wanted else 0))
        workspace.shown.connect(self._describe)
        workspace.shown.connect(self._release_arrows)
        workspace.estimated.connect(self._estimated)
        self._counting.timeout.connect(self._describe)
        self.editing.changed.connect(self._estimated)
        self.editing.reported.connect(self._report)
        self.editing.weights_changed.connect(self._remember_weights)
        workspace.opened.connect(self._save_settings)
        for signal in (workspace.shown, workspace.selection_changed, self.deliveries.busy_changed):
            signal.connect(self.menus.refresh)
        self.review.changed.connect(self._review_changed)
        self.deliveries.finished.connect(self.banner.say)
        self.display.drawn.connect(self.histogram.show_frame)
        for field in self.panel.findChildren(QLineEdit):  # So that the arrows step again.
            field.returnPressed.connect(self.picture.setFocus, Qt.ConnectionType.QueuedConnection)
        self.picture.pointed_at.connect(self._show_colour)
        self.picture.moved.connect(self._counting.start)
        self.grid.opened.connect(lambda: self.views.setCurrentIndex(0))
        self.grid.restyled.connect(self.menus.refresh)
        self.views.currentChanged.connect(self._view_changed)
        workspace.reordered.connect(self._estimated)
        for news in (workspace.shown, self.charts.found):
            news.connect(self._outline_chart)

    def _restore(self, settings: Settings) -> None:
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)) * 0.95)
        self.splitter.setSizes([1000, 400])
        self.restoreGeometry(QByteArray.fromBase64(settings.geometry.encode()))
        self.splitter.restoreState(QByteArray.fromBase64(settings.splitter.encode()))
        self.picture.set_comparison(settings.comparison)

    def start(self, paths: Sequence[Path]) -> None:
        """Show the window, and only then start on whatever takes time."""
        self.show()
        own = self.workspace.settings.monitor_profile
        self.commands.use_profile(Path(own) if own else None)
        self.windowHandle().screenChanged.connect(self._screen_changed)
        for editor in all_editors():
            if trouble := editor.plug_in and editor.plug_in.trouble():
                self.banner.say(trouble)
        if paths:
            self.workspace.open(paths)
        else:
            self.workspace.reopen()

    def changeEvent(self, event: QEvent) -> None:
        # The user may be back from an editor that has rewritten some of the photos.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.workspace.check_files()

    def _report(self, changed: Changed) -> None:
        self.last_change.setText(changed.summary)
        if changed.refused:
            left = counted(len(changed.refused))
            self.banner.say(f"{changed.summary} {left} could not be changed:", changed.refusals)

    def _remember_weights(self) -> None:
        own = self.workspace.shoot.weights.own
        self.workspace.settings.weights = [str(path) for path in own.values()]
        self._save_settings()

    def _save_settings(self) -> None:
        settings = self.workspace.settings
        settings.geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        settings.splitter = bytes(self.splitter.saveState().toBase64().data()).decode()
        settings.comparison = self.picture.comparison
        if self._keeps_settings:
            settings.save()

    def _save_edits(self) -> bool:
        """Return False if they cannot be saved, and the user would rather stay than lose them."""
        store, buttons = self.workspace.store, QMessageBox.StandardButton
        while True:
            try:
                store.flush()
                return True
            except StoreError as error:
                text = f"Your edits to {counted(store.unsaved)} are not saved.\n\n{error}"
            box = QMessageBox(QMessageBox.Icon.Warning, "Quit", text, parent=self)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setStandardButtons(buttons.Retry | buttons.Discard | buttons.Cancel)
            box.button(buttons.Discard).setText("Quit and Lose Them")
            box.setDefaultButton(buttons.Retry)
            answer = box.exec()
            if answer == buttons.Discard:
                store.give_up()
            elif answer != buttons.Retry:
                return False

    def _release_arrows(self) -> None:
        """On another photo, the arrows must step again, and not move the last slider used."""
        if (entry := self.workspace.current) is not self._last_shown:
            self._last_shown = entry
            if (focused := self.focusWidget()) and self.panel.isAncestorOf(focused):
                (self.grid if self.views.currentIndex() else self.picture).setFocus()

    def _review_changed(self) -> None:
        is_under_way = self.review.is_under_way
        if is_under_way != self._was_reviewing:
            self._was_reviewing = is_under_way
            self.panel.show_answers(not is_under_way)
            self.picture.set_tool(None)
            # A balance is judged on the whole photo.
            if is_under_way:
                self._usual_comparison = self.picture.comparison
                self.views.setCurrentIndex(0)
                self.picture.setFocus()
            self.picture.set_comparison("after" if is_under_way else self._usual_comparison)
        self.filters.setVisible(len(self.workspace.shoot) > 1 and not is_under_way)
        self.menus.refresh()

    def _view_changed(self) -> None:
        if self.views.currentIndex() and self.review.is_under_way:
            self.review.close()
        self.menus.refresh()
        self.grid.scroll_to_current()
        (self.grid if self.views.currentIndex() else self.picture).setFocus()

    def _outline_chart(self) -> None:
        entry = self.workspace.current
        found = self.charts.of(entry) if entry else None
        self.picture.chart = found.outline if found else ()
        self.picture.update()

    def _screen_changed(self) -> None:
        if not self.workspace.settings.monitor_profile:
            self.commands.use_profile(None)

    def _opened(self) -> None:
        self.pages.setCurrentIndex(1)
        self.last_change.clear()
        many = len(self.workspace.shoot) > 1
        for tab in (1, 2):
            self.plots.setTabVisible(tab, many)
        self.views.setCurrentIndex(0)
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
        if len(entries) > 1 and entry in entries:
            parts.append(f"{entries.index(entry) + 1} of {len(entries)}")
            if len(scene := self.workspace.shoot.scene_of(entry)) > 1:
                parts.append(f"scene {entry.scene}, of {counted(len(scene))}")
            if doubtful := len(self.review.steps):
                parts.append(f"{counted(doubtful, 'light')} to review (N)")
        if loaded:
            facts, zoom = loaded.overview.facts, self.picture.view.zoom
            parts += [
                *(shot_details(entry.analysis) if entry.analysis else [facts.camera_name]),
                "{} x {}".format(*facts.size),
                f"{zoom:.0%}" if zoom else "",
            ]
        self.status.setText("  ·  ".join(filter(None, parts)))

    def _show_colour(self, colour: QColor | None) -> None:
        text = colour and f"R {colour.red():3}   G {colour.green():3}   B {colour.blue():3}  "
        self.readout.setText(text or "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_typing = isinstance(self.focusWidget(), QAbstractSpinBox)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not (is_typing or event.isAutoRepeat()):
                self.review_bar.go_ahead()
        elif event.key() == Qt.Key.Key_Escape:
            if self.banner.isHidden() and not (self.picture.tool or is_typing):
                self.review.close()
            self.banner.hide()
            self.picture.set_tool(None)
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
        if not self._save_edits():
            event.ignore()
            return
        self.panel.enlarge(False)
        self.review.close()
        self._save_settings()
        self._counting.stop()
        plots, pictures = (self.shoot_plot, self.time_plot), (self.thumbnails, self.reference)
        previews = self.answers, self.page.answers, self.plot.tiles, self.review
        for part in (self.deliveries, self.commands, self.charts, *previews, *plots, *pictures):
            part.stop()
        self.display.close()
        self.workspace.close()
