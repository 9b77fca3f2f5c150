"""The likeliest distinct answers as previews, and one sentence on how sure the app is."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QEnterEvent, QIcon, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from wbapp.colour.describing import main_effect
from wbapp.colour.lights import Light
from wbapp.estimators.estimate import Peak
from wbapp.estimators.methods import DEFAULT_METHOD
from wbapp.estimators.probabilities import likeliest_answers
from wbapp.gui import theme
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.threads import Latest
from wbapp.gui.viewer.display import Display
from wbapp.gui.viewer.frames import small_image
from wbapp.rendering.edit import Edit
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.entry import Entry
from wbapp.shoot.mixing import with_light

_Shown = tuple[Light, str, QImage]

_LARGEST_PREVIEW = 190


def _caption(peak: Peak, analysis: Analysis) -> str:
    camera = analysis.camera
    change = main_effect(peak.light, analysis.estimate.light, camera)
    if peak.light == analysis.before:
        change = "as shot"
    elif camera.is_sensor and change not in ("greener", "pinker"):  # Kelvin cannot tell those.
        return f"{round(analysis.temperature(peak.light)[0], -1):.0f} K · {peak.probability:.0%}"
    return f"{change.capitalize()} · {peak.probability:.0%}"


def _captioned(peaks: list[Peak], analysis: Analysis) -> dict[Light, str]:
    """The camera's own balance is always among them, and stands for a peak that looks like it."""
    captions: dict[Light, str] = {}
    for peak in peaks:
        if main_effect(peak.light, analysis.before, analysis.camera) == "same":
            peak = replace(peak, light=analysis.before)
        captions.setdefault(peak.light, _caption(peak, analysis))
    captions.setdefault(analysis.before, "As shot")
    return captions


class _Answer(QToolButton):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.light: Light | None = None
        self._tallest = _LARGEST_PREVIEW
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("QToolButton { padding: 0; font-size: 11px; }")
        self.clicked.connect(lambda: self.light and editing.set_light(self.light))
        self.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_within(self._tallest)

    def fit_within(self, tallest: int) -> None:
        self._tallest, caption = tallest, self.fontMetrics().height() + 10
        width = min(self.width() - 4, _LARGEST_PREVIEW)
        height = min(width * 2 // 3, tallest - caption)
        self.setIconSize(QSize(width, height))
        self.setFixedHeight(height + caption)

    def clear(self) -> None:
        self.light = None
        self.setIcon(QIcon())
        self.setText("")
        theme.describe_widget(self, "No further answer", "")
        self.setEnabled(False)

    def enterEvent(self, event: QEnterEvent) -> None:
        self._editing.try_light(self.light)

    def leaveEvent(self, event: QEvent) -> None:
        self._editing.try_light(None)


class Answers(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing, display: Display) -> None:
        super().__init__()
        self._workspace, self._editing, self._display = workspace, editing, display
        self.buttons = [_Answer(editing) for _ in range(4)]
        self.verdict = theme.plain_label()
        self.verdict.setWordWrap(True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self._cells, column = QGridLayout(), QVBoxLayout(self)
        self._cells.setSpacing(2)
        self.lay_out(rows=1, height=_LARGEST_PREVIEW)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(self._cells)
        column.addWidget(self.verdict)
        self._analysis: Analysis | None = None
        self._chosen = 0
        self._worker = Latest("answers", workspace.said.emit)
        workspace.shown.connect(self._refresh)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self._edited)
        display.screen_changed.connect(self._refresh)

    def lay_out(self, rows: int, height: int) -> None:
        columns = len(self.buttons) // rows
        for index, button in enumerate(self.buttons):
            button.fit_within(height // rows)
            self._cells.removeWidget(button)
            self._cells.addWidget(button, *divmod(index, columns))
            self._cells.setColumnStretch(index, index < columns)

    def stop(self) -> None:
        self._worker.close()

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._workspace.current:
            self._refresh()

    def _edited(self) -> None:
        entry = self._workspace.current
        if entry and (entry.analysis is not self._analysis or self._editing.chosen != self._chosen):
            self._refresh()
        elif entry and entry.analysis:
            self.verdict.setText(entry.verdict)

    def _refresh(self) -> None:
        entry, loaded = self._workspace.current, self._workspace.loaded
        self._analysis = analysis = entry.analysis if entry and not entry.error else None
        self._chosen = self._editing.chosen
        waiting = "Estimating the light…" if entry and not entry.error else ""
        self.verdict.setText(entry.verdict if entry and analysis else waiting)
        self._worker.drop()
        if not (analysis and loaded):
            self._show([])
            return
        own, screen = analysis.estimate, self._display.screen
        edit, chosen = self._editing.edit or Edit(analysis.before), self._editing.chosen
        estimate = (
            own if own.centres is not None else self._workspace.opinions.get(DEFAULT_METHOD, own)
        )
        side, count = round(_LARGEST_PREVIEW * self.devicePixelRatioF()), len(self.buttons)

        def work() -> list[_Shown]:
            photo = loaded.thumbnail.fitted(side)
            draw = partial(small_image, photo, screen=screen)
            captions = _captioned(likeliest_answers(estimate, count - 1), analysis)
            return [
                (light, caption, draw(with_light(edit, analysis, chosen, light)))
                for light, caption in captions.items()
            ]

        self._worker.submit(work, self._show)

    def _show(self, answers: list[_Shown]) -> None:
        for button in self.buttons[len(answers) :]:
            button.clear()
        for button, (light, caption, image) in zip(self.buttons, answers, strict=False):
            button.light = light
            button.setIcon(QIcon(QPixmap.fromImage(image)))
            button.setText(caption)
            theme.describe_widget(button, f"Answer: {caption}", "Use this light")
            button.setEnabled(True)
