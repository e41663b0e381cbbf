"""The fields that describe a page, and their memory between runs."""

import re
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import QObject, QSettings, QSignalBlocker, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QWidget

from resample_gui.plot.images import CM_PER_INCH, LIMITS, Page

_PRESETS = {
    "Page width": Page(),
    "Single column": Page(8.5, 6.5, font_size=7),
    "Double column": Page(17.5, 10, font_size=8),
    "Slide": Page(25.4, 14.3, font_size=16),
}
_CUSTOM = "Custom"
_UNITS = {"cm": 1.0, "inches": CM_PER_INCH}


class SizeBox(QDoubleSpinBox):
    """Reads a comma and a point alike. The stock box drops the one that the locale lacks, so 8,5 becomes 85."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        digits = self._digits(text)
        if not re.fullmatch(r"\d*\.?\d*", digits):
            return QValidator.State.Invalid, text, position
        allowed = digits.strip(".") and self.minimum() <= self.valueFromText(text) <= self.maximum()
        return QValidator.State.Acceptable if allowed else QValidator.State.Intermediate, text, position

    def valueFromText(self, text: str) -> float:
        try:
            return round(float(self._digits(text)), self.decimals())
        except ValueError:
            return self.value()

    def fixup(self, text: str) -> str:
        # The stock box removes the locale's thousands mark.
        return text

    def _digits(self, text: str) -> str:
        return text.removesuffix(self.suffix()).strip().replace(self.locale().decimalPoint(), ".").replace(",", ".")


class PageForm(QObject):
    """`rows` are labelled fields for a dialog to lay out. `page` is exact, so changing units rounds nothing."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.page = _remembered()
        self.preset_box, self.unit_box = QComboBox(), QComboBox()
        self.preset_box.addItems([*_PRESETS, _CUSTOM])
        self.unit_box.addItems(list(_UNITS))
        self.unit_box.setCurrentText(str(QSettings().value("export/unit", "")))
        self.numbers = {name: SizeBox() for name in LIMITS}
        self.rows: dict[str, QWidget] = {
            "Si&ze": self.preset_box,
            "&Units": self.unit_box,
            "&Width": self.numbers["width"],
            "&Height": self.numbers["height"],
            "F&ont size": self.numbers["font_size"],
            "&Resolution": self.numbers["dpi"],
        }
        self._show()
        self.preset_box.currentTextChanged.connect(self._apply_preset)
        self.unit_box.currentTextChanged.connect(self._show)
        for name, box in self.numbers.items():
            box.valueChanged.connect(partial(self._edit, name))

    def remember(self) -> None:
        settings = QSettings()
        for name, value in (asdict(self.page) | {"unit": self.unit_box.currentText()}).items():
            settings.setValue(f"export/{name}", value)

    def _factor(self, name: str) -> float:
        return _UNITS[self.unit_box.currentText()] if name in ("width", "height") else 1.0

    def _show(self) -> None:
        length = (f" {self.unit_box.currentText()}", 2, 0.5)
        styles = {"width": length, "height": length, "font_size": (" points", 1, 1), "dpi": (" dpi", 0, 50)}
        for name, (suffix, decimals, step) in styles.items():
            box, factor = self.numbers[name], self._factor(name)
            with QSignalBlocker(box):
                box.setSuffix(suffix)
                box.setDecimals(decimals)
                box.setSingleStep(step)
                box.setRange(LIMITS[name][0] / factor, LIMITS[name][1] / factor)
                box.setValue(getattr(self.page, name) / factor)
        self._name_preset()

    def _name_preset(self) -> None:
        names = (name for name, preset in _PRESETS.items() if replace(preset, dpi=self.page.dpi) == self.page)
        with QSignalBlocker(self.preset_box):
            self.preset_box.setCurrentText(next(names, _CUSTOM))

    def _apply_preset(self, name: str) -> None:
        if name in _PRESETS:
            self.page = replace(_PRESETS[name], dpi=self.page.dpi)
            self._show()
            self.changed.emit()

    def _edit(self, name: str, value: float) -> None:
        # A limit that was rounded for showing in inches can lie just outside the true one.
        least, most = LIMITS[name]
        self.page = _page(asdict(self.page) | {name: min(max(value * self._factor(name), least), most)})
        self._name_preset()
        self.changed.emit()


def _page(values: dict[str, float]) -> Page:
    return Page(values["width"], values["height"], round(values["dpi"]), values["font_size"])


def _remembered() -> Page:
    settings = QSettings()
    try:
        return _page({name: float(str(settings.value(f"export/{name}"))) for name in LIMITS})
    except (ValueError, OverflowError):
        # Nothing is saved yet, or the file was edited by hand.
        return Page()
