"""Works out, from the first lines, where the table starts and how its cells are written."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from resample_gui.core.problems import Fix, InputError, Problem, counted, note, warning
from resample_gui.core.spec.reading import DateOrder, Decimal, Reading, Separator
from resample_gui.files.reader.classes import Class, Row, class_of, column_classes, excerpt, is_comment, is_ruler
from resample_gui.files.reader.columns import Habits
from resample_gui.files.reader.dates import Dates
from resample_gui.files.reader.dialect import (
    SEP_LINE,
    find_separator,
    first_lines,
    sample_rows,
    spaced,
    usual_width,
)
from resample_gui.files.reader.header import Head, HeaderSearch, uncommented
from resample_gui.files.reader.numbers import Numbers
from resample_gui.files.reader.records import Data, line_end, line_start, lines_of, row_end
from resample_gui.files.reader.rewriting import unwrapped, with_doubled_quotes, with_tabs
from resample_gui.files.reader.text import Text
from resample_gui.files.reader.words import Cells, Words

MOST_COLUMNS = 100_000
KEEP_ROWS = Fix("Read as data", {"reading": {"keep_rows": True}})


@dataclass(frozen=True)
class Layout:
    """`start` is where the rows begin in `data`, and `sample` holds some of them. `header` may be empty."""

    data: Data
    start: int
    separator: Separator
    header_row: int
    header: Row
    row_names: bool
    width: int
    classes: list[Class]
    sample: list[Row]
    habits: Habits
    problems: list[Problem]


def find_layout(text: Text, reading: Reading) -> Layout:
    skipped = max((reading.header_row or 0) - 1, 0)
    data, separator = _separated(text, reading, skipped)
    sample = first_lines(data, line_start(data, skipped))
    numbered = [(skipped + line, row) for line, row in sample_rows(sample, separator)]
    if not skipped and SEP_LINE.fullmatch(lines_of(sample)[0]):
        numbered[0] = (0, [])
    lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
    _check_width(max(map(len, rows)))
    head = _head(rows, reading)
    lines.append(skipped + sample.count(b"\n") + 1)
    body = [row for row in rows[head.data :] if any(row)]
    body = [row for row in body if not is_comment(row)] or body
    header = [] if head.names is None else rows[head.names]
    start = line_start(data, lines[head.data])
    if head.names is not None:
        # This refuses an unclosed quote in the header.
        row_end(data, line_start(data, lines[head.names]), start - 1, separator)
    if not body:
        raise no_rows(header)
    header, row_names, width = _fit_header(header, body)
    some = [row[:width] for row in spaced(body, 2000)]
    classes = column_classes([*some, [""] * width])
    habits = _habits(some, classes, separator)
    problems = _told(rows, lines, head, skipped, reading)
    if not reading.separator and width == 2 and header and text.sheet is None:
        problems += _doubt_about_commas(lines_of(sample)[lines[head.data - 1] - skipped :])
    header_row = 0 if head.names is None else lines[head.names] + 1
    return Layout(data, start, separator, header_row, header, row_names, width, classes, some, habits, problems)


def _separated(text: Text, reading: Reading, skipped: int) -> tuple[Data, Separator]:
    """The text, rewritten line for line if pandas could not split it, and its separator."""
    workbook = text.sheet is not None
    inner = None if reading.separator and not workbook else unwrapped(text.data, workbook)
    data = inner or (text.data if workbook else with_doubled_quotes(text.data))
    start = line_start(data, skipped)
    if skipped and start == len(data):
        raise InputError(f"The file ends before line {skipped + 1:,}. Choose an earlier header row.", "header_row")
    sample = first_lines(data, start)
    if not sample.strip(b' \t\r\n,;"'):
        raise InputError("The file is empty: it has no rows. Check that it was saved in full.", "data")
    _check_width(1 + max(map(sample[: line_end(sample, 0)].count, b",;\t|")))
    separator = "comma" if workbook and not inner else reading.separator or find_separator(sample)
    return with_tabs(data, start) if separator == "aligned" else data, separator


def no_rows(header: Row) -> InputError:
    return InputError(
        f"The file has a header ({excerpt(header)}) but no rows of data under it. "
        "Check that it was saved in full, or choose another header row.",
        "header_row",
    )


def _check_width(cells: int) -> None:
    if cells > MOST_COLUMNS:
        raise InputError(
            f"The file has {cells:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Save it with a row for each observation, or with only the columns that you need.",
            "data",
        )


def _head(rows: list[Row], reading: Reading) -> Head:
    search = HeaderSearch(rows)
    if not search.written:
        raise InputError("The file has no rows of data. Check that it was saved in full.", "data")
    if reading.header_row is None:
        return search.find(reading.keep_rows)
    if reading.header_row == 0:
        found = search.find(True)
        return Head(None, found.data if found.names is None else found.names)
    if not any(rows[0]):
        raise InputError(f"Line {reading.header_row:,} is empty. Choose the line with the column names.", "header_row")
    return search.below(0, reading.keep_rows)


def _fit_header(header: Row, body: list[Row]) -> tuple[Row, bool, int]:
    """The header with a cell for each column, whether the first column holds row names, and the number of columns."""
    width = usual_width(body)
    if not header:
        return [], False, width
    if is_comment(header):
        header = uncommented(header, len(header) > width)
    if len(header) == width + 1 and header[0].endswith(":"):
        header = header[1:]
    regular = [row for row in body if len(row) == width]
    if len(header) < width and not any(any(row[len(header) :]) for row in regular):
        return header, False, width
    # R leaves out the name above its row names, which are all different.
    firsts = {row[0] for row in regular if row[0].isdecimal() or class_of(row[0]) != "number"}
    if len(header) == width - 1 and len(firsts) == len(regular) > max(1, 0.8 * len(body)):
        return ["", *header], True, width
    return header, False, len(header)


def _habits(rows: list[Row], classes: list[Class], separator: Separator) -> Habits:
    columns = list(zip(zip_longest(*rows, fillvalue=""), classes))
    numbers = [cell for cells, found in columns if found == "number" for cell in cells]
    marks = Numbers(_as_cells(numbers)).marks if numbers else Counter()
    decimal: Decimal | None = "," if marks[","] > marks["."] else "." if marks["."] else None
    dated = [cells for cells, found in columns if found == "date"][:50]
    fits = [Dates(_as_cells(list(cells)), ("day_first", "month_first")).orders for cells in dated]
    orders: set[DateOrder] = {fit[0] for fit in fits if len(fit) == 1}
    return Habits(decimal, orders.pop() if len(orders) == 1 else None, separator == "semicolon")


def _as_cells(words: list[str]) -> Cells:
    return Cells([Words.of(np.arange(len(words)), words)])


def _doubt_about_commas(lines: list[str]) -> list[Problem]:
    """`mass, wet` above 7,5 may name one column or two."""
    name, *values = [line for line in lines[:50] if line]
    if ", " not in name or not all("," in value and class_of(value) == "number" for value in values):
        return []
    fix = Fix("Read as one column", {"reading": {"separator": "none"}})
    return [warning(f"{values[0]} was read as two cells, but may be one number with a decimal comma.", fix)]


def _told(rows: list[Row], lines: list[int], head: Head, skipped: int, reading: Reading) -> list[Problem]:
    problems = []
    top = head.data if head.names is None else head.names
    if above := [row for row in rows[:top] if any(row)]:
        start = f'{counted(len(above), "line")} above the table, starting with "{excerpt(above[0])}"'
        problems.append(note(f"Skipped {start}."))
    elif skipped:
        problems.append(note(f"Skipped {counted(skipped, 'line')} above the header."))
    if head.names is None and reading.header_row is None:
        fix = Fix("Use it as the header", {"reading": {"header_row": lines[top] + 1}})
        message = (
            f'The first row ({excerpt(rows[top])}) looks like data, so the columns are called "Column 1" and so on.'
        )
        problems.append(warning(message, fix))
    for line, row in zip(lines[top + 1 : head.data], rows[top + 1 : head.data]):
        if any(row) and not is_ruler(row):
            problems.append(note(f'Skipped line {line + 1}, which holds units or labels: "{excerpt(row)}".', KEEP_ROWS))
    return problems
