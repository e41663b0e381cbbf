"""Reads the rows under the header into a table."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import Fix, Problem, counted, note
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.blocks import Block, BlockParser
from resample_gui.files.reader.classes import Row, excerpt, is_ruler
from resample_gui.files.reader.columns import ColumnReader, shared_notes
from resample_gui.files.reader.footer import FooterSearch, is_total_label
from resample_gui.files.reader.header import distinct_names
from resample_gui.files.reader.layout import KEEP_ROWS, Layout, no_rows
from resample_gui.files.reader.numbers import Numbers
from resample_gui.files.reader.records import line_start, lines_of, row_end, split_rows, table_end
from resample_gui.files.reader.repairs import told_repairs
from resample_gui.files.reader.words import Cells, Words, are_whole

BLOCK_BYTES = 4 << 20
TAIL_BYTES = 16 << 10
THREADS = min(4, os.cpu_count() or 1)


class Body:
    """The rows of one file, as parsed blocks."""

    def __init__(self, layout: Layout, reading: Reading, progress: Callable[[float], None]) -> None:
        self.layout, self.reading, self.progress = layout, reading, progress
        self.parser = BlockParser(layout, reading)
        self.blocks: list[Block] = []
        self.problems: list[Problem] = []

    def read(self) -> Table:
        for block in self._parsed():
            checkpoint()
            self.blocks.append(block)
            self.progress(0.8 * block.end / len(self.layout.data))
            if block.repairs and block.repairs[-1].what == "table":
                break
        repairs = told_repairs(self.layout, [(block.start, block.repairs) for block in self.blocks])
        self.blocks = [block for block in self.blocks if block.rows]
        if not self.blocks:
            raise no_rows(self.layout.header)
        columns = self._columns()
        return Table(tuple(columns), (*self.layout.problems, *repairs, *self.problems))

    def _parsed(self) -> Iterator[Block]:
        *spans, (start, end) = self._spans()
        with ThreadPoolExecutor(THREADS) as pool:
            # Only a few blocks are ever waiting, so a stop takes effect at once.
            waiting = deque(pool.submit(self.parser.parse, *span) for span in spans[: 2 * THREADS])
            for span in spans[2 * THREADS :]:
                yield waiting.popleft().result()
                waiting.append(pool.submit(self.parser.parse, *span))
            while waiting:
                yield waiting.popleft().result()
        if (end := self._without_footer(start, end)) > start:
            yield self.parser.parse(start, end)

    def _spans(self) -> list[tuple[int, int]]:
        """Runs of whole rows. The last is short, and is searched for a footer."""
        data, start, spans = self.layout.data, self.layout.start, []
        end = table_end(data, start)
        # pandas spends time on each column of each block, so a wide file gets longer blocks.
        size, tail = max(BLOCK_BYTES, 4000 * self.layout.width), end - max(TAIL_BYTES, 50 * self.layout.width)
        while start < end:
            checkpoint()
            near = min(start + size, tail) if start < tail - TAIL_BYTES else end - 1
            spans.append((start, start := row_end(data, start, near, self.layout.separator)))
        return spans

    def _without_footer(self, start: int, end: int) -> int:
        """Where the table ends in the last span."""
        layout = self.layout
        lines = lines_of(layout.data[start:end])
        numbered = list(split_rows(lines, layout.separator))
        rows = [row for _, row in numbered]
        cut = len(rows)
        if not self.reading.keep_rows:
            cut = FooterSearch(rows, layout.classes, partial(self._is_level, rows), partial(self._adds_up, rows)).find()
        while cut and not any(rows[cut - 1]):
            cut -= 1
        if layout.width == 1:
            cut += next((at for at, (line, _) in enumerate(numbered[cut:]) if lines[line] != '""'), len(rows) - cut)
        if cut == len(rows):
            return end
        if footer := [f'"{excerpt(row, 40)}"' for row in rows[cut:] if any(row) and not is_ruler(row)]:
            shown = "; ".join(footer[:4]) + "; …" * (len(footer) > 4)
            message = f"Skipped {counted(len(footer), 'row')} of totals or notes under the table: {shown}."
            self.problems.append(note(message, KEEP_ROWS))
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
            cells = Cells([*pieces, Words.of(np.arange(len(words)), words)])
            numbers = Numbers(cells)
            numbers.settle(self.reading.decimal or self.layout.habits.decimal or ".")
            values = cells.spread(numbers.values)
            last, above = values[-1], values[:-1][np.isfinite(values[:-1])]
            if np.isfinite(last) and len(above) > 1:
                decimals = len(words[-1].replace(",", ".").partition(".")[2])
                with np.errstate(over="ignore", invalid="ignore"):
                    gaps = np.abs(last - np.array([above.sum(), above.mean()]))
                verdicts.append(gaps.min() <= 0.51 * 10.0**-decimals + 1e-9 * abs(last))
        return 2 * sum(verdicts) > len(verdicts)

    def _cells(self, place: int, as_words: bool = False) -> Cells:
        pieces = [block.pieces[place] for block in self.blocks]
        if as_words:
            for index, block in enumerate(self.blocks):
                checkpoint()
                if not isinstance(pieces[index], Words):
                    pieces[index] = self.parser.words(block, [place])[place]
        return Cells(pieces)

    def _is_empty(self, place: int) -> bool:
        pieces = (block.pieces[place] for block in self.blocks)
        return all(not one.packed.strip(b"\0 \t") if isinstance(one, Words) else np.isnan(one).all() for one in pieces)

    def _counts_rows(self) -> bool:
        """Whether the first column is 1, 2, 3… or 0, 1, 2…, as R and pandas write it."""
        cells = self._cells(0)
        if self.layout.classes[0] != "number":
            return False
        values = cells.spread(Numbers(cells).values)
        return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    def _places(self) -> list[int]:
        """The columns to keep. One with a name is kept even if empty, since a saved analysis may ask for it."""
        header = self.layout.header
        unnamed = [place for place in range(self.layout.width) if place >= len(header) or not header[place]]
        dropped = {place for place in unnamed if self._is_empty(place)}
        if dropped:
            self.problems.append(note(f"Skipped {counted(len(dropped), 'empty column')} with no name."))
        if header and 0 in unnamed and self.layout.width - len(dropped) > 1 and self._counts_rows():
            self.problems.append(note("Skipped the first column, which has no name and only numbers the rows."))
            dropped.add(0)
        return [place for place in range(self.layout.width) if place not in dropped]

    def _columns(self) -> list[Column]:
        places, header = self._places(), self.layout.header
        if not places:
            raise no_rows(header)
        names, renamed = distinct_names(["Row name", *header[1:]] if self.layout.row_names else header, places)
        if self.layout.row_names and 0 in places:
            renamed.append(note('The header is one name short, so the first column was read as "Row name".'))
        columns, readers = [], []
        for place, name in zip(places, names):
            checkpoint()
            again = partial(self._cells, place, as_words=True)
            reader = ColumnReader(name, self._cells(place), again, self.reading, self.layout.habits)
            columns.append(column := reader.read())
            if column.kind != "category":
                reader.markers |= self.parser.markers.get(place, set())
            if (
                self.parser.decimal == ","
                and column.kind == "number"
                and reader.cells.parsed
                and not are_whole(column.values)
            ):
                reader.spellings.insert(0, "decimal commas")
            # Letting go of each column's pieces keeps one copy of the table in memory.
            reader.cells = Cells([])
            for block in self.blocks:
                del block.pieces[place]
            readers.append(reader)
            self.progress(0.8 + 0.2 * len(columns) / len(places))
        told = [problem for reader in readers for problem in reader.problems]
        self.problems += [*renamed, *shared_notes(readers), *told, *_inner_totals(columns, self.reading)]
        return columns


def _inner_totals(columns: list[Column], reading: Reading) -> list[Problem]:
    """Rows amid the table that are labelled as totals stay, since the label may be a level, but are pointed out."""
    problems = []
    for column in columns[:3]:
        if len(column.levels) > 1000 or reading.keep_rows:
            continue
        for level in filter(is_total_label, column.levels):
            condition = f'"{column.name}" != "{level}"'
            if condition not in reading.filter and not level.lower().startswith("m"):
                fix = Fix("Leave them out", {"reading": {"filter": [*reading.filter, condition]}})
                message = (
                    f'Rows in which "{column.name}" is "{level}" were kept as data. They may be sums of other rows.'
                )
                problems.append(note(message, fix))
    return problems
