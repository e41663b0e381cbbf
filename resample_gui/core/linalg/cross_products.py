"""XᵀWX, the cross-products of a matrix's rows, for many resamples at once.

`CrossProducts` is the interface and the plain way, by matrix products. It hands over to a compiled loop for rows that
are mostly zero. `SparseProducts` and `StreamedProducts` are for matrices that are better not held whole.
`python tests/benchmarks paths` times each of these against the plain way.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Protocol

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.linalg.blocks import contiguous, long_blocks, row_blocks, summed
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.linalg.least_squares import leverages_of
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.runner import across_cores, once
from resample_gui.core.running.stopping import checkpoint

_KEPT_PRODUCTS = 8_000_000
_NARROW = 48


def gram(matrix: Floats) -> Floats:
    """matrixᵀ matrix."""
    rows, width = matrix.shape
    return summed(lambda block: _weighted_gram(matrix[block]), long_blocks(rows, width), matrix.size)


class Products(Protocol):
    """What least squares needs of a model matrix whose last column is the response."""

    width: int

    @property
    def total(self) -> Floats: ...

    def columns(self, rows: Ints | slice) -> Floats:
        """(width, rows)."""

    def leverages(self, columns: Floats, inverse_factor: Floats, uses: Floats) -> Floats:
        """(candidates, rows), where each candidate `uses` (0 or 1) some of the whitened columns."""

    def training(self, batch: Batch) -> tuple[Floats, Floats]:
        """Cross-products (splits, width, width), and the diagonal that their rounding error is relative to."""

    def linear(self, batch: Batch, coefficients: Floats) -> Floats:
        """(candidates, tested rows), from coefficients (splits, candidates, width − 1)."""


class CrossProducts:
    """Weighted cross-products of the columns of one matrix, (rows, width)."""

    def __init__(self, matrix: Floats, total: Floats | None = None) -> None:
        self.matrix = matrix
        self.width = matrix.shape[1]
        self._known = total

    @once
    def total(self) -> Floats:
        return gram(self.matrix) if self._known is None else self._known

    def columns(self, rows: Ints | slice) -> Floats:
        return self.matrix[rows].T

    def leverages(self, columns: Floats, inverse_factor: Floats, uses: Floats) -> Floats:
        return leverages_of(columns[:-1], inverse_factor, uses)

    def training(self, batch: Batch) -> tuple[Floats, Floats]:
        return self.of_training(batch), diagonal(self.total)

    def linear(self, batch: Batch, coefficients: Floats) -> Floats:
        def apply(splits: Ints, rows: Floats) -> Floats:
            return (rows[..., :-1] @ coefficients[splits].transpose(0, 2, 1)).transpose(2, 0, 1)

        return self.predict(batch, (coefficients.shape[1], 1), apply)[:, 0]

    def of_training(self, batch: Batch, total: Floats | None = None) -> Floats:
        """(splits, width, width). Without counts, training is the total less the split's own rows."""
        if batch.counts is not None:
            return self.weighted(batch.counts)
        return (self.total if total is None else total) - self.of_tested(batch)

    def of_tested(self, batch: Batch) -> Floats:
        grams = np.zeros((len(batch), self.width, self.width))

        def tested(piece: tuple[Ints, Ints]) -> Floats:
            rows = self.matrix.take(batch.rows[piece[1]], axis=0)
            return _weighted_gram(rows[0])[None] if len(rows) == 1 else rows.transpose(0, 2, 1) @ rows

        pieces = batch.pieces(self.width if self.width <= _NARROW else 32)
        for (splits, _), part in zip(pieces, across_cores(tested, pieces, len(batch.rows) * self.width)):
            grams[splits] += part
        return grams

    def predict(self, batch: Batch, shape: tuple[int, int], apply: Callable[[Ints, Floats], Floats]) -> Floats:
        """(*shape, tested rows), from `apply(splits, their rows (s, m, width)) -> (*shape, s, m)`."""
        predictions = np.empty((*shape, len(batch.rows)))

        def fill(piece: tuple[Ints, Ints]) -> None:
            splits, positions = piece
            values = apply(splits, self.matrix.take(batch.rows[positions], axis=0))
            first, last = positions[0, 0], positions[-1, -1]
            where = slice(first, last + 1) if last + 1 - first == positions.size else positions.ravel()
            predictions[..., where] = values.reshape(*shape, -1)

        across_cores(fill, batch.pieces(self.width), len(batch.rows) * self.width)
        return predictions

    def weighted(self, weights: Array) -> Floats:
        """(resamples, width, width) from weights (resamples, rows)."""
        return sum((self.of_block(weights[:, block], block) for block in self.blocks(len(weights))), np.zeros(()))

    def blocks(self, beside: int) -> list[slice]:
        """Blocks for `of_block`, when each row has this many more numbers beside it."""
        rows = len(self.matrix)
        return row_blocks(rows, max(beside, self.width)) if self.width <= _NARROW else long_blocks(rows, self.width)

    def of_block(self, weights: Array, block: slice) -> Floats:
        checkpoint()
        rows = self.matrix[block]
        if self.width > _NARROW or (len(weights) < self.width and not self._keeps_products):
            return np.array([_weighted_gram(rows, each) for each in weights]).reshape(-1, self.width, self.width)
        # With each row's products laid side by side, the whole batch is one matrix product.
        products = self._all_products[block] if self._keeps_products else self._products(rows)
        return (weights.astype(float, copy=False) @ products)[:, self._unfold]

    def times(self, coefficients: Floats, block: slice) -> Floats:
        """βXᵀ: (resamples, rows) from coefficients (resamples, width)."""
        return coefficients @ self.transposed[:, block]

    def sums(self, weights: Floats, block: slice) -> Floats:
        """WX: (resamples, width) from weights (resamples, rows)."""
        return weights @ self.matrix[block]

    @once
    def transposed(self) -> Floats:
        return contiguous(self.matrix.T)

    @once
    def largest(self) -> Floats:
        """The largest absolute value in each column."""
        return np.maximum(self.transposed.max(axis=1), -self.transposed.min(axis=1))

    @property
    def _keeps_products(self) -> bool:
        return self.matrix.size * (self.width + 1) // 2 <= _KEPT_PRODUCTS

    @cached_property
    def _all_products(self) -> Floats:
        return self._products(self.matrix)

    def _products(self, rows: Floats) -> Floats:
        columns = np.ascontiguousarray(rows.T)
        return np.concatenate([columns[j] * columns[j:] for j in range(self.width)]).T

    @cached_property
    def _unfold(self) -> Ints:
        upper = np.triu_indices(self.width)
        positions = np.empty((self.width, self.width), np.intp)
        positions[upper] = positions.T[upper] = np.arange(len(upper[0]))
        return positions


