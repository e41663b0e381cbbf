"""Least squares. Nested degrees share one factorisation, and training is the total less the fold."""

from typing import Literal

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.linalg.cross_products import Products, gram, in_blocks
from resample_gui.core.linalg.factors import WORST_CONDITION, diagonal, inverse_factors
from resample_gui.core.linalg.least_squares import NestedFits, can_leave_out, held_out_residuals, nested_fits
from resample_gui.core.linalg.streamed_products import worth_streaming
from resample_gui.core.models.base import Shortcut
from resample_gui.core.models.fits import Fit
from resample_gui.core.models.regression.equation import Columns, LinearFit
from resample_gui.core.models.regression.many_levels import LeavingOutRows, absorbed_least_squares, has_many_levels
from resample_gui.core.models.regression.polynomial import PolynomialModel
from resample_gui.core.models.remarks import UNDETERMINED, FitContext


class Linear(PolynomialModel):
    """Least squares on powers of the predictors."""

    label = "Linear regression"
    suits = ("number",)
    kind: Literal["linear"] = "linear"

    def fit_basis(self, basis: Basis, train: Design, context: FitContext) -> Fit:
        return LeastSquares.on(basis, basis.widths(self.degree)).fitted()

    def fit_many_levels(self, model_matrix: ModelMatrix, widths: list[int], train: Design, context: FitContext) -> Fit:
        return absorbed_least_squares(model_matrix, widths, train, context)

    def share(self, design: Design) -> Shortcut:
        model_matrix, widths = self.nested(design)
        if has_many_levels(design):
            return LeavingOutRows(model_matrix, design, widths)
        if streamed := LeastSquares.streamed(model_matrix, design, np.array(widths)):
            return streamed
        basis = Basis(design, *model_matrix.curves)
        return LeastSquares.on(basis, basis.widths(self.degree))


class LeastSquares:
    """One candidate for each of `widths`, on that many leading columns."""

    def __init__(
        self, columns: Columns, products: Products, widths: Ints, offset: float, undetermined: set[str]
    ) -> None:
        self.columns, self.products, self.offset, self.undetermined = columns, products, offset, undetermined
        self.uses = (np.arange(products.width - 1) < widths[:, None]).astype(float)

    @classmethod
    def on(cls, basis: Basis, widths: Ints) -> "LeastSquares":
        return cls(basis, basis.products, widths, basis.offset, basis.undetermined())

    @classmethod
    def streamed(cls, model_matrix: ModelMatrix, design: Design, widths: Ints) -> "LeastSquares | None":
        """Without storing the matrix, if the table is long and a sample shows that its columns need no mixing."""
        if not worth_streaming(design.rows, model_matrix.width):
            return None
        sample = gram(model_matrix.matrix(design.sample(4000)))[None]
        if not inverse_factors(sample, diagonal(sample), WORST_CONDITION / 100)[1][0]:
            return None
        offset = design.outcome.origin(design.y)
        return cls(model_matrix, model_matrix.products(design, offset), widths, offset, set())

    def whole(self) -> NestedFits:
        return nested_fits(self.products.total[None], diagonal(self.products.total), self.uses)

    def fitted(self) -> LinearFit:
        return LinearFit(self.columns, self.whole().coefficients[0, :, None], self.offset)

    def fits(self, batch: Batch, context: FitContext) -> tuple[list[Fit], Mask]:
        coefficients, trusted, _ = nested_fits(*self.products.training(batch), self.uses)
        return [LinearFit(self.columns, each[:, None], self.offset) for each in coefficients], trusted

    def predict(self, batch: Batch, context: FitContext) -> tuple[Floats, Mask]:
        context.remark(UNDETERMINED, self.undetermined)
        if batch.leaves_one_out:
            return self._leave_one_out(batch.rows)
        coefficients, trusted, _ = nested_fits(*self.products.training(batch), self.uses)
        predictions = self.products.linear(batch, coefficients)
        predictions += self.offset
        return predictions[:, None], trusted

    def _leave_one_out(self, rows: Ints) -> tuple[Floats, Mask]:
        coefficients, sound, factors = self.whole()
        predictions, trusted = np.empty((len(self.uses), 1, len(rows))), np.empty(len(rows), bool)
        for block, columns in in_blocks(self.products, rows):
            y, leverage = columns[-1], self.products.leverages(columns, factors[0], self.uses)
            residuals = held_out_residuals(y - coefficients[0] @ columns[:-1], leverage)
            predictions[:, 0, block] = y + self.offset - residuals
            trusted[block] = can_leave_out(leverage.max(axis=0))
        return predictions, trusted & sound
