"""Cross-products of a long, narrow table, whose model matrix is made a block at a time and never stored.

Storing it would cost more than the arithmetic: the work is bound by memory, and BLAS is slow on so few columns.
"""

from collections.abc import Callable, Iterator

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.linalg.factors import diagonal
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.runner import across_cores, once, ranges
from resample_gui.core.running.stopping import checkpoint

_FEWEST_ROWS = 50_000
_WIDEST = 64
# Every split takes its rows from one tile of 2¹¹ rows, while that is in cache, before any moves on to the next.
_TILE_BITS = 11
_TILES_A_BLOCK = 16
_GATHERED = 256


def worth_streaming(rows: int, width: int) -> bool:
    return rows >= _FEWEST_ROWS and width <= _WIDEST


class StreamedProducts:
    """`columns` makes some rows of the matrix, transposed."""

    def __init__(self, columns: Callable[[Ints | slice], Floats], rows: int, width: int) -> None:
        self._columns, self.rows, self.width = columns, rows, width

    def columns(self, rows: Ints | slice) -> Floats:
        return self._columns(rows)

    def leverages(self, columns: Floats, inverse_factor: Floats, uses: Floats) -> Floats:
        leverages = np.zeros((len(uses), columns.shape[1]))
        _add_leverages(columns, np.pad(inverse_factor, (0, 3)), uses, np.empty(_GATHERED), leverages)
        return leverages

    @once
    def total(self) -> Floats:
        return self._of_tested(Batch.of_tests(self.rows, [np.arange(self.rows)]))[0]

    def training(self, batch: Batch) -> tuple[Floats, Floats]:
        if batch.counts is not None:
            each = (Batch.of_tests(batch.size, [batch.training(split)]) for split in range(len(batch)))
            grams = np.concatenate([self._of_tested(one) for one in each])
            return grams, diagonal(grams)
        tested = self._of_tested(batch)
        total = tested[: batch.partition].sum(axis=0) if batch.partition else self.total
        return total - tested, diagonal(total)

    def linear(self, batch: Batch, coefficients: Floats) -> Floats:
        predictions = np.empty((coefficients.shape[1], len(batch.rows)))
        coefficients = np.ascontiguousarray(coefficients)
        blocks = _Blocks(self, batch)

        def fill(share: range) -> None:
            for columns, first, runs in blocks.of(share):
                _apply(columns, first, blocks.rows, runs, coefficients, np.empty((self.width, _GATHERED)), predictions)

        across_cores(fill, blocks.shares, len(batch.rows) * self.width)
        return predictions

    def _of_tested(self, batch: Batch) -> Floats:
        blocks, padded = _Blocks(self, batch), self.width + 3

        def add(share: range) -> Floats:
            grams, gathered = np.zeros((len(batch), padded, padded)), np.zeros((padded, _GATHERED + 8))
            for columns, first, runs in blocks.of(share):
                _add_products(columns, first, blocks.rows, runs, gathered, grams)
            return grams[:, : self.width, : self.width]

        parts = across_cores(add, blocks.shares, len(batch.rows) * self.width)
        lower = np.tril(sum(parts, np.zeros((len(batch), self.width, self.width))))
        return lower + np.tril(lower, -1).transpose(0, 2, 1)


