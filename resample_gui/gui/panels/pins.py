"""Pinned results, to revisit or overlay without running them again."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from resample_gui.gui.state.running import RunRecord
from resample_gui.gui.widgets.basic import Text, button, tooltip
from resample_gui.report.content import Report, can_overlay


class Pins(QWidget):
    changed = Signal()
    revisit_asked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.outcomes: list[RunRecord] = []
        self._numbers: list[int] = []
        self.list, self.hint = QListWidget(), Text()
        self.list.setAccessibleName("Pinned results")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self.changed)
        self.list.itemActivated.connect(self._revisit)
        buttons, layout = QHBoxLayout(), QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        buttons.addWidget(self.hint, 1)
        buttons.addWidget(button("Revisit", self._revisit, "Go back to this result and its settings"))
        buttons.addWidget(button("Unpin", self._unpin))
        layout.addWidget(self.list)
        layout.addLayout(buttons)

    def pin(self, outcome: RunRecord) -> None:
        if any(outcome.result is each.result for each in self.outcomes):
            return
        self.outcomes.append(outcome)
        self._numbers.append(max(self._numbers, default=0) + 1)
        item = QListWidgetItem(f"{self._numbers[-1]}. {outcome.report.title}: {outcome.report.headline}")
        item.setToolTip(tooltip(outcome.report.methods))
        item.setCheckState(Qt.CheckState.Checked)
        self.list.addItem(item)
        self.list.setCurrentItem(item)
        self.changed.emit()

    def overlays(self, shown: RunRecord) -> list[tuple[str, Report]]:
        """The ticked pins that can be drawn over this outcome."""
        ticked = [
            (f"Pin {number}", each.report)
            for row, (number, each) in enumerate(zip(self._numbers, self.outcomes))
            if self.list.item(row).checkState() == Qt.CheckState.Checked and each.result is not shown.result
        ]
        usable = [(name, report) for name, report in ticked if can_overlay(shown.report, report)]
        self.hint.setText(
            "Ticked pins are drawn over the first plot"
            + (" when they share its axes." if len(usable) < len(ticked) else ".")
        )
        return usable

    def _revisit(self) -> None:
        if (row := self.list.currentRow()) >= 0:
            self.revisit_asked.emit(self.outcomes[row])

    def _unpin(self) -> None:
        if (row := self.list.currentRow()) >= 0:
            del self.outcomes[row], self._numbers[row]
            self.list.takeItem(row)
            self.changed.emit()
