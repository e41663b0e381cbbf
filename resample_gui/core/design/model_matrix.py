"""A model's terms side by side."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.expressions import Node
from resample_gui.core.design.design import Design
from resample_gui.core.design.interactions import Interaction
from resample_gui.core.design.polynomials import Polynomials
from resample_gui.core.design.terms import Curves, Indicators, Intercept, Term
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.cross_products import CrossProducts, Products
from resample_gui.core.linalg.streamed_products import StreamedProducts, worth_streaming
from resample_gui.core.running.runner import across_cores


class ModelMatrix:
    """The intercept, the indicators of each category, the design's shapes, and then the `curves`.

    Those are by default a line in each number that has no shape. Only they have `orders` above 0.
    """

    def __init__(self, train: Design, *curves: Curves, every_level: bool = False) -> None:
        self.curves = curves or (Polynomials(train.unshaped, 1),)
        indicators = [Indicators(train, position, every_level) for position in range(len(train.factors))]
        shaped = [shape.term(train, every_level) for shape in train.shapes]
        self.terms: list[Term] = [term for term in (Intercept(), *indicators, *shaped, *self.curves) if term.owners]
        self.interacting = {name for shape in train.shapes if not shape.is_curve for name in shape.predictors}
        edges = list(accumulate((len(term.owners) for term in self.terms), initial=0))
        self.spans = [slice(first, stop) for first, stop in pairwise(edges)]
        self.owners = [owner for term in self.terms for owner in term.owners]
        self.orders = np.concatenate([np.multiply(term.orders, int(term in self.curves)) for term in self.terms])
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

    def times(self, beta: Floats, design: Design) -> Floats:
        """(sums, rows) from beta (sums, width), with no indicator stored."""
        return np.sum([term.times(beta[:, span], design) for term, span in zip(self.terms, self.spans)], axis=0)

    def products(self, design: Design, origin: float) -> Products:
        """Of its columns and, last, the response less `origin`."""
        if worth_streaming(design.rows, self.width):
            return StreamedProducts(partial(self._with_response, design, origin), design.rows, self.width + 1)
        return CrossProducts(self.matrix(design, design.y - origin))

    def _with_response(self, design: Design, origin: float, rows: Ints | slice) -> Floats:
        part = design.take(rows)
        return self.columns(part, part.y - origin)

    @property
    def model_matrix(self) -> "ModelMatrix":
        return self

    def unmixed(self, beta: Floats) -> Floats:
        return beta

    @property
    def labels(self) -> list[str]:
        return [label for term in self.terms for label in term.labels]

    def in_own_units(self, beta: Floats, predictors: Sequence[str] = ()) -> tuple[list[str], Floats]:
        """The coefficients' names, and their values (..., names) in the user's units from its own (..., width).

        The intercept is first, then any `predictors` in the order given, and interactions last.
        """
        by_predictor: dict[str, list[tuple[str, Floats]]] = {name: [] for name in predictors}
        intercept = np.zeros(beta.shape[:-1])
        for term, span in sorted(zip(self.terms, self.spans), key=lambda pair: isinstance(pair[0], Interaction)):
            for predictor, name, at, weights in term.coefficients():
                value = np.dot(beta[..., span][..., at], weights)
                if predictor:
                    by_predictor.setdefault(predictor, []).append((name, value))
                else:
                    intercept += value
        named = [("intercept", intercept), *(each for own in by_predictor.values() for each in own)]
        return [name for name, _ in named], np.stack([value for _, value in named], axis=-1)

    def summands(self, beta: Floats) -> Iterator[tuple[float, Node]]:
        """As for a term."""
        for term, span in zip(self.terms, self.spans):
            yield from term.summands(beta[span])
