"""A statistic given as a Python function, for programs."""

import time
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.declaration import AnyColumn, Several
from resample_gui.core.problems import InputError, counted
from resample_gui.core.rows import Use
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.statistics.expanding import positions
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Table

_DEMAND = "It must take one array for each column, and return a number or several."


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
    ordered, size = True, 40.0
    failure = "the function gave no finite value, or raised an arithmetic or value error"

    def __init__(self, function: Callable[..., Any], arrays: list[np.ndarray], name: str) -> None:
        self.function, self.arrays, self.rows, self.name = function, arrays, len(arrays[0]), name
        # Only a trial can say what a function costs, and the first may include its imports.
        self._try()
        started = time.perf_counter()
        count = len(self._try())
        self.seconds = 2e-9 + (2e-6 + time.perf_counter() - started) / self.rows
        self.names = [name] if count == 1 else [f"{name}[{position}]" for position in range(count)]

    def _try(self) -> Floats:
        try:
            values = self._call(np.arange(self.rows))
        except Exception as error:
            raise InputError(
                f"{self.name} failed on the data itself ({type(error).__name__}: {error}). {_DEMAND}", "function"
            ) from error
        if not len(values):
            raise InputError(f"{self.name} returned no values. {_DEMAND}", "function")
        return values

    def _call(self, rows: Ints) -> Floats:
        return np.array(self.function(*(values[rows] for values in self.arrays)), float).ravel()

    def in_sequence(self, rows: Ints) -> Floats:
        checkpoint()
        failed = np.full(len(self.names), np.nan)
        try:
            values = self._call(rows) if len(rows) else failed
        except (ArithmeticError, ValueError):
            return failed
        if len(values) != len(self.names):
            raise InputError(
                f"{self.name} returned {counted(len(self.names), 'value')} for the data but {len(values):,} for a "
                "resample. Make it return as many every time.",
                "function",
            )
        return values

    def values(self, counts: Counts) -> Floats:
        drawn = np.split(positions(counts), np.cumsum(counts.sum(axis=1, dtype=np.uint32), dtype=np.intp)[:-1])
        return np.array([self.in_sequence(rows - number * self.rows) for number, rows in enumerate(drawn)])
