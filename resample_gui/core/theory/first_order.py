"""An estimate to first order, as a weighted sum of independent errors, and its small-sample standard error.

That is HC2 for rows and CR2 for groups, with the degrees of freedom of Bell and McCaffrey (2002).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.rows import stratum_edges
from resample_gui.core.linalg.cross_products import CrossProducts, gram
from resample_gui.core.linalg.factors import inverse_factors
from resample_gui.core.running.runner import batch_size, ranges
from resample_gui.core.running.stopping import checkpoint

# A unit whose leverage is this close to 1 is all that determines some coefficient.
_SOLE = 1e-9
# Past this many degrees of freedom, a bound on them changes t by less than 1%.
_AMPLE_FREEDOM = 150
# The share of variance that a group's rows are taken to have in common, for the degrees of freedom alone.
_SHARED = 0.03


@dataclass(frozen=True)
class Spread:
    """A standard error and its degrees of freedom. They are NaN where the data give none."""

    se: float
    freedom: float


NO_SPREAD = Spread(np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class FirstOrder:
    """Least squares on the orthonormal columns of `basis` (rows, width).

    Each estimate errs by its row of `estimands` (names, width), times basisᵀ, times the errors.
    """

    basis: Floats
    estimands: Floats
    residuals: Floats

    @classmethod
    def of(cls, matrix: Floats, estimands: Floats, residuals: Floats) -> "FirstOrder":
        """From estimands of the coefficients of any matrix."""
        products = gram(matrix)
        inverse_factor = inverse_factors(products[None], products.diagonal())[0][0]
        return cls(matrix @ inverse_factor.T, estimands @ inverse_factor.T, residuals)

    @classmethod
    def of_means(cls, rows: int, first: Mask | None = None) -> "FirstOrder":
        """The mean of all rows, or that of the `first` less that of the rest. Its residuals are left at 0."""
        sides = np.ones((1, rows)) if first is None or first.all() or not first.any() else np.array([first, ~first])
        roots = np.sqrt(sides.sum(axis=1))
        return cls(sides.T / roots, (np.array([1, -1])[: len(roots)] / roots)[None], np.zeros(rows))

    def spreads(self, groups: Ints | None) -> list[Spread]:
        """One for each estimand. `groups` numbers the units from 0, and is None if they are the rows."""
        return list(self._of_rows() if groups is None else self._of_groups(groups))

    def _of_rows(self) -> Iterator[Spread]:
        leverage = np.einsum("np,np->n", self.basis, self.basis)
        sole = leverage > 1 - _SOLE
        inflation = np.where(sole, 0, 1 / np.sqrt(1 - leverage))
        for estimand in self.estimands:
            checkpoint()
            weights = self.basis @ estimand
            if not np.square(weights[sole]).sum() <= _SOLE * (estimand @ estimand):
                yield NO_SPREAD
                continue
            weights *= inflation
            own = np.square(weights)
            freedom = _freedom(own, own * leverage, self.basis, weights)
            yield Spread(float(np.linalg.norm(weights * self.residuals)), freedom)

    def _of_groups(self, groups: Ints) -> Iterator[Spread]:
        order, edges = stratum_edges(groups)
        count, width = len(edges) - 1, self.basis.shape[1]
        products = CrossProducts(np.column_stack([self.basis, self.residuals]))
        sums = np.add.reduceat(self.basis.take(order, axis=0), edges[:-1])
        terms, own, together = np.empty((3, count, len(self.estimands)))
        explained, lost = np.empty((count, width, len(self.estimands))), np.zeros(len(self.estimands))
        for some in ranges(0, count, batch_size(1e-6 + 2e-9 * width**3, 64 * width**2)):
            checkpoint()
            starts, at = edges[some.start : some.stop + 1], slice(some.start, some.stop)
            grams = products.of_tested(Batch(len(groups), order[starts[0] : starts[-1]], starts - starts[0]))
            leverages, directions = np.linalg.eigh(grams[:, :-1, :-1])
            sole, along = (leverages > 1 - _SOLE)[..., None], directions.transpose(0, 2, 1) @ self.estimands.T
            lost += np.square(along * sole).sum(axis=(0, 1))
            # A group's term is estimandᵀ (I − its cross-products)^−½ basisᵀ residuals.
            inflated = directions @ np.where(sole, 0, along / np.sqrt(1 - leverages[..., None]))
            terms[at], together[at] = np.vecmat(grams[:, -1, :-1], inflated), np.vecmat(sums[at], inflated)
            explained[at] = grams[:, :-1, :-1] @ inflated
            own[at] = (inflated * explained[at]).sum(axis=1)
        for position, estimand in enumerate(self.estimands):
            if not lost[position] <= _SOLE * (estimand @ estimand):
                yield NO_SPREAD
                continue
            fitted = explained[..., position]
            if count <= _AMPLE_FREEDOM:
                freedom = _freedom_with_group_effects(own[:, position], fitted, together[:, position], sums)
            else:
                freedom = _freedom(own[:, position], np.vecdot(fitted, fitted), fitted, np.ones(count))
            yield Spread(float(np.linalg.norm(terms[:, position])), freedom)


def _freedom(own: Floats, fitted: Floats, rows: Floats, scale: Floats) -> float:
    """With errors of variance 1, the units' terms have covariance C = diag(own) − S Sᵀ, where S = scale × rows.

    `fitted` is the diagonal of S Sᵀ. Their sum of squares has (tr C)² / tr C² degrees of freedom (Satterthwaite).
    """
    trace, bound = (own - fitted).sum(), own @ own
    if trace**2 < _AMPLE_FREEDOM * bound:
        bound += np.square(gram(rows * scale[:, None])).sum() - 2 * own @ fitted
    # Rounding in that difference can take the ratio below its true least of 1.
    return float(np.fmax(trace**2 / bound, 1))


def _freedom_with_group_effects(own: Floats, fitted: Floats, together: Floats, sums: Floats) -> float:
    """The same where a group's rows share an effect, so that large groups dominate (Imbens and Kolesár, 2016).

    `together` is each group's term from an effect of 1 before the fit takes its part, and `sums` its sum of the basis.
    """
    of_effects = np.diag(together) - fitted @ sums.T
    covariance = (1 - _SHARED) * (np.diag(own) - fitted @ fitted.T) + _SHARED * of_effects @ of_effects.T
    return float(np.fmax(np.trace(covariance) ** 2 / np.square(covariance).sum(), 1))
