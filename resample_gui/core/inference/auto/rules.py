"""The kinds of automatic interval. A rule belongs to one value, and turns its replicates into an interval."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite, sqrt

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.inference.auto.links import IDENTITY, Link
from resample_gui.core.inference.intervals import Distribution, Interval
from resample_gui.core.theory.closed_form import NO_ENDS, Ends, t_quantile
from resample_gui.core.theory.first_order import Spread


class IntervalRule:
    # Each row's share of the error, if the rule studentizes every resample by those.
    influence: Floats | None = None
    # What the user should know of the interval, with {} for its statistic's name.
    caution: str = ""

    def interval(self, replicates: Distribution, level: float) -> Interval:
        raise NotImplementedError


@dataclass(frozen=True)
class NoInterval(IntervalRule):
    """`reason` gives the fact and the way out."""

    reason: str

    def interval(self, replicates: Distribution, level: float) -> Interval:
        return Interval(lacking=self.reason)


class Plentiful(IntervalRule):
    """With rows enough, BCa keeps its level. Where resamples fail or tie, `otherwise` gives the rule to use."""

    def __init__(self, otherwise: Callable[[], IntervalRule]) -> None:
        self._otherwise, self._fallback = otherwise, list[IntervalRule]()

    def interval(self, replicates: Distribution, level: float) -> Interval:
        if replicates.failed or replicates.constant or not isfinite(replicates.estimate):
            self._fallback = self._fallback or [self._otherwise()]
            return self._fallback[0].interval(replicates, level)
        return replicates.interval("bca", level)


@dataclass(frozen=True)
class ByFormula(IntervalRule):
    """An interval that needs no replicates. `ends` takes the level, and `lacking` says why it may give none."""

    name: str
    description: str
    ends: Callable[[float], Ends]
    lacking: Callable[[float], str]
    caution: str = ""
    freedom: float = np.nan

    def interval(self, replicates: Distribution, level: float) -> Interval:
        low, high = self.ends(level)
        if not isfinite(high - low):
            return Interval(lacking=self.lacking(level))
        # Rounding can cross the ends of an interval that has next to no width.
        low, high = sorted([low, high])
        return Interval(low, high, 0, 0, name=self.name, description=self.description, freedom=self.freedom)


def t_ends(estimate: float, spread: Spread, link: Link, level: float) -> Ends:
    if not spread.se > 0:
        return NO_ENDS
    reach = t_quantile(level, spread.freedom) * spread.se
    return float(link.back(link.forward(estimate) - reach)), float(link.back(link.forward(estimate) + reach))


def _at_least(guard: Interval, resampled: Interval, name: str, description: str) -> Interval:
    """At each end, the one that reaches further, with its Monte Carlo error."""
    if not isfinite(guard.high - guard.low) or not isfinite(resampled.high - resampled.low):
        return guard
    low = resampled if resampled.low < guard.low else guard
    high = resampled if resampled.high > guard.high else guard
    return Interval(
        low.low,
        high.high,
        low.low_error,
        high.high_error,
        min(low.beyond, high.beyond),
        name=f"{name} with {guard.name}",
        description=f"at each end the wider of {description} and {guard.description}",
        freedom=guard.freedom,
    )


@dataclass(frozen=True)
class WithBca(IntervalRule):
    """BCa follows the skew, and `guard` supplies the width that it lacks in small samples."""

    guard: IntervalRule
    caution: str = ""

    def interval(self, replicates: Distribution, level: float) -> Interval:
        bca = replicates.interval("bca", level)
        return _at_least(self.guard.interval(replicates, level), bca, bca.name, bca.description)


@dataclass(frozen=True, eq=False)
class WithStudentized(IntervalRule):
    """The studentized bootstrap follows the skew best, but is erratic in small samples. So it stays within `guard`
    at the near side, and `most` times the reach of Student's t at the far side.
    """

    guard: IntervalRule
    spread: Spread
    link: Link
    most: float
    influence: Floats | None
    upper_only: bool = False

    def interval(self, replicates: Distribution, level: float) -> Interval:
        guard = self.guard.interval(replicates, level)
        pivots = replicates.pivot_quantiles(level)
        limit, centre = self.most * t_quantile(level, self.spread.freedom), self.link.forward(replicates.estimate)

        def end(pivot: float) -> float:
            return float(self.link.back(centre - self.spread.se * np.clip(pivot, -limit, limit)))

        def error(pivot: float, by: float) -> float:
            return abs(end(pivot + by) - end(pivot - by)) / 2

        resampled = Interval(
            guard.low if self.upper_only else end(pivots.high),
            end(pivots.low),
            error(pivots.high, pivots.high_error),
            error(pivots.low, pivots.low_error),
            pivots.beyond,
        )
        description = f"the studentized bootstrap interval{self.link.phrase} (within {self.most:g} t half-widths)"
        return _at_least(guard, resampled, "studentized bootstrap", description)


@dataclass(frozen=True)
class BootstrapT(IntervalRule):
    """Student's t with the bootstrap's standard error, for a value that the jackknife cannot be trusted with."""

    freedom: float
    lacking: str

    def interval(self, replicates: Distribution, level: float) -> Interval:
        # The bootstrap's variance has divisor n where an unbiased one has n − 1.
        inflation = sqrt(1 + 1 / self.freedom)
        low, high = t_ends(replicates.estimate, Spread(inflation * replicates.se, self.freedom), IDENTITY, level)
        if not isfinite(high - low):
            return Interval(lacking=self.lacking)
        error = (high - low) / 2 * replicates.se_error / replicates.se
        description = "a t interval from the bootstrap's standard error"
        return Interval(low, high, error, error, name="t", description=description, freedom=self.freedom)


def without_replicates(rule: IntervalRule) -> IntervalRule:
    """Its part that is a formula. A few rows' resamples say little of the far tails that a family's intervals need."""
    return rule.guard if isinstance(rule, WithBca | WithStudentized) else rule
