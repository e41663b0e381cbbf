"""Writes one sheet of a workbook as comma-separated text, so that one layout step serves both."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice

from python_calamine import CellError

from resample_gui.core.problems import Fix, Problem, counted, exclusion, listed, note, quoted, warning
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Area, Reading, column_letters
from resample_gui.files.reader.cells.classes import Row
from resample_gui.files.reader.formats.sheet_marks import Cell
from resample_gui.files.reader.formats.sheets import Book, Worksheet
from resample_gui.files.reader.formats.text import DecodedText

_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_CELLS_A_STEP = 20_000


def read_sheet(book: Book, reading: Reading, most_rows: int | None = None) -> DecodedText:
    sheet = book.first_table() if reading.sheet is None else book.sheet(reading.sheet)
    data, rows = bytearray(), islice(_rows(sheet, reading.skip_hidden_rows), most_rows)
    while batch := list(islice(rows, 1 + _CELLS_A_STEP // max(sheet.width, 1))):
        checkpoint()
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(batch)
        data += text.getvalue().encode()
    problems = [*_about_sheets(book, sheet, reading), *_about_marks(sheet, reading)]
    return DecodedText(
        data, most_rows is None or sheet.height <= most_rows, None, sheet.name, tuple(problems), sheet.left
    )


def _labels(sheet: Worksheet) -> list[Area]:
    """The merged cells that stand beside several rows. One across the whole sheet is a title or a note."""
    return [
        area
        for area in sorted(sheet.marks.merged, key=lambda area: (area.top, area.left))
        if (area.bottom or 0) - area.top > 1
        and 0 <= area.left - sheet.left < sheet.width
        and (area.right - area.left == 1 or 2 * (area.right - area.left) <= sheet.width)
    ]


def _rows(sheet: Worksheet, skip_hidden: bool) -> Iterator[Row]:
    hidden = set(sheet.marks.hidden if skip_hidden else ())
    starting: dict[int, list[Area]] = {}
    for area in _labels(sheet):
        starting.setdefault(area.top, []).append(area)
    uncalculated: dict[int, list[int]] = {}
    for index, place in sheet.marks.uncalculated:
        if 0 <= place - sheet.left < sheet.width:
            uncalculated.setdefault(index, []).append(place - sheet.left)
    running: list[tuple[Area, str]] = []
    for index, cells in enumerate(sheet.rows()):
        if not cells:
            yield []
            continue
        row = list(map(_spelt, cells))
        for place in uncalculated.get(index, ()):
            row[place] = ""
        running = [(area, label) for area, label in running if index < (area.bottom or 0)]
        for area, label in running if any(row) else ():
            row[area.left - sheet.left] = label
        running += [(area, row[area.left - sheet.left]) for area in starting.get(index, ())]
        yield [] if index in hidden else row


def _spelt(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number from being taken for thousands.
        return text + "0" if text[-4:-3] == "." and _THREE_DECIMALS.fullmatch(text) else text
    if isinstance(cell, str):
        # One line to a row keeps line numbers the same as the sheet's row numbers.
        return " ".join(cell.replace("\0", "").splitlines())
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        seconds, milliseconds = divmod(round(abs(cell.total_seconds()) * 1000), 1000)
        clock = f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}".removesuffix(".000")
        return f"-{clock}" if cell < timedelta(0) else clock
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell.value if isinstance(cell, CellError) else str(cell)


def _named(cell: Cell) -> str:
    return f"{column_letters(cell[1])}{cell[0] + 1}"


def _about_sheets(book: Book, sheet: Worksheet, reading: Reading) -> Iterator[Problem]:
    others = [f'"{name}" (hidden)' if name in book.hidden else f'"{name}"' for name in book.names if name != sheet.name]
    if others and reading.sheet is None:
        yield note(f'Read the sheet "{sheet.name}". The workbook also has {listed(others)}.')


def _about_marks(sheet: Worksheet, reading: Reading) -> Iterator[Problem]:
    area = reading.area or Area(0, 0, None, sheet.left + sheet.width + 1)
    rows, places = range(area.top, area.bottom or sheet.height + 1), range(area.left, area.right)
    if labels := [str(merged) for merged in _labels(sheet) if merged.top in rows and merged.left in places]:
        yield note(f"The merged cells {listed(labels, 3)} were read into each row that they span.")
    if hidden := [str(row + 1) for row in sheet.marks.hidden if row in rows and row < sheet.height]:
        which = f"{counted(len(hidden), 'hidden row')} of the sheet ({listed(hidden)})"
        if reading.skip_hidden_rows:
            yield exclusion(f"Left out {which}.")
        else:
            fix = Fix("Leave out hidden rows", {"reading": {"skip_hidden_rows": True}})
            yield warning(f"Read {which} along with the rest.", fix)
    if cells := [_named(cell) for cell in sheet.marks.uncalculated if cell[0] in rows and cell[1] in places]:
        yield warning(
            f"The workbook has no saved value for {counted(len(cells), 'formula')} ({listed(cells, 3)}), which became "
            "missing. Open it in Excel or LibreOffice and save it, so that the values are worked out."
        )
    if sheet.strays and not reading.range:
        yield note(
            f"Left out {counted(len(sheet.strays), 'stray cell')} far from the table "
            f"({listed(map(_named, sheet.strays), 3)}), holding {quoted(map(_spelt, sheet.strays.values()), 3)}."
        )
