"""The bar along the bottom: what is going on, how far it has come, and Stop."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QWidget

from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import across, quiet, styled, tool

_STEPS = 1000


class RunBar(QWidget):
    """Each of `actions` has a button, for as long as it can be used."""

    def __init__(self, session: Session, actions: Mapping[QAction, tuple[str, str]]) -> None:
        super().__init__()
        self._session = session
        self.progress, self.status = QProgressBar(), quiet()
        self.progress.setAccessibleName("Progress")
        self.progress.setTextVisible(False)
        self.progress.setRange(0, _STEPS)
        self.progress.setFixedSize(160, 6)
        self.status.setWordWrap(False)
        self.buttons = {action: tool(text, symbol, action) for action, (text, symbol) in actions.items()}
        layout = across(self.status, self.progress, *self.buttons.values(), margins=(14, 1, 10, 1), spacing=10)
        layout.setStretch(0, 1)
        styled(self, "foot").setLayout(layout)
        self.setFixedHeight(self.fontMetrics().height() + 14)
        for action, each in self.buttons.items():
            action.enabledChanged.connect(each.setVisible)
            each.setVisible(action.isEnabled())
        session.status_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        session, run = self._session, self._session.run
        record = run.record if run.current else None
        if session.opening is not None:
            share, text = session.share_loaded, f"Reading {session.opening.path.name}…"
        elif record is None:
            share, text = 0.0, "Working…" if run.busy else ""
        else:
            share, text = record.done / record.total, record.progress
            if not run.busy and record.done < record.total:
                text = f"Stopped at {record.done:,} of {record.total:,}"
            elif run.busy and record.done >= record.total and not record.full:
                text = "Drawing the plots…"
        self.progress.setVisible(session.opening is not None or run.lane.busy)
        # A progress bar repaints at once, and with it all of the window that is out of date.
        self.progress.setUpdatesEnabled(False)
        self.progress.setValue(round(share * _STEPS))
        self.progress.setUpdatesEnabled(True)
        self.status.setText(text)
