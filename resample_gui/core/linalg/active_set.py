"""Minimises ½βᵀGβ − cᵀβ + Σ tⱼ|βⱼ| exactly, by the active-set method of Osborne, Presnell and Turlach (2000).

With the signs of the predictors that are in held fixed, the problem is least squares. A predictor joins when its
correlation with the residuals passes its threshold t, and leaves when its slope reaches zero. Unlike coordinate
descent, this takes no longer on correlated predictors or with more of them than rows.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.linalg.blocks import enlarged
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

# How many predictors are in, how many of those the factor covers, and the steps taken, which are −1 once settled.
_COUNT, _FACTORED, _STEPS = range(3)
_CELLS_BETWEEN_CHECKPOINTS = 20_000_000
_LEAST_PIVOT = 1e-13


class ActiveSets:
    """For several problems: the predictors that are in, their signs, and their part of G's Cholesky factor."""

    def __init__(self, problems: int, capacity: int) -> None:
        self.active, self.signs = np.zeros((problems, capacity), np.int64), np.zeros((problems, capacity))
        self.factor, self.progress = np.zeros((problems, capacity, capacity)), np.zeros((problems, 3), np.int64)
        self._scratch = np.empty((3, capacity))

    def with_room(self, capacity: int) -> "ActiveSets":
        larger = ActiveSets(len(self.active), capacity)
        for name in ("active", "signs", "factor", "progress"):
            setattr(larger, name, enlarged(getattr(self, name), getattr(larger, name).shape))
        return larger

    def begin_at(self, gram: Floats, slopes: Floats) -> None:
        """Start the first problem with a leading predictor in for each of these slopes."""
        count = len(slopes)
        self.active[0, :count], self.signs[0, :count], self.progress[0] = range(count), np.sign(slopes), (count, 0, 0)
        with suppress(np.linalg.LinAlgError):
            factor = np.linalg.cholesky(gram[:count, :count], upper=True)
            if (np.square(factor.diagonal()) > _LEAST_PIVOT).all():
                self.factor[0, :count, :count], self.progress[0, _FACTORED] = factor, count

    def start_from(self, slopes: Floats) -> None:
        """Start the first problem with the predictors in that have a slope, under a new G."""
        inside = np.flatnonzero(slopes)
        self.active[0, : len(inside)], self.signs[0, : len(inside)] = inside, np.sign(slopes[inside])
        self.progress[0] = len(inside), 0, 0

    def forget_factors(self) -> None:
        """For when G has changed."""
        self.progress[:, _FACTORED] = 0

    def settle(self, grams: Floats, covariances: Floats, thresholds: Floats, slopes: Floats) -> None:
        """Move `slopes` (problems, width) from the last solution to this one. `grams` may have room to spare."""
        self.progress[:, _STEPS] = 0
        steps = _CELLS_BETWEEN_CHECKPOINTS // (slopes.size * slopes.shape[1] + 1) + 1
        state = (self.progress, self.active, self.signs, self.factor, self._scratch)
        while _advance(grams, covariances, thresholds, slopes, steps, *state):
            checkpoint()


def elastic_net_paths(correlations: Floats, covariances: Floats, penalties: Sequence[float], mix: float) -> Floats:
    """Slopes (splits, penalties, width), from each split's xᵀx / n and xᵀy / n. Each penalty starts from the last."""
    splits, width = covariances.shape
    sets, slopes, path = ActiveSets(splits, width), np.zeros((splits, width)), np.empty((splits, len(penalties), width))
    grams, covariances = np.ascontiguousarray(correlations), np.ascontiguousarray(covariances)
    for position in np.argsort(penalties)[::-1].tolist():
        checkpoint()
        if mix < 1:
            grams = correlations + penalties[position] * (1 - mix) * np.eye(width)
            sets.forget_factors()
        sets.settle(grams, covariances, np.full((splits, width), penalties[position] * mix), slopes)
        path[:, position] = slopes
    return path


def _add(target: Floats, times: float, values: Floats, first: int, stop: int) -> None:
    for i in range(np.uint64(first), np.uint64(stop)):
        target[i] += times * values[i]


def _join(products: Floats, active: Ints, factor: Floats, count: int, along: Floats) -> None:
    """Add a column to the upper Cholesky factor. `products` is the newcomer's row of G."""
    for a in range(count + 1):
        along[a] = products[active[a]]
    for a in range(count):
        factor[a, count] = along[a] / factor[a, a]
        _add(along, -factor[a, count], factor[a], a + 1, count + 1)
    # A newcomer that the others determine gets a tiny pivot, and so a step long enough to push one of them out.
    factor[count, count] = np.sqrt(along[count] if along[count] > _LEAST_PIVOT else _LEAST_PIVOT)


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
    grams: Floats,
    covariances: Floats,
    thresholds: Floats,
    slopes: Floats,
    steps: int,
    progress: Ints,
    active: Ints,
    signs: Floats,
    factor: Floats,
    scratch: Floats,
) -> bool:
    """Take up to `steps` more steps in each problem, and say whether any needs more.

    `left` is c − Gβ, made afresh so that errors never build.
    """
    width, unfinished = slopes.shape[1], False
    left, step, own = scratch[0], scratch[1], scratch[2]
    for s in range(len(slopes)):
        count, factored, taken = progress[s, _COUNT], progress[s, _FACTORED], progress[s, _STEPS]
        for _ in range(steps if taken >= 0 else 0):
            if factored < count:
                _join(grams[s, active[s, factored]], active[s], factor[s], factored, step)
                factored += 1
                continue
            rounding, unsettled, taken = 0.0, 0.0, taken + 1
            for j in range(width):
                left[j] = covariances[s, j]
                rounding += 1e-14 * abs(left[j])
            for a in range(count):
                own[a] = slopes[s, active[s, a]]
                _add(left, -own[a], grams[s, active[s, a]], 0, width)
                rounding += 1e-14 * abs(own[a])
            for a in range(count):
                j = active[s, a]
                # A slope that has no threshold may take either sign.
                signs[s, a] *= thresholds[s, j] > 0
                step[a], left[j] = left[j] - thresholds[s, j] * signs[s, a], 0.0
                unsettled = abs(step[a]) if abs(step[a]) > unsettled else unsettled
            joining, most = -1, 0.0
            for j in range(width):
                # Of predictors that tie but for rounding, the first joins.
                if abs(left[j]) - thresholds[s, j] > most + 100 * rounding:
                    joining, most = j, abs(left[j]) - thresholds[s, j]
            # Only rounding can make the steps go round in a circle, and only at the solution.
            if taken > 50 * (width + 2) or (unsettled <= rounding and joining < 0):
                taken = -1
                break
            if unsettled <= rounding:
                sign = 1.0 if left[joining] > 0 else -1.0
                active[s, count], own[count], signs[s, count] = joining, 0.0, sign * (thresholds[s, joining] > 0)
                _join(grams[s, joining], active[s], factor[s], count, step)
                count += 1
                for a in range(count):
                    step[a] = sign * most * (a == count - 1)
            leaving = _step(step, own, signs[s], factor[s], count)
            for a in range(count):
                slopes[s, active[s, a]] = 0.0 if a == leaving else own[a]
            if leaving >= 0:
                _leave(factor[s], leaving, count)
                count -= 1
                for a in range(leaving, count):
                    active[s, a], signs[s, a] = active[s, a + 1], signs[s, a + 1]
            factored = count
        progress[s, _COUNT], progress[s, _FACTORED], progress[s, _STEPS] = count, factored, taken
        unfinished = unfinished or taken >= 0
    return unfinished
