"""Ridge and lasso, on predictors standardised by the training rows."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Standardiser
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.linalg.cross_products import gram, in_blocks
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.linalg.lasso_path import lasso_paths
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals
from resample_gui.core.models.base import Model, Shortcut
from resample_gui.core.models.fits import Fit, LinearFit
from resample_gui.core.models.remarks import UNDETERMINED, FitContext
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.declaration import Sweep


class Penalised(Model):
    suits = ("number",)
    sweeps = stiffening = ("penalty",)

    penalty: Sweep[Annotated[float, Field(ge=0)]] = Field(
        (0.1,), title="Penalty", description="How hard the coefficients are pulled toward zero."
    )

    def fit(self, train: Design, context: FitContext) -> Fit:
        scaler, mean = Standardiser(train), train.y.mean()
        context.remark(UNDETERMINED, scaler.undetermined())
        x, y = scaler.training, train.y - mean
        rows, width = x.shape
        if not width:
            slopes = np.zeros((len(self.penalty), 0))
        elif width <= rows:
            slopes = self.from_moments(gram(x)[None] / rows, (y @ x)[None] / rows)[0]
        else:
            slopes = self.from_rows(x, y)
        return LinearFit(scaler, slopes, mean)

    def shortcut(self, design: Design) -> Shortcut | None:
        return _Moments(self, design) if design.terms() < design.rows else None

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        """Slopes (penalties, width) from more standardised predictors than rows, and a centred response."""
        raise NotImplementedError

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        """Slopes (splits, penalties, width) from xᵀx / n and xᵀy / n."""
        raise NotImplementedError


def _ladder(lowest: int, highest: int) -> list[float]:
    return [float(f"{digit}e{power}") for power in range(lowest, highest) for digit in (1, 3)] + [10.0**highest]


class Ridge(Penalised):
    """Least squares with every coefficient shrunk: minimises RSS/2n + penalty·‖β‖²/2."""

    label = "Ridge regression"
    kind: Literal["ridge"] = "ridge"

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        return {"penalty": _ladder(-4, 2)}

    def shortcut(self, design: Design) -> Shortcut | None:
        return _RidgeMoments(self, design) if design.terms() < design.rows else None

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        return self.from_moments((x @ x.T)[None] / len(x), y[None] / len(x))[0] @ x

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        vectors, shrinkage = _spectrum(correlations, self.penalty)
        return (np.vecmat(covariances, vectors)[:, None] * shrinkage) @ vectors.transpose(0, 2, 1)


def _spectrum(correlations: Floats, penalties: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Eigenvectors, and 1 / (eigenvalue + penalty) as (splits, penalties, width): 0 where the rows have no spread."""
    values, vectors = np.linalg.eigh(correlations)
    spread = (values > 1e-12 * values[:, -1:])[:, None]
    return vectors, np.where(spread, 1 / (values[:, None] + np.array(penalties)[:, None]), 0)


class Lasso(Penalised):
    """Least squares with some coefficients shrunk to zero: minimises RSS/2n + penalty·‖β‖₁."""

    label = "Lasso"
    kind: Literal["lasso"] = "lasso"

    @classmethod
    def preset(cls, design: Design) -> dict[str, Any]:
        # The penalty is in the response's units, and one as large as its SD leaves no predictor in.
        highest = int(np.ceil(np.log10(np.clip(design.y.std() or 1, 1e-150, 1e150))))
        return {"penalty": _ladder(highest - (4 if design.terms() < design.rows else 3), highest)}

    def from_rows(self, x: Floats, y: Floats) -> Floats:
        return lasso_paths(x[None] / np.sqrt(len(x)), True, (y @ x)[None] / len(x), np.array(self.penalty))[0]

    def from_moments(self, correlations: Floats, covariances: Floats) -> Floats:
        return lasso_paths(correlations, False, covariances, np.array(self.penalty))


class _Standardised:
    """Each split's means, SDs and correlations, from its cross-products. A constant column has a `gain` of 0."""

    def __init__(self, grams: Floats, scale: Floats) -> None:
        moments, squares = grams / grams[:, :1, :1], scale[..., 1:-1] / grams[:, :1, 0]
        self.means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - self.means[:, :, None] * self.means[:, None]
        variances = diagonal(covariances)[:, :-1]
        varied = variances > 1e-6 * squares
        self.gain = np.where(varied, 1 / np.sqrt(variances), 0)
        self.empty, self.trusted = squares == 0, np.asarray((varied | (squares == 0)).all(axis=1))
        self.correlations = covariances[:, :-1, :-1] * self.gain[:, :, None] * self.gain[:, None]
        self.covariances = covariances[:, -1, :-1] * self.gain


class _Moments:
    def __init__(self, model: Penalised, design: Design) -> None:
        self.model, self.offset = model, design.outcome.origin(design.y)
        self.model_matrix = ModelMatrix(design, every_level=True)
        self.products = self.model_matrix.products(design, self.offset)

    def standardised(self, grams: Floats, scale: Floats, context: FitContext) -> _Standardised:
        splits = _Standardised(grams, scale)
        context.remark(
            UNDETERMINED, (self.model_matrix.owners[1 + at] for at in np.flatnonzero(splits.empty.any(axis=0)))
        )
        return splits

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        splits = self.standardised(*self.products.training(batch), context)
        slopes = np.zeros((len(batch), len(self.model.penalty), 0))
        if splits.gain.size:
            slopes = self.model.from_moments(splits.correlations, splits.covariances) * splits.gain[:, None]
        intercepts = self.offset + splits.means[:, -1:] - np.matvec(slopes, splits.means[:, :-1])
        predictions = self.products.linear(batch, np.concatenate([intercepts[..., None], slopes], axis=2))
        return predictions[:, None], splits.trusted


class _RidgeMoments(_Moments):
    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        if not batch.leaves_one_out or self.model_matrix.width == 1:
            return super().predict(batch, context)
        whole = self.standardised(self.products.total[None], diagonal(self.products.total), context)
        predictions, trusted = self._leave_one_out(whole, batch.rows, batch.size)
        return predictions[:, None] + (self.offset + whole.means[0, -1]), trusted & whole.trusted

    def _leave_one_out(self, whole: _Standardised, rows: Ints, size: int) -> tuple[Floats, Mask]:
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
