"""One metric's estimates from an evaluation, and the choice among its candidates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.metrics.base import Metric
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.prediction.evaluation import Evaluation

SelectionRule = Literal["best", "one_se"]
# This many repeats show how a score varies between folds as well as any number would.
_MOST_REPEATS = 20
# The root of a mean of fewer squares than this is nearer to a mean absolute error.
_FEWEST_FOR_ROOT = 5


def mean_of_known(values: Floats) -> Floats:
    """Along the last axis, passing over NaN."""
    known = ~np.isnan(values)
    return np.where(known, values, 0).sum(axis=-1) / known.sum(axis=-1)


def jackknife_variance(without_each: Floats) -> Floats:
    """From a value without each part in turn, along the last axis."""
    count = np.isfinite(without_each).sum(axis=-1)
    return (count - 1) * mean_of_known(np.square(without_each - mean_of_known(without_each)[..., None]))


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays have one entry for each candidate. `estimator` is set for bootstrap splits."""

    evaluation: Evaluation
    metric: Metric
    positive: int
    estimator: str | None = None

    def value(self, sums: Floats) -> Floats:
        values = self.metric.value(sums, self.positive)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def tested(self) -> Floats:
        """(sums, candidates, repeats, folds)."""
        return self.evaluation.sums[..., :: self.evaluation.plan.parts_each]

    @cached_property
    def own_training(self) -> Floats:
        """(candidates, repeats): the score on the rows that each fit trained on, where the plan has it."""
        return self._of_part(1)

    def _of_part(self, part: int) -> Floats:
        return self.value(self.evaluation.sums[..., part :: self.evaluation.plan.parts_each].sum(axis=3))

    @cached_property
    def parts(self) -> Floats:
        """(sums, candidates, repeats, parts): the folds, or else blocks of rows, that were tested."""
        blocks = self.evaluation.by_block
        parts = self.tested[:, :, :_MOST_REPEATS] if blocks is None else blocks[:, :, None]
        return parts[..., parts[ROWS, 0].any(axis=0)]

    def without_each_part(self, parts: Floats) -> Floats:
        return self.value(parts.sum(axis=-1, keepdims=True) - parts)

    def variance_over_parts(self, position: int) -> tuple[float, int]:
        """The jackknife's variance of one candidate's score, and how many parts that rests on."""
        without = self.without_each_part(self.parts[:, position])
        return float(mean_of_known(jackknife_variance(without))), without.shape[-1]

    @cached_property
    def distinct_rows(self) -> float:
        """How many rows, each tested once, would be as steady as the rows tested so far in all repeats."""
        repeats, rows = self.tested.shape[2], self.evaluation.plan.design.rows
        each = self.tested[ROWS, 0].sum() / repeats
        return float(1 / (1 / rows + (1 / each - 1 / rows) / repeats))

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
        return self.value(self.evaluation.comparison.apparent)

    @cached_property
    def chance(self) -> float:
        """The score of ignoring the predictors, from all rows."""
        comparison = self.evaluation.comparison
        return float(self.value(comparison.scorer.of_guess(comparison.design.chance))[0])

    @cached_property
    def estimates(self) -> Floats:
        if self.estimator == "optimism":
            return np.where(self.memorises, self.plus, self._corrected)
        if self.estimator == "632":
            return self._corrected
        return self.plus if self.estimator == "632+" else mean_of_known(self.repeats)

    @cached_property
    def _corrected(self) -> Floats:
        """The training score, moved by the optimism or by the .632 rule."""
        if self.estimator == "optimism":
            optimism = self._of_part(2) - self.own_training
            # A resample that missed no row cannot show whether the fit memorises, so like the others it is left out.
            return self.training + mean_of_known(np.where(self.tested[ROWS, :, :, 0] > 0, optimism, np.nan))
        return 0.368 * self.training + 0.632 * mean_of_known(self.repeats)

    @cached_property
    def memorises(self) -> Mask:
        """Whether a fit follows its own rows so closely that those two corrections fall short of .632+ by a standard
        error. Both count rows that the fit has seen.
        """
        if self.estimator not in ("optimism", "632"):
            return np.zeros(len(self.repeats), bool)
        known = np.isfinite(self.repeats)
        variance = mean_of_known(np.square(self.repeats - mean_of_known(self.repeats)[:, None]))
        # A resample tests 37% of the rows, so its score varies about e times as much as that of them all.
        se = np.where(np.isfinite(self.se), self.se, np.sqrt(variance)) / np.sqrt(np.e)
        return known.any(axis=1) & (self.metric.sign * (self.plus - self._corrected) > se)

    @cached_property
    def plus(self) -> Floats:
        """The .632+ estimates: Efron and Tibshirani (1997), equations 31 and 32."""
        held_out = mean_of_known(self.repeats)
        comparison, sign = self.evaluation.comparison, self.metric.sign
        unrelated = sign * self.value(comparison.scorer.without_information(comparison.fitted))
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
        large_folds = self.tested.shape[3] > 1 and self.evaluation.plan.tested >= _FEWEST_FOR_ROOT
        if not self.metric.is_root or self.metric.row_loss is None or large_folds:
            return self._spread_of(self.value(self.tested))
        # The delta method: a root varies by half as much, in proportion, as what is under it.
        of_squares = self._spread_of(self.tested[self.metric.row_loss[0]] / self.tested[ROWS])
        roots = mean_of_known(self.repeats)
        return np.where(roots == 0, 0, of_squares / (2 * roots))

    def _spread_of(self, by_fold: Floats) -> Floats:
        if (folds := by_fold.shape[2]) > 1:
            return (by_fold.std(axis=2, ddof=1) / np.sqrt(folds)).mean(axis=1)
        if self.metric.row_loss is None:
            return np.full(len(self.repeats), np.nan)
        rows, total, squares = self.tested[[ROWS, *self.metric.row_loss], ..., 0]
        return mean_of_known(np.sqrt(np.maximum(squares - total**2 / rows, 0) / (rows - 1) / rows))

    @cached_property
    def best(self) -> int | None:
        """The candidate with the best estimate. Of those that tie but for rounding, the simplest."""
        estimates = self.estimates[: len(self.evaluation.comparison.candidates), None]
        return None if np.isnan(estimates).all() else int(self.choose(estimates, "best")[0])

    @cached_property
    def one_se(self) -> int | None:
        """The simplest of the best one's curve that is within one standard error of it."""
        if self.best is None or not np.isfinite(self.se[self.best]):
            return None
        return int(self.choose(self.estimates[: len(self.evaluation.comparison.candidates), None], "one_se")[0])

    def selected(self, rule: SelectionRule) -> int | None:
        """Without a standard error, the rule of one standard error gives the best."""
        return self.one_se if rule == "one_se" and self.one_se is not None else self.best

    def choose(self, scores: Floats, rule: SelectionRule) -> Ints:
        """The candidate that the rule picks from each column of scores (candidates, choices)."""
        candidates, losses = self.evaluation.comparison.candidates, self.metric.sign * scores
        curves, flexibility = np.array([(each.curve, each.flexibility) for each in candidates]).T
        best = np.where(np.isnan(losses), np.inf, losses).argmin(axis=0)
        least = losses[best, np.arange(len(best))]
        margin = np.nan_to_num(self.se[best]) if rule == "one_se" else 0
        near = (curves[:, None] == curves[best]) & (losses <= least + margin + 1e-12 * abs(least) + self._rounding)
        return np.where(near.any(axis=0), np.where(near, flexibility[:, None], np.inf).argmin(axis=0), best)

    @property
    def _rounding(self) -> float:
        """What separates two exact fits, which is no reason to prefer the more flexible."""
        return self.metric.rounding * (0 if np.isnan(self.chance) else abs(self.chance))
