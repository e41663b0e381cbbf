"""Ridge regression. For a number, one factorisation serves every penalty, and leaving out each row."""

from typing import Any, Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.design import Design
from resample_gui.core.linalg.cross_products import in_blocks
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals
from resample_gui.core.models.base import Shortcut
from resample_gui.core.models.regression.penalised import Penalised, ladder
from resample_gui.core.models.regression.standardised import FromMoments, SplitMoments
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.running.stopping import checkpoint


class Ridge(Penalised):
    """Regression with every coefficient shrunk: minimises RSS/2n, or the log loss, + penalty·‖β‖²/2."""

    label = "Ridge regression"
    kind: Literal["ridge"] = "ridge"

    @property
    def lasso_share(self) -> float:
        return 0.0

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"penalty": ladder(-4, 2)}

    def of_moments(self, design: Design) -> Shortcut:
        return _RidgeMoments(self, design)

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        return self.from_moments((x @ x.T)[None] / len(x), y[None] / len(x))[0] @ x

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        vectors, shrinkage = _spectrum(correlations, self.penalty)
        return (np.vecmat(covariances, vectors)[:, None] * shrinkage) @ vectors.transpose(0, 2, 1)


class _RidgeMoments(FromMoments):
    model: Ridge

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out or self.model_matrix.width == 1:
            return super().predict(batch, context)
        whole = self.standardised(self.products.total[None], diagonal(self.products.total), context)
        predictions, trusted = self._leave_one_out(whole, batch.rows, batch.size)
        return predictions[:, None] + (self.offset + whole.means[0, -1]), trusted & whole.trusted

    def _leave_one_out(self, whole: SplitMoments, rows: Ints, size: int) -> tuple[Floats, Mask]:
        vectors, shrinkage = (each[0] for each in _spectrum(whole.correlations, self.model.penalty))
        predictions, trusted = np.empty((len(shrinkage), len(rows))), np.ones(len(rows), bool)
        for candidate, penalty in enumerate(self.model.penalty):
            # A direction with no spread still feels the penalty once a row's absence has changed the SDs.
            without_spread = 1 / penalty if penalty > 0 else 0.0
            inverse = (vectors * np.where(shrinkage[candidate] > 0, shrinkage[candidate], without_spread)) @ vectors.T
            slopes = vectors @ (shrinkage[candidate] * (whole.covariances[0] @ vectors))
            for block, columns in in_blocks(self.products, rows):
                centred = columns[1:] - whole.means[0, :, None]
                x, y = centred[:-1] * whole.gain[0, :, None], centred[-1]
                predictions[candidate, block], settled = _without_each(x, y, inverse, slopes, penalty, size)
                trusted[block] &= settled
        return predictions, trusted


def _without_each(
    x: Floats, y: Floats, inverse: Floats, slopes: Floats, penalty: float, rows: int
) -> tuple[Floats, Mask]:
    """Ridge's centred prediction for each of the standardised rows x (width, m) when it is left out.

    Its absence takes xxᵀ / (n − 1) from the correlations, which Sherman and Morrison's formula allows for. It also
    shrinks the SDs and so the penalty on each slope, by x² / (n − 1), which is so little that iteration soon settles.
    """
    direction, variance_lost = inverse @ x / (rows - 1), np.square(x) / (rows - 1)
    leverage, sound = np.einsum("pm,pm->m", x, direction), variance_lost.max(axis=0) < 0.9
    shifted, errors = slopes[:, None], held_out_residuals(slopes @ x - y, leverage)
    rounding = 1e-11 * (np.abs(slopes).sum() + np.abs(errors))
    for _ in range(30):
        checkpoint()
        before = shifted
        shifted = (penalty * inverse) @ (variance_lost * (shifted + direction * errors)) + slopes[:, None]
        errors = held_out_residuals(np.einsum("pm,pm->m", x, shifted) - y, leverage)
        settled = np.abs(shifted - before).max(axis=0) <= rounding
        if (settled | ~sound).all():
            break
    return y + errors * (rows / (rows - 1)), settled & sound & can_leave_out(leverage)


def _spectrum(correlations: Floats, penalties: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Eigenvectors, and 1 / (eigenvalue + penalty) as (splits, penalties, width): 0 where the rows have no spread."""
    values, vectors = np.linalg.eigh(correlations)
    spread = (values > 1e-12 * values[:, -1:])[:, None]
    return vectors, np.where(spread, 1 / (values[:, None] + np.array(penalties)[:, None]), 0)
