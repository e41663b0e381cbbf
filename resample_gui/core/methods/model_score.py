"""A model's cross-validated score as the statistic of a permutation test."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.rows import Rows
from resample_gui.core.linalg.scaling import less_fit
from resample_gui.core.methods.prediction import Prediction
from resample_gui.core.methods.study import Study
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.runner import in_turn
from resample_gui.core.shuffling.arrangements import rearranging
from resample_gui.core.shuffling.in_time import trend_columns
from resample_gui.core.shuffling.null import Hypothesis, Null


class ModelScore(Prediction):
    """A model's cross-validated score. With a sweep it is the best score, chosen anew in every shuffle."""

    label = "A model's score against chance"
    kind: Literal["model_score"] = "model_score"

    def hypothesis(self, rows: Rows, draws: Draws, studentize: bool) -> Hypothesis:
        study = self.study(rows, draws)
        name, null = _of_model(self, study, keep_drift=studentize)
        natural = "greater" if study.metric.higher_is_better else "less"
        return Hypothesis(name, None, null, rows, self.design_notes(study), natural)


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
        return Evaluation(self.statistic.comparison(self.study, design), self.study.plan(design=design))

    def __call__(self, orders: Array) -> Floats:
        scores = (self.study.scores(self.evaluation(order).finish(in_turn)) for order in orders)
        sign = self.study.metric.sign
        return np.array([sign * np.fmin.reduce(sign * each.estimates) for each in scores])


def _of_model(statistic: ModelScore, study: Study, keep_drift: bool) -> tuple[str, Null]:
    """The score's name, and its test."""
    design, order, drift = study.design, np.arange(study.design.rows, dtype=np.int32), None
    arrangements = rearranging(order, design.y, study.rows, f'"{statistic.response}"')
    if keep_drift and design.times is not None and not design.classes:
        drift = design.y - less_fit(design.y, trend_columns(study.rows))
        arrangements = replace(arrangements, description=f"{arrangements.description}, with its drift left in place")
    scores = _BestScores(statistic, study, drift)
    first = scores.evaluation(order)
    first.comparison.check(first.plan)
    candidates = first.comparison.candidates
    whose = candidates[0].name if len(candidates) == 1 else f"the best of {len(candidates)} models"
    seconds = first.seconds + 6e-4 * len(statistic.models) + 5e-8 * len(order)
    # Fitting loses more digits than adding does.
    return f"{study.metric.label} of {whose}", Null(arrangements, scores, order, relative=1e-9, fitting_seconds=seconds)
