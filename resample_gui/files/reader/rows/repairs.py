"""Takes what is not a row of data out of a block of lines, and deals with rows of the wrong length."""

from dataclasses import dataclass, replace
from itertools import pairwise

from resample_gui.core.problems import Fix, InputError, Problem, counted, listed, note, warning
from resample_gui.core.spec.reading import Reading, doubt
from resample_gui.files.reader.cells.classes import VALUES, Row, agreement, class_of, excerpt, filled, is_comment
from resample_gui.files.reader.footer import is_inner_total
from resample_gui.files.reader.records import line_number, lines_of, split_rows
from resample_gui.files.reader.shape.header import starts_a_table
from resample_gui.files.reader.shape.layout import Layout
from resample_gui.files.reader.shape.rewriting import written
from resample_gui.files.reader.shape.top import KEEP_ROWS, MARK_IT

# Looking for these in a block's bytes is far quicker than matching each of its rows.
TOTAL_HINTS = (b"total", b"sum", b"gesamt", b"mean")
SUBTOTAL_HINTS = (b"subtotal", b"sub-total", b"sub total", b"zwischensumme", b"sous-total")
_ONE_CELL = Fix("Read as one cell", KEEP_ROWS.changes)
_MESSAGES = {
    "empty": "Skipped {rows} with nothing in {them} ({lines}).",
    "comment": 'Skipped {rows} of comments ({lines}), such as "{text}".',
    "header": "Skipped {rows} in which the header comes again ({lines}).",
    "total": 'Skipped {rows} of totals ({lines}), such as "{text}".',
    "long": 'Left out {rows} with more cells than there are columns ({lines}), such as "{text}".',
    "remark": 'Dropped text beyond the last column in {rows} ({lines}), such as "{text}".',
    "table": 'Another table starts in {lines}, with "{text}". Only the first was read. To read another, '
    + MARK_IT
    + ".",
    "block": "The header comes again after a gap ({lines}), and the rows under it were read as more of one table. "
    f"If they are another, {MARK_IT}.",
    "quote": 'A quote that opens in {lines} would swallow whole rows into one cell, so it was read as text: "{text}".',
    "joined": 'The last column holds an unquoted separator in {rows} ({lines}), which was read as text: "{text}".',
    "short": 'The last cells of {rows} are absent and were read as missing ({lines}). Check that "{text}" lines up.',
}


@dataclass(frozen=True)
class Repair:
    """What was done to the row in this line of its block."""

    what: str
    line: int
    text: str = ""


def repaired(layout: Layout, start: int, end: int, reading: Reading) -> tuple[bytes, list[Repair]]:
    """The block with only rows of data, none of them too long."""
    rows: list[Row] = []
    repairs: list[Repair] = []
    needed = max((place + 1 for place, found in enumerate(layout.classes) if found != "empty"), default=0)
    header = layout.header[layout.row_names :]
    numbered = _unswallowed(lines_of(layout.data[start:end]), layout, reading, repairs)
    cells, may_end = [row for _, row in numbered], reading.ends_at_a_gap
    for index, (line, row) in enumerate(numbered):
        what = _not_data(row, header, layout, reading.keep_rows)
        if may_end and what != "empty":
            after_gap = index and not any(cells[index - 1]) and (rows or start > layout.start)
            if after_gap and what == "header":
                what = "block"
            elif _repeats_numbers(row, header, layout) or (after_gap and starts_a_table(cells, index, layout.classes)):
                repairs.append(Repair("table", line, excerpt(row)))
                break
        if what:
            repairs.append(Repair(what, line, excerpt(row) if what != "empty" else ""))
            continue
        if len(row) < needed:
            repairs.append(Repair("short", line, excerpt(row)))
        elif any(row[layout.width :]):
            what = _long_row(row, layout) or "long"
            if what == "long" and not reading.skip_long_rows:
                raise _too_long(row, line_number(layout.data, start) + line, layout.width)
            repairs.append(Repair(what, line, excerpt(row[layout.width :] if what == "remark" else row)))
            if what == "long":
                continue
            if what == "joined":
                glue = {"comma": ", ", "semicolon": "; "}.get(layout.separator, " ")
                row[layout.width - 1] = glue.join(filled(row[layout.width - 1 :]))
        rows.append(row[: layout.width])
    return written(rows, layout.separator).encode(), repairs


