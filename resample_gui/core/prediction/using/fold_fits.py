"""One candidate's own fit in each fold, for questions that its held-out predictions cannot answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.coding import with_spare_level
from resample_gui.core.design.design import Design
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.plans import Plan, units_of
from resample_gui.core.prediction.split_predictor import SplitPredictor
from resample_gui.core.prediction.splits.rolling import Rolling
from resample_gui.core.prediction.splits.usual import KFold


@dataclass(frozen=True, eq=False)
class FoldFits:
    """Split i of `batch` tests rows of `design` with `fits[i]`. The design has only the candidate's predictors."""

    plan: Plan
    design: Design
    batch: Batch
    fits: list[Fit]

    def tested(self, split: int) -> Ints:
        return self.batch.rows[self.batch.span(split)]

    @cached_property
    def predictions(self) -> Floats:
        """(classes or 1, tested rows)."""
        each = (fit.predict(self.design.take(self.tested(split)))[0] for split, fit in enumerate(self.fits))
        return np.concatenate(list(each), axis=1)


def fold_fits(evaluation: Evaluation, position: int, most_folds: int = 20) -> FoldFits:
    """On the folds of its first repeat if it has from 2 to `most_folds` of them, and otherwise on ten."""
    comparison, plan = evaluation.comparison, evaluation.plan
    if not plan.apart and not 2 <= plan.folds <= most_folds:
        folds = min(10, len(units_of(plan.design)))
        splits = KFold(folds=folds) if plan.design.times is None else Rolling(folds=max(min(10, folds - 1), 1))
        plan = splits.plan(plan.design, comparison.draws.of("fold fits"), [])

    def fitted() -> FoldFits:
        model, batch = comparison.candidates[position].model, plan.batch(range(plan.folds))
        if plan.apart:
            return FoldFits(plan, model.own(plan.design), batch, [comparison.fitted_model(position).fit])
        predictor = SplitPredictor(model, with_spare_level(plan.design))
        return FoldFits(plan, predictor.design, batch, predictor.fits(batch, FitContext(comparison.draws, set())))

    first = plan.batch(range(1)).rows
    return comparison.kept(("folds", position, plan.counted, plan.folds, hash(first.tobytes())), fitted)
