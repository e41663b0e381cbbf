"""Makes a table of a DataFrame or a mapping of names to arrays. Their types are trusted, and their values copied."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import InputError, Problem, counted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.columns import ColumnReader, Habits, shared_notes, without_values
from resample_gui.files.reader.header import distinct_names
from resample_gui.files.reader.words import Cells, Words

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")


def table_of(source: Mapping[Any, Any] | pd.DataFrame, reading: Reading) -> Table:
    given = [(str(name), _series(name, values)) for name, values in source.items()]
    if not given or not any(len(series) for _, series in given):
        raise InputError("The data has no rows. Give at least one column with values in it.", "data")
    for name, series in given:
        if len(series) != len(given[0][1]):
            first = f'"{given[0][0]}" has {counted(len(given[0][1]), "value")}'
            raise InputError(f'{first} but "{name}" has {len(series):,}. Give columns of one length.', "data")
    names, problems = distinct_names([name for name, _ in given], list(range(len(given))))
    return Table(
        tuple(_column(name, series, reading, problems) for name, (_, series) in zip(names, given)), tuple(problems)
    )


def _series(name: object, values: Any) -> pd.Series:
    if pd.api.types.is_list_like(values, allow_sets=False) and getattr(values, "ndim", 1) == 1:
        series = pd.Series(values, copy=False)
        nested = series.dtype == object and len(series) and pd.api.types.is_list_like(series.iloc[0])
        if not nested and series.dtype.kind != "c":
            return series
    raise InputError(f'"{name}" is not a column. Give one number, label or date for each row.', "data")


def _column(name: str, series: pd.Series, reading: Reading, problems: list[Problem]) -> Column:
    checkpoint()
    held, kind = pd.api.types.infer_dtype(series), reading.kinds.get(name)
    if held in _DATES and kind in (None, "date"):
        times = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
        return Column(name, "date", (times - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if held in _NUMBERS and kind != "date":
        cells = Cells([without_values(series.to_numpy(float, na_value=np.nan), reading.missing)])
    else:
        codes, distinct = pd.factorize(series)
        words = [str(value).replace("\0", "") for value in distinct.tolist()]
        cells = Cells([without_values(Words.of(codes, words), reading.missing)])
    reader = ColumnReader(name, cells, lambda: cells, reading, Habits("."))
    column = reader.read() if kind or not cells.texts else reader.read_labels()
    problems += [*shared_notes([reader]), *reader.problems]
    return column
