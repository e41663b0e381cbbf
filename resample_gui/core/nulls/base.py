"""What a permutation test needs: the arrangements, and a statistic of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from resample_gui.core.arrangements import Arrangements
from resample_gui.core.arrays import Array, Floats
from resample_gui.core.basis import typical


class Rearranged(Protocol):
    def __call__(self, arrangements: Array, /) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Null:
    """`statistic` of `original` is the observed value. `seconds` is a rough cost of one arrangement.

    A value within `rounding` of the observed one, plus `relative` times its size, may differ only because decimals
    are stored inexactly. A studentized statistic is called `test`, and is centred on 0. `adjusted` is the effect that
    it tests, after a phrase that says how, where that is not simply the estimate.
    """

    arrangements: Arrangements
    statistic: Rearranged
    original: Array
    seconds: float
    rounding: float = 0.0
    relative: float = 1e-13
    test: str = ""
    adjusted: tuple[str, float] | None = None

    @cached_property
    def observed(self) -> float:
        return float(self.statistic(self.original[None])[0])

    @property
    def tolerance(self) -> float:
        """Values this close to the observed one are tied with it."""
        return self.rounding + self.relative * abs(self.observed)


def rounding_of(x: Floats) -> float:
    """How far a mean of some of these values can be off, from storing them and from adding them."""
    centre = typical(x)
    return float(np.finfo(float).eps * (8 * abs(centre) + (8 + np.sqrt(len(x))) * np.abs(x - centre).mean()))


def standardised(x: Floats) -> tuple[Floats, float]:
    """With mean 0 and variance 1, or NaN if constant; and its rounding in those units."""
    centred = x - typical(x)
    size = np.abs(centred).max()
    scaled = centred / size
    return (scaled - scaled.mean()) / scaled.std(), float(rounding_of(x) / size / scaled.std())
