"""A prediction question bound to its rows, and the plan of its splits."""

from dataclasses import dataclass

import numpy as np

from resample_gui.core.data.rows import Rows
from resample_gui.core.data.units import groups_own
from resample_gui.core.design.design import Design
from resample_gui.core.metrics.base import Metric
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.prediction.splits.base import Splits
from resample_gui.core.prediction.splits.second_file import Elsewhere
from resample_gui.core.prediction.splits.usual import BootstrapSplits, KFold
from resample_gui.core.problems import Fix, InputError
from resample_gui.core.running.draws import Draws


@dataclass(frozen=True, eq=False)
class Study:
    """A prediction question with its rows. `second` has the rows and the design of another table to test on."""

    rows: Rows
    design: Design
    metric: Metric
    positive: int
    splits: Splits
    draws: Draws
    threshold: float | None = None
    second: tuple[Rows, Design] | None = None

    def plan(self, splits: Splits | None = None, design: Design | None = None) -> Plan:
        if self.second:
            return Elsewhere(design=self.second[1], folds=1, tested=self.second[1].rows, training=self.design.rows)
        splits = splits or self.splits
        columns = [self.rows.table.column(name) for name in splits.columns]
        return checked_plan(splits, design or self.design, self.draws.of("splits"), columns, self.metric, "splits")

    def scores(self, evaluation: Evaluation, splits: Splits | None = None) -> Scores:
        splits = splits or self.splits
        estimator = splits.estimator if isinstance(splits, BootstrapSplits) else None
        return Scores(evaluation, self.metric, self.positive, estimator)

    @property
    def positive_name(self) -> str | None:
        return self.design.response.levels[self.positive] if self.design.classes else None

    @property
    def response_lag(self) -> int | None:
        """The fewest rows back from which a predictor takes the response."""
        response = self.rows.table.column(self.design.response.name)
        lags = (column.origin.lag for column in self.rows.table.columns if column.origin and column.origin.lag)
        return min((rows for name, rows in lags if name in (response.name, *response.sources)), default=None)


def checked_plan(splits: Splits, design: Design, draws: Draws, columns: list, metric: Metric, field: str) -> Plan:
    if design.times is not None and not splits.respects_time:
        raise InputError(
            f'The rows are in time order by "{design.times.name}", but {splits.describe()} would train on the future '
            "to predict the past. Use rolling splits.",
            field,
            Fix("Use rolling splits", {"method": {field: {"kind": "rolling"}}}),
        )
    plan = splits.plan(design, draws, columns)
    if metric.of_pairs and not _has_pairs(plan):
        folds = min(10, max(2, design.rows // 4), max(2, len(design.groups.levels) // 2) if design.groups else 10)
        raise InputError(
            "AUC compares pairs of rows within a fold, but no fold here has rows of two classes, and pooling across "
            "folds is biased. Use stratified k-fold.",
            "metric",
            Fix("Use k-fold", {"method": {field: {"kind": "k_fold", "folds": folds}}}),
        )
    return plan


def _has_pairs(plan: Plan) -> bool:
    if plan.tested <= 1:
        return False
    if plan.counted or plan.folds == 1 or (plan.design.groups is None and not plan.names):
        return True
    batch = plan.batch(range(plan.folds))
    return groups_own(plan.design.y[batch.rows], batch.owners) is None


def with_pairs_in_every_fold(splits: Splits, design: Design, metric: Metric, positive: int) -> Splits:
    """A fold without both classes adds nothing to AUC, so k-fold gets no more folds than can each have both."""
    if not metric.of_pairs or not isinstance(splits, KFold):
        return splits
    units = np.arange(design.rows) if design.groups is None else design.groups.values
    fewest = min(np.count_nonzero(np.bincount(units[side])) for side in (design.y == positive, design.y != positive))
    return splits.model_copy(update={"folds": int(fewest)}) if 2 <= fewest < splits.folds else splits
