"""What every statistic provides."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.rows import Rows, Use, complete_in
from resample_gui.core.data.table import Table
from resample_gui.core.estimators.base import Estimator, within
from resample_gui.core.problems import InputError, Problem, counted, exclusion
from resample_gui.core.running.draws import Draws
from resample_gui.core.shuffling.null import Hypothesis, Null
from resample_gui.core.spec.declaration import Declaration


class Statistic(Declaration):
    kind: str
    # Whether it measures how columns go together, which a drift that they share can fake.
    relates_columns: ClassVar[bool] = False
    # Whether its predictor was set by design, and so stays as it is in every resample.
    keeps_design: ClassVar[bool] = False

    def uses(self) -> list[Use]:
        raise NotImplementedError

    def column_sets(self) -> list[list[str]]:
        """Sets of columns that share their rows. A row is used if it is complete in one of them."""
        return [[name for name, _ in self.uses()]]

    def wanted(self, table: Table) -> Mask | None:
        """The rows that it is about, if not all."""
        return None

    def strata(self, table: Table) -> list[Ints]:
        """Labels that the rows must be resampled within."""
        return []

    @property
    def counted_column(self) -> str | None:
        """The column whose values it counts, if any."""
        return None

    def with_levels(self, table: Table) -> Table:
        """The table with that column as a category, whose levels then hold for any part of the rows."""
        columns = (
            each.as_category() if each.name == self.counted_column and each.distinct > 1 else each
            for each in table.columns
        )
        return replace(table, columns=tuple(columns))

    def estimator(self, table: Table) -> Estimator:
        """Every row of `table` is complete in one of `column_sets`."""
        raise NotImplementedError

    def estimator_of(self, rows: Rows) -> Estimator:
        """For a statistic that needs to know which rows belong together."""
        return self.estimator(rows.table)

    def null(self, rows: Rows, studentize: bool) -> Null:
        """How its rows are shuffled. A statistic that defines this can be used in a permutation test."""
        raise NotImplementedError

    def hypothesis(self, rows: Rows, draws: Draws, studentize: bool) -> Hypothesis:
        rows, left_out = wanted_rows(rows, [self])
        estimator, null = self.estimator_of(rows), self.null(rows, studentize)
        notes = [*left_out, *estimator.problems]
        return Hypothesis(estimator.names[0], float(estimator.original[0]), null, rows, notes, estimator=estimator)

    def own_rows(self, table: Table) -> Mask:
        return np.logical_or.reduce([complete_in(table, columns) for columns in self.column_sets()])

    def shares_of_error(self, table: Table) -> Floats:
        """(names, rows): each row's influence on it. Where that is slow to find, its first column stands in."""
        own = self.own_rows(table)
        try:
            estimator = within(own, self.estimator(table if own.all() else table.take(own)))
        except InputError:
            # These are only some of the rows, which may lack a group or a level.
            return np.empty((0, table.rows))
        if estimator.smooth:
            return estimator.influence(np.ones((1, table.rows), np.uint8))[0]
        if (without := estimator.leaving_out(None, table.rows)) is not None:
            return (estimator.original - without).T
        return table.column(self.uses()[0][0]).values[None].astype(float)


def wanted_rows(rows: Rows, statistics: Sequence[Statistic]) -> tuple[Rows, list[Problem]]:
    """Without the rows that none of the statistics is about."""
    masks = [mask for statistic in statistics if (mask := statistic.wanted(rows.table)) is not None]
    if len(masks) < len(statistics) or (wanted := np.logical_or.reduce(masks)).all():
        return rows, []
    others = counted(int((~wanted).sum()), "row")
    told = exclusion(f"Left out {others} in neither of the groups that are compared.")
    return rows.take(np.flatnonzero(wanted)), [told]
