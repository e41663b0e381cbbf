"""One editor for each kind of field. Each shows a value, and signals the user's changes to it."""

import re
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QCompleter, QLineEdit, QVBoxLayout, QWidget

from resample_gui.core.data.expressions import FUNCTIONS, SUMMARIES
from resample_gui.core.data.tokens import spelt
from resample_gui.core.spec.fields import FieldSpec
from resample_gui.core.spec.markers import Swept
from resample_gui.core.spec.sweeps import parse_number, parse_sweep, spell_sweep
from resample_gui.gui.state.form_rows import Options
from resample_gui.gui.widgets.basic import Choice

_LAST_WORD = re.compile(r'(?:"[^"]*|[^\W\d][\w.]*)$')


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
        if self.spec.marker(Swept):
            return parse_sweep(text, self.spec.scalar is int)
        if self.spec.scalar is int:
            return parse_number(re.sub(r"[,. ](?=\d{3}(?!\d))", "", text))
        number = parse_number(text.replace(",", ".").rstrip("% "))
        return number / 100 if text.endswith("%") and not isinstance(number, str) else number

    def spell(self, value: Any) -> str:
        return "" if value is None else spell_sweep(value if isinstance(value, list) else [value])

    def show_value(self, value: Any, options: Options) -> None:
        # What is being typed is left alone while it still means this value.
        if repr(self.parse(self.line.text())) != repr(value):
            self.line.setText(self.spell(value))
            self.line.setCursorPosition(0)


class FormulaBox(Typed):
    """Completes the names of functions and columns at the cursor."""

    def __init__(self, spec: FieldSpec) -> None:
        super().__init__(spec)
        self._words = QStringListModel(self)
        self.completer = QCompleter(self._words, self)
        self.completer.setWidget(self.line)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.activated.connect(self._complete)
        self.line.textEdited.connect(self._suggest)

    def parse(self, text: str) -> Any:
        return text

    def spell(self, value: Any) -> str:
        return value or ""

    def show_value(self, value: Any, options: Options) -> None:
        super().show_value(value, options)
        words = [*(spelt(name) for name, _ in options), *(f"{name}(" for name in (*SUMMARIES, *FUNCTIONS))]
        if words != self._words.stringList():
            self._words.setStringList(words)

    def _word(self) -> str:
        before = self.line.text()[: self.line.cursorPosition()]
        # Only an odd number of quotes leaves a name open.
        found = _LAST_WORD.search(before, 0 if before.count('"') % 2 else before.rfind('"') + 1)
        return found[0] if found else ""

    def _suggest(self) -> None:
        self.completer.setCompletionPrefix(word := self._word())
        if word and self.completer.completionCount() and word not in self._words.stringList():
            self.completer.complete()
        elif popup := self.completer.popup():
            popup.hide()

    def _complete(self, word: str) -> None:
        self.line.cursorBackward(True, len(self._word()))
        self.line.insert(word)
        if popup := self.completer.popup():
            popup.hide()
