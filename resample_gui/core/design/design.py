"""The response and predictors of a prediction problem, as arrays."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.data.positive import positive_level
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.table import Column, as_predictor, suggestion
from resample_gui.core.design.outcomes import Outcome, outcome_of
from resample_gui.core.problems import Fix, InputError, quoted
from resample_gui.core.running.stopping import checkpoint

if TYPE_CHECKING:
    from resample_gui.core.design.shapes import Shape

MISSING_LEVEL = "(missing)"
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
    # The curves and interactions that a model gives to some predictors.
    shapes: tuple["Shape", ...] = ()
    # Whether a number may be missing, and is then filled in from the training rows.
    impute: bool = False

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

    @cached_property
    def has_gaps(self) -> bool:
        return self.impute and any(np.isnan(part).any() for part in self.parts())

    @property
    def unshaped(self) -> "Design":
        """Only the numeric predictors that have no curve of their own."""
        if not self.shapes:
            return self
        curved = {name for shape in self.shapes if shape.is_curve for name in shape.predictors}
        names = tuple(name for name in self.names if name not in curved)
        return replace(self, names=names, numbers=self.numbers_of(names), factors=(), shapes=())

    def numbers_of(self, names: tuple[str, ...]) -> Floats | list[Floats]:
        if names == self.names:
            return self.numbers
        position = {name: at for at, name in enumerate(self.names)}
        return _held([self.numbers[position[name]] for name in names])

    def parts(self) -> list[Floats]:
        """The numeric predictors a few at a time, each (predictors, rows), so that work on them stays in cache."""
        step = _PART_CELLS // self.rows + 1
        if step == 1:
            return [values[None] for values in self.numbers]
        return [np.asarray(self.numbers[first : first + step]) for first in range(0, len(self.names), step)]

    def terms(self, degree: int = 1) -> int:
        """How many coefficients a polynomial of this degree has."""
        return self.filled(degree) + sum(len(factor.levels) - 2 for factor in self.factors)

    def filled(self, degree: int = 1) -> int:
        """How many of those terms are not zero in a row."""
        curved = sum(shape.is_curve for shape in self.shapes)
        return (
            1
            + degree * (len(self.names) - curved)
            + len(self.factors)
            + sum(shape.width(self) for shape in self.shapes)
        )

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
        response = self.response.take(rows)
        return Design(response, self.names, numbers, factors, groups, times, self.dates, self.shapes, self.impute)

    def sample(self, rows: int) -> "Design":
        """Evenly spaced rows: at least this many, or all."""
        return self if self.rows < 2 * rows else self.take(slice(None, None, self.rows // rows))

    def keep(self, positions: Ints) -> "Design":
        """Only the predictors at these positions in `predictors`."""
        split = len(self.names)
        numeric = [position for position in sorted(positions) if position < split]
        kept = (
            {name for position, name in enumerate(self.predictors) if position in positions} if self.shapes else set()
        )
        return replace(
            self,
            names=tuple(self.names[position] for position in numeric),
            numbers=_held([self.numbers[position] for position in numeric]),
            factors=tuple(self.factors[position - split] for position in sorted(positions) if position >= split),
            shapes=tuple(shape for shape in self.shapes if kept.issuperset(shape.predictors)),
        )

    def only(self, names: Collection[str]) -> "Design":
        wanted = set(names)
        positions = [position for position, name in enumerate(self.predictors) if name in wanted]
        return self if len(positions) == len(self.predictors) else self.keep(np.array(positions, int))

    def with_predictor(self, name: str, values: Array) -> "Design":
        """With other numbers, or codes of levels, for one predictor."""
        if name not in self.names:
            factors = (replace(each, values=values) if each.name == name else each for each in self.factors)
            return replace(self, factors=tuple(factors))
        numbers = self.numbers.copy()
        numbers[self.names.index(name)] = values
        return replace(self, numbers=numbers)

    def values_of(self, name: str) -> Array:
        position = self.predictors.index(name)
        return self.numbers[position] if position < len(self.names) else self.factors[position - len(self.names)].values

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


def build_design(rows: Rows, response: str, predictors: Sequence[str], classify: bool, impute: bool = False) -> Design:
    """`classify` asks for a numeric response, such as 0/1, to be read as classes."""
    if response in predictors:
        others = {"method": {"predictors": [name for name in predictors if name != response]}}
        raise InputError(
            f'"{response}" is the response, so it cannot also be a predictor. Remove it from the predictors.',
            "predictors",
            Fix(f'Remove "{response}"', others),
        )
    columns = [rows.table.column(name) for name in dict.fromkeys(predictors)]
    _require_unknown(rows.table.column(response), columns)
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
        impute=impute,
    )


def _require_unknown(response: Column, predictors: list[Column]) -> None:
    """A computed column must not carry the response into the predictors."""
    telling = [column for column in predictors if column.sources & response.sources]
    if not telling or not response.sources <= frozenset().union(*(column.sources for column in telling)):
        return
    names = [column.name for column in telling]
    relation = (
        "is made from" if response.origin and not any(each.origin for each in telling) else "shares its source with"
    )
    if response.origin is None:
        fact = f'{quoted(names)} is made from the response, "{response.name}"'
    else:
        fact = f'The response, "{response.name}", {relation} {quoted(names)}'
    others = [column.name for column in predictors if column.name != names[0]]
    raise InputError(
        f'{fact}, so the predictors would give the answer away. Remove "{names[0]}" from the predictors.',
        "predictors",
        Fix(f'Remove "{names[0]}"', {"method": {"predictors": others}}),
    )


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
    return with_missing_level(column.as_category())


def with_missing_level(factor: Column) -> Column:
    if not factor.missing:
        return factor
    levels = list(dict.fromkeys([*factor.levels, MISSING_LEVEL]))
    return replace(factor, values=np.where(factor.present, factor.values, levels.index(MISSING_LEVEL)), levels=levels)
