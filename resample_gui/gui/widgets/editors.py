"""One editor for each kind of field. Each shows a value, and signals the user's changes to it."""

import re
from pathlib import PureWindowsPath
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from resample_gui.core.spec.fields import FieldSpec
from resample_gui.core.spec.markers import Swept
from resample_gui.core.spec.sweeps import parse_number, parse_sweep, spell_sweep
from resample_gui.gui.state.form_rows import Options
from resample_gui.gui.widgets.basic import Choice, button, literal


class Editor(QWidget):
    """`changed` carries the new value, and whether it was typed."""

    changed = Signal(object, bool)

    def __init__(self, spec: FieldSpec, *fields: QWidget) -> None:
        super().__init__()
        self.spec = spec
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for field in fields:
            field.setAccessibleName(spec.title)
            field.setAccessibleDescription(spec.info.description or "")
            layout.addWidget(field)
        self.setFocusProxy(fields[0])

    def show_value(self, value: Any, options: Options) -> None:
        raise NotImplementedError


class Switch(Editor):
    def __init__(self, spec: FieldSpec) -> None:
        self.box = QCheckBox(spec.title)
        super().__init__(spec, self.box)
        self.box.clicked.connect(lambda ticked: self.changed.emit(ticked, False))

    def show_value(self, value: Any, options: Options) -> None:
        self.box.setChecked(bool(value))


class Picker(Editor):
    """One list, or one for each of a pair."""

    def __init__(self, spec: FieldSpec) -> None:
        self.lists = [Choice(spec.title) for _ in range(spec.count or 1)]
        super().__init__(spec, *self.lists)
        for each in self.lists:
            each.chosen.connect(self._pick)

    def _pick(self, value: Any) -> None:
        self.changed.emit([each.value for each in self.lists] if len(self.lists) > 1 else value, False)

    def show_value(self, value: Any, options: Options) -> None:
        values = [value] if len(self.lists) == 1 else value or [option for option, _ in options] + [None, None]
        for each, own in zip(self.lists, values):
            each.offer(options, own)


class Typed(Editor):
    """A number or a sweep. Text that is neither is passed on as it is, to be refused beside the field."""

    def __init__(self, spec: FieldSpec) -> None:
        self.line = QLineEdit()
        super().__init__(spec, self.line)
        self.line.setPlaceholderText("optional" if spec.optional else "")
        self.line.textEdited.connect(lambda text: self.changed.emit(self.parse(text), True))

    def parse(self, text: str) -> Any:
        if not (text := text.strip()):
            return None if self.spec.optional else ""
        if self.spec.scalar is str:
            return text
        if self.spec.marker(Swept):
            return parse_sweep(text, self.spec.scalar is int)
        if self.spec.scalar is int:
            return parse_number(re.sub(r"[,. ](?=\d{3}(?!\d))", "", text))
        number = parse_number(text.replace(",", ".").rstrip("% "))
        return number / 100 if text.endswith("%") and not isinstance(number, str) else number

    def spell(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return spell_sweep(value if isinstance(value, list) else [value])

    def show_value(self, value: Any, options: Options) -> None:
        # What is being typed is left alone while it still means this value.
        if repr(self.parse(self.line.text())) != repr(value):
            self.line.setText(self.spell(value))
            self.line.setCursorPosition(0)


class FileChooser(Editor):
    """It only asks. The form opens the dialog."""

    def __init__(self, spec: FieldSpec) -> None:
        self.button = button("", lambda: self.changed.emit(None, False))
        super().__init__(spec, self.button)
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_value(self, value: Any, options: Options) -> None:
        self.button.setText(literal(PureWindowsPath(value).name) if value else "Choose a file…")
