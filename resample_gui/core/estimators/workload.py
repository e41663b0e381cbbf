"""Rough costs of estimators. They set how many resamples make one task, and start a forecast.

An estimator that is not named here is costed as a sum. Tasks rest on these rates and not on timings, so that every run
adds its numbers in the same order.
"""

from resample_gui.core.estimators.base import Composite, Estimator, Within
from resample_gui.core.estimators.called import Called
from resample_gui.core.estimators.concordance import Concordance
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.of_summaries import OfSummaries
from resample_gui.core.estimators.pivots import Pivots
from resample_gui.core.estimators.ranks import QuantileEstimator, TrimmedMeanEstimator
from resample_gui.core.estimators.regression import LinearCoefficients, LogisticCoefficients
from resample_gui.core.estimators.spearman import Spearman
from resample_gui.core.running.forecast import Cost
from resample_gui.core.running.runner import batch_size

# Seconds to add one row, times its count, to one sum.
_ADD = 5e-11
# More than a count's one byte, because a batch that stays in the processor's cache runs a third faster.
_BYTES = 4.0


def cost_per_row(estimator: Estimator) -> Cost:
    """For each row of each resample."""
    match estimator:
        case Within(part=part):
            seconds, size = cost_per_row(part)
            return Cost((seconds + 4 * _ADD) * part.rows / estimator.rows, size + 1)
        case Composite(parts=parts):
            costs = [cost_per_row(part) for part in parts]
            return Cost(sum(cost.seconds for cost in costs), max(cost.bytes for cost in costs) + 1)
        case Moment() | Pivots():
            return Cost(_ADD * estimator.features.size / estimator.rows, _BYTES)
        case QuantileEstimator() | TrimmedMeanEstimator():
            return Cost(8 * _ADD, _BYTES)
        case CurveParameters(fits=fits):
            cells = sum(len(fit.doses.x) + 12 for fit in fits) * len(fits[0].theta) / estimator.rows
            return Cost(_ADD * (100 + 1000 * cells), 40 + 400 * cells)
        case Spearman() | Concordance():
            return Cost((60 if estimator.rows < 100_000 else 120) * _ADD, _BYTES)
        case LinearCoefficients(basis=basis):
            return Cost(_ADD * (16 + 0.4 * basis.width**2), 1 + 32 * basis.width**2 / estimator.rows)
        case LogisticCoefficients(whole=whole):
            others, size = whole.coefficients.shape[1], whole.coefficients.size
            return Cost(_ADD * (240 * others**2 + 1.6 * size**2), 3 + 40 * size**2 / estimator.rows)
        case OfSummaries(q=q, inner=inner):
            return Cost(
                (60 if q is None else 120) * _ADD + sum(cost_per_row(each).seconds for each in inner.values()), 200
            )
        case Called():
            return Cost(40 * _ADD + (2e-6 + estimator.trial_seconds) / estimator.rows, 40)
    return Cost(4 * _ADD, _BYTES)


def _fewest_at_once(estimator: Estimator) -> int:
    """How many resamples it takes to repay the work that they share."""
    match estimator:
        case Composite(parts=parts):
            return max(map(_fewest_at_once, parts))
        case LinearCoefficients(basis=basis) if basis.width < 48:
            return 4 * basis.width
        case LogisticCoefficients(basis=basis):
            return min(4 * basis.width, 32)
    return 1


def task_size(estimator: Estimator, each: Cost) -> int:
    """How many resamples make one task. Only memory limits the fewest that the estimator wants at once."""
    return max(batch_size(*each), min(_fewest_at_once(estimator), batch_size(1e-12, each.bytes / 2)))


def recomputing_cost(estimator: Estimator) -> Cost:
    """For one resample, once its counts are known."""
    (seconds, size), names = cost_per_row(estimator), len(estimator.names)
    return Cost(1e-7 * names + estimator.rows * seconds, 16 * names + estimator.rows * size)
