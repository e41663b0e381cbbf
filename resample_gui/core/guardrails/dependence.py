"""Warnings that rows which are taken as independent seem not to be: they come in groups, or in time order."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from resample_gui.core.arrays import Floats, Ints
from resample_gui.core.data.rows import Rows, Use
from resample_gui.core.data.table import Column, Table
from resample_gui.core.data.units import groups_own
from resample_gui.core.guardrails.names import names_a_counter, names_individuals, names_places, names_times
from resample_gui.core.problems import Fix, Problem, quoted, warning
from resample_gui.core.rounding import number
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.theory.series import lag_correlation

# Each row's share of the result's error, (series, rows), for a table with no gaps. Independent rows have independent
# shares, and the result is only too sure of itself if they do not.
Shares = Callable[[Table], Floats]

_MOST_ROWS, _MOST_UNNAMED = 3_000, 60
_FEWEST_GROUPS = 4
# How sure the data must be that a column's rows are alike, and by how much that must multiply the variance: when its
# name suggests groups, when each value lies within one of the compared groups, and when only its layout suggests them.
_NAMED, _NESTED, _LAID_OUT = (0.1, 1.3), (0.01, 1.5), (0.001, 2.0)
# Means that follow a column's numbers this closely are the effect of a dose or an age, not of separate units.
_STEADY_TREND = 0.85
_FEWEST_TIMES, _MOST_ROWS_A_TIME = 15, 5
# A lag-one correlation of 0.2 multiplies a variance by 1.5. It must also lie this many standard errors from 0.
_LEAST_MEMORY, _MEMORY_ERRORS = 0.2, 2.6
# The correlation with time from which a column is said to drift.
_DRIFTS = 0.5


class _Evidence:
    """The first rows in use. Neighbours are kept together, since a spread of rows would part a group's."""

    def __init__(self, table: Table, rows: Rows, shares: Shares) -> None:
        self._rows, self._shares = rows, shares
        self.first = np.arange(min(rows.table.rows, _MOST_ROWS))
        numbers = rows.table.kept
        self.positions: Ints = self.first if numbers is None else numbers[: len(self.first)]
        if table.kept is not None and numbers is not None:
            self.positions = np.searchsorted(table.kept, self.positions)

    @cached_property
    def shares(self) -> Floats:
        found = self._shares(self._rows.table.take(self.first))
        found = found[np.isfinite(found).all(axis=1) & (np.ptp(found, axis=1) > 0)]
        return found / np.abs(found).max(axis=1, keepdims=True)

    def of(self, column: Column) -> Column:
        return column.take(self.positions)


def about_dependence(table: Table, rows: Rows, uses: Sequence[Use], shares: Shares) -> Iterator[Problem]:
    used, evidence = {name for name, _ in uses}, _Evidence(table, rows, shares)
    explained = {name for name, field in uses if field != "predictors"}
    compared = [evidence.of(table.column(name)) for name, field in uses if field == "by"]
    found = _repeated_units(table, used, explained, compared, evidence) or _time_order(table, explained, evidence)
    if found is not None:
        yield found


def _repeated_units(
    table: Table, used: set[str], explained: set[str], compared: list[Column], evidence: _Evidence
) -> Problem | None:
    free = [column for column in table.columns if column.name not in used and column.kind != "date"]
    for column in table.columns:
        if column.name not in explained and names_individuals(column.name) and _repeats(column):
            return _grouped(column, "If those rows belong together, treating")
    named = [column for column in free if names_places(column.name)]
    for column in [*named, *(each for each in free[:_MOST_UNNAMED] if each not in named)]:
        checkpoint()
        own = evidence.of(column)
        demands = (_NAMED if column in named else _demands_by_layout(own, compared)) if _repeats(own) else None
        if demands and _alike(own, evidence.shares, *demands, unless_trend=demands == _LAID_OUT):
            return _grouped(column, "Those rows are more alike than others. If they belong together, treating")
    return None


def _grouped(column: Column, reason: str) -> Problem:
    each = f"{(len(column.values) - column.missing) / column.distinct:,.1f}".removesuffix(".0")
    return warning(
        f'Each "{column.name}" appears in {each} rows on average. {reason} them as independent makes the result look '
        "surer than it is.",
        Fix(f'Group by "{column.name}"', {"method": {"group_by": column.name}}),
    )


def _repeats(column: Column) -> bool:
    return column.kind != "date" and _FEWEST_GROUPS <= column.distinct <= (len(column.values) - column.missing) / 1.2


