"""The look, strength and warmth, and the switches for tone."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QLabel, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.choice import Choice
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panels.sliders import COOL_TO_WARM, Scale, SliderRow
from wbapp.resolving.look import Look, name_of
from wbapp.shoot.entry import Entry

_SWITCHES = {
    "auto_exposure": ("Auto EV", "Bring a RAW towards an average brightness"),
    "match_exposure": ("Match EV", "Even brightness out within each scene, by faces and surfaces"),
    "sharpen": ("Sharpen", "Sharpen a RAW moderately, as a camera does its JPEGs"),
    "denoise": ("Denoise", "Smooth a RAW's colour noise"),
}


class _ForSomePhotos(QWidget):
    """Its controls set the selected photos, and one button gives their values to all, once."""

    described = Signal(str)

    def __init__(self, workspace: Workspace, editing: Editing, tip: str) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.for_all = QToolButton()
        self.for_all.setText("Use for All Photos")
        self.for_all.setObjectName("raised")
        theme.describe_widget(self.for_all, "Use for all photos", tip)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(1, 1)
        for signal in (workspace.shown, editing.changed, editing.looks_changed):
            signal.connect(self._refresh)
        workspace.estimated.connect(self._estimated)

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._workspace.current:
            self._refresh()

    def _refresh(self) -> None:
        entry = self._workspace.current
        self.setEnabled(bool(entry and entry.analysis))
        self.for_all.setEnabled(len(self._workspace.shoot) > 1)
        if entry:
            self.described.emit(", ".join(filter(None, self._show(entry))))

    def _show(self, entry: Entry) -> list[str]:
        """Return a word for each value that is not the usual one."""
        raise NotImplementedError


class LookControls(_ForSomePhotos):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        tip = "Give all photos this look, strength and warmth, but those that you set or accepted"
        super().__init__(workspace, editing, tip)
        self.look, self._looks = Choice(), list[Look | None]()
        theme.describe_widget(
            self.look, "Look", "Natural, neutral, some warmth kept, or one learned from you"
        )
        self.look.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.strength = SliderRow(
            "Strength", "From as shot to in full. Less keeps a sunset warm", Scale(0, 100, " %")
        )
        self.warmth = SliderRow(
            "Warmth", "Cooler or warmer than the look, in mired", Scale(-100, 100), COOL_TO_WARM
        )
        row = QHBoxLayout()
        row.addWidget(self.look, 1)
        row.addWidget(self.for_all)
        self._grid.addWidget(QLabel("Look"), 0, 0)
        self._grid.addLayout(row, 0, 1, 1, 2)
        self.strength.add_to(self._grid)
        self.warmth.add_to(self._grid)
        self.look.activated.connect(lambda index: editing.set_look(self._looks[index]))
        self.strength.edited.connect(
            lambda drag: editing.adjust(drag, strength=self.strength.value / 100)
        )
        self.warmth.edited.connect(lambda drag: editing.adjust(drag, warmth=self.warmth.value))
        self.for_all.clicked.connect(lambda: editing.use_for_all(tone=False))

    def _show(self, entry: Entry) -> list[str]:
        look, (strength, warmth) = entry.decision.look, entry.decision.amounts
        # A photo keeps its look even if the file has gone, so that one is listed too.
        if (looks := list(dict.fromkeys([None, *self._editing.looks, look]))) != self._looks:
            self._looks = looks
            self.look.clear()
            self.look.addItems(list(map(name_of, looks)))
        self.look.setCurrentIndex(looks.index(look))
        self.strength.show_value(strength * 100)
        self.warmth.show_value(warmth)
        return [
            name_of(look).replace("&", "&&")[:20] if look else "",
            f"strength {strength:.0%}" if strength != 1 else "",
            f"warmth {warmth:+.0f}" if warmth else "",
        ]


class ToneControls(_ForSomePhotos):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        tip = "Give all photos this exposure and these switches, but those with their own exposure"
        super().__init__(workspace, editing, tip)
        self.switches = {name: QCheckBox(title) for name, (title, _) in _SWITCHES.items()}
        for index, (name, box) in enumerate(self.switches.items()):
            theme.describe_widget(box, *_SWITCHES[name])
            box.clicked.connect(lambda on, name=name: editing.switch(**{name: on}))
            self._grid.addWidget(box, *divmod(index, 2))
        self._grid.addWidget(self.for_all, 0, 2)
        self.for_all.clicked.connect(lambda: editing.use_for_all(tone=True))

    def _show(self, entry: Entry) -> list[str]:
        is_raw = entry.analysis is not None and entry.analysis.camera.is_sensor
        for name, box in self.switches.items():
            box.setEnabled(is_raw or name == "match_exposure")
            box.setChecked(box.isEnabled() and getattr(entry.decision, name))
        automatic = (self.switches[name] for name in ("auto_exposure", "match_exposure"))
        return [box.text() for box in automatic if box.isChecked()]
