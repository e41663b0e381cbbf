"""A model's cross-validated score as the statistic of a permutation test."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from resample_gui.core.arrangements import rearranging
from resample_gui.core.arrays import Array, Floats
from resample_gui.core.evaluation import Evaluation
from resample_gui.core.methods.prediction import Prediction, Study
from resample_gui.core.nulls.base import Null
from resample_gui.core.nulls.in_time import less_fit, trend_columns
from resample_gui.core.runner import in_turn


class ModelScore(Prediction):
    """A model's cross-validated score. With a sweep it is the best score, chosen anew in every shuffle."""

    label = "A model's score against chance"
    kind: Literal["model_score"] = "model_score"


@dataclass(frozen=True, eq=False)
class _BestScores:
    """`drift` is the part of a numeric response that stays in place while the rest is rearranged."""

    statistic: ModelScore
    study: Study
    drift: Floats | None

    def evaluation(self, order: Array) -> Evaluation:
        y = self.study.design.y
        design = self.study.design.with_response(
            y[order] if self.drift is None else self.drift + (y - self.drift)[order]
        )
        return Evaluation(self.statistic.contest(self.study, design), self.study.plan(design=design))

    def __call__(self, orders: Array) -> Floats:
        scores = (self.study.scores(self.evaluation(order).finish(in_turn)) for order in orders)
        sign = self.study.metric.sign
        return np.array([sign * np.fmin.reduce(sign * each.estimates) for each in scores])


def of_model(statistic: ModelScore, study: Study, keep_drift: bool) -> tuple[str, Null]:
    """The score's name, and its test."""
    design, order, drift = study.design, np.arange(study.design.rows, dtype=np.int32), None
    arrangements = rearranging(order, design.y, study.rows, f'"{statistic.response}"')
    if keep_drift and design.times is not None and not design.classes:
        drift = design.y - less_fit(design.y, trend_columns(study.rows))
        arrangements = replace(arrangements, description=f"{arrangements.description}, with its drift left in place")
    scores = _BestScores(statistic, study, drift)
    first = scores.evaluation(order)
    first.contest.check(first.plan)
    candidates = first.contest.candidates
    whose = candidates[0].name if len(candidates) == 1 else f"the best of {len(candidates)} models"
    seconds = first.seconds + 6e-4 * len(statistic.models) + 5e-8 * len(order)
    # Fitting loses more digits than adding does.
    return f"{study.metric.label} of {whose}", Null(arrangements, scores, order, seconds, relative=1e-9)
