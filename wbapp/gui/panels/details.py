"""What the camera recorded, and the settings that few people need."""

from datetime import UTC, datetime

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from wbapp.estimators.methods import METHODS
from wbapp.gui import theme
from wbapp.gui.choice import Choice
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.resolving.analysis import Analysis


def shot_details(analysis: Analysis) -> list[str]:
    facts, parts = analysis.facts, [analysis.facts.camera_name]
    if facts.taken is not None:
        parts.append(f"{datetime.fromtimestamp(facts.taken, UTC):%Y-%m-%d %H:%M:%S}")
    if seconds := facts.shutter:
        parts.append(f"{seconds:.2g} s" if seconds > 0.3 else f"1/{1 / seconds:.0f} s")
    parts.append(f"f/{facts.aperture:.2g}" if facts.aperture else "")
    parts.append(f"ISO {facts.iso:.0f}" if facts.iso else "")
    parts.append("flash" if facts.flash else "")
    if analysis.camera.is_sensor:
        parts.append(f"shot at {round(analysis.temperature(analysis.before)[0], -1):.0f} K")
    return [part for part in parts if part]


class Advanced(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.method, self.gamma = Choice(), QCheckBox("Apply gamma")
        self.uncertainty = theme.plain_label()
        self.uncertainty.setObjectName("quiet")
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
        theme.describe_widget(self.method, "Method", "How the light is estimated")
        theme.describe_widget(
            self.gamma, "Apply gamma", "Let the semantic model change the tone too"
        )
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        for column, widget in enumerate((QLabel("Method"), self.method, self.gamma)):
            grid.addWidget(widget, 0, column)
        grid.addWidget(self.uncertainty, 1, 0, 1, 3)
        self.method.activated.connect(lambda: editing.set_method(self.method.currentData()))
        self.gamma.clicked.connect(editing.apply_gamma)
        for signal in (workspace.shown, workspace.estimated, editing.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        entry, edit = self._workspace.current, self._editing.edit
        self.method.setCurrentIndex(self.method.findData(entry and entry.decision.method))
        self.gamma.setVisible(self._workspace.method.has_gamma)
        self.gamma.setChecked(bool(edit and edit.gamma != 1))
        degrees = entry.analysis.estimate.uncertainty if entry and entry.analysis else None
        self.uncertainty.setText(f"Uncertainty: {degrees:.1f}°" if degrees else "")
