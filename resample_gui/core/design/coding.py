"""Another table as a design like the one that a model was fitted to."""

from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.rows import complete_in
from resample_gui.core.data.table import Column, Table, as_predictor
from resample_gui.core.design.design import Design, with_missing_level
from resample_gui.core.problems import InputError


def with_spare_level(train: Design) -> Design:
    """Each category gets one more level, which no training row has, to stand for any that a new table brings."""
    return replace(train, factors=tuple(replace(factor, levels=[*factor.levels, ""]) for factor in train.factors))


class Coding:
    """The columns and levels of a design. Columns are matched by name, and levels by their text."""

    def __init__(self, train: Design) -> None:
        self.response, self.numbers, self.dates = train.response.take(np.arange(0)), train.names, train.dates
        self.levels = {factor.name: list(factor.levels) for factor in train.factors}
        self.predictors, self.impute = train.predictors, train.impute

    def usable(self, table: Table) -> Mask:
        return complete_in(table, () if self.impute else self.predictors)

    def design(self, table: Table) -> Design:
        """Of usable rows. Its response means nothing."""
        numbers = np.empty((len(self.numbers), table.rows))
        for values, name in zip(numbers, self.numbers):
            values[:] = self.values(table, name)
        factors = [
            Column(name, "category", self.codes(table, name), [*levels, ""]) for name, levels in self.levels.items()
        ]
        unknown = replace(self.response, values=np.zeros(table.rows, self.response.values.dtype))
        return Design(unknown, self.numbers, numbers, tuple(factors), dates=self.dates, impute=self.impute)

    def values(self, table: Table, name: str) -> Floats:
        column, kind = table.column(name), "date" if name in self.dates else "number"
        if column.missing == table.rows:
            return np.full(table.rows, np.nan)
        if column.kind != kind:
            example = column.spell(column.values[column.present][0])
            raise InputError(
                f'The model takes "{name}" as a {kind}, but here it holds values such as "{example}".', "predictors"
            )
        return as_predictor(column)

    def codes(self, table: Table, name: str) -> Ints:
        return with_missing_level(table.column(name).as_category()).codes_in(self.levels[name])
