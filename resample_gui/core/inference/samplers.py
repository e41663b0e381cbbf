"""Schemes bound to a sample. They differ only in what they draw."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Counts, Floats, Ints
from resample_gui.core.data.units import Units
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.contrast import Contrast
from resample_gui.core.estimators.curve import CurveParameters
from resample_gui.core.estimators.expanding import positions
from resample_gui.core.estimators.moments import Moment
from resample_gui.core.estimators.parts import Part, separately, statistics_in
from resample_gui.core.estimators.regression import LinearCoefficients
from resample_gui.core.estimators.workload import recomputing_cost, task_size
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.runner import ranges
from resample_gui.core.running.stopping import checkpoint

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

    @cached_property
    def parts(self) -> list[Part]:
        return separately(self.estimator, self.units)

    @property
    def has_influence(self) -> bool:
        return self.estimator.smooth

    def standard_errors(self, numbers: range | None) -> Floats:
        """(resamples, names): each resample's own standard error, or the original's for None."""
        if not self.has_influence:
            return np.array([self._inner_spread(number) for number in ([None] if numbers is None else numbers)])
        return self._by_influence(
            np.ones((1, self.estimator.rows), np.uint8) if numbers is None else self.counts(numbers, self.draws)
        )

    def studentized(self, numbers: range) -> Floats:
        """(2, resamples, names): the replicates, and their standard errors."""
        if not self.has_influence:
            return np.array([self.replicates(numbers), self.standard_errors(numbers)])
        counts = self.counts(numbers, self.draws)
        return np.array([self.estimator.values(counts), self._by_influence(counts)])

    def _by_influence(self, counts: Counts) -> Floats:
        return np.concatenate([_delta_method(part, counts[:, part.rows]) for part in self.parts], axis=1)

    def _inner_spread(self, number: int | None) -> Floats:
        """A bootstrap of the resample. The original, on which the whole interval's width rests, gets a longer one."""
        draws, total = self.draws.of(f"inside {number}"), INNER_RESAMPLES * (20 if number is None else 1)
        places, values = None if number is None else self._places(number), []
        for some in ranges(0, total, task_size(self.estimator, recomputing_cost(self.estimator))):
            checkpoint()
            counts = self.counts(some, draws) if places is None else self._inside(places, some, draws)
            values.append(self.estimator.values(counts))
        found = np.concatenate(values)
        sound = np.isfinite(found)
        moved = np.where(sound, found - np.where(sound, found, 0).sum(axis=0) / sound.sum(axis=0), 0)
        return np.sqrt(np.square(moved).sum(axis=0) / (sound.sum(axis=0) - 1))

    def _places(self, number: int) -> Ints:
        """The unit in each place of one resample."""
        return positions(self.draws.counts(range(number, number + 1), self.units.edges))

    def _inside(self, places: Ints, some: range, draws: Draws) -> Counts:
        return self.units.to_rows(_gathered(draws.counts(some, self.units.edges), places))


def with_sandwich(part: Part) -> LinearCoefficients | None:
    """The estimator, if its own standard errors apply: they need rows drawn singly, from one stratum."""
    single = part.units.of_row is None and len(part.units.edges) == 2
    return part.estimator if single and isinstance(part.estimator, LinearCoefficients) else None


def _delta_method(part: Part, counts: Counts) -> Floats:
    if linear := with_sandwich(part):
        return linear.standard_errors(counts)
    if (errors := _of_moments(part, counts)) is not None:
        return errors
    weights = counts if part.units.of_row is None else counts.take(part.units.first_rows, axis=1)
    return _spread(part.units, part.estimator.influence(counts), weights[:, None].astype(float))


def _of_moments(part: Part, counts: Counts) -> Floats | None:
    """From sums alone, for a moment or a difference of two whose rows are each drawn singly from one stratum."""
    estimator, strata = part.estimator, len(part.units.edges) - 1
    if part.units.of_row is not None:
        return None
    if isinstance(estimator, Moment) and not estimator.is_pooled and strata == 1:
        return np.sqrt(estimator.variances(counts))
    if isinstance(estimator, Contrast) and estimator.comparison == "difference" and strata == 2:
        sides = [
            _of_moments(own, counts[:, own.rows]) for side in estimator.parts for own in separately(side, part.units)
        ]
        return None if sides[0] is None or sides[1] is None else np.hypot(sides[0], sides[1])
    return None


