"""The question that the bootstrap and the jackknife share: how sure are these statistics?"""

from typing import Annotated

from pydantic import Field

from resample_gui.core.declaration import NamesColumn, Several
from resample_gui.core.methods.base import DataMethod, Setting
from resample_gui.core.problems import Problem
from resample_gui.core.sample import Sample, build_sample
from resample_gui.core.statistics import AnyStatistic


class Estimation(DataMethod):
    statistic: Several[AnyStatistic] = Field(
        title="Statistic", description="What to estimate: one statistic, or several."
    )
    for_each: Annotated[str | None, NamesColumn()] = Field(
        None, title="For each", description="Give a separate result for each value of this column."
    )

    def sample(self, setting: Setting, within: str | None = None) -> tuple[Sample, tuple[Problem, ...]]:
        uses = [use for statistic in self.statistic for use in statistic.uses()]
        uses += [(name, field) for name, field in ((self.for_each, "for_each"), (within, "strata")) if name is not None]
        rows = self.rows(setting.table, uses)
        sample = build_sample(rows, self.statistic, self.for_each, within)
        explained = [name for name, field in uses if field != "predictors"]
        return sample, (*self.notes(setting.table, rows, explained), *sample.problems)
