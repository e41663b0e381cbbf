"""The rearrangements of the data that are equally likely if nothing is going on."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations
from math import comb, factorial, inf

import numpy as np

from resample_gui.core.arrays import Array, Ints
from resample_gui.core.draws import Draws
from resample_gui.core.rows import Rows
from resample_gui.core.sample import groups_own
from resample_gui.core.units import Units

_COUNTLESS = 10**12


@dataclass(frozen=True, eq=False)
class Arrangements:
    """Shuffles `values`, one for each unit, within strata. They are 0/1 labels (uint8) or distinct rows (int32)."""

    values: Array
    units: Units
    description: str

    @cached_property
    def count(self) -> float:
        total = 1
        for values in np.split(self.values, self.units.edges[1:-1][:10_000]):
            if values.dtype == np.uint8:
                ones = int(np.count_nonzero(values))
                total *= comb(len(values), min(ones, len(values) - ones, 50))
            else:
                total *= factorial(min(len(values), 20))
            if total > _COUNTLESS:
                return inf
        return total

    def drawn(self, numbers: range, draws: Draws) -> Array:
        """(arrangements, rows)."""
        return self.units.to_rows(draws.shuffles(numbers, self.values, self.units.edges))

    def listed(self, numbers: range) -> Array:
        """(arrangements, rows): these of all `count`, numbered with one digit for each stratum."""
        left, parts = np.array(numbers), []
        for options in self._options:
            left, digit = np.divmod(left, len(options))
            parts.append(options[digit])
        return self.units.to_rows(np.concatenate(parts, axis=1))

    @cached_property
    def _options(self) -> list[Array]:
        return [_every_order(values) for values in np.split(self.values, self.units.edges[1:-1])]


def _every_order(values: Array) -> Array:
    if values.dtype != np.uint8:
        return np.array(list(permutations(values.tolist())), values.dtype)
    rarer = int(2 * np.count_nonzero(values) < len(values))
    places = np.array(list(combinations(range(len(values)), int((values == rarer).sum()))), int)
    orders = np.full((len(places), len(values)), 1 - rarer, np.uint8)
    np.put_along_axis(orders, places, rarer, axis=1)
    return orders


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
        return np.array([np.roll(self.values, shift) for shift in shifts])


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
    """Each row, or group, has a 1 and a 0 to place: the first of them says whether it keeps its sign."""
    size, groups = rows.table.rows, rows.groups
    of_row = np.arange(size) if groups is None else groups.values
    count = int(of_row.max()) + 1
    whose = "each row" if groups is None else f'each group of "{groups.name}"'
    units = Units(2 * of_row, np.arange(0, 2 * count + 1, 2))
    return Arrangements(
        np.tile(np.array([1, 0], np.uint8), count), units, f"swapping the two columns at random in {whose}"
    )
