"""One metric's estimates from an evaluation, the choice among candidates, and their paired differences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.evaluation import Evaluation
from resample_gui.core.metrics import Metric
from resample_gui.core.models.baseline import chance_guess
from resample_gui.core.tallies import LEAST_PROBABILITY, MISSES, ROWS, SQUARED, votes


def mean_of_known(values: Floats) -> Floats:
    """Along the last axis, passing over NaN."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis=-1) / known.sum(axis=-1)


@dataclass(frozen=True)
class Difference:
    """One candidate's score less another's, with a 95% interval."""

    first: int
    second: int
    estimate: float
    low: float
    high: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays have one entry for each candidate. `estimator` is set for bootstrap splits."""

    evaluation: Evaluation
    metric: Metric
    positive: int
    estimator: str | None = None

    def value(self, tallies: Floats) -> Floats:
        values = self.metric.value(tallies, self.positive)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def tested(self) -> Floats:
        """(sums, candidates, repeats, folds)."""
        return self.evaluation.tallies[..., :: 1 + self.evaluation.plan.scores_training]

    @cached_property
    def own_training(self) -> Floats:
        """(candidates, repeats): the score on the rows that each fit trained on, where the plan has it."""
        return self.value(self.evaluation.tallies[..., 1::2].sum(axis=3))

    @cached_property
    def repeats(self) -> Floats:
        """(candidates, repeats): the metric over all held-out predictions of each repeat."""
        return self.value(self.tested.sum(axis=3))

    @cached_property
    def failed(self) -> list[int]:
        """How many repeats gave the metric no value."""
        return np.isnan(self.repeats).sum(axis=1).tolist()

    @cached_property
    def training(self) -> Floats:
        return self.value(self.evaluation.contest.apparent)

    @cached_property
    def chance(self) -> float:
        """The score of ignoring the predictors, from all rows."""
        contest = self.evaluation.contest
        return float(self.value(contest.tally.of_guess(chance_guess(contest.design)))[0])

    @cached_property
    def estimates(self) -> Floats:
        if self.estimator == "optimism":
            return self.training + mean_of_known(self.repeats - self.own_training)
        held_out = mean_of_known(self.repeats)
        if self.estimator == "632":
            return 0.368 * self.training + 0.632 * held_out
        return self._plus(held_out) if self.estimator == "632+" else held_out

    def _plus(self, held_out: Floats) -> Floats:
        """Efron and Tibshirani (1997), equations 31 and 32."""
        contest, sign = self.evaluation.contest, self.metric.sign
        unrelated = sign * self.value(contest.tally.without_information(contest.fitted))
        apparent, out_of_bag = sign * self.training, sign * held_out
        capped = np.minimum(out_of_bag, unrelated)
        overfit = np.where(capped > apparent, (capped - apparent) / (unrelated - apparent), 0)
        extra = (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
        return sign * (0.368 * apparent + 0.632 * out_of_bag + extra)

    @cached_property
    def se(self) -> Floats:
        """The folds' SD over √k, averaged over repeats. Where a repeat is scored as one, its rows stand for folds."""
        spread = self._spread()
        return np.where(np.isfinite(spread), spread, np.nan)

    def _spread(self) -> Floats:
        if (folds := self.tested.shape[3]) > 1:
            return (self.value(self.tested).std(axis=2, ddof=1) / np.sqrt(folds)).mean(axis=1)
        if self.metric.row_loss is None:
            return np.full(len(self.repeats), np.nan)
        rows, total, squares = self.tested[[ROWS, *self.metric.row_loss], ..., 0]
        return mean_of_known(np.sqrt(np.maximum(squares - total**2 / rows, 0) / (rows - 1) / rows))

    @cached_property
    def best(self) -> int | None:
        """The candidate with the best estimate. Of those that tie but for rounding, the simplest."""
        losses = self.metric.sign * self.estimates[: len(self.evaluation.contest.candidates)]
        if np.isnan(losses).all():
            return None
        return self._simplest(int(np.nanargmin(losses)), 0)

    @cached_property
    def one_se(self) -> int | None:
        """The simplest of the best one's family that is within one standard error of it."""
        if self.best is None or not np.isfinite(self.se[self.best]):
            return None
        return self._simplest(self.best, self.se[self.best])

    def _simplest(self, best: int, margin: float) -> int:
        candidates, losses = self.evaluation.contest.candidates, self.metric.sign * self.estimates
        limit = losses[best] + margin + 1e-12 * abs(losses[best]) + self._rounding
        near = [i for i, each in enumerate(candidates) if each.family == candidates[best].family and losses[i] <= limit]
        return min(near, key=lambda i: candidates[i].flexibility)

    @property
    def _rounding(self) -> float:
        """What separates two exact fits, which is no reason to prefer the more flexible."""
        return (1e-20 if self.metric.name == "mse" else 1e-10) * (0 if np.isnan(self.chance) else abs(self.chance))

    def difference(self, first: int, second: int) -> Difference | None:
        """With Nadeau and Bengio's (2003) variance, which allows for training sets that overlap."""
        from scipy.special import stdtr, stdtrit

        plan = self.evaluation.plan
        if self.estimator is not None or (paired := self._paired([first, second])) is None:
            return None
        differences = (paired[0] - paired[1])[np.isfinite(paired).all(axis=0)]
        if len(differences) < 2:
            return None
        # Rows of a single validation set share one fit, so there is no overlap to allow for.
        overlap = 0 if len(plan) == 1 else plan.tested / self.evaluation.training_rows
        se = float(np.sqrt((1 / len(differences) + overlap) * differences.var(ddof=1)))
        estimate, freedom = float(self.estimates[first] - self.estimates[second]), len(differences) - 1
        reach = se * stdtrit(freedom, 0.975)
        p_value = 2 * stdtr(freedom, -abs(estimate) / se) if se else float(estimate == 0)
        return Difference(first, second, estimate, estimate - reach, estimate + reach, float(p_value))

    def _paired(self, pair: list[int]) -> Floats | None:
        """(2, splits) of scores, or of each row's loss where the whole run is scored as one."""
        if self.tested[0, 0].size > 1:
            return self.value(self.tested[:, pair]).reshape(2, -1)
        held_out = self.evaluation.held_out
        if held_out is None or self.metric.row_loss is None:
            return None
        predictions, y = held_out.predictions[pair], self.evaluation.plan.design.y[held_out.rows]
        if self.metric.suits == "number":
            errors = np.abs(predictions[:, 0] - y)
            if self.metric.name == "rmse":
                # A difference of RMSEs is the difference of MSEs over their sum.
                return errors**2 / self.estimates[pair].sum()
            return errors**2 if self.metric.row_loss[0] == SQUARED else errors
        truth = y == np.arange(predictions.shape[1])[:, None]
        if self.metric.row_loss[0] == MISSES:
            return 1 - (votes(predictions) * truth).sum(axis=1)
        if self.metric.name == "log_loss":
            return -np.log(np.maximum((predictions * truth).sum(axis=1), LEAST_PROBABILITY))
        return np.square(predictions - truth).sum(axis=1) / (2 if len(truth) == 2 else 1)
