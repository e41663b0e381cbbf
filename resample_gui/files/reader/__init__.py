"""Reads a table from a text file, a workbook, a DataFrame or arrays.

A file goes through `text` or `workbook` (to UTF-8 lines), `layout` (separator and header), `body` (rows, by pandas)
and `columns` (kinds). Whatever is skipped, merged or reinterpreted on the way becomes a problem on the table.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from resample_gui.core.data.filters import select_rows
from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.arrays import table_of
from resample_gui.files.reader.body import Body
from resample_gui.files.reader.layout import find_layout
from resample_gui.files.reader.previews import Preview, needs_preview, preview
from resample_gui.files.reader.text import read_text
from resample_gui.files.reader.workbook import is_workbook, read_sheet

__all__ = ["Preview", "load", "needs_preview", "preview"]


def load(source: Any, reading: Reading | None = None, progress: Callable[[float], None] | None = None) -> Table:
    """The table in `source`: a path, a DataFrame, or a mapping of names to arrays.

    `progress` is called with the share done, from 0 to 1.
    """
    reading, progress = reading or Reading(), progress or (lambda _: None)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        text = read_sheet(path, reading.sheet) if is_workbook(path) else read_text(path, reading.encoding)
        table = Body(find_layout(text, reading), reading, progress).read()
        table = replace(table, problems=(*text.problems, *table.problems))
    elif isinstance(source, Mapping | pd.DataFrame):
        table = table_of(source, reading)
    else:
        raise InputError(
            f"Data cannot be read from a {type(source).__name__}. "
            "Give a path, a DataFrame, or a mapping of names to arrays.",
            "data",
        )
    for field in ("kinds", "keep_case", "keep_markers"):
        for name in getattr(reading, field):
            table.column(name, field)
    table = select_rows(table, reading.filter)
    progress(1.0)
    return table
