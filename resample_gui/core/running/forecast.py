"""How long a run will take, and how much of it makes one task."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from resample_gui.core.running.runner import CORES, computing

# Shorter work is not worth timing, and a trial must be a small part of the work, and quick.
_LEAST_TIMED, _LARGEST_SHARE, _LONGEST_TRIAL = 1.0, 0.02, 1.0


class Cost(NamedTuple):
    """The rough seconds on one core, and the bytes, of one split or resample."""

    seconds: float
    bytes: float = 0


@dataclass(frozen=True, eq=False)
class Work:
    """One stage of a run, with a rough `estimate` of its seconds. `trial` does this `share` of it."""

    estimate: float
    trial: Callable[[], object] | None = None
    share: float = 1.0

    @classmethod
    def of(cls, seconds_each: float, work: Callable[[range], object], count: int, task: int) -> "Work":
        """`count` resamples, of which a task does `task`."""
        return cls(seconds_each * count, partial(work, range(task)), task / max(count, 1))

    def seconds(self) -> float:
        too_long = self.share > _LARGEST_SHARE or self.estimate * self.share > _LONGEST_TRIAL
        if self.trial is None or self.estimate < _LEAST_TIMED or too_long:
            return self.estimate
        first = _timed(self.trial) / self.share
        # A first trial may include imports and compiling.
        return first if first < 1.5 * self.estimate else min(first, _timed(self.trial) / self.share)


def _timed(trial: Callable[[], object]) -> float:
    started = time.perf_counter()
    with computing():
        trial()
    return time.perf_counter() - started


@dataclass(frozen=True, eq=False)
class Forecast:
    """A method yields this once it has checked its input. It costs nothing unless it is asked for its seconds."""

    stages: Sequence[Work]

    @cached_property
    def seconds(self) -> float:
        """On one core."""
        return sum(stage.seconds() for stage in self.stages)

    @property
    def waiting(self) -> float:
        """The seconds with every core at work."""
        return self.seconds / CORES
