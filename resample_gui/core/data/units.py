"""What is resampled whole, rows or groups, and the strata that it is resampled within."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Array, Floats, Ints
from resample_gui.core.data.rows import stratum_edges


@dataclass(frozen=True, eq=False)
class Units:
    """Units are numbered so that each stratum lies between two `edges`. `of_row` is None if unit i is row i."""

    of_row: Ints | None
    edges: Ints

    @classmethod
    def of(cls, rows: int, groups: Ints | None = None, strata: Ints | None = None) -> "Units":
        """`groups` numbers each row's group from 0 without gaps, and `strata` has an entry for each unit."""
        if strata is None:
            return cls(groups, np.array([0, rows if groups is None else int(groups.max()) + 1]))
        order, edges = stratum_edges(strata)
        if (np.diff(order) == 1).all():
            return cls(groups, edges)
        number = np.empty(len(order), np.intp)
        number[order] = np.arange(len(order))
        return cls(number if groups is None else number[groups], edges)

    @classmethod
    def joined(cls, parts: Sequence["Units"]) -> "Units":
        """The units of several sets of rows that follow one another, each keeping its own strata."""
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *map(len, parts)])
        edges = np.concatenate([[0], *(part.edges[1:] + first for part, first in zip(parts, firsts))])
        if all(part.of_row is None for part in parts):
            return cls(None, edges)
        of_row = [part.to_rows(np.arange(len(part))) + first for part, first in zip(parts, firsts)]
        return cls(np.concatenate(of_row), edges)

    def __len__(self) -> int:
        return int(self.edges[-1])

    @cached_property
    def are_rows(self) -> bool:
        return self.of_row is None or len(self.of_row) == len(self)

    @cached_property
    def first_rows(self) -> Ints:
        """One row of each unit."""
        rows = np.arange(len(self) if self.of_row is None else len(self.of_row))
        if self.of_row is None:
            return rows
        firsts = np.empty(len(self), np.intp)
        firsts[self.of_row[::-1]] = rows[::-1]
        return firsts

    def to_rows(self, values: Array) -> Array:
        """From a value for each unit to one for each row, along the last axis."""
        return values if self.of_row is None else values.take(self.of_row, axis=-1)

    def sums(self, values: Array) -> Array:
        """From a value for each row to their sum over each unit, along the last axis."""
        if self.of_row is None:
            return values
        order, edges = self._runs
        return np.add.reduceat(values.take(order, axis=-1), edges[:-1], axis=-1)

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        return stratum_edges(self.to_rows(np.arange(len(self))))

    def centred(self, values: Array, weights: Array | None = None) -> Array:
        """Each unit's value less its stratum's mean, along the last axis. Weights sum to a stratum's size."""
        sizes = np.diff(self.edges)
        means = np.add.reduceat(values if weights is None else values * weights, self.edges[:-1], axis=-1) / sizes
        return values - (means if len(sizes) == 1 else means.repeat(sizes, axis=-1))

    @property
    def stratum_sizes(self) -> Ints:
        """The size of each unit's stratum."""
        return np.repeat(np.diff(self.edges), np.diff(self.edges))


def crossed(first: Ints, second: Ints) -> Ints:
    """A label, from 0 without gaps, for each pair of labels that occurs."""
    return np.unique(first.astype(np.int64) * (int(second.max()) + 1) + second, return_inverse=True)[1]


def groups_own(values: np.ndarray, groups: Ints) -> np.ndarray | None:
    """Each group's value, if every group has only one."""
    own = np.empty(int(groups.max()) + 1, values.dtype)
    own[groups] = values
    return own if (own[groups] == values).all() else None


def cross_table(first: Ints, second: Ints) -> Ints:
    height, width = int(first.max()) + 1, int(second.max()) + 1
    return np.bincount(first.astype(np.int64) * width + second, minlength=height * width).reshape(height, width)


def group_centres(x: Floats, groups: Ints, count: int, medians: bool = False) -> Floats:
    """Each group's mean or median, or NaN if it has no rows."""
    sizes = np.bincount(groups, minlength=count)
    if not medians:
        return np.bincount(groups, x, count) / sizes
    ordered, starts = np.append(x[np.lexsort((x, groups))], np.nan), np.cumsum(sizes) - sizes
    return np.where(sizes > 0, (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2, np.nan)
