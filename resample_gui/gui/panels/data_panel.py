"""The data panel: the file, its columns and their roles, and how its rows depend on one another."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from resample_gui.core.problems import Fix, InputError, Problem, counted, note
from resample_gui.core.spec.reading import Doubt
from resample_gui.gui.state.draft import ROLES, roles_in
from resample_gui.gui.state.session import Session
from resample_gui.gui.widgets.basic import Choice, ProblemList, Text, button, heading
from resample_gui.gui.widgets.column_list import ColumnList

_DEPENDENCE = [(None, "independent"), ("group_by", "grouped by…"), ("order_by", "in time order by…")]
_MOST_LEVELS_TICKED = 30
_PREVIEW = Fix("Open the preview…", {})


def _with_button(problem: Problem) -> Problem:
    """A doubt that no one change answers leads to the preview."""
    return replace(problem, fix=_PREVIEW) if isinstance(problem, Doubt) and problem.fix is None else problem


class DataPanel(QWidget):
    open_asked = Signal()
    preview_asked = Signal()

    def __init__(self, session: Session, examples: QMenu) -> None:
        super().__init__()
        self._session = session
        self.summary, self.problems = Text(bold=True), ProblemList("How the file was read", stacked=True)
        self.response, self.dependence, self.key = (
            Choice("Response"),
            Choice("Rows are"),
            Choice("Column of groups or times"),
        )
        self.search, self.filter, self.columns = QLineEdit(), QLineEdit(), ColumnList()
        self.error, self.filter_error = Text(colour="accent"), Text(colour="accent")
        self.all = button("All", self._tick_all, "Tick every listed column that can be a predictor")
        self.none = button("None", self._tick_none, "Untick every listed column")
        self.hint = Text()
        self._arrange(examples)
        self.response.chosen.connect(lambda name: session.set_roles(response=name))
        self.dependence.chosen.connect(self._depend)
        self.key.chosen.connect(lambda name: session.set_roles(**{self.dependence.value: name}))
        self.search.textChanged.connect(self.columns.matching.setFilterFixedString)
        self.filter.editingFinished.connect(self._filter)
        self.columns.columns.ticked.connect(self._tick)
        self.columns.kind_chosen.connect(lambda name, kind: session.apply_fix({"reading": {"kinds": {name: kind}}}))
        self.problems.fix_chosen.connect(self._answer)
        session.data_changed.connect(self._show_data)
        session.draft_changed.connect(self._show_draft)
        session.status_changed.connect(self._show_error)

    def _arrange(self, examples: QMenu) -> None:
        self.search.setPlaceholderText("Find a column")
        self.search.setAccessibleName("Find a column")
        self.filter.setAccessibleName("Filter the rows")
        self.filter.setPlaceholderText("such as year >= 76")
        self.filter.setToolTip("Keep only the rows that meet a condition. Join several with “and”, then press Enter.")
        self.dependence.setToolTip(
            "Rows of one patient, class or site, or of a time series, must be resampled together."
        )
        self.response.setToolTip("The column to predict.")
        for line in (self.search, self.filter):
            line.setClearButtonEnabled(True)
        choose = QPushButton("Examples")
        choose.setMenu(examples)
        files, ticks, self._form, rows = QHBoxLayout(), QHBoxLayout(), QFormLayout(), QFormLayout()
        for widget in (
            button("Open…", self.open_asked.emit),
            choose,
            button("Import…", self.preview_asked.emit, "See and change how the file is read"),
        ):
            files.addWidget(widget)
        for each in (self.search, self.all, self.none):
            ticks.addWidget(each)
        for small in (self.all, self.none):
            small.setMaximumWidth(small.fontMetrics().horizontalAdvance("None") + 22)
        self._form.addRow("Res&ponse", self.response)
        dependence = QHBoxLayout()
        dependence.addWidget(self.dependence)
        dependence.addWidget(self.key)
        rows.addRow("Rows are", dependence)
        rows.addRow("F&ilter", self.filter)
        layout = QVBoxLayout(self)
        for part in (
            heading("Data"),
            files,
            self.summary,
            self.problems,
            self._form,
            self.hint,
            ticks,
            self.columns,
            self.error,
            rows,
            self.filter_error,
        ):
            layout.addWidget(part, part is self.columns) if isinstance(part, QWidget) else layout.addLayout(part)

    def _show_data(self) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        table = dataset.table
        self.summary.setText(
            f"{dataset.path.name}: {counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
        )
        self.columns.show_dataset(dataset)
        self.filter_error.say("")
        self.filter.setModified(False)

    def _show_draft(self) -> None:
        draft, dataset = self._session.draft, self._session.dataset
        if dataset is None:
            return
        roles, columns = draft.roles, dataset.table.columns
        predicts = "predictors" in roles_in(draft.method)
        self.response.offer([(each.name, each.name) for each in columns], roles.get("response"))
        self._form.setRowVisible(self.response, predicts)
        problems = sorted(map(_with_button, dataset.table.problems), key=lambda each: each.severity != "warning")
        self.problems.show_problems([*problems, *(self._about_response() if predicts else ())])
        self.hint.say("Tick the predictors:" if predicts else "")
        self.all.setVisible(predicts)
        self.none.setVisible(predicts)
        self.columns.show_roles(roles.get("response"), roles.get("predictors", []) if predicts else None)
        role = next((role for role in ("group_by", "order_by") if roles.get(role)), None)
        self.dependence.offer(_DEPENDENCE, role)
        keys = [each.name for each in (columns if role else ()) if role == "group_by" or each.kind != "category"]
        self.key.offer([(name, name) for name in keys], roles.get(role or ""))
        self.key.setVisible(role is not None)
        if not self.filter.isModified():
            self.filter.setText(" and ".join(draft.reading.get("filter", ())))

    def _answer(self, changes: Mapping[str, Any]) -> None:
        if changes:
            self._session.apply_fix(changes)
        else:
            self.preview_asked.emit()

    def _about_response(self) -> Iterator[Problem]:
        presets = self._session.presets
        response = presets.table.by_name.get(presets.roles.get("response") or "")
        if response is not None and response.distinct == 2 and presets.situation.response == "number":
            fix = Fix("Read it as a category", {"reading": {"kinds": {response.name: "category"}}})
            yield note(f'"{response.name}" has two values. As a category, it can be classified.', fix)

    def _show_error(self) -> None:
        error = self._session.error
        self.error.say(str(error) if error is not None and error.field in ROLES else "")

    def show_filter_error(self, error: InputError) -> None:
        self.filter_error.say(str(error))

    def _tick(self, name: str, ticked: bool) -> None:
        others = [other for other in self._session.draft.roles.get("predictors", []) if other != name]
        self._session.set_roles(predictors=[*others, name] if ticked else others)

    def _tick_all(self) -> None:
        roles = self._session.draft.roles
        usable = [
            each.name
            for each in self.columns.listed
            if len(each.levels) <= _MOST_LEVELS_TICKED and each.missing < len(each.values)
        ]
        wanted = [name for name in usable if name not in (roles.get("group_by"), roles.get("order_by"))]
        self._session.set_roles(predictors=list(dict.fromkeys([*roles.get("predictors", []), *wanted])))

    def _tick_none(self) -> None:
        listed = {column.name for column in self.columns.listed}
        self._session.set_roles(
            predictors=[name for name in self._session.draft.roles.get("predictors", []) if name not in listed]
        )

    def _depend(self, role: str | None) -> None:
        roles = self._session.draft.roles
        if role is not None and roles.get(role):
            return
        key = self._session.presets.likely_key(role) if role else None
        self._session.set_roles(**{"group_by": None, "order_by": None} | ({role: key} if role else {}))
        self._show_draft()
        if role and key is None:
            self.error.say("Time order needs a column of dates or numbers, but there is none. Change a column's kind.")

    def _filter(self) -> None:
        text = self.filter.text().strip()
        self.filter_error.say("")
        if text != " and ".join(self._session.draft.reading.get("filter", ())):
            self._session.set_reading(self._session.draft.reading | {"filter": ((text,) if text else ())})
        # Until it has been applied, the text is kept for the user to mend.
        self.filter.setModified(self._session.opening is not None)
