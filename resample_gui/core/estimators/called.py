"""A Python function as an estimator."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.expanding import positions
from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.stopping import checkpoint

_DEMAND = "It must take one array for each column, and return a number or several."


class Called(Estimator):
    ordered = True
    failure = "the function gave no finite value, or raised an arithmetic or value error"

    def __init__(self, function: Callable[..., Any], arrays: list[np.ndarray], name: str) -> None:
        self.function, self.arrays, self.rows, self.name = function, arrays, len(arrays[0]), name
        # Only a trial can say what a function costs, and the first may include its imports.
        self._try()
        started = time.perf_counter()
        count = len(self._try())
        self.trial_seconds = time.perf_counter() - started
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
