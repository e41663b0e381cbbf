"""Least squares. Nested degrees share one factorisation, and training is the total less the fold."""

from typing import Literal

import numpy as np

from resample_gui.core.algebra import WORST_CONDITION, diagonal, row_blocks, whiteners
from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.basis import Basis
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Predict
from resample_gui.core.models.polynomial import PolynomialModel


class Linear(PolynomialModel):
    """Least squares on powers of the predictors."""

    label = "Polynomial regression"
    suits = ("number",)
    kind: Literal["linear"] = "linear"

    def fit_basis(self, basis: Basis, train: Design, fitting: Fitting) -> Predict:
        return self.share(basis, train).fitted()

    def share(self, basis: Basis, design: Design) -> "LeastSquares":
        return LeastSquares(basis, basis.widths(self.degree))


class LeastSquares:
    """One candidate for each of `widths`, on that many leading columns of the basis."""

    def __init__(self, basis: Basis, widths: Ints) -> None:
        self.basis = basis
        self.products = basis.products
        self.uses = (np.arange(basis.width) < widths[:, None]).astype(float)
        self.scale = diagonal(self.products.total)[:-1]
        self.undetermined = basis.undetermined()

    def coefficients(self, grams: Floats) -> tuple[Floats, Mask, Floats]:
        """(splits, candidates, width), which splits to trust, and their whiteners."""
        factors, trusted = whiteners(grams[:, :-1, :-1], self.scale)
        return (self.uses * np.matvec(factors, grams[:, -1, :-1])[:, None]) @ factors, trusted, factors

    def fitted(self) -> Predict:
        coefficients = self.coefficients(self.products.total[None])[0][0]
        return lambda test: (coefficients @ self.basis.matrix(test).T + self.basis.offset)[:, None]

    def cost(self, tested: float, one_out: bool, counted: bool) -> tuple[float, float]:
        return gram_cost(self.products.matrix, tested, counted, 0 if one_out else 1)

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        fitting.remark("undetermined", self.undetermined)
        if batch.leaves_one_out:
            return self._leave_one_out(batch.rows)
        coefficients, trusted, _ = self.coefficients(self.products.of_training(batch))
        predictions = self.products.predict(
            batch,
            (len(self.uses), 1),
            lambda splits, rows: (rows[..., :-1] @ coefficients[splits].transpose(0, 2, 1)).transpose(2, 0, 1),
        )
        predictions += self.basis.offset
        return predictions, trusted

    def _leave_one_out(self, rows: Ints) -> tuple[Floats, Mask]:
        """A row's held-out residual is its residual over 1 − leverage (the book's equation 5.2)."""
        coefficients, _, factors = self.coefficients(self.products.total[None])
        predictions, trusted = np.empty((len(self.uses), 1, len(rows))), np.empty(len(rows), bool)
        in_sequence = bool((np.diff(rows) == 1).all())
        for block in row_blocks(len(rows), self.basis.width):
            chosen = rows[block]
            part = self.products.matrix[slice(chosen[0], chosen[-1] + 1) if in_sequence else chosen]
            x, y = part[:, :-1], part[:, -1]
            whitened = x @ factors[0].T
            room = 1 - self.uses @ np.square(whitened, out=whitened).T
            predictions[:, 0, block] = y + self.basis.offset - (y - coefficients[0] @ x.T) / room
            trusted[block] = room.min(axis=0) > 1e3 / WORST_CONDITION
        return predictions, trusted


def gram_cost(matrix: Floats, tested: float, counted: bool, factorisations: float) -> tuple[float, float]:
    """Rough seconds and bytes for one split of a model that is fitted from cross-products."""
    rows, width = matrix.shape
    per_row = width * (1e-9 + 2e-11 * width)
    seconds = (tested + rows * counted) * per_row + factorisations * (5e-7 + 2e-10 * width**3)
    return seconds, 32 * width**2 * bool(factorisations)