def is_sparse(rows: Floats) -> bool:
    sample = rows[:: len(rows) // 16 + 1]
    return rows.shape[1] > _NARROW and 10 * int(np.count_nonzero(sample)) < sample.size


def _weighted_gram(rows: Floats, weights: Array | None = None) -> Floats:
    width = rows.shape[1]
    if is_sparse(rows):
        products, each = np.zeros((width, width)), np.ones(len(rows)) if weights is None else weights.astype(float)
        _add_sparse(np.ascontiguousarray(rows), each, np.empty(width, np.intp), products)
        return products
    if weights is None:
        return rows.T @ rows
    if width < 32 or weights.min() < 0 < weights.max():
        return (rows.T * weights) @ rows
    # A matrix times its own transpose takes half the work.
    used = np.flatnonzero(weights)
    rooted = rows.take(used, axis=0) * np.sqrt(np.abs(weights[used], dtype=float))[:, None]
    return rooted.T @ rooted if weights.min() >= 0 else -(rooted.T @ rooted)


@kernel()
def _add_sparse(rows: Floats, weights: Floats, filled: Ints, products: Floats) -> None:
    """For rows that are mostly zero, as the indicators of many levels are."""
    for i in range(len(rows)):
        count = 0
        for j in range(rows.shape[1] if weights[i] else 0):
            if rows[i, j] != 0:
                filled[count] = j
                count += 1
        for j in filled[:count]:
            for k in filled[:count]:
                products[j, k] += rows[i, j] * rows[i, k] * weights[i]


def in_blocks(products: Products, rows: Ints) -> Iterator[tuple[slice, Floats]]:
    """Parts of `rows`, each with its columns."""
    in_sequence = bool((np.diff(rows) == 1).all())
    for block in row_blocks(len(rows), max(products.width // 16, 4)):
        checkpoint()
        chosen = rows[block]
        yield block, products.columns(slice(chosen[0], chosen[-1] + 1) if in_sequence else chosen)
