"""A statistic bound to its data, as a function of how often each row was drawn; and ways to build one from others."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from resample_gui.core.arrays import Array, Counts, Floats, Ints, Mask
from resample_gui.core.problems import Problem
from resample_gui.core.running.stopping import checkpoint


class Estimator:
    """Gives one value for each of `names`. One that is not finite counts as failed."""

    rows: int
    names: Sequence[str] = ("",)
    problems: Sequence[Problem] = ()
    failure = "the value was not finite, as after a division by zero. Check for columns with little variation"
    # Whether a small change in the rows makes a small change in the value. Only then is there `influence`.
    smooth = False
    # Whether it rests on a few single rows, as a median does.
    jumps = False
    # Whether the order of the rows matters, beyond how often each was drawn.
    ordered = False
    # Labels of the separate samples that its rows fall into, if it is not a `Contrast` of two.
    samples: Ints | None = None
    # A value that it can approach but not pass, if its distance from that is best judged on a log scale.
    bound: float | None = None

    def values(self, counts: Counts) -> Floats:
        """(resamples, names) from counts (resamples, rows)."""
        raise NotImplementedError

    def in_sequence(self, rows: Ints) -> Floats:
        """(names,) from one resample's rows in the order drawn."""
        return self.values(np.bincount(rows, minlength=self.rows).astype(np.uint8)[None])[0]

    @cached_property
    def original(self) -> Floats:
        return self.values(np.ones((1, self.rows), np.uint8))[0]

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        """(count, names): the values without each row, or each group, if there is a way faster than one at a time."""
        return None

    def influence(self, counts: Counts) -> Floats:
        """(resamples, names, rows): how fast each value changes with each row's count."""
        raise NotImplementedError

    def pooled(self, groups: Ints, count: int) -> "Estimator | None":
        """The same with each group as one row, if it needs only their sums."""
        return None

    @property
    def log_odds(self) -> Sequence[bool]:
        """Which of the values are logarithms of odds."""
        return [False] * len(self.names)

    @property
    def jumping(self) -> Sequence[bool]:
        """Which of the values move in jumps."""
        return [self.jumps] * len(self.names)

    @property
    def failures(self) -> Sequence[str]:
        """For each value, why it would fail, with the way out."""
        return [self.failure] * len(self.names)

    def named(self, *names: str) -> Self:
        self.names = names
        return self


class Composite(Estimator):
    def __init__(self, parts: Sequence[Estimator], rows: int) -> None:
        self.parts, self.rows = parts, rows
        self.smooth, self.ordered = all(part.smooth for part in parts), any(part.ordered for part in parts)
        self.jumps = any(part.jumps for part in parts)
        self.problems = [problem for part in parts for problem in part.problems]
        self.failure = next((part.failure for part in parts if part.failure != self.failure), self.failure)

    def _each_leaving_out(self, groups: Ints | None, count: int) -> list[Floats] | None:
        found = []
        for part in self.parts:
            checkpoint()
            if (values := part.leaving_out(groups, count)) is None:
                return None
            found.append(values)
        return found

    def pooled(self, groups: Ints, count: int) -> Estimator | None:
        whole = copy(self)
        whole.parts = [each for part in self.parts if (each := part.pooled(groups, count)) is not None]
        whole.rows = count
        return whole if len(whole.parts) == len(self.parts) else None

    @property
    def log_odds(self) -> Sequence[bool]:
        return [flag for part in self.parts for flag in part.log_odds][: len(self.names)]


