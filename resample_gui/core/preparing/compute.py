"""A new column from a formula or a condition."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Mask
from resample_gui.core.data.computed import computed_column
from resample_gui.core.data.expressions import OF_ROWS, columns_of, parse
from resample_gui.core.data.filters import is_condition, verdict_on
from resample_gui.core.data.rows import complete_in
from resample_gui.core.data.table import Column, Origin, Table
from resample_gui.core.data.tokens import mentions, tokens_of
from resample_gui.core.preparing.base import ColumnName, Preparation, require_new
from resample_gui.core.preparing.lags import Lags
from resample_gui.core.problems import Problem, counted, note, warning

_ANSWERS = ("no", "yes")


class Compute(Preparation):
    """A new column from each row's own values."""

    label = "New column"
    kind: Literal["compute"] = "compute"
    name: ColumnName = Field(title="Name", description="What the new column is called.")
    expression: str = Field(
        title="Formula",
        description="Arithmetic such as log(bili) or weight / height^2, a condition such as Sales > 8, the month, "
        "weekday or year of a date, or an earlier row's value, as in lag(sales, 1).",
    )
    as_category: bool = Field(False, title="Read it as a category", description="Each value is a level, as for months.")
    order_by: str | None = Field(None, title="In time order by", description="The column of times that a lag follows.")
    within: str | None = Field(
        None, title="Within each", description="A lag stays within each value of this column, such as a shop."
    )

    @property
    def makes(self) -> list[str]:
        return [self.name]

    @property
    def has_lag(self) -> bool:
        return any(word.is_word("lag") and after.is_sign("(") for word, after in pairwise(tokens_of(self.expression)))

    def needs(self, names: Iterable[str]) -> list[str]:
        keys = (self.order_by, self.within) if self.has_lag else ()
        return [name for name in names if name != self.name and (name in keys or mentions(self.expression, name))]

    def describe(self) -> str:
        return f"{self.name} = {' '.join(self.expression.split())}"

    def apply(self, table: Table, first: Table | None) -> Table:
        require_new(table, self.name, "name")
        dates = [each.name for each in table.columns if each.kind == "date"]
        # A file may well run from new to old, so its only column of dates is a safer guide than its order.
        order_by = self.order_by or (dates[0] if len(dates) == 1 else None)
        lags, problems = Lags(table, order_by, self.within, first), list[Problem]()
        if is_condition(self.expression):
            holds, fails, seen = verdict_on(table, self.expression, lags.earlier)
            codes = np.where(holds, 1, np.where(fails, 0, -1)).astype(np.int32)
            origin = Origin(frozenset().union(*(each.sources for each in seen)))
            column = Column(self.name, "category", codes, _ANSWERS, origin)
        else:
            tree = parse(self.expression, OF_ROWS)
            column = computed_column(table, tree, self.name, lags.earlier)
            if not self.has_lag:
                problems += self._about_undefined(table, column, complete_in(table, columns_of(tree)))
        if self.has_lag and order_by is None:
            problems.append(note(f'For "{self.name}", the order of the rows is taken as their order in time.'))
        return table.with_column(column.as_category() if self.as_category else column, problems)

    def _about_undefined(self, table: Table, column: Column, complete: Mask) -> Iterator[Problem]:
        if len(rows := table.row_numbers[complete & ~column.present]):
            yield warning(
                f'"{self.name}" has no value in {counted(len(rows), "row")}, the first being row {rows[0]:,}, as after '
                "the log of 0 or a division by 0. It counts as missing there."
            )
