"""The jackknife: a statistic without each unit in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.draws import Draws
from resample_gui.core.runner import Runner, batch_size, ranges
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.units import Units

# Past this many units, an acceleration with no shortcut comes from leaving out random sets of them.
MOST_EXACT = 1_000
SETS = 200


@dataclass(frozen=True, eq=False)
class LeavingOut:
    estimator: Estimator
    units: Units

    @cached_property
    def shortcut(self) -> Floats | None:
        """(units, names)."""
        return self.estimator.leaving_out(self.units.of_row, len(self.units))

    @property
    def seconds_each(self) -> float:
        return 1e-7 + self.estimator.rows * (2e-10 + self.estimator.seconds)

    def parts(self, run: Runner) -> Iterator[Floats]:
        if self.shortcut is not None:
            return iter([self.shortcut])
        each = batch_size(self.seconds_each, self.estimator.rows * (1 + self.estimator.size))
        return run(self._refit, ranges(0, len(self.units), each))

    def _refit(self, left_out: range) -> Floats:
        of_row = self.units.to_rows(np.arange(len(self.units), dtype=np.int32))
        return self.estimator.values((of_row != np.array(left_out, np.int32)[:, None]).view(np.uint8))

    def affordable(self, draws: Draws) -> "LeavingOut":
        """Itself, or the same over random sets of units. Third cumulants add, so the acceleration is the same."""
        if len(self.units) <= MOST_EXACT or self.shortcut is not None:
            return self
        sizes = np.diff(self.units.edges)
        sets = np.minimum(sizes, np.maximum(np.ceil(SETS * sizes / len(self.units)).astype(int), 5))
        edges = np.concatenate([[0], np.cumsum(sets)])
        labels = np.concatenate([first + np.arange(size) % count for first, size, count in zip(edges, sizes, sets)])
        shuffled = draws.shuffles(range(1), labels.astype(np.int32), self.units.edges)[0]
        return LeavingOut(self.estimator, Units(self.units.to_rows(shuffled), edges))

    def _pulls(self, values: Floats) -> Floats:
        """(names, units): each unit's pull on the value. A stratum of one is never resampled, so it has none."""
        sizes = self.units.stratum_sizes
        values = np.where(sizes > 1, values.T, 0)
        pulls = -self.units.centred(
            values - np.repeat(values[:, self.units.edges[:-1]], np.diff(self.units.edges), axis=1)
        )
        # Values that agree but for rounding would otherwise give any acceleration at all.
        return pulls * (np.abs(pulls).max(axis=1, keepdims=True) > 1e-14 * np.abs(values).max(axis=1, keepdims=True))

    def standard_errors(self, values: Floats) -> Floats:
        return np.sqrt(np.square(self._pulls(values)) @ (1 - 1 / self.units.stratum_sizes))

    def biases(self, values: Floats) -> Floats:
        sizes = self.units.stratum_sizes
        return np.where(sizes > 1, (values - self.estimator.original).T, 0) @ (1 - 1 / sizes)

    def accelerations(self, values: Floats) -> Floats:
        """Efron and Tibshirani (1993), equation 15.36. NaN where that is 0/0 or a value failed."""
        pulls = self._pulls(values) * (1 - 1 / self.units.stratum_sizes)
        pulls /= np.abs(pulls).max(axis=1, keepdims=True)
        squares = np.square(pulls)
        return np.vecdot(squares, pulls) / (6 * squares.sum(axis=1) ** 1.5)
