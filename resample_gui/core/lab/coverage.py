"""Bootstrap intervals from many samples of a population whose true value is known."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Table
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.bootstrap import Bootstrap
from resample_gui.core.methods.bootstrap_result import BootstrapResult
from resample_gui.core.running.draws import seeded
from resample_gui.core.running.runner import in_turn

SAMPLES, RESAMPLES, TRUE_SAMPLES = 100, 999, 2_000
GROUP_ROWS = 5
# The share of the population, from the bottom, that an unrepresentative sample never reaches.
MISSED = 0.2
# Each is a standard normal z made into values, with its true mean, median and standard deviation.
POPULATIONS: dict[str, tuple[Callable[[Floats], Floats], dict[str, float]]] = {
    "normal": (lambda z: 10 + 2 * z, {"mean": 10.0, "median": 10.0, "sd": 2.0}),
    "skewed": (np.exp, {"mean": math.exp(0.5), "median": 1.0, "sd": math.sqrt(math.e * (math.e - 1))}),
}
_ON_EACH_SAMPLE: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "sd": partial(np.std, ddof=1),
}


@dataclass(frozen=True, eq=False)
class Coverage:
    """`sampling` is independent, unrepresentative, grouped, or declared: grouped, with the bootstrap told so."""

    population: str
    statistic: str
    rows: int
    sampling: str
    interval: str
    level: float
    seed: int

    @property
    def truth(self) -> float:
        return POPULATIONS[self.population][1][self.statistic]

    @cached_property
    def method(self) -> Bootstrap:
        return Bootstrap.model_validate(
            {
                "statistic": {"kind": self.statistic, "column": "value"},
                "resamples": RESAMPLES,
                "interval": self.interval,
                "level": self.level,
                "group_by": "group" if self.sampling == "declared" else None,
            }
        )

    @property
    def _groups(self) -> np.ndarray:
        return np.arange(self.rows) // GROUP_ROWS

    @property
    def _grouped(self) -> bool:
        return self.sampling in ("grouped", "declared")

    def values(self, numbers: range) -> Floats:
        """(samples, rows)."""
        from scipy.special import ndtri

        draws, missed = seeded(self.seed).of("samples"), MISSED * (self.sampling == "unrepresentative")
        z = ndtri(missed + (1 - missed) * draws.uniforms(numbers, self.rows))
        if self._grouped:
            # Half of the variance is shared within a group, which leaves each row's own distribution as it was.
            z = (z + draws.of("groups").normals(numbers, self._groups[-1] + 1)[:, self._groups]) / math.sqrt(2)
        return POPULATIONS[self.population][0](z)

    def table(self, number: int) -> Table:
        value = Column("value", "number", self.values(range(number, number + 1))[0])
        return Table((value, Column("group", "number", self._groups + 1.0)) if self._grouped else (value,))

    @cached_property
    def sampling_distribution(self) -> Floats:
        """The statistic on many fresh samples, which is what the bootstrap imitates from one."""
        return _ON_EACH_SAMPLE[self.statistic](self.values(range(TRUE_SAMPLES)), axis=1)

    def bootstrap(self, number: int) -> BootstrapResult:
        *_, result = self.method.stream(RunContext(self.table(number), self.seed + number, in_turn))
        assert isinstance(result, BootstrapResult)
        return result

    def stream(self) -> Iterator["Covered"]:
        first, found = self.bootstrap(0), []
        for number in range(SAMPLES):
            entry = (self.bootstrap(number) if number else first).entries[0]
            found.append([entry.estimate, entry.low, entry.high])
            yield Covered(self, first, *np.array(found, float).T)


@dataclass(frozen=True, eq=False)
class Covered:
    """The samples so far, with the whole bootstrap of the first."""

    experiment: Coverage
    first: BootstrapResult
    estimates: Floats
    low: Floats
    high: Floats

    def until(self, count: int) -> "Covered":
        return replace(self, estimates=self.estimates[:count], low=self.low[:count], high=self.high[:count])

    @property
    def covers(self) -> np.ndarray:
        return (self.low <= self.experiment.truth) & (self.experiment.truth <= self.high)
