"""Cholesky and QR factors of a stack of matrices, with which of them are well enough conditioned to trust."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.runner import across_cores
from resample_gui.core.running.stopping import checkpoint

# Normal equations lose as many of their 16 digits as the condition number has. Past this, refit from the rows.
WORST_CONDITION = 1e8
_WIDEST_LOOP = 150


def inverse_factors(grams: Floats, scale: Floats, worst: float = WORST_CONDITION) -> tuple[Floats, Mask]:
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
    """G⁻¹ b for a stack, from the inverse factors of G."""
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
    rank = min(rows, width)
    directions, triangle = np.zeros((rank, columns.shape[1])), np.zeros((rank, rank))
    kept, position, at_once = list[int](), 0, 1
    while position < width and (count := len(kept)) < rank:
        checkpoint()
        some = columns[position : position + at_once]
        along = some @ directions[:count].T
        left = some - along @ directions[:count]
        left -= (left @ directions[:count].T) @ directions[:count]
        sizes = np.sqrt(np.vecdot(left, left))
        if (new := sizes > 1e-7 * np.sqrt(np.vecdot(some, some))).any():
            first = int(new.argmax())
            directions[count] = left[first] / sizes[first]
            triangle[:count, count], triangle[count, count] = along[first], sizes[first]
            kept.append(position + first)
            position, at_once = position + first + 1, 1
        else:
            # Columns that add nothing come in runs, as when there are fewer distinct rows than columns.
            position, at_once = position + at_once, 2 * at_once
    return np.array(kept), _inverse_of_lower(triangle[: len(kept), : len(kept)].T).T
