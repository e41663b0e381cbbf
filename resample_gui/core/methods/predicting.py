"""What the methods that predict share: how they begin, and what their results hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from resample_gui.core.data.rows import Rows, complete_in
from resample_gui.core.data.table import Column, Table
from resample_gui.core.methods.base import DataMethod, RunContext
from resample_gui.core.methods.prediction import Prediction
from resample_gui.core.methods.study import Study
from resample_gui.core.prediction.error_intervals import error_interval
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits.second_file import SecondFile, about_second, second_design
from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.result import Entry, Result

_IMPUTE = Fix("Fill in the gaps", {"method": {"incomplete_rows": "impute"}})


class PredictionMethod(Prediction, DataMethod):
    def begin(self, context: RunContext) -> tuple[Study, tuple[Problem, ...]]:
        rows = self._usable(context.table)
        study = self.study(rows, context.draws)
        notes = [
            replace(each, fix=self._for_every_model(each.fix)) if each.fix else each
            for each in self.notes(context.table, rows, self.uses(), self.shares_of_error)
        ]
        notes += self.design_notes(study)
        if isinstance(self.splits, SecondFile):
            study, told = self._with_second(study, self.splits.name, context.second)
            notes += told
        return study, tuple(notes)

    def _usable(self, table: Table) -> Rows:
        """Wherever filling in gaps would save rows, what is said of losing them offers that."""
        others = [name for name, field in self.uses() if field != "predictors"]
        present = [name for name in (*self.all_predictors, *others) if name in table.by_name]
        lost = complete_in(table, (name for name in others if name in present)) & ~complete_in(table, present)
        fix = _IMPUTE if not self.may_lack and lost.any() else None
        try:
            rows = self.rows(table, self.uses(), may_lack=self.may_lack)
        except InputError as error:
            error.fix = error.fix or (fix if error.field == "predictors" and len(present) == len(self.uses()) else None)
            raise
        return replace(rows, problems=tuple(replace(each, fix=fix) for each in rows.problems))

    def _with_second(self, study: Study, name: str, table: Table | None) -> tuple[Study, list[Problem]]:
        if table is None:
            raise InputError(f'The second file, "{name}", has not been read.', "data")
        try:
            rows = self._usable(table)
            design = second_design(study.design, rows)
            study.metric.check(design.response)
        except InputError as error:
            raise InputError(f'In "{name}": {error}', "data", error.fix) from None
        told = [*table.problems, *rows.problems, *about_second(study.rows, study.design, rows, design)]
        return replace(study, second=(rows, design)), [each.of_file(name) for each in told]


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionResult(Result):
    study: Study

    @property
    def columns(self) -> Sequence[Column]:
        return self.study.rows.table.columns

    def _details(self) -> dict[str, Any]:
        return {"metric": self.study.metric.name, "positive": self.study.positive_name}


def entry_of(scores: Scores, position: int, name: str, **more: float) -> Entry:
    estimate, (low, high) = scores.estimates[position], error_interval(scores, position)
    return Entry(name, estimate, scores.se[position], low, high, failed=scores.failed[position], more=dict(more))
