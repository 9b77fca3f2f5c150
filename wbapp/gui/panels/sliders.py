"""A slider with a typed value beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLabel, QSlider

from wbapp.gui import theme
from wbapp.gui.keys import keep_arrow_keys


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


class SliderRow(QObject):
    edited = Signal(object)
    """The user changed the value. It carries a token that is the same throughout one drag."""

    def __init__(self, name: str, tip: str, scale: Scale, track: Sequence[str] = ()) -> None:
        super().__init__()
        self._drags, self.value = 0, 0.0
        self.label, self.number = QLabel(name), QDoubleSpinBox()
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A drag leaves the arrows stepping.
        self.number.setKeyboardTracking(False)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.number.setStyleSheet("QDoubleSpinBox:disabled { color: transparent; }")
        self.number.setFixedWidth(self.number.fontMetrics().horizontalAdvance(">50000 K") + 14)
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
        self.scale = scale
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
