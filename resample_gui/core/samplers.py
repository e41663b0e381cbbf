"""Schemes bound to a sample. They differ only in what they draw."""

from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.compiled import kernel
from resample_gui.core.draws import Draws
from resample_gui.core.runner import batch_size, ranges
from resample_gui.core.statistics.estimator import Estimator
from resample_gui.core.statistics.regression import LinearCoefficients
from resample_gui.core.stopping import checkpoint
from resample_gui.core.units import Units

INNER_RESAMPLES = 100


@dataclass(frozen=True, eq=False)
class Sampler:
    """Resamples whole `units` with replacement. The jackknife leaves out the same units."""

    estimator: Estimator
    units: Units
    draws: Draws

    def counts(self, numbers: range, draws: Draws) -> Counts:
        return self.units.to_rows(draws.counts(numbers, self.units.edges))

    def replicates(self, numbers: range) -> Floats:
        """(resamples, names)."""
        return self.estimator.values(self.counts(numbers, self.draws))

    def cost(self, studentized: bool) -> tuple[float, float]:
        """Rough seconds and bytes for one resample."""
        estimator, names = self.estimator, len(self.estimator.names)
        seconds, size = 1e-7 * names + estimator.rows * (5e-10 + estimator.seconds), estimator.rows * estimator.size
        if not studentized:
            return seconds, size
        if self._has_influence:
            return 2 * seconds + 5e-9 * estimator.rows * names, size + 200 * estimator.rows * names
        return 1e-4 + 2 * INNER_RESAMPLES * seconds, size

    @property
    def _has_influence(self) -> bool:
        return self.estimator.smooth

    def standard_errors(self, numbers: range | None) -> Floats:
        """(resamples, names): each resample's own standard error, or the original's for None."""
        if self._has_influence:
            counts = (
                np.ones((1, self.estimator.rows), np.uint8) if numbers is None else self.counts(numbers, self.draws)
            )
            return self._spread(self.estimator.influence(counts), counts[:, None, self.units.first_rows])
        return np.array([self._inner_spread(number) for number in ([None] if numbers is None else numbers)])

    def _spread(self, influence: Floats, weights: Counts | None) -> Floats:
        """The delta method: units are independent, so their squared influences add."""
        squares = np.square(self.units.centred(self.units.sums(influence), weights))
        return np.sqrt((squares if weights is None else squares * weights).sum(axis=2))

    def _inner_spread(self, number: int | None) -> Floats:
        """A bootstrap of the resample. The original, on which the whole interval's width rests, gets a longer one."""
        draws, total = self.draws.of(f"inside {number}"), INNER_RESAMPLES * (20 if number is None else 1)
        values = []
        for some in ranges(0, total, batch_size(*self.cost(False))):
            checkpoint()
            values.append(
                self.estimator.values(self.counts(some, draws) if number is None else self._inside(number, some, draws))
            )
        found = np.ma.masked_invalid(np.concatenate(values))
        return found.std(axis=0, ddof=1).filled(np.nan)

    def _inside(self, number: int, some: range, draws: Draws) -> Counts:
        outer = self.draws.counts(range(number, number + 1), self.units.edges)[0]
        return self.units.to_rows(_gathered(draws.counts(some, self.units.edges), outer))


def _gathered(inner: Counts, outer: Counts) -> Counts:
    """Counts of a resample's places, which are in order of unit, as counts of the units themselves."""
    drawn, counts = np.flatnonzero(outer), np.zeros((len(inner), len(outer)), np.uint8)
    counts[:, drawn] = np.add.reduceat(inner, (np.cumsum(outer, dtype=np.int64) - outer)[drawn], axis=1, dtype=np.uint8)
    return counts


@dataclass(frozen=True, eq=False)
class Blocks(Sampler):
    """Runs of rows that wrap around the end: of one `length`, or of geometric lengths with that mean."""

    length: float
    stationary: bool

    def _runs(self, numbers: range, draws: Draws) -> tuple[Ints, Ints]:
        """Where each run starts and how long it is. The lengths of a resample add up to the rows."""
        rows = self.estimator.rows
        most = int(np.ceil(rows / self.length))
        ends: np.ndarray = np.tile(self.length * np.arange(1, most + 1), (len(numbers), 1))
        if self.stationary and self.length > 1:
            # This many runs fall short less than once in 10¹⁵ resamples, and the last then takes up the rest.
            most = min(rows, most + int(8 * np.sqrt(most)) + 30)
            ends = np.ceil(np.log(draws.of("lengths").uniforms(numbers, most)) / np.log1p(-1 / self.length)).cumsum(
                axis=1
            )
        ends[:, -1] = rows
        return draws.integers(numbers, rows, most), np.diff(np.minimum(ends, rows).astype(np.int64), axis=1, prepend=0)

    def counts(self, numbers: range, draws: Draws) -> Counts:
        counts = np.zeros((len(numbers), self.estimator.rows), np.uint8)
        _cover(*self._runs(numbers, draws), counts)
        return counts

    def _sequence(self, number: int) -> Ints:
        (starts,), (lengths,) = self._runs(range(number, number + 1), self.draws)
        rows = self.estimator.rows
        return (np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(rows)) % rows

    def replicates(self, numbers: range) -> Floats:
        if self.estimator.ordered:
            return np.array([self.estimator.in_sequence(self._sequence(number)) for number in numbers])
        return super().replicates(numbers)

    def cost(self, studentized: bool) -> tuple[float, float]:
        seconds, size = super().cost(studentized)
        runs = self.estimator.rows / self.length + 40
        return seconds + 2e-8 * runs * (INNER_RESAMPLES if studentized else 1), size + 100 * runs

    @property
    def _has_influence(self) -> bool:
        return False

    def _inside(self, number: int, some: range, draws: Draws) -> Counts:
        sequence = self._sequence(number)
        outer = np.bincount(sequence, minlength=len(sequence)).astype(np.uint8)
        return _gathered(self.counts(some, draws).take(np.argsort(sequence), axis=1), outer)


@kernel()
def _cover(starts: Ints, lengths: Ints, counts: Counts) -> None:
    rows = counts.shape[1]
    for resample in range(len(counts)):
        for run in range(starts.shape[1]):
            first, stop = starts[resample, run], starts[resample, run] + lengths[resample, run]
            for covered in (counts[resample, first:stop], counts[resample, : stop - rows if stop > rows else 0]):
                for i in range(len(covered)):
                    covered[i] += 1


@dataclass(frozen=True, eq=False)
class NewErrors(Sampler):
    """The fitted values plus residuals that are drawn with replacement or, if `wild`, given random signs."""

    estimator: LinearCoefficients
    wild: bool

    def _errors(self, numbers: range) -> Floats:
        residuals = self.estimator.residuals
        if self.wild:
            return self.units.to_rows(2 * self.draws.coins(numbers, len(self.units)).view(np.int8) - 1) * residuals
        return residuals.take(self.draws.integers(numbers, len(residuals), len(residuals)))

    def replicates(self, numbers: range) -> Floats:
        return self.estimator.with_errors(self._errors(numbers))

    def cost(self, studentized: bool) -> tuple[float, float]:
        seconds, size = super().cost(studentized)
        return seconds, size + 40 * self.estimator.rows

    def standard_errors(self, numbers: range | None) -> Floats:
        errors = self.estimator.residuals[None] if numbers is None else self._errors(numbers)
        return self._spread(self.estimator.influence_with_errors(errors), None)
