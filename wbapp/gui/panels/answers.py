"""The answers as previews, and one sentence on where the balance comes from."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QEnterEvent, QIcon, QImage, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import small_image
from wbapp.shoot.answers import COUNT, Answer, answers_for
from wbapp.shoot.entry import Entry
from wbapp.shoot.mixing import with_light

_Shown = tuple[Answer, QImage]

_LINES_FOR_THE_VERDICT = 2


class _AnswerButton(QToolButton):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing, self._tallest = editing, 100
        self.answer: Answer | None = None
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QToolButton { padding: 0; }")
        self.setCheckable(True)
        self.clicked.connect(self.choose)
        self.show_answer(None, "", QImage())

    def nextCheckState(self) -> None:
        """It is checked while it is applied, and not by a click."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_within(self._tallest)

    def fit_within(self, tallest: int) -> None:
        self._tallest, caption = tallest, self.fontMetrics().height() + 10
        self.setIconSize(QSize(self.width() - 4, tallest - caption))
        self.setFixedHeight(tallest)

    def show_answer(self, answer: Answer | None, caption: str, image: QImage) -> None:
        self.answer = answer
        density, picture = self.devicePixelRatioF(), QPixmap.fromImage(image)
        if answer:  # The style places the caption by the picture's own size.
            fit, smooth = (
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            picture = picture.scaled(self.iconSize() * density, fit, smooth)
            picture.setDevicePixelRatio(density)
        self.setIcon(QIcon(picture))
        is_whole = self.fontMetrics().horizontalAdvance(caption) < self.width() - 6
        words, _, kelvin = caption.partition(" · ")
        short = words.replace("Much c", "C").replace("Much w", "W")
        is_named = not kelvin or "As shot" in words or words[0].isdigit()
        self.setText(caption if is_whole else short if is_named else kelvin)
        theme.describe_widget(self, f"Answer: {caption}" if answer else "No answer yet", caption)
        self.setChecked(bool(answer and answer.is_applied))
        self.setEnabled(answer is not None)

    def choose(self) -> None:
        if self.answer and not self.answer.is_applied:
            self._editing.set_light(self.answer.light)

    def enterEvent(self, event: QEnterEvent) -> None:
        answer = self.answer
        self._editing.try_light(answer.light if answer and not answer.is_applied else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._editing.try_light(None)


class Answers(QWidget):
    def __init__(
        self, workspace: Workspace, editing: Editing, display: Display, *, is_numbered: bool = False
    ) -> None:
        super().__init__()
        self._workspace, self._editing, self._display = workspace, editing, display
        self._is_numbered = is_numbered
        self.buttons = [_AnswerButton(editing) for _ in range(COUNT)]
        self._cells = QGridLayout(self)
        self._cells.setSpacing(2)
        self._cells.setContentsMargins(0, 0, 0, 0)
        self.lay_out(rows=1, height=100)
        self._asked: object = None
        self._worker = Latest("answers", workspace.said.emit)
        self._soon = QTimer(self, singleShot=True, interval=100)  # Not for each frame of a drag.
        self._soon.timeout.connect(self._refresh)
        workspace.shown.connect(self._start_afresh)
        for signal in (workspace.estimated, editing.changed, display.screen_changed):
            signal.connect(lambda *_: self._soon.isActive() or self._soon.start())

    def lay_out(self, rows: int, height: int) -> None:
        columns = len(self.buttons) // rows
        for index, button in enumerate(self.buttons):
            button.fit_within(height // rows)
            self._cells.removeWidget(button)
            self._cells.addWidget(button, *divmod(index, columns))
            self._cells.setColumnStretch(index, index < columns)

    def stop(self) -> None:
        self._soon.stop()
        self._worker.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._start_afresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start()

    def _start_afresh(self) -> None:
        """Another photo's answers must not be there to choose, even for a moment."""
        self._asked = None
        self._worker.drop()
        self._show([])
        self._refresh()

    def _refresh(self) -> None:
        entry, loaded = self._workspace.current, self._workspace.loaded
        result = entry.result if entry and not entry.error and self.isVisible() else None
        if not (result and loaded and (applied := self._editing.light)):
            return
        edit, chosen, screen = result.edit, self._editing.chosen, self._display.screen
        side = round(max(self.buttons[0].iconSize().toTuple()) * self.devicePixelRatioF())
        if (asked := (edit, result.analysis, chosen, screen, side)) == self._asked:
            return

        def work() -> list[_Shown]:
            is_enough = max(loaded.thumbnail.size) >= side
            photo = (loaded.thumbnail if is_enough else loaded.preview).fitted(side)
            other = partial(with_light, edit, result.analysis, chosen)
            return [
                (each, small_image(photo, edit if each.is_applied else other(each.light), screen))
                for each in answers_for(result, applied)
            ]

        self._asked = asked
        self._worker.submit(work, self._show)

    def _show(self, answers: list[_Shown]) -> None:
        for button in self.buttons[len(answers) :]:
            button.show_answer(None, "", QImage())
        for index, (answer, image) in enumerate(answers):
            caption = f"{index + 1}   {answer.caption}" if self._is_numbered else answer.caption
            self.buttons[index].show_answer(answer, caption, image)


class Verdict(QLabel):
    """Its height never changes, so that the sliders under it stay where they are."""

    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._workspace = workspace
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setFixedHeight(_LINES_FOR_THE_VERDICT * self.fontMetrics().lineSpacing() + 4)
        workspace.shown.connect(self._refresh)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self._refresh)

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._workspace.current:
            self._refresh()

    def _refresh(self) -> None:
        entry = self._workspace.current
        self.setText(
            (entry.verdict or "Estimating the light…") if entry and not entry.error else ""
        )
        self.setToolTip(theme.plain_tip(self.text()))
