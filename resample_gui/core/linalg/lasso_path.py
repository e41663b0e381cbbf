"""The lasso's exact solution for each penalty, by the active-set method of Osborne, Presnell and Turlach (2000).

With the signs of the predictors that are in held fixed, the problem is least squares. A predictor joins when its
correlation with the residuals passes the penalty, and leaves when its slope reaches zero. Unlike coordinate descent,
this takes no longer on correlated predictors or with more of them than rows.
"""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

_STAGE, _COUNT, _STEPS = range(3)
_CELLS_BETWEEN_CHECKPOINTS = 20_000_000


def lasso_paths(source: Floats, of_rows: bool, covariances: Floats, penalties: Floats) -> Floats:
    """Slopes (splits, penalties, width), from each split's xᵀx / n or, if `of_rows`, from its x / √n."""
    splits, height, width = source.shape
    descending, positions = np.unique(-penalties, return_inverse=True)
    capacity = min(height, width) + 2
    path, progress = np.zeros((splits, len(descending), width)), np.zeros((splits, 3), np.int64)
    # Of the predictors that are in: which they are, their slopes and signs, their rows of xᵀx / n and its factor.
    state = [np.zeros((splits, capacity), np.int64), *np.zeros((2, splits, capacity))]
    state += [np.zeros((splits, capacity, width)), np.zeros((splits, capacity, capacity))]
    source, covariances = np.ascontiguousarray(source), np.ascontiguousarray(covariances)
    steps, scratch = _CELLS_BETWEEN_CHECKPOINTS // source.size + 1, (np.empty(width), np.empty(capacity))
    while (progress[:, _STAGE] < len(descending)).any():
        checkpoint()
        _advance(source, of_rows, covariances, -descending, steps, progress, *state, *scratch, path)
    return path[:, positions]


def _add(target: Floats, times: float, values: Floats, first: int, stop: int) -> None:
    for i in range(np.uint64(first), np.uint64(stop)):
        target[i] += times * values[i]


def _join(products: Floats, active: Ints, factor: Floats, count: int, along: Floats) -> None:
    """Add a column to the upper Cholesky factor. `products` is the newcomer's row of xᵀx / n."""
    for a in range(count + 1):
        along[a] = products[active[a]]
    for a in range(count):
        factor[a, count] = along[a] / factor[a, a]
        _add(along, -factor[a, count], factor[a], a + 1, count + 1)
    # A newcomer that the others determine gets a tiny pivot, and so a step long enough to push one of them out.
    factor[count, count] = np.sqrt(along[count] if along[count] > 1e-13 else 1e-13)


def _step(step: Floats, slopes: Floats, signs: Floats, factor: Floats, count: int) -> int:
    """Turn the gradient in `step` into Newton's step, and take it as far as no sign changes. Returns who hit zero."""
    for a in range(count):
        step[a] /= factor[a, a]
        _add(step, -step[a], factor[a], a + 1, count)
    share, leaving = 1.0, -1
    for a in range(count - 1, -1, -1):
        known = 0.0
        for b in range(np.uint64(a + 1), np.uint64(count)):
            known += factor[a, b] * step[b]
        step[a] = (step[a] - known) / factor[a, a]
        if (slopes[a] + share * step[a]) * signs[a] < 0:
            share, leaving = -slopes[a] / step[a], a
    _add(slopes, share, step, 0, count)
    return leaving


def _leave(factor: Floats, leaving: int, count: int) -> None:
    """Delete a column of the factor, and make it triangular again by Givens rotations."""
    for a in range(count):
        for b in range(leaving, count - 1):
            factor[a, b] = factor[a, b + 1]
    for a in range(leaving, count - 1):
        size = np.sqrt(factor[a, a] * factor[a, a] + factor[a + 1, a] * factor[a + 1, a])
        cosine, sine = factor[a, a] / size, factor[a + 1, a] / size
        for b in range(np.uint64(a), np.uint64(count - 1)):
            upper, lower = factor[a, b], factor[a + 1, b]
            factor[a, b], factor[a + 1, b] = cosine * upper + sine * lower, cosine * lower - sine * upper


@kernel(_add, _join, _step, _leave, reorder_sums=True)
def _advance(
    source: Floats,
    of_rows: bool,
    covariances: Floats,
    penalties: Floats,
    steps: int,
    progress: Ints,
    active: Ints,
    slopes: Floats,
    signs: Floats,
    products: Floats,
    factor: Floats,
    left: Floats,
    step: Floats,
    path: Floats,
) -> None:
    """Take up to `steps` more steps in each split. `left` is xᵀ(y − xβ) / n, made afresh so that errors never build."""
    width = len(left)
    for s in range(len(path)):
        stage, count, taken = progress[s, _STAGE], progress[s, _COUNT], progress[s, _STEPS]
        for _ in range(steps):
            if stage == len(penalties):
                break
            penalty, rounding, unsettled, taken = penalties[stage], 0.0, 0.0, taken + 1
            for j in range(width):
                left[j] = covariances[s, j]
                rounding += 1e-14 * abs(left[j])
            for a in range(count):
                _add(left, -slopes[s, a], products[s, a], 0, width)
                rounding += 1e-14 * abs(slopes[s, a])
            for a in range(count):
                step[a], left[active[s, a]] = left[active[s, a]] - penalty * signs[s, a], 0.0
                unsettled = abs(step[a]) if abs(step[a]) > unsettled else unsettled
            joining, most = -1, penalty
            for j in range(width):
                # Of predictors that tie but for rounding, the first joins.
                if abs(left[j]) > most + 100 * rounding:
                    joining, most = j, abs(left[j])
            # Only rounding can make the steps go round in a circle, and only at the solution.
            if taken > 50 * len(step) or (unsettled <= rounding and (joining < 0 or count == len(step))):
                for a in range(count):
                    path[s, stage, active[s, a]] = slopes[s, a]
                stage, taken = stage + 1, 0
                continue
            if unsettled <= rounding:
                active[s, count], slopes[s, count], signs[s, count] = joining, 0.0, left[joining] / most
                for j in range(width):
                    products[s, count, j] = 0.0 if of_rows else source[s, joining, j]
                for row in range(source.shape[1] if of_rows else 0):
                    _add(products[s, count], source[s, row, joining], source[s, row], 0, width)
                _join(products[s, count], active[s], factor[s], count, step)
                count += 1
                for a in range(count):
                    step[a] = (left[joining] - penalty * signs[s, a]) * (a == count - 1)
            leaving = _step(step, slopes[s], signs[s], factor[s], count)
            if leaving >= 0:
                _leave(factor[s], leaving, count)
                count -= 1
                for a in range(leaving, count):
                    active[s, a], slopes[s, a], signs[s, a] = active[s, a + 1], slopes[s, a + 1], signs[s, a + 1]
                    for j in range(width):
                        products[s, a, j] = products[s, a + 1, j]
        progress[s, _STAGE], progress[s, _COUNT], progress[s, _STEPS] = stage, count, taken
