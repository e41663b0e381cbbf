"""Maximum likelihood for logistic regression, two classes or more, for many resamples at once."""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints, Mask
from resample_gui.core.linalg.factors import diagonal, inverse_factors, solve
from resample_gui.core.linalg.scaling import chances, softmax
from resample_gui.core.linalg.sparse_products import SparseProducts, for_many_steps
from resample_gui.core.running.stopping import checkpoint

# Newton's decrement is the squared distance to the maximum in standard errors, and a step squares it again.
_CONVERGED = 1e-9
# With this many coefficients the information costs many gradients. Steps that reuse it square nothing, so go further.
_DEAR_INFORMATION, _CHORDS_CONVERGED = 30, 1e-15
# With this many, a resample starts with the information of all rows and makes none of its own.
_SHARED_INFORMATION = 150
_MANY_CLASSES = 8
_MOST_STEPS = 100
_MOST_WARM_STEPS = 10
# At a true maximum the last step moves no log-odds. Under separation every step moves some by about 1.
STILL_MOVING = 0.1


@dataclass(frozen=True)
class Solution:
    """Coefficients (resamples, classes − 1, width) against the first class, and the last step taken to them.

    A fit is `sound` where its rows determine every coefficient.
    """

    coefficients: Floats
    last_step: Floats
    separated: Mask
    sound: Mask
    # For a fit to all rows with very many coefficients: the inverse factor of its information, (1, q, q).
    factor: Floats | None = None


def probabilities(log_odds: Floats, axis: int) -> Floats:
    """Of every class, from the log-odds of all but the first."""
    return softmax(np.concatenate([np.zeros_like(log_odds.take([0], axis)), log_odds], axis), axis)


