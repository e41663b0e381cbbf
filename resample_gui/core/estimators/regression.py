"""Estimators of regression coefficients. `unscaling` turns those of the basis into the user's units."""

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints, Mask
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.rows import stable_order
from resample_gui.core.design.basis import Basis
from resample_gui.core.design.design import Design
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.factors import diagonal, inverse_factors, solve
from resample_gui.core.linalg.least_squares import can_leave_out, held_out_residuals
from resample_gui.core.linalg.logistic_likelihood import Likelihood
from resample_gui.core.linalg.logistic_one_out import OneOutSeries, has_one_out_series
from resample_gui.core.running.runner import batch_size, ranges
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.theory.first_order import FirstOrder

_MOST_REFITS = 400


class _Regression(Estimator):
    smooth = True

    def __init__(self, basis: Basis, design: Design, unscaling: Floats) -> None:
        self.basis, self.design, self.unscaling, self.rows = basis, design, unscaling, design.rows
        self.x = basis.products.matrix[:, : basis.width]
        self.scale = diagonal(basis.products.total)[: basis.width]

    def _spectrum(self, grams: Floats) -> tuple[Floats, Floats, Mask]:
        """Eigenvectors, the inverses of the eigenvalues (0 where those are 0), and the terms left undetermined."""
        values, vectors = np.linalg.eigh(grams)
        null = values <= 1e-13 * self.scale.max()
        lost = np.square(self.unscaling @ (vectors * null[:, None])).sum(axis=2)
        return vectors, np.where(null, 0, 1 / values), lost > 1e-12 * np.square(self.unscaling).sum(axis=1)


class LinearCoefficients(_Regression):
    failure = (
        "the resample left the coefficient undetermined, as when it misses a rare level or too many distinct values. "
        "Merge rare levels, lower the degree, or use the wild or residual scheme"
    )

    def __init__(self, basis: Basis, design: Design, unscaling: Floats) -> None:
        super().__init__(basis, design, unscaling)
        self.y = basis.products.matrix[:, -1]
        self.offsets = unscaling[:, 0] / (1 if basis.mixing is None else basis.mixing[0, 0]) * basis.offset
        self.inverse_factor = inverse_factors(basis.products.total[None, :-1, :-1], self.scale)[0][0]
        self.beta = self._least_squares(self.y[None])[0]
        self.beta += self._least_squares((self.y - self.x @ self.beta)[None])[0]
        self.residuals = self.y - self.x @ self.beta

    def _least_squares(self, responses: Floats) -> Floats:
        return responses @ self.x @ self.inverse_factor.T @ self.inverse_factor

    def _read(self, beta: Floats) -> Floats:
        return beta @ self.unscaling.T + self.offsets

    @property
    def original(self) -> Floats:
        return self._read(self.beta)

    @property
    def first_order(self) -> FirstOrder:
        return FirstOrder(self.x @ self.inverse_factor.T, self.unscaling @ self.inverse_factor.T, self.residuals)

    def values(self, counts: Counts) -> Floats:
        grams = self.basis.products.weighted(counts)
        values, trusted = self._from_grams(grams)
        if not trusted.all():
            values[~trusted] = self._carefully(grams[~trusted, :-1, :-1], counts[~trusted])
        return values

    def _from_grams(self, grams: Floats) -> tuple[Floats, Mask]:
        factors, trusted = inverse_factors(grams[:, :-1, :-1], self.scale)
        return self._read(solve(factors, grams[:, -1, :-1])), trusted

    def _carefully(self, grams: Floats, counts: Counts) -> Floats:
        """For a resample that is singular or nearly so: refine from the rows, and drop what it leaves undetermined."""
        vectors, inverses, lost = self._spectrum(grams)
        beta = np.zeros(grams.shape[:2])
        for _ in range(3):
            gradient = (counts * (self.y - beta @ self.x.T)) @ self.x
            beta += np.matvec(vectors, inverses * np.vecmat(gradient, vectors))
        return np.where(lost, np.nan, self._read(beta))

    def with_errors(self, errors: Floats) -> Floats:
        """(resamples, names) when the responses are the fitted values plus these errors (resamples, rows)."""
        return self._read(self.beta + self._least_squares(errors))

    def _fits_with_errors(self, errors: Floats) -> tuple[Floats, Floats]:
        """How each coefficient moves with the gradient, and the residuals (resamples, rows)."""
        residuals = errors - self._least_squares(errors) @ self.x.T
        return self.unscaling @ self.inverse_factor.T @ self.inverse_factor, residuals

    def _fits(self, counts: Counts) -> tuple[Floats, Floats]:
        """The same for each resample, but with its coefficients in place of the residuals."""
        grams = self.basis.products.weighted(counts)
        factors = inverse_factors(grams[:, :-1, :-1], self.scale)[0]
        return self.unscaling @ factors.transpose(0, 2, 1) @ factors, solve(factors, grams[:, -1, :-1])

    def influence_with_errors(self, errors: Floats) -> Floats:
        slopes, residuals = self._fits_with_errors(errors)
        return (slopes @ self.x.T) * residuals[:, None]

    def influence(self, counts: Counts) -> Floats:
        slopes, beta = self._fits(counts)
        return (slopes @ self.x.T) * (self.y - beta @ self.x.T)[:, None]

    def standard_errors_with_errors(self, errors: Floats) -> Floats:
        slopes, residuals = self._fits_with_errors(errors)
        return _sandwich(slopes, self.basis.products.weighted(np.square(residuals, out=residuals)))

    def standard_errors(self, counts: Counts) -> Floats:
        """For independent rows. Far faster than adding up their influences."""
        (slopes, beta), products = self._fits(counts), self.basis.products
        meat = np.zeros((len(counts), products.width, products.width))
        for block in row_blocks(self.rows, max(len(counts), products.width)):
            meat += products.of_block(np.square(self.y[block] - beta @ self.x[block].T) * counts[:, block], block)
        return _sandwich(slopes, meat)

    def leaving_out(self, groups: Ints | None, count: int) -> Floats:
        values, trusted = self._without_rows() if groups is None else self._without_groups(groups, count)
        for unit in np.flatnonzero(~trusted):
            checkpoint()
            values[unit] = self.values(((np.arange(count) if groups is None else groups) != unit).view(np.uint8)[None])
        return values

    def _without_rows(self) -> tuple[Floats, Mask]:
        """Without row i, β moves by −(XᵀX)⁻¹xᵢ eᵢ / (1 − hᵢ). Belsley, Kuh and Welsch (1980) call this DFBETA."""
        values, trusted = np.empty((len(self.unscaling), self.rows)), np.empty(self.rows, bool)
        slopes, original = self.unscaling @ self.inverse_factor.T, self.original[:, None]
        for block in row_blocks(self.rows, min(self.basis.width, 32)):
            checkpoint()
            whitened = self.inverse_factor @ self.x[block].T
            leverage = np.einsum("pn,pn->n", whitened, whitened)
            values[:, block] = original - slopes @ whitened * held_out_residuals(self.residuals[block], leverage)
            trusted[block] = can_leave_out(leverage)
        return values.T, trusted

    def _without_groups(self, groups: Ints, count: int) -> tuple[Floats, Mask]:
        order, sizes = stable_order(groups, count), np.bincount(groups, minlength=count)
        edges = np.concatenate([[0], np.cumsum(sizes)])
        parts = []
        for some in ranges(0, count, batch_size(1e-6, 32 * self.basis.width**2)):
            checkpoint()
            starts = edges[some.start : some.stop + 1]
            batch = Batch(self.rows, order[starts[0] : starts[-1]], starts - starts[0])
            parts.append(self._from_grams(self.basis.products.of_training(batch)))
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _sandwich(bread: Floats, meat: Floats) -> Floats:
    """White's standard errors (HC0), from the cross-products weighted by squared residuals."""
    return np.sqrt(np.maximum(np.vecdot(bread @ meat[:, :-1, :-1], bread), 0))


