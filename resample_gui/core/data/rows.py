"""Which rows an analysis uses, and how they depend on one another."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from resample_gui.core.arrays import Floats, Ints, Mask
from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import InputError, Problem, counted, exclusion, listed, quoted
from resample_gui.core.rounding import measured_percent

# A column that an analysis uses, and the parameter that names it.
Use = tuple[str, str]
# Losing a larger share of the rows to missing values is a warning.
MANY_LOST = 0.1
_SHARED_FIELDS = ("group_by", "order_by", "for_each", "strata")


@dataclass(frozen=True, eq=False)
class Rows:
    """The usable rows of the columns in use, in time order where there is one."""

    table: Table
    groups: Column | None = None
    times: Column | None = None
    problems: tuple[Problem, ...] = ()

    def take(self, rows: Ints | Mask) -> "Rows":
        groups, times = (None if column is None else column.take(rows) for column in (self.groups, self.times))
        return Rows(self.table.take(rows), groups and groups.as_category(), times, self.problems)


def usable_rows(
    table: Table,
    uses: Iterable[Use],
    group_by: str | None,
    order_by: str | None,
    column_sets: Sequence[Sequence[str]] = (),
    may_lack: Collection[str] = (),
) -> Rows:
    """The rows that are complete in every column or, given `column_sets`, in one of those and the other columns.

    Gaps in a predictor that rows `may_lack` lose no row.
    """
    if group_by is not None and order_by is not None:
        raise InputError("Rows can be grouped or in time order, but not both. Remove one of the two.", "order_by")
    fields = dict(uses) | {
        name: field for name, field in ((group_by, "group_by"), (order_by, "order_by")) if name is not None
    }
    used = Table(tuple(table.column(name, field) for name, field in fields.items()), kept=table.kept)
    in_sets = {name for columns in column_sets for name in columns}
    shared = [name for name, field in fields.items() if name not in in_sets or field in _SHARED_FIELDS]
    shared = [name for name in shared if name not in may_lack or fields[name] != "predictors"]
    used, problems = _complete(used, [[*columns, *shared] for columns in column_sets or [()]], fields)
    if order_by is not None:
        used = used.take(np.argsort(times_in(used, order_by).values, kind="stable"))
        return Rows(used, times=used.column(order_by), problems=problems)
    groups = None if group_by is None else used.column(group_by).as_category()
    if groups is not None and len(groups.levels) < 2:
        raise InputError(f'"{group_by}" has one value, so there is only one group. Choose another column.', "group_by")
    return Rows(used, groups, problems=problems)


def times_in(table: Table, name: str) -> Column:
    if (column := table.column(name, "order_by")).kind == "category":
        raise InputError(
            f'"{name}" holds text, which gives no order in time. Choose a column of dates or numbers.', "order_by"
        )
    return column


def complete_in(table: Table, names: Iterable[str]) -> Mask:
    gaps = [column.present for name in names if (column := table.column(name)).missing]
    return np.logical_and.reduce(gaps) if gaps else np.ones(table.rows, bool)


def ends_early(present: Mask) -> bool:
    """Whether the only gaps are at the end, as when columns of different lengths stand side by side."""
    return not present.all() and bool(present[: np.count_nonzero(present)].all())


def _complete(table: Table, column_sets: list[list[str]], fields: dict[str, str]) -> tuple[Table, tuple[Problem, ...]]:
    gaps_of_sets = {
        tuple(column for column in table.columns if column.missing and column.name in names)
        for names in map(set, column_sets)
    }
    usable, problems = np.zeros(table.rows, bool), []
    for gaps in sorted(gaps_of_sets, key=lambda columns: [column.name for column in columns]):
        complete = complete_in(table, (column.name for column in gaps))
        usable |= complete
        _require_two(complete, gaps, fields)
        if gaps:
            problems.append(_about_gaps(complete, gaps, alone=len(gaps_of_sets) == 1))
    return table if usable.all() else table.take(usable), tuple(problems)


def _where(gaps: Sequence[Column]) -> str:
    emptiest = sorted(gaps, key=lambda column: -column.missing)
    return listed(f'{column.missing:,} in "{column.name}"' for column in emptiest)


def _require_two(complete: Mask, gaps: Sequence[Column], fields: dict[str, str]) -> None:
    if (count := np.count_nonzero(complete)) < 2:
        cause = f"Values are missing ({_where(gaps)}). Leave out the emptiest columns."
        raise InputError(
            f"Resampling needs at least 2 usable rows, but there {'is 1' if count else 'are none'}. "
            f"{cause if gaps else 'Use a larger table.'}",
            fields[max(gaps, key=lambda column: column.missing).name] if gaps else None,
        )


def _about_gaps(complete: Mask, gaps: Sequence[Column], alone: bool) -> Problem:
    """`alone` says that these rows are lost to the whole analysis, and not only to what uses these columns."""
    rows, lost = len(complete), int(np.count_nonzero(~complete))
    names = quoted(column.name for column in gaps)
    if not alone and len(gaps) == 1 and ends_early(complete):
        return exclusion(f"{names} ends after {counted(rows - lost, 'row')} of {rows:,}.")
    start = "Left out" if alone else f"From what uses {names}, left out"
    message = f"{start} {counted(lost, 'row')} of {rows:,} for missing values ({_where(gaps)})."
    if lost <= MANY_LOST * rows:
        return exclusion(message)
    danger = f"That is {measured_percent(lost / rows)}, so the result may be biased if those rows differ from the rest."
    return exclusion(message, danger=danger)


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
