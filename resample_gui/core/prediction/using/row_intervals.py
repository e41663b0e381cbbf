"""A 95% prediction interval for a new row's number, from held-out errors.

This is CV+, or the jackknife+ under leave-one-out (Barber, Candès, Ramdas and Tibshirani, 2021): each held-out error is
laid either side of what its own fold's fit predicts for the new row, and the ends are quantiles of those.
"""

from math import floor

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.metrics.base import LEVEL
from resample_gui.core.models.regression.equation import LinearFit, LogLink
from resample_gui.core.prediction.evaluation import Evaluation
from resample_gui.core.prediction.using.fold_fits import fold_fits
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.theory.closed_form import t_quantile

_MOST_FOLDS, _MOST_ERRORS = 200, 4_000
_BLOCK_CELLS = 2_000_000
_PARTS_OF_TIME = 10


class RowIntervals:
    """In time order, or on a second file, the errors are laid around the fit to all rows instead.

    The errors of a count are measured in roots of its mean, and so widen with it.
    """

    def __init__(self, evaluation: Evaluation, position: int) -> None:
        folds, model = fold_fits(evaluation, position, _MOST_FOLDS), evaluation.comparison.fitted_model(position)
        design, rows = folds.design, folds.batch.rows
        equation = model.part(LinearFit)
        self.of_counts = equation is not None and isinstance(equation.link, LogLink)
        self.fits, owners = folds.fits, folds.batch.owners
        if design.times is not None:
            self.fits, owners = [model.fit], np.zeros_like(owners)
        errors = np.nan_to_num(
            np.abs(design.y[rows] - folds.predictions[0]) / self._scale(folds.predictions[0]), nan=np.inf
        )
        # Evenly spaced ranks stand for very many errors.
        ranked = np.argsort(-errors)[:: -(-len(errors) // _MOST_ERRORS)]
        self.beyond = max(floor((1 - LEVEL) * (len(ranked) + 1) + 1e-9), 1)
        self.errors, self.owners = errors[ranked] * _widening(design, rows, errors), owners[ranked]
        self.method = (
            "held-out errors" if len(self.fits) == 1 else "the jackknife+" if folds.plan.single_rows else "CV+"
        )

    def _scale(self, predictions: Floats) -> Floats:
        return np.sqrt(predictions + 0.25) if self.of_counts else np.ones_like(predictions)

    def ends(self, new: Design) -> Floats:
        """(2, rows), for a design with the model's own predictors."""
        ends, step = np.empty((2, new.rows)), max(_BLOCK_CELLS // max(len(self.fits), 3 * self.beyond), 1)
        for first in range(0, new.rows, step):
            checkpoint()
            part = new.take(slice(first, first + step))
            predictions = np.array([fit.predict(part)[0, 0] for fit in self.fits]).T
            scale = self._scale(predictions.mean(axis=1, keepdims=True))
            # An error so small that no fold's prediction could lift it past the one at the rank wanted cannot matter.
            slack = np.nan_to_num(np.ptp(predictions, axis=1) / scale[:, 0], nan=np.inf)
            counts = np.searchsorted(-self.errors, slack - self.errors[self.beyond - 1], "right").clip(self.beyond)
            for power in np.unique(sizes := np.ceil(np.log2(counts))):
                alike, count = np.flatnonzero(sizes == power), int(counts[sizes == power].max())
                centres, reaches = predictions[alike][:, self.owners[:count]], scale[alike] * self.errors[:count]
                for end, sign in ((0, 1), (1, -1)):
                    ends[end, first + alike] = (
                        sign * np.partition(sign * centres - reaches, self.beyond - 1)[:, self.beyond - 1]
                    )
        return np.maximum(ends, 0) if self.of_counts else ends


def _widening(design: Design, rows: Ints, errors: Floats) -> float:
    """By Student's t, for errors that are too few for a 95% quantile or are worth fewer independent ones."""
    if (count := len(errors)) < 1 / (1 - LEVEL) - 1:
        return t_quantile(LEVEL, count) / t_quantile(count / (count + 1), count)
    if design.groups is None and design.times is None:
        return 1.0
    labels = (
        design.groups.values[rows]
        if design.groups is not None
        else np.argsort(np.argsort(rows)) * _PARTS_OF_TIME // count
    )
    parts, squares = len(np.unique(labels)), np.square(errors / (errors.max() or 1))
    # The degrees of freedom that a mean square would need in order to vary as this one does between the parts.
    shares = np.bincount(labels, squares - squares.mean()) / squares.sum()
    freedom = np.nan_to_num(2 * (parts - 1) / parts / (shares @ shares), nan=count)
    return t_quantile(LEVEL, float(np.clip(freedom / 2, max(parts - 1, 1), count))) / t_quantile(LEVEL, count)
