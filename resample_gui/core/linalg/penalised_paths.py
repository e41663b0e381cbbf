"""The elastic net's path for any of the `losses`, for several splits side by side.

The splits share one matrix. Each weighs its own rows, and has penalties in proportion to its own SDs, which is the same
as standardising by them. So one matrix product gives all their gradients. Each step is Newton's, with the penalty
handled exactly, on the few coefficients that have broken the conditions for a minimum (Lee, Sun and Saunders, 2014).
"""

from collections.abc import Sequence

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.linalg.active_set import ActiveSets
from resample_gui.core.linalg.blocks import enlarged
from resample_gui.core.linalg.losses import Squares
from resample_gui.core.running.stopping import checkpoint

_MOST_STEPS = 200
# The second derivatives are worked out again once a step leaves more than this share of the gradient.
_SLOW = 0.07
# A step that moves no log-odds further than this is sure to lower the loss.
SAFE_STEP = 0.5
_FEWEST_ADMITTED = 30


def penalised_paths(
    x: Floats, loss: Squares, weights: Floats, spreads: Floats, penalties: Sequence[float], mix: float
) -> Floats:
    """Coefficients (splits, penalties, equations, width) of the columns x (width, rows), whose first is all ones.

    `weights` (splits, rows) add up to 1, and `spreads` (splits, width − 1) are the SDs of the other columns.
    """
    descent = _Descent(x, loss, weights, spreads)
    path = np.empty((len(weights), len(penalties), len(loss.targets), len(x)))
    for position in np.argsort(penalties)[::-1].tolist():
        descent.minimise(penalties[position] * mix, penalties[position] * (1 - mix))
        path[:, position] = descent.beta.reshape(len(weights), -1, len(x))
    return path


class _Descent:
    """`beta` and `gradient` are (splits, equations × width). The gradient is that of the loss alone."""

    def __init__(self, x: Floats, loss: Squares, weights: Floats, spreads: Floats) -> None:
        self.x, self.loss, self.weights = x, loss, weights
        splits, equations = len(weights), len(loss.targets)
        self.spreads = np.tile(np.column_stack([np.zeros(splits), spreads]), equations)
        self.beta, self.sums = np.zeros_like(self.spreads), np.zeros((splits, equations, x.shape[1]))
        self.quadratics = [_Quadratic(x, loss, own) for own in weights]
        self._differentiate()

    def minimise(self, lasso: float, ridge: float) -> None:
        thresholds, ridges = lasso * self.spreads, ridge * np.square(self.spreads)
        tolerance = float(np.clip(2e-6 * (lasso + ridge), 1e-10, 1e-7))
        before = np.full(len(self.beta), np.inf)
        for _ in range(_MOST_STEPS):
            checkpoint()
            gradient = self.gradient + ridges * self.beta if ridge else self.gradient
            # At the minimum the gradient equals the threshold of a slope that is in, and lies within any other.
            excess = np.abs(gradient + thresholds * np.sign(self.beta)) - thresholds * (self.beta == 0)
            if not len(going := np.flatnonzero(excess.max(axis=1) > tolerance)):
                break
            stepped = self.beta.copy()
            for at in going.tolist():
                quadratic = self.quadratics[at]
                is_rough = not self.loss.is_quadratic or ridge > 0
                if quadratic.is_empty or (is_rough and excess[at, quadratic.members].max() > _SLOW * before[at]):
                    quadratic.renew(self.beta[at], self.means[at], ridges[at], everything=lasso == 0 and ridge > 0)
                before[at] = excess[at].max()
                quadratic.admit(excess[at], tolerance, ridges[at])
                quadratic.step(stepped[at], gradient[at], thresholds[at])
            self._move(stepped, thresholds, ridges)

    def _move(self, stepped: Floats, thresholds: Floats, ridges: Floats) -> None:
        """A long step is halved until it lowers the objective."""
        by_column = stepped.reshape(-1, len(self.x))
        used = np.flatnonzero(by_column.any(axis=0))
        sums = by_column @ self.x if 2 * len(used) > len(self.x) else by_column[:, used] @ self.x[used]
        sums = sums.reshape(self.sums.shape)

        def objective(at: Ints, beta: Floats, sums: Floats) -> Floats:
            penalty = np.vecdot(thresholds[at], np.abs(beta[at])) + np.vecdot(ridges[at], np.square(beta[at])) / 2
            return np.vecdot(self.loss.loss(sums[at]), self.weights[at]) + penalty

        if not self.loss.is_quadratic or ridges.any():
            far = np.flatnonzero(~(np.abs(sums - self.sums).max(axis=(1, 2)) < SAFE_STEP))
            start = objective(far, self.beta, self.sums) + 1e-14
            for _ in range(60 if len(far) else 0):
                if not (worse := ~(objective(far, stepped, sums) <= start)).any():
                    break
                far, start = far[worse], start[worse]
                stepped[far], sums[far] = (stepped[far] + self.beta[far]) / 2, (sums[far] + self.sums[far]) / 2
                for at in far.tolist():
                    self.quadratics[at].is_empty = True
        self.beta, self.sums = stepped, sums
        self._differentiate()

    def _differentiate(self) -> None:
        self.means = self.loss.mean(self.sums)
        residuals = self.means - self.loss.targets
        residuals *= self.weights[:, None]
        self.gradient = (residuals.reshape(-1, self.x.shape[1]) @ self.x.T).reshape(self.beta.shape)


