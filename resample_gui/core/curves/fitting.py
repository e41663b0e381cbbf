"""Least squares for many fits of one curve at once, by the method of Levenberg and Marquardt."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints, Mask
from resample_gui.core.curves.formula import CurveFormula
from resample_gui.core.data.units import Units
from resample_gui.core.linalg.factors import diagonal, inverse_factors, solve
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint

_MOST_STEPS = 100
# Past this condition number, some change in the parameters leaves the curve as it is.
_WORST_CONDITION = 1e10
_FIRST_DAMPING, _MOST_DAMPING = 1e-4, 1e8


class CurveFits(NamedTuple):
    """For each fit: theta, its sum of squares about the doses' means, and whether that is a true minimum."""

    theta: Floats
    squares: Floats
    converged: Mask


@dataclass(frozen=True, eq=False)
class Doses:
    """Rows with the same value of the predictor matter only through their number and their mean."""

    x: Floats
    units: Units

    @classmethod
    def of(cls, x: Floats) -> "Doses":
        distinct, of_row = np.unique(x, return_inverse=True)
        return cls(x, Units.of(len(x))) if len(distinct) == len(x) else cls(distinct, Units.of(len(x), of_row))

    @cached_property
    def sizes(self) -> Floats:
        return self.units.sums(np.ones(len(self.units.to_rows(self.x))))

    def weighted(self, counts: Array, y: Floats) -> tuple[Floats, Floats]:
        """Each dose's weight and mean (resamples, doses), under these counts of the rows."""
        weights = self.units.sums(counts.astype(float))
        return weights, self.units.sums(counts * y) / np.maximum(weights, 1)


@dataclass(frozen=True, eq=False)
class CurveProblem:
    """`weights` and `means` are (fits, doses), or (1, doses) if all share them. `noise` is about the rows' variance."""

    formula: CurveFormula
    x: Floats
    weights: Floats
    means: Floats
    noise: float

    def normal_equations(self, theta: Floats, fits: Ints | slice = slice(None)) -> tuple[Floats, Floats, Floats]:
        """The sum of squares, JᵀW(means − heights) and JᵀWJ, for these of the fits."""
        weights, means = (each if len(each) == 1 else each[fits] for each in (self.weights, self.means))
        heights, slopes = self.formula.with_slopes(theta, self.x)
        count = len(self.formula.parameters)
        squares, gradient, gram = np.empty(len(theta)), np.empty(theta.shape), np.empty((len(theta), count, count))
        _add_up(slopes, means - heights, np.ascontiguousarray(weights), squares, gradient, gram)
        return np.where(np.isnan(squares), np.inf, squares), gradient, gram

    def solve(
        self, start: Floats, free: Mask | None = None, tolerance: float = 1e-3, most_steps: int = _MOST_STEPS
    ) -> CurveFits:
        """Only the `free` parameters (fits, parameters) move. A fit ends on a step of `tolerance` standard errors."""
        theta, converged, active = start.copy(), np.zeros(len(start), bool), np.arange(len(start))
        squares, gradient, gram = self.normal_equations(theta)
        damping, identity = np.zeros(len(theta)), np.eye(theta.shape[1])
        for _ in range(most_steps):
            checkpoint()
            if free is not None:
                gradient = gradient * free[active]
                gram = np.where(free[active, None] & free[active, :, None], gram, identity)
            factors, determined = inverse_factors(gram, diagonal(gram), _WORST_CONDITION)
            step = solve(factors, gradient)
            arrived = (np.vecdot(step, gradient) <= tolerance**2 * self.noise) & np.isfinite(squares[active])
            theta[active[arrived & determined]] += step[arrived & determined]
            converged[active[arrived]] = determined[arrived]
            going = ~arrived & (damping < _MOST_DAMPING) & np.isfinite(squares[active])
            if not going.any():
                break
            active, step, gradient, gram, damping = (each[going] for each in (active, step, gradient, gram, damping))
            if (held := damping > 0).any():
                damped = gram[held] * (1 + damping[held, None, None] * identity)
                step[held] = solve(inverse_factors(damped, diagonal(damped))[0], gradient[held])
            tried, tried_gradient, tried_gram = self.normal_equations(theta[active] + step, active)
            better = tried <= squares[active] * (1 + 1e-14)
            theta[active[better]] += step[better]
            squares[active[better]], gradient[better], gram[better] = (
                tried[better],
                tried_gradient[better],
                tried_gram[better],
            )
            damping = np.where(better, damping / 5 * (damping > 1e-10), np.maximum(8 * damping, _FIRST_DAMPING))
        return CurveFits(theta, squares, converged)


@kernel(reorder_sums=True)
def _add_up(
    slopes: Floats, residuals: Floats, weights: Floats, squares: Floats, gradient: Floats, gram: Floats
) -> None:
    for fit in range(len(slopes)):
        own, errors, weight = slopes[fit], residuals[fit], weights[fit if len(weights) > 1 else 0]
        total = 0.0
        for i in range(len(errors)):
            total += weight[i] * errors[i] * errors[i]
        squares[fit] = total
        for j in range(len(own)):
            first, total = own[j], 0.0
            for i in range(len(errors)):
                total += weight[i] * first[i] * errors[i]
            gradient[fit, j] = total
            for k in range(j + 1):
                second, total = own[k], 0.0
                for i in range(len(errors)):
                    total += weight[i] * first[i] * second[i]
                gram[fit, j, k] = gram[fit, k, j] = total
