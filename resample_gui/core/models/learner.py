"""A model with its data: predicts the held-out rows of a batch, by shortcut where it can and by refitting where not."""

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Model
from resample_gui.core.models.baseline import Baseline
from resample_gui.core.stopping import checkpoint


class Learner:
    def __init__(self, model: Model, design: Design) -> None:
        self.model = model
        self.design = design
        self.candidates = model.candidates()
        self.shortcut = model.shortcut(design)
        self._categories = [*design.factors, *([design.response] if design.classes else [])]
        self._totals = [np.bincount(column.values, minlength=len(column.levels)) for column in self._categories]

    def cost(self, tested: float, one_out: bool, counted: bool) -> tuple[float, float]:
        """Rough seconds and bytes for one split."""
        seconds, size = (
            self.shortcut.cost(tested, one_out, counted) if self.shortcut else (self.model.cost(self.design), 0)
        )
        cells = tested * len(self.candidates) * max(self.design.classes, 1)
        return seconds + 3e-9 * cells, size + 24 * cells

    def predict(self, batch: Batch, fitting: Fitting) -> Floats:
        trusted = self._ordinary(batch) if self.shortcut else np.zeros(len(batch), bool)
        if self.shortcut and trusted.all():
            predictions, trusted = self.shortcut.predict(batch, fitting)
        else:
            predictions = np.empty((len(self.candidates), max(self.design.classes, 1), len(batch.rows)))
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


def refit(model: Model, train: Design, test: Design, fitting: Fitting) -> Floats:
    """The definition that every shortcut must equal."""
    for known, asked in zip(train.factors, test.factors):
        unseen = _unseen(known.values, asked.values, len(known.levels))
        fitting.remark("unseen level", (f'"{known.levels[level]}" of "{known.name}"' for level in unseen))
    if train.classes:
        unseen = _unseen(train.y, test.y, train.classes)
        fitting.remark("unseen class", (train.response.levels[level] for level in unseen))
        if (train.y == train.y[0]).all():
            return Baseline().fit(train, fitting)(test).repeat(len(model.candidates()), axis=0)
    return model.fit(train, fitting)(test)


def _unseen(known: np.ndarray, asked: np.ndarray, levels: int) -> list[int]:
    return np.flatnonzero(
        (np.bincount(known, minlength=levels) == 0) & (np.bincount(asked, minlength=levels) > 0)
    ).tolist()
