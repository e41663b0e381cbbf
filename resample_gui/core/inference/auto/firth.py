"""Firth's (1993) penalised likelihood for logistic regression, and its profile intervals (Heinze and Schemper, 2002).

The penalty is half the log determinant of the information. It keeps every coefficient finite, even under separation.
"""

from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.linalg.factors import diagonal, inverse_factors, solve
from resample_gui.core.linalg.logistic_likelihood import Likelihood, probabilities
from resample_gui.core.running.runner import batch_size, ranges
from resample_gui.core.running.stopping import checkpoint

_MOST_STEPS = 300
# No step may move any row's log-odds further than this.
_LONGEST_STEP = 3.0
# A step's squared length, in standard errors, at which the search ends.
_CONVERGED = 1e-10
# After this many steps a search is probably circling, so it takes only half of each.
_WHOLE_STEPS = 25


class Firth:
    """Coefficients are flat: those of the second class against the first, then of the third, …"""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood = likelihood
        self.others, self.width = likelihood.shape

    @cached_property
    def coefficients(self) -> Floats:
        beta = np.zeros((1, self.others * self.width))
        for taken in range(_MOST_STEPS):
            _, gradient, factors = self._at(beta)
            step = solve(factors, gradient)
            beta += self._shortened(step, taken)
            if np.vecdot(step, gradient)[0] < _CONVERGED**1.5:
                break
        return beta[0]

    @cached_property
    def _top(self) -> float:
        return float(self._at(self.coefficients[None])[0][0])

    def profile(self, estimands: Floats, cutoffs: Floats) -> Floats:
        """(estimands, 2): where twice the fall in each estimand's profile likelihood reaches its cutoff."""
        # The low end of an estimand is the high end of its negative.
        both, floors = np.concatenate([-estimands, estimands]), np.tile(self._top - cutoffs / 2, 2)
        cells = len(self.likelihood.y) * self.others**2 * self.width
        batches = ranges(0, len(both), batch_size(1e-9, 32 * cells))
        ends = np.concatenate([self._highest(both[some], floors[some]) for some in batches])
        return ends.reshape(2, -1).T * [-1, 1]

    def _highest(self, estimands: Floats, floors: Floats) -> Floats:
        """The largest value of each estimand at which the likelihood is at its floor (Venzon and Moolgavkar, 1988)."""
        beta = np.tile(self.coefficients, (len(estimands), 1))
        active = np.flatnonzero(np.isfinite(estimands).all(axis=1) & np.isfinite(floors))
        ends = np.full(len(estimands), np.nan)
        for taken in range(_MOST_STEPS):
            if not len(active):
                break
            height, gradient, factors = self._at(beta[active])
            uphill, outward = np.matvec(factors, gradient), np.matvec(factors, estimands[active])
            # On a quadratic, this step goes to its top and then outward until it has fallen to the floor.
            fall = np.maximum(2 * (height - floors[active]) + np.vecdot(uphill, uphill), 0)
            whitened = uphill + np.sqrt(fall / np.vecdot(outward, outward))[:, None] * outward
            beta[active] += self._shortened(np.vecmat(whitened, factors), taken)
            arrived = np.vecdot(whitened, whitened) < _CONVERGED
            ends[active[arrived]] = np.vecdot(beta[active[arrived]], estimands[active[arrived]])
            active = active[~arrived]
        return ends

    def _shortened(self, steps: Floats, taken: int) -> Floats:
        moves = np.abs(self.likelihood.log_odds(steps.reshape(-1, self.others, self.width))).max(axis=(1, 2))
        # A row far out may move much further without changing its probability, which is already 0 or 1.
        longest = _LONGEST_STEP * (1 + taken)
        return steps * np.minimum(longest / moves, 1 if taken < _WHOLE_STEPS else 0.5)[:, None]

    def _at(self, flat: Floats) -> tuple[Floats, Floats, Floats]:
        """The penalised log-likelihood, its gradient, and the inverse factors of its approximate curvature."""
        checkpoint()
        likelihood, beta = self.likelihood, flat.reshape(-1, self.others, self.width)
        once = np.ones((len(beta), len(likelihood.y)))
        score, information = likelihood.derivatives(beta, once)
        factors = inverse_factors(information, diagonal(information))[0]
        height = -likelihood.loss(beta, once) - np.log(diagonal(factors)).sum(axis=1)
        # Each row's covariance V of the fitted log-odds. The penalty's slope along class k's log-odds is
        # ½ p_k (V_kk − 2 (V p)_k − Σ p_a V_aa + 2 pᵀ V p), which for two classes is leverage × (½ − p).
        whitened = factors.reshape(len(beta), -1, self.others, self.width) @ likelihood.products.transposed
        covariance = np.einsum("sqan,sqbn->sabn", whitened, whitened)
        p = probabilities(likelihood.log_odds(beta), 1)[:, 1:]
        variances, with_p = np.einsum("saan->san", covariance), np.einsum("sabn,sbn->san", covariance, p)
        own = variances - 2 * with_p
        slopes = p * (own - (p * own).sum(axis=1, keepdims=True)) / 2
        gradient = score + (slopes @ likelihood.products.matrix).reshape(score.shape)
        # The penalty acts like further rows, as many as each row's leverage.
        curvature = likelihood.derivatives(beta, once + (p * (variances - with_p)).sum(axis=1))[1]
        return height, gradient, inverse_factors(curvature, diagonal(curvature))[0]
