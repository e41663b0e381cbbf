"""Logistic regression of two classes without each row in turn, in time that grows only with the rows.

Leaving out one of many rows moves the coefficients very little. The other rows' gradient is then its Taylor series
about the fit to all rows, to second order, and the remainder has a bound. A row whose bound is too large is not
trusted.
"""

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.linalg.blocks import row_blocks, summed
from resample_gui.core.linalg.factors import diagonal, inverse_factors
from resample_gui.core.linalg.logistic_likelihood import Likelihood, Solution
from resample_gui.core.running.runner import across_cores

# The most that a coefficient may be off, in its standard errors. A refit by Newton's method stops no nearer.
_TOLERANCE = 1e-7
_STEPS, _WIDEST = 6, 40


def has_one_out_series(likelihood: Likelihood, whole: Solution) -> bool:
    (others, width), rows = likelihood.shape, len(likelihood.y)
    return others == 1 and width <= _WIDEST and rows >= 200 * width and bool(whole.sound[0] and not whole.separated[0])


class OneOutSeries:
    """Its columns are whitened, so that the information is the identity and lengths are standard errors."""

    def __init__(self, likelihood: Likelihood, whole: Solution) -> None:
        self.likelihood, self.beta = likelihood, whole.coefficients[0, 0]
        information = likelihood.derivatives(whole.coefficients, np.ones((1, len(likelihood.y)), np.uint8))[1]
        self.factor = inverse_factors(information, diagonal(information))[0][0]
        self.x = likelihood.products.matrix @ self.factor.T
        self.log_odds, p = likelihood.log_odds(whole.coefficients)[0, 0], likelihood.fitted(whole.coefficients)[0, 0]
        self.gradient, bends = (likelihood.targets[0] - p) @ self.x, p * (1 - p) * (1 - 2 * p)
        blocks = row_blocks(len(p), len(self.beta) ** 2)
        self.third = summed(lambda at: (_pairs(self.x[at]) * bends[at, None]).T @ self.x[at], blocks, self.x.size)
        lengths = np.vecdot(self.x, self.x)
        self.longest, self.fourth = float(lengths.max()), (self.x.T * (p * (1 - p) * lengths)) @ self.x

    def without(self, rows: Ints) -> tuple[Floats, Mask]:
        """The coefficients (rows, width), and which can be trusted."""
        parts = across_cores(
            lambda at: self._without(rows[at]),
            row_blocks(len(rows), len(self.beta) ** 2 // 4),
            len(rows) * len(self.third),
        )
        return np.concatenate([beta for beta, _ in parts]), np.concatenate([trusted for _, trusted in parts])

    def _without(self, rows: Ints) -> tuple[Floats, Mask]:
        x, y, log_odds = self.x[rows], self.likelihood.targets[0, rows], self.log_odds[rows]
        lengths, moves = np.vecdot(x, x), np.zeros_like(x)
        for _ in range(_STEPS):
            p = 1 / (1 + np.exp(-log_odds - np.vecdot(x, moves)))
            gradient = self.gradient - moves - _pairs(moves) @ self.third / 2 - x * (y - p)[:, None]
            # The information lacks this row's part, which Sherman and Morrison's formula allows for.
            variances = p * (1 - p)
            step = gradient + x * (variances * np.vecdot(x, gradient) / (1 - variances * lengths))[:, None]
            moves += step
            if (settled := np.vecdot(step, step) < _TOLERANCE**2).all():
                break
        size = np.sqrt(np.vecdot(moves, moves))
        # The third derivative of a probability is at most its first, which no move changes by more than e^move.
        remainder = np.vecdot(moves @ self.fourth, moves) * size * np.exp(np.sqrt(self.longest) * size) / 6
        remainder /= np.abs(1 - variances * lengths)
        return self.beta + moves @ self.factor, settled & (remainder < _TOLERANCE)


def _pairs(x: Floats) -> Floats:
    return (x[:, :, None] * x[:, None]).reshape(len(x), -1)
