"""Products with a matrix that is mostly zero, as the indicators of many levels are, for fits that take many steps."""

from typing import Any

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.linalg.blocks import contiguous, row_blocks
from resample_gui.core.linalg.cross_products import CrossProducts, is_sparse
from resample_gui.core.running.runner import once
from resample_gui.core.running.stopping import checkpoint


def for_many_steps(matrix: Floats) -> CrossProducts:
    return SparseProducts(matrix) if is_sparse(matrix) else CrossProducts(contiguous(matrix))


class SparseProducts(CrossProducts):
    def __init__(self, matrix: Floats) -> None:
        from scipy.sparse import csr_array, vstack

        super().__init__(matrix)
        parts = []
        for block in row_blocks(len(matrix), 16):
            checkpoint()
            rows, columns = np.divmod(np.flatnonzero(matrix[block] != 0), matrix.shape[1])
            parts.append(csr_array((matrix[block][rows, columns], (rows, columns)), matrix[block].shape))
        self.sparse = vstack(parts, "csr")

    def _rows(self, block: slice) -> Any:
        rows = len(self.matrix)
        return self.sparse if block.indices(rows)[:2] == (0, rows) else self.sparse[block]

    @once
    def largest(self) -> Floats:
        return abs(self.sparse).max(axis=0).toarray()

    def blocks(self, beside: int) -> list[slice]:
        return row_blocks(len(self.matrix), beside // 32)

    def times(self, coefficients: Floats, block: slice) -> Floats:
        return np.ascontiguousarray((self._rows(block) @ coefficients.T).T)

    def sums(self, weights: Floats, block: slice) -> Floats:
        return weights @ self._rows(block)

    def of_block(self, weights: Array, block: slice) -> Floats:
        rows = self._rows(block)
        columns, weighted, sizes, products = rows.T.tocsr(), rows.copy(), np.diff(rows.indptr), []
        for each in weights:
            checkpoint()
            weighted.data = rows.data * each.repeat(sizes)
            products.append((columns @ weighted).toarray())
        return np.array(products)
