"""A model with its data: predicts the held-out rows of a batch, by shortcut where it can and by refitting where not."""

from itertools import compress

import numpy as np

from resample_gui.core.arrays import Floats, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.table import Column
from resample_gui.core.design.design import Design
from resample_gui.core.models.base import GivesFits, Model
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.fitted import fit_model, refit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.running.runner import in_turn, on_threads
from resample_gui.core.running.stopping import checkpoint


class SplitPredictor:
    def __init__(self, model: Model, design: Design) -> None:
        self.model = model
        self.design = design = model.own(design)
        self._categories = categories_of(design)
        self._totals = [np.bincount(column.values, minlength=len(column.levels)) for column in self._categories]
        one_class = design.classes and np.count_nonzero(self._totals[-1]) == 1
        self.shortcut = None if one_class or is_refitted(model, design) else model.shortcut(design)

    def predict(self, batch: Batch, context: FitContext) -> Floats:
        trusted = self._ordinary(batch) if self.shortcut else np.zeros(len(batch), bool)
        if self.shortcut and trusted.all():
            predictions, trusted = self.shortcut.predict(batch, context)
        else:
            predictions = np.empty((self.model.count, self.design.outcome.width, len(batch.rows)))
            if self.shortcut and trusted.any():
                tested, splits = trusted[batch.owners], trusted.copy()
                predictions[..., tested], trusted[splits] = self.shortcut.predict(batch.only(splits), context)
        for split in np.flatnonzero(~trusted).tolist():
            checkpoint()
            if batch.sizes[split]:
                train, test = self.design.take(batch.training(split)), self.design.take(batch.rows[batch.span(split)])
                predictions[..., batch.span(split)] = refit(self.model, train, test, context)
        return predictions

    def fits(self, batch: Batch, context: FitContext) -> list[Fit]:
        """Each split's own."""
        quick: dict[int, Fit] = {}
        if isinstance(self.shortcut, GivesFits) and (ordinary := self._ordinary(batch)).any():
            fits, trusted = self.shortcut.fits(batch.only(ordinary), context)
            quick = dict(compress(zip(np.flatnonzero(ordinary).tolist(), fits), trusted))

        def fit_of(split: int) -> Fit:
            return quick.get(split) or fit_model(self.model, self.design.take(batch.training(split)), context)

        return list((in_turn if quick else on_threads)(fit_of, range(len(batch))))

    def _ordinary(self, batch: Batch) -> Mask:
        ordinary = np.ones(len(batch), bool)
        for column, totals in zip(self._categories, self._totals):
            ordinary &= batch.trains_on_every_level(column.values, totals)
        return ordinary


def categories_of(design: Design) -> list[Column]:
    return [*design.factors, *([design.response] if design.classes else [])]


def is_refitted(model: Model, own: Design) -> bool:
    """Whether something must be learnt from each training set before the model can be fitted."""
    return bool(model.steps) or own.has_gaps or any(shape.learns for shape in own.shapes)
