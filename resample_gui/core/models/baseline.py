"""The model that ignores the predictors."""

from typing import Literal

import numpy as np

from resample_gui.core.algebra import totals
from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model, Predict
from resample_gui.core.plans import Plan


class Baseline(Model):
    """Predict the training rows' mean, or their share of each class."""

    label = "Baseline (ignores the predictors)"
    kind: Literal["baseline"] = "baseline"

    def fit(self, train: Design, fitting: Fitting) -> Predict:
        guess = chance_guess(train)
        return lambda test: np.tile(guess[None, :, None], test.rows)

    def shortcut(self, design: Design) -> "_Means":
        return _Means(design)

    def cost(self, design: Design) -> float:
        return 5e-5 + 5e-9 * design.rows

    def split_cost(self, plan: Plan) -> tuple[float, float]:
        return 5e-9 * (plan.design.classes + 2) * (plan.tested + plan.counted * plan.design.rows / 4), 0


def chance_guess(design: Design) -> Floats:
    return (
        np.bincount(design.y, minlength=design.classes) / design.rows
        if design.classes
        else design.y.mean(keepdims=True)
    )


def targets(design: Design) -> Floats:
    """(1, rows) of a numeric response, or (classes, rows) of its indicators. Their means are predictions."""
    return (design.y == np.arange(design.classes)[:, None]).astype(float) if design.classes else design.y[None]


def training_totals(batch: Batch, features: Floats, total: Floats) -> Floats:
    """(splits, k): the sums of features (k, rows) over each split's training rows. `total` is over all rows."""
    if batch.counts is not None:
        return totals(batch.counts, features)
    return total - np.array([np.bincount(batch.owners, values[batch.rows], len(batch)) for values in features]).T


class _Means:
    def __init__(self, design: Design) -> None:
        self.features = np.concatenate([np.ones((1, design.rows)), targets(design)])
        self.total = self.features.sum(axis=1)

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        sums = training_totals(batch, self.features, self.total).T
        return (sums[1:] / sums[0])[None, :, batch.owners], np.ones(len(batch), bool)
