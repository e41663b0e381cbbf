"""What every method returns. A partial result has the type of a final one."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

from resample_gui.core.data.table import Column
from resample_gui.core.problems import Problem
from resample_gui.core.running.runner import computing

T = TypeVar("T")


def computed(function: Callable[[Any], T]) -> "cached_property[T]":
    """A property that is worked out on first use, so that a partial result which nobody reads costs nothing."""

    @wraps(function)
    def compute(self: Any) -> T:
        with computing():
            return function(self)

    return cached_property(compute)


def known(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


@dataclass(frozen=True)
class Entry:
    """One line of results. None is undefined. `more` holds figures, and `words` texts, that only some methods have."""

    name: str
    estimate: float | None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    failed: int = 0
    more: dict[str, float | None] = field(default_factory=dict)
    words: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for figure in ("estimate", "se", "low", "high", "p_value"):
            object.__setattr__(self, figure, known(getattr(self, figure)))
        object.__setattr__(self, "more", {name: known(value) for name, value in self.more.items()})

    def to_dict(self) -> dict[str, Any]:
        usual = {name: value for name, value in vars(self).items() if name not in ("more", "words")}
        return usual | self.more | self.words


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """`done` of `total` steps are in it. `notes` are the problems that were known before it ran."""

    seed: int
    rows_used: int
    done: int
    total: int
    notes: tuple[Problem, ...]

    @property
    def complete(self) -> bool:
        return self.done >= self.total

    @property
    def columns(self) -> Sequence[Column]:
        """Those that it used."""
        return ()

    @property
    def resamples(self) -> int:
        return self.done

    @computed
    def entries(self) -> Sequence[Entry]:
        return self._entries()

    @computed
    def problems(self) -> Sequence[Problem]:
        """Warnings first."""
        return sorted(
            dict.fromkeys([*self.notes, *self._problems()]), key=lambda problem: problem.severity != "warning"
        )

    def _entries(self) -> Sequence[Entry]:
        raise NotImplementedError

    def _problems(self) -> Sequence[Problem]:
        raise NotImplementedError

    def _details(self) -> dict[str, Any]:
        return {}

    def to_dict(self) -> dict[str, Any]:
        """What `resample-cli run --json` prints."""
        with computing():
            return {
                "rows_used": self.rows_used,
                "resamples": self.resamples,
                "complete": self.complete,
                "results": [entry.to_dict() for entry in self.entries],
                **self._details(),
                "problems": [problem.to_dict() for problem in self.problems],
            }
