"""What a bootstrap adds for a family of comparisons: its permutation test, and the level of each interval."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.estimators.parts import statistics_in
from resample_gui.core.problems import Problem, note
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.forecast import Work
from resample_gui.core.running.runner import Runner, batch_size, ranges
from resample_gui.core.shuffling.adjusted import FamilyTest
from resample_gui.core.shuffling.family import FamilyNull
from resample_gui.core.statistics.contrasts import Family

_FEWEST_SHUFFLES, _MOST_SHUFFLES = 999, 9_999
# Ties can put the shuffles' maxima out of all reach. No interval is then stricter than this many times Šidák's.
_STRICTEST = 20


@dataclass(frozen=True, eq=False)
class FamilyWithTest:
    """`positions` are its places among the sample's names. Rows in time order have no `test`."""

    family: Family
    positions: range
    test: FamilyTest | None

    def level_of_each(self, level: float, automatic: bool) -> float:
        """So that all of its intervals hold at once with this chance."""
        sidak = level ** (1 / len(self.positions))
        if len(self.positions) == 1 or not self.by_shuffles(automatic):
            return sidak
        assert self.test is not None
        return min(self.test.level_of_each(level), 1 - (1 - sidak) / _STRICTEST)

    def by_shuffles(self, automatic: bool) -> bool:
        """Whether its intervals are t intervals, which can take their level from the test."""
        return automatic and self.test is not None and self.family.of != "median" and not self.family.counts_events

    def problems(self) -> Iterator[Problem]:
        if self.test is not None:
            yield from self.test.problems()
        elif self.family.in_time:
            yield note("There are no p-values, since shuffling among the groups would ignore the order in time.")


class FamilyShuffles:
    """The shuffles that a sample's families need. They are those of a permutation test with the same seed."""

    def __init__(self, estimator: Estimator, resamples: int, draws: Draws) -> None:
        self.most, self.draws = shuffles_for(resamples), draws
        self.families: list[tuple[Family, range, FamilyNull | None]] = []
        first = 0
        for each, _ in statistics_in(estimator):
            if isinstance(each, Family):
                self.families.append(
                    (each, range(first, first + len(each.names)), each.null() if each.testable else None)
                )
            first += len(each.names)

    def _plan(self, null: FamilyNull) -> tuple[Callable[[range], Floats], int, bool]:
        listed = null.arrangements.count <= self.most
        return (
            partial(null.rearranged, None if listed else self.draws),
            int(min(self.most, null.arrangements.count)),
            listed,
        )

    @property
    def workload(self) -> list[Work]:
        nulls = [null for _, _, null in self.families if null is not None]
        return [Work.of(null.cost.seconds, *self._plan(null)[:2], batch_size(*null.cost)) for null in nulls]

    def tested(self, run: Runner) -> Iterator[FamilyWithTest]:
        for family, positions, null in self.families:
            test = None
            if null is not None:
                work, count, listed = self._plan(null)
                test = FamilyTest(
                    null, np.concatenate(list(run(work, ranges(0, count, batch_size(*null.cost))))), listed
                )
            yield FamilyWithTest(family, positions, test)


def shuffles_for(resamples: int) -> int:
    return min(max(resamples, _FEWEST_SHUFFLES), _MOST_SHUFFLES)
