"""The parameters of a curve, fitted to each group of rows, and how they differ between the groups."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Array, Counts, Floats, Ints
from resample_gui.core.curves.fitted import FittedCurve
from resample_gui.core.curves.fitting import CurveFits
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.linalg.blocks import row_blocks
from resample_gui.core.linalg.factors import diagonal, inverse_factors

_FEW_DOSES = 100


class CurveParameters(Estimator):
    """Each of `fits` is of one of `groups`, with its `positions` among the rows. Their parameters come first.

    Then, for each of `pairs` of groups, come the ratios of the positive parameters and the differences of the others.
    """

    smooth = True
    failure = (
        "no finite parameters fitted best, as when a plateau is not reached or no dose lies on the slope. Add doses, "
        "or choose a simpler curve"
    )

    def __init__(
        self,
        fits: Sequence[FittedCurve],
        groups: Sequence[str],
        positions: Sequence[Ints],
        pairs: Sequence[tuple[int, int]],
    ) -> None:
        self.fits, self.positions, self.pairs, self.formula = fits, positions, pairs, fits[0].formula
        self.rows, self.groups = sum(map(len, positions)), groups

    def _read(self, found: Sequence[CurveFits]) -> Floats:
        thetas = [np.where(each.converged[:, None], each.theta, np.nan) for each in found]
        thetas += [thetas[group] - thetas[against] for group, against in self.pairs]
        return np.concatenate([self.formula.natural(theta) for theta in thetas], axis=1)

    @cached_property
    def original(self) -> Floats:
        return self._read([CurveFits(fit.theta[None], np.zeros(1), np.array([fit.converged])) for fit in self.fits])[0]

    def _counted(self, counts: Counts, tolerance: float) -> list[CurveFits]:
        return [
            fit.refitted(*fit.doses.weighted(counts[:, own], fit.y), tolerance)
            for fit, own in zip(self.fits, self.positions)
        ]

    @property
    def _fine_tolerance(self) -> float:
        """The jackknife's changes are a small part of a standard error, so it needs fits that have fully arrived."""
        return 1e-3 / np.sqrt(self.rows)

    def values(self, counts: Counts) -> Floats:
        return self._read(self._counted(counts, self._fine_tolerance))

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        """A row changes only its own dose's weight and mean, which is quick to refit while the doses are few."""
        if groups is not None or max(len(fit.doses.x) for fit in self.fits) > _FEW_DOSES:
            return None
        found = []
        for fit, own in zip(self.fits, self.positions):
            theta, converged = np.tile(fit.theta, (count, 1)), np.full(count, fit.converged)
            sizes, doses = fit.doses.sizes, np.arange(len(fit.doses.x))
            of_row, sums = fit.doses.units.to_rows(doses), fit.doses.units.sums(fit.y)
            for block in row_blocks(len(own), 8 * len(doses)):
                lost = of_row[block, None] == doses
                means = (sums - lost * fit.y[block, None]) / np.maximum(sizes - lost, 1)
                theta[own[block]], _, converged[own[block]] = fit.refitted(sizes - lost, means, self._fine_tolerance)
            found.append(CurveFits(theta, np.zeros(count), converged))
        return self._read(found)

    @cached_property
    def residuals(self) -> Floats:
        """Each is scaled up for its leverage, so that it is as large as the error that it stands for."""
        residuals = np.empty(self.rows)
        for fit, own in zip(self.fits, self.positions):
            leverage = np.square(fit.first_order.basis).sum(axis=1)
            residuals[own] = fit.residuals / np.sqrt(np.maximum(1 - leverage, 1e-6))
        return residuals

    def _responses(self, errors: Floats) -> list[Floats]:
        return [fit.y - fit.residuals + errors[:, own] for fit, own in zip(self.fits, self.positions)]

    def _with_responses(self, responses: Sequence[Floats]) -> list[CurveFits]:
        return [
            fit.refitted(fit.problem.weights, fit.doses.units.sums(y) / fit.doses.sizes)
            for fit, y in zip(self.fits, responses)
        ]

    def with_errors(self, errors: Floats) -> Floats:
        """(resamples, names) when the responses are the fitted values plus these errors (resamples, rows)."""
        return self._read(self._with_responses(self._responses(errors)))

    def influence_with_errors(self, errors: Floats) -> Floats:
        responses = self._responses(errors)
        return self._influence(self._with_responses(responses), responses, np.ones((1, self.rows)))

    def influence(self, counts: Counts) -> Floats:
        return self._influence(self._counted(counts, 1e-3), [fit.y for fit in self.fits], counts)

    def _influence(self, found: Sequence[CurveFits], responses: Sequence[Floats], counts: Array) -> Floats:
        """To first order, each fit is the least squares of its residuals on its slopes."""
        parts = []
        for fit, own, each, y in zip(self.fits, self.positions, found, responses):
            heights, slopes = self.formula.with_slopes(each.theta, fit.x)
            gram = slopes * counts[:, None, own] @ slopes.transpose(0, 2, 1)
            factors = inverse_factors(gram, diagonal(gram))[0]
            parts.append(part := np.zeros((*each.theta.shape, self.rows)))
            part[..., own] = factors.transpose(0, 2, 1) @ factors @ slopes * (y - heights)[:, None]
        parts += [parts[group] - parts[against] for group, against in self.pairs]
        logged = np.tile(self.formula.logged, len(parts))
        return np.concatenate(parts, axis=1) * np.where(logged, self._read(found), 1)[..., None]
