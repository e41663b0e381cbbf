"""Settles the header from the user's choices or the best reading, and says what was skipped or is in doubt."""

from collections.abc import Iterator
from itertools import pairwise

from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note
from resample_gui.core.spec.reading import Reading, Separator, doubt
from resample_gui.files.reader.cells.classes import UNIT, Row, excerpt, is_comment, is_ruler, is_setting
from resample_gui.files.reader.names import is_wrapped, joined, names_all
from resample_gui.files.reader.shape.header import (
    CLEAR_LEAD,
    COLUMNS_WEIGHED,
    GOOD_ROW,
    Head,
    HeaderSearch,
    first_table,
)

KEEP_ROWS = Fix("Read as data", {"reading": {"keep_rows": True}})
NO_HEADER = Fix("Read as data", {"reading": {"header_row": 0}})
MARK_IT = "mark the range of the table and its header rows"


class Top:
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
        rival = self.rivals[0].names if self.rivals else self._twin(head.names)
        taken = f"The column names were taken from {self._line(self.first)}"
        top = search.top_of(head.names)
        above = [search.rows[index] for index in search.written if index < top]
        lost = [row for row in above if search.profile.is_wide(row) and not is_setting(row) and not is_comment(row)]
        if rival is not None:
            fix = Fix(f"Use line {self.lines[rival] + 1}", {"reading": {"header_row": self.lines[rival] + 1}})
            yield doubt(f"{taken}, but {self._line(rival)} would do about as well.", fix)
        elif self.rivals:
            yield doubt(f"{taken}, which looks much like the data.", NO_HEADER)
        elif sum(len(row) == search.profile.width and search.profile.worth(row) >= GOOD_ROW for row in lost) > 1:
            yield doubt(f"{taken}, but some lines above it look like data. If they are, {MARK_IT}.")

    def _twin(self, names: int) -> int | None:
        """A skipped row of names as good, which may be the header if spaces part the cells or there are only two."""
        search = self.search
        if self.separator != "spaces" and search.profile.used > 2:
            return None
        skipped = (row for row in range(search.top_of(names), self.head.data) if row in search.written)
        return next(
            (row for row in skipped if row not in self.named and search.quality(row) >= search.quality(names)), None
        )

    def notes(self) -> Iterator[Problem]:
        chosen = self.reading.header_row is not None or self.reading.header_rows is not None
        if self.header and not chosen and self.search.profile.is_written_like_labels(self.header):
            message = (
                f"The column names were taken from {self._line(self.first)}, which is written like the rows under it."
            )
            yield note(f"{message} If the file has no header, read that line as data.", NO_HEADER)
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
