"""The losses that a penalised path can minimise. Sums and means are (splits, equations, rows)."""

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.linalg.scaling import chances, softmax


class Squares:
    """Half the squared error. `targets` is (equations, rows)."""

    is_quadratic = True

    def __init__(self, targets: Floats) -> None:
        self.targets = targets

    def mean(self, sums: Floats) -> Floats:
        return sums

    def variance(self, means: Floats) -> Floats:
        """The loss's second derivative, for one equation."""
        return np.ones_like(means)

    def loss(self, sums: Floats) -> Floats:
        """(splits, rows)."""
        return np.square(sums - self.targets).sum(axis=1) / 2

    def information(self, x: Floats, equations: Ints, last: int, means: Floats, weights: Floats) -> Floats:
        """(last, coefficients): one split's second derivatives in the last coefficients and in all.

        Each coefficient multiplies a row of x in one of the `equations`. x may be overwritten.
        """
        return _weighted_products(x, last, weights * self.variance(means[0]))


class Binomial(Squares):
    """The negative log-likelihood of two classes, with one equation for the log-odds of the second."""

    is_quadratic = False

    def mean(self, sums: Floats) -> Floats:
        return chances(np.negative(sums))

    def variance(self, means: Floats) -> Floats:
        return means * (1 - means)

    def loss(self, sums: Floats) -> Floats:
        return (np.maximum(sums, 0) + np.log1p(np.exp(-np.abs(sums))) - sums * self.targets)[:, 0]


class OfCounts(Squares):
    """Poisson's negative log-likelihood, with one equation for the logarithm of the mean."""

    is_quadratic = False

    def mean(self, sums: Floats) -> Floats:
        return np.exp(sums)

    def variance(self, means: Floats) -> Floats:
        return means

    def loss(self, sums: Floats) -> Floats:
        return (np.exp(sums) - sums * self.targets)[:, 0]


class Multinomial(Squares):
    """With an equation for every class, so that a penalty treats them all alike (Friedman and others, 2010)."""

    is_quadratic = False

    def mean(self, sums: Floats) -> Floats:
        return softmax(sums, 1)

    def loss(self, sums: Floats) -> Floats:
        shifted = sums - sums.max(axis=1, keepdims=True)
        return np.log(np.exp(shifted).sum(axis=1)) - (shifted * self.targets).sum(axis=1)

    def information(self, x: Floats, equations: Ints, last: int, means: Floats, weights: Floats) -> Floats:
        first = len(x) - last
        information = -_weighted_products(x * means[equations], last, weights)
        for equation in np.unique(equations[first:]).tolist():
            own = np.flatnonzero(equations == equation)
            new = own[own >= first]
            information[np.ix_(new - first, own)] += _weighted_products(x[own], len(new), weights * means[equation])
        return information


def _weighted_products(x: Floats, last: int, weights: Floats) -> Floats:
    if last < len(x):
        return (x[-last:] * weights) @ x.T
    # A matrix times its own transpose takes half the work.
    x *= np.sqrt(weights)
    return x @ x.T
