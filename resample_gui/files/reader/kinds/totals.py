"""Points out rows that were kept as data, but may sum up other rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import Fix, Problem, note, warning
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.footer import is_total_label

_LABEL_COLUMNS, _NUMBER_COLUMNS, _MOST_LEVELS, _FIRST_ROWS = 3, 8, 1000, 1000
# Published totals differ from the sum of their rounded parts by about this share.
_ROUNDING = 0.002
# Among fewer rows or more columns, some column's first number is the sum of the rest too often by chance.
_LEAST_ROWS_ALONE, _FEW_COLUMNS = 5, 3


def about_totals(table: Table, reading: Reading) -> Iterator[Problem]:
    if reading.keep_rows:
        return
    labels = [column for column in table.columns[:_LABEL_COLUMNS] if column.kind == "category"]
    told = set(reading.filter)
    if _first_row_adds_up(table):
        own = (each for each in labels if each.present[0] and np.count_nonzero(each.values == each.values[0]) == 1)
        label = next(own, None)
        message = "holds the sums of the rows under it. It was kept, but a total is not an observation."
        if label is None:
            yield warning(f"The first row {message} Filter it out.")
        elif (condition := _without(label, level := label.spell(label.values[0]))) not in told:
            told.add(condition)
            yield warning(f'The first row, "{level}", {message}', _fix("Leave it out", condition, reading))
    for column in labels:
        for level in filter(is_total_label, column.levels if len(column.levels) <= _MOST_LEVELS else ()):
            if (condition := _without(column, level)) not in told and not level.lower().startswith("m"):
                tell = warning if column.spell(column.values[0]) == level else note
                yield tell(
                    f'Rows in which "{column.name}" is "{level}" were kept as data. They may be sums of other rows.',
                    _fix("Leave them out", condition, reading),
                )


def _without(column: Column, level: str) -> str:
    return f'"{column.name}" != "{level}"'


def _fix(label: str, condition: str, reading: Reading) -> Fix:
    return Fix(label, {"reading": {"filter": [*reading.filter, condition]}})


def _first_row_adds_up(table: Table) -> bool:
    close = exact = 0
    numbers = list(islice((column for column in table.columns if column.kind == "number"), _NUMBER_COLUMNS))
    for column in numbers:
        first, rest = column.values[0], column.values[1:]
        if len(rest) > 1 and first > max(0, np.fmax.reduce(rest[:_FIRST_ROWS])) and np.count_nonzero(rest > 0) > 1:
            with np.errstate(over="ignore", invalid="ignore"):
                times = float(np.nansum(rest) / first)
            # Regions and their districts together come to twice the total.
            close += any(abs(times / tiers - 1) <= _ROUNDING for tiers in (1, 2, 3))
            exact += abs(times - 1) <= 1e-9
    return close > max(1, len(numbers) / 4) or (
        exact == 1 and table.rows >= _LEAST_ROWS_ALONE and len(numbers) <= _FEW_COLUMNS
    )
