"""The adjusted p-values of a family of comparisons, from its shuffles."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.problems import Problem, quoted, warning
from resample_gui.core.shuffling.family import FamilyNull
from resample_gui.core.shuffling.p_values import SIGNIFICANT, ByChance, why_out_of_reach


@dataclass(frozen=True, eq=False)
class FamilyTest:
    """`replicates` are the null's statistic for each arrangement. With `listed` those are all that there are."""

    null: FamilyNull
    replicates: Floats
    listed: bool
    alternative: str = "two_sided"

    def _extreme(self, least: Any, greatest: Any) -> Any:
        if self.alternative == "two_sided":
            return np.maximum(-least, greatest)
        return greatest if self.alternative == "greater" else -least

    def _by_chance(self, values: Floats) -> ByChance:
        return ByChance(values, self.null.rounding, self.listed and self.null.holds_data)

    @cached_property
    def maxima(self) -> ByChance:
        return self._by_chance(self._extreme(self.replicates[:, 0], self.replicates[:, 1]))

    @cached_property
    def observed(self) -> Floats:
        """The scores as they are set against the maxima."""
        return self._extreme(self.null.scores, self.null.scores)

    def _sidak(self, score: float, sides: int) -> float:
        from scipy.special import ndtr

        if not self.null.at_least_sidak:
            return 0.0
        return float(-np.expm1(len(self.null.scores) * np.log1p(-sides * ndtr(-score))))

    @cached_property
    def p_values(self) -> list[float]:
        sides = 2 if self.alternative == "two_sided" else 1
        return [
            max(self.maxima.p_value(score), self._sidak(score, sides)) if np.isfinite(score) else np.nan
            for score in self.observed
        ]

    def error(self, score: float) -> float:
        return self.maxima.error(self._extreme(score, score)) if np.isfinite(score) else np.nan

    @cached_property
    def overall_p_value(self) -> float:
        if np.isnan(overall := self.null.overall):
            return np.nan
        return max(self._by_chance(self.replicates[:, 2]).p_value(overall), self._sidak(overall, 2))

    @cached_property
    def least_p_value(self) -> float:
        greatest = self.maxima.values.max() if self.null.holds_data else np.inf
        return self.maxima.least_p_value(float(np.fmax.reduce([greatest, *self.observed])))

    def level_of_each(self, level: float) -> float:
        """At which each t interval excludes 0 just when its adjusted p-value is at most 1 − `level`."""
        from scipy.special import ndtr

        maxima = np.sort(self.maxima.values)
        beyond = int((1 - level) * (len(maxima) + 1) + 1e-9)
        least = level ** (1 / len(self.null.scores)) if self.null.at_least_sidak else level
        return max(float(1 - 2 * ndtr(-maxima[-max(beyond, 1)])), least)

    def problems(self) -> Iterator[Problem]:
        if names := quoted(compress(self.null.names, np.isnan(self.p_values)), 3):
            yield warning(f"There is no p-value for {names}: a side has only one value, or neither varies.")
        if self.least_p_value > SIGNIFICANT:
            yield warning(why_out_of_reach(self.least_p_value, len(self.replicates), self.listed))
