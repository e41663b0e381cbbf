"""One statistic's bootstrap distribution: its standard error, its intervals, and their Monte Carlo errors."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, nan, sqrt
from statistics import NormalDist
from typing import Annotated, Literal

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.spec.markers import Labels

INTERVALS = {
    "percentile": "percentile",
    "basic": "basic",
    "normal": "normal",
    "bca": "BCa",
    "studentized": "studentized",
}
IntervalName = Annotated[
    Literal["auto", "percentile", "basic", "normal", "bca", "studentized"],
    Labels(auto="Automatic", **{name: label[0].upper() + label[1:] for name, label in INTERVALS.items()}),
]
MOST_FAILED = 0.05
# Values that differ by less than this share of their size are the same but for rounding.
ROUNDING = 2e-15
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Interval:
    """Its ends, their Monte Carlo errors, and how many replicates lie beyond the end that has fewest.

    `name` is for the finding and `description` for the methods paragraph. `lacking` says why there is no interval.
    `estimate` stands in where the statistic itself has no finite value, and `freedom` is that of any t in it.
    """

    low: float = nan
    high: float = nan
    low_error: float = nan
    high_error: float = nan
    beyond: float = inf
    name: str = ""
    description: str = ""
    lacking: str = ""
    estimate: float = nan
    freedom: float = nan

    def about(self, estimate: float) -> "Interval":
        return replace(self, estimate=estimate)


def _quantile(ordered: Floats, share: float) -> float:
    lower, part = divmod(min(max(share, 0), 1) * (len(ordered) - 1), 1)
    low, high = ordered[int(lower)], ordered[int(lower) + (part > 0)]
    return float(low if low == high else low + (high - low) * part)


def _quantiles(ordered: Floats, shares: list[float], variances: list[float] | None = None) -> Interval:
    """An end's error is how far it moves when its share moves by one standard error."""
    reaches = [sqrt(variance / len(ordered)) for variance in variances or [share * (1 - share) for share in shares]]
    errors = [
        (_quantile(ordered, share + reach) - _quantile(ordered, share - reach)) / 2
        for share, reach in zip(shares, reaches)
    ]
    low, high = (_quantile(ordered, share) for share in shares)
    return Interval(low, high, errors[0], errors[1], min(shares[0], 1 - shares[1]) * len(ordered))


