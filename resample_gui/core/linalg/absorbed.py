"""Regression with a category of many levels, whose indicators are never stored.

A row has one level, so the levels' cross-products are a diagonal. Given the other coefficients, each level's effect
then has a formula, and putting that in leaves a problem only as large as the rest: its Schur complement.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, combinations
from typing import NamedTuple

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.linalg.active_set import ActiveSets
from resample_gui.core.linalg.factors import inverse_factors, solve
from resample_gui.core.linalg.losses import Squares
from resample_gui.core.linalg.penalised_paths import SAFE_STEP
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

_MOST_STEPS, _MOST_HALVINGS = 100, 50
# Newton's decrement for a mean loss, times the rows, at which a fit ends. A step squares it again.
_CONVERGED = 1e-9
# What the levels leave of a column is a difference of sums, so it is lost in rounding this much sooner.
_ROUNDING_GROWTH = 1e4


@dataclass(frozen=True, eq=False)
class Coded:
    """Each row's position among a category's `count` columns. A row that has none of them is at `count`."""

    codes: Ints
    count: int

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values, self.count + 1)[:-1].astype(float)


class Information(NamedTuple):
    """Weighted cross-products: the diagonal of the levels', those of the levels with the rest, and the rest's own."""

    levels: Floats
    between: Floats
    rest: Floats


class Effects(NamedTuple):
    """A number for each of the absorbed levels, and one for each of the other columns."""

    levels: Floats
    rest: Floats

    def toward(self, other: "Effects", share: float) -> "Effects":
        return Effects(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other)))

    def dot(self, other: "Effects") -> float:
        return float(self.levels @ other.levels + self.rest @ other.rest)


@dataclass(frozen=True, eq=False)
class LevelRows:
    """The rest is the `dense` columns (width, rows), whose first is all ones, and then those of the `others`."""

    absorbed: Coded
    dense: Floats
    others: Sequence[Coded]

    @cached_property
    def spans(self) -> list[slice]:
        """Where each of the others' columns lie among the rest."""
        edges = list(accumulate((each.count for each in self.others), initial=len(self.dense)))
        return list(map(slice, edges, edges[1:]))

    @property
    def width(self) -> int:
        return len(self.dense) + sum(each.count for each in self.others)

    def times(self, effects: Effects) -> Floats:
        sums = effects.rest[: len(self.dense)] @ self.dense + effects.levels.take(self.absorbed.codes)
        for each, span in zip(self.others, self.spans):
            sums += np.append(effects.rest[span], 0).take(each.codes)
        return sums

    def sums(self, values: Floats) -> Effects:
        """Xᵀ values."""
        return Effects(
            self.absorbed.sums(values),
            np.concatenate([self.dense @ values, *(each.sums(values) for each in self.others)]),
        )

    def information(self, weights: Floats) -> Information:
        checkpoint()
        weighted, dense = self.dense * weights, slice(len(self.dense))
        between, rest = np.empty((self.absorbed.count, self.width)), np.zeros((self.width, self.width))
        between[:, dense], rest[dense, dense] = _by_level(self.absorbed, weighted), weighted @ self.dense.T
        for each, span in zip(self.others, self.spans):
            between[:, span], rest[span, dense] = _crossed(self.absorbed, each, weights), _by_level(each, weighted)
            rest[span, span] = np.diag(rest[span, 0])
        for (first, above), (second, below) in combinations(zip(self.others, self.spans), 2):
            rest[below, above] = _crossed(second, first, weights)
        return Information(between[:, 0], between, np.tril(rest) + np.tril(rest, -1).T)

    def rest(self, rows: Ints) -> Floats:
        """(width, rows)."""
        return np.concatenate(
            [self.dense[:, rows], *(np.arange(each.count)[:, None] == each.codes[rows] for each in self.others)]
        )


def _by_level(category: Coded, columns: Floats) -> Floats:
    sums = np.zeros((category.count + 1, len(columns)))
    _add_by_level(category.codes, columns, sums)
    return sums[:-1]


