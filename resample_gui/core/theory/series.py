"""Standard errors for rows in time order, from the slowest cosines in each row's share of the estimate.

Lazarus, Lewis, Stock and Watson (2018) average 0.4 n^⅔ of them. That is too small under strong memory or beside a
trend, so it is rescaled to be unbiased under an AR(1) of the residuals, which also gives its degrees of freedom.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.theory.first_order import NO_SPREAD, FirstOrder, Spread

FEWEST_ROWS = 6
# More cosines than this would narrow an interval by 2% at most. A long series has fewer, to bound the memory.
_MOST_COSINES, _FEWEST_OF_LONG, _MOST_CELLS = 50, 16, 4_000_000


def cosine_count(rows: int) -> int:
    return int(min(max(round(0.4 * rows ** (2 / 3)), 2), _MOST_COSINES, max(_MOST_CELLS // rows, _FEWEST_OF_LONG)))


def lag_correlation(centred: Floats) -> float:
    """Of each value with the next."""
    return float(np.nan_to_num(centred[1:] @ centred[:-1] / (centred @ centred)))


@dataclass(frozen=True, eq=False)
class Series:
    """`least_memory` is what the errors are known to have from elsewhere."""

    model: FirstOrder
    least_memory: float = -1.0

    @classmethod
    def of(cls, x: Floats) -> "Series":
        """One column, about its mean."""
        return cls(replace(FirstOrder.of_means(len(x)), residuals=x - x.mean()))

    @property
    def rows(self) -> int:
        return len(self.model.basis)

    @cached_property
    def memory(self) -> float:
        """The AR(1) coefficient of the errors.

        The residuals' own is too low by (k(1 + ρ) + 2ρ)/n, where k counts the slow columns of the basis: 1 for a
        mean and 2 with a trend (Marriott and Pope, 1954).
        """
        found, basis = lag_correlation(self.model.residuals), self.model.basis
        slow = np.einsum("np,np->", basis[1:], basis[:-1])
        limit = 1 - 1 / self.rows
        return float(
            np.clip(found + (slow * (1 + found) + 2 * found) / self.rows, max(self.least_memory, -limit), limit)
        )

    @cached_property
    def _cosines(self) -> Floats:
        """(count, rows), scaled so that the squares of their sums with a white series add up to its variance."""
        count = cosine_count(self.rows)
        angles = np.arange(1, count + 1)[:, None] * (np.pi * (np.arange(self.rows) + 0.5) / self.rows)
        return np.sqrt(2 / count) * np.cos(angles, out=angles)

    def forms(self, estimand: Floats) -> Floats:
        """(1 + cosines, rows): the weights on the errors of the estimate, then of each cosine's term."""
        checkpoint()
        basis = self.model.basis
        weights = basis @ estimand
        terms = self._cosines * weights
        terms -= terms @ basis @ basis.T
        return np.vstack([weights, terms])

    def on_innovations(self, forms: Floats) -> Floats:
        """The same weights on the AR(1)'s independent innovations, in place of its errors."""
        weights = forms.copy()
        _carry_back(weights, self.memory)
        weights[:, 0] /= np.sqrt(1 - self.memory**2)
        return weights

    def innovations(self, errors: Floats) -> Floats:
        return np.concatenate([errors[:1] * np.sqrt(1 - self.memory**2), errors[1:] - self.memory * errors[:-1]])

    def spread(self, estimand: Floats) -> Spread:
        if self.rows < FEWEST_ROWS:
            return NO_SPREAD
        forms = self.forms(estimand)
        terms, weights = forms[1:] @ self.model.residuals, self.on_innovations(forms)
        covariance = weights[1:] @ weights[1:].T
        trace = np.trace(covariance)
        variance = terms @ terms * (weights[0] @ weights[0]) / trace
        return Spread(float(np.sqrt(variance)), float(trace**2 / np.square(covariance).sum()))


@kernel()
def _carry_back(weights: Floats, memory: float) -> None:
    for form in range(len(weights)):
        for row in range(weights.shape[1] - 2, -1, -1):
            weights[form, row] += memory * weights[form, row + 1]
