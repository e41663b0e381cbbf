"""The Learn window."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from resample_gui.core.analysis import Analysis
from resample_gui.report.lessons import TITLES

if TYPE_CHECKING:
    from resample_gui.gui.window import MainWindow


class LearnWindow(QWidget):
    def __init__(self, main_window: "MainWindow") -> None:
        super().__init__()
        self._main = main_window

    def show_lesson(self, name: str) -> None:
        self.setWindowTitle(f"{TITLES[name]} – Learn")
        self.show()

    def show_analysis(self, analysis: Analysis) -> None:
        self.show_lesson("trade_off")
