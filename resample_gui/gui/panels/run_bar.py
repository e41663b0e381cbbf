"""The bar along the bottom: progress, time left, Run and Stop, and what to do with a result."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QToolButton, QWidget

from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Text

_STEPS = 1000


class RunBar(QWidget):
    """`before` and `after` are the actions on the two sides of the status text."""

    def __init__(self, session: Session, before: list[QAction], after: list[QAction]) -> None:
        super().__init__()
        self._session = session
        self.progress, self.status = QProgressBar(), Text()
        self.progress.setAccessibleName("Progress")
        self.progress.setTextVisible(False)
        self.progress.setFixedWidth(160)
        self.status.setWordWrap(False)
        self.buttons = {action: QToolButton() for action in (*before, *after)}
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 3, 9, 6)
        for action, each in self.buttons.items():
            each.setDefaultAction(action)
            each.setMinimumWidth(each.fontMetrics().horizontalAdvance(f"MM{action.iconText()}M"))
        for widget in (*map(self.buttons.get, before), self.progress, self.status, *map(self.buttons.get, after)):
            assert widget is not None
            layout.addWidget(widget, isinstance(widget, QLabel))
        session.status_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, outcome = self._session, self._session.outcome if self._session.current else None
        if session.opening is not None and session.opening.draft.data is not None:
            share, text = session.share_loaded, f"Reading {session.opening.draft.data.name}…"
        elif outcome is None:
            share, text = 0.0, ("Working…" if session.runner.busy else "")
        else:
            share, text = outcome.result.done / outcome.result.total, outcome.progress
            if not session.runner.busy and not outcome.result.complete:
                text = f"Stopped at {outcome.result.done:,} of {outcome.result.total:,}"
            elif session.runner.busy and outcome.result.complete and not outcome.full:
                text = "Drawing the plots…"
        self.progress.setRange(0, _STEPS)
        self.progress.setValue(round(share * _STEPS))
        self.status.setText(text)
