"""A model with its data: predicts the held-out rows of a batch, by shortcut where it can and by refitting where not."""

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model
from resample_gui.core.models.baseline import Baseline
from resample_gui.core.plans import Plan
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Column


class Learner:
    def __init__(self, model: Model, design: Design) -> None:
        self.model = model
        self.design = design
        self._categories = _categories(design)
        self._totals = [np.bincount(column.values, minlength=len(column.levels)) for column in self._categories]
        one_class = design.classes and np.count_nonzero(self._totals[-1]) == 1
        self.shortcut = None if one_class else model.shortcut(design)

    def predict(self, batch: Batch, fitting: Fitting) -> Floats:
        trusted = self._ordinary(batch) if self.shortcut else np.zeros(len(batch), bool)
        if self.shortcut and trusted.all():
            predictions, trusted = self.shortcut.predict(batch, fitting)
        else:
            predictions = np.empty((self.model.count, max(self.design.classes, 1), len(batch.rows)))
            if self.shortcut and trusted.any():
                tested, splits = trusted[batch.owners], trusted.copy()
                predictions[..., tested], trusted[splits] = self.shortcut.predict(batch.only(splits), fitting)
        for split in np.flatnonzero(~trusted).tolist():
            checkpoint()
            if batch.sizes[split]:
                train, test = self.design.take(batch.training(split)), self.design.take(batch.rows[batch.span(split)])
                predictions[..., batch.span(split)] = refit(self.model, train, test, fitting)
        return predictions

    def _ordinary(self, batch: Batch) -> Mask:
        ordinary = np.ones(len(batch), bool)
        for column, totals in zip(self._categories, self._totals):
            ordinary &= batch.trains_on_every_level(column.values, totals)
        return ordinary


def _categories(design: Design) -> list[Column]:
    return [*design.factors, *([design.response] if design.classes else [])]


def split_cost(model: Model, plan: Plan) -> tuple[float, float]:
    """Rough seconds and bytes for one split, with its scoring and the chance that a missed level forces a refit."""
    design, (seconds, size) = plan.design, model.split_cost(plan)
    sizes = np.concatenate([[], *(np.bincount(column.values) for column in _categories(design))])
    if (sizes := sizes[(sizes > 0) & (sizes < 200)]).size:
        missed = min(((1 - plan.training / design.rows) ** sizes).sum(), 1)
        seconds += missed * max(model.refit_cost(plan) - seconds, 0)
    cells = plan.tested * model.count * max(design.classes, 1)
    return seconds + (1.5e-8 if design.classes else 2e-9) * cells, size + 24 * cells


def refit(model: Model, train: Design, test: Design, fitting: Fitting) -> Floats:
    """The definition that every shortcut must equal."""
    for known, asked in zip(train.factors, test.factors):
        unseen = _unseen(known.values, asked.values, len(known.levels))
        fitting.remark("unseen level", (f'"{known.levels[level]}" of "{known.name}"' for level in unseen))
    if train.classes:
        unseen = _unseen(train.y, test.y, train.classes)
        fitting.remark("unseen class", (train.response.levels[level] for level in unseen))
        if (train.y == train.y[0]).all():
            return Baseline().fit(train, fitting)(test).repeat(model.count, axis=0)
    return model.fit(train, fitting)(test)


def _unseen(known: np.ndarray, asked: np.ndarray, levels: int) -> list[int]:
    return np.flatnonzero(
        (np.bincount(known, minlength=levels) == 0) & (np.bincount(asked, minlength=levels) > 0)
    ).tolist()
