"""An ordinary analysis taken apart, so that it can be shown one split or one resample at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.design import Design
from resample_gui.core.draws import seeded
from resample_gui.core.methods.base import Setting
from resample_gui.core.methods.bootstrap import Bootstrap, BootstrapResult
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.models.base import Fitting
from resample_gui.core.models.learner import refit
from resample_gui.core.runner import in_turn
from resample_gui.core.table import Table


class SplitWalk:
    """Cross-validation of one model. `scores` and `running` are (repeats, folds)."""

    def __init__(self, method: CrossValidation, table: Table, seed: int) -> None:
        self.study, self.notes = method.begin(Setting(table, seed, in_turn))
        self._contest, plan = method.contest(self.study), self.study.plan()
        self._contest.check(plan)
        self._batch, self._fitting = plan.batch(range(len(plan))), Fitting(self._contest.draws, set())
        predictions = self._contest.predict(self._batch, self._fitting)[0]
        tallies = self._contest.tally(predictions, self.study.design.y[self._batch.rows], self._batch.starts)
        tallies = tallies.reshape(-1, plan.repeats, plan.folds)
        self.scores = self.study.metric.value(tallies, self.study.positive)
        self.running = self.study.metric.value(tallies.cumsum(axis=2), self.study.positive)

    @property
    def estimates(self) -> Floats:
        """One for each repeat."""
        return self.running[:, -1]

    def tested(self, split: int) -> Ints:
        return self._batch.rows[self._batch.span(split)]

    def training(self, split: int) -> Ints:
        return self._batch.training(split)

    def predict(self, split: int, rows: Design) -> Floats:
        """By this split's fit: the response, or the chance of the positive class."""
        train = self.study.design.take(self.training(split))
        return refit(self._contest.models[0], train, rows, self._fitting)[0, max(self.study.positive, 0)]


@dataclass(frozen=True, eq=False)
class ResampleWalk:
    """The bootstrap of one statistic of one column."""

    result: BootstrapResult

    @classmethod
    def of(cls, method: Bootstrap, table: Table, seed: int) -> "ResampleWalk":
        *_, result = method.stream(Setting(table, seed, in_turn))
        assert isinstance(result, BootstrapResult)
        return cls(result)

    @cached_property
    def counts(self) -> Counts:
        """(resamples, rows)."""
        sampler = self.result.sampler
        return sampler.counts(range(self.result.done), sampler.draws)

    def drawn(self, number: int) -> Ints:
        """One resample's rows. The bootstrap keeps only counts, and given those every order is equally likely."""
        rows = np.repeat(np.arange(self.counts.shape[1], dtype=np.int32), self.counts[number])
        return seeded(self.result.seed).of("order").shuffles(range(number, number + 1), rows)[0]
