"""Presets, the look, temperature, tint, strength and warmth."""

from functools import lru_cache

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QToolButton,
    QWidget,
)

from wbapp.colour.camera import SRGB, Camera
from wbapp.colour.casts import NO_CAST
from wbapp.colour.lights import Light, angle
from wbapp.colour.temperature import (
    MIRED_RANGE,
    PRESETS,
    light_to_mired,
    mired_to_kelvin,
    mired_to_light,
    temperature_to_light,
)
from wbapp.gui import theme
from wbapp.gui.choice import Choice
from wbapp.gui.model.editing import Editing
from wbapp.gui.model.workspace import Workspace
from wbapp.gui.panels.sliders import Scale, SliderRow
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.look import Look, name_of
from wbapp.shoot.entry import Entry
from wbapp.system.words import counted

_SWITCHES = {
    "auto_exposure": ("Auto EV", "Bring a RAW towards an average brightness"),
    "match_exposure": ("Match EV", "Even brightness out within each scene, by faces and surfaces"),
    "sharpen": ("Sharpen", "Sharpen a RAW moderately, as a camera does its JPEGs"),
    "denoise": ("Denoise", "Smooth a RAW's colour noise"),
}
_COOL_TO_WARM = ("#4f7fd8", "#b4b4b4", "#e0a83c")
# Even in mired, and negated so that higher kelvins lie to the right.
_MIRED_SCALE = Scale(
    -round(MIRED_RANGE[1]),
    -round(MIRED_RANGE[0]),
    suffix=" K",
    step=50,
    to_number=lambda position: mired_to_kelvin(-position),
    from_number=lambda kelvin: -1e6 / kelvin,
)
_TINT_SCALE = Scale(-300, 300)


def _counted_from(zero: float, scale: Scale) -> Scale:
    return Scale(
        scale.low,
        scale.high,
        to_number=lambda position: position - zero,
        from_number=lambda number: number + zero,
    )


# A cast has no kelvin to speak of, so a JPEG's sliders count from the photo as it is.
_MIRED_AS_IT_IS, _TINT_AS_IT_IS = light_to_mired(NO_CAST, SRGB)
_SCALES_FOR_CASTS = (
    _counted_from(-_MIRED_AS_IT_IS, _MIRED_SCALE),
    _counted_from(_TINT_AS_IT_IS, _TINT_SCALE),
)


@lru_cache(1)
def _preset_lights(camera: Camera) -> dict[str, Light]:
    return {name: temperature_to_light(*own, camera) for name, own in PRESETS.items()}


