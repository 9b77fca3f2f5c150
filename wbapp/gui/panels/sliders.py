"""A slider with a typed value beside it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLabel, QSlider

from wbapp.gui import theme
from wbapp.gui.keys import keep_arrow_keys

COOL_TO_WARM = "#4f7fd8", "#b4b4b4", "#e0a83c"


class _Number(QDoubleSpinBox):
    """With words for its two directions, it shows -12 as "12 cooler", and reads either."""

    words: tuple[str, ...] = ()

    def textFromValue(self, value: float) -> str:
        if not self.words:
            return super().textFromValue(value)
        return f"{abs(value):.0f} {self.words[value > 0]}" if value else "as it is"

    def valueFromText(self, text: str) -> float:
        if not self.words:
            return super().valueFromText(text)
        digits = re.search(r"\d+", text)
        is_less = "-" in text or self.words[0][0] in text.lower()
        return float(digits[0]) * (-1 if is_less else 1) if digits else 0.0

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not self.words:
            return super().validate(text, position)
        is_whole = text == "as it is" or re.fullmatch(r"\s*[-+]?\d+\s*[a-zA-Z]*\s*", text)
        state = QValidator.State.Acceptable if is_whole else QValidator.State.Intermediate
        return state, text, position


class _Slider(QSlider):
    def event(self, event: QEvent) -> bool:
        return keep_arrow_keys(event) or super().event(event)


@dataclass(frozen=True)
class Scale:
    low: int
    high: int
    suffix: str = ""
    step: float = 1
    decimals: int = 0
    to_number: Callable[[float], float] = float
    """From the slider's position, which is the row's value, to the number that is shown."""
    from_number: Callable[[float], float] = float
    words: tuple[str, ...] = ()
    """For under zero and over it, in place of a sign."""


class SliderRow(QObject):
    edited = Signal(object)
    """The user changed the value. It carries a token that is the same throughout one drag."""

    def __init__(self, name: str, tip: str, scale: Scale, track: Sequence[str] = ()) -> None:
        super().__init__()
        self._drags, self.value = 0, 0.0
        self.label, self.number = QLabel(name), _Number()
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A drag leaves the arrows stepping.
        self.number.setKeyboardTracking(False)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.number.setStyleSheet("QDoubleSpinBox:disabled { color: transparent; }")
        self.number.setFixedWidth(self.number.fontMetrics().horizontalAdvance("188 warmer") + 10)
        self.label.setFixedWidth(self.label.fontMetrics().horizontalAdvance("Temperature") + 2)
        self.label.setBuddy(self.number)
        theme.describe_widget(self.slider, name, tip)
        theme.describe_widget(self.number, f"{name} value", tip)
        if track:
            stops = ", ".join(f"stop:{i / (len(track) - 1)} {c}" for i, c in enumerate(track))
            gradient = f"qlineargradient(x1:0, x2:1, {stops})"
            self.slider.setStyleSheet(f"QSlider::groove:horizontal {{ background: {gradient}; }}")
        self.use_scale(scale)
        self.slider.sliderPressed.connect(self._start_drag)
        self.slider.valueChanged.connect(self._slid)
        self.number.valueChanged.connect(self._typed)

    def use_scale(self, scale: Scale) -> None:
        self.scale, self.number.words = scale, scale.words
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setRange(scale.low, scale.high)
            self.number.setDecimals(scale.decimals)
            self.number.setRange(*(scale.to_number(end) for end in (scale.low, scale.high)))
            self.number.setSuffix(scale.suffix)
            self.number.setSingleStep(scale.step)
        self.show_value(self.value)

    def show_value(self, value: float) -> None:
        self.value = value
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.slider.setValue(round(value))
            self.number.setValue(self.scale.to_number(value))
        beyond = value > self.scale.from_number(self.number.maximum()) + 1
        self.number.setPrefix(">" if beyond else "")

    def set_available(self, available: bool) -> None:
        """Without a photo to go by, no number is shown, and so not the last photo's."""
        self.slider.setEnabled(available)
        self.number.setEnabled(available)

    def add_to(self, grid: QGridLayout) -> None:
        row = grid.rowCount()
        for column, widget in enumerate((self.label, self.slider, self.number)):
            grid.addWidget(widget, row, column)

    def _start_drag(self) -> None:
        self._drags += 1

    def _slid(self, position: int) -> None:
        self.show_value(position)
        self.edited.emit((self, self._drags, self.slider.isSliderDown()))

    def _typed(self, number: float) -> None:
        self.show_value(self.scale.from_number(number))
        self.edited.emit(None)
