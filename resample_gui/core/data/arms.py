"""The groups that are compared, called arms, and the independent units that were measured in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.rows import stable_order
from resample_gui.core.data.table import Column
from resample_gui.core.data.units import crossed, group_centres


@dataclass(frozen=True, eq=False)
class Sampled:
    """One value for each of some units: the sum of its `slots` (cells, units), each times its cell's sign."""

    slots: Ints
    signs: tuple[int, ...]

    def values(self, of_slots: Floats) -> Floats:
        """Along the last axis."""
        total = of_slots.take(self.slots[0], axis=-1)
        for sign, slots in zip(self.signs[1:], self.slots[1:]):
            total += sign * of_slots.take(slots, axis=-1)
        return total

    def __len__(self) -> int:
        return self.slots.shape[1]


# A sum of the centres of independent samples, each with its sign.
Effect = list[tuple[int, Sampled]]


@dataclass(frozen=True, eq=False)
class Arms:
    """A cell is an arm in one of the `conditions`, of which there is one or two. A slot is one unit in one cell.

    Slots are in order of their cell and then of `first_rows`. Each has one of `values`, which sums up its rows.
    """

    names: Sequence[str]
    conditions: Sequence[str]
    cells: Ints
    units: Ints
    first_rows: Ints
    values: Floats
    slot_of_row: Ints
    _samples: dict[tuple[int, ...], Sampled] = field(default_factory=dict)

    @classmethod
    def of(cls, x: Floats, by: Column, across: Column | None, groups: Column | None, medians: bool) -> "Arms":
        cell_of_row = by.values + (0 if across is None else len(by.levels) * across.values)
        conditions = [""] if across is None else across.levels
        if groups is None:
            first_rows = stable_order(cell_of_row, len(by.levels) * len(conditions))
            slot_of_row = np.empty(len(x), np.intp)
            slot_of_row[first_rows] = np.arange(len(x))
            return cls(
                by.levels, conditions, cell_of_row[first_rows], first_rows, first_rows, x[first_rows], slot_of_row
            )
        labels = crossed(cell_of_row, groups.values)
        firsts = np.unique(labels, return_index=True)[1]
        order = np.lexsort((firsts, cell_of_row[firsts]))
        first_rows, slot_of_row = firsts[order], np.argsort(order)[labels]
        values = group_centres(x, slot_of_row, len(order), medians)
        return cls(
            by.levels, conditions, cell_of_row[first_rows], groups.values[first_rows], first_rows, values, slot_of_row
        )

    @property
    def count(self) -> int:
        """Of cells."""
        return len(self.names) * len(self.conditions)

    @cached_property
    def edges(self) -> Ints:
        """Where each cell's slots start and end."""
        return np.searchsorted(self.cells, np.arange(self.count + 1))

    def slots_of(self, cell: int) -> Ints:
        return np.arange(self.edges[cell], self.edges[cell + 1])

    def cell_name(self, cell: int) -> str:
        condition, arm = divmod(cell, len(self.names))
        return ", ".join(filter(None, [self.names[arm], self.conditions[condition]]))

    @property
    def nested(self) -> bool:
        """Whether a unit has several rows in a cell, as an animal has many measurements."""
        return len(self.values) < len(self.slot_of_row)

    @cached_property
    def unit_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.units)))

    def _varies_within_units(self, labels: Ints) -> bool:
        if self.unit_count == len(self.units):
            return False
        one_of_each = np.unique(crossed(self.units, labels), return_index=True)[1]
        return bool(2 * np.count_nonzero(np.bincount(self.units[one_of_each]) > 1) >= self.unit_count)

    @cached_property
    def arms_matched(self) -> bool:
        """Whether at least half of the units were measured in several arms."""
        return self._varies_within_units(self.cells % len(self.names))

    @cached_property
    def conditions_matched(self) -> bool:
        return self._varies_within_units(self.cells // len(self.names))

    @property
    def matched(self) -> bool:
        return self.arms_matched or self.conditions_matched

    def effect(self, arm: int, against: int) -> Effect:
        """One arm less another. With two conditions, that in the second less that in the first."""
        signs = {arm: 1, against: -1}
        if len(self.conditions) == 2:
            later = {cell + len(self.names): sign for cell, sign in signs.items()}
            signs = later | {cell: -sign for cell, sign in signs.items()}
        return [
            (signs[cells[0]], self._sampled(cells, tuple(signs[cell] * signs[cells[0]] for cell in cells)))
            for cells in self._sharing_units(signs)
        ]

    def _sharing_units(self, cells: Iterable[int]) -> Iterator[tuple[int, ...]]:
        sets: dict[tuple[int, int], list[int]] = {}
        for cell in cells:
            condition, arm = divmod(cell, len(self.names))
            sets.setdefault((0 if self.arms_matched else arm, 0 if self.conditions_matched else condition), []).append(
                cell
            )
        return map(tuple, sets.values())

    def _sampled(self, cells: tuple[int, ...], signs: tuple[int, ...]) -> Sampled:
        """Of the units that have all of these cells."""
        if cells not in self._samples:
            slots = [self.slots_of(cells[0])]
            for cell in cells[1:]:
                slot_of_unit = np.full(self.units.max() + 1, -1)
                slot_of_unit[self.units[self.slots_of(cell)]] = self.slots_of(cell)
                slots.append(slot_of_unit[self.units[slots[0]]])
            found = np.array(slots)
            self._samples[cells] = Sampled(found[:, (found >= 0).all(axis=0)], signs)
        return self._samples[cells]
