"""The studentized bootstrap's pivot for each resample, from each row's influence on the statistic."""

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints, Mask
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.running.compiled import kernel

# A resample with no spread has an infinite pivot. This makes it a large one, which can be interpolated.
_NO_VARIANCE = 1e-13


class Pivots(Estimator):
    """The resample's sum of influences over its own standard error. For means that is exactly its t statistic.

    `first` marks one side of a comparison, and each side's variance is then measured about its own mean.
    """

    def __init__(self, influence: Floats, first: Mask | None, positions: Ints, rows: int) -> None:
        self.rows, self.start = rows, int(positions[0])
        first = np.ones(len(influence), bool) if first is None else first
        scaled, sizes = influence / np.abs(influence).max(), np.where(first, first.sum(), (~first).sum())
        # A side's variance is Σu² × n/(n − 1) − (Σu)²/(n − 1).
        self.features = np.zeros((3, positions[-1] + 1 - self.start))
        self.features[:, positions - self.start] = scaled * first, scaled * ~first, scaled**2 * sizes / (sizes - 1)
        self.freedoms = np.maximum([first.sum() - 1.0, (~first).sum() - 1.0], 1)

    def values(self, counts: Counts) -> Floats:
        pivots = np.empty((len(counts), 1))
        _pivots(np.ascontiguousarray(counts), self.start, self.features, self.freedoms, pivots)
        return pivots


@kernel(reorder_sums=True)
def _pivots(counts: Counts, start: int, features: Floats, freedoms: Floats, pivots: Floats) -> None:
    of_first, of_second, squared = features[0], features[1], features[2]
    for resample in range(len(counts)):
        drawn = counts[resample, start : start + len(squared)]
        first = second = squares = 0.0
        for i in range(len(squared)):
            first += drawn[i] * of_first[i]
            second += drawn[i] * of_second[i]
            squares += drawn[i] * squared[i]
        variance = squares - first * first / freedoms[0] - second * second / freedoms[1]
        pivots[resample, 0] = (first + second) / np.sqrt(variance if variance > _NO_VARIANCE else _NO_VARIANCE)
