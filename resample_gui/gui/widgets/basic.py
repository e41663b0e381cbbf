"""Small widgets that several panels share. All of them show text as plain text."""

import html
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPalette, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QHBoxLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from resample_gui.core.problems import Problem
from resample_gui.plot.theme import theme_for
from resample_gui.report.chart import Colour

_SEARCH_FROM = 15
_MOST_LINES = 7


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, and wraps only one that is."""
    return f"<p>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], Any], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.clicked.connect(lambda: action())
    return made


class Text(QLabel):
    """Wrapping text, in one of the theme's colours if it is given."""

    def __init__(self, text: str = "", colour: Colour | None = None, scale: float = 1.0, bold: bool = False) -> None:
        super().__init__(text)
        self._colour = colour
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(10)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(bold)
        self.setFont(font)
        self._paint()

    def say(self, text: str) -> None:
        """Show the text, or take up no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._paint()
        super().changeEvent(event)

    def _paint(self) -> None:
        if self._colour is not None and self.palette().windowText().color() != (colour := self._wanted()):
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(palette)

    def _wanted(self) -> QColor:
        return theme_for(QPalette()).colour(self._colour or "ink")


def heading(text: str) -> Text:
    return Text(text.upper(), scale=0.9, bold=True)


class Choice(QComboBox):
    """A list of values with labels. A long one can be searched by typing."""

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._options: Sequence[tuple[Any, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.activated.connect(self._choose)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Sequence[tuple[Any, str]], value: Any) -> None:
        """A `value` that is not among the options is added, so that the list never shows what is not so."""
        if value is not None and all(value != option for option, _ in options):
            options = [*options, (value, str(value))]
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([label for _, label in options])
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
            self._allow_search(len(options) > _SEARCH_FROM)
        self.setCurrentIndex(next((index for index, (option, _) in enumerate(options) if option == value), -1))

    def _allow_search(self, searchable: bool) -> None:
        if searchable != self.isEditable():
            self.setEditable(searchable)
            if (completer := self.completer()) and (line := self.lineEdit()):
                completer.setFilterMode(Qt.MatchFlag.MatchContains)
                completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
                line.editingFinished.connect(self._show_current)

    def _show_current(self) -> None:
        self.setEditText(self.itemText(self.currentIndex()))

    def _choose(self) -> None:
        self.chosen.emit(self.value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a list must not change the analysis.
        event.ignore()


class ProblemList(QScrollArea):
    """Warnings and notes, each with its button where there is a fix."""

    fix_chosen = Signal(object)

    def __init__(self, name: str, stacked: bool = False) -> None:
        super().__init__()
        self.problems: Sequence[Problem] = ()
        self._stacked = stacked
        self.setAccessibleName(name)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        if [(each, each.fix) for each in problems] == [(each, each.fix) for each in self.problems]:
            return
        self.problems, content = list(problems), QWidget()
        rows = QVBoxLayout(content)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(3)
        for problem in problems[:50]:
            row = QVBoxLayout() if self._stacked else QHBoxLayout()
            warns = problem.severity == "warning"
            row.addWidget(Text(f"{'⚠' if warns else '•'} {problem.message}", "accent" if warns else None), 1)
            if problem.fix is not None:
                row.addWidget(self._fix_button(problem), 0, Qt.AlignmentFlag.AlignLeft)
            rows.addLayout(row)
        rows.addStretch()
        # The old list may hold the very button whose click led here.
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(content)
        self.setVisible(bool(problems))
        self.updateGeometry()

    def _fix_button(self, problem: Problem) -> QPushButton:
        assert problem.fix is not None
        label, changes = problem.fix.label, problem.fix.changes
        return button(
            literal(label if len(label) < 45 else f"{label[:42]}…"),
            lambda: self.fix_chosen.emit(changes),
            tooltip(label),
        )

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        """As tall as its text, up to the point where it scrolls."""
        content = self.widget()
        return min(content.heightForWidth(width) + 2, _MOST_LINES * self.fontMetrics().height()) if content else 0

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height())
