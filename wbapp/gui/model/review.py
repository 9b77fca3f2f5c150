"""Leads the user from one doubtful light to the next, and then to delivery."""

from enum import Enum, auto

from PySide6.QtCore import QObject, QTimer, Signal

from wbapp.gui.model.arrangement import Arrangement
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.shoot.entry import Entry
from wbapp.shoot.review import Step, steps_of


class Stage(Enum):
    reading = auto()
    offered = auto()
    under_way = auto()
    finished = auto()
    closed = auto()


class Review(QObject):
    """The light that is being judged is that of the photo on screen, so undo and arrows work."""

    changed = Signal()

    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.stage = Stage.closed
        self.steps: list[Step] = []
        self._skipped: list[int] = []
        """Scenes, which come up again after the others."""
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._recount)
        workspace.opened.connect(self._opened)
        workspace.grouped.connect(self._recount)
        workspace.estimated.connect(lambda _: self._soon.isActive() or self._soon.start())
        editing.changed.connect(self._soon.start)

    @property
    def is_under_way(self) -> bool:
        return self.stage is Stage.under_way

    @property
    def photos(self) -> int:
        """A RAW and its JPEG count as one."""
        return sum(not entry.raw for entry in self._workspace.shoot)

    @property
    def settled(self) -> int:
        return self.photos - sum(len(step.unsettled) for step in self.steps)

    def followers(self) -> list[Entry]:
        """Return the photos that a balance for the one on screen would settle."""
        entry, shoot = self._workspace.current, self._workspace.shoot
        if not (entry and entry.path in shoot.resolution):
            return []
        paths = shoot.resolution.would_follow(entry.path, self._editing.fix_reach)
        return [each for each in map(shoot.__getitem__, paths) if not each.raw]

    def stop(self) -> None:
        self._soon.stop()

    def go_on(self) -> None:
        """Begin or resume, or else pass over this light for now."""
        workspace = self._workspace
        if workspace.waiting:
            workspace.said.emit("The review begins once all photos have been read.")
            return
        if self.is_under_way and workspace.current:
            scene = workspace.current.scene
            self._skipped = [*(each for each in self._skipped if each != scene), scene]
        elif workspace.arrangement != Arrangement():
            workspace.arrange(Arrangement())
        self._show_next()

    def keep(self) -> None:
        """The light on screen is right, whether or not the user has changed it."""
        if (entry := self._workspace.current) and entry.analysis:
            if not entry.decision.fix:
                self._editing.keep(entry)
            self._show_next()

    def close(self) -> None:
        self._enter(Stage.closed)

    def _show_next(self) -> None:
        self.steps = steps_of(self._workspace.shoot)
        turns = {scene: turn for turn, scene in enumerate(self._skipped)}
        if self.steps:
            self._workspace.show(min(self.steps, key=lambda x: turns.get(x.shown.scene, -1)).shown)
        self._enter(Stage.under_way if self.steps else Stage.finished)

    def _opened(self) -> None:
        self.steps, self._skipped = [], []
        self._enter(Stage.reading if len(self._workspace.shoot) > 1 else Stage.closed)

    def _recount(self) -> None:
        workspace, stage = self._workspace, self.stage
        self.steps = [] if workspace.waiting else steps_of(workspace.shoot)
        if stage is Stage.reading and workspace.is_settled:
            stage = Stage.offered
        elif stage is Stage.reading and not workspace.waiting:
            self._soon.start()  # A search of the folder that finds nothing tells nobody.
        if stage is Stage.finished and self.steps:  # An undo.
            stage = Stage.under_way
        self._enter(Stage.finished if stage is Stage.offered and not self.steps else stage)

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self.changed.emit()
