"""A box that grows with its formula, and completes the names of functions and columns at the cursor."""

import re
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit

from resample_gui.core.data.expressions import FUNCTIONS, SUMMARIES
from resample_gui.core.data.tokens import spelt
from resample_gui.core.spec.fields import FieldSpec
from resample_gui.core.spec.markers import IsFormula
from resample_gui.gui.state.form_rows import Options
from resample_gui.gui.widgets.editors import Editor

_LAST_WORD = re.compile(r'(?:"[^"]*|[^\W\d][\w.]*)$')
_FEWEST_LINES, _MOST_LINES = 2, 8


class _GrowingText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setTabChangesFocus(True)
        self.textChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        # This kind of document measures its height in lines.
        lines = min(max(int(self.document().size().height()), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 18)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # These are left for the list of completions, and a formula has no lines of its own.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab):
            event.ignore()
        else:
            super().keyPressEvent(event)


class FormulaBox(Editor):
    def __init__(self, spec: FieldSpec, functions: Iterable[str] = SUMMARIES) -> None:
        of_rows = (marker := spec.marker(IsFormula)) and marker.of_rows
        self._functions = (*(() if of_rows else functions), *FUNCTIONS)
        self.line = _GrowingText()
        super().__init__(spec, self.line)
        self._words = QStringListModel(self)
        self.completer = QCompleter(self._words, self)
        self.completer.setWidget(self.line)
        self.completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer.activated.connect(self._complete)
        self._showing = False
        self.line.textChanged.connect(self._typed)

    def show_value(self, value: Any, options: Options) -> None:
        if self.line.toPlainText() != (value or ""):
            self._showing = True
            self.line.setPlainText(value or "")
            self._showing = False
        words = [*(spelt(name) for name, _ in options), *(f"{name}(" for name in self._functions)]
        if words != self._words.stringList():
            self._words.setStringList(words)

    def _word(self) -> str:
        before = self.line.toPlainText()[: self.line.textCursor().position()]
        # Only an odd number of quotes leaves a name open.
        found = _LAST_WORD.search(before, 0 if before.count('"') % 2 else before.rfind('"') + 1)
        return found[0] if found else ""

    def _typed(self) -> None:
        if self._showing:
            return
        self.changed.emit(self.line.toPlainText(), True)
        self.completer.setCompletionPrefix(word := self._word())
        if word and self.completer.completionCount() and word not in self._words.stringList():
            self.completer.complete()
        elif popup := self.completer.popup():
            popup.hide()

    def _complete(self, word: str) -> None:
        cursor = self.line.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, len(self._word()))
        cursor.insertText(word)
        if popup := self.completer.popup():
            popup.hide()