class LogisticCoefficients(_Regression):
    """The coefficients for each class but the first, as log-odds against the first."""

    failure = (
        "the resample separated the classes perfectly or missed a rare level, so the coefficient had no finite value. "
        "Use fewer predictors or a lower degree, merge rare levels, or collect more rows"
    )

    def __init__(self, basis: Basis, design: Design, unscaling: Floats) -> None:
        super().__init__(basis, design, unscaling)
        self.likelihood = Likelihood(self.x, design.y, design.classes)
        self.whole = self.likelihood.from_zero(np.ones((1, self.rows), np.uint8))

    @property
    def log_odds(self) -> list[bool]:
        return [True] * len(self.names)

    def values(self, counts: Counts) -> Floats:
        solution = self.likelihood.from_fit(self.whole, counts)
        values = solution.coefficients @ self.unscaling.T
        if (doubtful := solution.separated | ~solution.sound).any():
            # Rows that the fit pushes toward certainty determine nothing. The rest may settle some coefficients.
            pushed = self.likelihood.moving_rows(solution.last_step[doubtful], counts[doubtful])
            lost = self._spectrum(self.basis.products.weighted(counts[doubtful] * ~pushed))[2]
            values[doubtful] = np.where(lost[:, None], np.nan, values[doubtful])
        return values.reshape(len(counts), -1)

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        if groups is not None or not has_one_out_series(self.likelihood, self.whole):
            return None
        beta, trusted = OneOutSeries(self.likelihood, self.whole).without(np.arange(count))
        # Refitting so many would cost more than the random sets that an acceleration can do with.
        if len(doubtful := np.flatnonzero(~trusted)) > _MOST_REFITS:
            return None
        values = beta @ self.unscaling.T
        for some in ranges(0, len(doubtful), batch_size(1e-9, 16 * count)):
            values[doubtful[some]] = self.values((np.arange(count) != doubtful[some, None]).view(np.uint8))
        return values

    def influence(self, counts: Counts) -> Floats:
        beta = self.likelihood.from_fit(self.whole, counts).coefficients
        information = self.likelihood.derivatives(beta, counts)[1]
        factors = inverse_factors(information, diagonal(information))[0]
        residuals = self.likelihood.targets - self.likelihood.fitted(beta)
        scores = residuals[:, :, None] * self.likelihood.products.transposed
        unscaling = np.kron(np.eye(beta.shape[1]), self.unscaling)
        return unscaling @ factors.transpose(0, 2, 1) @ factors @ scores.reshape(len(counts), -1, self.rows)
