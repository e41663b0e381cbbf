"""A quick look at the start of a file: its lines, the settings that were found, and the rows that result."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from resample_gui.core.data.table import Table
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import Reading
from resample_gui.files.reader.body import Body
from resample_gui.files.reader.layout import find_layout
from resample_gui.files.reader.records import line_start, lines_of, open_quote
from resample_gui.files.reader.text import Text, read_head
from resample_gui.files.reader.workbook import is_workbook, read_sheet, sheet_names

PREVIEW_LINES = 2000
LAYOUT_FIELDS = ("separator", "decimal", "header_row", "encoding", "sheet")


@dataclass(frozen=True)
class Preview:
    """`detected` has the settings in force, chosen or found. Either `table` or `error` is set."""

    lines: tuple[str, ...] = ()
    detected: Reading | None = None
    sheets: tuple[str, ...] = ()
    table: Table | None = None
    error: InputError | None = None
    whole: bool = True


def preview(path: str | os.PathLike[str], reading: Reading | None = None) -> Preview:
    """Reads only the first lines, leaves the filter out, and never raises an InputError."""
    path, reading = Path(path), reading or Reading()
    seen = Preview()
    try:
        if is_workbook(path):
            seen = replace(seen, sheets=sheet_names(path))
            text = _sheet_head(path, reading.sheet, path.stat().st_mtime_ns)
        else:
            text = read_head(path, reading.encoding)
        data = text.data[: line_start(text.data, PREVIEW_LINES + (reading.header_row or 0))]
        found: dict[str, object] = {"encoding": text.encoding, "sheet": text.sheet}
        whole = text.whole and len(data) == len(text.data)
        seen = replace(seen, lines=tuple(lines_of(data)), detected=Reading.model_validate(found), whole=whole)
        layout = find_layout(replace(text, data=data), reading)
        decimal = reading.decimal or layout.habits.decimal or "."
        found |= {"separator": layout.separator, "header_row": layout.header_row, "decimal": decimal}
        seen = replace(seen, detected=Reading.model_validate(found))
        # The cut may have fallen inside a quoted cell.
        if not whole and (quote := open_quote(layout.data, layout.start, len(layout.data), layout.separator)):
            layout = replace(layout, data=layout.data[: max(layout.data.rfind(b"\n", 0, quote), layout.start) + 1])
        table = Body(layout, reading, lambda _: None).read()
        return replace(seen, table=replace(table, problems=(*text.problems, *table.problems)))
    except InputError as error:
        return replace(seen, error=error)


def needs_preview(outcome: Table | InputError) -> bool:
    """Whether loading ended in a doubt or a refusal that the preview's settings can answer."""
    if isinstance(outcome, InputError):
        return outcome.field in LAYOUT_FIELDS
    fixes = [problem.fix for problem in outcome.problems if problem.severity == "warning" and problem.fix]
    return any(name in LAYOUT_FIELDS for fix in fixes for name in fix.changes.get("reading", ()))


@lru_cache(4)
def _sheet_head(path: Path, sheet: str | None, _changed: int) -> Text:
    """Kept, because a sheet can only be unpacked whole."""
    return read_sheet(path, sheet, PREVIEW_LINES)