def _demands_by_layout(column: Column, compared: list[Column]) -> tuple[float, float] | None:
    """For labels that each lie in one of the compared groups, fill one stretch of rows, or are equally common."""
    if column.missing or names_times(column.name) or (column.kind == "number" and (column.values % 1).any()):
        return None
    codes = column.as_category().values
    sizes, stretches = np.bincount(codes), 1 + np.count_nonzero(np.diff(codes))
    if any(groups_own(by.values, codes) is not None for by in compared):
        return _NESTED
    return _LAID_OUT if stretches == len(sizes) or sizes.min() == sizes.max() else None


def _alike(column: Column, shares: Floats, p_value: float, design_effect: float, unless_trend: bool) -> bool:
    """By the analysis of variance of the shares between the column's values."""
    from scipy.special import fdtrc

    codes = column.as_category().values[column.present]
    sizes = np.bincount(codes)
    for each in shares[:, column.present]:
        means = np.bincount(codes, each) / sizes
        between = sizes @ np.square(means - each.mean()) / (len(sizes) - 1)
        within = np.square(each - means[codes]).sum() / (len(codes) - len(sizes))
        sure = fdtrc(len(sizes) - 1, len(codes) - len(sizes), between / within) < p_value / len(shares)
        trend = column.kind == "number" and abs(np.corrcoef(means, np.arange(len(means)))[0, 1]) > _STEADY_TREND
        if sure and between / each.var(ddof=1) >= design_effect and not (unless_trend and trend and len(sizes) > 6):
            return True
    return False


def _time_order(table: Table, explained: set[str], evidence: _Evidence) -> Problem | None:
    clocks = [
        column
        for column in table.columns
        if column.kind == "date" or (column.kind == "number" and names_times(column.name))
    ]
    for column in clocks[:_MOST_UNNAMED]:
        own = evidence.of(column)
        if own.missing or not _is_clock(own, column.name in explained):
            continue
        order = np.argsort(own.values, kind="stable")
        memory = max((lag_correlation(each[order] - each.mean()) for each in evidence.shares), default=0)
        if memory > max(_LEAST_MEMORY, _MEMORY_ERRORS / np.sqrt(len(order))):
            return warning(
                f'Rows that are close in "{column.name}" are alike (each has a correlation of {number(memory)} with '
                "the next). Treating a time series as independent rows makes the result look surer than it is.",
                Fix(f'Put in time order by "{column.name}"', {"method": {"order_by": column.name}}),
            )
    return None


def _is_clock(column: Column, is_measured: bool) -> bool:
    """A number named like a time may be a duration, so it must also run one way down the file."""
    if column.distinct < _FEWEST_TIMES:
        return False
    if column.kind == "date":
        return True
    steps = np.diff(column.values)
    regular = not is_measured or np.ptp(steps) <= 1e-6 * abs(steps[0])
    one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(one_way and regular and len(column.values) <= _MOST_ROWS_A_TIME * column.distinct)


def about_shared_drift(rows: Rows, uses: Sequence[Use]) -> Iterator[Problem]:
    """Two columns that both drift go together whatever their relation, and no interval can allow for that."""
    names = dict.fromkeys(name for name, field in uses if field in ("columns", "response", "predictors"))
    if rows.times is None or rows.times.name in names or rows.table.rows < _FEWEST_TIMES:
        return
    drifting = []
    for column in map(rows.table.column, names):
        present = column.present
        if (
            column.kind == "number"
            and abs(np.corrcoef(column.values[present], rows.times.values[present])[0, 1]) > _DRIFTS
        ):
            drifting.append(column.name)
    if len(drifting) > 1:
        yield warning(
            f'{quoted(drifting)} each drift along "{rows.times.name}", which makes them go together even if they are '
            f'unrelated. Add "{rows.times.name}" as a predictor, or use a permutation test, which allows for drift.'
        )


def about_ids_as_predictors(table: Table, uses: Sequence[Use]) -> Iterator[Problem]:
    """A number that only labels the rows predicts by how the file happens to be sorted."""
    predictors = list(dict.fromkeys(name for name, field in uses if field == "predictors"))
    for name in predictors:
        column = table.column(name)
        if column.kind != "number" or not (names_individuals(name) or names_a_counter(name)):
            continue
        values = column.values[column.present]
        labels = column.distinct >= _FEWEST_GROUPS and not (values % 1).any()
        if labels and (names_individuals(name) or column.distinct == len(values)):
            others = [other for other in predictors if other != name]
            yield warning(
                f'"{name}" looks like an ID, but it is used as a number to predict from. Anything that it finds '
                "comes from how the rows were numbered, and will not hold for new ones.",
                Fix(f'Remove "{name}"', {"method": {"predictors": others}}) if others else None,
            )
