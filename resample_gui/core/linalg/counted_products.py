"""Cross-products under many resamples' counts. Reading the counts as bytes, this is faster than a matrix product."""

from typing import Any

import numpy as np

from resample_gui.core.arrays import Counts, Floats
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

_WIDEST = 48
_ROWS = 1024


def suits_counting(rows: int, width: int, resamples: int) -> bool:
    return rows >= _ROWS and width <= min(_WIDEST, resamples)


def counted_products(matrix: Floats, counts: Counts) -> Floats:
    """(resamples, width, width)."""
    width = matrix.shape[1]
    left, right = np.triu_indices(width)
    counts, sums = np.ascontiguousarray(counts), np.zeros((len(counts) + 2, len(left) + 2))
    for first in range(0, counts.shape[1], _ROWS):
        checkpoint()
        columns = np.ascontiguousarray(matrix[first : first + _ROWS].T)
        _add_block(counts, first, columns[left] * columns[right], sums)
    found = np.empty((len(counts), width, width))
    found[:, left, right] = found[:, right, left] = sums[:-2, :-2]
    return found


def _three(matrix: Any, row: int, stretch: slice) -> Any:
    """Past the last row it is repeated, and the sums have spare places for that."""
    last = len(matrix) - 1
    second, third = row + 1 if row < last else last, row + 2 if row + 1 < last else last
    return matrix[row][stretch], matrix[second][stretch], matrix[third][stretch]


def _plus(totals: Any, count: Any, values: Any) -> Any:
    return totals[0] + count * values[0], totals[1] + count * values[1], totals[2] + count * values[2]


@kernel(_three, _plus, reorder_sums=True)
def _add_block(counts: Counts, first: int, features: Floats, sums: Floats) -> None:
    """Three resamples by three features at a time: nine running sums fit in the registers of any processor."""
    size = features.shape[1]
    for resample in range(0, len(counts), 3):
        u, v, w = _three(counts, resample, slice(first, first + size))
        for feature in range(0, len(features), 3):
            x, y, z = _three(features, feature, slice(0, size))
            a = b = c = (0.0, 0.0, 0.0)
            for i in range(size):
                values = x[i], y[i], z[i]
                a, b, c = _plus(a, u[i], values), _plus(b, v[i], values), _plus(c, w[i], values)
            for offset, totals in enumerate((a, b, c)):
                for k in range(3):
                    sums[resample + offset, feature + k] += totals[k]
