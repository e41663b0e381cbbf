"""A curve fitted to some rows, from starting values that are searched for."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.curves.fitting import CurveFits, CurveProblem, Doses
from resample_gui.core.curves.formula import CurveFormula, Plateau
from resample_gui.core.linalg.factors import diagonal, inverse_factors, solve
from resample_gui.core.running.draws import seeded
from resample_gui.core.theory.first_order import FirstOrder

_GUESSES_EACH, _MOST_GUESSES, _FOLLOWED = 150, 3_000, 8
_MOST_DOSES_SEARCHED = 200
_MOST_STEPS_FROM_FIT = 60
NO_HEIGHT = (
    "The formula has no value in some rows, whatever its parameters, as after the log of 0 or a division by 0, or the "
    "values are too large to square. Change the formula, filter those rows out, or use other units."
)


class FittedCurve:
    """`converged` is false if no finite parameters fit best. `theta` is then the best that was found on the way."""

    def __init__(self, formula: CurveFormula, x: Floats, y: Floats) -> None:
        self.formula, self.x, self.y, self.doses = formula, x, y, Doses.of(x)
        weights, means = self.doses.weighted(np.ones((1, len(y)), np.uint8), y)
        # An exact fit has no noise to measure its steps by, so rounding stands in for it.
        least_noise = float(1e-16 * y.var() + 1e-20 * np.square(y).max() + 1e-300)
        problem = CurveProblem(formula, self.doses.x, weights, means, least_noise + 1e-6 * float(y.var()))
        start = problem.solve(_best_start(problem)[None], most_steps=400).theta
        noise = np.nan_to_num(np.mean(np.square(y - formula.heights(start, x))), posinf=0)
        self.problem = replace(problem, noise=least_noise + float(noise))
        fits = self.problem.solve(start, tolerance=1e-6)
        self.theta, self.squares, self.converged = fits.theta[0], float(fits.squares[0]), bool(fits.converged[0])
        heights, slopes = formula.with_slopes(fits.theta, x)
        self.residuals, self.slopes = y - heights[0], slopes[0].T

    @property
    def exact(self) -> bool:
        return bool(np.abs(self.residuals).max() <= 1e-9 * np.abs(self.y).max())

    def heights(self, x: Floats) -> Floats:
        return self.formula.heights(self.theta[None], x)[0]

    def share_reached(self, plateau: Plateau) -> float:
        """How far the curve comes toward a plateau within the data, from a dose of 0 or from their other end."""
        levels = dict(zip(self.formula.parameters, self.theta))
        far, near = self.heights(np.array([self.x.min(), self.x.max()]))[:: 1 if plateau.end == "highest" else -1]
        if plateau.end == "highest" and self.formula.positive:
            far = self.heights(np.zeros(1))[0]
        share = float((near - far) / (levels[plateau.level] - far))
        # A curve that grows away from its plateau, as a negative rate makes it, was never meant to reach it.
        return 1.0 if share < 0 and self.converged else abs(share)

    @cached_property
    def first_order(self) -> FirstOrder:
        """Its estimands are those of theta."""
        return FirstOrder.of(self.slopes, np.eye(len(self.theta)), self.residuals)

    def refitted(self, weights: Floats, means: Floats, tolerance: float = 1e-3) -> CurveFits:
        """To other weights and means of the same doses, starting from this fit."""
        start = np.tile(self.theta, (max(len(weights), len(means)), 1))
        if not self.converged:
            return CurveFits(start, np.full(len(start), np.nan), np.zeros(len(start), bool))
        problem = replace(self.problem, weights=weights, means=means)
        return problem.solve(start, tolerance=tolerance, most_steps=_MOST_STEPS_FROM_FIT)


def _best_start(problem: CurveProblem) -> Floats:
    """Many guesses, each with its linear parameters solved for. The best few are followed downhill."""
    formula, few = problem.formula, _thinned(problem)
    guesses = _guesses(few)
    if formula.linear.any():
        _, gradient, gram = few.normal_equations(guesses)
        gram = gram[:, formula.linear][:, :, formula.linear]
        guesses[:, formula.linear] += solve(inverse_factors(gram, diagonal(gram))[0], gradient[:, formula.linear])
    squares = np.square(few.means - formula.heights(guesses, few.x)) @ few.weights[0]
    # The first guess holds any starting values of the user's.
    chosen = np.append(0, np.argsort(squares)[: _FOLLOWED * int((~formula.linear).sum())])
    fits = few.solve(guesses[chosen], tolerance=1.0, most_steps=60)
    # Of fits that are as good as the best, the first is taken.
    return fits.theta[np.argmax(fits.squares <= fits.squares.min() * (1 + 1e-6) + few.noise)]


def _thinned(problem: CurveProblem) -> CurveProblem:
    """With neighbouring doses merged, if there are many."""
    if len(problem.x) <= _MOST_DOSES_SEARCHED:
        return problem
    order, weights = np.argsort(problem.x), problem.weights[0]
    starts = np.linspace(0, len(order), _MOST_DOSES_SEARCHED, endpoint=False).astype(int)
    total, x, y = np.add.reduceat(
        (weights * [np.ones(len(order)), problem.x, problem.means[0]])[:, order], starts, axis=1
    )
    return replace(problem, x=x / total, weights=total[None], means=(y / total)[None])


def _guesses(problem: CurveProblem) -> Floats:
    """A parameter is usually near a value of x or y, the inverse of one, their ratio, or 1."""
    formula, x, y = problem.formula, problem.x, problem.means[0]
    count = int(min(_GUESSES_EACH * 3.0 ** ((~formula.linear).sum() - 1), _MOST_GUESSES))
    kind, of_x, of_y, size, sign = seeded(0).uniforms(range(5), count * len(formula.parameters)).reshape(5, count, -1)
    some_x, some_y = np.quantile(x, of_x), np.quantile(y, of_y)
    span = (np.ptp(x) or 1.0) * 10 ** -(2 * of_x)
    factor = 10 ** (2 * size - 1) * np.where(sign < 0.3, -1, 1)
    choices = [
        some_x,
        some_y,
        factor,
        *(factor * each for each in (some_x, some_y, span, 1 / span, 1 / some_x, some_y / some_x)),
    ]
    guesses = np.choose((kind * len(choices)).astype(int), choices)
    # The ready-made curves' positive parameters are a dose, and then a slope near 1.
    for position, near in zip(
        np.flatnonzero(formula.logged).tolist(), (some_x * np.sqrt(np.abs(factor)), np.sqrt(np.abs(factor)))
    ):
        guesses[:, position] = near[:, position]
    guesses[:, formula.linear] = 0
    for position, name in enumerate(formula.parameters):
        if name in formula.start:
            guesses[: count // 2, position] = formula.start[name]
    return np.nan_to_num(formula.theta(guesses), nan=0, posinf=1, neginf=0)
