"""What lies over a result that is out of date."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from resample_gui.core.problems import Problem
from resample_gui.gui.widgets.basic import across, button, styled
from resample_gui.gui.widgets.icons import WHITE, icon
from resample_gui.gui.widgets.problem_list import ProblemList


class Veil(QWidget):
    """Lies over a result that is not that of the settings, with the reason on top. Only that takes clicks."""

    def __init__(self, panel: QWidget, run: Callable[[], None]) -> None:
        super().__init__(panel)
        self.card, self.reasons = styled(QWidget(panel), "notice"), ProblemList("Why there is no new result")
        self.run = styled(button("Run", run), "primary")
        self.run.setIcon(icon("run", WHITE))
        layout = across(self.reasons, self.run, margins=(14, 12, 14, 12), spacing=12)
        layout.setStretch(0, 1)
        self.card.setLayout(layout)
        styled(self, "veil").setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for watched in (panel, self.card):
            watched.installEventFilter(self)
        self.hide()
        self.card.hide()

    def cover(self, stale: bool, reasons: Sequence[Problem], can_run: bool) -> None:
        self.reasons.show_problems(reasons)
        self.run.setVisible(can_run)
        self.setVisible(stale)
        self.card.setVisible(bool(reasons))
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == (QEvent.Type.LayoutRequest if watched is self.card else QEvent.Type.Resize):
            self._place()
        return False

    def _place(self) -> None:
        panel = self.parentWidget()
        assert panel is not None
        self.setGeometry(panel.rect())
        self.raise_()
        if not self.card.isHidden():
            width = panel.width() - 24
            self.card.setGeometry(
                12, 8, width, max(self.card.heightForWidth(width), self.card.minimumSizeHint().height())
            )
            self.card.raise_()