class _Quadratic:
    """One split's second derivatives in the coefficients that are its `members`, as they were at some earlier step.

    Old ones serve, because the gradient is always exact.
    """

    def __init__(self, x: Floats, loss: Squares, weights: Floats) -> None:
        self.x, self.loss, self.weights = x, loss, weights
        self.members, self.is_empty = np.zeros(0, np.intp), True
        self.gram, self.sets = np.zeros((1, 0, 0)), ActiveSets(1, 0)

    def renew(self, beta: Floats, means: Floats, ridges: Floats, everything: bool) -> None:
        self.means, self.members, self.is_empty = means.copy(), self.members[:0], False
        wanted = (beta != 0) | (ridges > 0) if everything else beta != 0
        self._add(np.flatnonzero(wanted), ridges)
        self.sets.begin_at(self.gram[0], beta[self.members])

    def admit(self, excess: Floats, tolerance: float, ridges: Floats) -> None:
        """Those that most exceed their thresholds, but no more than double its size."""
        outside = excess > tolerance
        outside[self.members] = False
        newcomers, most = np.flatnonzero(outside), max(len(self.members), _FEWEST_ADMITTED)
        if len(newcomers) > most:
            newcomers = np.sort(newcomers[np.argsort(-excess[newcomers], kind="stable")[:most]])
        self._add(newcomers, ridges)

    def step(self, beta: Floats, gradient: Floats, thresholds: Floats) -> None:
        members, size = self.members, len(self.members)
        slopes = beta[members]
        covariances = self.gram[0, :size, :size] @ slopes - gradient[members]
        self.sets.settle(self.gram, covariances[None], thresholds[members][None], slopes[None])
        beta[members] = slopes

    def _add(self, newcomers: Ints, ridges: Floats) -> None:
        if not len(newcomers):
            return
        old, self.members = len(self.members), np.concatenate([self.members, newcomers])
        if (size := len(self.members)) > self.gram.shape[1]:
            capacity = min(2 * size, len(ridges))
            self.gram, self.sets = enlarged(self.gram, (1, capacity, capacity)), self.sets.with_room(capacity)
        equations, columns = np.divmod(self.members, len(self.x))
        new = self.loss.information(self.x.take(columns, axis=0), equations, size - old, self.means, self.weights)
        new[np.arange(size - old), np.arange(old, size)] += ridges[newcomers]
        self.gram[0, old:size, :size], self.gram[0, :old, old:size] = new, new[:, :old].T
