"""The preview's controls. Each shows what was found until the user chooses otherwise."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QSpinBox, QWidget

from resample_gui.core.spec.reading import MOST_HEADER_ROWS, SEPARATOR_LABELS, Reading
from resample_gui.files.reader import FilePreview
from resample_gui.files.reader.formats.text import ENCODINGS, OFFERED_ENCODINGS

_CHOICES: dict[str, Mapping[str, str]] = {
    "sheet": {},
    "encoding": ENCODINGS | OFFERED_ENCODINGS,
    "separator": SEPARATOR_LABELS,
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "below_limit": {"half": "Half the limit", "limit": "The limit", "zero": "Zero", "missing": "Missing"},
}
_ROWS = (("sheet", "encoding", "decimal", "below_limit", "separator"), ("range", "header_row", "header_rows"))
_LABELS = {
    "header_row": "Header starts at &line",
    "header_rows": "&Header rows",
    "below_limit": "&Below a limit (<0.05)",
}
_SPELT_CHARACTERS = 50


class ImportSettings(QWidget):
    """`changed` gives the one setting that the user has changed, by name."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {name: QComboBox() for name in _CHOICES}
        self.spins = {
            "header_row": QSpinBox(minimum=-1, maximum=1_000_000),
            "header_rows": QSpinBox(minimum=-1, maximum=MOST_HEADER_ROWS),
        }
        self.range = QLineEdit(clearButtonEnabled=True)
        self._controls: dict[str, QWidget] = {**self.boxes, **self.spins, "range": self.range}
        self._labels: dict[str, QLabel] = {}
        self._lay_out()
        for name, box in self.boxes.items():
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(lambda _, name=name, box=box: self.changed.emit({name: box.currentData()}))
        for name, spin in self.spins.items():
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(lambda value, name=name: self.changed.emit({name: None if value < 0 else value}))
        self.range.editingFinished.connect(self._read_range)
        self.range.textEdited.connect(lambda text: None if text else self._read_range())

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for row, names in enumerate(_ROWS):
            # A file has a sheet or an encoding, never both, so the two share a place.
            for place, name in enumerate(names, -1 if "sheet" in names else 0):
                field, control = Reading.model_fields[name], self._controls[name]
                self._labels[name] = label = QLabel(_LABELS.get(name, f"&{field.title}"))
                label.setBuddy(control)
                control.setToolTip(field.description or "")
                control.setMinimumWidth(30 * self.fontMetrics().averageCharWidth())
                grid.addWidget(label, 2 * row, max(place, 0))
                grid.addWidget(control, 2 * row + 1, max(place, 0))
        grid.setColumnStretch(grid.columnCount(), 1)

    def _read_range(self) -> None:
        self.changed.emit({"range": self.range.text().strip().upper() or None})

    def show_settings(self, reading: Reading, seen: FilePreview) -> None:
        for name, box in self.boxes.items():
            _fill(box, _choices(name, seen), getattr(reading, name), getattr(seen.detected, name))
            if name == "below_limit":
                box.removeItem(0)
        for name, spin in self.spins.items():
            chosen, found = getattr(reading, name), getattr(seen.detected, name)
            spin.blockSignals(True)
            spin.setSpecialValueText("Automatic" if found is None else f"Automatic: {found or 'none'}")
            spin.setSuffix(" (no header)" if chosen == 0 else "")
            spin.setValue(-1 if chosen is None else chosen)
            spin.blockSignals(False)
        self.range.setText(reading.range or "")
        self.range.setPlaceholderText(f"Automatic: {seen.area}" if seen.area and seen.whole else "Automatic")
        absent = {"text": {"sheet"}, "workbook": {"encoding", "separator"}}.get(seen.format)
        for name, control in self._controls.items():
            applies = name == "encoding" if absent is None else name not in absent
            control.setVisible(applies)
            self._labels[name].setVisible(applies)


def _choices(name: str, seen: FilePreview) -> dict[str, str]:
    if name == "sheet":
        return {sheet: sheet for sheet in seen.sheets}
    choices = dict(_CHOICES[name])
    if name == "encoding":
        for encoding, words in seen.spellings.items():
            choices[encoding] += f":  {words[:_SPELT_CHARACTERS]}"
    return choices


def _fill(box: QComboBox, choices: dict[str, str], chosen: Any, found: Any) -> None:
    if chosen is not None:
        choices.setdefault(chosen, chosen)
    box.clear()
    automatic = (
        f"Automatic: {choices.get(found, found).partition(':  ')[0]}" if found and chosen is None else "Automatic"
    )
    box.addItem(automatic, None)
    for value, label in choices.items():
        box.addItem(label, value)
    box.setCurrentIndex(0 if chosen is None else box.findData(chosen))
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)
    box.setMaxVisibleItems(box.count())
