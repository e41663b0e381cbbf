"""A lesson's sliders and lists, and the player that steps through it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QSlider, QWidget

from resample_gui.gui.widgets.basic import Choice, button
from resample_gui.report.lessons.base import LEAP, Control, Options, Slider, Values

_COLUMNS = 3
_STEP_MS, _QUICKEST_MS = 900, 50
# Play gathers pace past this many steps, or two hundred resamples would take three minutes.
_SLOW_STEPS, _GATHER = 10, 0.85
# At its quickest it starts to skip, by one more step for every so many that lie behind it.
_STEPS_A_SKIP = 60


def toggle(text: str, action: Callable[[bool], None], tip: str) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(True)
    made.setToolTip(tip)
    made.toggled.connect(action)
    return made


def _slider(name: str) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setAccessibleName(name)
    slider.setPageStep(1)
    return slider


class Controls(QWidget):
    """`fields` holds each control's widget by name. A value from a saved file joins those that are offered."""

    changed = Signal(str, object)

    def __init__(self, controls: Sequence[Control], values: Values) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for column in range(_COLUMNS):
            grid.setColumnStretch(2 * column + 1, 1)
        for position, control in enumerate(controls):
            row, column = divmod(position, _COLUMNS)
            label, cell, value = QLabel(control.label), QHBoxLayout(), values[control.name]
            parts = self._sliding(control, value) if isinstance(control, Slider) else [self._list(control, value)]
            for part in parts:
                cell.addWidget(part)
            label.setIndent(14 * bool(column))
            self.fields[control.name] = parts[0]
            grid.addWidget(label, row, 2 * column)
            grid.addLayout(cell, row, 2 * column + 1)

    def _list(self, control: Options, value: Any) -> QWidget:
        choice = Choice(control.label)
        choice.offer([*control.labels.items(), *([(value, "As saved")] if value not in control.labels else [])], value)
        choice.chosen.connect(partial(self.changed.emit, control.name))
        return choice

    def _sliding(self, control: Slider, value: float) -> list[QWidget]:
        stops, slider, reading = sorted({*control.stops, value}), _slider(control.label), QLabel()

        def show(position: int) -> None:
            # Padding with spaces as wide as digits keeps the slider still under the pointer.
            reading.setText(f"{stops[position]:,g}".ljust(5, "\N{FIGURE SPACE}"))
            slider.setAccessibleDescription(f"{stops[position]:g}")

        slider.setRange(0, len(stops) - 1)
        slider.setValue(stops.index(value))
        show(slider.value())
        slider.valueChanged.connect(show)
        slider.valueChanged.connect(lambda position: self.changed.emit(control.name, stops[position]))
        return [slider, reading]


class Player(QWidget):
    moved = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.play = button("&Play", self.toggle, "Play or pause (Alt+P)")
        self.back = button("&Back", partial(self.step_by, -1), "One step back (Alt+B)")
        self.forward = button("&Step", partial(self.step_by, 1), "One step forward (Alt+S)")
        self.leap = button(f"+&{LEAP:,}", self._leap_on, f"Draw {LEAP:,} more resamples (Alt+1)")
        self._leap: Callable[[int], int] | None = None
        self.position, self._caption = _slider("Step"), QLabel()
        self._caption.setTextFormat(Qt.TextFormat.PlainText)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.position.valueChanged.connect(self.moved)
        self.position.actionTriggered.connect(self.pause)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.play, self.back, self.forward, self.leap, self.position, self._caption):
            row.addWidget(part, part is self.position)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def follow(self, steps: int, step: int | None, caption: str, leap: Callable[[int], int] | None = None) -> None:
        """`step` is None while the scene lags behind the slider, which must not be pulled back."""
        self.position.blockSignals(True)
        self.position.setRange(0, steps - 1)
        if step is not None:
            self.position.setValue(step)
        self.position.blockSignals(False)
        self.position.setAccessibleDescription(caption)
        self._caption.setText(caption)
        self._caption.setMinimumWidth(self._caption.fontMetrics().horizontalAdvance("Resample 5,000 of 5,000"))
        self._leap = leap
        self.leap.setVisible(leap is not None)
        self.setVisible(steps > 1)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
            return
        self.play.setText("&Pause")
        self._timer.start(_STEP_MS)
        if self.position.value() == self.position.maximum():
            self.position.setValue(0)
        else:
            self._advance()

    def pause(self) -> None:
        self._timer.stop()
        self.play.setText("&Play")

    def step_by(self, steps: int) -> None:
        self.pause()
        self.position.setValue(self.position.value() + steps)

    def _leap_on(self) -> None:
        if self._leap is not None:
            self.step_by(self._leap(self.position.value()) - self.position.value())

    def _advance(self) -> None:
        self.position.setValue(step := self.position.value() + 1 + self.position.value() // _STEPS_A_SKIP)
        self._timer.setInterval(max(round(_STEP_MS * _GATHER ** max(step - _SLOW_STEPS, 0)), _QUICKEST_MS))
        if step >= self.position.maximum():
            self.pause()
