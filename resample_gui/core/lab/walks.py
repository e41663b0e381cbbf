"""An ordinary analysis taken apart, so that it can be shown one split or one resample at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.data.table import Table
from resample_gui.core.design.design import Design
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.bootstrap import Bootstrap
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.models.fitted import refit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.running.draws import seeded
from resample_gui.core.running.runner import in_turn


class SplitWalk:
    """Cross-validation of one model. `scores` and `running` are (repeats, folds)."""

    def __init__(self, method: CrossValidation, table: Table, seed: int) -> None:
        self.study, self.notes = method.begin(RunContext(table, seed, in_turn))
        self._comparison, plan = method.comparison(self.study), self.study.plan()
        self._comparison.check(plan)
        self._batch, self._context = plan.batch(range(len(plan))), FitContext(self._comparison.draws, set())
        predictions = self._comparison.predict(self._batch, self._context)[0]
        sums = self._comparison.scorer(predictions, self.study.design.y[self._batch.rows], self._batch.starts)
        sums = sums.reshape(-1, plan.repeats, plan.folds)
        self.scores = self.study.metric.value(sums, self.study.positive)
        self.running = self.study.metric.value(sums.cumsum(axis=2), self.study.positive)

    @property
    def estimates(self) -> Floats:
        """One for each repeat."""
        return self.running[:, -1]

    def predict_from_all(self, rows: Design) -> Floats:
        """(1, classes or 1, rows), by the fit to all rows, whose error the splits are there to estimate."""
        return refit(self._comparison.models[0], self.study.design, rows, self._context)

    def tested(self, split: int) -> Ints:
        return self._batch.rows[self._batch.span(split)]

    def training(self, split: int) -> Ints:
        return self._batch.training(split)

    def predict(self, split: int, rows: Design) -> Floats:
        """By this split's fit: the response, or the chance of the positive class."""
        train = self.study.design.take(self.training(split))
        return refit(self._comparison.models[0], train, rows, self._context)[0, max(self.study.positive, 0)]


@dataclass(frozen=True, eq=False)
class ResampleWalk:
    """The bootstrap of one statistic of one column."""

    result: BootstrapResult

    @classmethod
    def of(cls, method: Bootstrap, table: Table, seed: int) -> "ResampleWalk":
        *_, result = method.stream(RunContext(table, seed, in_turn))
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
