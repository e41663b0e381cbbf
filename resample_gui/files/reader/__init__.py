"""Reads a table from a text file, a workbook, a statistics package's file, a DataFrame or arrays.

Text and workbooks go through `formats` (to UTF-8 lines), `shape` (the separator and the header) and `rows` (by pandas).
Every source ends as `Contents`, to which `kinds` gives kinds. Whatever is skipped, merged or reinterpreted on the way
becomes a problem on the table.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.contents import Contents
from resample_gui.files.reader.formats.arrays import contents_of
from resample_gui.files.reader.formats.sheets import book_of
from resample_gui.files.reader.formats.sources import opened
from resample_gui.files.reader.formats.statistical import read_stated
from resample_gui.files.reader.formats.text import read_text
from resample_gui.files.reader.formats.workbook import read_sheet
from resample_gui.files.reader.kinds.loaded import Loaded
from resample_gui.files.reader.previews import FilePreview, needs_preview, preview
from resample_gui.files.reader.rows.body import Body
from resample_gui.files.reader.shape.layout import find_layout
from resample_gui.files.reader.shape.rewriting import grid_of

__all__ = ["FilePreview", "Loaded", "check_file", "load", "needs_preview", "preview", "read"]
Progress = Callable[[float], None]
_SHARE_FOR_PARSING = 0.8


def load(source: Any, reading: Reading | None = None, progress: Progress = lambda _: None) -> Table:
    """The table in `source`: a path, a DataFrame, or a mapping of names to arrays.

    `progress` is called with the share done, from 0 to 1.
    """
    table = read(source, reading or Reading(), progress).table()
    progress(1.0)
    return table


def read(source: Any, reading: Reading, progress: Progress) -> Loaded:
    """What `load` makes its table from, for a caller that may want it again with other kinds or another filter."""
    if isinstance(source, str | os.PathLike):
        contents = _contents(Path(source), reading, lambda share: progress(_SHARE_FOR_PARSING * share))
    elif isinstance(source, Mapping | pd.DataFrame):
        contents = contents_of(source)
    else:
        raise InputError(
            f"Data cannot be read from a {type(source).__name__}. "
            "Give a path, a DataFrame, or a mapping of names to arrays.",
            "data",
        )
    return Loaded.of(contents, reading, lambda share: progress(_SHARE_FOR_PARSING + (1 - _SHARE_FOR_PARSING) * share))


def check_file(path: Path) -> None:
    """Refuse what is missing, too large or plainly no table, without reading it all."""
    with opened(path):
        pass


def _contents(path: Path, reading: Reading, progress: Progress) -> Contents:
    with opened(path) as source:
        if source.format == "workbook":
            with book_of(source) as book:
                text = read_sheet(book, reading)
        elif source.format == "text":
            text = read_text(source, reading.encoding)
        else:
            return read_stated(source, reading)
    contents = Body(find_layout(grid_of(text, reading), reading), reading, progress).read()
    return replace(contents, problems=[*text.problems, *contents.problems])
