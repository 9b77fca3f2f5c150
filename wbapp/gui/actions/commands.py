"""What the menu items that open a dialog do."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox

from wbapp import __version__
from wbapp.colour.profiles import Space
from wbapp.errors import UserError, describe
from wbapp.gui import theme
from wbapp.gui.actions.help import Manual
from wbapp.gui.actions.looks import Looks
from wbapp.gui.actions.parts import Parts
from wbapp.gui.deliver.dialogs import ExportDialog, SidecarDialog
from wbapp.gui.deliver.plug_ins import InstallQuestion
from wbapp.gui.threads import Latest
from wbapp.gui.viewer import monitor
from wbapp.networks.catalogue import Weights
from wbapp.photos.kinds import PHOTO_SUFFIXES
from wbapp.photos.masks import OwnMask

Mode = QFileDialog.FileMode
_LOOKS = "Looks (*.look)"


class Commands:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._window, self._workspace = parts, parts.window, parts.workspace
        self._settings = parts.workspace.settings
        self.looks, self.manual = Looks(parts), Manual(parts.window)
        self._reader = Latest("read", parts.workspace.said.emit)

    def stop(self) -> None:
        self._reader.close()
        self.looks.stop()
        self.manual.close()

    def open_photos(self) -> None:
        patterns = " ".join(f"*{s} *{s.upper()}" for s in sorted(PHOTO_SUFFIXES))
        filters = f"Photos ({patterns});;All files (*)"
        self._choose("Open Photos", filters, Mode.ExistingFiles, self._workspace.open)

    def open_folder(self) -> None:
        self._choose("Open Folder", "", Mode.Directory, self._workspace.open)

    def export(self) -> None:
        dialog, deliveries = ExportDialog(self._window, self._workspace), self._parts.deliveries
        self._show(dialog, lambda: deliveries.export(dialog.entries, dialog.destination()))

    def write_sidecars(self) -> None:
        dialog, deliveries = SidecarDialog(self._window, self._workspace), self._parts.deliveries
        self._show(dialog, lambda: deliveries.write_sidecars(dialog.entries, *dialog.choices()))

    def install_plug_in(self) -> None:
        InstallQuestion(self._window).open()

    def save_report(self) -> None:
        self._save("Save Report", "CSV (*.csv)", "lights.csv", self._parts.deliveries.save_report)

    def save_plot(self) -> None:
        self._save("Save Plot", "PNG (*.png);;SVG (*.svg)", "plot.png", self._parts.shown_plot.save)

    def learn_look(self) -> None:
        self._save("Learn a Look from These Photos", _LOOKS, "My look.look", self.looks.learn)

    def choose_look(self) -> None:
        filters = f"{_LOOKS};;All files (*)"
        self._choose(
            "Use a Look", filters, Mode.ExistingFile, lambda paths: self.looks.use(paths[0])
        )

    def choose_weights(self) -> None:
        def use(paths: list[Path]) -> None:
            self._reader.submit(lambda: Weights(paths), self._parts.editing.use_weights)

        self._choose("Use Own Weights", "Weights (*.safetensors)", Mode.ExistingFiles, use)

    def choose_mask(self) -> None:
        def use(paths: list[Path]) -> None:
            if entry := self._workspace.current:
                self._reader.submit(
                    lambda: OwnMask.read(paths[0]),
                    lambda mask: self._parts.editing.set_mask(entry, mask),
                )

        self._choose("Use Own Mask", "Masks (*.png *.PNG *.tif *.tiff)", Mode.ExistingFile, use)

    def choose_profile(self) -> None:
        filters = "Profiles (*.icc *.icm *.ICC *.ICM)"
        self._choose(
            "Monitor Profile", filters, Mode.ExistingFile, lambda p: self.use_profile(p[0])
        )

    def use_profile(self, path: Path | None) -> None:
        def use(space: Space) -> None:
            self._parts.display.set_screen(space)
            self._settings.monitor_profile = str(path or "")

        if path:
            self._reader.submit(lambda: monitor.read_profile(path), use)
        else:
            use(monitor.system_profile(self._window))

    def about(self) -> None:
        profile = Path(self._settings.monitor_profile).name or "the system's, or sRGB"
        weights = ", ".join(path.name for path in self._workspace.shoot.weights.own.values())
        box = QMessageBox(self._window)
        box.setWindowTitle("About wbapp")
        box.setIconPixmap(self._window.windowIcon().pixmap(64, 64))
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            f"wbapp {__version__}\nGets a photo's white balance right.\n\n"
            f"Device: {self._workspace.analyser.device_name}\n"
            f"Weights: {weights or 'as shipped'}\nMonitor profile: {profile}\n\n"
            "After Oh and Kim's illuminant classifier and Afifi's semantic white balance."
        )
        self._show(box, lambda: None)

    def attempt(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (UserError, OSError) as error:
            self._workspace.said.emit(describe(error))

    def _show(self, dialog: QDialog, accepted: Callable[[], None]) -> None:
        dialog.accepted.connect(lambda: self.attempt(accepted))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        if isinstance(dialog, QFileDialog):
            theme.light_arrows(dialog)

    def _file_dialog(self, title: str, filters: str) -> QFileDialog:
        start = Path(self._settings.recent[0]).parent if self._settings.recent else Path.home()
        dialog = QFileDialog(self._window, title, str(start), filters)
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        return dialog

    def _choose(
        self, title: str, filters: str, mode: Mode, then: Callable[[list[Path]], None]
    ) -> None:
        dialog = self._file_dialog(title, filters)
        dialog.setFileMode(mode)
        self._show(dialog, lambda: then([Path(name) for name in dialog.selectedFiles()]))

    def _save(self, title: str, filters: str, name: str, then: Callable[[Path], None]) -> None:
        dialog = self._file_dialog(title, filters)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen[:3].lower()))
        self._show(dialog, lambda: then(Path(dialog.selectedFiles()[0])))
