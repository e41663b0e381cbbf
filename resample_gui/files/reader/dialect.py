"""Finds what separates the cells, as the reading under which the first lines look most like a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from resample_gui.core.problems import InputError
from resample_gui.core.reading import Separator
from resample_gui.core.stopping import checkpoint
from resample_gui.files.reader.classes import UNIT, VALUES, Row, class_of, is_comment, is_ruler
from resample_gui.files.reader.records import CHARACTERS, Data, line_end, lines_of, open_quote, split_rows

SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_DELIMITERS: tuple[Separator, ...] = ("tab", "semicolon", "comma", "pipe")
_ONE_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"')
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
    tables = {name: _table_rows(sample, name) for name in _DELIMITERS if CHARACTERS[name].encode() in sample}
    scores = {name: _score(rows, name) for name, rows in tables.items()}
    if (b" " in sample or b"\t" in sample) and not any(map(_is_tidy, tables.values())):
        # Spaces also part words, so they must do clearly better than a real separator.
        scores["spaces"] = 0.9 * _score(_table_rows(sample, "spaces"), "spaces", quoted=b'" "' in sample)
        if b"  " in sample and b"\t" not in sample and b'"' not in sample and (cuts := gutters(lines)):
            rows = [row for line in lines if any(row := _cut(line, cuts)) and not is_comment(row) and not is_ruler(row)]
            scores["aligned"] = 0.8999 * _score(rows, "aligned")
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
        if parted and class_of(parted[0]) == "number":
            if not start:
                return len(parted) < 0.9 * len(values) or all(
                    re.search(r"\d[ ,]\d{3}\b|[%€]", one) for one in parted[:9]
                )
            name = re.sub(r" ?[(\[].*[)\]]", "", lines[start - 1])
            unlike = len(parted) < len(values) and (mark == " " or ", " in name)
            return unlike or mark not in name or (mark == "," and bool(UNIT.fullmatch(name.partition(", ")[2])))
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


def gutters(lines: Sequence[str]) -> list[int]:
    """The positions at which the columns of a table in fixed widths are parted."""
    paragraph = max(re.split(r"\n\s*\n", "\n".join(lines)), key=len).split("\n")
    table = [line for line in paragraph if line.strip() and not is_ruler([line]) and not is_comment([line])]
    # Titles and notes have no wide gaps, and would cover those of the table.
    gapped = [index for index, line in enumerate(table) if "  " in line.rstrip()]
    if len(gapped) < 2:
        return []
    start = gapped[0] - (gapped[0] > 0 and len(table[gapped[0] - 1]) >= 0.9 * len(table[gapped[0]]))
    table = table[start : gapped[-1] + 1]
    width = max(map(len, table))
    ink = np.array([line.ljust(width) for line in table]).view(np.uint32).reshape(len(table), width) != ord(" ")
    edges = np.flatnonzero(np.diff(np.concatenate([[0], ink.any(axis=0), [0]])))
    spans = list(zip(edges[::2].tolist(), edges[1::2].tolist()))
    # A single space parts columns only if both sides have a name and values. Otherwise it lies between two words.
    whole = [ink[0, start:end].any() and ink[1:, start:end].any() for start, end in spans]
    return [
        end for ((_, end), (start, _)), sides in zip(pairwise(spans), pairwise(whole)) if start - end > 1 or all(sides)
    ]


def _cut(line: str, cuts: list[int]) -> Row:
    # A value wider than any in the first lines moves the cut on to the next space, and so is never split.
    places = [cut if line[cut : cut + 1] in " " else _nearest_space(line, cut) for cut in cuts]
    return [line[start:end].strip() for start, end in pairwise([0, *places, len(line)])]


def _nearest_space(line: str, place: int) -> int:
    before, after = line.rfind(" ", 0, place), (line + " ").find(" ", place)
    return before if before >= 0 and place - before <= after - place else after


def with_tabs(data: Data, start: int) -> Data:
    """Text in fixed widths as tab-separated text with the same lines. The table begins at or after `start`."""
    if not (cuts := gutters(lines_of(first_lines(data, start)))):
        raise InputError("The lines do not line up in columns of fixed widths. Choose another separator.", "separator")
    return _rewritten(data, partial(_tabbed, cuts))


def _tabbed(cuts: list[int], lines: list[str]) -> str:
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(_cut(line, cuts) for line in lines)
    return text.getvalue()


def unwrapped(data: Data, workbook: bool) -> Data | None:
    """The rows inside a file with a whole row in each cell, as a spreadsheet saves text that it did not split."""
    sample = first_lines(data)
    first = lines_of(sample)[0]
    if not ((workbook or _ONE_QUOTED_CELL.fullmatch(first)) and re.search(r"\S[,;\t|]\S", first)):
        return None
    rows = [row for _, row in sample_rows(sample, "comma") if any(row)]
    if any(len(row) > 1 for row in rows) or find_separator(_first_cells(lines_of(sample)).encode()) not in _DELIMITERS:
        return None
    return _rewritten(data, _first_cells)


def _first_cells(lines: list[str]) -> str:
    return "".join(",".join(row) + "\n" for _, row in split_rows(lines, "comma"))


def _rewritten(data: Data, rewrite: Callable[[list[str]], str]) -> Data:
    result, start = bytearray(), 0
    while start < len(data):
        checkpoint()
        end = line_end(data, start + 100_000)
        result += rewrite(lines_of(data[start:end])).encode()
        start = end
    return result