class Combined(Composite):
    """A function, element by element, of estimators with one value each."""

    def __init__(self, function: Callable[..., Floats], parts: Sequence[Estimator]) -> None:
        super().__init__(parts, parts[0].rows)
        self.function = function

    def values(self, counts: Counts) -> Floats:
        return self.function(*(part.values(counts) for part in self.parts))

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        parts = self._each_leaving_out(groups, count)
        return None if parts is None else self.function(*parts)

    def influence(self, counts: Counts) -> Floats:
        values, total = [part.values(counts) for part in self.parts], np.zeros(())
        for position, part in enumerate(self.parts):
            checkpoint()
            inner = part.influence(counts)
            # The chain rule, with the slope from a step that is small beside the part's own standard error.
            step = 1e-4 * np.sqrt(np.vecdot(inner, inner)) + 1e-11 * np.abs(values[position]) + 1e-300
            up, down = (
                [*values[:position], values[position] + each, *values[position + 1 :]] for each in (step, -step)
            )
            inner *= ((self.function(*up) - self.function(*down)) / (up[position] - down[position]))[..., None]
            total = np.add(inner, total, out=inner)
        return total


class Stacked(Composite):
    """Several estimators side by side."""

    def __init__(self, parts: Sequence[Estimator]) -> None:
        super().__init__(parts, parts[0].rows)
        self.names = [name for part in parts for name in part.names]

    @property
    def jumping(self) -> Sequence[bool]:
        return [flag for part in self.parts for flag in part.jumping]

    @property
    def failures(self) -> Sequence[str]:
        return [cause for part in self.parts for cause in part.failures]

    def values(self, counts: Counts) -> Floats:
        return np.concatenate([part.values(counts) for part in self.parts], axis=1)

    def in_sequence(self, rows: Ints) -> Floats:
        return np.concatenate([part.in_sequence(rows) for part in self.parts])

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        parts = self._each_leaving_out(groups, count)
        if parts is None:
            return None
        values, filled = np.empty((count, len(self.names)), order="F"), 0
        while parts:
            checkpoint()
            part = parts.pop(0)
            values[:, filled : filled + part.shape[1]] = part
            filled += part.shape[1]
        return values

    def influence(self, counts: Counts) -> Floats:
        return np.concatenate([part.influence(counts) for part in self.parts], axis=1)


class Within(Composite):
    """An estimator that was built on only the `wanted` rows."""

    def __init__(self, wanted: Mask, part: Estimator) -> None:
        super().__init__([part], len(wanted))
        self.part, self.names, self.positions = part, part.names, np.flatnonzero(wanted)
        first, last = self.positions[[0, -1]]
        self.where: slice | Ints = slice(first, last + 1) if last + 1 - first == part.rows else self.positions

    def _own(self, values: Array) -> Array:
        return values[..., self.where] if isinstance(self.where, slice) else values.take(self.where, axis=-1)

    def values(self, counts: Counts) -> Floats:
        return self.part.values(self._own(counts))

    def in_sequence(self, rows: Ints) -> Floats:
        return self.part.in_sequence(np.searchsorted(self.positions, rows[np.isin(rows, self.positions)]))

    def leaving_out(self, groups: Ints | None, count: int) -> Floats | None:
        if groups is not None:
            return self.part.leaving_out(self._own(groups), count)
        if (own := self.part.leaving_out(None, self.part.rows)) is None:
            return None
        values = np.tile(self.part.original, (count, 1))
        values[self.where] = own
        return values

    def pooled(self, groups: Ints, count: int) -> Estimator | None:
        own, wanted = self._own(groups), np.zeros(count, bool)
        wanted[own] = True
        part = self.part.pooled((np.cumsum(wanted) - 1)[own], int(wanted.sum()))
        return None if part is None else Within(wanted, part).named(*self.names)

    def influence(self, counts: Counts) -> Floats:
        influence = np.zeros((len(counts), len(self.names), self.rows))
        influence[..., self.where] = self.part.influence(self._own(counts))
        return influence


def within(wanted: Mask, part: Estimator) -> Estimator:
    """An estimator of all rows from one that was built on the `wanted` ones, with no wrapper that is not needed."""
    if wanted.all():
        return part
    if not isinstance(part, Within):
        return Within(wanted, part)
    inner = np.zeros(len(wanted), bool)
    inner[np.flatnonzero(wanted)[part.positions]] = True
    wrapped = Within(inner, part.part).named(*part.names)
    wrapped.problems = part.problems
    return wrapped
