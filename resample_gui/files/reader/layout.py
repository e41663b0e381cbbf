"""Works out, from the first lines, where the table starts and how its cells are written, and says what is in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note
from resample_gui.core.reading import Reading, Separator, doubt
from resample_gui.files.reader.classes import (
    UNIT,
    Class,
    Row,
    class_of,
    column_classes,
    excerpt,
    is_comment,
    is_prose,
    is_ruler,
    is_setting,
    spaced,
    uncommented,
    usual_width,
)
from resample_gui.files.reader.dialect import SEP_LINE, check_width, first_lines, sample_rows
from resample_gui.files.reader.header import CLEAR_LEAD, COLUMNS_WEIGHED, GOOD_ROW, Head, HeaderSearch, first_table
from resample_gui.files.reader.names import is_wrapped, joined, names_all
from resample_gui.files.reader.records import Data, line_start, lines_of, row_end
from resample_gui.files.reader.rewriting import Grid

KEEP_ROWS = Fix("Read as data", {"reading": {"keep_rows": True}})
MARK_IT = "mark the range of the table and its header rows"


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


def find_layout(grid: Grid, reading: Reading) -> Layout:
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
    top = _Top([row for _, row in numbered], lines, separator, reading)
    start = line_start(data, lines[top.head.data])
    if top.header:
        # This refuses an unclosed quote in the header.
        row_end(data, line_start(data, lines[top.first]), start - 1, separator)
    body = [row for row in top.rows[top.head.data : top.search.span.stop] if any(row)]
    body = [row for row in body if not is_comment(row)] or body
    if not body:
        raise no_rows(top.header)
    header, row_names, width = _fit_header(top.header, body)
    some = [row[:width] for row in spaced(body, 2000)]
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


class _Top:
    """The first rows, parted into what stands above the table, its header and its data."""

    def __init__(self, rows: list[Row], lines: list[int], separator: Separator, reading: Reading) -> None:
        self.rows, self.lines, self.separator, self.reading = rows, lines, separator, reading
        narrowed = [row[:COLUMNS_WEIGHED] if any(row[:COLUMNS_WEIGHED]) else row for row in rows]
        if not any(any(row) and not is_ruler(row) for row in narrowed):
            where = f"The range {reading.range}" if reading.range else "The file"
            raise InputError(f"{where} has no rows of data. Check that it was saved in full.", "range")
        if reading.header_row and not any(rows[0]):
            raise InputError(f"Line {reading.header_row:,} is empty. Choose the line with the names.", "header_row")
        self.search, self.passed = HeaderSearch(narrowed, range(len(rows))), None
        found, passed = first_table(narrowed)
        fixed = reading.header_row or (reading.range and (reading.header_rows is not None or passed is not None))
        if not fixed or (found.span.start == 0 and reading.ends_at_a_gap):
            self.search, self.passed = found, passed
        self.rivals: list[Head] = []
        self.head, self.first, self.named = self._chosen() or self._found()
        self.header = joined([rows[index] for index in self.named])
        # A row of units may hold the only name of the first column.
        if self.header[:1] == [""] and (last := rows[self.head.data - 1])[:1] and not UNIT.fullmatch(last[0]):
            self.header[0] = "" if is_ruler(last) else last[0]

    def _chosen(self) -> tuple[Head, int, list[int]] | None:
        """The head, its first row and the rows that give the names, if the user has said where they are."""
        reading, search = self.reading, self.search
        count = 0 if reading.header_row == 0 else reading.header_rows
        if count is None:
            return (Head(0, search.data_under(0, reading.keep_rows)), 0, [0]) if reading.header_row else None
        first = search.written[0]
        if not reading.range and not reading.header_row:
            best = search.ranked(True)[0]
            first = best.data if best.names is None else search.top_of(best.names) if count > 1 else best.names
        end = min(first + count, len(self.rows))
        return Head(first if count else None, end), first, list(range(first, end))

    def _found(self) -> tuple[Head, int, list[int]]:
        head, *others = self.search.ranked(self.reading.keep_rows)
        self.rivals = [other for other in others if other.data != head.data and other.score > head.score - CLEAR_LEAD]
        if head.names is None:
            return head, head.data, []
        span = range(self.search.top_of(head.names), head.data)
        named = [i for i in span if i in self.search.written and not self.search.profile.is_units(self.rows[i])]
        if self.separator == "spaces":
            # Spaces leave no blank cell, so only rows of one length line up.
            named = [index for index in named if len(self.rows[index]) == len(self.rows[head.names])]
        header = [self.rows[index] for index in named]
        alone = [i for i in named if i >= head.names and names_all(self.rows[i], header)]
        wrapped = any(is_wrapped(*pair) for pair in pairwise(header))
        named = alone[:1] if alone and not wrapped else sorted({head.names, *named})
        return head, min(named), named

    def _line(self, index: int) -> str:
        return f'line {self.lines[index] + 1} ("{excerpt(self.rows[index], 40)}")'

    def doubts(self) -> Iterator[Problem]:
        head, search, reading = self.head, self.search, self.reading
        if self.passed is not None:
            yield doubt(f"Skipped what may be another table, from {self._line(self.passed)}. To read it, {MARK_IT}.")
        if reading.header_row is not None or reading.header_rows is not None:
            return
        if head.names is None:
            yield doubt(
                f"The first row ({excerpt(self.rows[head.data])}) looks like data, so the columns are called "
                '"Column 1" and so on.',
                Fix("Use it as the header", {"reading": {"header_row": self.lines[head.data] + 1}}),
            )
            return
        # A title or a setting passes for a header where spaces part the cells, or there are only two.
        unclear = self.separator == "spaces" or search.profile.used <= 2
        others = [index for index in range(search.top_of(head.names), head.data) if index not in self.named]
        twins = [
            i for i in others if unclear and i in search.written and search.quality(i) >= search.quality(head.names)
        ]
        rival = self.rivals[0].names if self.rivals else next(iter(twins), None)
        taken = f"The column names were taken from {self._line(self.first)}"
        above = [search.rows[index] for index in search.written if index < search.top_of(head.names)]
        lost = [row for row in above if search.profile.is_wide(row) and not is_setting(row) and not is_comment(row)]
        if rival is not None:
            fix = Fix(f"Use line {self.lines[rival] + 1}", {"reading": {"header_row": self.lines[rival] + 1}})
            yield doubt(f"{taken}, but {self._line(rival)} would do about as well.", fix)
        elif self.rivals:
            yield doubt(
                f"{taken}, which looks much like the data.", Fix("Read as data", {"reading": {"header_row": 0}})
            )
        elif sum(len(row) == search.profile.width and search.profile.worth(row) >= GOOD_ROW for row in lost) > 1:
            yield doubt(f"{taken}, but some lines above it look like data. If they are, {MARK_IT}.")

    def notes(self) -> Iterator[Problem]:
        if above := [row for row in self.rows[: self.first] if any(row)]:
            yield note(f'Skipped {counted(len(above), "line")} above the table, starting with "{excerpt(above[0])}".')
        if self.reading.range:
            yield note(f"Read only the range {self.reading.area}.")
        elif self.lines[0]:
            yield note(f"Skipped {counted(self.lines[0], 'line')} above the header.")
        if len(self.named) > 1 and self.reading.header_rows is None:
            numbers = [self.lines[index] + 1 for index in self.named]
            fix = Fix(f"Use only line {numbers[0]}", {"reading": {"header_row": numbers[0]}})
            yield note(f"Joined lines {listed(map(str, numbers))} into the column names.", fix)
        for index in range(self.first, self.head.data):
            if index not in self.named and any(row := self.rows[index]) and not is_ruler(row):
                line = self.lines[index] + 1
                yield note(f'Skipped line {line}, which holds units or labels: "{excerpt(row)}".', KEEP_ROWS)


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
