"""The rearrangements of the data that are equally likely if nothing is going on."""

from dataclasses import dataclass
from functools import cached_property
from math import comb, factorial, inf, prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from resample_gui.core.arrays import Array, Ints
from resample_gui.core.data.rows import Rows
from resample_gui.core.data.units import Units, groups_own
from resample_gui.core.running.compiled import kernel
from resample_gui.core.running.draws import Draws

# This many free choices give at least 2⁴⁰ arrangements, far more than are ever listed.
_PLENTY = 40


@dataclass(frozen=True, eq=False)
class Arrangements:
    """Shuffles `values`, one for each unit, within strata. They are 0/1 labels (uint8) or distinct rows (int32)."""

    values: Array
    units: Units
    description: str

    @property
    def _are_labels(self) -> bool:
        return self.values.dtype == np.uint8

    @cached_property
    def count(self) -> float:
        """Infinite once there are too many to list."""
        sizes = np.diff(self.units.edges)
        if self._are_labels:
            ones = np.add.reduceat(self.values, self.units.edges[:-1], dtype=np.int64)
            rarer = np.minimum(ones, sizes - ones)
            ways = [comb(size, min(some, _PLENTY)) for size, some in np.c_[sizes, rarer][rarer > 0][:_PLENTY].tolist()]
        else:
            ways = [factorial(min(size, _PLENTY)) for size in sizes[sizes > 1][:_PLENTY].tolist()]
        return total if (total := prod(ways)) < 2**_PLENTY else inf

    def drawn(self, numbers: range, draws: Draws) -> Array:
        """(arrangements, rows)."""
        return self.units.to_rows(draws.shuffles(numbers, self.values, self.units.edges))

    def listed(self, numbers: range) -> Array:
        """(arrangements, rows): these of all `count`, numbered with one digit for each stratum."""
        listed = np.tile(self.values, (len(numbers), 1))
        (_list_labels if self._are_labels else _list_orders)(numbers.start, self.units.edges, listed)
        return self.units.to_rows(listed)


@kernel()
def _list_orders(first: int, edges: Ints, listed: Array) -> None:
    """A Fisher–Yates shuffle whose choices are the digits of the arrangement's number."""
    for position in range(len(listed)):
        number, values = first + position, listed[position]
        for stratum in range(len(edges) - 1):
            for last in range(edges[stratum] + 1, edges[stratum + 1]):
                choices = last + 1 - edges[stratum]
                other, number = edges[stratum] + number % choices, number // choices
                values[other], values[last] = values[last], values[other]


@kernel()
def _list_labels(first: int, edges: Ints, listed: Array) -> None:
    """In dictionary order: of the ways that are left, a share of ones / places has a 1 in the next place."""
    for position in range(len(listed)):
        number = first + position
        for stratum in range(len(edges) - 1):
            labels = listed[position, edges[stratum] : edges[stratum + 1]]
            size, ones, ways = len(labels), 0, 1
            for place in range(size):
                ones += labels[place]
            for chosen in range(ones if 2 * ones < size else size - ones):
                ways = ways * (size - chosen) // (chosen + 1)
            digit, number = number % ways, number // ways
            for place in range(size):
                with_one = ways * ones // (size - place)
                labels[place] = digit < with_one
                if digit < with_one:
                    ways, ones = with_one, ones - 1
                else:
                    ways, digit = ways - with_one, digit - with_one


@dataclass(frozen=True, eq=False)
class SignFlips(Arrangements):
    """A 1 for each row, or group, that keeps its sign."""

    @property
    def count(self) -> float:
        return 2 ** len(self.units) if len(self.units) < _PLENTY else inf

    def drawn(self, numbers: range, draws: Draws) -> Array:
        return self.units.to_rows(draws.coins(numbers, len(self.units)))

    def listed(self, numbers: range) -> Array:
        bits = np.arange(numbers.start, numbers.stop)[:, None] >> np.arange(len(self.units)) & 1
        return self.units.to_rows(bits.astype(np.uint8))


@dataclass(frozen=True, eq=False)
class Shifts(Arrangements):
    """Rotations in time, which keep each series' own dependence."""

    @property
    def count(self) -> float:
        return len(self.values)

    def drawn(self, numbers: range, draws: Draws) -> Array:
        return self._by(draws.integers(numbers, len(self.values), 1)[:, 0])

    def listed(self, numbers: range) -> Array:
        return self._by(np.array(numbers))

    def _by(self, shifts: Ints) -> Array:
        return sliding_window_view(np.tile(self.values, 2), len(self.values))[shifts]


def constant_in_groups(values: Array, rows: Rows) -> bool:
    return rows.groups is not None and groups_own(values, rows.groups.values) is not None


def rearranging(values: Array, moved: Array, rows: Rows, what: str) -> Arrangements:
    """Arrangements of `values`, which stand for the column `moved`, that respect groups and time."""
    size = len(values)
    if rows.times is not None:
        return Shifts(values, Units.of(size), f'shifting {what} in time along "{rows.times.name}"')
    if rows.groups is None:
        return Arrangements(values, Units.of(size), f"shuffling {what}")
    among = constant_in_groups(moved, rows)
    units = Units.of(size, rows.groups.values) if among else Units.of(size, strata=rows.groups.values)
    where = "among whole groups" if among else "within each group"
    return Arrangements(values[units.first_rows], units, f'shuffling {what} {where} of "{rows.groups.name}"')


def sign_flips(rows: Rows) -> Arrangements:
    units = Units.of(rows.table.rows, None if rows.groups is None else rows.groups.values)
    return SignFlips(np.ones(len(units), np.uint8), units, swapping(rows))


def swapping(rows: Rows) -> str:
    whose = "each row" if rows.groups is None else f'each group of "{rows.groups.name}"'
    return f"swapping the two columns at random in {whose}"
