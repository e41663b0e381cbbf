"""Estimators of regression coefficients. Each reports given linear `readings` of the coefficients in its basis."""

import numpy as np

from resample_gui.core.algebra import diagonal, row_blocks, solve, whiteners
from resample_gui.core.arrays import Array, Counts, Floats, Ints, Mask
from resample_gui.core.basis import Basis
from resample_gui.core.batch import Batch
from resample_gui.core.design import Design
from resample_gui.core.models.newton import Likelihood
from resample_gui.core.rows import stable_order
from resample_gui.core.runner import batch_size, ranges
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.statistics.grams import WIDEST, weighted_grams
from resample_gui.core.stopping import checkpoint


class _Regression(Estimator):
    smooth = True

    def __init__(self, basis: Basis, design: Design, readings: Floats) -> None:
        self.basis, self.design, self.readings, self.rows = basis, design, readings, design.rows
        self.x = basis.products.matrix[:, : basis.width]
        self.scale = diagonal(basis.products.total)[: basis.width]

    def _spectrum(self, grams: Floats) -> tuple[Floats, Floats, Mask]:
        """Eigenvectors, the inverses of the eigenvalues (0 where those are 0), and the readings left undetermined."""
        values, vectors = np.linalg.eigh(grams)
        null = values <= 1e-13 * self.scale.max()
        lost = np.square(self.readings @ (vectors * null[:, None])).sum(axis=2)
        return vectors, np.where(null, 0, 1 / values), lost > 1e-12 * np.square(self.readings).sum(axis=1)


class LinearCoefficients(_Regression):
    failure = (
        "the resample left the coefficient undetermined, as when it misses a rare level or too many distinct values. "
        "Merge rare levels, lower the degree, or use the wild or residual scheme"
    )

    def __init__(self, basis: Basis, design: Design, readings: Floats) -> None:
        super().__init__(basis, design, readings)
        self.y = basis.products.matrix[:, -1]
        self.offsets = readings[:, 0] / (1 if basis.mixing is None else basis.mixing[0, 0]) * basis.offset
        self.seconds, self.size = 8e-10 + 2e-11 * basis.width**2, 1 + 32 * basis.width**2 / self.rows
        self.together = 4 * basis.width if basis.width < WIDEST else 1
        self.whitener = whiteners(basis.products.total[None, :-1, :-1], self.scale)[0][0]
        self.beta = self._least_squares(self.y[None])[0]
        self.beta += self._least_squares((self.y - self.x @ self.beta)[None])[0]
        self.residuals = self.y - self.x @ self.beta

    def _least_squares(self, responses: Floats) -> Floats:
        return responses @ self.x @ self.whitener.T @ self.whitener

    def _read(self, beta: Floats) -> Floats:
        return beta @ self.readings.T + self.offsets

    @property
    def original(self) -> Floats:
        return self._read(self.beta)

    def values(self, counts: Counts) -> Floats:
        grams = weighted_grams(self.basis.products, counts)
        values, trusted = self._from_grams(grams)
        if not trusted.all():
            values[~trusted] = self._carefully(grams[~trusted, :-1, :-1], counts[~trusted])
        return values

    def _from_grams(self, grams: Floats) -> tuple[Floats, Mask]:
        factors, trusted = whiteners(grams[:, :-1, :-1], self.scale)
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
        """How each reading moves with the gradient, and the residuals (resamples, rows)."""
        return self.readings @ self.whitener.T @ self.whitener, errors - self._least_squares(errors) @ self.x.T

    def _fits(self, counts: Counts) -> tuple[Floats, Floats]:
        """The same for each resample, but with its coefficients in place of the residuals."""
        grams = weighted_grams(self.basis.products, counts)
        factors = whiteners(grams[:, :-1, :-1], self.scale)[0]
        return self.readings @ factors.transpose(0, 2, 1) @ factors, solve(factors, grams[:, -1, :-1])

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
        filling = np.zeros((len(counts), products.width, products.width))
        for block in row_blocks(self.rows, max(len(counts), products.width)):
            filling += products.of_block(np.square(self.y[block] - beta @ self.x[block].T) * counts[:, block], block)
        return _sandwich(slopes, filling)

    def leaving_out(self, groups: Ints | None, count: int) -> Floats:
        values, trusted = self._without_rows() if groups is None else self._without_groups(groups, count)
        for unit in np.flatnonzero(~trusted):
            checkpoint()
            values[unit] = self.values(((np.arange(count) if groups is None else groups) != unit).view(np.uint8)[None])
        return values

    def _without_rows(self) -> tuple[Floats, Mask]:
        values, trusted = np.empty((len(self.readings), self.rows)), np.empty(self.rows, bool)
        slopes, original = self.readings @ self.whitener.T, self.original[:, None]
        for block in row_blocks(self.rows, min(self.basis.width, 32)):
            checkpoint()
            whitened = self.whitener @ self.x[block].T
            room = 1 - np.einsum("pn,pn->n", whitened, whitened)
            values[:, block] = original - slopes @ whitened * (self.residuals[block] / room)
            trusted[block] = room > 1e-6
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


def _sandwich(slopes: Floats, filling: Floats) -> Floats:
    """White's standard errors (HC0), from the cross-products weighted by squared residuals."""
    return np.sqrt(np.maximum(np.vecdot(slopes @ filling[:, :-1, :-1], slopes), 0))


class LogisticCoefficients(_Regression):
    """The readings for each class but the first, as log-odds against the first."""

    failure = (
        "the resample separated the classes perfectly or missed a rare level, so the coefficient had no finite value. "
        "Use fewer predictors or a lower degree, merge rare levels, or collect more rows"
    )

    def __init__(self, basis: Basis, design: Design, readings: Floats) -> None:
        super().__init__(basis, design, readings)
        self.likelihood = Likelihood(self.x, design.y, design.classes)
        self.whole = self.likelihood.from_zero(np.ones((1, self.rows), np.uint8))
        size = self.whole.coefficients.size
        self.seconds = 1.2e-8 * (design.classes - 1) ** 2 + 8e-11 * size**2
        self.size, self.together = 3 + 40 * size**2 / self.rows, min(4 * basis.width, 32)

    @property
    def log_odds(self) -> list[bool]:
        return [True] * len(self.names)

    def values(self, counts: Counts) -> Floats:
        solution = self.likelihood.from_fit(self.whole, counts)
        values = solution.coefficients @ self.readings.T
        if (doubtful := solution.separated | ~solution.sound).any():
            # Rows that the fit pushes toward certainty determine nothing. The others may still settle some readings.
            pushed = self.likelihood.moving_rows(solution.last_step[doubtful], counts[doubtful])
            lost = self._spectrum(self.basis.products.weighted(counts[doubtful] * ~pushed))[2]
            values[doubtful] = np.where(lost[:, None], np.nan, values[doubtful])
        return values.reshape(len(counts), -1)

    def influence(self, counts: Counts) -> Floats:
        beta = self.likelihood.from_fit(self.whole, counts).coefficients
        information = self.likelihood.derivatives(beta, counts)[1]
        factors = whiteners(information, diagonal(information))[0]
        scores: Array = (self.likelihood.targets - self.likelihood.fitted(beta))[:, :, None] * self.likelihood.columns
        readings = np.kron(np.eye(beta.shape[1]), self.readings)
        return readings @ factors.transpose(0, 2, 1) @ factors @ scores.reshape(len(counts), -1, self.rows)