def _spread(units: Units, influence: Floats, weights: Floats | None) -> Floats:
    """Units are independent, so their squared influences add."""
    checkpoint()
    influences = units.centred(units.sums(influence), weights)
    return np.sqrt(np.vecdot(influences, influences if weights is None else influences * weights))


def _gathered(inner: Counts, places: Ints) -> Counts:
    """Counts of a resample's places, as counts of the units that are in them."""
    counts = np.zeros_like(inner)
    _gather(inner, places, counts)
    return counts


@kernel()
def _gather(inner: Counts, places: Ints, counts: Counts) -> None:
    for resample in range(len(inner)):
        for place in range(len(places)):
            counts[resample, np.uint64(places[place])] += inner[resample, place]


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
            lengths = np.log(draws.of("lengths").uniforms(numbers, most)) / np.log1p(-1 / self.length)
            ends = np.ceil(lengths).cumsum(axis=1)
        ends[:, -1] = rows
        return draws.integers(numbers, rows, most), np.diff(np.minimum(ends, rows).astype(np.int64), axis=1, prepend=0)

    def counts(self, numbers: range, draws: Draws) -> Counts:
        if self.length == 1:
            # The same draws as the starts of the runs, counted faster.
            return draws.counts(numbers, np.array([0, self.estimator.rows]))
        counts = np.zeros((len(numbers), self.estimator.rows), np.uint8)
        _cover(*self._runs(numbers, draws), counts)
        return counts

    def _places(self, number: int) -> Ints:
        (starts,), (lengths,) = self._runs(range(number, number + 1), self.draws)
        rows = self.estimator.rows
        return (np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(rows)) % rows

    def replicates(self, numbers: range) -> Floats:
        if self.estimator.ordered:
            return np.array([self.estimator.in_sequence(self._places(number)) for number in numbers])
        return super().replicates(numbers)

    @property
    def has_influence(self) -> bool:
        return False

    def _inside(self, places: Ints, some: range, draws: Draws) -> Counts:
        return _gathered(self.counts(some, draws), places)


@kernel()
def _cover(starts: Ints, lengths: Ints, counts: Counts) -> None:
    rows = counts.shape[1]
    for resample in range(len(counts)):
        for run in range(starts.shape[1]):
            first, stop = starts[resample, run], starts[resample, run] + lengths[resample, run]
            for covered in (counts[resample, first:stop], counts[resample, : stop - rows if stop > rows else 0]):
                for i in range(len(covered)):
                    covered[i] += 1


FixedDesign = LinearCoefficients | CurveParameters


@dataclass(frozen=True, eq=False)
class NewErrors(Sampler):
    """The fitted values plus residuals that are drawn with replacement or, if `wild`, given random signs."""

    wild: bool

    @cached_property
    def _fits(self) -> list[tuple[FixedDesign, Ints]]:
        return [(fit, own) for fit, own in statistics_in(self.estimator) if isinstance(fit, FixedDesign)]

    def _errors(self, numbers: range | None) -> Iterator[tuple[FixedDesign, Ints, Floats]]:
        """Each fit with the positions of its rows, and its errors (resamples, rows): its own residuals for None."""
        if numbers is not None and self.wild:
            signs = self.units.to_rows(2 * self.draws.coins(numbers, len(self.units)).view(np.int8) - 1)
        for position, (fit, own) in enumerate(self._fits):
            if numbers is None:
                yield fit, own, fit.residuals[None]
            elif self.wild:
                yield fit, own, (signs if len(own) == self.estimator.rows else signs[:, own]) * fit.residuals
            else:
                draws = self.draws.of(position) if position else self.draws
                yield fit, own, fit.residuals.take(draws.integers(numbers, fit.rows, fit.rows))

    def replicates(self, numbers: range) -> Floats:
        return np.concatenate([fit.with_errors(errors) for fit, _, errors in self._errors(numbers)], axis=1)

    def standard_errors(self, numbers: range | None) -> Floats:
        return np.concatenate([self._own_errors(*each) for each in self._errors(numbers)], axis=1)

    def studentized(self, numbers: range) -> Floats:
        return np.array([self.replicates(numbers), self.standard_errors(numbers)])

    def _own_errors(self, fit: FixedDesign, own: Ints, errors: Floats) -> Floats:
        groups = (
            None
            if self.units.are_rows
            else np.unique(self.units.to_rows(np.arange(len(self.units)))[own], return_inverse=True)[1]
        )
        if isinstance(fit, LinearCoefficients) and groups is None:
            return fit.standard_errors_with_errors(errors)
        return _spread(Units.of(fit.rows, groups), fit.influence_with_errors(errors), None)
