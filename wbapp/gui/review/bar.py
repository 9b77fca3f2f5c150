"""The strip above the photo: what was found, how much is settled, and what to do next."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QPushButton, QSizePolicy

from wbapp.editors import editor_named
from wbapp.gui import theme
from wbapp.gui.model.review import Review, Stage
from wbapp.gui.model.workspace import Workspace
from wbapp.system.words import counted

_Offer = tuple[str, Callable[[], object]]
_MOST_OFFERS = 3


class ReviewBar(QFrame):
    def __init__(self, workspace: Workspace, review: Review) -> None:
        super().__init__()
        self._workspace, self._review = workspace, review
        self._actions: Mapping[str, QAction] = {}
        self._offers: list[_Offer] = []
        self.setObjectName("review")
        self.label, self.progress = theme.plain_label(), QProgressBar()
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress.setFixedSize(110, 8)
        self.progress.setTextVisible(False)
        theme.describe_widget(self.progress, "Settled", "How much of the shoot is settled")
        self.buttons = [QPushButton() for _ in range(_MOST_OFFERS)]
        self.buttons[0].setObjectName("next")
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 6, 4)
        row.addWidget(self.progress)
        row.addWidget(self.label, 1)
        for index, button in enumerate(self.buttons):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, index=index: self._offers[index][1]())
            row.addWidget(button)
        self.setFixedHeight(self.buttons[0].sizeHint().height() + 12)
        self.hide()
        review.changed.connect(self._refresh)

    def use_actions(self, actions: Mapping[str, QAction]) -> None:
        self._actions = actions

    def go_ahead(self) -> None:
        """Do what the first button does."""
        if self._offers and self.isVisible():
            self._offers[0][1]()

    def _refresh(self) -> None:
        review = self._review
        self.setVisible(review.stage is not Stage.closed)
        if review.stage is Stage.closed:
            return
        photos, waiting = review.photos, self._workspace.waiting
        self.progress.setRange(0, photos)
        self.progress.setValue(photos - waiting if waiting else review.settled)
        text, self._offers = self._wording(photos)
        self.label.setText(text)
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(self._offers))
            if index < len(self._offers):
                button.setText(self._offers[index][0])

    def _wording(self, photos: int) -> tuple[str, list[_Offer]]:
        review, workspace = self._review, self._workspace
        doubtful, lights = len(review.steps), counted(len(workspace.shoot.scenes), "light")
        if review.stage is Stage.reading or workspace.waiting:
            return f"Reading {counted(photos)}: {workspace.waiting} to go.", []
        if review.stage is Stage.offered:
            found = f"{counted(photos)} under {lights}, of which {doubtful} should be checked."
            return found, [("Review (Enter)", review.go_on), ("Not Now", review.close)]
        if review.stage is Stage.under_way:
            left = f"{review.settled} of {photos} settled, {counted(doubtful, 'light')} to go."
            return f"{left} Choose with 1 to 4.", [
                ("Keep (Enter)", review.keep),
                ("Skip (N)", review.go_on),
                ("Leave (Esc)", review.close),
            ]
        editor = editor_named(workspace.settings.editor).title
        return f"All {photos} photos are settled, under {lights}.", [
            (f"Hand to {editor} (Enter)", self._actions["sidecars"].trigger),
            ("Export…", self._actions["export"].trigger),
            ("Close", review.close),
        ]
