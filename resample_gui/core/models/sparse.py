"""The logistic likelihood of a model matrix that is mostly zero, as the indicators of many levels are."""

from typing import Any

import numpy as np

from resample_gui.core.algebra import is_sparse, row_blocks
from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.models.newton import Likelihood
from resample_gui.core.stopping import checkpoint


def likelihood_of(matrix: Floats, y: Ints, classes: int) -> Likelihood:
    return (_SparseLikelihood if is_sparse(matrix) else Likelihood)(matrix, y, classes)


class _SparseLikelihood(Likelihood):
    def hold(self, matrix: Floats) -> None:
        from scipy.sparse import csr_array, vstack

        parts = []
        for block in row_blocks(len(matrix), 16):
            checkpoint()
            rows, columns = np.divmod(np.flatnonzero(matrix[block] != 0), matrix.shape[1])
            parts.append(csr_array((matrix[block][rows, columns], (rows, columns)), matrix[block].shape))
        self.sparse = vstack(parts, "csr")
        self.reach = abs(self.sparse).max(axis=0).toarray()

    def _rows(self, block: slice) -> Any:
        return self.sparse if block.indices(len(self.y))[:2] == (0, len(self.y)) else self.sparse[block]

    def blocks(self, resamples: int) -> list[slice]:
        return row_blocks(len(self.y), resamples // 16)

    def log_odds(self, beta: Floats, block: slice = slice(None)) -> Floats:
        log_odds = self._rows(block) @ beta.reshape(-1, self.shape[1]).T
        return np.ascontiguousarray(log_odds.T).reshape(*beta.shape[:2], -1)

    def sums(self, weights: Floats, block: slice) -> Floats:
        return weights @ self._rows(block)

    def cross_products(self, weights: Floats, block: slice) -> Floats:
        rows = self._rows(block)
        columns, weighted, sizes, products = rows.T.tocsr(), rows.copy(), np.diff(rows.indptr), []
        for each in weights:
            checkpoint()
            weighted.data = rows.data * each.repeat(sizes)
            products.append((columns @ weighted).toarray())
        return np.array(products)
