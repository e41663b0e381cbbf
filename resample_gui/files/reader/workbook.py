"""Writes one sheet of a workbook as comma-separated text, so that one layout step serves both."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from resample_gui.core.data.table import suggestion
from resample_gui.core.problems import InputError, note, quoted
from resample_gui.core.running.stopping import checkpoint
from resample_gui.files.reader.text import SAVE_AS, Text, opened

MOST_WORKBOOK_BYTES = 300 * 10**6
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def is_workbook(path: Path) -> bool:
    """Goes by the content, since exports named .xls are often text."""
    with opened(path) as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def _book(path: Path) -> Iterator[CalamineWorkbook]:
    if (size := path.stat().st_size) > MOST_WORKBOOK_BYTES:
        raise InputError(
            f'"{path.name}" is {size / 1e6:,.0f} MB, and the limit for a workbook is {MOST_WORKBOOK_BYTES / 1e6:g} MB. '
            "Save the sheet as CSV, and open that.",
            "data",
        )
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError:
        raise InputError(f'"{path.name}" has a password. Save a copy without one, and open that.', "data") from None
    except (CalamineError, OSError) as error:
        if "Cell limit" in str(error):
            raise InputError(
                f'A sheet of "{path.name}" spans more than the limit of 100 million cells. '
                "Delete any stray cells far from the table, or save the table as CSV.",
                "sheet",
            ) from None
        raise InputError(
            f'"{path.name}" is a damaged workbook, or an archive or document that is not one ({error}). {SAVE_AS}',
            "data",
        ) from None


def sheet_names(path: Path) -> tuple[str, ...]:
    with _book(path) as book:
        return tuple(book.sheet_names)


def read_sheet(path: Path, name: str | None, most_rows: int | None = None) -> Text:
    with _book(path) as book:
        names = book.sheet_names
        if name is not None and name not in names:
            raise InputError(f'There is no sheet "{name}". {suggestion(name, names, "sheets")}', "sheet")
        sheet = _first_table(book) if name is None else book.get_sheet_by_name(name, load_merged_cells=False)
    others = [other for other in names if other != sheet.name] if name is None else []
    told = [note(f'Read the sheet "{sheet.name}". The workbook also has {quoted(others)}.')] if others else []
    data = bytearray()
    rows: Iterator[Sequence[object]] = islice(sheet.iter_rows(preserve_errors=True), most_rows if sheet.height else 0)
    while batch := list(islice(rows, 1 + 20_000 // max(sheet.width, 1))):
        checkpoint()
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(_spelt, row) for row in batch)
        data += text.getvalue().encode()
    return Text(data, most_rows is None or sheet.total_height < most_rows, None, sheet.name, tuple(told))


def _first_table(book: CalamineWorkbook) -> CalamineSheet:
    """The first sheet that is more than a cover or a column of notes, or else the fullest."""
    sheets = []
    for about in sorted(book.sheets_metadata, key=lambda about: about.visible != SheetVisibleEnum.Visible):
        checkpoint()
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        rows = islice(sheet.iter_rows(), 200) if sheet.height else ()
        if sum(any(not isinstance(cell, str) for cell in row) for row in rows) > 2:
            return sheet
        sheets.append(sheet)
    if not sheets:
        raise CalamineError("it has no sheets")
    return max(sheets, key=lambda sheet: sheet.height * sheet.width)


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
        seconds = round(cell.total_seconds())
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return cell.value if isinstance(cell, CellError) else str(cell)
