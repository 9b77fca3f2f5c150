"""A photo's lights, when it has several: choose one, add, remove, paint, and even out."""

import numpy as np
from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QAction, QEnterEvent, QIcon, QPixmap
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panels.sliders import Scale, SliderRow
from wbapp.rendering.mixture import MOST_LIGHTS

_SWATCH = QSize(11, 11)


class _LightButton(QToolButton):
    def __init__(self, editing: Editing, index: int) -> None:
        super().__init__()
        self._editing, self._index = editing, index
        self.setCheckable(True)
        self.setObjectName("raised")
        self.setIconSize(_SWATCH)
        self.setToolButtonStyle(self.toolButtonStyle().ToolButtonTextBesideIcon)
        theme.describe_widget(
            self,
            f"Light {index + 1}",
            "Temperature, tint, the picker and the brush act on the light that is chosen",
        )
        self.clicked.connect(lambda: editing.choose_light(index))

    def enterEvent(self, event: QEnterEvent) -> None:
        self._editing.point_at_light(self._index)

    def leaveEvent(self, event: QEvent) -> None:
        self._editing.point_at_light(None)


class Lights(QWidget):
    described = Signal(str)

    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.buttons = [_LightButton(editing, index) for index in range(MOST_LIGHTS)]
        self.evenness = SliderRow(
            "Even out",
            "From a single balance to each part balanced for its own light",
            Scale(0, 100, " %"),
        )
        self.tools: dict[str, QToolButton] = {}
        self._row, grid = QHBoxLayout(), QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        self._row.setSpacing(3)
        self.setStyleSheet("QToolButton { padding: 2px 1px; font-size: 11px }")
        for button in self.buttons:
            self._row.addWidget(button)
        self._row.addStretch()
        grid.addLayout(self._row, 0, 0, 1, 3)
        self.evenness.add_to(grid)
        self.evenness.edited.connect(
            lambda drag: editing.adjust(drag, evenness=self.evenness.value / 100)
        )
        for signal in (workspace.shown, workspace.estimated, editing.changed):
            signal.connect(self._refresh)
        self._shown: object = ()
        self._refresh()

    def add_tools(self, actions: dict[str, QAction]) -> None:
        for name in ("add_light", "remove_light", "brush"):
            self.tools[name] = button = QToolButton()
            button.setDefaultAction(actions[name])
            button.setObjectName("raised")
            self._row.addWidget(button)

    def _refresh(self) -> None:
        entry, edit = self._workspace.current, self._editing.edit
        if (state := (edit, self._editing.chosen)) == self._shown:
            return
        self._shown = state
        mixture = edit.mixture if edit else None
        self.evenness.set_available(mixture is not None)
        self.described.emit(f"{len(mixture.offsets)} lights" if mixture else "")
        if not (entry and entry.analysis and edit and edit.mixture):
            for button in self.buttons:
                button.hide()
            return
        lights = self._editing.lights
        colours = theme.light_colours(np.array(lights), entry.analysis.camera)
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(lights))
            if index < len(lights):
                (swatch := QPixmap(_SWATCH)).fill(colours[index])
                button.setIcon(QIcon(swatch))
                button.setText(f"{index + 1}: {edit.mixture.shares[index]:.0%}")
                button.setChecked(index == self._editing.chosen)
        self.evenness.show_value(edit.evenness * 100)
