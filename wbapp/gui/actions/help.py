"""The guide, the list of keys and the licences, in a window beside the main one."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QMainWindow, QMenu, QTextBrowser

from wbapp.system.bundled import DOCS, NOTICES

_PICTURE_WIDTH = 800


class Manual(QTextBrowser):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._main = window
        self.setWindowFlag(Qt.WindowType.Window)
        self.setAccessibleName("Help")
        self.setOpenExternalLinks(True)
        self.document().setDocumentMargin(18)
        self.resize(_PICTURE_WIDTH + 70, 680)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """The manual's pictures are as wide as the main window, and Markdown cannot size them."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, density = QImage(DOCS / QUrl(name).fileName()), self.devicePixelRatioF()
        width = round(_PICTURE_WIDTH * density)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(density)
        return picture

    def show_guide(self) -> None:
        self.setWindowTitle("Guide")
        self.setSource(QUrl.fromLocalFile(DOCS / "guide.md"))
        self.reload()
        self._come_forward()

    def show_keys(self) -> None:
        """The list is read from the menus, so that it cannot be out of date."""
        lines = ["| Keys | Do |", "|---|---|"]
        for menu in self._main.menuBar().findChildren(QMenu):
            for action in menu.actions():
                if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                    lines.append(f"| `{keys}` | {action.text().replace('&', '').rstrip('…')} |")
        self.setWindowTitle("Keys")
        self.setMarkdown("\n".join(lines))
        self._come_forward()

    def show_notices(self) -> None:
        self.setWindowTitle("Licences")
        self.setPlainText(NOTICES.read_text(encoding="utf-8"))
        self._come_forward()

    def _come_forward(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
