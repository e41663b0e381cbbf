"""A 95% interval for a model's error on new rows.

Each kind of metric has an interval for independent rows that were tested on one fixed model. It is then given the
number of such rows that the held-out ones are worth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, isfinite, nan, sqrt

import numpy as np

from resample_gui.core import tallies as t
from resample_gui.core.arrays import Floats
from resample_gui.core.closed_form import NO_ENDS, Ends, newcombe_auc, normal_quantile, t_quantile, wider, wilson
from resample_gui.core.scores import Scores

LEVEL = 0.95
# Splits share training rows, which ties their errors together. This much more variance keeps the level in simulations.
# It is greatest for a classifier that has learnt nothing, and for the pairs of AUC.
_OVERLAP_OF_NUMBERS, _OVERLAP_OF_CLASSES, _OVERLAP_OF_AUC, _OVERLAP_OF_CHANCE_AUC = 1.5, 1.6, 1.7, 2.6
# Fits to less than this share of the rows are so much worse than the fit to all that the interval must allow for it.
_NEARLY_ALL = 0.85
# A loss's variance over its squared mean when errors are normal. Few rows often show less than the truth.
_OF_NORMAL_ERRORS = {"mse": 2.0, "rmse": 2.0, "mae": np.pi / 2 - 1}
# The loss of a confident mistake, of which few rows may happen to show none.
_MISTAKE = {"brier": 0.8, "log_loss": 3.0}


@dataclass(frozen=True)
class _Form:
    """`variance` is that of the metric, times the rows. `ends` takes an estimate and the rows that it is worth."""

    variance: float
    ends: Callable[[float, float], Ends]


def _of_share(share: float, counted: float) -> _Form:
    """`counted` is the part of the rows that the share is of."""
    return _Form(share * (1 - share) / counted, lambda estimate, rows: wilson(estimate, rows * counted, LEVEL))


def _on_log_scale(estimate: float, relative_variance: float, rows: float) -> Ends:
    reach = t_quantile(LEVEL, max(rows, 3)) * sqrt(relative_variance / rows)
    return estimate * exp(-min(reach, 100)), estimate * exp(min(reach, 100))


def _of_loss(name: str, mean: float, variance: float) -> _Form:
    # The ratio has no value if there is no loss at all, or if its square overflows.
    relative = max(float(np.nan_to_num(variance / np.square(mean), posinf=0)), _OF_NORMAL_ERRORS.get(name, 0))

    def of_numbers(estimate: float, rows: float) -> Ends:
        return _on_log_scale(estimate, relative / 4 if name == "rmse" else relative, rows)

    def of_probabilities(estimate: float, rows: float) -> Ends:
        # A score interval: a true loss that is higher by δ has δ × the mistake's loss more variance.
        z_squared = normal_quantile(LEVEL) ** 2 / rows
        half = z_squared * _MISTAKE[name] / 2
        low = estimate * exp(-sqrt(z_squared * relative))
        return low, estimate + half + sqrt(half**2 + z_squared * variance)

    if name in _MISTAKE:
        return _Form(variance, of_probabilities)
    return _Form(relative * mean / 4 if name == "rmse" else relative * np.square(mean), of_numbers)


def _of_r2(scores: Scores, position: int) -> _Form:
    """1 − R² is a ratio of two sums of squares, so its logarithm varies as the difference of their shares."""
    held_out = scores.evaluation.held_out
    assert held_out is not None
    y = scores.evaluation.plan.design.y[held_out.rows]
    centre = scores.evaluation.plan.design.y.mean()
    errors, deviations = np.square(held_out.predictions[position, 0] - y), np.square(y - centre)
    unexplained = 1 - scores.estimates[position]
    found = np.nan_to_num(np.var(errors / errors.mean() - deviations / deviations.mean()) if len(y) else 0)
    relative = max(float(found), 4 * abs(1 - min(unexplained, 1 / unexplained)))

    def ends(estimate: float, rows: float) -> Ends:
        # Even a fit that explains nothing varies, by its own coefficients.
        low, high = _on_log_scale(1 - estimate, relative + 16 / rows, rows)
        return 1 - high, 1 - low

    return _Form(relative * unexplained**2, ends)


def _of_f1(value: float, counted: float) -> _Form:
    """F1 is 2J / (1 + J), where J is the share found among rows that are positive or are called so."""

    def ends(estimate: float, rows: float) -> Ends:
        low, high = wilson(estimate / (2 - estimate), rows * counted, LEVEL)
        return 2 * low / (1 + low), 2 * high / (1 + high)

    share = value / (2 - value)
    return _Form(share * (1 - share) / counted * 4 / (1 + share) ** 4, ends)


def _of_auc(value: float, positives: float, within_folds: float) -> _Form:
    """`within_folds` is the pairs that were compared, over the rows."""
    # Comparing pairs only within folds leaves more of each pair's own noise in the mean.
    variance = value * (1 - value) * (0.5 / positives + 0.5 / (1 - positives)) * (1 - value) / (2 - value)
    variance += value * (1 - value) * (0.5 / positives + 0.5 / (1 - positives)) * value / (1 + value)
    extra = 1 + 0.5 * positives * (1 - positives) / within_folds

    def ends(estimate: float, rows: float) -> Ends:
        return newcombe_auc(estimate, rows * positives / extra, rows * (1 - positives) / extra, LEVEL)

    return _Form(variance * extra, ends)


def _form(scores: Scores, position: int) -> _Form:
    metric, value = scores.metric, float(scores.estimates[position])
    means = scores.tested[:, position].sum(axis=(1, 2))
    means = means / means[t.ROWS]
    if metric.name == "r2":
        return _of_r2(scores, position)
    if metric.name == "error_rate":
        return _of_share(value, 1)
    if metric.row_loss is not None:
        mean, square = means[list(metric.row_loss)].tolist()
        return _of_loss(metric.name, mean, max(square - mean * mean, 0))
    right, predicted, actual = t.by_class(means)
    positives = actual[scores.positive]
    if metric.name == "auc":
        return _of_auc(value, positives, means[t.PAIRS])
    if metric.name == "f1":
        return _of_f1(value, positives + predicted[scores.positive] - right[scores.positive])
    if metric.name == "balanced_accuracy":
        return _of_balanced(value, right[actual > 0] / actual[actual > 0], actual[actual > 0])
    return _of_share(value, positives if metric.name == "sensitivity" else 1 - positives)


def _of_balanced(value: float, found: Floats, sizes: Floats) -> _Form:
    """From each class's Wilson interval, as for a difference of proportions."""

    def ends(estimate: float, rows: float) -> Ends:
        shares = np.clip(found + estimate - found.mean(), 0, 1)
        low, high = np.transpose([wilson(share, rows * size, LEVEL) for share, size in zip(shares, sizes)])
        below, above = (float(np.linalg.norm(end - shares)) / len(shares) for end in (low, high))
        return estimate - below, estimate + above

    return _Form(float((found * (1 - found) / sizes).sum()) / len(found) ** 2, ends)


