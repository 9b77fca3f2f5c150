"""Controls that fold away under a heading. The settings remember which are open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QToolButton, QVBoxLayout, QWidget

from wbapp.settings import Settings


class Section(QWidget):
    def __init__(self, title: str, settings: Settings, *parts: QWidget) -> None:
        super().__init__()
        self._title, self._settings, self._parts = title, settings, parts
        self.heading = QToolButton()
        self.heading.setText(title)
        self.heading.setCheckable(True)
        self.heading.setObjectName("section")
        self.heading.setAccessibleName(title)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget in (self.heading, *parts):
            column.addWidget(widget)
        self.heading.toggled.connect(self.unfold)
        self.unfold(title in settings.open_sections)

    @property
    def is_open(self) -> bool:
        return self.heading.isChecked()

    def unfold(self, wanted: bool) -> None:
        others = [each for each in self._settings.open_sections if each != self._title]
        self._settings.open_sections = [*others, self._title] if wanted else others
        self.heading.setChecked(wanted)
        self.heading.setArrowType(Qt.ArrowType.DownArrow if wanted else Qt.ArrowType.RightArrow)
        for part in self._parts:
            part.setVisible(wanted)

    def remark(self, text: str) -> None:
        """Say in the heading what is folded away, if it is not the usual."""
        self.heading.setText(f"{self._title}: {text}" if text else self._title)
