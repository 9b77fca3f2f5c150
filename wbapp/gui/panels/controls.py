"""The controls that are always in view: temperature, tint, exposure and the pickers."""

from dataclasses import replace
from functools import lru_cache

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QToolButton, QWidget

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
from wbapp.gui.panels.sliders import COOL_TO_WARM, Scale, SliderRow
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.entry import Entry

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


def _counted_from(zero: float, scale: Scale, words: tuple[str, str]) -> Scale:
    return replace(
        Scale(scale.low, scale.high, words=words),
        to_number=lambda position: position - zero,
        from_number=lambda number: number + zero,
    )


# A cast has no kelvin to speak of, so a JPEG's sliders count from the photo as it is.
_MIRED_AS_IT_IS, _TINT_AS_IT_IS = light_to_mired(NO_CAST, SRGB)
_FOR_RAWS = ("Temperature", _MIRED_SCALE), ("Tint", _TINT_SCALE)
_FOR_CASTS = (
    ("Cool, warm", _counted_from(-_MIRED_AS_IT_IS, _MIRED_SCALE, ("cooler", "warmer"))),
    ("Green, pink", _counted_from(_TINT_AS_IT_IS, _TINT_SCALE, ("greener", "pinker"))),
)


@lru_cache(1)
def _preset_lights(camera: Camera) -> dict[str, Light]:
    return {name: temperature_to_light(*own, camera) for name, own in PRESETS.items()}


class Controls(QWidget):
    def __init__(self, workspace: Workspace, editing: Editing) -> None:
        super().__init__()
        self._workspace, self._editing = workspace, editing
        self.preset, self.picker, self.skin_picker = Choice(), QToolButton(), QToolButton()
        self.preset.addItems(["Auto", "As shot", *PRESETS])
        self.preset.setPlaceholderText("Custom")
        theme.describe_widget(
            self.preset, "Preset", "The estimate, the camera's own, or a known light"
        )
        self.temperature = SliderRow(
            "Temperature", "To the right, the photo gets warmer", _MIRED_SCALE, COOL_TO_WARM
        )
        green_to_pink = "#48b058", "#b4b4b4", "#d058c8"
        self.tint = SliderRow("Tint", "To the right, it gets pinker", _TINT_SCALE, green_to_pink)
        self.exposure = SliderRow(
            "Exposure",
            "Stops brighter or darker than the camera's own",
            Scale(-500, 500, " EV", 0.1, 2, lambda at: at / 100, lambda stops: stops * 100),
        )
        self._lay_out()
        self.preset.textActivated.connect(self._use_preset)
        self.temperature.edited.connect(self._set_light)
        self.tint.edited.connect(self._set_light)
        self.exposure.edited.connect(lambda drag: editing.expose(self.exposure.value / 100, drag))
        workspace.shown.connect(self._refresh)
        workspace.estimated.connect(self._estimated)
        editing.changed.connect(self._refresh)
        self._refresh()

    def set_picker_actions(self, grey: QAction, skin: QAction) -> None:
        pickers = (self.picker, grey, "Picker"), (self.skin_picker, skin, "Skin picker")
        for button, action, name in pickers:
            button.setDefaultAction(action)
            button.setAccessibleName(name)
            button.setObjectName("raised")
            button.setToolButtonStyle(button.toolButtonStyle().ToolButtonTextBesideIcon)
            button.setStyleSheet("padding: 2px 6px")

    def _lay_out(self) -> None:
        grid, choices = QGridLayout(self), QHBoxLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        for widget in (self.picker, self.skin_picker, self.preset):
            choices.addWidget(widget, widget is self.preset)
        grid.addLayout(choices, 0, 0, 1, 3)
        for row in (self.temperature, self.tint, self.exposure):
            row.add_to(grid)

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

    def _refresh(self) -> None:
        entry, analysis, edit = self._workspace.current, self._analysis, self._editing.edit
        for row in (self.temperature, self.tint, self.exposure):
            row.set_available(analysis is not None)
        self.preset.setEnabled(analysis is not None)
        if not (entry and analysis and edit and (light := self._editing.light)):
            return
        kinds = _FOR_RAWS if analysis.camera.is_sensor else _FOR_CASTS
        for row, (name, scale) in zip((self.temperature, self.tint), kinds, strict=True):
            if row.scale is not scale:
                row.label.setText(name)
                row.use_scale(scale)
        # Far from daylight, several slider positions give one light. The user's own stays put.
        showing = mired_to_light(-self.temperature.value, self.tint.value, analysis.camera)
        if angle(showing, light) > 1e-3:
            mired, tint = light_to_mired(light, analysis.camera)
            self.temperature.show_value(-mired)
            self.tint.show_value(tint)
        self.exposure.show_value(edit.exposure * 100)
        known = {"As shot": analysis.before, **_preset_lights(analysis.camera)}
        fitting = (x for x in known if angle(known[x], edit.light) < 1e-3 and not edit.mixture)
        preset = next(fitting, "") if entry.decision.fix else "Auto"
        self.preset.setCurrentIndex(self.preset.findText(preset))
        # A preset names the light of a scene, which a camera has taken out of a JPEG already.
        for index in range(2, self.preset.count()):
            self.preset.model().item(index).setEnabled(analysis.camera.is_sensor)  # type: ignore[attr-defined]
