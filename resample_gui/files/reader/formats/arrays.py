"""Takes the columns of a DataFrame or a mapping of arrays. Their types are trusted, and their values copied."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from resample_gui.core.problems import InputError, counted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.reader.cells.words import Cells, Words
from resample_gui.files.reader.contents import Contents, RawColumn
from resample_gui.files.reader.names import distinct_names

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")


def contents_of(source: Mapping[Any, Any] | pd.DataFrame) -> Contents:
    given = [(str(name), _series(name, values)) for name, values in source.items()]
    if not given or not any(len(series) for _, series in given):
        raise InputError("The data has no rows. Give at least one column with values in it.", "data")
    for name, series in given:
        if len(series) != len(given[0][1]):
            first = f'"{given[0][0]}" has {counted(len(given[0][1]), "value")}'
            raise InputError(f'{first} but "{name}" has {len(series):,}. Give columns of one length.', "data")
    names, problems = distinct_names([name for name, _ in given], list(range(len(given))))
    return Contents([_column(name, series) for name, (_, series) in zip(names, given)], problems)


def _series(name: object, values: Any) -> pd.Series:
    if pd.api.types.is_list_like(values, allow_sets=False) and getattr(values, "ndim", 1) == 1:
        series = pd.Series(values, copy=False)
        nested = series.dtype == object and len(series) and pd.api.types.is_list_like(series.iloc[0])
        if not nested and series.dtype.kind != "c":
            return series
    raise InputError(f'"{name}" is not a column. Give one number, label or date for each row.', "data")


def _column(name: str, series: pd.Series) -> RawColumn:
    checkpoint()
    held = pd.api.types.infer_dtype(series)
    if held in _DATES:
        times = pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy()
        return RawColumn(name, Cells([(times - np.datetime64(0, "s")) / np.timedelta64(1, "s")]), "date")
    if held in _NUMBERS:
        return RawColumn(name, Cells([series.to_numpy(float, copy=True, na_value=np.nan)]), "number")
    codes, distinct = pd.factorize(series)
    words = Words.of(codes, [str(value).replace("\0", "") for value in distinct.tolist()])
    return RawColumn(name, Cells([words]), None if held in ("time", "timedelta", "timedelta64") else "category")
