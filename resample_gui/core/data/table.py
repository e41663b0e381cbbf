"""A table of data: named columns of numbers, categories or dates."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Literal

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints, Mask
from resample_gui.core.problems import InputError, Problem, quoted

Kind = Literal["number", "category", "date"]
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Origin:
    """How a computed column was made.

    `sources` are the file's columns whose values in the same row went into it. `arithmetic` is its parsed formula, if
    that needs only the row's own numbers. `lag` is a column and a number of rows, if it is just an earlier value.
    """

    sources: frozenset[str]
    arithmetic: Any = None
    lag: tuple[str, int] | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    A number is a finite float64 and a date is float64 seconds since 1970; both are NaN where missing.
    A category is int32 positions in `levels`, and -1 where missing. Levels are sorted unless a step has ordered them.
    """

    name: str
    kind: Kind
    values: Array
    levels: Sequence[str] = ()
    origin: Origin | None = None

    @property
    def sources(self) -> frozenset[str]:
        return self.origin.sources if self.origin else frozenset([self.name])

    @property
    def present(self) -> Mask:
        return self.values >= 0 if self.kind == "category" else ~np.isnan(self.values)

    @cached_property
    def missing(self) -> int:
        return len(self.values) - int(np.count_nonzero(self.present))

    @cached_property
    def distinct(self) -> int:
        known = self.values[self.present]
        if self.kind == "category":
            return int(np.count_nonzero(np.bincount(known)))
        known.sort()
        return int(np.count_nonzero(known[1:] != known[:-1])) + bool(len(known))

    def take(self, rows: Ints | Mask | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def as_category(self) -> "Column":
        """The column with each value that occurs as a level, and no other levels."""
        present = self.present
        known = self.values[present] if self.missing else self.values
        if self.kind == "category":
            occurs = np.bincount(known, minlength=len(self.levels)) > 0
            if occurs.all():
                return self
            values, positions = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[known]
        else:
            values, positions = np.unique(known, return_inverse=True)
        codes = np.full(len(present), -1, np.int32)
        codes[present] = positions
        return Column(self.name, "category", codes, [self.spell(value) for value in values.tolist()], self.origin)

    def codes_in(self, levels: Sequence[str]) -> Ints:
        """Each row's position among other levels, whatever its case: one past them for any other, and -1 if missing."""
        own = self.as_category()
        exact = {level: code for code, level in enumerate(levels)}
        folded = {level.casefold(): code for code, level in enumerate(levels)}
        codes = [exact.get(level, folded.get(level.casefold(), len(levels))) for level in own.levels]
        return np.array([*codes, -1], np.int32)[own.values]

    def spell(self, value: float) -> str:
        """One of `values` as text, empty where it is missing."""
        if self.kind == "category":
            return self.levels[int(value)] if value >= 0 else ""
        if value != value:
            return ""
        if self.kind == "date":
            unit: Any = "D" if value % SECONDS_A_DAY == 0 else "s" if value % 1 == 0 else "ms"
            return str(np.datetime_as_string(np.datetime64(round(value * 1000), "ms"), unit))
        return repr(float(value)).removesuffix(".0")

    def to_dict(self) -> dict[str, Any]:
        summary: list[float | str | None] = [None] * 3
        if self.kind != "category" and self.distinct:
            known = self.values[self.present]
            figures = [float(figure) for figure in (np.sum(known / len(known)), known.min(), known.max())]
            summary = [self.spell(round(figure)) if self.kind == "date" else figure for figure in figures]
        facts = {"name": self.name, "kind": self.kind, "missing": self.missing, "distinct": self.distinct}
        return facts | dict(zip(("mean", "min", "max"), summary))


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length with distinct names, and what was skipped or reinterpreted in reading them.

    `kept` holds each row's position in the table as first read, once some rows have been taken from it.
    """

    columns: tuple[Column, ...]
    problems: tuple[Problem, ...] = ()
    kept: Ints | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str, field: str | None = None) -> Column:
        """The column called `name`; `field` is the parameter that asked for it."""
        if name in self.by_name:
            return self.by_name[name]
        raise InputError(f'There is no column "{name}". {suggestion(name, self.by_name, "columns")}', field)

    def with_column(self, column: Column, problems: Iterable[Problem] = ()) -> "Table":
        """In place of the column of its name, or else at the end."""
        columns = tuple((self.by_name | {column.name: column}).values())
        return Table(columns, (*self.problems, *problems), self.kept)

    def take(self, rows: Ints | Mask) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return Table(columns, self.problems, (self.row_numbers - 1)[rows])

    @property
    def row_numbers(self) -> Ints:
        """Each row's number in the table as first read, counting from 1."""
        return np.arange(1, self.rows + 1) if self.kept is None else self.kept + 1

    def to_dict(self) -> dict[str, Any]:
        """What `resample-cli describe --json` prints."""
        return {
            "rows": self.rows,
            "columns": [column.to_dict() for column in self.columns],
            "problems": [problem.to_dict() for problem in self.problems],
        }


def suggestion(name: str, names: Iterable[str], what: str) -> str:
    """A sentence that offers the nearest of `names`, or lists them."""
    folded = {other.casefold(): other for other in names}
    near = difflib.get_close_matches(name.casefold(), folded, 1)
    return f'Did you mean "{folded[near[0]]}"?' if near else f"The {what} are {quoted(folded.values(), 12)}."


def as_predictor(column: Column) -> Floats:
    """A number, or a date in days."""
    return column.values / SECONDS_A_DAY if column.kind == "date" else column.values


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name, or else with the first number that makes it new."""
    return next(each for number in count(1) if (each := name if number == 1 else f"{name}_{number}") not in taken)
