"""Looks through the shoot for colour charts, once its estimates are in."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from wbapp.decoding.identity import Identity
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import CHART_METHOD
from wbapp.gui.model.workspace import Workspace
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.entry import Entry
from wbapp.workers.analyser import Answer


class Charts(QObject):
    found = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._searched: dict[str, Estimate | None] = {}
        self._scheduler = workspace.new_scheduler()
        self._scheduler.most_decoders //= 2  # Nobody is waiting for it, and the user is at work.
        workspace.opened.connect(self._scheduler.stop_analysing)
        workspace.grouped.connect(self._search)

    def stop(self) -> None:
        self._scheduler.close()

    def of(self, entry: Entry) -> Estimate | None:
        return self._searched.get(entry.identity.file) if entry.identity else None

    def nearest(self, entry: Entry) -> Entry | None:
        """Return the photo of its scene, nearest to it, that holds a chart."""
        scene = self._workspace.shoot.scene_of(entry)
        charted = [index for index, each in enumerate(scene) if self.of(each) and not each.raw]
        if not charted or entry not in scene:
            return None
        return scene[min(charted, key=lambda index: abs(index - scene.index(entry)))]

    def _search(self) -> None:
        def is_new(identity: Identity) -> bool:
            return identity.file not in self._searched

        own = (entry.request for entry in self._workspace.shoot if entry.alone and not entry.raw)
        self._scheduler.analyse([
            replace(request, method=CHART_METHOD, mask=None)
            for request in own if request and is_new(request.identity)
        ], self._heard)  # fmt: skip

    def _heard(self, answers: list[Answer]) -> None:
        for request, answer in answers:
            self._searched[request.identity.file] = None
            if isinstance(answer, Analysis) and answer.estimate.outline:
                self._searched[request.identity.file] = answer.estimate
                self.found.emit()
