"""Metrics for a numeric response."""

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.table import Column
from resample_gui.core.design.outcomes import require_counts
from resample_gui.core.linalg.poisson_likelihood import poisson_deviances
from resample_gui.core.metrics.base import IntervalForm, MeanLoss, Metric, Tested, on_log_scale
from resample_gui.core.metrics.sums import (
    ABSOLUTE,
    FOURTH,
    LEAST_PROBABILITY,
    RESPONSE,
    RESPONSE_SQUARED,
    ROWS,
    SQUARED,
)
from resample_gui.core.theory.closed_form import Ends


class Mse(MeanLoss):
    name, label, suits = "mse", "MSE", "number"
    row_loss = (SQUARED, FOURTH)
    has_units = True
    rounding = 1e-20
    # That of the square of a normal error.
    least_relative_variance = 2.0


class Rmse(Mse):
    name, label = "rmse", "RMSE"
    is_root = True
    rounding = 1e-10

    def value(self, sums: Floats, positive: int) -> Floats:
        return np.sqrt(super().value(sums, positive))

    def interval(self, tested: Tested) -> IntervalForm:
        """By the delta method, a root varies half as much, in proportion, as what is under it."""
        mean, _, relative = self.moments(tested)
        return IntervalForm(relative * mean / 4, lambda estimate, rows: on_log_scale(estimate, relative / 4, rows))


class Mae(MeanLoss):
    name, label, suits = "mae", "MAE", "number"
    row_loss = (ABSOLUTE, SQUARED)
    has_units = True
    # That of the size of a normal error.
    least_relative_variance = np.pi / 2 - 1


class RSquared(Metric):
    """1 − RSS / TSS, the book's equation 3.17, of the held-out rows."""

    name, label, suits = "r2", "R²", "number"
    higher_is_better = True
    interval_name = "a t interval on the log scale"

    def value(self, sums: Floats, positive: int) -> Floats:
        total = sums[RESPONSE_SQUARED] - sums[RESPONSE] ** 2 / sums[ROWS]
        return np.where(total > 1e-12 * sums[RESPONSE_SQUARED], 1 - sums[SQUARED] / total, np.nan)

    def limits(self, classes: int) -> tuple[float, float]:
        return -np.inf, 1

    def interval(self, tested: Tested) -> IntervalForm:
        """1 − R² is a ratio of two sums of squares, so its logarithm varies as the difference of their shares."""
        predictions, rows = tested.held_out()
        y, unexplained = tested.y[rows], np.float64(1 - tested.estimate)
        errors, deviations = np.square(predictions[0] - y), np.square(y - tested.y.mean())
        found = np.nan_to_num(np.var(errors / errors.mean() - deviations / deviations.mean()) if len(y) else 0)
        relative = max(float(found), 4 * abs(1 - min(unexplained, 1 / unexplained)))

        def ends(estimate: float, rows: float) -> Ends:
            # Even a fit that explains nothing varies, by its own coefficients.
            low, high = on_log_scale(1 - estimate, relative + 16 / rows, rows)
            return 1 - high, 1 - low

        return IntervalForm(relative * unexplained**2, ends)


class PoissonDeviance(MeanLoss):
    """For counts. A prediction of 0 or less would make it infinite, and so counts as a tiny one."""

    name, label, suits = "poisson_deviance", "Poisson deviance", "number"
    has_units = True
    least_relative_variance = 2.0

    def check(self, response: Column) -> None:
        require_counts(response, "The Poisson deviance", "metric")

    def loss(self, predictions: Floats, y: Array) -> Floats:
        return poisson_deviances(y, np.maximum(predictions[:, 0], LEAST_PROBABILITY))
