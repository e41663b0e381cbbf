"""Predicts a row that is typed in, or a file of new rows, with the model on show."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QTabWidget, QWidget

from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.design import MOST_LEVELS
from resample_gui.core.methods.new_rows import NewRows, Predictor
from resample_gui.core.problems import InputError, quoted, warning
from resample_gui.files.atomic import check_writable
from resample_gui.files.other_tables import inputs_of, new_rows, typed_row
from resample_gui.files.tables import write_table
from resample_gui.gui.dialogs import messages
from resample_gui.gui.state.running import RunRecord
from resample_gui.gui.state.session import Session
from resample_gui.gui.state.worker import Lane, Publish
from resample_gui.gui.widgets.basic import Choice, Text, across, button, down, sidebar, styled
from resample_gui.gui.widgets.problem_list import ProblemList
from resample_gui.gui.widgets.table_views import DataView
from resample_gui.report.model.new_rows import about_model, as_table, one_row, records, sentence

_MOST_TYPED = 200


class PredictDialog(QDialog):
    """It keeps the model that it was opened with, whatever the main window shows later."""

    def __init__(self, record: RunRecord, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._record = record
        self.predictor: Predictor | None = None
        self.new: NewRows | None = None
        self._source: Path | None = None
        self.fields: dict[str, QLineEdit | Choice] = {}
        self.about = Text("Fitting the model…", bold=True)
        self.answer = Text(scale=1.25)
        self.flags = Text(colour="accent")
        self.summary, self.problems, self.table = Text(), ProblemList("About the new rows", 5), DataView()
        self.choose = styled(button("Open a file of new rows…", self._choose), "primary")
        self.export = button("Export…", self._export)
        self.tabs, self._form = QTabWidget(), QFormLayout()
        self._arrange()
        self._fitting, self._typed, self._reading, self._writing = lanes = [Lane(session) for _ in range(4)]
        self._fitting.finished.connect(self._begin)
        self._fitting.refused.connect(lambda error: self.about.setText(str(error)))
        self._typed.finished.connect(self._show_typed)
        self._typed.refused.connect(lambda error: self._say("", str(error)))
        self._reading.finished.connect(self._show_file)
        self._reading.refused.connect(self._refuse_file)
        self._writing.finished.connect(
            lambda path: self.summary.setText(f"Saved {path.name}, with the predictions beside their inputs.")
        )
        self._writing.refused.connect(lambda error: messages.tell(self, str(error)))
        for lane in lanes:
            lane.crashed.connect(session.crashed)
        for lane in lanes[:-1]:
            self.finished.connect(lane.stop)
        self._fitting.start(lambda _: _fitted(record))

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in (self._fitting, self._typed, self._reading, self._writing))

    def _arrange(self) -> None:
        self.setWindowTitle("Predict new rows")
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        typed, of_file = QWidget(), QWidget()
        row = across(
            sidebar(down(self._form, None, margins=(12, 12, 12, 12))),
            down(self.answer, self.flags, None, margins=(8, 12, 12, 12)),
        )
        row.setStretch(1, 1)
        typed.setLayout(row)
        of_file.setLayout(
            layout := down(
                across(self.choose, None, self.export), self.summary, self.problems, margins=(12, 12, 12, 12)
            )
        )
        layout.addWidget(self.table, 1)
        self.tabs.addTab(typed, "Type one row")
        self.tabs.addTab(of_file, "A file of rows")
        self.tabs.setEnabled(False)
        self.export.setEnabled(False)
        for each in (self.choose, self.export):
            each.setAutoDefault(False)
        self.setLayout(down(self.about, self.tabs, margins=(14, 12, 14, 12)))
        self.resize(820, 520)

    def _begin(self, fitted: tuple[Predictor, list[Column], list[str]]) -> None:
        self.predictor, columns, starts = fitted
        self.about.setText(about_model(self.predictor))
        self.tabs.setEnabled(True)
        self.summary.setText(f"The file needs {quoted((column.name for column in columns), 12)}, in any order.")
        if len(columns) > _MOST_TYPED:
            self.tabs.setTabEnabled(0, False)
            return
        for column, start in zip(columns, starts):
            field: QLineEdit | Choice
            if column.kind == "category":
                field = Choice(column.name)
                field.offer([*((level, level) for level in column.levels[:MOST_LEVELS]), ("", "not known")], start)
                field.chosen.connect(self._predict_typed)
            else:
                field = QLineEdit(start)
                field.setAccessibleName(column.name)
                field.setPlaceholderText("not known")
                field.textEdited.connect(self._predict_typed)
            self.fields[column.name] = field
            label = Text(column.name[:40])
            label.setWordWrap(False)
            self._form.addRow(label, field)
        self._predict_typed()

    def _predict_typed(self) -> None:
        texts = {
            name: field.value if isinstance(field, Choice) else field.text() for name, field in self.fields.items()
        }
        first = self._record.dataset.table
        self._typed.start(lambda _: self._predicted(typed_row(texts, first)))

    def _predicted(self, source: Table | Path) -> NewRows:
        assert self.predictor is not None
        return new_rows(source, self._record.analysis.recipe, self.predictor, self._record.dataset.table)

    def _show_typed(self, new: NewRows) -> None:
        answer = one_row(new) if np.isfinite(new.estimates[0]) else ""
        self._say(
            answer,
            "\n".join([*(each.message for each in new.notes), *(f"{flag.fact}, {flag.more}." for flag in new.flags)]),
        )

    def _say(self, answer: str, flags: str) -> None:
        self.answer.say(answer)
        self.flags.say(flags)

    def _choose(self) -> None:
        if path := messages.data_to_open(self, "Open the new rows"):
            self._source = path
            self.export.setEnabled(False)
            self.summary.setText(f"Predicting the rows of {path.name}…")
            self._reading.start(lambda _: _with_words(self._predicted(path)))

    def _show_file(self, shown: tuple[NewRows, str, Table]) -> None:
        self.new, words, table = shown
        self.summary.setText(words)
        self.problems.show_problems([replace(each, fix=None) for each in self.new.problems])
        self.table.show_table(table)
        self.export.setEnabled(True)

    def _refuse_file(self, error: InputError) -> None:
        self.new = None
        self.summary.setText("")
        self.problems.show_problems([warning(str(error))])
        self.table.show_table(Table(()))

    def _export(self) -> None:
        new, source, data = self.new, self._source, self._record.dataset.path
        if new is None or source is None or self._writing.busy:
            return
        if path := messages.file_to_save(self, "Save the predictions", f"{source.stem} predictions", {".csv": "CSV"}):

            def write(_: Publish) -> Path:
                check_writable(path, data)
                write_table(records(new), path, source)
                return path

            self._writing.start(write)


def _fitted(record: RunRecord) -> tuple[Predictor, list[Column], list[str]]:
    """The model, the columns to type, and a typical value of each."""
    predictor = Predictor(record.whole_result(), record.report.focus if record.report.subjects else None)
    columns = [
        record.dataset.sample.column(name)
        for name in inputs_of(record.analysis.recipe, predictor, record.dataset.table)
    ]
    return predictor, columns, [_typical(column) for column in columns]


def _typical(column: Column) -> str:
    if not len(values := column.values[column.present]):
        return ""
    middle = np.bincount(values).argmax() if column.kind == "category" else np.quantile(values, 0.5, method="nearest")
    return column.spell(float(f"{middle:.6g}") if column.kind == "number" else float(middle))


def _with_words(new: NewRows) -> tuple[NewRows, str, Table]:
    return new, sentence(new), as_table(new)
