"""Validation on another table: train on all the rows of one, and test on all those of the other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.rows import Rows, numbers_of
from resample_gui.core.design.coding import Coding, with_spare_level
from resample_gui.core.design.design import Design, with_missing_level
from resample_gui.core.models.fitted import fit_model
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.workload import fit_seconds
from resample_gui.core.problems import InputError, Problem, counted, quoted, warning
from resample_gui.core.running.forecast import Cost
from resample_gui.core.spec.declaration import Level
from resample_gui.core.spec.markers import Hidden, NamesFile, Rare, WhenEmpty


class SecondFile(Splits):
    """Train on all rows, and test on another file."""

    label = "Validate on a second file"
    about = (
        "Fits each model to all the rows, and tests it on another file, which is read and prepared in the same way. "
        "Rows from a later time or another place are the sternest test of a model, and the one that reviewers ask for."
    )
    respects_time = True
    kind: Literal["test_file"] = "test_file"
    data: Annotated[str, NamesFile(), WhenEmpty("There is no second file yet. Choose the file to test on.")] = Field(
        min_length=1, title="Second file", description="The file to test on. It needs the response and the predictors."
    )
    sheet: Annotated[Level | None, Rare()] = Field(None, title="Sheet", description="Its sheet, if it is a workbook.")
    fingerprint: Annotated[str | None, Hidden()] = Field(
        None, pattern="^[0-9a-f]{64}$", description="The SHA-256 of that file when it was chosen."
    )

    @property
    def name(self) -> str:
        return PureWindowsPath(self.data).name

    def describe(self) -> str:
        return f'validation on "{self.name}"'


@dataclass(frozen=True, eq=False, kw_only=True)
class Elsewhere(Plan):
    """One split, which tests every row of the second table's design."""

    apart = True

    def batch(self, splits: range) -> Batch:
        return Batch.of_tests(self.design.rows, [np.arange(self.design.rows)])


class OnSecond(Comparison):
    """Its design is the first table's, and its splits are of the `second`."""

    second: Design

    def cost(self, plan: Plan) -> Cost:
        return Cost(sum(fit_seconds(model, self.design) for model in self.models))

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, None]:
        first, test = with_spare_level(self.design), self.second.take(batch.rows)
        fits = (fit_model(model, model.own(first), context).predict(model.own(test)) for model in self.models)
        return np.concatenate(list(fits)), None

    @cached_property
    def fitted(self) -> Floats:
        return super().predict(Batch.everything(self.design.rows), FitContext(self.draws, set()))[0]


def second_design(first: Design, rows: Rows) -> Design:
    response = rows.table.column(first.response.name)
    if first.classes:
        codes = response.codes_in(first.response.levels)
        if (unknown := codes == first.classes).any():
            raise InputError(
                f'"{response.name}" has the class "{response.spell(response.values[unknown][0])}", but the model knows '
                f"only {quoted(first.response.levels)}. Rename its levels, or filter those rows out."
            )
        response = replace(first.response, values=codes)
    else:
        numbers_of(rows.table, response.name, "response")
    return replace(Coding(first).design(rows.table), response=response, groups=rows.groups, times=rows.times)


def about_second(first: Rows, design: Design, second: Rows, tested: Design) -> Iterator[Problem]:
    for factor in tested.factors:
        if (unseen := factor.values == len(factor.levels) - 1).any():
            levels = (
                with_missing_level(second.table.column(factor.name).as_category()).take(unseen).as_category().levels
            )
            yield warning(
                f'In {counted(int(unseen.sum()), "row")} "{factor.name}" is {quoted(levels)}, which the first '
                "file never has. They are predicted at that predictor's training average."
            )
    if first.groups and second.groups and (both := set(first.groups.levels) & set(second.groups.levels)):
        yield warning(
            f'{counted(len(both), "value")} of "{first.groups.name}", such as "{min(both)}", are in both files. If '
            "those are the same groups, the test is not of new ones, and flatters the model."
        )
    if first.times and second.times and second.times.values[0] <= first.times.values[-1]:
        yield warning(f'Some rows are no later in "{first.times.name}" than rows that were trained on.')
    own, other = (_row_keys(each) for each in (design, tested))
    # Rows of few possible values are often alike by chance, and then they are within the first table too.
    if (copies := int(np.isin(other, own).sum())) > tested.rows / 10 and len(np.unique(own)) > 0.99 * len(own):
        yield warning(
            f"{copies:,} of its {counted(tested.rows, 'row')} are also in the first file, so the model has seen them, "
            "and the test flatters it. Remove them from one of the files."
        )


def _row_keys(design: Design) -> Floats:
    """A number for each row, which is the same for equal rows."""
    columns = [design.y, *design.numbers, *(factor.values for factor in design.factors)]
    return sum((np.nan_to_num(values) * np.sqrt(at + 2.5) for at, values in enumerate(columns)), np.zeros(design.rows))
