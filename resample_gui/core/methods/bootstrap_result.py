"""A bootstrap's replicates, and the intervals and figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column
from resample_gui.core.inference.auto.choice import IntervalChoice
from resample_gui.core.inference.families import FamilyWithTest
from resample_gui.core.inference.interval_problems import Findings
from resample_gui.core.inference.intervals import INTERVALS, Distribution, Interval
from resample_gui.core.inference.sample import Sample
from resample_gui.core.inference.samplers import Sampler
from resample_gui.core.inference.schemes import Scheme
from resample_gui.core.problems import Problem, note
from resample_gui.core.result import Entry, Result, computed, known

if TYPE_CHECKING:
    from resample_gui.core.methods.bootstrap import Bootstrap

# A run is stable once the Monte Carlo error of each end is within this share of the interval's width.
STABLE = 0.005
_ODDS_RATIOS = ("odds_ratio", "odds_ratio_low", "odds_ratio_high")


@dataclass(frozen=True, eq=False, kw_only=True)
class BootstrapResult(Result):
    """`own_errors` is set for the studentized interval, and `choice` for the automatic one."""

    method: "Bootstrap"
    scheme: Scheme
    sample: Sample
    sampler: Sampler
    pieces: tuple[Floats, ...] = ()
    accelerations: Floats | None = None
    own_errors: Floats | None = None
    choice: IntervalChoice | None = None
    families: tuple[FamilyWithTest, ...] = ()

    @property
    def columns(self) -> Sequence[Column]:
        return self.sample.table.columns

    @property
    def names(self) -> Sequence[str]:
        return self.sample.estimator.names

    @computed
    def joined(self) -> Floats:
        return np.concatenate(self.pieces, axis=1)

    @property
    def replicates(self) -> Floats:
        """(resamples, names). A value that is not finite failed."""
        return self.joined[0]

    @computed
    def distributions(self) -> list[Distribution]:
        assert self.accelerations is not None
        layers, found = np.ascontiguousarray(self.joined.transpose(2, 0, 1)), []
        for at, (estimate, acceleration) in enumerate(zip(self.sample.estimator.original, self.accelerations)):
            each = Distribution(float(estimate), layers[at, 0], float(np.nan_to_num(acceleration)))
            if self.own_errors is not None:
                each = replace(each, errors=layers[at, 1], own_error=self.own_errors[at])
            elif self.choice is not None and at in self.choice.pivots:
                each = replace(each, pivots=layers[at, 1])
            found.append(each)
        return found

    @computed
    def levels(self) -> list[float]:
        """That of each interval alone. In a family it is higher than the method's, so that all hold at once."""
        levels = [self.method.level] * len(self.names)
        for each in self.families:
            level = each.level_of_each(self.method.level, self.method.interval == "auto")
            levels[each.positions.start : each.positions.stop] = [level] * len(each.positions)
        return levels

    def interval_from(self, position: int, replicates: Distribution) -> Interval:
        """The method's interval for one statistic, from all or some of its replicates."""
        if self.choice is None:
            return replicates.interval(self.method.interval, self.levels[position])
        return self.choice.rules[position].interval(replicates, self.levels[position])

    @computed
    def intervals(self) -> list[Interval]:
        return [self.interval_from(position, each) for position, each in enumerate(self.distributions)]

    @property
    def kinds(self) -> list[str]:
        """The bootstrap intervals that these replicates can give."""
        return [kind for kind in INTERVALS if kind != "studentized" or self.own_errors is not None]

    @property
    def stable(self) -> bool:
        return not any(
            max(each.low_error, each.high_error) > STABLE * (each.high - each.low) for each in self.intervals
        )

    def _entries(self) -> Sequence[Entry]:
        entries, log_odds = [], self.sample.estimator.log_odds
        p_values = {at: p for each in self.families if each.test for at, p in zip(each.positions, each.test.p_values)}
        for at, (name, each, ends, odds) in enumerate(zip(self.names, self.distributions, self.intervals, log_odds)):
            estimate = each.estimate if np.isfinite(each.estimate) else ends.estimate
            more: dict[str, float | None] = {"mean": each.mean, "bias": each.mean - each.estimate}
            more |= {"se_error": each.se_error, "low_error": ends.low_error, "high_error": ends.high_error}
            if odds:
                more |= dict(zip(_ODDS_RATIOS, np.exp([estimate, ends.low, ends.high])))
            if textbook := self.sample.textbook[at]:
                more["textbook_se"] = textbook.se
                if not np.isnan(textbook.freedom):
                    more["textbook_t"], more["textbook_p_value"] = textbook.test(each.estimate)
            words = {"interval": ends.name if np.isfinite(ends.low) else None}
            entries.append(
                Entry(name, estimate, each.se, ends.low, ends.high, p_values.get(at), each.failed, more, words)
            )
        return entries

    def _details(self) -> dict[str, Any]:
        details: dict[str, Any] = {"interval": self.method.interval, "level": self.method.level}
        if len(self.families) == 1 and (test := self.families[0].test):
            details["overall_p_value"] = known(test.overall_p_value)
        return details

    def _problems(self) -> Sequence[Problem]:
        assert self.accelerations is not None
        method, findings = self.method, Findings(self.sample, self.distributions, self.intervals, self.done)
        problems = [*findings.about_failures(), *findings.about_figures()]
        problems += [problem for each in self.families for problem in each.problems()]
        if self.choice is None:
            problems += findings.about_chosen(method.interval, self.accelerations)
        else:
            problems += findings.about_automatic([rule.caution for rule in self.choice.rules])
        if self.complete:
            problems += findings.about_resamples(method.level)
        if self.complete and method.until_stable and not self.stable:
            problems.append(note(f"The interval's ends were still moving at the limit of {self.done:,} resamples."))
        return problems
