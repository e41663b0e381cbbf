"""Statistics that compare two groups of rows, or two paired columns."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.positive import POSITIVE_DEFAULT
from resample_gui.core.data.rows import Rows, Use, numbers_of
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.base import Estimator, within
from resample_gui.core.estimators.contrast import Contrast, centre_of
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.problems import InputError, quoted
from resample_gui.core.shuffling import choice, plain
from resample_gui.core.shuffling.null import Null
from resample_gui.core.spec.declaration import AnyColumn, Level, NumberColumn
from resample_gui.core.spec.markers import Labels, NamesColumn, NamesLevel, ShownWhen
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.summaries import OfPair, indicator, level_of

GroupsColumn = Annotated[
    str,
    NamesColumn(prefers="groups"),
    Field(title="Between", description="The column that says which group each row is in."),
]


class OfGroups(Statistic):
    """The means, medians or proportions of a column, in the groups of another."""

    column: AnyColumn = Field(title="Column", description="The column to compare.")
    by: GroupsColumn
    of: Annotated[
        Literal["mean", "median", "proportion"], Labels(mean="Means", median="Medians", proportion="Proportions")
    ] = Field("mean", title="Of", description="What is compared between the groups.")
    level: Annotated[
        Level | None, NamesLevel("column"), ShownWhen(lambda values, _: values.get("of") == "proportion")
    ] = Field(None, title="Value", description=f"For proportions, the value to count: {POSITIVE_DEFAULT}.")

    def uses(self) -> list[Use]:
        return [(self.column, "column"), (self.by, "by")]

    @property
    def counted_column(self) -> str | None:
        return self.column if self.of == "proportion" else None

    def measured(self, table: Table) -> tuple[Floats, str]:
        """The values that are compared, and their name."""
        if self.of != "proportion":
            return numbers_of(table, self.column, "column"), self.column
        x, level = indicator(table.column(self.column), self.level)
        return x, f"with {self.column} = {level}"


class TwoGroups(Statistic):
    column: NumberColumn = Field(title="Column", description="The column to compare.")
    by: GroupsColumn
    levels: Annotated[tuple[Level, Level] | None, NamesLevel("by")] = Field(
        None, title="Groups", description="The first group and the second: by default the only two, in sorted order."
    )
    # What the statistic is when the groups do not differ.
    no_effect: ClassVar[float] = 0.0

    def uses(self) -> list[Use]:
        return [(self.column, "column"), (self.by, "by")]

    def sides(self, table: Table) -> tuple[list[Mask], list[str]]:
        """The rows and the name of each of the two groups."""
        by = table.column(self.by).as_category()
        if self.levels is None and len(by.levels) != 2:
            remedy = "Choose the two to compare." if len(by.levels) > 2 else "Choose a column with two."
            raise InputError(
                f'A comparison needs two groups, but "{self.by}" has {quoted(by.levels)}. {remedy}', "levels"
            )
        names = list(self.levels or by.levels)
        if names[0] == names[1]:
            raise InputError(f'Both groups are "{names[0]}". Choose two different ones.', "levels")
        return [by.values == level_of(by, name, "levels")[0] for name in names], names

    def wanted(self, table: Table) -> Mask:
        return np.logical_or(*self.sides(table)[0])

    def strata(self, table: Table) -> list[Ints]:
        first, second = self.sides(table)[0]
        return [np.where(first, 0, np.where(second, 1, 2))]

    def measured(self, table: Table) -> tuple[Floats, str]:
        """The values that are compared, and their name."""
        return numbers_of(table, self.column, "column"), self.column

    def estimator(self, table: Table) -> Estimator:
        (x, what), (sides, names) = self.measured(table), self.sides(table)
        either = sides[0] | sides[1]
        return within(either, self.compare(x[either], sides[0][either]).named(self.name(what, *names)))

    def null(self, rows: Rows, studentize: bool) -> Null:
        x, first = self.measured(rows.table)[0], self.sides(rows.table)[0][0]
        if not studentize:
            return plain.of_two_groups(x, first, self.compare, self.by, rows)
        # A ratio is 1, and Cohen's d is 0, just when the difference is 0. So all three share one test.
        return choice.of_two_groups(self.direction(x, first) * x, first, self.of_medians, self.by, rows)

    @property
    def of_medians(self) -> bool:
        return False

    def direction(self, x: Floats, first: Mask) -> int:
        """1 if it grows with the difference between the groups, and −1 if it falls."""
        return 1

    def compare(self, x: Floats, first: Mask) -> Contrast:
        """The rows that `first` marks against the rest."""
        raise NotImplementedError

    def name(self, what: str, first: str, second: str) -> str:
        raise NotImplementedError


class OfCentres(OfGroups, TwoGroups):
    @property
    def of_medians(self) -> bool:
        return self.of == "median"

    def centres(self, x: Floats, first: Mask) -> list[Estimator]:
        return [centre_of(self.of, x[side]) for side in (first, ~first)]


class Difference(OfCentres):
    """The first group's mean, median or proportion, less the second's."""

    label = "Difference between two groups"
    kind: Literal["difference"] = "difference"

    def compare(self, x: Floats, first: Mask) -> Contrast:
        return Contrast("difference", first, self.centres(x, first))

    def name(self, what: str, first: str, second: str) -> str:
        return f"difference in {self.of} {what}, {first} − {second}"


class Ratio(OfCentres):
    """The first group's mean, median or proportion, over the second's."""

    label = "Ratio of two groups"
    no_effect = 1.0
    kind: Literal["ratio"] = "ratio"

    def compare(self, x: Floats, first: Mask) -> Contrast:
        ratio = Contrast("ratio", first, self.centres(x, first))
        ratio.failure = f"the second group's {self.of} was 0. Use the difference"
        return ratio

    def direction(self, x: Floats, first: Mask) -> int:
        return -1 if centre_of(self.of, x[~first]).original[0] < 0 else 1

    def name(self, what: str, first: str, second: str) -> str:
        return f"ratio of {self.of} {what}, {first} / {second}"


class CohensD(TwoGroups):
    """The difference in means, in pooled standard deviations."""

    label = "Cohen's d"
    kind: Literal["cohens_d"] = "cohens_d"

    def compare(self, x: Floats, first: Mask) -> Contrast:
        return Contrast("cohens_d", first, [Moment("mean", x[side]) for side in (first, ~first)])

    def name(self, what: str, first: str, second: str) -> str:
        return f"Cohen's d of {what}, {first} − {second}"


class PairedDifference(OfPair):
    """The mean or median of one column less another, row by row."""

    label = "Paired difference"
    kind: Literal["paired_difference"] = "paired_difference"
    of: Annotated[Literal["mean", "median"], Labels(mean="Mean", median="Median")] = Field(
        "mean", title="Of", description="How the rows' differences are summarised."
    )

    @property
    def name(self) -> str:
        return f"{self.of} of {' − '.join(self.columns)}"

    def estimator(self, table: Table) -> Estimator:
        x, y = self.pair(table)
        centre = centre_of(self.of, x - y)
        if isinstance(centre, Moment):
            centre.paired_indicators = all(((each == 0) | (each == 1)).all() for each in (x, y))
        return centre.named(self.name)

    def null(self, rows: Rows, studentize: bool) -> Null:
        test = choice.of_pairs if studentize else plain.of_pairs
        return test(*self.pair(rows.table), self.of, rows)
