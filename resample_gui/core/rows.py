"""Which rows an analysis uses, and how they depend on one another."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.problems import InputError, Problem, counted, listed, note
from resample_gui.core.table import Column, Table

# A column that an analysis uses, and the parameter that names it.
Use = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Rows:
    """The complete rows of the columns in use, in time order where there is one."""

    table: Table
    groups: Column | None = None
    times: Column | None = None
    problems: tuple[Problem, ...] = ()

    def take(self, rows: Ints) -> "Rows":
        groups, times = (None if column is None else column.take(rows) for column in (self.groups, self.times))
        return Rows(self.table.take(rows), groups and groups.as_category(), times, self.problems)


def usable_rows(table: Table, uses: Iterable[Use], group_by: str | None, order_by: str | None) -> Rows:
    if group_by is not None and order_by is not None:
        raise InputError("Rows can be grouped or in time order, but not both. Remove one of the two.", "order_by")
    fields = dict(uses) | {
        name: field for name, field in ((group_by, "group_by"), (order_by, "order_by")) if name is not None
    }
    used = Table(tuple(table.column(name, field) for name, field in fields.items()), kept=table.kept)
    used, problems = _complete(used, fields)
    if order_by is not None:
        if used.column(order_by).kind == "category":
            raise InputError(
                f'"{order_by}" holds text, which gives no order in time. Choose a column of dates or numbers.',
                "order_by",
            )
        used = used.take(np.argsort(used.column(order_by).values, kind="stable"))
        return Rows(used, times=used.column(order_by), problems=problems)
    groups = None if group_by is None else used.column(group_by).as_category()
    if groups is not None and len(groups.levels) < 2:
        raise InputError(f'"{group_by}" has one value, so there is only one group. Choose another column.', "group_by")
    return Rows(used, groups, problems=problems)


def _complete(table: Table, fields: dict[str, str]) -> tuple[Table, tuple[Problem, ...]]:
    gaps = sorted((column for column in table.columns if column.missing), key=lambda column: -column.missing)
    where = listed(f'{column.missing:,} in "{column.name}"' for column in gaps)
    complete = table.take(np.logical_and.reduce([column.present for column in gaps])) if gaps else table
    if complete.rows < 2:
        cause = f"Values are missing ({where}). Leave out the emptiest columns." if gaps else "Use a larger table."
        raise InputError(
            f"Resampling needs at least 2 usable rows, but there {'is 1' if complete.rows else 'are none'}. {cause}",
            fields[gaps[0].name] if gaps else None,
        )
    if not gaps:
        return table, ()
    left_out = counted(table.rows - complete.rows, "row")
    return complete, (note(f"Left out {left_out} of {table.rows:,} for missing values ({where})."),)


def numbers_of(table: Table, name: str, field: str) -> Floats:
    column = table.column(name, field)
    if column.kind != "number":
        held = "dates" if column.kind == "date" else f'text, such as "{column.spell(column.values[0])}"'
        raise InputError(f'"{name}" holds {held}, but numbers are needed here. Choose a numeric column.', field)
    return column.values


def stratum_edges(labels: Ints) -> tuple[Ints, Ints]:
    """The order that brings equal labels together, and where each run of them starts and ends."""
    sizes = np.bincount(labels)
    return stable_order(labels, len(sizes)), np.concatenate([[0], np.cumsum(sizes[sizes > 0])])


def stable_order(labels: Ints, count: int) -> Ints:
    # numpy sorts integers of up to 16 bits by radix, in linear time.
    return np.argsort(labels.astype(np.min_scalar_type(count), copy=False), axis=-1, kind="stable")
