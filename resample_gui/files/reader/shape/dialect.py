"""Weighs each separator by how regular a table it makes of the first lines."""

import re
from collections.abc import Callable

from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.spec.reading import SEPARATOR_LABELS, Separator, doubt
from resample_gui.files.reader.cells.classes import (
    UNIT,
    VALUES,
    Row,
    class_of,
    is_comment,
    is_prose,
    is_ruler,
    spaced,
    usual_width,
)
from resample_gui.files.reader.records import CHARACTERS, Data, line_end, lines_of, open_quote, split_rows
from resample_gui.files.reader.shape.gutters import cut_at, gutters

MOST_COLUMNS = 100_000
SAMPLE_LINES, SAMPLE_BYTES, LEAST_SAMPLE_LINES = 1500, 200_000, 8
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
DELIMITERS: tuple[Separator, ...] = ("tab", "semicolon", "comma", "pipe")
# Rows of one width score 1. Values and a header add to that, and another separator left in the cells takes from it.
FOR_VALUES, FOR_A_HEADER, FOR_LEFT_OVER = 0.3, 0.15, 0.8
# A line above the table counts as this much of a row that does not fit.
FOR_A_LINE_ABOVE = 0.2
# Spaces also part words, so they must do clearly better than a real separator.
FOR_SPACES = 0.9
CLOSE_SECOND = 0.97
# One column has its first value within so many lines, and values in this share of the lines that follow.
MOST_LINES_ABOVE, MOSTLY_VALUES = 10, 0.8
LINES_SCORED, CELLS_SCORED, COLUMNS_SCORED, MOST_STRAY_QUOTES = 200, 400, 100, 5
_WITH_A_WORD = re.compile(r"^\S+ +[^\W\d]{3,}$")
_LEFT_OVER = re.compile(r'[;\t|"]|,(?! )|^[-\d.]+ +[-\d.]+$')


def check_width(cells: int) -> None:
    if cells > MOST_COLUMNS:
        raise InputError(
            f"The file has {cells:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Save it with a row for each observation, or with only the columns that you need.",
            "data",
        )


def first_lines(data: Data, start: int = 0) -> bytes:
    """Enough lines to hold an instrument's settings and some rows, however long the rows are."""
    end = start
    for count in range(SAMPLE_LINES):
        if end == len(data) or (count >= LEAST_SAMPLE_LINES and end - start > SAMPLE_BYTES):
            break
        end = line_end(data, end)
    return bytes(data[start:end])


def sample_rows(sample: bytes, separator: Separator) -> list[tuple[int, Row]]:
    # A stray quote would hide the layout. It is reported later, if it lies within the table.
    for _ in range(MOST_STRAY_QUOTES):
        if (quote := open_quote(sample, 0, len(sample), separator)) is None:
            break
        sample = sample[:quote] + b"'" + sample[quote + 1 :]
    return list(split_rows(lines_of(sample), separator))


def find_separator(sample: bytes) -> tuple[Separator, list[Problem]]:
    """The best separator, and a doubt if another does nearly as well."""
    lines = lines_of(sample)
    if told := SEP_LINE.fullmatch(lines[0]):
        return next((name for name, character in CHARACTERS.items() if character == told[1]), "comma"), []
    tables = {name: _table_rows(sample, name) for name in DELIMITERS if CHARACTERS[name].encode() in sample}
    scores = {name: _score(rows, name) for name, rows in tables.items()}
    if (b" " in sample or b"\t" in sample) and not any(map(_is_tidy, tables.values())):
        tables["spaces"] = _table_rows(sample, "spaces")
        if not _only_tabs(tables.get("tab", []), tables["spaces"]):
            scores["spaces"] = FOR_SPACES * _score(tables["spaces"], "spaces", quoted=b'" "' in sample)
        if b"\t" not in sample and b'"' not in sample and any("  " in line.strip() for line in lines[:LINES_SCORED]):
            scores["aligned"] = FOR_SPACES * aligned_rows(lines)[0]
    tables["none"] = _table_rows(sample, "none")
    scores["none"] = _score_as_one_column([row[0] for row in tables["none"]])
    # A tie goes to the earlier, and so to plain spaces, which pandas splits by itself.
    best, *others = sorted(scores, key=lambda name: -round(scores[name], 4))
    if best == "none" or not scores[best]:
        name = _name_of_one_column([row[0] for row in tables["none"]])
        held = [other for other in DELIMITERS if CHARACTERS[other] in name and (scores[best] or ", " not in name)]
        return "none", [_doubt("none", other) for other in held[:1]]
    close = [other for other in others if other != "aligned" and scores[other] >= CLOSE_SECOND * scores[best]]
    close += ["none"] if best == "comma" and scores["none"] else []
    close = [other for other in close if best != "aligned" and _typical(tables[other]) != _typical(tables[best])]
    return best, [_doubt(best, other) for other in close[:1]]


def _only_tabs(by_tabs: list[Row], by_spaces: list[Row]) -> bool:
    """Whether tabs alone give the same data, and a header for it."""
    typical = _typical(by_tabs)
    return typical == _typical(by_spaces) and any(len(row) == len(typical) and _all_text(row) for row in by_tabs)


