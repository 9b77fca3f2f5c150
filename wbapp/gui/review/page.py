"""The page of one photo. In a review, its answers and its followers lie around it."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from wbapp.gui.model.review import Review
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panels.answers import Answers
from wbapp.gui.review.followers import Followers

_FOLLOWERS_SHARE, _ANSWERS_SHARE = 0.28, 0.32


class PhotoPage(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        review: Review,
        pictures: list[QWidget],
        filmstrip: QWidget,
        answers: Answers,
        followers: Followers,
    ) -> None:
        super().__init__()
        self._workspace, self._review, self._filmstrip = workspace, review, filmstrip
        self.answers, self.followers = answers, followers
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for picture in pictures:
            row.addWidget(picture, 1)
        row.addWidget(followers)
        column.addLayout(row, 1)
        column.addWidget(answers)
        column.addWidget(filmstrip)
        review.changed.connect(self._arrange)
        self._arrange()

    def choose(self, index: int) -> None:
        """Take an answer, and go on to the next light."""
        if (button := self.answers.buttons[index]).answer:
            button.choose()
            self._review.keep()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.followers.setFixedWidth(round(_FOLLOWERS_SHARE * self.width()))
        as_wide_as_they_can_be = self.width() // 6 + 2 * self.fontMetrics().height()
        self.answers.lay_out(1, min(round(_ANSWERS_SHARE * self.height()), as_wide_as_they_can_be))

    def _arrange(self) -> None:
        is_under_way = self._review.is_under_way
        self.answers.setVisible(is_under_way)
        self.followers.setVisible(is_under_way)
        self._filmstrip.setVisible(len(self._workspace.shoot) > 1 and not is_under_way)
