"""The model that ignores the predictors."""

from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.totals import training_totals
from resample_gui.core.models.base import Model
from resample_gui.core.models.fits import Constant, Fit
from resample_gui.core.models.remarks import FitContext


class Baseline(Model):
    """Predict the training rows' mean, or their share of each class."""

    label = "Baseline (ignores the predictors)"
    kind: Literal["baseline"] = "baseline"

    def fit(self, train: Design, context: FitContext) -> Fit:
        return Constant(train.chance)

    def shortcut(self, design: Design) -> "_Means":
        return _Means(design)


class _Means:
    def __init__(self, design: Design) -> None:
        self.features = np.concatenate([np.ones((1, design.rows)), design.outcome.targets(design.y)])
        self.total = self.features.sum(axis=1)

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        sums = training_totals(batch, self.features, self.total).T
        return (sums[1:] / sums[0])[None, :, batch.owners], np.ones(len(batch), bool)
