"""What a single cell looks like, which is all that the search for the table's layout goes by."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from resample_gui.files.reader.dates import date_form
from resample_gui.files.reader.markers import INFINITE, is_missing_value
from resample_gui.files.reader.numbers import number_form
from resample_gui.files.reader.words import shape_of

Class = Literal["empty", "missing", "number", "date", "text"]
Row = list[str]
VALUES = ("number", "date")
UNIT = re.compile(
    r"[(\[<].*[)\]>]|[-–%‰$€£#°]|°\s?[CFK]|[\w°%]+(/[\w^°]+)+|[kcmµμunpMG]?(g|m|s|l|L|N|V|A|W|J|Pa|Hz|M|mol|Wh)[23²³]?"
    r"|(?i:K|h|hrs?|hours?|min|sec|seconds|minutes|days?|years?|yrs?|units?|deg\s?[cf]?|ppm|ppb|rpm|bpm|bar|psi|mmHg|dB"
    r"|lbs?|in|ft|mph|mpg|usd|eur|gbp|a\.?u\.?|counts?|percent|pcs|kcal|yyyy.*|dd.mm.*|mm.dd.*|hh:mm.*)"
)


@lru_cache(4096)
def class_of(cell: str) -> Class:
    return _class_of_shape(shape_of(cell))


@lru_cache(4096)
def _class_of_shape(shape: str) -> Class:
    if not shape:
        return "empty"
    if is_missing_value(shape) or INFINITE.fullmatch(shape):
        return "missing"
    return "date" if date_form(shape) else "number" if number_form(shape) else "text"


def column_classes(rows: Sequence[Row]) -> list[Class]:
    """The class that most cells of each column have."""
    classes: list[Class] = []
    for cells in zip_longest(*rows, fillvalue=""):
        counts = Counter(map(class_of, cells))
        known: list[Class] = ["number", "date", "text"]
        commonest = max(known, key=counts.__getitem__)
        classes.append(commonest if counts[commonest] else "missing" if counts["missing"] else "empty")
    return classes


def agreement(row: Row, classes: Sequence[Class]) -> tuple[int, int]:
    """How many of the row's cells in columns of numbers or dates are such, and how many are something else."""
    pairs = [(class_of(cell), expected) for cell, expected in zip(row, classes) if expected in VALUES]
    fitting = sum(found == expected for found, expected in pairs)
    return fitting, sum(found not in ("empty", "missing") for found, _ in pairs) - fitting


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def is_comment(row: Row) -> bool:
    first = row[0] if row else ""
    if first == "%" or first.startswith("% "):
        return len(row) == 1 or (first == "%" and all(row) and not any(map(UNIT.fullmatch, row[1:])))
    return first.startswith(("#", "//", "```")) and class_of(first) == "text"


def is_ruler(row: Row) -> bool:
    """Whether the row is a line drawn across the table."""
    text = "".join(row)
    return len(text) >= 3 and not text.strip("-=_:+|─ ")


def excerpt(row: Row, most: int = 60) -> str:
    text = ", ".join(" ".join(cell.split()) for cell in filled(row))
    return text if len(text) <= most else text[: most - 1] + "…"
