"""The strip under a plot, with what belongs to that plot: the equation, the threshold, or a way to measure."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from resample_gui.core.rounding import as_given
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Text, across, button, down, styled
from resample_gui.report.content import Report

_WITH_THRESHOLD = ("Confusion", "ROC", "Decision")


class PlotStrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.equation, self.threshold, self._value = Text(), QSlider(Qt.Orientation.Horizontal), Text()
        self.equation.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.threshold.setRange(1, 99)
        self.threshold.setAccessibleName("Threshold, in percent")
        self.threshold.setToolTip("A row is called positive when its probability is at least this.")
        self._value.setWordWrap(False)
        self._value.setFixedWidth(self.fontMetrics().horizontalAdvance("Threshold 0.0000"))
        self.measure = styled(
            button("Measure importance", partial(session.set_field, ("method", "importance"), True)), "primary"
        )
        self._of_model, self._of_threshold, self._of_importance = QWidget(), QWidget(), QWidget()
        self._model_row = across(self.equation)
        self._model_row.setStretch(0, 1)
        self._of_model.setLayout(self._model_row)
        self._of_threshold.setLayout(across(self._value, self.threshold, margins=(0, 2, 40, 2)))
        self._of_importance.setLayout(across(None, self.measure, None))
        self.setLayout(down(self._of_model, self._of_threshold, self._of_importance, spacing=0))
        self.threshold.valueChanged.connect(self._move)
        self.show_for(None, "")

    def add_to_model(self, buttons: Sequence[QWidget]) -> None:
        self._model_row.addLayout(down(*buttons, None, spacing=0))

    def show_for(self, report: Report | None, chart: str) -> None:
        method = self._session.draft.method
        shown = method.get("threshold") or (report and report.threshold)
        self._of_model.setVisible(
            report is not None and chart == "Model" and bool(report.equation or report.spreadsheet)
        )
        self._of_threshold.setVisible(chart in _WITH_THRESHOLD and isinstance(shown, float) and 0 < shown < 1)
        self._of_importance.setVisible(
            chart == "Importance" and method.get("kind") == "cross_validation" and not method.get("importance")
        )
        self.equation.setText(report.equation if report else "")
        if isinstance(shown, float) and 0 < shown < 1:
            self._value.setText(f"Threshold {as_given(shown)}")
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(round(100 * shown))

    def _move(self, percent: int) -> None:
        self._value.setText(f"Threshold {as_given(percent / 100)}")
        self._session.set_field(("method", "threshold"), percent / 100, typed=True)