class Likelihood:
    """Newton's method: β ← β + (XᵀWX)⁻¹ Xᵀ(y − p), with W = p(1 − p). Hastie and others (2009), section 4.4.1."""

    def __init__(self, matrix: Floats, y: Ints, classes: int) -> None:
        self.y, self.shape = y, (classes - 1, matrix.shape[1])
        self.targets = (y == np.arange(1, classes)[:, None]).astype(float)
        self.products = for_many_steps(matrix)

    def blocks(self, resamples: int) -> list[slice]:
        return self.products.blocks(2 * resamples * self.shape[0])

    def of_all_rows(self, smaller: Solution | None = None) -> Solution:
        """The fit to all rows, starting from that of a model on fewer leading columns."""
        start = np.zeros((1, *self.shape))
        if smaller is not None:
            start[..., : smaller.coefficients.shape[2]] = smaller.coefficients
        separated = np.zeros(1, bool) if smaller is None else smaller.separated
        once = np.ones((1, len(self.y)), np.uint8)
        if start.size < _SHARED_INFORMATION:
            return self.from_fit(Solution(start, start, separated, ~separated), once)
        # Undamped steps from so far away overshoot, and each is too dear to waste.
        whole = self.from_zero(once)
        information = self.derivatives(whole.coefficients, once)[1]
        factor, sound = inverse_factors(information, diagonal(information), 1e12)
        return replace(whole, factor=factor if sound[0] else None)

    def from_zero(self, counts: Array) -> Solution:
        """Damped Newton steps. They depend on no choice of basis, so a separated fit ends where a plain one would."""
        beta, step = np.zeros((2, len(counts), *self.shape))
        loss = self.loss_at_zero(counts)
        active, sound = np.arange(len(counts)), np.zeros(len(counts), bool)
        for _ in range(_MOST_STEPS):
            weights = counts[active]
            step[active], decrement, sound[active] = self._step(*self.derivatives(beta[active], weights))
            going = decrement > _CONVERGED
            beta[active[~going]] += step[active[~going]]
            active, stuck = active[going], np.flatnonzero(going)
            trying, size = active, 1.0
            while len(trying) and size > 1e-9:
                lower = self.loss(beta[trying] + size * step[trying], weights[stuck])
                better = lower <= loss[trying] * (1 + 1e-13)
                beta[trying[better]] += size * step[trying[better]]
                loss[trying[better]] = lower[better]
                trying, stuck, size = trying[~better], stuck[~better], size / 2
            if not len(active := np.setdiff1d(active, trying) if len(trying) else active):
                break
        return Solution(beta, step, self._moving(beta, step, counts), sound)

    def loss_at_zero(self, counts: Array) -> Floats:
        return counts.sum(axis=1) * np.log(self.shape[0] + 1)

    def from_fit(self, whole: Solution, counts: Array) -> Solution:
        """Undamped steps from the fit to all rows. A resample that does not settle there starts again from zero."""
        if whole.separated[0]:
            return self.from_zero(counts)
        beta, step = whole.coefficients.repeat(len(counts), axis=0), np.zeros((len(counts), *self.shape))
        settled, before = np.zeros(len(counts), bool), np.full(len(counts), np.inf)
        active = np.arange(len(counts))
        if whole.factor is not None:
            settled = self._chords(beta, self._gradient(beta, counts), whole.factor, counts, counts.mean(axis=1))
        else:
            gradient, hessian = self.derivatives(whole.coefficients, counts)
            if beta[0].size >= _DEAR_INFORMATION:
                factors, sound = inverse_factors(hessian, diagonal(hessian), 1e12)
                settled = self._chords(beta, gradient, factors, counts, np.where(sound, 1, np.nan))
        if beta[0].size >= _DEAR_INFORMATION and len(active := active[~settled]):
            gradient, hessian = self.derivatives(beta[active], counts[active])
        for _ in range(_MOST_WARM_STEPS if len(active) else 0):
            step[active], decrement, sound = self._step(gradient, hessian)
            beta[active] += step[active]
            # Overshooting can saturate every probability, which looks like convergence but leaves no information.
            settled[active] = (decrement <= _CONVERGED) & sound
            going = (decrement > _CONVERGED) & (decrement < before[active])
            before[active] = decrement
            if not len(active := active[going]):
                break
            gradient, hessian = self.derivatives(beta[active], counts if len(active) == len(counts) else counts[active])
        again = ~settled | self._moving(beta, step, counts)
        separated = np.zeros(len(counts), bool)
        if again.any():
            cold = self.from_zero(counts[again])
            beta[again], step[again] = cold.coefficients, cold.last_step
            separated[again], settled[again] = cold.separated, cold.sound
        return Solution(beta, step, separated, settled)

    def _chords(self, beta: Floats, gradient: Floats, factors: Floats, counts: Array, shares: Floats) -> Mask:
        """Move `beta` by steps that all use one information, while they gain fast. Returns which fits arrived.

        A fit's own information is about its share of the one that has these inverse `factors`. It is NaN if there is
        none.
        """
        arrived, going, before = np.zeros(len(beta), bool), np.isfinite(shares), np.full(len(beta), np.inf)
        while going.any():
            step = solve(factors, gradient) / shares[:, None]
            decrement = np.vecdot(step, gradient)
            going &= decrement < before / 2
            beta[going] += step[going].reshape(-1, *self.shape)
            arrived |= going & (decrement <= _CHORDS_CONVERGED)
            going, before = going & ~arrived, decrement
            if going.any():
                gradient[going] = self._gradient(beta[going], counts[going])
        return arrived

    def _gradient(self, beta: Floats, counts: Array) -> Floats:
        gradient = np.zeros((len(beta) * self.shape[0], self.shape[1]))
        for block in self.blocks(len(beta)):
            checkpoint()
            residuals = (self.targets[:, block] - self.fitted(beta, block)) * counts[:, None, block]
            gradient += self.products.sums(residuals.reshape(len(gradient), -1), block)
        return gradient.reshape(len(beta), -1)

    def derivatives(self, beta: Floats, counts: Array) -> tuple[Floats, Floats]:
        """The gradient (resamples, q) and information (resamples, q, q), at one `beta` for all or at one each."""
        others, width = self.shape
        gradient = np.zeros((len(counts), others, width))
        hessian = np.zeros((len(counts), others, width, others, width))
        for block in self.blocks(len(counts)):
            fitted = self.fitted(beta, block)
            weights = counts[:, None, block].astype(float)
            residuals = (self.targets[:, block] - fitted) * weights
            gradient += self.products.sums(residuals.reshape(-1, fitted.shape[2]), block).reshape(gradient.shape)
            weighted = np.multiply(fitted, weights, out=residuals)
            if others >= _MANY_CLASSES and not isinstance(self.products, SparseProducts):
                for own, shares, each in zip(hessian, np.broadcast_to(fitted, weighted.shape), weights):
                    own += self._of_all_classes(shares, each[0], block)
                continue
            for a, b in combinations_with_replacement(range(others), 2):
                part = self.products.of_block(self.covariance(weighted[:, a], fitted[:, b], a == b), block)
                hessian[:, a, :, b] += part
                if a != b:
                    hessian[:, b, :, a] += part
        return gradient.reshape(len(counts), -1), hessian.reshape(len(counts), others * width, -1)

    def _of_all_classes(self, fitted: Floats, weights: Floats, block: slice) -> Floats:
        """One resample's information for every pair of classes, as one product of a matrix with itself."""
        checkpoint()
        (others, width), columns = self.shape, self.products.transposed[:, block] * np.sqrt(weights)
        each = (fitted[:, None] * columns).reshape(others * width, -1)
        information = -(each @ each.T).reshape(others, width, others, width)
        information[range(others), :, range(others)] += (each @ columns.T).reshape(others, width, width)
        return information

    def covariance(self, first: Floats, second: Floats, same: bool) -> Floats:
        """Of a row's targets for two classes, from their means. It is in proportion to the first."""
        return first * (same - second)

    def log_odds(self, beta: Floats, block: slice = slice(None)) -> Floats:
        return self.products.times(beta.reshape(-1, self.shape[1]), block).reshape(*beta.shape[:2], -1)

    def fitted(self, beta: Floats, block: slice = slice(None)) -> Floats:
        """(resamples, classes − 1, rows): the probability of each class but the first."""
        if self.shape[0] > 1:
            odds = self.log_odds(beta, block)
            top = np.maximum(odds.max(axis=1, keepdims=True), 0)
            np.exp(np.subtract(odds, top, out=odds), out=odds)
            return np.multiply(odds, 1 / (odds.sum(axis=1, keepdims=True) + np.exp(-top)), out=odds)
        return chances(self.log_odds(-beta, block))

    def _step(self, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats, Mask]:
        factors, sound = inverse_factors(hessian, diagonal(hessian), 1e12)
        step = solve(factors, gradient)
        return step.reshape(-1, *self.shape), np.vecdot(step, gradient), sound

    def loss(self, beta: Floats, counts: Array) -> Floats:
        loss = np.zeros(len(beta))
        for block in self.blocks(len(beta)):
            checkpoint()
            log_odds = self.log_odds(beta, block)
            top = np.maximum(log_odds.max(axis=1), 0)
            log_total = np.log(np.exp(log_odds - top[:, None]).sum(axis=1) + np.exp(-top))
            loss += np.vecdot(log_total + (top - (log_odds * self.targets[:, block]).sum(axis=1)), counts[:, block])
        return loss

    def _moving(self, beta: Floats, step: Floats, counts: Array) -> Mask:
        moving = ~((np.abs(step) @ self.products.largest).max(axis=1) < STILL_MOVING)
        if moving.any():
            # An outlier's log-odds are so large that even the last step moves them, but by next to none of their size.
            moved, size = (np.abs(self.log_odds(each[moving])).max(axis=1) for each in (step, beta))
            moving[moving] = (~(moved < np.maximum(STILL_MOVING, 1e-3 * size)) & (counts[moving] > 0)).any(axis=1)
        return moving

    def moving_rows(self, step: Floats, counts: Array) -> Mask:
        """The training rows that a separated fit is still pushing toward certainty."""
        return ~(np.abs(self.log_odds(step)).max(axis=1) < STILL_MOVING) & (counts > 0)