@kernel()
def _add_by_level(codes: Ints, columns: Floats, sums: Floats) -> None:
    for i in range(len(codes)):
        own = sums[codes[i]]
        for j in range(len(columns)):
            own[j] += columns[j, i]


def _crossed(first: Coded, second: Coded, weights: Floats) -> Floats:
    shape = (first.count + 1, second.count + 1)
    return (
        np.bincount(first.codes * shape[1] + second.codes, weights, shape[0] * shape[1])
        .reshape(shape)[:-1, :-1]
        .astype(float)
    )


class Schur:
    """Least squares with the levels absorbed. They stand in for the intercept, unless `ridges` hold them back."""

    def __init__(self, information: Information, ridges: Effects | None = None) -> None:
        levels, self.between, rest = information
        scale = _ROUNDING_GROWTH * rest.diagonal()
        if ridges is not None:
            levels, rest = levels + ridges.levels, rest + np.diag(ridges.rest)
        self.inverses = np.where(levels > 0, 1 / levels, 0)
        left, first = rest - (self.between.T * self.inverses) @ self.between, int(ridges is None)
        self.factor = np.zeros_like(left)
        self.factor[first:, first:] = inverse_factors(left[None, first:, first:], scale[first:])[0][0]

    @property
    def undetermined(self) -> Ints:
        """The other columns that the levels or earlier ones determine."""
        return 1 + np.flatnonzero(self.factor.diagonal()[1:] == 0)

    def solve(self, right: Effects) -> Effects:
        rest = solve(self.factor, right.rest - (right.levels * self.inverses) @ self.between)
        return Effects((right.levels - self.between @ rest) * self.inverses, rest)

    def leverages(self, matrix: LevelRows, rows: Ints) -> Floats:
        codes = matrix.absorbed.codes[rows]
        whitened = self.factor @ (matrix.rest(rows) - self.between[codes].T * self.inverses[codes])
        return self.inverses[codes] + np.square(whitened).sum(axis=0)


def _soft(values: Floats, thresholds: Floats) -> Floats:
    return np.sign(values) * np.maximum(np.abs(values) - thresholds, 0)


def _lasso(information: Information, right: Effects, thresholds: Effects, ridges: Effects, start: Floats) -> Effects:
    """Minimises ½θᵀHθ − rightᵀθ with the penalties. While no level joins or leaves, that is a lasso in the rest."""
    between, rest = information.between, information.rest + np.diag(ridges.rest)
    inverses, units = 1 / (information.levels + ridges.levels + 1e-300), 1 / np.sqrt(rest.diagonal() + 1e-300)

    def profiled(slopes: Floats) -> tuple[Floats, float]:
        """The best effects of the levels beside these slopes, and the objective with them."""
        pulls = _soft(right.levels - between @ slopes, thresholds.levels)
        curved = slopes @ rest @ slopes - np.square(pulls) @ inverses
        return pulls * inverses, float(curved / 2 - right.rest @ slopes + thresholds.rest @ np.abs(slopes))

    slopes, sets = start, ActiveSets(1, len(start))
    levels, objective = profiled(slopes)
    for _ in range(_MOST_STEPS):
        inside = between[levels != 0]
        # With every level in, nothing but the penalty holds the intercept. The small ridge keeps its step finite.
        left = (rest - (inside.T * inverses[levels != 0]) @ inside) * np.outer(units, units) + 1e-9 * np.eye(len(units))
        gradient, scaled = (rest @ slopes + levels @ between - right.rest) * units, (slopes / units)[None]
        covariances = left @ scaled[0] - gradient
        sets.start_from(scaled[0])
        sets.settle(left[None], covariances[None], (thresholds.rest * units)[None], scaled)
        step = scaled[0] * units - slopes
        for _ in range(_MOST_HALVINGS):
            if (tried := profiled(slopes + step))[1] <= objective + 1e-15 * abs(objective):
                break
            step /= 2
        slopes, (levels, objective), gain = slopes + step, tried, objective - tried[1]
        if gain <= 1e-14 * abs(objective):
            break
    return Effects(levels, slopes)


