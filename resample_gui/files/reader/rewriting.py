"""Rewrites, line for line, the few kinds of text that pandas cannot split."""

import csv
import io
import re
from collections.abc import Callable

from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.reader.dialect import DELIMITERS, aligned_rows, find_separator, first_lines, sample_rows
from resample_gui.files.reader.records import Data, line_end, line_start, lines_of, split_rows

_ONE_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')


def with_tabs(data: Data, start: int) -> Data:
    """Aligned text as tab-separated text. The table begins at or after `start`."""
    score, split = aligned_rows(lines_of(first_lines(data, start)))
    if not score:
        raise InputError("The lines do not line up in columns. Choose another separator.", "separator")

    def tabbed(lines: list[str]) -> str:
        csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(map(split, lines))
        return text.getvalue()

    return _rewritten(data, tabbed)


def with_doubled_quotes(data: Data) -> Data:
    """R and databases put a backslash before a quote inside a cell, where CSV doubles it."""
    if not re.search(rb'\\"\w', first_lines(data)):
        return data
    return _rewritten(data, lambda lines: "\n".join([*lines, ""]).replace('\\"', '""'))


def unwrapped(data: Data, workbook: bool) -> Data | None:
    """The rows inside a file with a whole row in each cell, as a spreadsheet saves text that it did not split."""
    sample = first_lines(data, line_start(data, 0))
    first = lines_of(sample)[0]
    if not ((workbook or _ONE_QUOTED_CELL.fullmatch(first)) and re.search(r"\S[,;\t|]\S", first)):
        return None
    rows = [row for _, row in sample_rows(sample, "comma") if any(row)]
    if any(len(row) > 1 for row in rows) or find_separator(_first_cells(lines_of(sample)).encode()) not in DELIMITERS:
        return None
    return _rewritten(data, _first_cells)


def _first_cells(lines: list[str]) -> str:
    return "".join(",".join(row) + "\n" for _, row in split_rows(lines, "comma"))


def _rewritten(data: Data, rewrite: Callable[[list[str]], str]) -> Data:
    result, start = bytearray(), 0
    while start < len(data):
        checkpoint()
        end = line_end(data, start + 100_000)
        result += rewrite(lines_of(data[start:end])).encode()
        start = end
    return result
