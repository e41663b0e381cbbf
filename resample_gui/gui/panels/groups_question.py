"""What "Compare groups" asks besides its columns: the layout of the sheet, the control, and any matching."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from resample_gui.core.data.table import Column, Table
from resample_gui.core.statistics.contrasts import MOST_GROUPS
from resample_gui.gui.state.comparing import comparison, likely_control, likely_groups, looks_wide, stacking
from resample_gui.gui.state.draft import Values
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Choice
from resample_gui.gui.widgets.predictor_list import PredictorList

_COLUMNS_SHOWN = 6
_LAYOUTS = [(False, "labels in one column"), (True, "a column each")]
_MATCHING = [(False, "not matched"), (True, "matched: one subject each")]
_MOST_OFFERED = 500


class GroupsQuestion(QObject):
    """Its rows stand in the question's `form`: the layout above the two columns, and the rest below."""

    changed = Signal()

    def __init__(self, form: QFormLayout, parent: QWidget) -> None:
        super().__init__(parent)
        self._form, self._table, self._by = form, Table(()), list[str]()
        self.ticked: list[str] = []
        self.layout, self.columns, self.value = Choice("Groups are"), PredictorList(_COLUMNS_SHOWN), QLineEdit()
        self.against, self.matching, self.unit = Choice("Against"), Choice("Rows are"), Choice("Rows are")
        self.value.setPlaceholderText("what the values are, such as weight")
        self.value.setAccessibleName("What was measured")
        self.value.setMaxLength(100)
        self.matching.setToolTip("Rows are matched if the values side by side come from one subject, litter or day.")
        self.unit.setToolTip("Rows of one subject in several groups are matched. Its rows within a group count as one.")
        form.insertRow(0, "Groups are", self.layout)
        for label, widget in self._below:
            form.addRow(label, widget)
        self.layout.chosen.connect(self.changed)
        self.columns.changed.connect(self._tick)

    @property
    def _below(self) -> list[tuple[str, QWidget]]:
        labels = ["Columns", "Measuring", "Against", "Rows are", "Rows are"]
        return list(zip(labels, [self.columns, self.value, self.against, self.matching, self.unit]))

    @property
    def is_wide(self) -> bool:
        return bool(self.layout.value)

    def begin(self, table: Table) -> None:
        self._table, self.ticked, self._by = table, likely_groups(table)[:MOST_GROUPS], []
        self.layout.offer(_LAYOUTS, looks_wide(table))
        self.matching.offer(_MATCHING, False)
        self.unit.offer([(None, "independent")], None)
        self.value.clear()

    def _tick(self, names: list[str]) -> None:
        self.ticked = [name for name in self._table.by_name if name in names]
        self.changed.emit()

    def show(self, asked: bool, column: str | None, by: str | None) -> None:
        wide, table = asked and self.is_wide, self._table
        for widget in (self.layout, self.against):
            self._form.setRowVisible(widget, asked)
        for each in (self.columns, self.value, self.matching):
            self._form.setRowVisible(each, wide)
        self._form.setRowVisible(self.unit, asked and not wide)
        if not asked:
            return
        self.columns.offer([each for each in table.columns if each.kind != "date"], self.ticked)
        groups = self.ticked if wide else list(table.column(by).as_category().levels) if by else []
        control = self.against.value if groups == self._by else likely_control(groups)
        self.against.offer([(None, "every pair"), *((name, name) for name in groups)], control)
        self._by = groups
        units = [
            each.name for each in table.columns[:_MOST_OFFERED] if each.name not in (column, by) and _repeats(each)
        ]
        options = [(None, "independent"), *((name, f"grouped or matched by {name}") for name in units)]
        self.unit.offer(options, self.unit.value if self.unit.value in units else None)

    def hint(self, analyses: int) -> str:
        """What stands in the way of a sheet with a column for each group, or what it will do."""
        if len(self.ticked) < 2:
            return "Tick a column for each group."
        others = " That changes the table for the other analyses too." if analyses else ""
        return f"The columns will be stacked into one.{others}"

    def start_wide(self, session: Session) -> None:
        step = stacking(self._table, self.ticked, self.value.text(), self.matching.value)
        chosen = {"column": step["value"], "by": step["group"], "against": self.against.value, "group_by": step["row"]}
        session.add_after_step(step, partial(comparison, chosen=chosen))

    @property
    def chosen(self) -> Values:
        """For a sheet with a column of labels."""
        return {"against": self.against.value, "group_by": self.unit.value}


def _repeats(column: Column) -> bool:
    return 2 <= column.distinct < len(column.values) - column.missing and (
        column.kind != "number" or not (column.values[column.present] % 1).any()
    )
