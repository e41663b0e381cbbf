"""A model's terms side by side."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.design.design import Design
from resample_gui.core.design.polynomials import Polynomials
from resample_gui.core.design.terms import Curves, Indicators, Intercept, Term
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.cross_products import CrossProducts, Products
from resample_gui.core.linalg.streamed_products import StreamedProducts, worth_streaming
from resample_gui.core.running.runner import across_cores


class ModelMatrix:
    """The intercept, the indicators of each category, and then the `curves`: by default a line in each number."""

    def __init__(self, train: Design, *curves: Curves, every_level: bool = False) -> None:
        self.curves = curves or (Polynomials(train, 1),)
        indicators = [Indicators(train, position, every_level) for position in range(len(train.factors))]
        self.terms: list[Term] = [term for term in (Intercept(), *indicators, *self.curves) if term.owners]
        edges = list(accumulate((len(term.owners) for term in self.terms), initial=0))
        self.spans = [slice(first, stop) for first, stop in pairwise(edges)]
        self.owners = [owner for term in self.terms for owner in term.owners]
        self.orders = np.array([order for term in self.terms for order in term.orders])
        self.width = len(self.owners)

    def columns(self, design: Design, last: Floats | None = None) -> Floats:
        """(width, rows), with `last` as one more."""
        columns = np.empty((self.width + (last is not None), design.rows))
        for term, span in zip(self.terms, self.spans):
            term.fill(design, columns[span])
        if last is not None:
            columns[-1] = last
        return columns

    def matrix(self, design: Design, last: Floats | None = None) -> Floats:
        """The same as (rows, width)."""
        matrix = np.empty((design.rows, self.width + (last is not None)))
        blocks = row_blocks(design.rows, self.width)

        def fill(block: slice) -> None:
            part = design.take(block) if len(blocks) > 1 else design
            matrix[block] = self.columns(part, None if last is None else last[block]).T

        across_cores(fill, blocks, matrix.size)
        return matrix

    def products(self, design: Design, origin: float) -> Products:
        """Of its columns and, last, the response less `origin`."""
        if worth_streaming(design.rows, self.width):
            return StreamedProducts(partial(self._with_response, design, origin), design.rows, self.width + 1)
        return CrossProducts(self.matrix(design, design.y - origin))

    def _with_response(self, design: Design, origin: float, rows: Ints | slice) -> Floats:
        part = design.take(rows)
        return self.columns(part, part.y - origin)

    def unscaling(self, predictors: Sequence[str] = ()) -> tuple[list[str], Floats]:
        """The coefficients' names, and the matrix (names, width) that gives them in the user's units from its own.

        The intercept is first, and then any `predictors` in the order given.
        """
        by_predictor: dict[str, list[tuple[str, Floats]]] = {name: [] for name in predictors}
        intercept = np.zeros(self.width)
        for term, span in zip(self.terms, self.spans):
            for coefficient in term.coefficients():
                weights = np.zeros(self.width)
                weights[span] = coefficient.weights
                if coefficient.predictor:
                    by_predictor.setdefault(coefficient.predictor, []).append((coefficient.name, weights))
                else:
                    intercept += weights
        named = [("intercept", intercept), *(each for own in by_predictor.values() for each in own)]
        return [name for name, _ in named], np.array([weights for _, weights in named])
