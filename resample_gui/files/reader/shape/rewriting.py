"""Makes a file's text into a grid of cells that pandas can split, rewriting it line for line where it cannot."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from resample_gui.core.problems import InputError, Problem
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Area, Reading, Separator
from resample_gui.files.reader.cells.classes import Row
from resample_gui.files.reader.formats.text import DecodedText
from resample_gui.files.reader.records import CHARACTERS, Data, line_end, line_start, lines_of, row_end, split_rows
from resample_gui.files.reader.shape.dialect import (
    DELIMITERS,
    aligned_split,
    check_width,
    find_separator,
    first_lines,
    sample_rows,
)

_ONE_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
_STEP = 100_000


@dataclass(frozen=True)
class CellGrid:
    """The table is looked for past `skipped` lines, within `area`. The first cell of a row is in the column `left`."""

    data: Data
    separator: Separator
    skipped: int
    area: Area | None
    left: int
    doubts: list[Problem]

    def cropped(self) -> Data:
        """Only the cells in the area, on the lines where they were."""
        if (area := self.area) is None:
            return self.data
        last = len(self.data) if area.bottom is None else line_start(self.data, area.bottom)
        start, result = line_start(self.data, self.skipped), bytearray(b"\n" * self.skipped)
        while start < last:
            checkpoint()
            end = row_end(self.data, start, min(start + _STEP, last - 1), self.separator)
            result += written(self._cells(area, start, end), self.separator).encode()
            start = end
        return result

    def row_under(self) -> Row:
        """The cells just under the area."""
        if self.area is None or self.area.bottom is None:
            return []
        start = line_start(self.data, self.area.bottom)
        return self._cells(self.area, start, line_end(self.data, start))[0]

    def _cells(self, area: Area, start: int, end: int) -> list[Row]:
        places = slice(max(0, area.left - self.left), max(0, area.right - self.left))
        return [row[places] for _, row in split_rows(lines_of(self.data[start:end]), self.separator)]


def grid_of(text: DecodedText, reading: Reading) -> CellGrid:
    workbook, area = text.sheet is not None, reading.area
    skipped = max((reading.header_row or 0) - 1, area.top if area else 0)
    inner = None if reading.separator and not workbook else _unwrapped(text.data, workbook)
    data = inner or (text.data if workbook else _with_doubled_quotes(text.data))
    start = line_start(data, skipped)
    if skipped and start == len(data):
        field = "range" if area else "header_row"
        raise InputError(f"The file ends before line {skipped + 1:,}. Choose an earlier line.", field)
    sample = first_lines(data, start)
    if not sample.strip(b' \t\r\n,;"') and not area:
        raise InputError("The file is empty: it has no rows. Check that it was saved in full.", "data")
    check_width(1 + max(map(sample[: line_end(sample, 0)].count, b",;\t|")))
    if area and area.bottom:
        sample = sample[: line_start(sample, max(1, area.bottom - skipped))]
    chosen = "comma" if workbook and not inner else reading.separator
    separator, doubts = (chosen, []) if chosen else find_separator(sample)
    return CellGrid(
        _with_tabs(data, start) if separator == "aligned" else data, separator, skipped, area, text.left, doubts
    )


def written(rows: Iterable[Row], separator: Separator) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=CHARACTERS[separator], lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _with_tabs(data: Data, start: int) -> Data:
    """Aligned text as tab-separated text. The table begins at or after `start`."""
    split = aligned_split(lines := lines_of(first_lines(data, start)))
    if all(len(split(line)) < 2 for line in lines):
        raise InputError("The lines do not line up in columns. Choose another separator.", "separator")
    return _rewritten(data, lambda lines: written(map(split, lines), "aligned"))


def _with_doubled_quotes(data: Data) -> Data:
    """R and databases put a backslash before a quote inside a cell, where CSV doubles it."""
    if not re.search(rb'\\"\w', first_lines(data)):
        return data
    return _rewritten(data, lambda lines: "\n".join([*lines, ""]).replace('\\"', '""'))


def _unwrapped(data: Data, workbook: bool) -> Data | None:
    """The rows inside a file with a whole row in each cell, as a spreadsheet saves text that it did not split."""
    sample = first_lines(data, line_start(data, 0))
    first = lines_of(sample)[0]
    if not ((workbook or _ONE_QUOTED_CELL.fullmatch(first)) and re.search(r"\S[,;\t|]\S", first)):
        return None
    rows = [row for _, row in sample_rows(sample, "comma") if any(row)]
    if (
        any(len(row) > 1 for row in rows)
        or find_separator(_first_cells(lines_of(sample)).encode())[0] not in DELIMITERS
    ):
        return None
    return _rewritten(data, _first_cells)


def _first_cells(lines: list[str]) -> str:
    return "".join(",".join(row) + "\n" for _, row in split_rows(lines, "comma"))


def _rewritten(data: Data, rewrite: Callable[[list[str]], str]) -> Data:
    result, start = bytearray(), 0
    while start < len(data):
        checkpoint()
        end = line_end(data, start + _STEP)
        result += rewrite(lines_of(data[start:end])).encode()
        start = end
    return result