class LevelDescent:
    """Newton's method for the mean of one of the `losses`. Each fit starts where the last one ended.

    Only the rows that are `counted` take part. `spreads` are the columns' SDs, which scale their penalties.
    """

    def __init__(self, matrix: LevelRows, loss: Squares, counted: Mask) -> None:
        self.matrix, self.loss, self.weights = matrix, loss, counted / len(counted)
        self.plain = matrix.information(self.weights)
        shares, squares, means = self.plain.levels, self.plain.rest.diagonal(), self.plain.rest[0]
        variances = np.where(squares - means**2 > 1e-13 * squares, squares - means**2, 0)
        self.spreads = Effects(np.sqrt(shares * (1 - shares)), np.sqrt(variances))
        self.effects, self.sums = Effects(np.zeros(len(shares)), np.zeros(matrix.width)), np.zeros(len(counted))
        self.moved = 0.0

    @cached_property
    def least_squares(self) -> Schur:
        return Schur(self.plain)

    @cached_property
    def _with_response(self) -> Effects:
        return self.matrix.sums(self.weights * self.loss.targets[0])

    def minimise(self, lasso: float = 0.0, ridge: float = 0.0) -> Effects:
        thresholds = Effects(*(lasso * each for each in self.spreads))
        # A constant column has no SD to scale a penalty, and must stay out.
        ridges = Effects(
            ridge * np.square(self.spreads.levels),
            np.where(self.spreads.rest > 0, ridge * np.square(self.spreads.rest), 1e6),
        )
        ridges.rest[0] = 0
        if self.loss.is_quadratic and (lasso or ridge):
            self.effects = self._of_quadratic(self.plain, self._with_response, thresholds, ridges, lasso)
            return self.effects

        def objective(effects: Effects, sums: Floats) -> float:
            penalty = thresholds.dot(Effects(*map(np.abs, effects))) + ridges.dot(Effects(*map(np.square, effects))) / 2
            return float(self.loss.loss(sums[None, None])[0] @ self.weights) + (penalty if lasso or ridge else 0)

        self.sums = self.matrix.times(self.effects)
        height = 0.0
        for _ in range(2 if self.loss.is_quadratic else _MOST_STEPS):
            target, variances = self._newton(thresholds, ridges, lasso, ridge)
            change = self.matrix.times(target) - self.sums
            self.moved, share = float(np.abs(change, where=self.weights > 0, out=np.zeros_like(change)).max()), 1.0
            arrived = (self.weights * variances) @ np.square(change) * len(change) <= _CONVERGED
            while not self.loss.is_quadratic and share * self.moved > SAFE_STEP and share > 1e-9:
                height = objective(self.effects, self.sums) if share == 1 else height
                if objective(self.effects.toward(target, share), self.sums + share * change) <= height:
                    break
                share /= 2
            self.effects, self.sums = self.effects.toward(target, share), self.sums + share * change
            if arrived and not self.loss.is_quadratic:
                break
        return self.effects

    def _newton(self, thresholds: Effects, ridges: Effects, lasso: float, ridge: float) -> tuple[Effects, Floats]:
        """Where the next step leads, and each row's variance."""
        means = self.loss.mean(self.sums)
        variances, residuals = self.loss.variance(means), self.loss.targets[0] - means
        information = self.plain if self.loss.is_quadratic else self.matrix.information(self.weights * variances)
        if lasso or ridge:
            right = self.matrix.sums(self.weights * (residuals + variances * self.sums))
            return self._of_quadratic(information, right, thresholds, ridges, lasso), variances
        schur = self.least_squares if self.loss.is_quadratic else Schur(information)
        step = schur.solve(self.matrix.sums(self.weights * residuals))
        return Effects(self.effects.levels + step.levels, self.effects.rest + step.rest), variances

    def _of_quadratic(
        self, information: Information, right: Effects, thresholds: Effects, ridges: Effects, lasso: float
    ) -> Effects:
        if lasso:
            return _lasso(information, right, thresholds, ridges, self.effects.rest)
        return Schur(information, ridges).solve(right)
