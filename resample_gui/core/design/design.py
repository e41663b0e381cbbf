"""The response and predictors of a prediction problem, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.positive import positive_level
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.table import SECONDS_A_DAY, Column, suggestion
from resample_gui.core.design.outcomes import Outcome, outcome_of
from resample_gui.core.problems import Fix, InputError
from resample_gui.core.running.stopping import checkpoint

MOST_CLASSES = 50
MOST_LEVELS = 2_000
_PART_CELLS = 1 << 16
_LONG_COLUMN = 16_000


@dataclass(frozen=True, eq=False)
class Design:
    """`numbers` holds the numeric predictors, one for each of `names`: a matrix, or a list if too long to copy.

    A model is only ever given the design of its training rows, so it cannot learn from any other.
    """

    response: Column
    names: tuple[str, ...]
    numbers: Floats | list[Floats]
    factors: tuple[Column, ...] = ()
    groups: Column | None = None
    times: Column | None = None
    # The numeric predictors that are dates, which are held as days since 1970.
    dates: tuple[str, ...] = ()

    @property
    def y(self) -> np.ndarray:
        return self.response.values

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def classes(self) -> int:
        """How many classes the response has, or 0 for a number."""
        return len(self.response.levels)

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.response)

    @property
    def chance(self) -> Floats:
        """The best prediction that ignores the predictors."""
        return self.outcome.chance(self.y)

    @property
    def predictors(self) -> tuple[str, ...]:
        return (*self.names, *(factor.name for factor in self.factors))

    @property
    def matrix(self) -> Floats:
        """The numeric predictors, (predictors, rows)."""
        return np.asarray(self.numbers).reshape(len(self.names), self.rows)

    def numbers_of(self, names: tuple[str, ...]) -> Floats | list[Floats]:
        if names == self.names:
            return self.numbers
        return _held([self.numbers[self.names.index(name)] for name in names])

    def parts(self) -> list[Floats]:
        """The numeric predictors a few at a time, each (predictors, rows), so that work on them stays in cache."""
        step = _PART_CELLS // self.rows + 1
        if step == 1:
            return [values[None] for values in self.numbers]
        return [np.asarray(self.numbers[first : first + step]) for first in range(0, len(self.names), step)]

    def terms(self, degree: int = 1) -> int:
        """How many coefficients a polynomial of this degree has."""
        return 1 + degree * len(self.names) + sum(len(factor.levels) - 1 for factor in self.factors)

    def filled(self, degree: int = 1) -> int:
        """How many of those terms are not zero in a row."""
        return 1 + degree * len(self.names) + len(self.factors)

    def take(self, rows: Ints | slice) -> "Design":
        numbers: Floats | list[Floats]
        if isinstance(self.numbers, list):
            numbers = _held(
                [values[rows] if isinstance(rows, slice) else _taken(values, rows) for values in self.numbers]
            )
        else:
            numbers = self.numbers[:, rows] if isinstance(rows, slice) else self.numbers.take(rows, axis=1)
        groups, times = (None if column is None else column.take(rows) for column in (self.groups, self.times))
        factors = tuple(factor.take(rows) for factor in self.factors)
        return Design(self.response.take(rows), self.names, numbers, factors, groups, times, self.dates)

    def sample(self, rows: int) -> "Design":
        """Evenly spaced rows: at least this many, or all."""
        return self if self.rows < 2 * rows else self.take(slice(None, None, self.rows // rows))

    def keep(self, positions: Ints) -> "Design":
        """Only the predictors at these positions in `predictors`."""
        split = len(self.names)
        numeric = [position for position in sorted(positions) if position < split]
        return replace(
            self,
            names=tuple(self.names[position] for position in numeric),
            numbers=_held([self.numbers[position] for position in numeric]),
            factors=tuple(self.factors[position - split] for position in sorted(positions) if position >= split),
        )

    def with_response(self, values: np.ndarray) -> "Design":
        return replace(self, response=replace(self.response, values=values))

    def positive_class(self, chosen: str | None) -> int:
        levels = list(self.response.levels)
        if chosen is None or not levels:
            return positive_level(levels)
        if chosen not in levels:
            hint = suggestion(chosen, levels, "classes")
            raise InputError(f'"{self.response.name}" has no class "{chosen}". {hint}', "positive")
        return levels.index(chosen)


def _held(columns: list[Floats]) -> Floats | list[Floats]:
    return np.array(columns) if columns and len(columns[0]) < _LONG_COLUMN else columns


def _taken(values: Floats, rows: Ints) -> Floats:
    checkpoint()
    return values.take(rows)


def build_design(rows: Rows, response: str, predictors: Sequence[str], classify: bool) -> Design:
    """`classify` asks for a numeric response, such as 0/1, to be read as classes."""
    if response in predictors:
        others = {"method": {"predictors": [name for name in predictors if name != response]}}
        raise InputError(
            f'"{response}" is the response, so it cannot also be a predictor. Remove it from the predictors.',
            "predictors",
            Fix(f'Remove "{response}"', others),
        )
    columns = [rows.table.column(name) for name in dict.fromkeys(predictors)]
    numeric = [column for column in columns if column.kind != "category"]
    numbers = [as_predictor(column) for column in numeric]
    return Design(
        _response(rows.table.column(response), classify),
        tuple(column.name for column in numeric),
        _held(numbers),
        tuple(_factor(column) for column in columns if column.kind == "category"),
        rows.groups,
        rows.times,
        tuple(column.name for column in numeric if column.kind == "date"),
    )


def as_predictor(column: Column) -> Floats:
    """A number, or a date in days."""
    return column.values / SECONDS_A_DAY if column.kind == "date" else column.values


def _response(column: Column, classify: bool) -> Column:
    if column.kind == "date":
        raise InputError(f'"{column.name}" holds dates. Choose a number or a category as the response.', "response")
    if column.kind == "number" and not classify:
        return column
    if column.distinct > MOST_CLASSES or (
        column.kind == "number" and column.distinct > 2 and (column.values % 1).any()
    ):
        held = "numbers" if column.kind == "number" else "texts"
        raise InputError(
            f'"{column.name}" holds {column.distinct:,} different {held}, so it is not a set of up to {MOST_CLASSES} '
            f"classes. Choose another response{', or a model and metric for numbers' if held == 'numbers' else ''}.",
            "response",
        )
    classes = column.as_category()
    if len(classes.levels) < 2:
        raise InputError(
            f'"{column.name}" is "{classes.levels[0]}" in every usable row, so there is nothing to predict. '
            "Choose a response with at least two classes.",
            "response",
        )
    return classes


def _factor(column: Column) -> Column:
    levels, rows = column.distinct, len(column.values)
    if levels > MOST_LEVELS or levels > max(0.7 * rows, 4) or levels > max(0.5 * rows, 20):
        cause = f"more than the limit of {MOST_LEVELS:,}" if levels <= 0.5 * rows else "too few rows each to learn from"
        raise InputError(
            f'"{column.name}" has {levels:,} different values in {rows:,} rows, {cause}. '
            "It looks like a name or an ID: remove it from the predictors.",
            "predictors",
        )
    return column.as_category()
