"""Installing a plug-in, and sending a shoot back to the editor that opened it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from wbapp.editors import all_editors
from wbapp.editors.editor import PlugIn
from wbapp.errors import UserError, describe
from wbapp.system.words import counted


class _Question(QMessageBox):
    def __init__(self, parent: QWidget | None, title: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)


class InstallQuestion(_Question):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent,
            "Install a Plug-in",
            "With a plug-in, your editor balances the selected photos or opens them here, and "
            "takes the result as a step that you can undo. Balances that you have set there stay."
            "\n\nWhich editor is it for?",
        )
        accept = QMessageBox.ButtonRole.AcceptRole
        self.editors = {}
        for editor in (each for each in all_editors() if each.plug_in):
            self.editors[editor.name] = button = self.addButton(f"&{editor.title}", accept)
            button.clicked.connect(lambda *_, plug_in=editor.plug_in: _install(parent, plug_in))
        self.setEscapeButton(self.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
        self.finished.connect(self.deleteLater)


def _install(parent: QWidget, plug_in: PlugIn) -> None:
    try:
        outcome = plug_in.install(None)
    except (UserError, OSError) as error:
        outcome = f"The plug-in was not installed: {describe(error)}."
    report = _Question(parent, "Install a Plug-in", outcome)
    report.finished.connect(report.deleteLater)
    report.open()


class ApplyQuestion(_Question):
    def __init__(self, count: int, editor: str) -> None:
        super().__init__(
            None,
            "wbapp",
            f"Give {editor} the white balance of {counted(count)}?\n\n"
            "What you did here is saved either way.",
        )
        self.apply = self.addButton(f"&Apply in {editor}", QMessageBox.ButtonRole.AcceptRole)
        self.setEscapeButton(self.addButton("&Not Now", QMessageBox.ButtonRole.RejectRole))
        self.setDefaultButton(self.apply)

    def is_agreed(self) -> bool:
        self.exec()
        return self.clickedButton() is self.apply
