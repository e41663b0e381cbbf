"""Predictions for new rows, from one candidate fitted to all the rows of an analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.table import SECONDS_A_DAY, Table, suggestion
from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.methods.nested import NestedResult
from resample_gui.core.metrics.sums import votes
from resample_gui.core.prediction.using.row_intervals import RowIntervals
from resample_gui.core.problems import InputError, Problem, counted, quoted, warning
from resample_gui.core.result import Entry, Result, computed
from resample_gui.core.rounding import as_given
from resample_gui.core.running.runner import computing


class Predictor:
    """`position` is that of the candidate: by default the one that the analysis selects."""

    def __init__(self, result: Result, position: int | None = None) -> None:
        if not isinstance(result, CrossValidationResult | NestedResult):
            raise InputError("Only a cross-validation has a model to predict with. Give one of those.", "method")
        if (position := result.selected if position is None else position) is None:
            raise InputError(
                f"No model has a value for the {result.study.metric.label}, so none can be chosen. Use another metric.",
                "metric",
            )
        evaluation, self.result = result.scores.evaluation, result
        self.candidate, self.positive = evaluation.comparison.candidates[position], result.study.positive
        with computing():
            self.model = evaluation.comparison.fitted_model(position)
            self.intervals = None if result.study.design.classes else RowIntervals(evaluation, position)
        own = self.candidate.model.own(result.study.design)
        self.ranges = {
            name: (np.fmin.reduce(values), np.fmax.reduce(values)) for name, values in zip(own.names, own.numbers)
        }

    @property
    def columns(self) -> list[str]:
        """Its predictors, in the order given."""
        return list(dict.fromkeys(self.candidate.sweep.predictors or self.result.method.all_predictors))

    def predict(self, table: Table, inputs: Table | None = None) -> "NewRows":
        """`table` is prepared. `inputs` has the same rows as they were given, if that differs."""
        require_columns(table, self.columns)
        usable, coding = self.model.coding.usable(table), self.model.coding
        predictions, ends = self.model.predict(table), np.full((2, table.rows), np.nan)
        if self.intervals and usable.any():
            with computing():
                ends[:, usable] = self.intervals.ends(coding.design(table.take(usable)))
        return NewRows(
            predictor=self,
            inputs=inputs or table,
            predictions=predictions,
            ends=ends,
            flags=list(self._flags(table)),
            seed=self.result.seed,
            rows_used=table.rows,
            done=1,
            total=1,
            notes=table.problems,
        )

    def _flags(self, table: Table) -> Iterator["Flag"]:
        coding = self.model.coding
        for name in self.columns:
            column = table.column(name)
            if column.missing:
                yield Flag(
                    ~column.present,
                    f'"{name}" is missing',
                    "and was filled in" if coding.impute else "so there is no prediction",
                )
            if name in coding.levels:
                if (unseen := (coding.codes(table, name) == len(coding.levels[name])) & column.present).any():
                    yield Flag(unseen, f'"{name}" has a level that the model never saw', "and is taken as average")
                continue
            values, (least, most) = coding.values(table, name), self.ranges[name]
            if (outside := (values < least) | (values > most)).any():
                low, high = (
                    column.spell(end * SECONDS_A_DAY) if name in coding.dates else as_given(end)
                    for end in self.ranges[name]
                )
                yield Flag(outside, f'"{name}" is outside the training range', f"{low} to {high}")


def require_columns(table: Table, names: Sequence[str]) -> None:
    if absent := [name for name in names if name not in table.by_name]:
        spare = [name for name in table.by_name if name not in names]
        hint = f" {suggestion(absent[0], spare, 'other columns')}" if spare else ""
        raise InputError(f"There is no column {quoted(absent, 10)}, which the model needs.{hint}", "data")


class Flag(NamedTuple):
    """Something to know of some rows."""

    rows: Mask
    fact: str
    more: str


@dataclass(frozen=True, eq=False, kw_only=True)
class NewRows(Result):
    """`predictions` is (classes or 1, rows) and `ends` is (2, rows). Both are NaN where a row has none."""

    predictor: Predictor
    inputs: Table
    predictions: Floats
    ends: Floats
    flags: list[Flag]

    @property
    def classes(self) -> Sequence[str]:
        return self.predictor.model.coding.response.levels

    @property
    def estimates(self) -> Floats:
        """The predicted numbers, or the positive class's probabilities."""
        return self.predictions[self.predictor.positive if self.classes else 0]

    @computed
    def called(self) -> list[str | None]:
        """Each row's class. Classes that tie are all named."""
        shares = votes(self.predictions, self.predictor.positive, self.predictor.result.study.threshold)
        patterns, of_row = np.unique((shares > 0) & np.isfinite(self.estimates), axis=1, return_inverse=True)
        names = [" or ".join(compress(self.classes, each)) or None for each in patterns.T]
        return [names[each] for each in of_row.ravel().tolist()]

    @computed
    def remarks(self) -> list[str]:
        """Each row's flags, as one text."""
        remarks = [""] * self.rows_used
        for flag in self.flags:
            for row in np.flatnonzero(flag.rows).tolist():
                remarks[row] += f"{'; ' if remarks[row] else ''}{flag.fact}, {flag.more}"
        return remarks

    def _entries(self) -> Sequence[Entry]:
        entries = []
        for row, (number, estimate, low, high) in enumerate(
            zip(self.inputs.row_numbers.tolist(), self.estimates.tolist(), *self.ends.tolist())
        ):
            words = ({"class": self.called[row]} if self.classes else {}) | {"flags": self.remarks[row] or None}
            chances = zip(self.classes, self.predictions[:, row]) if len(self.classes) > 2 else ()
            entries.append(
                Entry(
                    f"row {number}",
                    estimate,
                    None,
                    low,
                    high,
                    more={f"P({level})": each for level, each in chances},
                    words=words,
                )
            )
        return entries

    def _problems(self) -> Sequence[Problem]:
        return [
            warning(f"In {counted(int(flag.rows.sum()), 'row')} of {self.rows_used:,}, {flag.fact}, {flag.more}.")
            for flag in self.flags
        ]

    def _details(self) -> dict[str, Any]:
        return {"model": self.predictor.candidate.name, "positive": self.predictor.result.study.positive_name}
