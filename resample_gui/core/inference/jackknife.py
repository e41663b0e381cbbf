"""The jackknife: a statistic without each unit in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.units import Units
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.workload import recomputing_cost, task_size
from resample_gui.core.inference.intervals import ROUNDING
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.forecast import Cost, Work
from resample_gui.core.running.runner import Runner, ranges
from resample_gui.core.running.stopping import checkpoint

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

    @cached_property
    def _cost(self) -> Cost:
        """For one unit, with the counts that leave it out."""
        seconds, size = recomputing_cost(self.estimator)
        return Cost(seconds + 2e-10 * self.estimator.rows, size + self.estimator.rows)

    @property
    def workload(self) -> Work:
        """What is still to come."""
        count = len(self.units) if self.shortcut is None else 0
        return Work.of(self._cost.seconds, self._refit, count, task_size(self.estimator, self._cost))

    def parts(self, run: Runner) -> Iterator[Floats]:
        if self.shortcut is not None:
            return iter([self.shortcut])
        return run(self._refit, ranges(0, len(self.units), task_size(self.estimator, self._cost)))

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

    def _influences(self, values: Floats) -> Iterator[tuple[Floats, float]]:
        """For each statistic, every unit's influence on it as a share of the largest, and that largest."""
        for changes, rounding in self._changes(values):
            influences = self.units.centred(changes)
            largest = float(np.maximum(influences.max(), -influences.min()))
            # Values that agree but for rounding would otherwise give any acceleration at all.
            negligible = largest <= rounding + 1e-10 * max(changes.max(), -changes.min())
            yield (
                (np.zeros_like(influences), 0.0)
                if negligible
                else (np.divide(influences, -largest, out=influences), largest)
            )

    def standard_errors(self, values: Floats) -> Floats:
        return np.array(
            [
                largest * np.sqrt(np.square(influences) @ self._weights)
                for influences, largest in self._influences(values)
            ]
        )

    def biases(self, values: Floats) -> Floats:
        """The formula multiplies rounding by the number of units, so a bias below that is given as 0."""
        found = [(changes @ self._weights, rounding * len(changes) / 4) for changes, rounding in self._changes(values)]
        return np.array([0 if abs(bias) <= rounding else bias for bias, rounding in found], float)

    def accelerations(self, run: Runner) -> Floats:
        """Efron and Tibshirani (1993), equation 15.36. NaN where that is 0/0 or a value failed."""
        found = []
        for influences, _ in self._influences(self.values(run)):
            influences *= self._weights
            squares = np.square(influences)
            found.append(squares @ influences / (6 * squares.sum() ** 1.5))
        return np.array(found)
