"""The start page: open a file, take up recent work, try an example, or learn."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from resample_gui.gui.widgets.basic import Text, across, button, down, heading, literal, quiet, styled, tooltip
from resample_gui.gui.widgets.icons import BLUE, WHITE, icon

EXAMPLES = {
    "Auto": "Auto: which degree of polynomial predicts fuel use best?",
    "Portfolio": "Portfolio: how sure is the best mix of two investments?",
    "Default": "Default: how sure are the coefficients of a logistic regression?",
    "penguins": "Penguins: which classifier tells the species apart best?",
    "Liver": "Liver: what is a patient's risk, and does the model hold up?",
    "Chicks": "Chicks: do they grow better on another feed than on soybean?",
}
_SYMBOLS = {
    "Auto": "predict",
    "Portfolio": "estimate",
    "Default": "relate",
    "penguins": "predict",
    "Liver": "predict",
    "Chicks": "compare",
}
_MOST_RECENT = 5


def _line(text: str, symbol: str, action: Callable[[], Any], tip: str = "") -> QPushButton:
    made = styled(button(f"  {literal(text)}", action, tooltip(tip) if tip else ""), "line")
    made.setIcon(icon(symbol, BLUE))
    return made


class Welcome(QWidget):
    open_asked = Signal()
    file_chosen = Signal(object)
    example_chosen = Signal(str)
    learn_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.open = styled(button("  Open a data file or project…", self.open_asked.emit), "primary")
        self.open.setIcon(icon("open", WHITE))
        self.open.setMinimumHeight(round(2.3 * self.fontMetrics().height()))
        self.examples = {
            name: _line(label, _SYMBOLS[name], partial(self.example_chosen.emit, name))
            for name, label in EXAMPLES.items()
        }
        self.learn = _line("Watch each method work, and test it against the truth", "learn", self.learn_asked.emit)
        self.recent: list[QPushButton] = []
        self._recent, self._recent_heading = down(spacing=0), heading("Recent")
        content = QWidget()
        content.setLayout(
            down(
                down(
                    Text("Resample", scale=2.6, bold=True),
                    Text("How well will a model predict new data? How sure is an estimate?", scale=1.2),
                ),
                down(
                    across(self.open, None),
                    quiet("Or drop a CSV, Excel, SPSS, Stata or SAS file here, or paste cells from a spreadsheet."),
                ),
                down(self._recent_heading, self._recent),
                down(heading("Examples"), down(*self.examples.values(), spacing=0)),
                down(heading("Learn"), self.learn),
                spacing=22,
            )
        )
        content.setFixedWidth(max(each.sizeHint().width() for each in self.examples.values()) + 170)
        styled(self, "page").setLayout(layout := down())
        layout.addWidget(content, 0, Qt.AlignmentFlag.AlignCenter)

    def show_recent(self, paths: Sequence[Path]) -> None:
        for old in self.recent:
            old.deleteLater()
        self.recent = [
            _line(
                self.fontMetrics().elidedText(
                    f"{path.name}   in {path.parent.name or path.parent}", Qt.TextElideMode.ElideRight, 480
                ),
                "report" if path.suffix.lower() in (".resample", ".json") else "table",
                partial(self.file_chosen.emit, path),
                str(path),
            )
            for path in paths[:_MOST_RECENT]
        ]
        for each in self.recent:
            self._recent.addWidget(each)
        self._recent_heading.setVisible(bool(paths))