def _overlap(scores: Scores, position: int) -> float:
    if len(scores.evaluation.plan) == 1:
        return 1
    if scores.metric.name == "auc":
        return float(np.interp(scores.estimates[position], [0.6, 0.9], [_OVERLAP_OF_CHANCE_AUC, _OVERLAP_OF_AUC]))
    return _OVERLAP_OF_NUMBERS if scores.metric.suits == "number" else _OVERLAP_OF_CLASSES


def _rows_worth(scores: Scores, position: int, form: _Form) -> float:
    plan = scores.evaluation.plan
    rows, overlap = scores.distinct_rows, _overlap(scores, position)
    dependent = plan.design.groups is not None or plan.design.times is not None
    if not dependent and not plan.names:
        return rows / overlap
    variance, parts = scores.variance_over_parts(position)
    if parts < 2:
        return nan
    effect = max(variance * rows / form.variance, 1) if form.variance > 0 and isfinite(variance) else 1
    if not dependent:
        # Folds from a column may be sites or mere labels. Only what they add rests on their small number.
        freedom = (parts - 1) / max(1 - overlap / effect, 1e-9) ** 2 if effect > overlap else np.inf
        return rows / max(effect, overlap) * (normal_quantile(LEVEL) / t_quantile(LEVEL, freedom)) ** 2
    return (
        rows / effect / min(overlap, _OVERLAP_OF_NUMBERS) * (normal_quantile(LEVEL) / t_quantile(LEVEL, parts - 1)) ** 2
    )


def _with_all_rows(scores: Scores, position: int, estimate: float) -> float:
    """Where the estimate would lie if each fit had had all n rows and not m.

    The error of new rows falls as c/m, and the training error lies c/n below its limit, which together give c.
    """
    if scores.estimator == "632":
        return float(scores.plus[position])
    evaluation, candidates = scores.evaluation, len(scores.evaluation.contest.candidates)
    share = evaluation.plan.training / evaluation.plan.design.rows if scores.estimator else evaluation.training_share
    if share >= _NEARLY_ALL or scores.estimator in ("632+", "optimism") or position >= candidates:
        return estimate
    if not evaluation.complete or evaluation.plan.thinned:
        return estimate
    training = float(scores.training[position])
    if not scores.metric.sign * (estimate - training) > 0:
        return estimate
    part = (1 - share) / (1 + share)
    if scores.metric.name in _OF_NORMAL_ERRORS and training > 0.1 * estimate:
        return estimate * (training / estimate) ** part
    return estimate + part * (training - estimate)


def error_interval(scores: Scores, position: int, estimate: float | None = None) -> Ends:
    """Around one candidate's estimate, or around another that allows for its having been chosen."""
    estimate = float(scores.estimates[position]) if estimate is None else estimate
    if not isfinite(estimate):
        return NO_ENDS
    form = _form(scores, position)
    if not (rows := _rows_worth(scores, position, form)) > 0:
        return NO_ENDS
    ends = form.ends(estimate, rows)
    if (moved := _with_all_rows(scores, position, estimate)) != estimate:
        ends = wider(ends, form.ends(moved, rows))
    least, most = scores.metric.limits(scores.evaluation.plan.design.classes)
    return max(ends[0], least), min(ends[1], most)
