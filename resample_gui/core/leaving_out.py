"""The jackknife: a statistic without each unit in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.draws import Draws
from resample_gui.core.intervals import ROUNDING
from resample_gui.core.runner import Runner, ranges
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.stopping import checkpoint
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
        checkpoint()
        return self.estimator.leaving_out(self.units.of_row, len(self.units))

    @property
    def seconds_each(self) -> float:
        return 1e-7 + self.estimator.rows * (2e-10 + self.estimator.seconds)

    @property
    def seconds(self) -> float:
        """The rough cost that is still to come."""
        return self.seconds_each * len(self.units) * (self.shortcut is None)

    def parts(self, run: Runner) -> Iterator[Floats]:
        if self.shortcut is not None:
            return iter([self.shortcut])
        each = self.estimator.batch(self.seconds_each, self.estimator.rows * (1 + self.estimator.size))
        return run(self._refit, ranges(0, len(self.units), each))

    def values(self, run: Runner) -> Floats:
        """(units, names)."""
        pieces = list(self.parts(run))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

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

    @cached_property
    def _weights(self) -> Floats:
        """(n − 1) / n for each unit's stratum. A stratum of one is never resampled, so it counts for nothing."""
        return 1 - 1 / self.units.stratum_sizes

    def _changes(self, values: Floats) -> Iterator[tuple[Floats, float]]:
        """For each statistic, how it changes without each unit, and how much of that may be rounding."""
        for column, original in zip(values.T, self.estimator.original):
            checkpoint()
            changes = column - original
            changes[self.units.edges[:-1][np.diff(self.units.edges) == 1]] = 0
            yield changes, ROUNDING * abs(original)

    def _pulls(self, values: Floats) -> Iterator[tuple[Floats, float]]:
        """For each statistic, every unit's pull on it as a share of the largest, and that largest."""
        for changes, rounding in self._changes(values):
            pulls = self.units.centred(changes)
            largest = float(np.maximum(pulls.max(), -pulls.min()))
            # Values that agree but for rounding would otherwise give any acceleration at all.
            negligible = largest <= rounding + 1e-10 * max(changes.max(), -changes.min())
            yield (np.zeros_like(pulls), 0.0) if negligible else (np.divide(pulls, -largest, out=pulls), largest)

    def standard_errors(self, values: Floats) -> Floats:
        return np.array([largest * np.sqrt(np.square(pulls) @ self._weights) for pulls, largest in self._pulls(values)])

    def biases(self, values: Floats) -> Floats:
        """The formula multiplies rounding by the number of units, so a bias below that is given as 0."""
        found = [(changes @ self._weights, rounding * len(changes) / 4) for changes, rounding in self._changes(values)]
        return np.array([0 if abs(bias) <= rounding else bias for bias, rounding in found], float)

    def accelerations(self, run: Runner) -> Floats:
        """Efron and Tibshirani (1993), equation 15.36. NaN where that is 0/0 or a value failed."""
        found = []
        for pulls, _ in self._pulls(self.values(run)):
            pulls *= self._weights
            squares = np.square(pulls)
            found.append(squares @ pulls / (6 * squares.sum() ** 1.5))
        return np.array(found)
