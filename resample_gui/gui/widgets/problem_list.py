"""Warnings and notes, each with its button where there is a fix."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from resample_gui.core.problems import Problem
from resample_gui.gui.widgets.basic import Text, across, button, literal, styled, tooltip
from resample_gui.gui.widgets.icons import AMBER, icon


class ProblemList(QScrollArea):
    """As tall as its text, up to `most_lines`. With None it fills the room that it is given."""

    fix_chosen = Signal(object)

    def __init__(self, name: str, most_lines: int | None = 7) -> None:
        super().__init__()
        self.problems: Sequence[Problem] = ()
        self._most_lines = most_lines
        self.setAccessibleName(name)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        styled(self, "clear").setVisible(most_lines is None)

    def show_problems(self, problems: Sequence[Problem]) -> None:
        if [(each, each.fix) for each in problems] == [(each, each.fix) for each in self.problems]:
            return
        self.problems, content = list(problems), styled(QWidget(), "clear")
        rows = QVBoxLayout(content)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(6)
        for problem in problems[:50]:
            symbol = QLabel()
            symbol.setPixmap(severity_icon(problem).pixmap(16, 16))
            line = across(spacing=8)
            line.addWidget(symbol, 0, Qt.AlignmentFlag.AlignTop)
            line.addWidget(text := Text(problem.message), 1)
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            if problem.fix is not None:
                line.addWidget(self._fix_button(problem), 0, Qt.AlignmentFlag.AlignTop)
            rows.addLayout(line)
        rows.addStretch()
        # The old list may hold the very button whose click led here.
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(content)
        if self._most_lines is not None:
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
        return self._most_lines is not None

    def heightForWidth(self, width: int) -> int:
        """As tall as its text, up to the point where it scrolls."""
        # Measured as if beside a scroll bar, or one that showed for a moment would never go.
        content, width = self.widget(), width - self.verticalScrollBar().sizeHint().width()
        return (
            min(content.heightForWidth(width) + 2, (self._most_lines or 3) * self.fontMetrics().height())
            if content
            else 0
        )

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height())


def severity_icon(problem: Problem) -> QIcon:
    return icon("warning", AMBER) if problem.severity == "warning" else icon("note")