def _unswallowed(lines: list[str], layout: Layout, reading: Reading, repairs: list[Repair]) -> list[tuple[int, Row]]:
    """The rows. A quoted cell whose lines are each a row of the table comes from two stray quotes, and is split."""
    numbered, rows = list(split_rows(lines, layout.separator)), []
    if len(numbered) == len(lines):
        return numbered
    for (line, row), (end, _) in pairwise([*numbered, (len(lines), [])]):
        apart = list(split_rows(lines[line:end], layout.separator, quoted=False)) if end > line + 1 else []
        fits = all(len(one) == layout.width > 1 and not agreement(one, layout.classes)[1] for _, one in apart)
        if apart and fits and not reading.keep_rows:
            repairs.append(Repair("quote", line, excerpt(apart[0][1])))
            rows += [(line + offset, one) for offset, one in apart]
        else:
            rows.append((line, row))
    return rows


def _not_data(row: Row, header: Row, layout: Layout, keep_rows: bool) -> str | None:
    if not any(row):
        # In a single column, "" is how programs write a missing value.
        return None if layout.width == 1 and row and layout.separator == "none" else "empty"
    if keep_rows:
        return None
    if row == header and (len(row) > 1 or layout.classes[0] in VALUES) and not agreement(row, layout.classes)[0]:
        return "header"
    if is_comment(row) and (len(filled(row)) == 1 < layout.width or agreement(row, layout.classes)[1]):
        return "comment" if len(row) != layout.width or not agreement(row, layout.classes)[0] else None
    start = "".join(row[:3]).lower().encode()
    return "total" if any(hint in start for hint in TOTAL_HINTS) and is_inner_total(row, layout.classes) else None


def _repeats_numbers(row: Row, header: Row, layout: Layout) -> bool:
    """Whether a header of numbers comes again, as it does above each of a plate reader's blocks."""
    return len(row) > 3 and row[1:] == header[1:] and agreement(row, layout.classes)[0] > 2


def _long_row(row: Row, layout: Layout) -> str | None:
    """What explains the extra cells, if they cannot have pushed others into the wrong columns."""
    extra = filled(row[layout.width :])
    if agreement(row, layout.classes)[1] or ("text" in layout.classes[:-1] and layout.classes[-1] not in VALUES):
        return None
    if any(class_of(cell) != "text" for cell in extra[-1:]):
        return None
    if layout.classes[-1] in VALUES:
        return "remark"
    return "joined" if class_of(row[layout.width - 1]) == "text" else None


def _too_long(row: Row, line: int, width: int) -> InputError:
    return InputError(
        f'Line {line:,} has {len(row)} cells, but the table has {counted(width, "column")}: "{excerpt(row)}". '
        "Put quotes around any cell that holds the separator, choose another separator, or leave out such rows.",
        "separator",
        Fix("Leave out such rows", {"reading": {"skip_long_rows": True}}),
    )


def told_repairs(layout: Layout, blocks: list[tuple[int, list[Repair]]]) -> list[Problem]:
    """`blocks` holds where each block starts, with its repairs."""
    problems = []
    for what, message in _MESSAGES.items():
        found = [(start, repair) for start, repairs in blocks for repair in repairs if repair.what == what]
        if not found:
            continue
        firsts = {start: line_number(layout.data, start) for start in {start for start, _ in found[:4]}}
        numbers = [f"{firsts[start] + repair.line}" for start, repair in found[:4]]
        numbers += [f"{len(found) - 4:,} more"] if len(found) > 4 else []
        lines, them = ("line ", "it") if len(found) == 1 else ("lines ", "them")
        text = message.format(
            rows=counted(len(found), "row"), lines=lines + listed(numbers), them=them, text=found[0][1].text
        )
        tell = (
            doubt if what in ("table", "block") else warning if what in ("long", "remark", "short", "quote") else note
        )
        fix = KEEP_ROWS if what in ("comment", "header", "total") else _ONE_CELL if what == "quote" else None
        problem = tell(text, fix)
        problems.append(replace(problem, exclusion=text) if what in ("total", "long") else problem)
    return problems
