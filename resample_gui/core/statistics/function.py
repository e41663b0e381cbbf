"""A statistic given as a Python function, for programs."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.declaration import AnyColumn, Several
from resample_gui.core.rows import Use
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Table


class Function(Statistic):
    """A function that takes one array for each of `columns` and returns a number, or several."""

    kind: Literal["function"] = "function"
    function: Callable[..., Any] = Field(description="Called once for each resample, from several threads.")
    columns: Several[AnyColumn] = Field(description="The columns that are passed to it, in order.")

    def uses(self) -> list[Use]:
        return [(name, "columns") for name in self.columns]

    def estimator(self, table: Table) -> Estimator:
        columns = [table.column(name) for name in self.columns]
        arrays = [np.array(each.levels)[each.values] if each.kind == "category" else each.values for each in columns]
        return _Called(
            self.function, arrays, f"{getattr(self.function, '__name__', 'function')}({', '.join(self.columns)})"
        )


class _Called(Estimator):
    seconds, ordered = 5e-8, True
    failure = "the function gave no finite value, or raised an arithmetic or value error"

    def __init__(self, function: Callable[..., Any], arrays: list[np.ndarray], name: str) -> None:
        self.function, self.arrays, self.rows = function, arrays, len(arrays[0])
        count = len(self._call(np.arange(self.rows)))
        self.names = [name] if count == 1 else [f"{name}[{position}]" for position in range(count)]

    def _call(self, rows: Ints) -> Floats:
        return np.ravel(np.asarray(self.function(*(values[rows] for values in self.arrays)), float))

    def in_sequence(self, rows: Ints) -> Floats:
        checkpoint()
        try:
            return self._call(rows)
        except (ArithmeticError, ValueError):
            return np.full(len(self.names), np.nan)

    def values(self, counts: Counts) -> Floats:
        rows = np.arange(self.rows)
        return np.array([self.in_sequence(rows.repeat(each)) for each in counts])
