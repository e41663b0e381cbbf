"""What having chosen a candidate does to its score, found from the same held-out predictions."""

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.prediction.scores import Scores, SelectionRule, mean_of_known


def choose_without_each_part(scores: Scores, rule: SelectionRule, among: Mask | None = None) -> Floats:
    """(sums, repeats): each part's sums, of the candidate that the other parts choose, added up."""
    parts = scores.parts[:, : len(scores.evaluation.comparison.candidates)]
    others = scores.value(parts.sum(axis=3, keepdims=True) - parts)
    if among is not None:
        others[~among] = np.nan
    chosen = scores.choose(others.reshape(len(others), -1), rule).reshape(others.shape[1:])
    return np.take_along_axis(parts, chosen[None, None], axis=1)[:, 0].sum(axis=2)


def optimism(scores: Scores, chosen: int, rule: SelectionRule, among: Mask | None = None) -> float:
    """How much better, as a loss, the chosen one's score looks for having been chosen on the rows that it scores."""
    if (len(scores.evaluation.comparison.candidates) if among is None else among.sum()) < 2:
        return 0.0
    honest = scores.value(choose_without_each_part(scores, rule, among))
    found = mean_of_known(scores.metric.sign * (honest - scores.value(scores.parts[:, chosen].sum(axis=2))))
    # Choosing cannot make a score look worse than it is, so a negative figure is only noise.
    return max(float(np.nan_to_num(found)), 0.0)


def allowing_for_choice(scores: Scores, chosen: int, rule: SelectionRule) -> float:
    estimate = scores.estimates[chosen] + scores.metric.sign * optimism(scores, chosen, rule)
    return float(np.clip(estimate, *scores.metric.limits(scores.evaluation.plan.design.classes)))
