"""Metrics of which class was predicted as the likeliest."""

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.metrics.base import LEVEL, IntervalForm, MeanLoss, Metric, Tested
from resample_gui.core.metrics.sums import MISSES, MISSES_SQUARED, ROWS, by_class
from resample_gui.core.theory.closed_form import Ends, wilson


def _of_share(share: float, counted: float) -> IntervalForm:
    """`counted` is the part of the rows that the share is of."""
    return IntervalForm(share * (1 - share) / counted, lambda estimate, rows: wilson(estimate, rows * counted, LEVEL))


class ErrorRate(MeanLoss):
    name, label, suits = "error_rate", "error rate", "category"
    row_loss = (MISSES, MISSES_SQUARED)
    of_votes = of_calls = True
    interval_name = "Wilson's"

    def limits(self, classes: int) -> tuple[float, float]:
        return 0, 1

    def interval(self, tested: Tested) -> IntervalForm:
        return _of_share(tested.estimate, 1)


class BalancedAccuracy(Metric):
    """The mean, over the classes, of the share of each that is found."""

    name, label, suits = "balanced_accuracy", "balanced accuracy", "category"
    higher_is_better = of_votes = of_calls = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, _, actual = by_class(sums)
        present = (actual > 0).sum(axis=0)
        return np.where(present > 1, np.nansum(right / actual, axis=0) / present, np.nan)

    def interval(self, tested: Tested) -> IntervalForm:
        """From each class's Wilson interval, as for a difference of proportions (Newcombe, 1998)."""
        right, _, actual = by_class(tested.means)
        sizes = actual[actual > 0]
        found = right[actual > 0] / sizes

        def ends(estimate: float, rows: float) -> Ends:
            shares = np.clip(found + estimate - found.mean(), 0, 1)
            low, high = np.transpose([wilson(share, rows * size, LEVEL) for share, size in zip(shares, sizes)])
            below, above = (float(np.linalg.norm(end - shares)) / len(shares) for end in (low, high))
            return estimate - below, estimate + above

        return IntervalForm(float((found * (1 - found) / sizes).sum()) / len(found) ** 2, ends)


class OfPositiveClass(Metric):
    suits = "category"
    higher_is_better = of_positive = of_calls = True


class Sensitivity(OfPositiveClass):
    name = label = "sensitivity"
    one_sided = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, _, actual = by_class(sums)[:, positive]
        return right / actual

    def interval(self, tested: Tested) -> IntervalForm:
        _, _, actual = by_class(tested.means)[:, tested.positive]
        return _of_share(tested.estimate, actual)


class Specificity(OfPositiveClass):
    name = label = "specificity"
    one_sided = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, predicted, actual = by_class(sums)[:, positive]
        return np.where(sums[ROWS] > actual, 1 - (predicted - right) / (sums[ROWS] - actual), np.nan)

    def interval(self, tested: Tested) -> IntervalForm:
        _, _, actual = by_class(tested.means)[:, tested.positive]
        return _of_share(tested.estimate, 1 - actual)


class PositivePredictiveValue(OfPositiveClass):
    """The share of the rows called positive that are."""

    name, label = "ppv", "positive predictive value"
    one_sided = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, predicted, _ = by_class(sums)[:, positive]
        return right / predicted

    def interval(self, tested: Tested) -> IntervalForm:
        return _of_share(tested.estimate, by_class(tested.means)[1, tested.positive])


class NegativePredictiveValue(OfPositiveClass):
    """The share of the other rows that are not."""

    name, label = "npv", "negative predictive value"
    one_sided = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, predicted, actual = by_class(sums)[:, positive]
        return np.where(sums[ROWS] > predicted, 1 - (actual - right) / (sums[ROWS] - predicted), np.nan)

    def interval(self, tested: Tested) -> IntervalForm:
        return _of_share(tested.estimate, 1 - by_class(tested.means)[1, tested.positive])


class F1(OfPositiveClass):
    name, label = "f1", "F1"
    of_votes = True

    def value(self, sums: Floats, positive: int) -> Floats:
        right, predicted, actual = by_class(sums)[:, positive]
        return 2 * right / (predicted + actual)

    def interval(self, tested: Tested) -> IntervalForm:
        """F1 is 2J / (1 + J), where J is the share found among rows that are positive or are called so."""
        right, predicted, actual = by_class(tested.means)[:, tested.positive]
        counted, share = actual + predicted - right, tested.estimate / (2 - tested.estimate)

        def ends(estimate: float, rows: float) -> Ends:
            low, high = wilson(estimate / (2 - estimate), rows * counted, LEVEL)
            return 2 * low / (1 + low), 2 * high / (1 + high)

        return IntervalForm(share * (1 - share) / counted * 4 / (1 + share) ** 4, ends)
