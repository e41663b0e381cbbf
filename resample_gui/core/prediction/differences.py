"""Whether the data can tell two models apart."""

from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.prediction.scores import Scores, jackknife_variance, mean_of_known
from resample_gui.core.prediction.selection import optimism
from resample_gui.core.theory.first_order import NO_SPREAD, Spread


@dataclass(frozen=True)
class ScoreDifference:
    """One candidate's score less another's, with a 95% interval."""

    first: int
    second: int
    estimate: float
    low: float
    high: float
    p_value: float


def from_the_best(scores: Scores, judge: Scores) -> list[ScoreDifference]:
    """The best of each other curve, less the best of all. `scores` says which those are, and `judge` compares them."""
    candidates, leaders = scores.evaluation.comparison.candidates, dict[int, int]()
    for position in np.argsort(scores.metric.sign * scores.estimates, kind="stable").tolist():
        leaders.setdefault(candidates[position].curve, position)
    if (best := scores.best) is None:
        return []
    rivals = [position for curve, position in leaders.items() if curve != candidates[best].curve]
    # Any curve might have come out best, so every pair of them counts as a comparison.
    pairs = len(leaders) * (len(leaders) - 1) // 2
    return [found for rival in rivals if (found := difference(judge, rival, best, pairs))]


def difference(scores: Scores, first: int, second: int, comparisons: int = 1) -> ScoreDifference | None:
    """The interval allows for each being the best of its curve, and for there being several `comparisons`."""
    from scipy.special import stdtr, stdtrit

    spread, estimate = _spread(scores, [first, second]), float(scores.estimates[first] - scores.estimates[second])
    if not np.isfinite(spread.se + estimate):
        return None
    curves = np.array([each.curve for each in scores.evaluation.comparison.candidates])
    lucky = [optimism(scores, at, "best", curves == curves[at]) for at in (first, second)]
    lower, upper = sorted([estimate, estimate + scores.metric.sign * (lucky[0] - lucky[1])])
    reach = -spread.se * float(stdtrit(spread.freedom, 0.025 / comparisons))
    nearest = float(np.clip(0, lower, upper))
    p_value = 2 * comparisons * stdtr(spread.freedom, -abs(nearest) / spread.se) if spread.se else float(nearest == 0)
    return ScoreDifference(first, second, estimate, lower - reach, upper + reach, min(float(p_value), 1))


def _spread(scores: Scores, pair: list[int]) -> Spread:
    """Nadeau and Bengio's (2003) variance, which allows for training sets that overlap."""
    evaluation, plan = scores.evaluation, scores.evaluation.plan
    if scores.estimator is not None:
        return NO_SPREAD
    if len(plan) == 1:
        return _of_one_split(scores, pair)
    first, second = scores.value(scores.tested[:, pair])
    # Repeats reuse the same rows, so they steady each fold's variance but add no degrees of freedom.
    differences = first - second if plan.folds > 1 else (first - second).T
    count = int(np.isfinite(differences).sum(axis=1).max())
    if count < 2:
        return NO_SPREAD
    deviations = differences - mean_of_known(differences)[:, None]
    variance = np.nanmean(np.square(deviations)) * count / (count - 1)
    return Spread(float(np.sqrt((1 / count + plan.tested / evaluation.training_rows) * variance)), count - 1)


def _of_one_split(scores: Scores, pair: list[int]) -> Spread:
    """Its rows share one fit, so there is no overlap to allow for."""
    design = scores.evaluation.plan.design
    if design.groups is None and design.times is None and scores.metric.row_loss is not None:
        differences = np.subtract(*_row_losses(scores, pair))
        rows = len(differences)
        return Spread(float(differences.std(ddof=1) / np.sqrt(rows)), rows - 1) if rows > 1 else NO_SPREAD
    without = scores.without_each_part(scores.parts[:, pair, 0])
    return Spread(float(np.sqrt(jackknife_variance(without[0] - without[1]))), without.shape[1] - 1)


def _row_losses(scores: Scores, pair: list[int]) -> Floats:
    evaluation, metric = scores.evaluation, scores.metric
    assert evaluation.held_out is not None and metric.row_loss is not None
    predictions, y = evaluation.held_out.predictions[pair], evaluation.plan.design.y[evaluation.held_out.rows]
    losses = evaluation.comparison.scorer.row_losses(predictions, y, metric.row_loss[0])
    # A difference of roots is the difference of their squares over their sum.
    return losses / scores.estimates[pair].sum() if metric.is_root else losses
