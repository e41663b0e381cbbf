"""The question that the bootstrap and the jackknife share: how sure are these statistics?"""

from typing import Annotated

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Table
from resample_gui.core.guardrails.dependence import about_shared_drift
from resample_gui.core.inference.sample import Sample, build_sample
from resample_gui.core.methods.base import DataMethod, RunContext
from resample_gui.core.problems import Problem
from resample_gui.core.spec.declaration import Several
from resample_gui.core.spec.markers import Labels, NamesColumn, Placed
from resample_gui.core.statistics import AnyStatistic

# This many values are enough to show that rows depend on one another.
_MOST_CHECKED = 6


class Estimation(DataMethod):
    statistic: Annotated[Several[AnyStatistic], Placed("first")] = Field(
        title="Statistic", description="What to estimate: one statistic, or several."
    )
    for_each: Annotated[str | None, NamesColumn(), Labels(none="Nothing")] = Field(
        None, title="Split by", description="Give a separate result for each value of this column."
    )

    def sample(self, context: RunContext, within: str | None = None) -> tuple[Sample, tuple[Problem, ...]]:
        uses = [use for statistic in self.statistic for use in statistic.uses()]
        uses += [(name, field) for name, field in ((self.for_each, "for_each"), (within, "strata")) if name is not None]
        rows = self.rows(context.table, uses, [own for statistic in self.statistic for own in statistic.column_sets()])
        sample = build_sample(rows, self.statistic, self.for_each, within)
        notes = [*self.notes(context.table, rows, uses, self._shares_of_error), *sample.problems]
        for relation in (each for each in self.statistic if each.relates_columns):
            notes += about_shared_drift(rows, relation.uses())
        return sample, tuple(notes)

    def _shares_of_error(self, table: Table) -> Floats:
        found = [statistic.shares_of_error(table) for statistic in self.statistic[:_MOST_CHECKED]]
        shares = np.concatenate(found)[:_MOST_CHECKED]
        if self.for_each is not None:
            levels = table.column(self.for_each).as_category().values
            for each in shares:
                each -= (np.bincount(levels, each) / np.bincount(levels))[levels]
        return shares
