"""Works out, from the first lines, where the table starts and what its columns hold."""

from dataclasses import dataclass, replace

from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.spec.reading import Reading, Separator, doubt
from resample_gui.files.reader.cells.classes import (
    Class,
    Row,
    class_of,
    column_classes,
    excerpt,
    is_comment,
    is_prose,
    spaced,
    uncommented,
    usual_width,
)
from resample_gui.files.reader.records import Data, line_start, lines_of, row_end
from resample_gui.files.reader.shape.dialect import SEP_LINE, check_width, first_lines, sample_rows
from resample_gui.files.reader.shape.header import GOOD_ROW
from resample_gui.files.reader.shape.rewriting import CellGrid
from resample_gui.files.reader.shape.top import Top

_SAMPLE_CELLS = 2000
# A header is taken to be one name short if this share of the rows have a cell more.
_MOST_ROWS = 0.8


@dataclass(frozen=True)
class Layout:
    """`start` is where the rows begin in `data`, and `sample` holds some of them.

    `header_lines` count from 0 and run up to the data. `header` may be empty.
    """

    data: Data
    start: int
    separator: Separator
    header_lines: range
    header: Row
    row_names: bool
    width: int
    classes: list[Class]
    sample: list[Row]
    problems: list[Problem]


def find_layout(grid: CellGrid, reading: Reading) -> Layout:
    data, separator = grid.cropped(), grid.separator
    sample = first_lines(data, line_start(data, grid.skipped))
    numbered = sample_rows(sample, separator)
    texts = lines_of(sample)
    if not grid.skipped and SEP_LINE.fullmatch(texts[0]):
        numbered[0] = (0, [])
    if separator == "spaces" and not reading.header_row and 2 * sum("  " in text for text in texts) > len(texts):
        numbered = [(line, [texts[line].strip()] if is_prose(texts[line]) else row) for line, row in numbered]
    lines = [grid.skipped + line for line in (*(line for line, _ in numbered), sample.count(b"\n") + 1)]
    check_width(max(len(row) for _, row in numbered))
    top = Top([row for _, row in numbered], lines, separator, reading)
    start = line_start(data, lines[top.head.data])
    if top.header:
        # This refuses an unclosed quote in the header.
        row_end(data, line_start(data, lines[top.first]), start - 1, separator)
    body = [row for row in top.rows[top.head.data : top.search.span.stop] if any(row)]
    body = [row for row in body if not is_comment(row)] or body
    if not body:
        raise no_rows(top.header)
    header, row_names, width = _fit_header(top.header, body)
    some = [row[:width] for row in spaced(body, _SAMPLE_CELLS)]
    problems = [*grid.doubts, *top.doubts(), *top.notes()]
    if grid.area and any(under := grid.row_under()) and top.search.profile.worth(under) >= GOOD_ROW:
        fix = Fix("Read on to the end", {"reading": {"range": str(replace(grid.area, bottom=None))}})
        problems.append(doubt(f'The rows go on under the range, with "{excerpt(under)}".', fix))
    header_lines = range(lines[top.first], lines[top.head.data])
    return Layout(
        data, start, separator, header_lines, header, row_names, width, column_classes(some, width), some, problems
    )


def no_rows(header: Row) -> InputError:
    return InputError(
        f"The file has a header ({excerpt(header)}) but no rows of data under it. "
        "Check that it was saved in full, or choose another header row.",
        "header_row",
    )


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
    if len(header) == width - 1 and len(firsts) == len(regular) > max(1, _MOST_ROWS * len(body)):
        return ["", *header], True, width
    return header, False, len(header)
