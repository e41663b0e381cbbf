"""Metrics of the predicted probabilities."""

from math import exp, sqrt
from typing import ClassVar

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.metrics.base import LEVEL, IntervalForm, MeanLoss, Metric, Tested
from resample_gui.core.metrics.sums import BRIER, BRIER_SQUARED, LOG_LOSS, LOG_LOSS_SQUARED, PAIRS, RANKED, by_class
from resample_gui.core.theory.closed_form import Ends, newcombe_auc, normal_quantile


class Auc(Metric):
    """The share of pairs, of a positive row and another from the same fold, that are ranked rightly."""

    name, label, suits = "auc", "AUC", "category"
    higher_is_better = of_positive = of_pairs = True
    interval_name = "Newcombe's score interval"

    def value(self, sums: Floats, positive: int) -> Floats:
        return sums[RANKED] / sums[PAIRS]

    def interval(self, tested: Tested) -> IntervalForm:
        """Hanley and McNeil's variance, with both classes at their mean size (Newcombe, 2006)."""
        auc, positives = tested.estimate, by_class(tested.means)[2, tested.positive]
        each = auc * (1 - auc) * (0.5 / positives + 0.5 / (1 - positives))
        variance = each * (1 - auc) / (2 - auc) + each * auc / (1 + auc)
        # Comparing pairs only within folds leaves more of each pair's own noise in the mean.
        extra = 1 + 0.5 * positives * (1 - positives) / tested.means[PAIRS]

        def ends(estimate: float, rows: float) -> Ends:
            return newcombe_auc(estimate, rows * positives / extra, rows * (1 - positives) / extra, LEVEL)

        return IntervalForm(variance * extra, ends)

    def overlap(self, estimate: float) -> float:
        """Set by simulation: 2.6 near chance, and 1.7 for a good model."""
        return float(np.interp(estimate, [0.6, 0.9], [2.6, 1.7]))


class ScoringRule(MeanLoss):
    suits = "category"
    interval_name = "a score interval"
    # The loss of a confident mistake, of which few rows may happen to show none.
    mistake: ClassVar[float]

    def interval(self, tested: Tested) -> IntervalForm:
        _, variance, relative = self.moments(tested)

        def ends(estimate: float, rows: float) -> Ends:
            # A true loss that is higher by δ has δ × the mistake's loss more variance.
            z_squared = normal_quantile(LEVEL) ** 2 / rows
            half = z_squared * self.mistake / 2
            low = estimate * exp(-sqrt(z_squared * relative))
            return low, estimate + half + sqrt(half**2 + z_squared * variance)

        return IntervalForm(variance, ends)


class LogLoss(ScoringRule):
    name, label = "log_loss", "log loss"
    row_loss = (LOG_LOSS, LOG_LOSS_SQUARED)
    mistake = 3.0


class Brier(ScoringRule):
    name, label = "brier", "Brier score"
    row_loss = (BRIER, BRIER_SQUARED)
    mistake = 0.8

    def limits(self, classes: int) -> tuple[float, float]:
        return 0, 1 if classes == 2 else 2
