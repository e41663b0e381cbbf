"""Turns predictors into the columns of a model matrix, with everything learnt from the rows it is given."""

from itertools import accumulate
from typing import Protocol

import numpy as np

from resample_gui.core.algebra import CrossProducts, diagonal, gram, independent_columns, row_blocks, whiteners
from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.compiled import kernel
from resample_gui.core.design import Design
from resample_gui.core.runner import across_cores
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Column


def typical(values: Floats) -> Floats:
    """A middle value along the last axis, to measure from. Unlike the mean, an outlier cannot drag it."""
    sample = values[..., :: max(1, values.shape[-1] // 500)]
    return np.sort(sample)[..., sample.shape[-1] // 2]


def distinct_up_to(values: Floats, enough: int) -> int:
    """How many distinct values there are, counting no further than `enough`."""
    if len(set(values[: 20 * enough].tolist())) >= enough:
        return enough
    return min(len(np.unique(values)), enough)


class Expansion(Protocol):
    """Several columns for each numeric predictor."""

    order: int

    def fill(self, numbers: Floats | list[Floats], out: Floats) -> None:
        """From (predictors, rows), write (order, predictors, rows)."""


class Polynomials:
    """Orthogonal polynomials of each numeric predictor, by Stieltjes' three-term recurrence.

    They span the same models as raw powers, which lose every digit by degree 10.
    """

    def __init__(self, design: Design, degree: int) -> None:
        self.order = degree
        self.centre, self.unit = np.zeros((2, len(design.names), 1))
        self.shift, self.back, self.gain = np.zeros((3, degree, len(design.names), 1))
        self.gain[0] = 1
        # A straight line needs only a rough centre and scale, which a sample gives wherever it shows any variation.
        parts = (design if degree > 1 else design.sample(500)).parts()
        edges = list(accumulate(map(len, parts), initial=0))
        cells = degree * sum(part.size for part in parts)
        across_cores(lambda at: self._learn(parts[at], slice(edges[at], edges[at + 1])), range(len(parts)), cells)
        for position in np.flatnonzero(self.unit == np.inf):
            self.unit[position] = 1 / (np.ptp(design.numbers[position]) or 1)

    def _learn(self, numbers: Floats, at: slice) -> None:
        self.centre[at] = typical(numbers)[:, None]
        x = numbers - self.centre[at]
        self.unit[at] = 1 / np.abs(x).max(axis=1, keepdims=True)
        if self.order == 1:
            return
        x *= self.unit[at]
        distinct = np.array([[distinct_up_to(values, self.order + 1)] for values in numbers])
        x[distinct[:, 0] == 1] = 0
        before, current, size, rows = np.zeros_like(x), np.ones_like(x), np.zeros((len(x), 1)), x.shape[1]
        for power in range(self.order):
            checkpoint()
            raised = x * current
            shift = np.vecdot(raised, current)[:, None] / rows
            raised -= shift * current + size * before
            self.shift[power, at], self.back[power, at] = shift, size
            size = np.sqrt(np.vecdot(raised, raised)[:, None] / rows)
            self.gain[power, at] = gain = ((power + 1 < distinct) & (size > 0)) / (size + 1e-300)
            before, current = current, raised * gain

    def fill(self, numbers: Floats | list[Floats], out: Floats) -> None:
        x = out[0] if self.order == 1 else np.empty_like(out[0])
        if isinstance(numbers, list):
            for values, centre, unit, scaled in zip(numbers, self.centre.flat, self.unit.flat, x):
                _rescale(values, centre, unit, scaled)
        else:
            np.multiply(np.subtract(numbers, self.centre, out=x), self.unit, out=x)
        if self.order > 1:
            np.multiply(x - self.shift, self.gain, out=out)
            back = self.back * self.gain
            for power in range(1, self.order):
                out[power] *= out[power - 1]
                out[power] -= back[power] * out[power - 2] if power > 1 else back[power]

    def raw_powers(self) -> Floats:
        """(order, predictors, order + 1): each polynomial's coefficients of 1, x, x², …"""
        before, current = np.zeros((2, len(self.centre), self.order + 1))
        current[:, 0] = 1
        polynomials = []
        for shift, back, gain in zip(self.shift, self.back, self.gain):
            raised = (np.roll(current, 1, axis=1) - self.centre * current) * self.unit
            before, current = current, (raised - shift * current - back * before) * gain
            polynomials.append(current)
        return np.array(polynomials)


@kernel()
def _rescale(values: Floats, centre: float, unit: float, out: Floats) -> None:
    for i in range(len(values)):
        out[i] = (values[i] - centre) * unit


class Indicators:
    """0/1 columns for the levels of one predictor. A level not seen in training takes their training means."""

    def __init__(self, factor: Column, every_level: bool) -> None:
        self.name = factor.name
        sizes = np.bincount(factor.values, minlength=len(factor.levels))
        seen = np.flatnonzero(sizes)
        # A penalty or a distance treats the first level unlike the rest unless it has a column too.
        self.levels = seen if every_level and len(seen) > 2 else seen[1:]
        self.means = sizes[self.levels, None] / len(factor.values)
        self.unseen = sizes == 0

    def fill(self, codes: Ints, out: Floats) -> None:
        np.equal(self.levels[:, None], codes, out=out, casting="unsafe")
        if self.unseen.any():
            out[:, self.unseen[codes]] = self.means


class Encoding:
    """The columns are a constant, the indicators, then the first of each predictor's expansion, the second, …"""

    def __init__(self, design: Design, expansion: Expansion | None = None, every_level: bool = False) -> None:
        self.expansion = expansion or Polynomials(design, 1)
        self.indicators = [Indicators(factor, every_level) for factor in design.factors]
        plain = ["", *(each.name for each in self.indicators for _ in each.levels)]
        self.owners = [*plain, *design.names * self.expansion.order]
        self.first_number = len(plain)
        self.width = len(self.owners)
        self.orders = np.repeat(
            np.arange(self.expansion.order + 1), [len(plain), *[len(design.names)] * self.expansion.order]
        )

    def columns(self, design: Design, last: Floats | None = None) -> Floats:
        """(width, rows), with `last` as one more."""
        columns = np.empty((self.width + (last is not None), design.rows))
        columns[0], first = 1, 1
        for indicators, factor in zip(self.indicators, design.factors):
            indicators.fill(factor.values, columns[first : first + len(indicators.levels)])
            first += len(indicators.levels)
        if design.names:
            self.expansion.fill(design.numbers, columns[first : self.width].reshape(-1, len(design.names), design.rows))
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


class Basis:
    """An encoding with full rank and a small condition number on the rows it is learnt from.

    Columns that earlier ones determine are dropped, so they add nothing to a prediction. The leading columns still
    span the lower degrees. With a numeric response, that less `offset` is the last column of `products.matrix`.
    """

    def __init__(self, design: Design, expansion: Expansion | None = None) -> None:
        self.encoding = Encoding(design, expansion)
        self.offset = 0.0 if design.classes else float(typical(design.y))
        matrix = self.encoding.matrix(design, None if design.classes else design.y - self.offset)
        width = self.encoding.width
        self.kept: Ints = np.arange(width)
        self.mixing: Floats | None = None
        total = gram(matrix) if width <= design.rows else None
        if total is None or not whiteners(total[None, :width, :width], diagonal(total)[:width], 1e3 * width)[1][0]:
            self.kept, self.mixing = independent_columns(matrix[:, :width])
            self.mixing *= np.sqrt(design.rows)
            matrix, total = self._mix(matrix), None
        self.width = len(self.kept)
        self.products = CrossProducts(matrix, total)

    def _mix(self, matrix: Floats) -> Floats:
        """Any column after the encoded ones is passed through."""
        if (mixing := self.mixing) is None:
            return matrix
        mixed = np.empty((len(matrix), len(self.kept) + matrix.shape[1] - self.encoding.width))

        def fill(block: slice) -> None:
            mixed[block, : len(self.kept)] = matrix[block].take(self.kept, axis=1) @ mixing
            mixed[block, len(self.kept) :] = matrix[block, self.encoding.width :]

        across_cores(fill, row_blocks(*matrix.shape), matrix.size)
        return mixed

    def matrix(self, design: Design) -> Floats:
        return self._mix(self.encoding.matrix(design))

    def widths(self, degrees: tuple[int, ...]) -> Ints:
        """How many leading columns each degree uses."""
        return np.searchsorted(self.encoding.orders[self.kept], degrees, side="right")

    def undetermined(self) -> set[str]:
        """The predictors that lost a column."""
        if self.mixing is None:
            return set()
        return {
            self.encoding.owners[position] for position in set(range(self.encoding.width)) - set(self.kept.tolist())
        }


class Standardiser:
    """Each predictor and indicator less its mean, over its SD (divisor n). A constant one becomes 0."""

    def __init__(self, design: Design) -> None:
        self.encoding = Encoding(design, every_level=True)
        matrix = self.encoding.matrix(design)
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
        return (self.encoding.matrix(design)[:, 1:] - self.mean) * self.gain

    def undetermined(self) -> set[str]:
        return {self.encoding.owners[1 + position] for position in np.flatnonzero(self.gain == 0)}
