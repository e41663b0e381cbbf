"""Cross-products of rows, and their factors, for many resamples at once."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints, Mask
from resample_gui.core.batch import Batch
from resample_gui.core.compiled import kernel
from resample_gui.core.runner import across_cores, in_turn, once, ranges
from resample_gui.core.stopping import checkpoint

# Normal equations lose as many of their 16 digits as the condition number has. Past this, refit from the rows.
WORST_CONDITION = 1e8
_BLOCK_CELLS = 1 << 16
_KEPT_PRODUCTS = 8_000_000
_WIDEST_LOOP = 150
_NARROW = 48


def row_blocks(rows: int, width: int) -> list[slice]:
    """Blocks of rows that stay in the processor's cache."""
    # A length that is a power of two would map a whole column of a transposed block to the same cache lines.
    step = max(_BLOCK_CELLS // max(width, 1), 256) | 8
    return [slice(first, min(first + step, rows)) for first in range(0, rows, step)]


def gram(matrix: Floats) -> Floats:
    """matrixᵀ matrix."""
    rows, width = matrix.shape
    return summed(lambda block: _weighted_gram(matrix[block]), _long_blocks(rows, width), matrix.size)


def _long_blocks(rows: int, width: int) -> list[slice]:
    """Long enough that adding up their cross-products costs next to nothing, and short enough to stop between."""
    step = min(max(1_000_000_000 // max(width, 1) ** 2, 512), 8192)
    return [slice(first, first + step) for first in range(0, rows, step)]


def summed(work: Callable[[slice], Floats], blocks: list[slice], cells: int) -> Floats:
    """The sum over blocks, in at most 16 shares whatever the cores, so that every machine adds in the same order."""

    def add(share: range) -> Floats:
        return sum(in_turn(work, blocks[share.start + 1 : share.stop]), work(blocks[share.start]))

    first, *rest = across_cores(add, ranges(0, len(blocks), len(blocks) // 16 + 1), cells) or [work(slice(0))]
    return sum(rest, first)


class Products(Protocol):
    """What least squares needs of a model matrix whose last column is the response."""

    width: int

    @property
    def total(self) -> Floats: ...

    def columns(self, rows: Ints | slice) -> Floats:
        """(width, rows)."""

    def leverages(self, columns: Floats, whitener: Floats, uses: Floats) -> Floats:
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

    def leverages(self, columns: Floats, whitener: Floats, uses: Floats) -> Floats:
        whitened = whitener @ columns[:-1]
        return uses @ np.square(whitened, out=whitened)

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
        return row_blocks(rows, max(beside, self.width)) if self.width <= _NARROW else _long_blocks(rows, self.width)

    def of_block(self, weights: Array, block: slice) -> Floats:
        checkpoint()
        rows = self.matrix[block]
        if self.width > _NARROW or (len(weights) < self.width and not self._keeps_products):
            return np.array([_weighted_gram(rows, each) for each in weights]).reshape(-1, self.width, self.width)
        # With each row's products laid side by side, the whole batch is one matrix product.
        products = self._all_products[block] if self._keeps_products else self._products(rows)
        return (weights.astype(float, copy=False) @ products)[:, self._unfold]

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


def totals(counts: Array, features: Floats) -> Floats:
    """counts (resamples, rows) times features (k, rows), as (resamples, k)."""
    sums = np.zeros((len(counts), len(features)))
    _add_totals(np.ascontiguousarray(counts), np.ascontiguousarray(features), sums)
    return sums


@kernel(reorder_sums=True)
def _add_totals(counts: Array, features: Floats, sums: Floats) -> None:
    for first in range(0, counts.shape[1], 2048):
        for k in range(len(features)):
            values = features[k, first : first + 2048]
            for resample in range(len(counts)):
                weights = counts[resample, first : first + 2048]
                total = 0.0
                for i in range(len(values)):
                    total += weights[i] * values[i]
                sums[resample, k] += total


def whiteners(grams: Floats, scale: Floats, worst: float = WORST_CONDITION) -> tuple[Floats, Mask]:
    """Inverse Cholesky factors W, with W G Wᵀ = I, of a stack of matrices, and which of them to trust.

    W is lower triangular, so its leading block serves the leading columns: nested models share it. A column with
    nothing left of it gets a row of zeros. `scale` is the diagonal that the rounding error in G is relative to.
    """
    scale = scale * np.ones(grams.shape[:2])
    factors, condition = np.zeros(grams.shape), np.empty(len(grams))
    if grams.shape[1] > _WIDEST_LOOP:
        for at in range(len(grams)):
            checkpoint()
            try:
                factors[at] = _inverse_of_lower(np.linalg.cholesky(grams[at]))
                condition[at] = np.square(factors[at]).sum(axis=0) @ scale[at]
            except np.linalg.LinAlgError:
                condition[at] = np.inf
            if not condition[at] < 1e14:
                one, factors[at] = slice(at, at + 1), 0
                _invert_factors(np.ascontiguousarray(grams[one]), scale[one], factors[one], condition[one])
        return factors, condition < worst
    _invert_factors(np.ascontiguousarray(grams), scale, factors, condition)
    return factors, condition < worst


def _inverse_of_lower(lower: Floats) -> Floats:
    """By halves, so that nearly all the work is matrix products."""
    if (half := len(lower) // 2) < 24:
        return np.linalg.inv(lower.T).T.astype(float)
    inverse = np.zeros_like(lower)
    inverse[:half, :half], inverse[half:, half:] = map(_inverse_of_lower, (lower[:half, :half], lower[half:, half:]))
    inverse[half:, :half] = -inverse[half:, half:] @ lower[half:, :half] @ inverse[:half, :half]
    return inverse


@kernel(reorder_sums=True)
def _invert_factors(grams: Floats, scale: Floats, factors: Floats, condition: Floats) -> None:
    for s in range(len(grams)):
        products, factor, trace = grams[s], factors[s], 0.0
        for j in range(len(products)):
            row, left = factor[j], products[j, j]
            for i in range(j):
                earlier, along = factor[i], 0.0
                for k in range(i + 1):
                    along += earlier[k] * products[j, k]
                left -= along * along
                for k in range(i + 1):
                    row[k] -= along * earlier[k]
            row[j] = 1.0
            determined = left > 1e-14 * scale[s, j]
            size = 1 / np.sqrt(left) if determined else 0.0
            trace += 0.0 if determined else np.inf
            for k in range(j + 1):
                row[k] *= size
                trace += row[k] * row[k] * scale[s, k]
        condition[s] = trace


def diagonal(matrices: Floats) -> Floats:
    return matrices.diagonal(axis1=-2, axis2=-1)


def solve(factors: Floats, right: Floats) -> Floats:
    """G⁻¹ b for a stack, from the whiteners of G."""
    return np.vecmat(np.matvec(factors, right), factors)


def _triangle(matrix: Floats) -> Floats:
    """A matrix with the same cross-products, and no more rows than columns."""
    return np.asarray(np.linalg.qr(matrix, "r")) if len(matrix) > matrix.shape[1] else matrix


def independent_columns(matrix: Floats) -> tuple[Ints, Floats]:
    """The columns that earlier ones do not determine, and a triangular T with `matrix[:, kept] @ T` orthonormal."""
    rows, width = matrix.shape
    step = max(8 * width, 4096)
    # QR of the stacked triangles has the same R as QR of the whole, and each block stays in cache.
    blocks = across_cores(lambda first: _triangle(matrix[first : first + step]), range(0, rows, step), matrix.size)
    columns = np.ascontiguousarray((blocks[0] if len(blocks) == 1 else _triangle(np.concatenate(blocks))).T)
    room = min(rows, width)
    directions, triangle = np.zeros((room, columns.shape[1])), np.zeros((room, room))
    kept: list[int] = []
    for position, column in enumerate(columns):
        if (count := len(kept)) == room:
            break
        checkpoint()
        along = directions[:count] @ column
        left = column - along @ directions[:count]
        left -= (directions[:count] @ left) @ directions[:count]
        size = np.sqrt(left @ left)
        if size > 1e-7 * np.sqrt(column @ column):
            directions[count], triangle[:count, count], triangle[count, count] = left / size, along, size
            kept.append(position)
    return np.array(kept), _inverse_of_lower(triangle[: len(kept), : len(kept)].T).T
