"""A 95% interval for a model's error on new rows.

Each metric has an interval for independent rows that were tested on one fixed model. It is then given the number of
such rows that the held-out ones are worth.
"""

from math import isfinite, nan

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.metrics.base import LEVEL, OVERLAP_OF_NUMBERS, IntervalForm, Tested
from resample_gui.core.metrics.sums import ROWS
from resample_gui.core.prediction.scores import Scores
from resample_gui.core.theory.closed_form import NO_ENDS, Ends, normal_quantile, t_quantile, wider

# Fits to less than this share of the rows are so much worse than the fit to all that the interval must allow for it.
_NEARLY_ALL = 0.85


def _form(scores: Scores, position: int) -> IntervalForm:
    evaluation, sums = scores.evaluation, scores.tested[:, position].sum(axis=(1, 2))

    def held_out() -> tuple[Floats, Ints]:
        assert evaluation.held_out is not None
        return evaluation.held_out.predictions[position], evaluation.held_out.rows

    estimate = float(scores.estimates[position])
    return scores.metric.interval(
        Tested(estimate, sums / sums[ROWS], scores.positive, evaluation.plan.design.y, held_out)
    )


def _rows_worth(scores: Scores, position: int, form: IntervalForm) -> float:
    plan = scores.evaluation.plan
    rows = scores.distinct_rows
    overlap = scores.metric.overlap(scores.estimates[position]) if len(plan) > 1 else 1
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
        rows / effect / min(overlap, OVERLAP_OF_NUMBERS) * (normal_quantile(LEVEL) / t_quantile(LEVEL, parts - 1)) ** 2
    )


def _with_all_rows(scores: Scores, position: int, estimate: float) -> float:
    """Where the estimate would lie if each fit had had all n rows and not m.

    The error of new rows falls as c/m, and the training error lies c/n below its limit, which together give c.
    """
    if scores.estimator == "632":
        return float(scores.plus[position])
    evaluation, candidates = scores.evaluation, len(scores.evaluation.comparison.candidates)
    share = evaluation.plan.training / evaluation.plan.design.rows if scores.estimator else evaluation.training_share
    if share >= _NEARLY_ALL or scores.estimator in ("632+", "optimism") or position >= candidates:
        return estimate
    if not evaluation.complete or evaluation.plan.thinned:
        return estimate
    training = float(scores.training[position])
    if not scores.metric.sign * (estimate - training) > 0:
        return estimate
    part = (1 - share) / (1 + share)
    if scores.metric.has_units and training > 0.1 * estimate:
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
