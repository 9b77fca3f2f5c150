"""The lists that narrow the shoot down by flag, edit, camera, kind and stars."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QWidget

from wbapp.gui import theme
from wbapp.gui.choice import Choice
from wbapp.gui.model.arrangement import KINDS, STATES, camera_of
from wbapp.gui.model.workspace import Workspace
from wbapp.metadata.ratings import stars_of
from wbapp.system.words import counted


class Filters(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.state, self.camera, self.kind = Choice(), Choice(), Choice()
        self.state.addItems(list(STATES))
        self.kind.addItems(list(KINDS))
        self.stars = Choice()
        self.stars.addItems(["Any rating", *(f"{'★' * count} or more" for count in range(1, 6))])
        theme.describe_widget(
            self.stars, "Filter by stars", "As rated in the camera or your editor"
        )
        self.stars.activated.connect(self._stars_chosen)
        self.camera.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.count = theme.plain_label()
        self.count.setObjectName("quiet")
        self.count.setMinimumWidth(1)  # On a small screen, it gives way first.
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 10, 4)
        for box, name in ((self.state, "state"), (self.camera, "camera"), (self.kind, "kind")):
            theme.describe_widget(box, f"Filter by {name}", f"Show only the photos of one {name}")
            box.activated.connect(self._chosen)
            row.addWidget(box)
        row.addWidget(self.stars)
        row.addStretch()
        row.addWidget(self.count)
        workspace.opened.connect(self._refresh)
        workspace.reordered.connect(self._refresh)

    def _chosen(self) -> None:
        chosen = replace(
            self._workspace.arrangement,
            state=self.state.currentText(),
            camera=self.camera.currentData(),
            is_raw=KINDS[self.kind.currentText()],
        )
        self._workspace.arrange(chosen)

    def _stars_chosen(self, least: int) -> None:
        workspace = self._workspace
        shoot, paths = workspace.shoot, [entry.path for entry in workspace.shoot] if least else []

        def then(stars: dict[Path, int] | None) -> None:
            if shoot is workspace.shoot and stars is not None:
                workspace.arrange(replace(workspace.arrangement, least_stars=least, stars=stars))

        workspace.scheduler.run("disk", lambda: {path: stars_of(path) for path in paths}, then)

    def _refresh(self) -> None:
        shoot, now = self._workspace.shoot, self._workspace.arrangement
        self.camera.clear()
        self.camera.addItem("All cameras", "")
        for name in sorted({camera_of(entry) for entry in shoot if entry.alone}):
            self.camera.addItem(name, name)
        self.camera.setCurrentIndex(max(self.camera.findData(now.camera), 0))
        self.state.setCurrentText(now.state)
        self.stars.setCurrentIndex(now.least_stars)
        self.kind.setCurrentIndex(list(KINDS.values()).index(now.is_raw))
        shown = f"{len(self._workspace.entries)} of " if now.filters else ""
        scenes = f" in {counted(len(shoot.scenes), 'scene')}" if shoot.scenes else ""
        self.count.setText(f"{shown}{counted(len(shoot))}{scenes}")