def _typical(rows: list[Row]) -> Row:
    """A row that is likely to be data."""
    return rows[2 * len(rows) // 3] if rows else []


def _doubt(taken: Separator, other: Separator) -> Problem:
    way, other_way = (
        "as one column" if name == "none" else f'with the separator "{SEPARATOR_LABELS[name]}"'
        for name in (taken, other)
    )
    fix = Fix(f"Read {other_way}", {"reading": {"separator": other}})
    return doubt(f"The lines were read {way}, but could also be read {other_way}.", fix)


def _table_rows(sample: bytes, separator: Separator) -> list[Row]:
    rows = [row for _, row in sample_rows(sample, separator) if any(row) and not is_ruler(row)]
    plain = [row for row in rows if not is_comment(row)]
    width = usual_width(plain)
    return [row for row in rows if not is_comment(row) or len(row) == width > 1] if len(plain) > 1 else rows


def _first_value(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines[:MOST_LINES_ABOVE]) if class_of(line) in VALUES), len(lines))


def _name_of_one_column(lines: list[str]) -> str:
    """The line above the values, or else the first, without any unit in brackets."""
    start = _first_value(lines)
    return re.sub(r" ?[(\[].*[)\]]", "", lines[start - 1 if start < len(lines) else 0]) if start else ""


def _score_as_one_column(lines: list[str]) -> float:
    """For a name above values such as 7,5 or 1 200 or 3 May 2024, which only look like several cells."""
    start, name = _first_value(lines), _name_of_one_column(lines)
    body = [line for line in lines[start : start + LINES_SCORED] if class_of(line) != "missing"]
    while body and class_of(body[-1]) == "text" and len(body[-1].split()) > 2 and not _LEFT_OVER.search(body[-1]):
        body.pop()
    values = [line for line in body if class_of(line) in VALUES]
    if not values or len(values) < MOSTLY_VALUES * len(body) or any(re.search(r"\t|  ", line) for line in values):
        return 0
    # A header of two names has the mark between them, and so has every row. "mass, kg" may be one name.
    parted = [line for line in values if "," in line]
    by_spaces = " " in name and all(" " in line and class_of(line) == "number" for line in values)
    if by_spaces or (re.search("," if ":" in values[0] else ",(?! )", name) and 2 * len(parted) > len(values)):
        return 0
    named = start and not (", " in name and parted == values and not UNIT.fullmatch(name.partition(", ")[2]))
    share = len(body) / (len(body) + FOR_A_LINE_ABOVE * max(0, start - 1))
    return share * (1 + FOR_VALUES) + (FOR_A_HEADER if named else 0)


def _is_tidy(rows: list[Row]) -> bool:
    """Whether the rows with several cells are names above values, and all of one width."""
    parted = [row for row in rows if len(row) > 1]
    if len(parted) < max(2, len(rows) / 2) or len(set(map(len, parted))) > 1:
        return False
    return _all_text(parted[0]) and not _all_text(parted[-1]) and not any(' "' in cell for cell in parted[0])


def _score(rows: list[Row], separator: Separator, quoted: bool = False) -> float:
    """About 1 for rows of one width with no other separator left in them, and more if they hold values and a header."""
    width = usual_width([row for row in rows if len(row) > 1])
    regular = [row for row in rows if len(row) == width]
    if not regular:
        return 0
    start = rows.index(regular[0])
    cells = [cell for row in spaced(regular, CELLS_SCORED) for cell in row[:COLUMNS_SCORED]]
    classes = list(map(class_of, cells))
    # "17 ctrl" passes for a number with a unit, but is more often two cells.
    values = sum(found in VALUES and not _WITH_A_WORD.search(cell) for cell, found in zip(cells, classes)) / len(cells)
    left_over = sum(found == "text" and bool(_LEFT_OVER.search(cell)) for cell, found in zip(cells, classes))
    ragged = sum(len(row) > 1 for row in rows[start:]) - len(regular)
    if len(regular) + ragged < min(2, len(rows)) or (not values and len(regular) + ragged <= len(rows) / 2):
        return 0
    # One word above lines of text names a single column, whose spaces and commas are part of the text.
    lone_name = start == 1 and len(rows[0]) == 1 and not (values and _all_text(regular[0])) and "text" in classes
    if (
        separator == "spaces"
        and not quoted
        and (lone_name or not values)
        and (ragged or start or len(rows) < 3 or width < 3)
    ):
        return 0
    if separator == "comma" and lone_name and not values and width == 2 and len(rows[0][0].split()) < 3:
        return 0
    named = any(_all_text(row) for row in rows[max(start - 1, 0) : start + 1] if len(row) >= max(2, width - 1))
    share = (len(regular) + ragged / 2) / (len(rows) - (1 - FOR_A_LINE_ABOVE) * start)
    return share * (1 - FOR_LEFT_OVER * left_over / len(cells)) * (1 + FOR_VALUES * values) + FOR_A_HEADER * named


def _all_text(row: Row) -> bool:
    return all(class_of(cell) not in VALUES for cell in row[:COLUMNS_SCORED])


def aligned_rows(lines: list[str]) -> tuple[float, Callable[[str], Row]]:
    """The better way to split lines that are laid out with spaces, at fixed places or at wide gaps, with its score."""
    cuts = gutters(lines)
    ways: list[Callable[[str], Row]] = [lambda line: [line] if is_prose(line) else cut_at(cuts, line)] if cuts else []
    ways.append(lambda line: re.split("  +", line.strip()))
    tables = (
        [row for row in map(way, lines) if any(row) and not is_comment(row) and not is_ruler(row)] for way in ways
    )
    return max(((_score(rows, "aligned"), way) for rows, way in zip(tables, ways)), key=lambda pair: pair[0])
