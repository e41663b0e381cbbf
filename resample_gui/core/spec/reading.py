"""The choices that say how a data file is read. Whatever is left out is worked out from the file."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from resample_gui.core.data.table import Kind
from resample_gui.core.problems import Fix, InputError, Problem
from resample_gui.core.spec.declaration import Declaration, Level
from resample_gui.core.spec.markers import Labels

Separator = Literal["comma", "semicolon", "tab", "pipe", "spaces", "aligned", "none"]
Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first", "year_first"]
BelowLimit = Literal["half", "limit", "zero", "missing"]
Clock = Literal["hours_minutes", "minutes_seconds"]

MOST_HEADER_ROWS = 20
SEPARATOR_LABELS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "pipe": "Vertical bar",
    "spaces": "Spaces",
    "aligned": "Aligned columns",
    "none": "None (one column)",
}
_TYPED = {",": "comma", ";": "semicolon", "\t": "tab", "\\t": "tab", "|": "pipe", " ": "spaces"}


def _named(value: object) -> object:
    return _TYPED.get(value, value) if isinstance(value, str) else value


def _joined(codes: object) -> object:
    return ", ".join(map(str, codes)) if isinstance(codes, list | tuple) else codes


class Doubt(Problem):
    """A warning that the file may be laid out otherwise, which the window answers by opening the preview."""


def doubt(message: str, fix: Fix | None = None) -> Doubt:
    return Doubt("warning", message, fix)


def column_letters(place: int) -> str:
    """A, B, … Z, AA for the places 0, 1, … 25, 26."""
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def column_place(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


@dataclass(frozen=True)
class Area:
    """A range of cells. Places count from 0 and leave out the ends, as in a slice. With no `bottom`, it runs on."""

    top: int
    left: int
    bottom: int | None
    right: int

    @classmethod
    def of(cls, text: str) -> "Area":
        match = re.fullmatch(
            r"([A-Z]{1,4})([1-9]\d{0,9}):([A-Z]{1,4})([1-9]\d{0,9})?", re.sub(r"[$ ]", "", text.upper())
        )
        if match:
            bottom = int(match[4]) if match[4] else None
            area = cls(int(match[2]) - 1, column_place(match[1]), bottom, column_place(match[3]) + 1)
            if area.left < area.right and (bottom is None or area.top < bottom):
                return area
        raise InputError(
            f'"{text}" is not a range. Give the top left cell and then the bottom right one, as in B10:G13, '
            "or B10:G to read to the last row.",
            "range",
        )

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top + 1}:{column_letters(self.right - 1)}{self.bottom or ''}"


class Reading(Declaration):
    """How the data file is read."""

    separator: Annotated[Separator | None, BeforeValidator(_named)] = Field(
        default=None, title="Separator", description="What stands between the cells of a row."
    )
    decimal: Decimal | None = Field(
        default=None, title="Decimal mark", description="The mark before the decimals, which settles what 1,234 means."
    )
    header_row: int | None = Field(
        default=None,
        ge=0,
        title="Header row",
        description="The line that holds the column names, counting from 1, or 0 if no line does.",
    )
    header_rows: int | None = Field(
        default=None,
        ge=0,
        le=MOST_HEADER_ROWS,
        title="Header rows",
        description="How many rows hold the column names. Each column's are joined into one name.",
    )
    range: str | None = Field(
        default=None,
        title="Range",
        description="The cells that hold the table and its header, such as B10:G13, or B10:G to read to the last row.",
    )
    encoding: str | None = Field(
        default=None, title="Encoding", description="How the text is stored, such as utf-8, cp1250 or shift_jis."
    )
    sheet: Level | None = Field(default=None, title="Sheet", description="The name of the workbook's sheet to read.")
    date_order: Annotated[
        DateOrder | None,
        Labels(none="Automatic", day_first="Day first", month_first="Month first", year_first="Year first"),
    ] = Field(default=None, title="Date order", description="What comes first in a date such as 03/04/20.")
    last_year: int | None = Field(
        default=None,
        ge=1100,
        le=2999,
        title="Last year",
        description="The latest year that a two-digit year can stand for. If left out, it is this year.",
    )
    clock: Clock | None = Field(default=None, title="Times", description="What the two parts of 12:30 are.")
    below_limit: BelowLimit = Field(
        default="half",
        title="Below a limit",
        description="What a value such as <0.05 becomes: half the limit, the limit, zero or missing.",
    )
    kinds: dict[str, Kind] = Field(
        default_factory=dict, title="Kinds", description="Columns to read as a number, a category or a date."
    )
    missing: tuple[Level, ...] = Field(
        default=(), title="Missing values", description="Further values that mean missing, such as -999."
    )
    missing_codes: dict[str, Annotated[Level, BeforeValidator(_joined)]] = Field(
        default_factory=dict,
        title="Codes for missing",
        description="Values that mean missing in one column only, with commas between them, such as 98,99.",
    )
    keep_case: tuple[str, ...] = Field(
        default=(), title="Keep case", description="Columns in which levels that differ only by case stay apart."
    )
    keep_markers: tuple[str, ...] = Field(
        default=(), title="Keep markers", description="Columns in which NA, ? and their like are levels, not missing."
    )
    keep_rows: bool = Field(
        default=False, title="Keep every row", description="Read rows that look like units, totals or notes as data."
    )
    skip_long_rows: bool = Field(
        default=False, title="Skip long rows", description="Leave out rows that have more cells than there are columns."
    )
    skip_hidden_rows: bool = Field(
        default=False, title="Skip hidden rows", description="Leave out the rows that a workbook's sheet hides."
    )
    filter: tuple[str, ...] = Field(
        default=(), title="Filter", description="Conditions that a row must all meet, such as year >= 76."
    )

    @property
    def chosen(self) -> dict[str, Any]:
        """As plain values, without the defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)

    @property
    def area(self) -> Area | None:
        return Area.of(self.range) if self.range else None

    @property
    def ends_at_a_gap(self) -> bool:
        """Whether another table may start under this one, which it cannot within a range that has a last row."""
        return not self.keep_rows and not (self.area and self.area.bottom)


# These name columns, and so lapse when the file is read with other columns.
BY_COLUMN = ("kinds", "missing_codes", "keep_case", "keep_markers")
