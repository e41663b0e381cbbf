"""Edits the figure on show. Each change appears at once, and the main window can be used meanwhile."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from resample_gui.core.problems import InputError
from resample_gui.gui.widgets.basic import Choice, Text, across, button, down
from resample_gui.plot.theme import theme_for
from resample_gui.report.chart import Axis, Chart
from resample_gui.report.figure_edits import (
    AxisEdits,
    FigureEdits,
    FrameEdits,
    categories_of,
    in_order,
    layers_of,
    panels_of,
)


def _line(name: str, placeholder: str = "") -> QLineEdit:
    line = QLineEdit()
    line.setAccessibleName(name)
    line.setPlaceholderText(placeholder)
    return line


class _Ordered(QWidget):
    """A list whose rows are put in order by dragging, or by two buttons."""

    reordered = Signal()

    def __init__(self, name: str, *more: QWidget) -> None:
        super().__init__()
        self.list = QListWidget()
        self.list.setAccessibleName(name)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setFixedSize(14 * self.fontMetrics().height(), 7 * (self.fontMetrics().height() + 2))
        self.up, self.down = button("Up", partial(self._move, -1)), button("Down", partial(self._move, 1))
        self.setLayout(across(self.list, down(*more, self.up, self.down, None, spacing=4)))
        self.list.model().rowsMoved.connect(self.reordered)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.list.item(at).text() for at in range(self.list.count()))

    def fill(self, names: Sequence[str]) -> None:
        if tuple(names) != self.names:
            self.list.clear()
            self.list.addItems(names)
            self.list.setCurrentRow(0)

    def _move(self, step: int) -> None:
        if 0 <= (to := self.list.currentRow() + step) < self.list.count() and self.list.currentRow() >= 0:
            self.list.insertItem(to, self.list.takeItem(self.list.currentRow()))
            self.list.setCurrentRow(to)
            self.reordered.emit()


class _AxisFields:
    def __init__(self, side: str, form: QFormLayout) -> None:
        self.label, self.log = _line(f"{side} label"), QCheckBox("Log scale")
        self.low, self.high = _line(f"{side} from", "automatic"), _line(f"{side} to", "automatic")
        self.range, self.order, self._form = QWidget(), _Ordered(f"Order along {side}"), form
        for end in (self.low, self.high):
            end.setFixedWidth(end.fontMetrics().horizontalAdvance("automatic") + 18)
        self.range.setLayout(across(self.low, QLabel("to"), self.high, self.log))
        form.addRow(f"{side} label", self.label)
        form.addRow(f"{side} range", self.range)
        form.addRow(f"{side} order", self.order)

    def show(self, axis: Axis | None, edits: AxisEdits, typing: bool) -> None:
        for field in (self.label, self.range, self.order):
            self._form.setRowVisible(field, axis is not None)
        if axis is None:
            return
        categories = categories_of(axis)
        self._form.setRowVisible(self.order, bool(categories))
        self._form.setRowVisible(self.range, not categories and not axis.dates and axis.ticks != ())
        self.order.fill(in_order(categories, edits.order))
        self.log.setChecked(axis.log if edits.log is None else edits.log)
        if not typing:
            self.label.setText(axis.label if edits.text is None else edits.text)
            for line, value in ((self.low, edits.low), (self.high, edits.high)):
                line.setText("" if value is None else f"{value:.12g}")

    def read(self, axis: Axis | None) -> AxisEdits:
        if axis is None:
            return AxisEdits()
        low, high, log = _number(self.low.text()), _number(self.high.text()), self.log.isChecked()
        if low is not None and high is not None and low >= high:
            raise InputError(f"A range cannot run from {low:g} to {high:g}. Put the smaller number first.")
        if log and any(end is not None and end <= 0 for end in (low, high)):
            raise InputError("A log scale holds only numbers above 0. Change the range, or untick it.")
        return AxisEdits(
            text=None if self.label.text() == axis.label else self.label.text(),
            low=low,
            high=high,
            log=None if log == axis.log else log,
            order=() if list(self.order.names) == categories_of(axis) else self.order.names,
        )


def _number(typed: str) -> float | None:
    """A point or a comma is the decimal mark."""
    if not (text := typed.strip().replace("−", "-")):
        return None
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", text):
        raise InputError(
            f"{typed} could be read in two ways. Write {text.replace(',', '')}, or use a point for decimals."
        )
    try:
        return float(np.asarray_chkfinite(float(text.replace(",", "."))))
    except ValueError:
        raise InputError(f'"{typed}" is not a number. Type one, or leave the box empty.') from None


class FigureEditor(QDialog):
    """`changed` carries the figure's name and its edits."""

    changed = Signal(str, object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._chart: Chart | None = None
        self._edits, self._reading = FigureEdits(), False
        self.title, self.legend, self.error = _line("Title"), QCheckBox("Show the legend"), Text(colour="accent")
        self.colour = button("Colour…", self._choose_colour)
        self.layers, form = _Ordered("Layers", self.colour), QFormLayout()
        self.part, self._form = Choice("Part of the figure"), form
        form.addRow("Part", self.part)
        form.addRow("Title", self.title)
        self.axes = {"x": _AxisFields("X", form), "y": _AxisFields("Y", form)}
        form.addRow("Layers", self.layers)
        form.addRow("", self.legend)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close | QDialogButtonBox.StandardButton.Reset)
        self.reset = buttons.button(QDialogButtonBox.StandardButton.Reset)
        self.setLayout(layout := down(form, self.error, buttons, margins=(14, 14, 14, 12)))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.error.hide()
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        buttons.rejected.connect(self.close)
        self.reset.clicked.connect(lambda: self._send(FigureEdits()))
        for line in self.findChildren(QLineEdit):
            line.textEdited.connect(self._read)
        for box in self.findChildren(QCheckBox):
            box.clicked.connect(self._read)
        for ordered in self.findChildren(_Ordered):
            ordered.reordered.connect(self._read)
        self.layers.list.itemChanged.connect(self._read)
        self.part.chosen.connect(lambda: self._show(typing=False))

    def show_figure(self, chart: Chart | None, edits: FigureEdits | None) -> None:
        """`chart` is as the report drew it, without the edits."""
        edits = edits or FigureEdits()
        same = chart is not None and self._chart is not None and chart.name == self._chart.name and edits == self._edits
        typing = self._reading or (same and self.isActiveWindow())
        self._chart, self._edits = chart, edits
        self.setEnabled(chart is not None)
        self._show(typing)

    def _frame(self, chart: Chart) -> tuple[str, dict[str, Axis | None]]:
        """The title and the axes that belong to the part chosen."""
        if (key := self.part.value) is not None:
            panel = panels_of(chart)[key]
            return panel.title, {"x": panel.x, "y": panel.y}
        shared = {side: not chart.panels or not all(getattr(each, side) for each in chart.panels) for side in "xy"}
        return chart.title, {side: getattr(chart, side) if shared[side] else None for side in "xy"}

    def _show(self, typing: bool) -> None:
        if (chart := self._chart) is None:
            return
        edits, panels = self._edits, list(panels_of(chart))
        self.setWindowTitle(f"Edit the figure: {chart.name}")
        part = self.part.value if self.part.value in panels else None
        self.part.offer([(None, "The whole figure"), *zip(panels, panels)], part)
        self._form.setRowVisible(self.part, bool(panels))
        (title, axes), own = self._frame(chart), edits if part is None else edits.panels.get(part, FrameEdits())
        if not typing:
            self.title.setText(title if own.title is None else own.title)
            self.title.setCursorPosition(0)
            self.error.say("")
        for side, fields in self.axes.items():
            fields.show(axes[side], getattr(own, side), typing)
        self.legend.setChecked(edits.legend)
        layers, theme = layers_of(chart), theme_for(self.palette())
        self.layers.list.blockSignals(True)
        self.layers.fill(in_order(layers, edits.order))
        for item in self._items():
            item.setCheckState(Qt.CheckState.Unchecked if item.text() in edits.hidden else Qt.CheckState.Checked)
            swatch = QPixmap(12, 12)
            swatch.fill(theme.colour(edits.colours.get(item.text(), layers[item.text()])))
            item.setIcon(QIcon(swatch))
        self.layers.list.blockSignals(False)

    def _items(self) -> list[QListWidgetItem]:
        return [self.layers.list.item(at) for at in range(self.layers.list.count())]

    def _read(self) -> None:
        if (chart := self._chart) is None:
            return
        (title, axes), typed = self._frame(chart), self.title.text()
        try:
            x, y = (fields.read(axes[side]) for side, fields in self.axes.items())
        except InputError as error:
            self.error.say(str(error))
            return
        self.error.say("")
        frame = FrameEdits(title=None if typed == title else typed, x=x, y=y)
        changes: dict[str, Any] = {
            "legend": self.legend.isChecked(),
            "hidden": tuple(item.text() for item in self._items() if item.checkState() == Qt.CheckState.Unchecked),
            "order": () if self.layers.names == tuple(layers_of(chart)) else self.layers.names,
        }
        changes |= dict(frame) if self.part.value is None else {"panels": self._edits.panels | {self.part.value: frame}}
        edits = self._edits.model_copy(update=changes)
        self._reading = True
        self._send(edits)
        self._reading = False

    def _send(self, edits: FigureEdits) -> None:
        if self._chart is not None:
            self.changed.emit(self._chart.name, edits)

    def _choose_colour(self) -> None:
        if self._chart is None or (item := self.layers.list.currentItem()) is None:
            return
        layer = item.text()
        present = self._edits.colours.get(layer, layers_of(self._chart)[layer])
        picker = QColorDialog(theme_for(self.palette()).colour(present), self)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.colorSelected.connect(partial(self.set_colour, layer))
        picker.show()

    def set_colour(self, layer: str, colour: QColor) -> None:
        self._send(self._edits.model_copy(update={"colours": self._edits.colours | {layer: colour.name()}}))