@dataclass(frozen=True, eq=False)
class Distribution:
    """For the studentized interval, `errors` holds each replicate's standard error and `own_error` the original's.

    For the automatic one, `pivots` may hold each replicate's t statistic.
    """

    estimate: float
    replicates: Floats
    acceleration: float = 0.0
    errors: Floats | None = None
    own_error: float = nan
    pivots: Floats | None = None

    @cached_property
    def ordered(self) -> Floats:
        """The replicates that did not fail."""
        return np.sort(self.replicates[np.isfinite(self.replicates)])

    @property
    def failed(self) -> int:
        return len(self.replicates) - len(self.ordered)

    @property
    def usable(self) -> bool:
        return (
            bool(np.isfinite(self.estimate))
            and len(self.ordered) > 1
            and self.failed <= MOST_FAILED * len(self.replicates)
        )

    @property
    def constant(self) -> bool:
        return self.usable and self.ordered[-1] - self.ordered[0] <= ROUNDING * abs(self.estimate)

    @cached_property
    def tolerance(self) -> float:
        """A replicate this close to the estimate is tied with it."""
        reach = max(abs(_quantile(self.ordered, share) - self.estimate) for share in (0.02, 0.98))
        return 1e-9 * reach + ROUNDING * abs(self.estimate)

    @cached_property
    def mean(self) -> float:
        return self.estimate + float((self.ordered - self.estimate).mean()) if self.usable else nan

    @cached_property
    def se(self) -> float:
        if not self.usable or self.constant:
            return 0.0 if self.usable else nan
        # Measured in ranges, squares neither overflow nor vanish.
        span = float(self.ordered[-1] - self.ordered[0])
        return span * float(((self.ordered - self.mean) / span).std(ddof=1))

    @cached_property
    def se_error(self) -> float:
        if not self.se > 0:
            return self.se
        kurtosis = np.square(np.square((self.ordered - self.mean) / self.se)).mean()
        return self.se * sqrt(max(kurtosis - 1, 0) / (4 * len(self.ordered)))

    def first(self, count: int) -> "Distribution":
        errors, pivots = (None if each is None else each[:count] for each in (self.errors, self.pivots))
        return Distribution(self.estimate, self.replicates[:count], self.acceleration, errors, self.own_error, pivots)

    def pivot_quantiles(self, level: float) -> Interval:
        if self.pivots is None or len(self.pivots) < 2:
            return Interval()
        return _quantiles(np.sort(self.pivots), [(1 - level) / 2, (1 + level) / 2])

    def interval(self, kind: str, level: float) -> Interval:
        """One of `INTERVALS`."""
        name = INTERVALS[kind]
        return replace(self._ends(kind, level), name=name, description=f"the {name} bootstrap interval")

    def _ends(self, kind: str, level: float) -> Interval:
        if not self.usable:
            return Interval()
        if self.constant:
            return Interval(self.mean, self.mean, 0, 0)
        shares = [(1 - level) / 2, (1 + level) / 2]
        if kind == "normal":
            z = -_NORMAL.inv_cdf(shares[0])
            return Interval(
                self.estimate - z * self.se, self.estimate + z * self.se, z * self.se_error, z * self.se_error
            )
        if kind == "bca":
            return self._bca(_NORMAL.inv_cdf(shares[0]))
        if kind == "studentized":
            return self._studentized(shares)
        ends = _quantiles(self.ordered, shares)
        return ends if kind == "percentile" else self._reflected(ends, self.estimate, 1)

    def _reflected(self, ends: Interval, centre: float, scale: float) -> Interval:
        low, high = (self.estimate - scale * (end - centre) for end in (ends.high, ends.low))
        return Interval(low, high, scale * ends.high_error, scale * ends.low_error, ends.beyond)

    def _bca(self, lower_z: float) -> Interval:
        count = len(self.ordered)
        # Ties count as half, or a discrete statistic would get an infinite bias correction.
        below = np.searchsorted(self.ordered, self.estimate - self.tolerance)
        below += np.searchsorted(self.ordered, self.estimate + self.tolerance, "right")
        share_below = min(max(int(below), 1), 2 * count - 1) / (2 * count)
        bias, adjusted, variances = _NORMAL.inv_cdf(share_below), [], []
        for z in (lower_z, -lower_z):
            stretch = 1 - self.acceleration * (bias + z)
            corrected = bias + (bias + z) / max(stretch, 1e-9)
            share, lever = _NORMAL.cdf(corrected), 2 * _NORMAL.pdf(corrected) / _NORMAL.pdf(bias)
            # The bias correction is estimated from the same replicates, which adds its own error.
            shared = min(share, share_below) - share * share_below
            variances.append(
                max(share * (1 - share) + lever**2 * share_below * (1 - share_below) - 2 * lever * shared, 0)
            )
            adjusted.append(share)
        return _quantiles(self.ordered, adjusted, variances)

    def _studentized(self, shares: list[float]) -> Interval:
        if self.errors is None:
            return Interval()
        moved = self.replicates - self.estimate
        pivots = np.where(np.abs(moved) <= self.tolerance, 0, moved / self.errors)
        pivots = np.sort(pivots[np.isfinite(self.replicates) & ~np.isnan(pivots)])
        if len(pivots) < (1 - MOST_FAILED) * len(self.replicates):
            return Interval()
        ends = self._reflected(_quantiles(pivots, shares), 0, self.own_error)
        return ends if np.isfinite(ends.high - ends.low) else Interval()
