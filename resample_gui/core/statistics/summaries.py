"""Statistics of one column, and the correlation of two."""

from typing import Annotated, Literal

from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.positive import POSITIVE_DEFAULT, positive_level
from resample_gui.core.data.rows import Rows, Use, numbers_of
from resample_gui.core.data.table import Column, Table, suggestion
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.ranks import QuantileEstimator, TrimmedMeanEstimator
from resample_gui.core.estimators.spearman import Spearman
from resample_gui.core.problems import InputError
from resample_gui.core.shuffling import choice, plain
from resample_gui.core.shuffling.null import Null
from resample_gui.core.spec.declaration import Level, NumberColumn
from resample_gui.core.spec.markers import Labels, NamesColumn, NamesLevel
from resample_gui.core.statistics.base import Statistic


class OfColumn(Statistic):
    column: NumberColumn = Field(title="Column", description="The column to summarise.")

    def uses(self) -> list[Use]:
        return [(self.column, "column")]

    def estimator(self, table: Table) -> Estimator:
        return self.summary(numbers_of(table, self.column, "column")).named(f"{self.noun} of {self.column}")

    @property
    def noun(self) -> str:
        return self.label.lower()

    def summary(self, x: Floats) -> Estimator:
        raise NotImplementedError


class Mean(OfColumn):
    """The average."""

    label = "Mean"
    kind: Literal["mean"] = "mean"

    def summary(self, x: Floats) -> Estimator:
        return Moment("mean", x)


class Median(OfColumn):
    """The middle value."""

    label = "Median"
    kind: Literal["median"] = "median"

    def summary(self, x: Floats) -> Estimator:
        return QuantileEstimator(x, 0.5)


class TrimmedMean(OfColumn):
    """The mean without the smallest and largest values."""

    label = "Trimmed mean"
    kind: Literal["trimmed_mean"] = "trimmed_mean"
    trim: float = Field(0.1, ge=0, lt=0.5, title="Trim", description="The share of rows to drop at each end.")

    @property
    def noun(self) -> str:
        return f"{100 * self.trim:g}% trimmed mean"

    def summary(self, x: Floats) -> Estimator:
        return TrimmedMeanEstimator(x, self.trim)


class Sd(OfColumn):
    """The standard deviation, with divisor n − 1."""

    label = "Standard deviation"
    kind: Literal["sd"] = "sd"

    def summary(self, x: Floats) -> Estimator:
        return Moment("sd", x)


class Variance(OfColumn):
    """The variance, with divisor n − 1."""

    label = "Variance"
    kind: Literal["variance"] = "variance"

    def summary(self, x: Floats) -> Estimator:
        return Moment("var", x)


class Quantile(OfColumn):
    """The value that a given share of the rows lie below."""

    label = "Quantile"
    kind: Literal["quantile"] = "quantile"
    q: float = Field(0.5, ge=0, le=1, title="Share below", description="0.25 is the lower quartile and 0.5 the median.")

    @property
    def noun(self) -> str:
        return f"{self.q:g} quantile"

    def summary(self, x: Floats) -> Estimator:
        return QuantileEstimator(x, self.q)


def level_of(column: Column, level: str | None, field: str) -> tuple[int, str]:
    """The code and name of one level of a category, by default the positive one."""
    levels = list(column.levels)
    if level is not None and level not in levels:
        raise InputError(f'"{column.name}" has no value "{level}". {suggestion(level, levels, "values")}', field)
    code = positive_level(levels) if level is None else levels.index(level)
    return code, levels[code]


def indicator(column: Column, level: str | None) -> tuple[Floats, str]:
    """1 where the column has this level, and the level's name. A level that the rows at hand lack gives all 0."""
    if column.kind == "number" and level in (None, "0", "1") and ((column.values == 0) | (column.values == 1)).all():
        return (column.values == int(level or 1)).astype(float), level or "1"
    levels = column if column.kind == "category" else column.as_category()
    code, name = level_of(levels, level, "level")
    return (levels.values == code).astype(float), name


class Proportion(Statistic):
    """The share of rows with one value."""

    label = "Proportion"
    kind: Literal["proportion"] = "proportion"
    column: Annotated[str, NamesColumn(prefers="values")] = Field(
        title="Column", description="The column whose values are counted."
    )
    level: Annotated[Level | None, NamesLevel("column")] = Field(
        None, title="Value", description=f"The value to count: {POSITIVE_DEFAULT}."
    )

    def uses(self) -> list[Use]:
        return [(self.column, "column")]

    @property
    def counted_column(self) -> str:
        return self.column

    def estimator(self, table: Table) -> Estimator:
        x, level = indicator(table.column(self.column), self.level)
        return Moment("mean", x).named(f"proportion with {self.column} = {level}")


class OfPair(Statistic):
    columns: tuple[NumberColumn, NumberColumn] = Field(title="Columns", description="Two numeric columns.")

    def uses(self) -> list[Use]:
        return [(name, "columns") for name in self.columns]

    def pair(self, table: Table) -> tuple[Floats, Floats]:
        return numbers_of(table, self.columns[0], "columns"), numbers_of(table, self.columns[1], "columns")


class Correlation(OfPair):
    """How closely two columns rise and fall together."""

    label = "Correlation"
    relates_columns = True
    kind: Literal["correlation"] = "correlation"
    measure: Annotated[Literal["pearson", "spearman"], Labels(pearson="Pearson", spearman="Spearman (ranks)")] = Field(
        "pearson", title="Measure", description="Pearson's measures a straight line, and Spearman's any steady trend."
    )

    @property
    def name(self) -> str:
        return f"{'Spearman ' if self.measure == 'spearman' else ''}correlation of {' and '.join(self.columns)}"

    def estimator(self, table: Table) -> Estimator:
        x, y = self.pair(table)
        return (Moment("cor", x, y) if self.measure == "pearson" else Spearman(x, y)).named(self.name)

    def null(self, rows: Rows, studentize: bool) -> Null:
        test = choice.of_correlation if studentize else plain.of_correlation
        return test(*self.pair(rows.table), self.columns, self.measure == "spearman", rows)
