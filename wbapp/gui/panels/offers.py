"""What can be done for the scene of the photo on screen: use its chart, or the grey just picked."""

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.model.charts import Charts
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.resolving.decision import Origin, Reach


class Offers(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing, charts: Charts) -> None:
        super().__init__()
        self._workspace, self._editing, self._charts = workspace, editing, charts
        self.follows, self.chart, self.grey = (
            QCheckBox("Scene follows"),
            QToolButton(),
            QToolButton(),
        )
        theme.describe_widget(
            self.follows,
            "Scene follows",
            "Untouched photos of this scene follow your fix, each by its own light",
        )
        tips = {
            self.chart: ("Use chart", "Give this scene the light that its colour chart measures"),
            self.grey: ("Use as grey card", "Give this scene the very light that you picked"),
        }
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.follows)
        row.addStretch()
        for button, (title, tip) in tips.items():
            button.setText(title)
            button.setObjectName("raised")
            theme.describe_widget(button, title, tip)
            row.addWidget(button)
        self.setFixedHeight(self.chart.sizeHint().height())
        self.follows.clicked.connect(editing.set_leading)
        self.chart.clicked.connect(self._use_chart)
        self.grey.clicked.connect(lambda: editing.set_reach(Reach.scene))
        for signal in (workspace.shown, workspace.reordered, editing.changed, charts.found):
            signal.connect(self._refresh)
        self._refresh()

    def _use_chart(self) -> None:
        current = self._workspace.current
        if (
            current
            and (entry := self._charts.nearest(current))
            and (found := self._charts.of(entry))
        ):
            self._editing.use_chart(entry, found.light)

    def _refresh(self) -> None:
        entry, many = self._workspace.current, len(self._workspace.shoot) > 1
        fix = entry.decision.fix if entry else None
        self.follows.setVisible(many)
        self.follows.setChecked(fix.reach is not Reach.photo if fix else self._editing.leading)
        charted = self._charts.nearest(entry) if entry else None
        charts_fix = charted.decision.fix if charted else None
        self.chart.setVisible(
            bool(charted) and not (charts_fix and charts_fix.origin is Origin.chart)
        )
        has_company = entry is not None and len(self._workspace.shoot.scene_of(entry)) > 1
        picked = fix is not None and fix.origin is Origin.picked and fix.reach is not Reach.scene
        self.grey.setVisible(has_company and picked)
