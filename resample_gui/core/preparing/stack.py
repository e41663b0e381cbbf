"""From a column for each group to one column of values and one of groups."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field

from resample_gui.core.data.table import Column, Table
from resample_gui.core.preparing.base import ColumnName, Preparation, require_new
from resample_gui.core.problems import InputError, listed
from resample_gui.core.running.memory import require_memory
from resample_gui.core.spec.declaration import AnyColumn, Several


class Stack(Preparation):
    """Put several columns one under another, with a column that says which each value came from."""

    label = "Stack columns"
    kind: Literal["stack"] = "stack"
    columns: Several[AnyColumn] = Field(title="Columns", description="A column for each group, in the order wanted.")
    group: ColumnName = Field("group", title="Name for the groups", description="The new column of their names.")
    value: ColumnName = Field("value", title="Name for the values", description="The new column of their values.")
    row: ColumnName | None = Field(
        None, title="Name for the rows", description="A new column that says which values stood in the same row."
    )

    @property
    def makes(self) -> list[str]:
        return [self.group, self.value, *([self.row] if self.row else [])]

    def needs(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self.columns]

    def describe(self) -> str:
        return f"Stack {listed(self.columns, 4)} as {self.value} by {self.group}"

    def apply(self, table: Table, first: Table | None) -> Table:
        stacked = [table.column(name, "columns") for name in dict.fromkeys(self.columns)]
        others = Table(tuple(each for each in table.columns if each.name not in self.columns))
        if len(set(self.makes)) < len(self.makes):
            raise InputError("The new columns need different names. Change one of them.", "value")
        for field in ("group", "value", "row"):
            require_new(others, getattr(self, field), field)
        require_memory(8 * table.rows * len(stacked) * (len(others.columns) + 4), "Stack fewer columns.", "columns")
        values = self._values(stacked)
        groups, rows = np.divmod(np.flatnonzero(values.present), table.rows)
        made = [
            Column(self.group, "category", groups.astype(np.int32), [each.name for each in stacked]).as_category(),
            values.take(values.present),
        ]
        if self.row:
            made.append(Column(self.row, "number", table.row_numbers[rows].astype(float)))
        return Table((*made, *(each.take(rows) for each in others.columns)), table.problems)

    def _values(self, stacked: list[Column]) -> Column:
        if not (filled := [each for each in stacked if each.missing < len(each.values)]):
            raise InputError("The columns to stack are all empty. Choose others.", "columns")
        if odd := next((each for each in filled if each.kind != filled[0].kind), None):
            raise InputError(
                f'"{filled[0].name}" is a {filled[0].kind} and "{odd.name}" is a {odd.kind}, so they cannot share a '
                "column. Read them as one kind, or leave one out.",
                "columns",
            )
        if filled[0].kind != "category":
            parts = [each.values if each in filled else np.full(len(each.values), np.nan) for each in stacked]
            return Column(self.value, filled[0].kind, np.concatenate(parts))
        levels = sorted({level for each in filled for level in each.levels})
        return Column(self.value, "category", np.concatenate([each.codes_in(levels) for each in stacked]), levels)
