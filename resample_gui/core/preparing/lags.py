"""Which row comes before which, for a lag."""

from dataclasses import replace

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.rows import times_in
from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import InputError


class Lags:
    """Rows follow `order_by`, or else the table, within each value of `within`.

    New rows follow on from the rows of the `first` table that are earlier than all of them.
    """

    def __init__(self, table: Table, order_by: str | None, within: str | None, first: Table | None) -> None:
        self.table, self.order_by, self.within, self.first = table, order_by, within, first

    def earlier(self, column: Column, rows: int) -> Column:
        history = self._history(column)
        column = _after(history, column)
        times, series = self._times(history), self._series(history)
        order = np.lexsort((times, series))
        order = order[~np.isnan(times[order]) & (series[order] >= 0)]
        self._require_distinct(times[order], series[order])
        later, before = order[rows:], order[: max(len(order) - rows, 0)]
        same = series[later] == series[before]
        values = np.full_like(column.values, -1 if column.kind == "category" else np.nan)
        values[later[same]] = column.values[before[same]]
        return replace(column, values=values[len(values) - self.table.rows :])

    def _history(self, column: Column) -> Table | None:
        if self.first is None or self.order_by is None or not {column.name, self.order_by} <= self.first.by_name.keys():
            return None
        start = np.fmin.reduce(self.table.column(self.order_by, "order_by").values, initial=np.inf)
        return self.first.take(self.first.column(self.order_by).values < start)

    def _times(self, history: Table | None) -> Floats:
        if self.order_by is None:
            return np.arange(self.table.rows, dtype=float)
        return _after(history, times_in(self.table, self.order_by)).values

    def _series(self, history: Table | None) -> Ints:
        if self.within is None:
            return np.zeros(self.table.rows + (history.rows if history else 0), int)
        return _after(history, self.table.column(self.within, "within")).as_category().values

    def _require_distinct(self, times: Floats, series: Ints) -> None:
        if len(tied := np.flatnonzero((np.diff(times) == 0) & (np.diff(series) == 0))):
            time = self.table.column(self.order_by or "").spell(times[tied[0]])
            raise InputError(
                f'Several rows have the same "{self.order_by}", such as {time}, so it is not clear which comes before '
                "which. Keep the lag within each value of a column, such as a shop, or use finer times.",
                "within",
            )


def _after(history: Table | None, column: Column) -> Column:
    """The column with the history's rows of it in front."""
    if history is None:
        return column
    before = history.column(column.name)
    if before.kind != "category":
        return replace(column, values=np.concatenate([before.values, column.values]))
    levels = list(dict.fromkeys([*before.levels, *column.levels]))
    return replace(column, values=np.concatenate([before.values, column.codes_in(levels)]), levels=levels)
