"""Chooses a workbook's sheet and gives its rows."""

import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from resample_gui.core.data.table import suggestion
from resample_gui.core.problems import InputError
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import column_letters
from resample_gui.files.reader.formats.sheet_marks import LEAST_SPARSE_CELLS, Cell, Marks, marks_of, marks_of_ods
from resample_gui.files.reader.formats.sources import SAVE_AS, Source, check_unpacked

MOST_WORKBOOK_BYTES = 300 * 10**6
MOST_CELLS = 100_000_000
# Cells are strays when they are this few, and so many empty rows or columns part them from the rest.
MOST_STRAYS, STRAY_ROWS, STRAY_COLUMNS = 20, 1000, 100
# Even packed, a full sheet has fewer cells than this for each byte of its file.
_MOST_CELLS_A_BYTE = 20
_ROWS_LOOKED_AT = 200
# calamine spends 64 bytes on each empty cell of an .ods sheet, for every sheet, as soon as it opens the file.
MOST_EMPTY_ODS_CELLS, _MOSTLY_EMPTY = 4_000_000, 20


@dataclass(frozen=True)
class Worksheet:
    """`rows` gives rows of one width, from the sheet's first row and from `left` columns in."""

    name: str
    rows: Callable[[], Iterator[Sequence[object]]]
    height: int
    width: int
    left: int
    marks: Marks
    strays: dict[Cell, object]


class Book:
    def __init__(self, file: Any, book: CalamineWorkbook, known_marks: dict[str, Marks]) -> None:
        self._file, self._book, self._known_marks = file, book, known_marks
        sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        self.names = [about.name for about in sheets]
        self.hidden = [about.name for about in sheets if about.visible != SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> Worksheet:
        if name not in self.names:
            raise InputError(f'There is no sheet "{name}". {suggestion(name, self.names, "sheets")}', "sheet")
        checkpoint()
        marks = self._known_marks.get(name) or marks_of(self._file, name)
        if marks.sparse:
            # calamine would fill the whole rectangle between the corners. openpyxl is slower, but does not.
            return _sparse_sheet(name, _filled_cells(_streamed_rows(self._file, name), 0), marks)
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        if not sheet.start or not sheet.height:
            return Worksheet(name, lambda: iter(()), 0, 0, 0, marks, {})
        rows = partial(sheet.iter_rows, preserve_errors=True)
        if sheet.height * sheet.width > max(LEAST_SPARSE_CELLS, _MOST_CELLS_A_BYTE * self._file.seek(0, 2)):
            return _sparse_sheet(name, _filled_cells(rows(), sheet.start[1]), marks)
        return Worksheet(name, rows, sheet.start[0] + sheet.height, sheet.width, sheet.start[1], marks, {})

    def first_table(self) -> Worksheet:
        """The first visible sheet that is more than a cover or a column of notes, or else the fullest."""
        sheets = []
        for name in [name for name in self.names if name not in self.hidden] or self.names:
            sheet = self.sheet(name)
            rows = islice(sheet.rows(), _ROWS_LOOKED_AT)
            if sum(any(not isinstance(cell, str) for cell in row) for row in rows) > 2:
                return sheet
            sheets.append(sheet)
        if not sheets:
            raise CalamineError("it has no sheets")
        return max(sheets, key=lambda sheet: sheet.height * sheet.width)


@contextmanager
def book_of(source: Source) -> Iterator[Book]:
    name, file = source.path.name, source.seekable()
    if (size := file.seek(0, 2)) > MOST_WORKBOOK_BYTES:
        raise InputError(
            f'"{name}" is {size / 1e6:,.0f} MB, and the limit for a workbook is {MOST_WORKBOOK_BYTES / 1e6:g} MB. '
            "Save the sheet as CSV, and open that.",
            "data",
        )
    archive = zipfile.ZipFile(file) if source.start(2) == b"PK" else None
    if archive:
        # A workbook's XML is some four times the size of the same table as text.
        check_unpacked(source.path, sum(part.file_size for part in archive.infolist()) // 4)
    try:
        marks = _checked_ods_marks(archive) if archive and "content.xml" in archive.namelist() else {}
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            yield Book(file, book, marks)
    except PasswordError:
        raise InputError(f'"{name}" has a password. Save a copy without one, and open that.', "data") from None
    except (CalamineError, OSError, ParseError) as error:
        if "Cell limit" in str(error):
            raise _too_many_cells() from None
        raise InputError(
            f'"{name}" is a damaged workbook, or a document that is not one ({error}). {SAVE_AS}', "data"
        ) from None


def _checked_ods_marks(archive: zipfile.ZipFile) -> dict[str, Marks]:
    if "META-INF/manifest.xml" in archive.namelist() and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise PasswordError
    sheets = marks_of_ods(archive)
    for name, marks in sheets.items():
        rows, columns = (last + 1 for last in marks.corner)
        if rows * columns > max(MOST_EMPTY_ODS_CELLS, _MOSTLY_EMPTY * marks.filled):
            raise InputError(
                f'The sheet "{name}" reaches to column {column_letters(columns - 1)} and row {rows}, but only '
                f"{marks.filled:,} cells are filled. Delete the stray cells far from the table, or save it as .xlsx.",
                "data",
            )
    return sheets


def _too_many_cells() -> InputError:
    return InputError(
        f"The sheet spans more than the limit of {MOST_CELLS // 10**6} million cells. "
        "Delete any stray cells far from the table, or save the table as CSV.",
        "sheet",
    )


def _sparse_sheet(name: str, cells: dict[Cell, object], marks: Marks) -> Worksheet:
    height, width = (_end([cell[axis] for cell in cells], gap) for axis, gap in enumerate((STRAY_ROWS, STRAY_COLUMNS)))
    strays = {cell: cells.pop(cell) for cell in list(cells) if cell[0] >= height or cell[1] >= width}
    places = range(min((place for _, place in cells), default=0), max((place + 1 for _, place in cells), default=0))
    height = max((row + 1 for row, _ in cells), default=0)
    if height * len(places) > MOST_CELLS:
        raise _too_many_cells()
    written = {row for row, _ in cells}

    def rows() -> Iterator[Sequence[object]]:
        for row in range(height):
            yield [cells.get((row, place), "") for place in places] if row in written else ()

    return Worksheet(name, rows, height, len(places), places.start, marks, strays)


def _filled_cells(rows: Iterator[Sequence[object]], left: int) -> dict[Cell, object]:
    cells: dict[Cell, object] = {}
    for row, values in enumerate(rows):
        if values.count("") < len(values):
            checkpoint()
            cells.update(((row, place), value) for place, value in enumerate(values, left) if value not in (None, ""))
    return cells


def _streamed_rows(file: Any, name: str) -> Iterator[Sequence[object]]:
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        try:
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[name]
        except (KeyError, TypeError, ValueError) as error:
            raise CalamineError(str(error)) from None
        sheet.reset_dimensions()
        yield from sheet.iter_rows(values_only=True)


def _end(positions: list[int], gap: int) -> int:
    """The first position past the table, which may be followed by a wide gap and a few strays."""
    last = sorted(positions)[-MOST_STRAYS - 1 :]
    return next((before + 1 for before, after in pairwise(last) if after - before > gap), max(last, default=0) + 1)
