"""The Data tab: the whole table, what the import did, the steps that prepare it, and the filter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from resample_gui.core.problems import Fix, InputError, Problem, counted
from resample_gui.core.spec.reading import Doubt
from resample_gui.gui.panels.steps_list import StepsList
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Text, across, down, quiet, styled, tool
from resample_gui.gui.widgets.data_table import DataTable
from resample_gui.gui.widgets.problem_list import ProblemList

_PREVIEW = Fix("Open the preview…", {})


def _with_button(problem: Problem) -> Problem:
    """A doubt that no one change answers leads to the preview."""
    return replace(problem, fix=_PREVIEW) if isinstance(problem, Doubt) and problem.fix is None else problem


class DataPage(QWidget):
    preview_asked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.summary = Text(scale=1.25, bold=True), quiet()
        self.problems, self.table = ProblemList("How the file was read"), DataTable()
        self.filter, self.filter_error = QLineEdit(), Text(colour="accent")
        self.filter.setAccessibleName("Filter the rows")
        self.filter.setPlaceholderText("Keep every row, or type a condition such as year >= 76")
        self.filter.setToolTip(
            "Every analysis uses only the rows that meet this. Join several with “and”, then press Enter."
        )
        self.filter.setClearButtonEnabled(True)
        label = QLabel("F&ilter")
        label.setBuddy(self.filter)
        self.preview = tool(
            "Import settings…", "settings", self.preview_asked.emit, "See and change how the file is read"
        )
        self.steps = StepsList(session)
        self.compute = tool(
            "New column…",
            "add",
            lambda: self.steps.add({"kind": "compute"}),
            "A log, a ratio, a condition, a month or a lag",
        )
        self.stack = tool(
            "Stack columns…",
            "layers",
            lambda: self.steps.add({"kind": "stack"}),
            "From a column for each group to one column of values",
        )
        top = across(down(self.name, self.summary, spacing=0), self.compute, self.stack, self.preview)
        top.setStretch(0, 1)
        layout = down(
            top,
            self.problems,
            self.steps,
            across(label, self.filter),
            self.filter_error,
            margins=(18, 14, 18, 8),
            spacing=10,
        )
        layout.addWidget(self.table, 1)
        styled(self, "page").setLayout(layout)
        self.filter.editingFinished.connect(self._filter)
        self.table.kind_chosen.connect(session.set_kind)
        self.table.levels_asked.connect(self.steps.edit_levels)
        self.problems.fix_chosen.connect(self._answer)
        session.data_changed.connect(self._show_data)
        session.draft_changed.connect(self._show_filter)
        self._typed = ""

    def _show_data(self) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        table = dataset.table
        self.name.setText(dataset.path.name)
        self.summary.setText(f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}")
        self.problems.show_problems(
            sorted(map(_with_button, table.problems), key=lambda each: each.severity != "warning")
        )
        self.table.show_table(table)
        if dataset.recipe.prepare and (made := dataset.recipe.prepare[-1].makes[0]) in table.by_name:
            self.table.scrollTo(self.table.model().index(0, list(table.by_name).index(made)))
        self.filter_error.say("")
        self.filter.setText(" and ".join(dataset.reading.filter))

    def _show_filter(self) -> None:
        """A filter that was stopped or cancelled must not stand there as if it applied."""
        session = self._session
        if session.dataset and not (session.opening or self.filter_error.text() or self.filter.isModified()):
            self.filter.setText(" and ".join(session.dataset.reading.filter))

    def _answer(self, changes: Mapping[str, Any]) -> None:
        if changes:
            self._session.apply_fix(changes)
        else:
            self.preview_asked.emit()

    def show_filter_error(self, error: InputError) -> None:
        self.filter.setText(self._typed)
        self.filter_error.say(str(error))

    def _filter(self) -> None:
        text, reading = self.filter.text().strip(), self._session.workspace.reading
        self._typed = text
        self.filter.setModified(False)
        self.filter_error.say("")
        if text != " and ".join(reading.get("filter", ())):
            self._session.set_reading(reading | {"filter": [text] if text else []})
