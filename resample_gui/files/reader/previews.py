"""A quick look at the start of a file: its cells, the settings that were found, and the rows that result."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Area, Doubt, Reading
from resample_gui.files.reader.cells.classes import Row
from resample_gui.files.reader.formats.sheets import book_of
from resample_gui.files.reader.formats.sources import Format, opened
from resample_gui.files.reader.formats.statistical import read_stated
from resample_gui.files.reader.formats.text import HEAD_BYTES, DecodedText, read_text, spellings
from resample_gui.files.reader.formats.workbook import read_sheet
from resample_gui.files.reader.kinds.loaded import Loaded
from resample_gui.files.reader.records import line_number, line_start, open_quote
from resample_gui.files.reader.rows.body import Body
from resample_gui.files.reader.shape.dialect import sample_rows
from resample_gui.files.reader.shape.layout import find_layout
from resample_gui.files.reader.shape.rewriting import grid_of

PREVIEW_LINES = 2000
LAYOUT_FIELDS = ("separator", "decimal", "header_row", "header_rows", "range", "encoding", "sheet")


@dataclass
class FilePreview:
    """Either `table` or `error` is set. The rest is filled in as far as the reading got."""

    format: Format = "text"
    sheets: tuple[str, ...] = ()
    # The settings in force, chosen or found.
    detected: Reading = field(default_factory=Reading)
    # The file's first words that are not ASCII, under each encoding that can read them.
    spellings: Mapping[str, str] = field(default_factory=dict)
    # Each row of the file with its line, counting from 0. Its first cell is in the column `left`.
    cells: list[tuple[int, Row]] = field(default_factory=list)
    left: int = 0
    # Where the table was found, with its header, and the lines of that header.
    area: Area | None = None
    header_lines: range = range(0)
    table: Table | None = None
    error: InputError | None = None
    whole: bool = True


def preview(path: str | os.PathLike[str], reading: Reading | None = None) -> FilePreview:
    """Reads only the first lines, leaves the filter out, and never raises an InputError."""
    seen = FilePreview()
    try:
        _look(seen, Path(path), reading or Reading())
    except InputError as error:
        seen.error = error
    return seen


def _look(seen: FilePreview, path: Path, reading: Reading) -> None:
    lines = PREVIEW_LINES + max(reading.header_row or 0, reading.area.top if reading.area else 0)
    with opened(path) as source:
        seen.format = source.format
        if source.format == "workbook":
            with book_of(source) as book:
                seen.sheets = tuple(book.names)
            about_sheet = reading.sheet, reading.range, reading.skip_hidden_rows
            text = _sheet_start(path, path.stat().st_mtime_ns, *about_sheet, lines)
        elif source.format == "text":
            seen.spellings = spellings(source.start(HEAD_BYTES))
            text = read_text(source, reading.encoding, only_start=True)
        else:
            seen.table = Loaded.of(read_stated(source, reading, PREVIEW_LINES), reading).unfiltered
            seen.whole = seen.table.rows < PREVIEW_LINES
            return
    data = text.data[: line_start(text.data, lines)]
    seen.whole = text.whole and len(data) == len(text.data)
    _look_at_text(seen, replace(text, data=data), reading)


def _look_at_text(seen: FilePreview, text: DecodedText, reading: Reading) -> None:
    seen.detected = Reading(encoding=text.encoding, sheet=text.sheet)
    try:
        grid = grid_of(text, reading)
    except InputError:
        # The cells are shown all the same, so that the user can mark them again.
        whole = grid_of(text, reading.model_copy(update={"range": None, "header_row": None, "separator": None}))
        seen.cells, seen.left = sample_rows(bytes(whole.data), whole.separator), whole.left
        raise
    seen.cells, seen.left = sample_rows(bytes(grid.data), grid.separator), grid.left
    seen.detected = seen.detected.model_copy(update={"separator": grid.separator})
    # The cut may have fallen inside a quoted cell.
    if not seen.whole and (quote := open_quote(grid.data, 0, len(grid.data), grid.separator)):
        grid = replace(grid, data=grid.data[: grid.data.rfind(b"\n", 0, quote) + 1 or None])
    layout = find_layout(grid, reading)
    body, seen.header_lines = Body(layout, reading, lambda _: None), layout.header_lines
    header_row = layout.header_lines.start + 1 if layout.header else 0
    found = {"header_row": header_row, "header_rows": len(layout.header_lines), "decimal": body.parser.decimal}
    seen.detected = seen.detected.model_copy(update=found)
    table = Loaded.of(body.read(), reading).unfiltered
    seen.table = replace(table, problems=(*text.problems, *table.problems))
    left = max(grid.left, grid.area.left if grid.area else 0)
    bottom = line_number(layout.data, body.end - 1)
    seen.area = Area(layout.header_lines.start, left + body.places[0], bottom, left + body.places[-1] + 1)


def needs_preview(outcome: Table | InputError) -> bool:
    """Whether loading ended in a doubt or a refusal that the preview's settings can answer."""
    if isinstance(outcome, InputError):
        return outcome.field in LAYOUT_FIELDS
    fixes = [problem.fix for problem in outcome.problems if problem.severity == "warning" and problem.fix]
    return any(isinstance(problem, Doubt) for problem in outcome.problems) or any(
        name in LAYOUT_FIELDS for fix in fixes for name in fix.changes.get("reading", ())
    )


@lru_cache(4)
def _sheet_start(
    path: Path, _changed: int, sheet: str | None, area: str | None, skip_hidden: bool, lines: int
) -> DecodedText:
    """Kept, because a sheet can only be unpacked whole."""
    with opened(path) as source, book_of(source) as book:
        return read_sheet(book, Reading(sheet=sheet, range=area, skip_hidden_rows=skip_hidden), lines)
