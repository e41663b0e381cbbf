"""Reads the rows under the header into columns."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from resample_gui.core.arrays import Mask
from resample_gui.core.problems import Problem, counted, exclusion, note, quoted
from resample_gui.core.running.runner import on_threads
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading, doubt
from resample_gui.files.reader.cells.classes import Row, excerpt, is_ruler
from resample_gui.files.reader.cells.numbers import Numbers
from resample_gui.files.reader.cells.words import Cells, Words
from resample_gui.files.reader.contents import Contents, RawColumn
from resample_gui.files.reader.footer import FooterSearch
from resample_gui.files.reader.names import distinct_names
from resample_gui.files.reader.records import line_start, lines_of, row_end, split_rows, table_end
from resample_gui.files.reader.rows.blocks import WIDE, Block, BlockParser, blanks
from resample_gui.files.reader.rows.habits import habits_of
from resample_gui.files.reader.rows.repairs import Repair, told_repairs
from resample_gui.files.reader.shape.layout import Layout, no_rows
from resample_gui.files.reader.shape.top import KEEP_ROWS, MARK_IT

BLOCK_BYTES = 4 << 20
BLOCK_BYTES_A_COLUMN = 4000
TAIL_BYTES = 16 << 10
_COLUMNS_COMPARED = 20
_LINE_START = 25 * WIDE


class Body:
    """The rows of one file, as parsed blocks."""

    def __init__(self, layout: Layout, reading: Reading, progress: Callable[[float], None]) -> None:
        self.layout, self.reading, self.progress = layout, reading, progress
        self.habits = habits_of(layout)
        self.parser = BlockParser(layout, reading, self.habits)
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []
        # The columns that were kept, and where the table ends in the layout's data, once it has been read.
        self.places: list[int] = []
        self.end = table_end(layout.data, layout.start)

    def read(self) -> Contents:
        others = []
        if other := self._read_blocks():
            # The first table may have totals and notes of its own, so its last rows are read again.
            start, repair = other
            self.end = start + line_start(self.layout.data[start : self.blocks[-1].end], repair.line)
            others, self.problems = [(start, [repair])], []
            del self.blocks[-2:]
            self._read_blocks()
        repairs = told_repairs(self.layout, [*((block.start, block.repairs) for block in self.blocks), *others])
        self.blocks = [block for block in self.blocks if block.rows]
        if not self.blocks:
            raise no_rows(self.layout.header)
        self.end, columns = self.blocks[-1].end, self._columns()
        return Contents(columns, [*self.layout.problems, *repairs, *self.problems], self.habits)

    def _read_blocks(self) -> tuple[int, Repair] | None:
        """Goes on from the last block. Where another table starts, it stops and says where."""
        for block in self._parsed(self.blocks[-1].end if self.blocks else self.layout.start):
            checkpoint()
            self.blocks.append(block)
            self.progress(block.end / len(self.layout.data))
            if block.repairs and block.repairs[-1].what == "table":
                return block.start, block.repairs[-1]
        return None

    def _parsed(self, start: int) -> Iterator[Block]:
        *spans, (start, end) = self._spans(start)
        yield from on_threads(lambda span: self.parser.parse(*span), spans)
        if (end := self._without_footer(start, end)) > start:
            yield self.parser.parse(start, end)

    def _spans(self, start: int) -> list[tuple[int, int]]:
        """Runs of whole rows. The last is searched for a footer."""
        data, width, spans = self.layout.data, self.layout.width, []
        # pandas spends time on each column of each block, so a wide file gets longer blocks, and no short one.
        size = max(BLOCK_BYTES, BLOCK_BYTES_A_COLUMN * width)
        tail = self.end - max(TAIL_BYTES, 50 * width)
        while start < self.end:
            checkpoint()
            near = min(start + size, tail) if start < tail - TAIL_BYTES else self.end - 1
            if width > WIDE and start + size >= tail:
                near = self.end - 1
            spans.append((start, start := row_end(data, start, near, self.layout.separator)))
        return spans or [(start, start)]

    def _without_footer(self, start: int, end: int) -> int:
        """Where the table ends in the last span."""
        layout = self.layout
        lines = lines_of(layout.data[start:end])
        # The first cells of a wide row show well enough whether it is data.
        starts = [line if '"' in line[_LINE_START:] else line[:_LINE_START] for line in lines]
        numbered = [(line, row[:WIDE]) for line, row in split_rows(starts, layout.separator)]
        rows = [row for _, row in numbered]
        cut = len(rows)
        if not self.reading.keep_rows:
            is_level, adds_up = partial(self._is_level, rows), partial(self._adds_up, rows)
            cut = FooterSearch(rows, layout.classes[:WIDE], is_level, adds_up).find()
        while cut and not any(rows[cut - 1]):
            cut -= 1
        if layout.width == 1:
            cut += next((at for at, (line, _) in enumerate(numbered[cut:]) if lines[line] != '""'), len(rows) - cut)
        if cut == len(rows):
            return end
        if footer := [f'"{excerpt(row, 40)}"' for row in rows[cut:] if any(row) and not is_ruler(row)]:
            shown = "; ".join(footer[:4]) + ("; …" if len(footer) > 4 else "")
            message = f"Skipped {counted(len(footer), 'row')} of totals or notes under the table: {shown}."
            self.problems.append(exclusion(message, KEEP_ROWS))
        return start + line_start(layout.data[start:end], numbered[cut][0])

    def _is_level(self, tail: list[Row], place: int, label: str) -> bool:
        above = (block.pieces.get(place) for block in self.blocks)
        return sum(row[place : place + 1] == [label] for row in tail) > 1 or any(
            isinstance(piece, Words) and piece.holds(label) for piece in above
        )

    def _adds_up(self, tail: list[Row], index: int) -> bool:
        """Whether the row's numbers are the sums or means of those above, as far as they were rounded."""
        verdicts = []
        for place in [place for place, found in enumerate(self.layout.classes) if found == "number"][:8]:
            words = [row[place] if place < len(row) else "" for row in tail[: index + 1]]
            pieces = [block.pieces[place] for block in self.blocks if block.rows]
            cells = Cells([*pieces, Words.one_each(words)])
            numbers = Numbers(cells)
            numbers.settle(self.reading.decimal or self.habits.decimal or ".")
            values = cells.spread(numbers.values)
            last, above = values[-1], values[:-1][np.isfinite(values[:-1])]
            if np.isfinite(last) and len(above) > 1:
                decimals = len(words[-1].replace(",", ".").partition(".")[2])
                with np.errstate(over="ignore", invalid="ignore"):
                    gaps = np.abs(last - np.array([above.sum(), above.mean()]))
                verdicts.append(gaps.min() <= 0.51 * 10.0**-decimals + 1e-9 * abs(last))
        return 2 * sum(verdicts) > len(verdicts)

    def _cells(self, place: int) -> Cells:
        pieces = [block.pieces[place] for block in self.blocks]
        if len(pieces) > 1 and not any(isinstance(piece, Words) for piece in pieces):
            return Cells([np.concatenate(pieces)])  # type: ignore[arg-type]
        return Cells(pieces)

    def _as_written(self, place: int, cells: Cells) -> Cells:
        pieces = []
        for block, piece in zip(self.blocks, cells.pieces):
            checkpoint()
            pieces.append(piece if isinstance(piece, Words) else self.parser.words(block, [place])[place])
        return Cells(pieces)

    def _blanks(self, place: int) -> Mask:
        return np.concatenate([blanks(block.pieces[place]) for block in self.blocks])

    def _counts_rows(self) -> bool:
        """Whether the first column is 1, 2, 3… or 0, 1, 2…, as R and pandas write it."""
        cells = self._cells(0)
        if self.layout.classes[0] != "number":
            return False
        values = cells.spread(Numbers(cells).values)
        return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    def _side_by_side(self, empty: set[int]) -> Iterator[Problem]:
        """An empty column parts two tables if the same names come after it, or the two sides end in different rows."""
        header, width = self.layout.header, self.layout.width
        gaps = [place for place in sorted(empty) if place > 0 and place - 1 not in empty]
        sides = [
            [place for place in range(start, end) if place not in empty][:_COLUMNS_COMPARED]
            for start, end in pairwise([0, *gaps[:_COLUMNS_COMPARED], width])
        ]
        for left, right in pairwise(side for side in sides if side and not self.reading.range):
            names = [{header[place] for place in side if place < len(header)} - {""} for side in (left, right)]
            ends = [
                max(np.flatnonzero(~self._blanks(place)).max(initial=0) for place in side) for side in (left, right)
            ]
            if names[0] & names[1] or ends[0] != ends[1]:
                which = (
                    f", from {quoted(header[right[0] : right[0] + 1])}," if any(header[right[0] : right[0] + 1]) else ""
                )
                yield doubt(
                    f"The cells to the right of an empty column{which} may be another table, but were read as part of "
                    f"this one. To read one alone, {MARK_IT}."
                )
                return

    def _places(self) -> list[int]:
        """The columns to keep. One with a name is kept even if empty, since a saved analysis may ask for it."""
        header = self.layout.header
        unnamed = [place for place in range(self.layout.width) if place >= len(header) or not header[place]]
        dropped = {place for place in unnamed if self._blanks(place).all()}
        if dropped:
            self.problems += self._side_by_side(dropped)
            self.problems.append(note(f"Skipped {counted(len(dropped), 'empty column')} with no name."))
        if header and 0 in unnamed and self.layout.width - len(dropped) > 1 and self._counts_rows():
            self.problems.append(note("Skipped the first column, which has no name and only numbers the rows."))
            dropped.add(0)
        return [place for place in range(self.layout.width) if place not in dropped]

    def _columns(self) -> list[RawColumn]:
        self.places = places = self._places()
        header = self.layout.header
        if not places:
            raise no_rows(header)
        names, renamed = distinct_names(["Row name", *header[1:]] if self.layout.row_names else header, places)
        if self.layout.row_names and 0 in places:
            renamed.append(note('The header is one name short, so the first column was read as "Row name".'))
        self.problems += renamed
        columns, parser = [], self.parser
        for place, name in zip(places, names):
            checkpoint()
            columns.append(column := RawColumn(name, cells := self._cells(place)))
            column.markers = parser.markers.get(place, column.markers)
            if len(cells.texts) < len(cells.pieces):
                column.decimal_commas = parser.decimal == ","
                # Only such a column keeps the file's text in memory.
                column.as_written = partial(self._as_written, place, cells) if cells.texts else None
            # Letting go of each column's pieces keeps one copy of the table in memory.
            for block in self.blocks:
                del block.pieces[place]
        return columns
