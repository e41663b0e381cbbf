"""What a single cell looks like, which is all that the search for the table's layout goes by."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from resample_gui.files.reader.cells.dates import date_form
from resample_gui.files.reader.cells.durations import duration_form
from resample_gui.files.reader.cells.markers import BELOW_UNSTATED_LIMIT, INFINITE, NO_RESULT, is_missing_value
from resample_gui.files.reader.cells.numbers import number_form
from resample_gui.files.reader.cells.words import shape_of, shapes_of

Class = Literal["empty", "missing", "number", "date", "text"]
Row = list[str]
VALUES = ("number", "date")
UNIT = re.compile(
    r"[(\[<].*[)\]>]|[-–%‰$€£#°]|°\s?[CFK]|[\w°%]+(/[\w^°]+)+|[kcmµμunpMG]?(g|m|s|l|L|N|V|A|W|J|Pa|Hz|M|mol|Wh)[23²³]?"
    r"|(?i:K|h|hrs?|hours?|min|sec|seconds|minutes|days?|years?|yrs?|units?|deg\s?[cf]?|ppm|ppb|rpm|bpm|bar|psi|mmHg|dB"
    r"|lbs?|in|ft|mph|mpg|usd|eur|gbp|a\.?u\.?|counts?|percent|pcs|kcal|yyyy.*|dd.mm.*|mm.dd.*|hh:mm.*)"
)
# Survey tools and pandas write these in a header, and they name nothing.
FILLER = re.compile(r'(Open-Ended )?Response|\{"ImportId".*|Unnamed: \d+_level_\d+')
_SETTING = re.compile(
    r".*[:=]|.*[:=] .*|(?i:(title|operator|author|instrument|serial|software|exported|created"
    r"|generated|file ?name|sampl\w+ rate|report)\b.*)"
)
_SMALL_WORDS = re.compile(r"the|of|and|for|with|by|at|in|on|is|are|was|were|der|die|und|von|für|des?|du|la|les?|et")


@lru_cache(4096)
def class_of(cell: str) -> Class:
    return class_of_shape(shape_of(cell))


@lru_cache(4096)
def class_of_shape(shape: str) -> Class:
    if not shape:
        return "empty"
    if is_missing_value(shape) or any(words.fullmatch(shape) for words in (INFINITE, NO_RESULT, BELOW_UNSTATED_LIMIT)):
        return "missing"
    return "date" if date_form(shape) else "number" if number_form(shape) or duration_form(shape) else "text"


def column_shapes(rows: Sequence[Row], width: int = 0) -> list[tuple[str, ...]]:
    """The shapes of each column's cells. A wide table has many columns of the same shapes, which are studied once."""
    return [shapes[1:] for shapes in zip_longest([""] * width, *map(shapes_of, rows), fillvalue="")]


def column_classes(rows: Sequence[Row], width: int = 0) -> list[Class]:
    """The class that most cells of each column have."""
    return list(map(_commonest_class, column_shapes(rows, width)))


@lru_cache(1024)
def _commonest_class(shapes: tuple[str, ...]) -> Class:
    found = list(map(class_of_shape, shapes))
    known: list[Class] = ["number", "date", "text"]
    commonest = max(known, key=found.count)
    return commonest if commonest in found else "missing" if "missing" in found else "empty"


def usual_width(rows: Sequence[Row]) -> int:
    """The number of cells in the rows that hold most of the cells, of which there are two or more if possible."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width] - 0.9) * min(width, 4), default=0)


def spaced(rows: Sequence[Row], cells: int = 1000) -> Sequence[Row]:
    """Evenly spaced rows with about this many cells, and never fewer than five rows."""
    wanted = max(5, cells // max(len(rows[-1]), 1)) if rows else 1
    return rows[:: max(1, len(rows) // wanted)]


def agreement(row: Row, classes: Sequence[Class]) -> tuple[int, int]:
    """How many of the row's cells in columns of numbers or dates are such, and how many are something else."""
    pairs = [(class_of(cell), expected) for cell, expected in zip(row, classes) if expected in VALUES]
    fitting = sum(found == expected for found, expected in pairs)
    return fitting, sum(found not in ("empty", "missing") for found, _ in pairs) - fitting


def has_values(row: Row) -> bool:
    return any(class_of(cell) in VALUES for cell in row)


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def is_comment(row: Row) -> bool:
    first = row[0] if row else ""
    if first == "%" or first.startswith("% "):
        return len(row) == 1 or (first == "%" and all(row) and not any(map(UNIT.fullmatch, row[1:])))
    return first.startswith(("#", "//", "```")) and class_of(first) == "text"


def uncommented(row: Row, extra: bool) -> Row:
    """A header without the # that numpy and others put before it. `# of visits` keeps it."""
    if row[0] in ("#", "%"):
        return row[1:] if extra else row
    return [re.sub(r"^(#|//) (?!of )", "", row[0]), *row[1:]]


def is_setting(row: Row) -> bool:
    cells = filled(row)
    return 0 < len(cells) <= 2 and bool(_SETTING.fullmatch(cells[0]))


def is_sentence(row: Row) -> bool:
    """Whether the cells are one sentence, cut at its spaces or its commas."""
    cells, words = filled(row), " ".join(row).split()
    if len(cells) < 2 or not words[0].istitle() or "?" in "".join(cells):
        return False
    small = sum(bool(_SMALL_WORDS.fullmatch(word)) for word in words)
    if len(words) == len(cells):
        return len(words) > 2 and (small > 0 or bool(re.fullmatch(r"[a-z]{5,}[.:]", words[-1])))
    return small > 1 and len(cells) <= 3 and all(cell[0].islower() and " " in cell for cell in cells[1:])


def is_prose(line: str) -> bool:
    """Whether a line among aligned columns is written as a sentence is, with no wide gap and few capitals."""
    words = line.split()
    plain = sum(word.strip(",.:;").isalpha() and word.islower() for word in words[1:])
    return len(words) > 2 and "  " not in line.strip() and words[0].istitle() and 2 * plain >= len(words)


def is_ruler(row: Row) -> bool:
    """Whether the row is a line drawn across the table."""
    text = "".join(row)
    return len(text) >= 3 and not text.strip("-=_:+|─ ")


def excerpt(row: Row, most: int = 60) -> str:
    text = ", ".join(" ".join(cell.split()) for cell in filled(row))
    return text if len(text) <= most else text[: most - 1] + "…"
