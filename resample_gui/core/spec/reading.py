"""The choices that say how a data file is read. Whatever is left out is worked out from the file."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from resample_gui.core.data.table import Kind
from resample_gui.core.spec.declaration import Declaration, Level
from resample_gui.core.spec.markers import Labels

Separator = Literal["comma", "semicolon", "tab", "pipe", "spaces", "aligned", "none"]
Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first", "year_first"]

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
    encoding: str | None = Field(
        default=None, title="Encoding", description="How the text is stored, such as utf-8, cp1250 or shift_jis."
    )
    sheet: Level | None = Field(default=None, title="Sheet", description="The name of the workbook's sheet to read.")
    date_order: Annotated[
        DateOrder | None,
        Labels(none="Automatic", day_first="Day first", month_first="Month first", year_first="Year first"),
    ] = Field(default=None, title="Date order", description="What comes first in a date such as 03/04/20.")
    kinds: dict[str, Kind] = Field(
        default_factory=dict, title="Kinds", description="Columns to read as a number, a category or a date."
    )
    missing: tuple[Level, ...] = Field(
        default=(), title="Missing values", description="Further values that mean missing, such as -999."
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
    filter: tuple[str, ...] = Field(
        default=(), title="Filter", description="Conditions that a row must all meet, such as year >= 76."
    )
