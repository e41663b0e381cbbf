"""Weighs each separator by how regular a table it makes of the first lines."""

import re
from collections.abc import Callable, Iterable

from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.spec.reading import SEPARATOR_LABELS, Separator, doubt
from resample_gui.files.reader.cells.classes import (
    UNIT,
    VALUES,
    Row,
    class_of,
    filled,
    has_values,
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
FOR_VALUES, FOR_A_HEADER, FOR_LEFT_OVER = 0.3, 0.35, 0.8
# A line above the table counts as this much of a row that does not fit.
FOR_A_LINE_ABOVE = 0.2
# Spaces also part words, so they must do clearly better than tabs, at which they part cells too.
FOR_SPACES_BESIDE_TABS = 0.9
CLOSE_SECOND = 0.97
LINES_SCORED, CELLS_SCORED, COLUMNS_SCORED, MOST_STRAY_QUOTES = 200, 400, 100, 5
_LEFT_OVER = re.compile(r'[;\t|"]|,(?! )|\S  +\S|\d +[-.]?\d')
# "17 ctrl" and "10:00:00,12" each pass for one value, but are as often two.
_MAY_BE_TWO = re.compile(r"^\S+ +[^\W\d]+$|:.*,|  ")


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
    tried: list[Separator] = [name for name in DELIMITERS if CHARACTERS[name].encode() in sample]
    tried += ["spaces", "none"] if b" " in sample or b"\t\t" in sample else ["none"]
    tables = {name: _table(row for _, row in sample_rows(sample, name)) for name in tried}
    if b"  " in sample and b"\t" not in sample and b'"' not in sample:
        tables["aligned"] = _table(map(aligned_split(lines), lines))
    scores = {name: _score(rows, name) for name, rows in tables.items()}
    if "tab" in scores and "spaces" in scores:
        scores["spaces"] *= 0 if _tabs_suffice(tables["tab"], tables["spaces"]) else FOR_SPACES_BESIDE_TABS
    name, line = "".join(_names(tables["none"], 1)), "".join(_typical(tables["none"]))
    # A tie goes to the earlier.
    order = ["none", *scores] if _is_one_thing(name, line) else list(scores)
    best = max(order, key=lambda separator: round(scores[separator], 4))
    close = [other for other in scores if other != best and scores[other] >= CLOSE_SECOND * scores[best] > 0]
    rivals = [other for other in close if other in DELIMITERS]
    if best == "comma" and "none" in close and has_values([line]):
        rivals.append("none")
    if best == "none" and _LEFT_OVER.search(name):
        rivals += [other for other in DELIMITERS if CHARACTERS[other] in name]
    if best == "none" and _are_pairs_of_words(tables.get("spaces", [])):
        rivals.append("spaces")
    return best, [_doubt(best, other) for other in rivals[:1]]


def _tabs_suffice(by_tabs: list[Row], by_spaces: list[Row]) -> bool:
    """Whether tabs alone give the same data, and a header for it."""
    typical, cells = _typical(by_tabs), _typical(by_spaces)
    named = any(len(row) == len(typical) and not has_values(row) for row in by_tabs)
    return named and typical[: len(cells)] == cells


def _typical(rows: list[Row]) -> Row:
    """A row that is likely to be data."""
    return rows[2 * len(rows) // 3] if rows else []


def _is_one_thing(name: str, line: str) -> bool:
    """Whether a line that splits well is more likely one cell: 7,5 under "mass, kg", 1,200, a date, or two words."""
    grouped = not name and re.search(r"\d[ ,]\d{3}\b|[%€]", line)
    words = len(line.split()) == 2 and ", " not in line and not has_values(line.split())
    return bool(UNIT.fullmatch(name.partition(", ")[2]) or grouped or words) or class_of(line) == "date"


def _are_pairs_of_words(rows: list[Row]) -> bool:
    """Whether every line has two words, and the first line is not a phrase such as "Home town" or "full name"."""
    if len(rows) < 3 or any(len(row) != 2 or has_values(row) or "," in row[0] for row in rows):
        return False
    first, second = rows[0]
    people = second.lower() == "name" and all(len(row[0]) > 1 and not re.search(r"\d", row[0]) for row in rows)
    return not people and not (first.istitle() and second.islower())


def _doubt(taken: Separator, other: Separator) -> Problem:
    way, other_way = (
        "as one column" if name == "none" else f'with the separator "{SEPARATOR_LABELS[name]}"'
        for name in (taken, other)
    )
    fix = Fix(f"Read {other_way}", {"reading": {"separator": other}})
    return doubt(f"The lines were read {way}, but could also be read {other_way}.", fix)


def _table(rows: Iterable[Row]) -> list[Row]:
    """Without empty rows, rulers and comments, unless a comment is as wide as the table and so may be its header."""
    written = [row for row in rows if any(row) and not is_ruler(row)]
    plain = [row for row in written if not is_comment(row)]
    width = usual_width(plain)
    if len(plain) < 2:
        return written
    return [row for row in written if not is_comment(row) or len(filled(row)) == width > 1]


def _score(rows: list[Row], separator: Separator) -> float:
    """About 1 for rows of one width with no other separator left in them, and more if they hold values and a header."""
    parted = [row for row in rows if len(row) > 1 or separator == "none"]
    width = usual_width(parted)
    regular = [row for row in parted if len(row) == width]
    if len(parted) < min(2, len(rows)) or not regular:
        return 0
    cells = [(cell, class_of(cell)) for row in spaced(regular, CELLS_SCORED) for cell in filled(row)[:COLUMNS_SCORED]]
    values = sum(found in VALUES and not _MAY_BE_TWO.search(cell) for cell, found in cells) / len(cells)
    left_over = sum(found == "text" and bool(_LEFT_OVER.search(cell)) for cell, found in cells) / len(cells)
    start = rows.index(regular[0])
    ragged = sum(len(row) > 1 for row in rows[start:] if len(row) != width)
    share = (len(regular) + ragged / 2) / (len(rows) - (1 - FOR_A_LINE_ABOVE) * start)
    # R leaves out the name above its row names, and others put a word such as "Data:" before the names.
    names = [name for name in _names(rows, width) if not name.endswith(":")]
    cut = any(_LEFT_OVER.search(name) or "(" in name for name in names[:COLUMNS_SCORED])
    named = len(names) in (width, max(2, width - 1)) and not cut
    return share * (1 - FOR_LEFT_OVER * left_over) * (1 + FOR_VALUES * values) + FOR_A_HEADER * named


def _names(rows: list[Row], width: int) -> Row:
    """The row above the first values, or else a first row of a few words, without any units in brackets."""
    valued = (at for at, row in enumerate(rows[:LINES_SCORED]) if len(row) == width and has_values(row))
    if (first := next(valued, None)) is None:
        text = filled(rows[0])[0] if rows else ""
        first = 1 if text and not is_prose(text) and not has_values(re.split("[ ,]+", text)) else 0
    return [re.sub(r"[(\[].*[)\]]", "", cell) for cell in rows[first - 1]] if first else []


def aligned_split(lines: list[str]) -> Callable[[str], Row]:
    """The better way to split lines that are laid out with spaces: at fixed places, or at wide gaps."""
    cuts = gutters(lines)
    ways: list[Callable[[str], Row]] = [lambda line: [line] if is_prose(line) else cut_at(cuts, line)] if cuts else []
    ways.append(lambda line: re.split("  +", line.strip()))
    return max(ways, key=lambda way: _score(_table(map(way, lines)), "aligned"))
