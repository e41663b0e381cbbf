"""Finds what separates the cells, as the reading under which the first lines look most like a table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from resample_gui.core.spec.reading import Separator
from resample_gui.files.reader.classes import UNIT, VALUES, Row, class_of, is_comment, is_ruler
from resample_gui.files.reader.gutters import cut_at, gutters
from resample_gui.files.reader.records import CHARACTERS, Data, line_end, lines_of, open_quote, split_rows

SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
DELIMITERS: tuple[Separator, ...] = ("tab", "semicolon", "comma", "pipe")
_LEFT_OVER = re.compile(r'[;\t|"]|,(?! )|^[-\d.]+ +[-\d.]+$')


def first_lines(data: Data, start: int = 0) -> bytes:
    """Enough lines to hold an instrument's settings and some rows, however long the rows are."""
    end = start
    for count in range(1500):
        if end == len(data) or (count >= 8 and end - start > 200_000):
            break
        end = line_end(data, end)
    return bytes(data[start:end])


def sample_rows(sample: bytes, separator: Separator) -> list[tuple[int, Row]]:
    # A stray quote would hide the layout. It is reported later, if it lies within the table.
    for _ in range(5):
        if (quote := open_quote(sample, 0, len(sample), separator)) is None:
            break
        sample = sample[:quote] + b"'" + sample[quote + 1 :]
    return list(split_rows(lines_of(sample), separator))


def usual_width(rows: Sequence[Row]) -> int:
    """The number of cells in the rows that hold most of the cells, of which there are two or more if possible."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width] - 0.9) * min(width, 4), default=0)


def spaced(rows: Sequence[Row], cells: int = 1000) -> Sequence[Row]:
    """Evenly spaced rows with about this many cells, and never fewer than five rows."""
    wanted = max(5, cells // max(len(rows[-1]), 1)) if rows else 1
    return rows[:: max(1, len(rows) // wanted)]


def find_separator(sample: bytes) -> Separator:
    lines = lines_of(sample)
    if told := SEP_LINE.fullmatch(lines[0]):
        return next((name for name, character in CHARACTERS.items() if character == told[1]), "comma")
    whole = _table_rows(sample, "none")
    if _is_one_column([row[0] for row in whole]):
        return "none"
    tables = {name: _table_rows(sample, name) for name in DELIMITERS if CHARACTERS[name].encode() in sample}
    scores = {name: _score(rows, name) for name, rows in tables.items()}
    if (b" " in sample or b"\t" in sample) and not any(map(_is_tidy, tables.values())):
        # Spaces also part words, so they must do clearly better than a real separator.
        scores["spaces"] = 0.9 * _score(_table_rows(sample, "spaces"), "spaces", quoted=b'" "' in sample)
        if b"\t" not in sample and b'"' not in sample and any("  " in line.strip() for line in lines[:100]):
            # A tie goes to plain spaces, which pandas splits by itself.
            scores["aligned"] = 0.8999 * aligned_rows(lines)[0]
    return max(scores, key=scores.__getitem__) if any(scores.values()) else "none"


def _table_rows(sample: bytes, separator: Separator) -> list[Row]:
    rows = [row for _, row in sample_rows(sample, separator) if any(row) and not is_ruler(row)]
    plain = [row for row in rows if not is_comment(row)]
    return plain if len(plain) > 1 else rows


def _is_one_column(lines: list[str]) -> bool:
    """Whether the lines are a name above values such as 7,5 or 1 200 or 3 May 2024, which only look like two cells."""
    start = next((index for index, line in enumerate(lines[:10]) if class_of(line) in VALUES), None)
    if start is None:
        return False
    body = [line for line in lines[start : start + 200] if class_of(line) != "missing"]
    while class_of(body[-1]) == "text" and len(body[-1].split()) > 2 and not _LEFT_OVER.search(body[-1]):
        body.pop()
    values = [line for line in body if class_of(line) in VALUES]
    if len(values) < 0.8 * len(body) or any(re.search(r"\t|  ", line) for line in values):
        return False
    for mark in ", ":
        parted = [line for line in values if mark in line]
        if not parted or class_of(parted[0]) != "number":
            continue
        if not start:
            grouped = all(re.search(r"\d[ ,]\d{3}\b|[%€]", line) for line in parted[:9])
            return grouped or len(parted) < 0.9 * len(values)
        # A header of two names has the mark between them, and so has every row. "mass, kg" is one name.
        name = re.sub(r" ?[(\[].*[)\]]", "", lines[start - 1])
        uneven = len(parted) < len(values) and (mark == " " or ", " in name)
        return uneven or mark not in name or (mark == "," and bool(UNIT.fullmatch(name.partition(", ")[2])))
    return True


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
    cells = [cell for row in spaced(regular, 400) for cell in row[:100]]
    classes = list(map(class_of, cells))
    values = sum(found in VALUES for found in classes) / len(cells)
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
    share = (len(regular) + ragged / 2) / (len(rows) - 0.8 * start)
    return share * (1 - left_over / len(cells) * 0.8) * (1 + 0.3 * values) + 0.15 * named


def _all_text(row: Row) -> bool:
    return all(class_of(cell) not in VALUES for cell in row[:100])


def aligned_rows(lines: list[str]) -> tuple[float, Callable[[str], Row]]:
    """The better way to split lines that are laid out with spaces, at fixed places or at wide gaps, with its score."""
    ways: list[Callable[[str], Row]] = [partial(cut_at, cuts)] if (cuts := gutters(lines)) else []
    ways.append(lambda line: re.split("  +", line.strip()))
    tables = (
        [row for row in map(way, lines) if any(row) and not is_comment(row) and not is_ruler(row)] for way in ways
    )
    return max(((_score(rows, "aligned"), way) for rows, way in zip(tables, ways)), key=lambda pair: pair[0])
