"""What a fix to the photo on screen reaches, and the offer of its scene's chart or grey card."""

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.choice import Choice
from wbapp.gui.model.charts import Charts
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.resolving.decision import Origin, Reach
from wbapp.shoot.changes import in_words
from wbapp.shoot.entry import Entry

_REACHES = {
    Reach.shoot: "For the shoot",
    Reach.scene: "For its scene",
    Reach.photo: "For this photo",
}


class Offers(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing, charts: Charts) -> None:
        super().__init__()
        self._workspace, self._editing, self._charts = workspace, editing, charts
        self.reach, self.chart, self.grey = Choice(), QToolButton(), QToolButton()
        self.reach.addItems(list(_REACHES.values()))
        self.reach.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        theme.describe_widget(
            self.reach,
            "What a balance reaches",
            "Untouched photos of its scene follow a fix, and the rest of the shoot learns from it",
        )
        self.reached = theme.plain_label()
        self.reached.setObjectName("quiet")
        self.reached.setMinimumWidth(1)
        tips = {
            self.chart: ("Use chart", "Give this scene the light that its colour chart measures"),
            self.grey: ("Use as grey card", "Give this scene the very light that you picked"),
        }
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.reach)
        row.addWidget(self.reached, 1)
        for button, (title, tip) in tips.items():
            button.setText(title)
            button.setObjectName("raised")
            theme.describe_widget(button, title, tip)
            row.addWidget(button)
        self.setFixedHeight(max(self.chart.sizeHint().height(), self.reach.sizeHint().height()))
        self.reach.activated.connect(lambda index: editing.set_reach(list(_REACHES)[index]))
        self.chart.clicked.connect(self._use_chart)
        self.grey.clicked.connect(lambda: editing.set_reach(Reach.measured))
        news = workspace.shown, workspace.reordered, workspace.selection_changed
        for signal in (*news, editing.changed, charts.found):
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

    def _in_words(self, entry: Entry, reach: Reach) -> str:
        """The selected photos get fixes of their own, and so are not counted."""
        selected = {each.path for each in self._workspace.selected()}
        resolution = self._workspace.shoot.resolution
        if entry.path not in resolution:
            return ""
        if entry.decision.fix:
            moved = in_words(*(len(set(x) - selected) for x in resolution.moved_by(entry.path)))
            return ", ".join(moved) or "No other photo moved"
        count = len(set(resolution.would_follow(entry.path, reach)) - selected)
        parts = [f"{count} will follow"] if count else []
        # How many of the rest move visibly depends on the fix, so they are not counted yet.
        if reach is Reach.shoot and entry.analysis and entry.analysis.camera.is_sensor:
            parts.append("others may learn from it")
        return ", ".join(parts).capitalize() or "No other photo will follow"

    def _refresh(self) -> None:
        entry, many = self._workspace.current, len(self._workspace.shoot) > 1
        fix = entry.decision.fix if entry else None
        reach = fix.reach if fix else self._editing.fix_reach
        self.reach.setVisible(many)
        self.reach.setCurrentText(_REACHES.get(reach, _REACHES[Reach.scene]))
        words = self._in_words(entry, reach) if entry and many else ""
        if len(selection := self._workspace.selection) > 1:
            words = f"{len(selection)} selected. {words}"
        self.reached.setText(words)
        self.reached.setToolTip(words)
        charted = self._charts.nearest(entry) if entry else None
        charts_fix = charted.decision.fix if charted else None
        self.chart.setVisible(
            bool(charted) and not (charts_fix and charts_fix.origin is Origin.chart)
        )
        has_neighbours = entry is not None and len(self._workspace.shoot.scene_of(entry)) > 1
        picked = fix is not None and fix.origin is Origin.picked and fix.reach is not Reach.measured
        self.grey.setVisible(has_neighbours and picked)
