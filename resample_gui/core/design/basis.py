"""A model matrix made fit for solving: with full rank, or standardised."""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.design.model_matrix import ModelMatrix
from resample_gui.core.design.terms import Curves
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.cross_products import CrossProducts, gram
from resample_gui.core.linalg.factors import diagonal, independent_columns, inverse_factors
from resample_gui.core.running.runner import across_cores


class Basis:
    """A model matrix with full rank and a small condition number on the rows it is learnt from.

    Columns that earlier ones determine are dropped, so they add nothing to a prediction. The leading columns still
    span the lower degrees. With a numeric response, that less `offset` is the last column of `products.matrix`.
    """

    def __init__(self, design: Design, *curves: Curves) -> None:
        self.model_matrix = ModelMatrix(design, *curves)
        self.offset = design.outcome.origin(design.y)
        matrix = self.model_matrix.matrix(design, None if design.classes else design.y - self.offset)
        width = self.model_matrix.width
        self.kept: Ints = np.arange(width)
        self.mixing: Floats | None = None
        total = gram(matrix) if width <= design.rows else None
        if (
            total is None
            or not inverse_factors(total[None, :width, :width], diagonal(total)[:width], 1e3 * width)[1][0]
        ):
            self.kept, self.mixing = independent_columns(matrix[:, :width])
            self.mixing *= np.sqrt(design.rows)
            matrix, total = self._mix(matrix), None
        self.width = len(self.kept)
        self.products = CrossProducts(matrix, total)

    def _mix(self, matrix: Floats) -> Floats:
        """Any column after the model's own is passed through."""
        if (mixing := self.mixing) is None:
            return matrix
        mixed = np.empty((len(matrix), len(self.kept) + matrix.shape[1] - self.model_matrix.width))

        def fill(block: slice) -> None:
            mixed[block, : len(self.kept)] = matrix[block].take(self.kept, axis=1) @ mixing
            mixed[block, len(self.kept) :] = matrix[block, self.model_matrix.width :]

        across_cores(fill, row_blocks(*matrix.shape), matrix.size)
        return mixed

    def matrix(self, design: Design) -> Floats:
        return self._mix(self.model_matrix.matrix(design))

    def unmixed(self, beta: Floats) -> Floats:
        """The model matrix's coefficients from its own, along the last axis. A column that was dropped has 0."""
        if self.mixing is None:
            return beta
        unmixed = np.zeros((*beta.shape[:-1], self.model_matrix.width))
        unmixed[..., self.kept] = beta @ self.mixing.T
        return unmixed

    def unscaling(self, predictors: Sequence[str] = ()) -> tuple[list[str], Floats]:
        """The coefficients' names, and the matrix (names, width) that gives them in the user's units from its own.

        A coefficient that none of the kept columns holds is undetermined, and NaN.
        """
        names, unscaling = self.model_matrix.in_own_units(self.unmixed(np.eye(self.width)), predictors)
        unscaling[:, ~unscaling.any(axis=0)] = np.nan
        return names, np.ascontiguousarray(unscaling.T)

    def widths(self, degrees: tuple[int, ...]) -> Ints:
        """How many leading columns each degree uses."""
        return np.searchsorted(self.model_matrix.orders[self.kept], degrees, side="right")

    def undetermined(self) -> set[str]:
        """The predictors that lost a column."""
        if self.mixing is None:
            return set()
        return {
            self.model_matrix.owners[position]
            for position in set(range(self.model_matrix.width)) - set(self.kept.tolist())
        }


class Standardiser:
    """Each predictor and indicator less its mean, over its SD (divisor n). A constant one becomes 0."""

    def __init__(self, design: Design) -> None:
        self.model_matrix = ModelMatrix(design, every_level=True)
        matrix = self.model_matrix.matrix(design)
        blocks = row_blocks(*matrix.shape)
        # Summing by a matrix product is several times faster than numpy's sum down the rows.
        self.mean = (np.ones(len(matrix)) @ matrix / len(matrix))[1:]
        self.training = np.empty((len(matrix), len(self.mean)))

        def centre(block: slice) -> Floats:
            centred = np.subtract(matrix[block, 1:], self.mean, out=self.training[block])
            return np.einsum("np,np->p", centred, centred)

        spread = np.sqrt(np.sum(across_cores(centre, blocks, matrix.size), axis=0) / len(matrix))
        self.gain = np.where(spread > 1e-12, 1 / spread, 0)
        across_cores(lambda at: np.multiply(self.training[at], self.gain, out=self.training[at]), blocks, matrix.size)

    def matrix(self, design: Design) -> Floats:
        return (self.model_matrix.matrix(design)[:, 1:] - self.mean) * self.gain

    def unmixed(self, slopes: Floats) -> Floats:
        """The model matrix's coefficients from the slopes of the standardised columns, which have no intercept."""
        slopes = slopes * self.gain
        return np.concatenate([-(slopes @ self.mean)[..., None], slopes], axis=-1)

    def undetermined(self) -> set[str]:
        return {self.model_matrix.owners[1 + position] for position in np.flatnonzero(self.gain == 0)}
