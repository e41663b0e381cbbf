"""How good a measure is: the reliability of a scale, and how well a marker tells two classes apart."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.positive import POSITIVE_DEFAULT
from resample_gui.core.data.rows import Use, numbers_of
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.base import Combined, Estimator
from resample_gui.core.estimators.concordance import Concordance
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.problems import InputError, listed, note, quoted, warning
from resample_gui.core.rounding import number
from resample_gui.core.spec.declaration import Level, NumberColumn, Several
from resample_gui.core.spec.markers import NamesLevel, StartsWith
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.comparisons import GroupsColumn
from resample_gui.core.statistics.summaries import level_of


def _from_variances(of_total: Floats, *of_each: Floats) -> Floats:
    return len(of_each) / (len(of_each) - 1) * (1 - np.sum(of_each, axis=0) / of_total)


class CronbachAlpha(Statistic):
    """How far the items of a scale measure one thing."""

    label = "Cronbach's alpha"
    kind: Literal["cronbach_alpha"] = "cronbach_alpha"
    columns: Annotated[Several[NumberColumn], StartsWith(3)] = Field(
        title="Items", description="The columns that are added up to make the scale."
    )

    def uses(self) -> list[Use]:
        if len(set(self.columns)) < max(len(self.columns), 2):
            raise InputError("A scale needs at least two items, each named once. Choose more columns.", "columns")
        return [(name, "columns") for name in self.columns]

    def estimator(self, table: Table) -> Estimator:
        items = [numbers_of(table, name, "columns") for name in self.columns]
        total = np.sum(items, axis=0)
        alpha = Combined(_from_variances, [Moment("var", x) for x in (total, *items)])
        alpha.bound, alpha.failure = 1, "every row had the same total. More varied rows are needed"
        if against := [name for name, x in zip(self.columns, items) if (x - x.mean()) @ (total - x) < 0]:
            alpha.problems = [
                warning(
                    f"{quoted(against)} goes against the other items. If it is worded in reverse, turn it round with a "
                    "new column on the Data tab, or alpha will be too low."
                )
            ]
        return alpha.named(f"Cronbach's alpha of {listed(self.columns, 4)}")


class MarkerAuc(Statistic):
    """The chance that a row of the positive class has a higher value than a row of the other."""

    label = "AUC of a marker"
    kind: Literal["auc"] = "auc"
    column: NumberColumn = Field(title="Marker", description="The measurement that should tell the classes apart.")
    by: GroupsColumn
    positive: Annotated[Level | None, NamesLevel("by")] = Field(
        None, title="Positive class", description=f"The class that should have the higher values: {POSITIVE_DEFAULT}."
    )

    def uses(self) -> list[Use]:
        return [(self.column, "column"), (self.by, "by")]

    def strata(self, table: Table) -> list[Ints]:
        return [table.column(self.by).as_category().values]

    def classes(self, table: Table) -> tuple[Mask, str]:
        """The rows of the positive class, and its name."""
        by = table.column(self.by).as_category()
        if len(by.levels) < 2 or (len(by.levels) > 2 and self.positive is None):
            raise InputError(
                f'An AUC needs two classes, but "{self.by}" has {quoted(by.levels)}. Choose another column'
                f"{', or name the positive class' if len(by.levels) > 2 else ''}.",
                "by",
            )
        code, name = level_of(by, self.positive, "positive")
        return by.values == code, name

    def estimator(self, table: Table) -> Estimator:
        positive, name = self.classes(table)
        auc = Concordance(numbers_of(table, self.column, "column"), positive)
        if auc.original[0] < 0.5:
            auc.problems = [
                note(
                    f'An AUC below 0.5 means that lower values of "{self.column}" go with "{name}". Read that way, it '
                    f"is {number(1 - auc.original[0])}."
                )
            ]
        return auc.named(f"AUC of {self.column} for {self.by} = {name}")
