"""Maximum likelihood for Poisson regression, by the same Newton steps as for logistic regression."""

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.linalg.logistic_likelihood import Likelihood
from resample_gui.core.running.stopping import checkpoint


class PoissonLikelihood(Likelihood):
    """The columns give the logarithm of the mean, less that of the mean of all rows, which is its `origin`."""

    def __init__(self, matrix: Floats, y: Floats) -> None:
        super().__init__(matrix, np.zeros(len(y), int), 2)
        # In units of their mean, counts of any size converge alike.
        self.origin = float(np.log(y.mean() or 1))
        self.targets = y[None] / (y.mean() or 1)

    def fitted(self, beta: Floats, block: slice = slice(None)) -> Floats:
        return np.exp(self.log_odds(beta, block))

    def covariance(self, first: Floats, second: Floats, same: bool) -> Floats:
        return first

    def loss_at_zero(self, counts: Array) -> Floats:
        return self.loss(np.zeros((1, *self.shape)), counts)

    def loss(self, beta: Floats, counts: Array) -> Floats:
        loss = np.zeros(len(counts))
        for block in self.blocks(len(counts)):
            checkpoint()
            deviances = poisson_deviances(self.targets[0, block], self.fitted(beta, block)[:, 0])
            loss += np.where(counts[:, block], deviances * counts[:, block], 0).sum(axis=1) / 2
        return loss


def poisson_deviances(y: Floats, means: Floats) -> Floats:
    """2(y ln(y/μ) − y + μ) for each row, where 0 ln 0 is 0."""
    return 2 * np.maximum(np.where(y > 0, y * np.log(y / means), 0) - y + means, 0)
