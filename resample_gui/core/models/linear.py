"""Least squares. Nested degrees share one factorisation, and training is the total less the fold."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from resample_gui.core.algebra import WORST_CONDITION, Products, diagonal, gram, row_blocks, whiteners
from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.basis import Basis, Encoding, Polynomials, typical
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.base import Fitting, Predict
from resample_gui.core.models.polynomial import PolynomialModel
from resample_gui.core.models.streaming import StreamedProducts, worth_streaming
from resample_gui.core.plans import Plan
from resample_gui.core.stopping import checkpoint


class Linear(PolynomialModel):
    """Least squares on powers of the predictors."""

    label = "Polynomial regression"
    suits = ("number",)
    kind: Literal["linear"] = "linear"

    def fit_basis(self, basis: Basis, train: Design, fitting: Fitting) -> Predict:
        return LeastSquares.on(basis, basis.widths(self.degree)).fitted(basis.matrix)

    def share(self, design: Design) -> "LeastSquares":
        encoding = Encoding(design, Polynomials(design, max(self.degree)))
        if streamed := LeastSquares.streamed(encoding, design, np.searchsorted(encoding.orders, self.degree, "right")):
            return streamed
        basis = Basis(design, encoding.expansion)
        return LeastSquares.on(basis, basis.widths(self.degree))

    def split_cost(self, plan: Plan) -> tuple[float, float]:
        if not self.shares_a_basis(plan.design):
            return super().split_cost(plan)
        seconds, size = gram_cost(plan, self.width(plan.design), 0 if plan.single_rows else 1)
        return seconds * (2 if plan.single_rows else 1), size


class LeastSquares:
    """One candidate for each of `widths`, on that many leading columns."""

    def __init__(self, products: Products, widths: Ints, offset: float, undetermined: set[str]) -> None:
        self.products, self.offset, self.undetermined = products, offset, undetermined
        self.uses = (np.arange(products.width - 1) < widths[:, None]).astype(float)

    @classmethod
    def on(cls, basis: Basis, widths: Ints) -> "LeastSquares":
        return cls(basis.products, widths, basis.offset, basis.undetermined())

    @classmethod
    def streamed(cls, encoding: Encoding, design: Design, widths: Ints) -> "LeastSquares | None":
        """Without storing the matrix, if the table is long and a sample shows that its columns need no mixing."""
        if not worth_streaming(design, encoding.width):
            return None
        sample = gram(encoding.matrix(design.sample(4000)))[None]
        if not whiteners(sample, diagonal(sample), WORST_CONDITION / 100)[1][0]:
            return None
        offset = float(typical(design.y))
        return cls(StreamedProducts(encoding, design, offset), widths, offset, set())

    def coefficients(self, grams: Floats, scale: Floats) -> tuple[Floats, Mask, Floats]:
        """(splits, candidates, width), which splits to trust, and their whiteners."""
        factors, trusted = whiteners(grams[:, :-1, :-1], scale[..., :-1])
        return (self.uses * np.matvec(factors, grams[:, -1, :-1])[:, None]) @ factors, trusted, factors

    def whole(self) -> tuple[Floats, Mask, Floats]:
        return self.coefficients(self.products.total[None], diagonal(self.products.total))

    def fitted(self, matrix: Callable[[Design], Floats]) -> Predict:
        coefficients, offset = self.whole()[0][0], self.offset
        return lambda test: (coefficients @ matrix(test).T + offset)[:, None]

    def predict(self, batch: Batch, fitting: Fitting) -> tuple[Floats, Mask]:
        fitting.remark("undetermined", self.undetermined)
        if batch.leaves_one_out:
            return self._leave_one_out(batch.rows)
        coefficients, trusted, _ = self.coefficients(*self.products.training(batch))
        predictions = self.products.linear(batch, coefficients)
        predictions += self.offset
        return predictions[:, None], trusted

    def _leave_one_out(self, rows: Ints) -> tuple[Floats, Mask]:
        """A row's held-out residual is its residual over 1 − leverage (the book's equation 5.2)."""
        coefficients, sound, factors = self.whole()
        predictions, trusted = np.empty((len(self.uses), 1, len(rows))), np.empty(len(rows), bool)
        for block, columns in in_blocks(self.products, rows):
            y, room = columns[-1], 1 - self.products.leverages(columns, factors[0], self.uses)
            predictions[:, 0, block] = y + self.offset - (y - coefficients[0] @ columns[:-1]) / room
            trusted[block] = room.min(axis=0) > 1e3 / WORST_CONDITION
        return predictions, trusted & sound


def in_blocks(products: Products, rows: Ints) -> Iterator[tuple[slice, Floats]]:
    """Parts of `rows`, each with its columns."""
    in_sequence = bool((np.diff(rows) == 1).all())
    for block in row_blocks(len(rows), max(products.width // 16, 4)):
        checkpoint()
        chosen = rows[block]
        yield block, products.columns(slice(chosen[0], chosen[-1] + 1) if in_sequence else chosen)


def gram_cost(plan: Plan, width: int, factorisations: float) -> tuple[float, float]:
    """Rough seconds and bytes for one split of a model that is fitted from cross-products."""
    design = plan.design
    sparse = 10 * (width - design.terms() + design.filled()) < width and not plan.single_rows
    per_row = width * (1.5e-9 + 2e-11 * width * (not sparse))
    seconds = (plan.tested + design.rows * plan.counted) * per_row + factorisations * (
        5e-7 + width**2 * (1e-8 + 3e-11 * width)
    )
    return seconds, 32 * width**2 * bool(factorisations)
