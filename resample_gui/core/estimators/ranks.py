"""Summaries that follow from order: quantiles and the trimmed mean. Each sorts only once."""

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.linalg.totals import totals
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.stopping import checkpoint


class _Sorted(Estimator):
    """A resample's order statistic lies near the data's own, so it is found by a short walk from there."""

    def __init__(self, x: Floats) -> None:
        self.rows, self.order = len(x), np.argsort(x)
        checkpoint()
        self.sorted = x[self.order]
        self.ranks = np.empty(self.rows, np.intp)
        self.ranks[self.order] = np.arange(self.rows)

    def _walk(self, counts: Counts, x: Floats, pivot: int, below: Floats, target: Floats) -> Floats:
        """Each resample's `target`-th smallest `x`, from 0, and the sum of its values from the pivot up to that one."""
        found = np.empty((2, len(counts)))
        _walk(
            np.ascontiguousarray(counts), self.order, x, pivot, below.astype(np.int64), target.astype(np.int64), found
        )
        return found


@kernel()
def _walk(counts: Counts, order: Ints, x: Floats, pivot: int, below: Ints, targets: Ints, found: Floats) -> None:
    for resample in range(len(counts)):
        drawn, target = counts[resample], targets[resample]
        rank, passed, total = pivot, below[resample], 0.0
        while passed > target and rank > 0:
            rank -= 1
            passed -= drawn[order[rank]]
            total -= drawn[order[rank]] * x[rank]
        while rank < len(x) - 1 and passed + drawn[order[rank]] <= target:
            passed += drawn[order[rank]]
            total += drawn[order[rank]] * x[rank]
            rank += 1
        found[0, resample], found[1, resample] = x[rank], total + (target - passed) * x[rank]


def interpolate(low: Floats, high: Floats, share: Floats | float) -> Floats:
    return low + (high - low) * share


class QuantileEstimator(_Sorted):
    """Interpolates as numpy does by default."""

    jumps = True

    def __init__(self, x: Floats, q: float) -> None:
        super().__init__(x)
        self.q, self.pivot = q, int(q * (self.rows - 1))
        self.features = np.array([np.ones(self.rows), self.ranks < self.pivot])

    def values(self, counts: Counts) -> Floats:
        rows, below = totals(counts, self.features).T
        lower, share = np.divmod(self.q * (rows - 1), 1)
        low, high = (
            self._walk(counts, self.sorted, self.pivot, below, rank)[0] for rank in (lower, lower + (share > 0))
        )
        return np.where(rows > 0, interpolate(low, high, share), np.nan)[:, None]

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        if groups is not None or self.rows < 2:
            return None
        lower, share = divmod(self.q * (self.rows - 2), 1)
        low, high = (self.sorted[rank + (rank >= self.ranks)] for rank in (int(lower), int(lower) + (share > 0)))
        return interpolate(low, high, share)[:, None]


class TrimmedMeanEstimator(_Sorted):
    """The mean without the ⌊trim × n⌋ smallest and as many of the largest."""

    smooth = True

    def __init__(self, x: Floats, trim: float) -> None:
        super().__init__(x)
        self.trim, self.centre = trim, self.sorted[self.rows // 2]
        self.centred = self.sorted - self.centre
        self.pivots = (int(trim * self.rows), self.rows - 1 - int(trim * self.rows))
        below = [self.ranks < pivot for pivot in self.pivots]
        self.features = np.array([np.ones(self.rows), *below, (x - self.centre) * (below[1] & ~below[0])])

    def values(self, counts: Counts) -> Floats:
        rows, below_low, below_high, middle = totals(counts, self.features).T
        cut = np.floor(self.trim * rows)
        lower = self._walk(counts, self.centred, self.pivots[0], below_low, cut)[1]
        last, upper = self._walk(counts, self.centred, self.pivots[1], below_high, rows - cut - 1)
        return np.where(rows > 0, self.centre + (middle - lower + upper + last) / (rows - 2 * cut), np.nan)[:, None]

    def influence(self, counts: Counts) -> Floats:
        """The winsorised values, as in the standard error of Tukey and McLaughlin."""
        rows, below_low, below_high, _ = totals(counts, self.features).T
        cut = np.floor(self.trim * rows)
        first = self._walk(counts, self.centred, self.pivots[0], below_low, cut)[0]
        last = self._walk(counts, self.centred, self.pivots[1], below_high, rows - cut - 1)[0]
        influences = np.clip(self.centred[self.ranks], first[:, None], last[:, None])
        influences -= (np.vecdot(influences, counts) / rows)[:, None]
        return (influences / (rows - 2 * cut)[:, None])[:, None]

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        if groups is not None:
            return None
        cut = int(self.trim * (self.rows - 1))
        kept = self.centred[cut : self.rows - cut]
        dropped = kept[np.clip(self.ranks - cut, 0, len(kept) - 1)]
        return (self.centre + (kept.sum() - dropped) / (len(kept) - 1))[:, None]