class _Blocks:
    """A batch's tested rows as runs (first position, stop, split), each within one tile, in the order of the tiles."""

    def __init__(self, products: StreamedProducts, batch: Batch) -> None:
        # Rows that are few, or thinly spread over the splits, are fetched alone rather than with all that lie between.
        self.fetched = batch.rows if 4 * len(batch.rows) < batch.size or batch.sizes.max() < batch.size / 200 else None
        self.products, self.rows = products, batch.rows if self.fetched is None else np.arange(len(batch.rows))
        starts_run = np.zeros(len(self.rows) + 1, bool)
        _mark_tiles(self.rows, starts_run)
        starts_run[batch.starts] = True
        edges = np.flatnonzero(starts_run)
        tiles = self.rows[edges[:-1]] >> _TILE_BITS
        order = np.argsort(tiles, kind="stable")
        splits = np.searchsorted(batch.starts, edges[:-1], "right") - 1
        self.runs = np.column_stack([edges[:-1], edges[1:], splits])[order]
        self.edges = np.concatenate([[0], np.cumsum(np.bincount(tiles // _TILES_A_BLOCK))])
        # The shares do not depend on the cores, so that every machine adds in the same order.
        self.shares = ranges(0, len(self.edges) - 1, len(self.edges) // 16 + 1)

    def of(self, share: range) -> Iterator[tuple[Floats, int, Ints]]:
        """For each block: its columns, its first row and its runs."""
        size = _TILES_A_BLOCK << _TILE_BITS
        for block in share:
            checkpoint()
            if len(runs := self.runs[self.edges[block] : self.edges[block + 1]]):
                rows = slice(block * size, (block + 1) * size)
                yield self.products.columns(rows if self.fetched is None else self.fetched[rows]), block * size, runs


@kernel()
def _mark_tiles(rows: Ints, starts_run: Ints) -> None:
    for i in range(len(rows) - 1):
        starts_run[i + 1] = rows[i] >> _TILE_BITS != rows[i + 1] >> _TILE_BITS


def _gather(columns: Floats, first: int, rows: Ints, out: Floats) -> None:
    for j in range(len(columns)):
        for i in range(len(rows)):
            # An unsigned index spares the test for a negative one.
            out[j, i] = columns[j, np.uint64(rows[i] - first)]


@kernel(_gather, reorder_sums=True)
def _add_products(columns: Floats, first: int, rows: Ints, runs: Ints, x: Floats, grams: Floats) -> None:
    """Add to the lower triangles, four columns by three, so that the sums and their factors fit in 16 registers."""
    for run in range(len(runs)):
        out = grams[runs[run, 2]]
        for start in range(runs[run, 0], runs[run, 1], _GATHERED):
            some = rows[start : min(start + _GATHERED, runs[run, 1])]
            _gather(columns, first, some, x)
            for j in range(0, len(columns), 4):
                for k in range(0, min(j + 4, len(columns)), 3):
                    ap = aq = ar = bp = bq = br = cp = cq = cr = dp = dq = dr = 0.0
                    for i in range(len(some)):
                        a, b, c, d = x[j, i], x[j + 1, i], x[j + 2, i], x[j + 3, i]
                        p, q, r = x[k, i], x[k + 1, i], x[k + 2, i]
                        ap, aq, ar = ap + a * p, aq + a * q, ar + a * r
                        bp, bq, br = bp + b * p, bq + b * q, br + b * r
                        cp, cq, cr = cp + c * p, cq + c * q, cr + c * r
                        dp, dq, dr = dp + d * p, dq + d * q, dr + d * r
                    for at, total in enumerate((ap, aq, ar, bp, bq, br, cp, cq, cr, dp, dq, dr)):
                        out[j + at // 3, k + at % 3] += total


@kernel(reorder_sums=True)
def _add_leverages(columns: Floats, inverse_factor: Floats, uses: Floats, whitened: Floats, out: Floats) -> None:
    """The inverse factor is lower triangular and padded with zeros, so its columns can be taken four at a time."""
    for start in range(0, columns.shape[1], _GATHERED):
        first, size = np.uint64(start), np.uint64(min(_GATHERED, columns.shape[1] - start))
        for j in range(uses.shape[1]):
            for i in range(size):
                whitened[i] = 0.0
            for k in range(0, j + 1, 4):
                a = inverse_factor[j, k]
                b = inverse_factor[j, k + 1]
                c = inverse_factor[j, k + 2]
                d = inverse_factor[j, k + 3]
                p, q, r, t = columns[k], columns[min(k + 1, j)], columns[min(k + 2, j)], columns[min(k + 3, j)]
                for i in range(size):
                    whitened[i] += a * p[first + i] + b * q[first + i] + c * r[first + i] + d * t[first + i]
            for candidate in range(len(uses)):
                for i in range(size):
                    out[candidate, first + i] += uses[candidate, j] * whitened[i] * whitened[i]


@kernel(_gather, reorder_sums=True)
def _apply(columns: Floats, first: int, rows: Ints, runs: Ints, beta: Floats, x: Floats, out: Floats) -> None:
    for run in range(len(runs)):
        for start in range(runs[run, 0], runs[run, 1], _GATHERED):
            some = rows[start : min(start + _GATHERED, runs[run, 1])]
            _gather(columns, first, some, x)
            for candidate in range(len(out)):
                sums = out[candidate, start : start + len(some)]
                for i in range(len(some)):
                    sums[i] = 0.0
                for j in range(beta.shape[2]):
                    slope = beta[runs[run, 2], candidate, j]
                    for i in range(len(some)):
                        sums[i] += slope * x[j, i]
