"""The dialogs for exporting and for sidecars."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QWidget,
)

from wbapp.delivery.exports import Destination
from wbapp.delivery.handoff import COPIES_FOLDER
from wbapp.editors import all_editors, editor_named
from wbapp.gui import theme
from wbapp.gui.model.workspace import Workspace
from wbapp.rendering.options import ExportOptions
from wbapp.shoot.entry import Entry
from wbapp.system.choices import ColourSpace, Format
from wbapp.system.words import counted


def _choice(titles: dict[str, str], chosen: str) -> QComboBox:
    box = QComboBox()
    for name, title in titles.items():
        box.addItem(title, name)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box


class _DeliveryDialog(QDialog):
    """Asks which photos; each kind adds its own rows, then calls `finish`."""

    def __init__(self, parent: QWidget, workspace: Workspace, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self._settings = workspace.settings
        everything, selected = workspace.shoot.entries, workspace.selected()
        self._beside = everything[0].source.root
        self._scopes = {f"All {len(everything)} photos": everything} if len(everything) > 1 else {}
        if workspace.arrangement.filters and workspace.entries:
            shown = [each for entry in workspace.entries for each in entry.with_jpeg]
            self._scopes = {f"The {len(shown)} shown": shown, **self._scopes}
        if len(workspace.selection) > 1:
            self._scopes = {f"The {len(selected)} selected": selected, **self._scopes}
        self._scopes["This photo"] = workspace.current.with_jpeg if workspace.current else []
        if len(everything) > 1 and (accepted := [e for e in everything if e.decision.accepted]):
            self._scopes[f"The {len(accepted)} accepted"] = accepted
        self.scope, self.form = QComboBox(), QFormLayout(self)
        self.scope.addItems(list(self._scopes))
        self.form.addRow("&Photos", self.scope)

    @property
    def entries(self) -> list[Entry]:
        return list(self._scopes[self.scope.currentText()])

    def add_folder(self, label: str, start: str) -> QLineEdit:
        field, browse, row = QLineEdit(start), QPushButton("Choose…"), QHBoxLayout()
        field.setAccessibleName(label)
        browse.setAutoDefault(False)
        browse.clicked.connect(
            lambda: field.setText(
                QFileDialog.getExistingDirectory(self, label, field.text()) or field.text()
            )
        )
        row.addWidget(field)
        row.addWidget(browse)
        self.form.addRow(label, row)
        return field

    def folder_in(self, field: QLineEdit) -> Path:
        """A folder typed without its full path lies beside the photos."""
        return self._beside / Path(field.text().strip() or "corrected").expanduser()

    def finish(self, verb: str) -> None:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.form.addRow(buttons)


class ExportDialog(_DeliveryDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Export")
        kept = self._settings
        is_own = kept.export_folder and kept.export_folder_for in ("", str(self._beside))
        usual = str(self._beside / "corrected")
        self.folder = self.add_folder("Folder", kept.export_folder if is_own else usual)
        self.format, self.space = (
            _choice(Format.captions(), kept.export_format),
            _choice(ColourSpace.captions(), kept.export_space),
        )
        self.quality = QSpinBox(minimum=1, maximum=100, value=kept.export_quality)
        self.side = QSpinBox(minimum=0, maximum=65_500, value=kept.export_side, singleStep=100)
        self.side.setSpecialValueText("Full size")
        self.side.setSuffix(" pixels")
        self.gps, self.overwrite = (
            QCheckBox("Keep the &GPS position"),
            QCheckBox("&Replace earlier exports"),
        )
        self.gps.setChecked(kept.export_gps)
        self.copyright_only = QCheckBox("Leave out all metadata but author and &copyright")
        self.copyright_only.toggled.connect(self.gps.setDisabled)
        self.copyright_only.setChecked(kept.export_copyright_only)
        self.overwrite.setToolTip(
            "Write every photo again, over wbapp's own export of it. No other file is ever replaced"
        )
        self.form.addRow("&Format", self.format)
        self.form.addRow("&Quality", self.quality)
        self.form.addRow("&Longest side", self.side)
        self.form.addRow("Colour &space", self.space)
        self.form.addRow("", self.gps)
        self.form.addRow("", self.copyright_only)
        self.form.addRow("", self.overwrite)
        self.format.currentIndexChanged.connect(self._format_changed)
        self._format_changed()
        self.finish("Export")

    def _format_changed(self) -> None:
        self.quality.setEnabled(self.format.currentData() == "jpeg")
        self.space.setEnabled(self.format.currentData() != "dng")

    def destination(self) -> Destination:
        """Return the choices, and remember them."""
        kept, folder = self._settings, self.folder_in(self.folder)
        kept.export_folder, kept.export_folder_for = str(folder), str(self._beside)
        kept.export_format, kept.export_space = self.format.currentData(), self.space.currentData()
        kept.export_quality, kept.export_side = self.quality.value(), self.side.value()
        kept.export_gps = self.gps.isChecked()
        kept.export_copyright_only = self.copyright_only.isChecked()
        options = ExportOptions(
            kept.export_format,
            kept.export_quality,
            kept.export_side or None,
            kept.export_space,
            kept.export_gps,
            kept.export_copyright_only,
        )
        return Destination(folder, options, replace_all=self.overwrite.isChecked())


class ReplaceQuestion(QMessageBox):
    def __init__(self, parent: QWidget, outdated: int, folder: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(
            f"{counted(outdated)} changed after being exported to {folder}.\n\n"
            "Replace the earlier exports? wbapp wrote them, and they are untouched since. "
            "If you keep both, the new ones get -wb added to their names."
        )
        self.replace = self.addButton("&Replace", QMessageBox.ButtonRole.AcceptRole)
        self.keep = self.addButton("&Keep Both", QMessageBox.ButtonRole.ActionRole)
        self.cancel = self.addButton("Cancel", QMessageBox.ButtonRole.RejectRole)
        self.setDefaultButton(self.replace)
        self.setEscapeButton(self.cancel)
        self.finished.connect(self.deleteLater)


class SidecarDialog(_DeliveryDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, workspace, "Write Sidecars")
        self.editor = _choice(
            {each.name: each.title for each in all_editors()}, self._settings.editor
        )
        self.form.addRow("&Editor", self.editor)
        self.make_copies = QCheckBox("Where no sidecar will do, write a balanced &copy")
        self.make_copies.setToolTip("A DNG for a DNG in Lightroom, and otherwise a 16-bit TIFF")
        self.make_copies.setChecked(True)
        self.form.addRow(self.make_copies)
        self.even_out = QCheckBox("For photos in &mixed light, write an evened-out copy")
        self.even_out.setToolTip(
            "A sidecar holds one light. A linear DNG has them evened out, and can still be balanced"
        )
        self.form.addRow(self.even_out)
        self.form.setRowVisible(self.even_out, any(each.mixture for each in workspace.shoot))
        self.make_copies.toggled.connect(self.even_out.setEnabled)
        self.copies = self.add_folder("Copies", str(self._beside / COPIES_FOLDER))
        self.make_copies.toggled.connect(self.copies.setEnabled)
        note = theme.plain_label(
            "Each sidecar goes beside its photo. One that exists keeps its other settings, and "
            "any white balance that you set there, unless you have since fixed that photo here."
        )
        note.setWordWrap(True)
        note.setObjectName("quiet")
        self.form.addRow(note)
        self.warning = theme.plain_label()
        self.warning.setWordWrap(True)
        self.form.addRow(self.warning)
        self.editor.currentIndexChanged.connect(self._editor_changed)
        self._editor_changed()
        self.finish("Write")

    def _editor_changed(self) -> None:
        self.warning.setText(editor_named(self.editor.currentData()).warning)
        self.form.setRowVisible(self.warning, bool(self.warning.text()))

    def choices(self) -> tuple[str, Path | None, bool]:
        self._settings.editor = self.editor.currentData()
        copies = self.folder_in(self.copies) if self.make_copies.isChecked() else None
        return self._settings.editor, copies, copies is not None and self.even_out.isChecked()
