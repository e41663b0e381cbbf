"""What a permutation test needs: the arrangements, and a statistic of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.data.rows import Rows
from resample_gui.core.estimators.base import Estimator
from resample_gui.core.problems import Problem
from resample_gui.core.running.draws import Draws
from resample_gui.core.running.forecast import Cost
from resample_gui.core.shuffling.arrangements import Arrangements


class Rearranged(Protocol):
    def __call__(self, arrangements: Array, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Null:
    """`statistic` of `original` is the observed value.

    A value within `rounding` of the observed one, plus `relative` times its size, may differ only because decimals
    are stored inexactly. A studentized statistic is called `test`, and is centred on 0. `adjusted` is the effect that
    it tests, after a phrase that says how, where that is not simply the estimate.
    """

    arrangements: Arrangements
    statistic: Rearranged
    original: Array
    rounding: float = 0.0
    relative: float = 1e-13
    test: str = ""
    adjusted: tuple[str, float] | None = None
    # The rough cost of one arrangement's fits, where the statistic is a model's score.
    fitting_seconds: float = 0.0

    @property
    def cost(self) -> Cost:
        """For one arrangement. Shuffling takes longer than any statistic that needs no fit."""
        return Cost(self.fitting_seconds + 5e-7 + 3e-9 * len(self.original), 30 * len(self.original))

    def rearranged(self, draws: Draws | None, numbers: range) -> Floats:
        """The statistic of these arrangements: drawn at random or, without `draws`, from the list of them all."""
        arrangements = self.arrangements
        return self.statistic(arrangements.listed(numbers) if draws is None else arrangements.drawn(numbers, draws))

    @cached_property
    def observed(self) -> float:
        return float(self.statistic(self.original[None])[0])

    @property
    def tolerance(self) -> float:
        """Values this close to the observed one are tied with it."""
        return self.rounding + self.relative * abs(self.observed)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A statistic made ready for testing on `rows`. `natural` is the alternative to use if none is chosen.

    `estimate` is the statistic on the data. It is None for a model, whose score is the test's observed value.
    """

    name: str
    estimate: float | None
    null: Null
    rows: Rows
    notes: list[Problem]
    natural: str = "two_sided"
    estimator: Estimator | None = None
