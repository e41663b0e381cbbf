"""Splits bound to a design. They are numbered through the repeats, and any range of them can be made alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.batch import Batch
from resample_gui.core.data.units import Units, cross_table
from resample_gui.core.design.design import Design
from resample_gui.core.problems import Problem
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.draws import Draws

# Training rows are scored only to be drawn, so a sample of them is enough.
_MOST_TRAINING_SCORED = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """`folds` splits in each of `repeats`. A split tests about `tested` rows and trains on `training` or more.

    Folds that come from a column have their `names`.
    """

    design: Design
    folds: int
    repeats: int = 1
    tested: float
    training: int
    problems: tuple[Problem, ...] = ()
    names: Sequence[str] = ()

    one_out: ClassVar[bool] = False
    thinned: ClassVar[bool] = False
    counted: ClassVar[bool] = False
    # Whether its design is another table than the one that is trained on.
    apart: ClassVar[bool] = False

    def __len__(self) -> int:
        return self.folds * self.repeats

    @property
    def single_rows(self) -> bool:
        """Whether each split tests one row and trains on all the others, whatever its kind."""
        return self.training == self.design.rows - 1 and not self.counted and not self.apart

    @property
    def parts_each(self) -> int:
        """How many sets of rows a split scores apart: its tested rows, then its training rows, then all rows."""
        return 1

    def batch(self, splits: range) -> Batch:
        """`splits` is whole repeats, or lies within one."""
        raise NotImplementedError

    def scored(self, splits: range) -> tuple[Batch, Ints]:
        """The batch, and where each part of its rows that is scored as one starts."""
        batch = self.batch(splits)
        if self.parts_each == 1:
            return batch, batch.starts
        parts = []
        for split in range(len(batch)):
            own = [batch.rows[batch.span(split)], self._training(batch, split), np.arange(batch.size)]
            parts += own[: self.parts_each]
        every = Batch.of_tests(batch.size, parts)
        return Batch(batch.size, every.rows, every.starts[:: self.parts_each], batch.counts), every.starts

    def _training(self, batch: Batch, split: int) -> Ints:
        return batch.training(split)


@dataclass(frozen=True, eq=False, kw_only=True)
class EachRow(Plan):
    one_out = True

    def batch(self, splits: range) -> Batch:
        return Batch(self.design.rows, np.arange(splits.start, splits.stop), np.arange(len(splits) + 1))

    def scored(self, splits: range) -> tuple[Batch, Ints]:
        return self.batch(splits), np.array([0, len(splits)])


@dataclass(frozen=True, eq=False, kw_only=True)
class Partitions(Plan):
    """`label(repeats)` gives each row's fold, (repeats, rows). The label `folds` marks a row that only trains."""

    label: Callable[[range], Ints]

    def batch(self, splits: range) -> Batch:
        repeats = range(splits.start // self.folds, (splits.stop - 1) // self.folds + 1)
        labels, first = self.label(repeats), splits.start % self.folds
        rows, starts = np.empty(labels.size, np.intp), np.zeros(len(splits) + 2, np.intp)
        _sort_by_fold(labels, first, min(len(splits), self.folds), starts, rows)
        rows = rows if starts[-1] == len(rows) else rows[: starts[-1]].copy()
        return Batch(self.design.rows, rows, starts[:-1], partition=self.folds if len(rows) == labels.size else 0)


@kernel()
def _sort_by_fold(labels: Ints, first: int, folds: int, starts: Ints, rows: Ints) -> None:
    """A counting sort. Each split's cursor is the entry after its own, so it ends up as the next split's start."""
    for repeat in range(len(labels)):
        for label in labels[repeat]:
            if first <= label < first + folds:
                starts[np.uint64(repeat * folds + label - first + 2)] += 1
    for split in range(1, len(starts)):
        starts[split] += starts[split - 1]
    for repeat in range(len(labels)):
        for row in range(labels.shape[1]):
            if first <= labels[repeat, row] < first + folds:
                cursor = np.uint64(repeat * folds + labels[repeat, row] - first + 1)
                rows[np.uint64(starts[cursor])] = row
                starts[cursor] += 1


def units_of(design: Design) -> Units:
    """Rows or groups, in strata by class. A group counts as its commonest class."""
    groups = None if design.groups is None else design.groups.as_category().values
    if not design.classes:
        return Units.of(design.rows, groups)
    return Units.of(design.rows, groups, design.y if groups is None else cross_table(groups, design.y).argmax(axis=1))


def dealt(units: Units, labels: Ints, draws: Draws, repeats: range) -> Ints:
    """Each row's label once `labels` have been shuffled among the units of each stratum."""
    narrow = labels.astype(np.uint8 if labels.max() < 256 else np.int32, copy=False)
    return units.to_rows(draws.shuffles(repeats, narrow, units.edges))


def balanced_groups(design: Design, groups: Ints, folds: int, draws: Draws, repeats: range) -> Ints:
    """Each group in turn joins the fold with the least of its classes, the larger groups first."""
    holdings = cross_table(groups, design.y if design.classes else np.zeros_like(groups)).astype(float)
    holdings /= np.maximum(holdings.sum(axis=0), 1)
    orders = draws.shuffles(repeats, np.arange(len(holdings), dtype=np.int32))
    # Sorting by rough size only, so that the shuffle still matters when no two groups are the same size.
    rough_size = -np.frexp(np.bincount(groups))[1]
    orders = np.take_along_axis(orders, np.argsort(rough_size[orders], axis=1, kind="stable"), axis=1)
    labels = np.empty(orders.shape, np.int32)
    _assign(orders, holdings, np.zeros((len(orders), folds, holdings.shape[1])), labels)
    return labels.take(groups, axis=1)


@kernel()
def _assign(orders: Ints, holdings: Floats, loads: Floats, labels: Ints) -> None:
    for repeat in range(len(orders)):
        for group in orders[repeat]:
            best, least = 0, np.inf
            for fold in range(loads.shape[1]):
                overlap = 0.0
                for k in range(holdings.shape[1]):
                    overlap += loads[repeat, fold, k] * (holdings[group, k] + 1e-12)
                if overlap < least:
                    best, least = fold, overlap
            labels[repeat, group] = best
            for k in range(holdings.shape[1]):
                loads[repeat, best, k] += holdings[group, k]


@dataclass(frozen=True, eq=False, kw_only=True)
class Forward(Plan):
    """Blocks that end at the last row, each trained on the rows before its stop, at most `window` of them."""

    stops: Ints
    window: int | None
    counted = True

    def first_tested(self, split: int) -> int:
        return self.design.rows - (self.folds - split) * int(self.tested)

    def batch(self, splits: range) -> Batch:
        counts = np.zeros((len(splits), self.design.rows), np.uint8)
        for row, split in zip(counts, splits):
            stop = int(self.stops[split])
            row[max(stop - (self.window or stop), 0) : stop] = 1
        rows = np.arange(self.first_tested(splits.start), self.first_tested(splits.stop))
        return Batch(self.design.rows, rows, np.arange(len(splits) + 1) * int(self.tested), counts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Drawn(Plan):
    """Bootstrap samples. They test the rows that they missed and, for the optimism, their own and all rows."""

    units: Units
    draws: Draws
    optimism: bool
    counted = True

    @property
    def parts_each(self) -> int:
        return 3 if self.optimism else 1

    def batch(self, splits: range) -> Batch:
        counts = self.units.to_rows(self.draws.counts(splits, self.units.edges))
        return Batch.of_tests(self.design.rows, [np.flatnonzero(row == 0) for row in counts], counts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Thinned(Plan):
    """The splits of `whole`, trained on a `share` of their rows: the latest in time, or else whole random units."""

    whole: Plan
    share: float
    units: Units
    draws: Draws
    counted = thinned = True

    @property
    def parts_each(self) -> int:
        return 2

    def batch(self, splits: range) -> Batch:
        batch = self.whole.batch(splits)
        counts = batch.training_counts().copy()
        for row, priority in zip(counts, self._priorities(splits)):
            available = np.sort(priority[row > 0])
            row[priority > available[max(round(self.share * len(available)), 1) - 1]] = 0
        return Batch(batch.size, batch.rows, batch.starts, counts)

    def _priorities(self, splits: range) -> Floats:
        if self.design.times is not None:
            return np.broadcast_to(-np.arange(self.design.rows, dtype=float), (len(splits), self.design.rows))
        # A unit's rank as a share of its class, so that every share keeps the classes in proportion.
        edges, positions = self.units.edges, np.arange(len(self.units), dtype=np.int32)
        ranks = self.draws.shuffles(splits, positions, edges) - np.repeat(edges[:-1], np.diff(edges))
        return self.units.to_rows((ranks + 0.5) / self.units.stratum_sizes)

    def _training(self, batch: Batch, split: int) -> Ints:
        rows = batch.training(split)
        return rows[:: -(-len(rows) // _MOST_TRAINING_SCORED)]
