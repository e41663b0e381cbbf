"""From a statistic's values under chance to a p-value."""

from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.problems import counted
from resample_gui.core.rounding import p_value

SIGNIFICANT = 0.05


@dataclass(frozen=True, eq=False)
class ByChance:
    """`values` are those of the arrangements that gave one. Any within `tolerance` of the observed one is tied with it.

    With `exact` they are of every arrangement, the real one among them. A `centred` statistic is as extreme at −t as at
    t.
    """

    values: Floats
    tolerance: float
    exact: bool
    alternative: str = "greater"
    centred: bool = False

    def _tail(self, observed: float) -> tuple[float, int]:
        """The share of arrangements at least as extreme as this value, and how many such tails make the p-value."""
        values, tolerance, extra = self.values, self.tolerance, int(not self.exact)
        less, greater = (values <= observed + tolerance).sum(), (values >= observed - tolerance).sum()
        if self.alternative != "two_sided":
            hits, sides = less if self.alternative == "less" else greater, 1
        elif self.centred:
            hits, sides = (np.abs(values) >= abs(observed) - tolerance).sum(), 1
        else:
            hits, sides = min(less, greater), 2
        return float((hits + extra) / (len(values) + extra)), sides

    def p_value(self, observed: float) -> float:
        tail, sides = self._tail(observed)
        return min(1.0, tail * sides)

    def error(self, observed: float) -> float:
        """The Monte Carlo error of the p-value."""
        tail, sides = self._tail(observed)
        return 0.0 if self.exact else float(sides * np.sqrt(tail * (1 - tail) / len(self.values)))

    def least_p_value(self, observed: float) -> float:
        """That of the most extreme arrangement. Ties, as among counts, can keep it well above 1 / arrangements."""
        if not len(self.values):
            return np.nan
        extremes = [self.values.min(), self.values.max()]
        # Without ties, a drawn arrangement could have been more extreme than all those seen.
        if not self.exact and (np.abs(self.values[:, None] - extremes) <= self.tolerance).sum(axis=0).min() < 2:
            extremes += [-np.inf, np.inf]
        return min(map(self.p_value, [observed, *extremes]))


def why_out_of_reach(least: float, arrangements: int, exact: bool) -> str:
    limit = f"the p-value cannot fall below {p_value(least)}"
    if not exact and 2 / (arrangements + 1) > SIGNIFICANT:
        return f"With {counted(arrangements, 'resample')} {limit}. Use more."
    if exact and 2 / arrangements > SIGNIFICANT:
        return f"With {counted(arrangements, 'possible arrangement')} {limit}. More rows or groups are needed."
    return f"So many arrangements give the same value that {limit}. More rows, or more varied ones, are needed."