class Controls(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.look, self.preset, self.picker = Choice(), Choice(), QToolButton()
        self.skin_picker = QToolButton()
        theme.describe_widget(
            self.look, "Look", "Natural, neutral, some warmth kept, or one learned from you"
        )
        self._looks: list[Look | None] = []
        self.preset.addItems(["Auto", "As shot", *PRESETS])
        self.preset.setPlaceholderText("Custom")
        theme.describe_widget(
            self.preset, "Preset", "The estimate, the camera's own, or a known light"
        )
        self.temperature = SliderRow(
            "Temperature",
            "Higher makes the photo warmer. A RAW's is in kelvin, and a JPEG's starts from 0",
            _MIRED_SCALE,
            _COOL_TO_WARM,
        )
        self.tint = SliderRow(
            "Tint",
            "Higher takes green out of the photo",
            _TINT_SCALE,
            ("#48b058", "#b4b4b4", "#d058c8"),
        )
        self.strength = SliderRow(
            "Strength",
            "From as shot to fully neutral. Less keeps a sunset warm",
            Scale(0, 100, " %"),
        )
        self.warmth = SliderRow(
            "Warmth", "Cooler or warmer than neutral, in mired", Scale(-100, 100), _COOL_TO_WARM
        )
        self.exposure = SliderRow(
            "Exposure",
            "Stops brighter or darker than the camera's own",
            Scale(
                -500, 500, " EV", 0.1, 2, lambda position: position / 100, lambda stops: stops * 100
            ),
        )
        self.switches = {name: QCheckBox(title) for name, (title, _) in _SWITCHES.items()}
        for name, (title, tip) in _SWITCHES.items():
            theme.describe_widget(self.switches[name], title, tip)
        self.everywhere = QCheckBox("For all photos")
        theme.describe_widget(
            self.everywhere,
            "For all photos",
            "Strength, warmth, look and exposure reach the whole shoot, except photos that you "
            "accepted or gave a balance or an exposure of their own",
        )
        self.reach = theme.plain_label()
        self.reach.setObjectName("quiet")
        self._lay_out()
        self._connect()
        self._refresh()

    def set_picker_actions(self, grey: QAction, skin: QAction) -> None:
        pickers = (self.picker, grey, "Picker"), (self.skin_picker, skin, "Skin picker")
        for button, action, name in pickers:
            button.setDefaultAction(action)
            button.setAccessibleName(name)
            button.setObjectName("raised")
            button.setStyleSheet("padding: 2px")

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        grid.addWidget(QLabel("Light"), 0, 0)
        choices = QHBoxLayout()
        choices.setSpacing(6)
        for widget in (self.preset, self.picker, self.skin_picker, QLabel("Look"), self.look):
            choices.addWidget(widget, isinstance(widget, Choice))
        for choice in (self.preset, self.look):
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
        grid.addLayout(choices, 0, 1, 1, 2)
        for row in (self.temperature, self.tint, self.strength, self.warmth, self.exposure):
            row.add_to(grid)
        for_raws = QHBoxLayout()
        for box in self.switches.values():
            for_raws.addWidget(box)
        grid.addLayout(for_raws, grid.rowCount(), 0, 1, 3)
        switches = QHBoxLayout()
        switches.addWidget(self.everywhere)
        switches.addStretch()
        switches.addWidget(self.reach)
        grid.addLayout(switches, grid.rowCount(), 0, 1, 3)

    def _connect(self) -> None:
        workspace, editing = self._workspace, self._editing
        self.look.activated.connect(lambda index: editing.set_look(self._looks[index]))
        editing.looks_changed.connect(self._refresh)
        self.preset.textActivated.connect(self._use_preset)
        self.temperature.edited.connect(self._set_light)
        self.tint.edited.connect(self._set_light)
        self.strength.edited.connect(
            lambda drag: editing.adjust(drag, strength=self.strength.value / 100)
        )
        self.warmth.edited.connect(lambda drag: editing.adjust(drag, warmth=self.warmth.value))
        self.exposure.edited.connect(
            lambda drag: editing.adjust(drag, exposure=self.exposure.value / 100)
        )
        for name, box in self.switches.items():
            box.clicked.connect(lambda on, name=name: editing.switch(**{name: on}))
        self.everywhere.clicked.connect(editing.widen)
        workspace.shown.connect(self._refresh)
        workspace.selection_changed.connect(self._refresh)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self._refresh)

    @property
    def _analysis(self) -> Analysis | None:
        entry = self._workspace.current
        return entry.analysis if entry and not entry.error else None

    def _set_light(self, gesture: object) -> None:
        if analysis := self._analysis:
            light = mired_to_light(-self.temperature.value, self.tint.value, analysis.camera)
            self._editing.set_light(light, gesture)

    def _use_preset(self, name: str) -> None:
        if not (analysis := self._analysis):
            return
        if name == "Auto":
            self._editing.reset_balance()
        elif name in PRESETS:
            self._editing.set_light(_preset_lights(analysis.camera)[name])
        else:
            self._editing.use_as_shot()

    def _estimated(self, entry: Entry | None) -> None:
        if entry is None or entry is self._workspace.current:
            self._refresh()

    def _show_look(self, chosen: Look | None) -> None:
        """A photo keeps its look even if the file has gone, so that one is listed too."""
        if (looks := list(dict.fromkeys([None, *self._editing.looks, chosen]))) != self._looks:
            self._looks = looks
            self.look.clear()
            self.look.addItems(list(map(name_of, looks)))
        self.look.setCurrentIndex(looks.index(chosen))

    def _refresh(self) -> None:
        entry, analysis, edit = self._workspace.current, self._analysis, self._editing.edit
        self._show_look(entry.decision.look if entry else None)
        for row in (self.temperature, self.tint, self.strength, self.warmth, self.exposure):
            row.set_available(analysis is not None)
        is_raw = analysis is not None and analysis.camera.is_sensor
        for name, box in self.switches.items():
            applies = analysis is not None if name == "match_exposure" else is_raw
            box.setChecked(applies and entry is not None and getattr(entry.decision, name))
            box.setEnabled(applies)
        self.preset.setEnabled(analysis is not None)
        many = len(self._workspace.shoot) > 1
        self.everywhere.setChecked(self._editing.widened)
        reach, of_tone = len(self._editing.reach()), len(self._editing.reach(tone=True))
        text = f"Sets {counted(reach)}" if reach > 1 else "Sets this photo"
        self.reach.setText(text if of_tone == reach else f"{text} ({of_tone} for exposure)")
        self.reach.setVisible(many)
        self.everywhere.setVisible(many)
        if not (entry and analysis and edit and (light := self._editing.light)):
            return
        scales = (_MIRED_SCALE, _TINT_SCALE) if is_raw else _SCALES_FOR_CASTS
        for row, scale in zip((self.temperature, self.tint), scales, strict=True):
            if row.scale is not scale:
                row.use_scale(scale)
        # Far from daylight, several slider positions give one light. The user's own stays put.
        showing = mired_to_light(-self.temperature.value, self.tint.value, analysis.camera)
        if angle(showing, light) > 1e-3:
            mired, tint = light_to_mired(light, analysis.camera)
            self.temperature.show_value(-mired)
            self.tint.show_value(tint)
        self.strength.show_value(edit.strength * 100)
        self.warmth.show_value(edit.warmth)
        self.exposure.show_value(entry.decision.exposure * 100)
        known = {"As shot": analysis.before, **_preset_lights(analysis.camera)}
        name = (
            "Auto"
            if not entry.decision.fix
            else next(
                (n for n in known if angle(known[n], edit.light) < 1e-3 and not edit.mixture), ""
            )
        )
        self.preset.setCurrentIndex(self.preset.findText(name))
        # A preset names the light of a scene, which a camera has taken out of a JPEG already.
        for index in range(2, self.preset.count()):
            self.preset.model().item(index).setEnabled(analysis.camera.is_sensor)  # type: ignore[attr-defined]
