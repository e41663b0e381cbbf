"""Statistics with their rows: what the bootstrap and the jackknife both start from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Ints
from resample_gui.core.problems import InputError, Problem, counted, note, warning
from resample_gui.core.rows import Rows, stable_order
from resample_gui.core.statistics.base import Statistic
from resample_gui.core.statistics.estimator import Estimator, Stacked, Within
from resample_gui.core.stopping import checkpoint
from resample_gui.core.table import Table
from resample_gui.core.units import Units

MOST_LEVELS = 200
FEW_ROWS = 15
FEW_GROUPS = 20


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Rows
    estimator: Estimator
    units: Units
    problems: tuple[Problem, ...]

    @property
    def table(self) -> Table:
        return self.rows.table


def wanted_rows(rows: Rows, statistics: Sequence[Statistic]) -> tuple[Rows, list[Problem]]:
    """Without the rows that none of the statistics is about."""
    masks = [mask for statistic in statistics if (mask := statistic.wanted(rows.table)) is not None]
    if len(masks) < len(statistics) or (wanted := np.logical_or.reduce(masks)).all():
        return rows, []
    others = counted(int((~wanted).sum()), "row")
    return rows.take(np.flatnonzero(wanted)), [note(f"Left out {others} in neither of the groups that are compared.")]


def build_sample(rows: Rows, statistics: Sequence[Statistic], for_each: str | None, within: str | None) -> Sample:
    """`for_each` repeats the statistics for each level of a column, and `within` names further strata."""
    rows, problems = wanted_rows(rows, statistics)
    strata = None if rows.times else _strata(rows, statistics, for_each, within)
    if strata is not None and rows.groups is None:
        # With each stratum in one stretch of rows, the draws need no rearranging.
        order = stable_order(strata, int(strata.max()))
        rows, strata = rows.take(order), strata[order]
    units = Units.of(rows.table.rows, None if rows.groups is None else rows.groups.values, strata)
    if within is not None and len(units.edges) > len(units):
        raise InputError(
            f'Each stratum of "{within}" has one {"row" if rows.groups is None else "group"}, which leaves nothing to '
            "vary. Remove the strata, or choose a column with fewer values.",
            "strata",
        )
    parts = [part for statistic in statistics for part in _estimators(statistic, rows.table, for_each)]
    estimator = parts[0] if len(parts) == 1 else Stacked(parts)
    checkpoint()
    return Sample(rows, estimator, units, (*problems, *estimator.problems, *_about_size(rows, units)))


def _strata(rows: Rows, statistics: Sequence[Statistic], for_each: str | None, within: str | None) -> Ints | None:
    """A label for each unit."""
    table, groups = rows.table, rows.groups
    labels = [(name, table.column(name).as_category().values) for name in (for_each, within) if name is not None]
    combined = None
    for name, each in [*labels, *((None, statistic.strata(table)) for statistic in statistics)]:
        if each is not None and groups is not None:
            each = groups_own(each, groups.values)
            if each is None and name is not None and name == within:
                raise InputError(
                    f'Some groups of "{groups.name}" have several values of "{name}", '
                    "so they cannot be resampled whole "
                    "within it. Remove the strata.",
                    "strata",
                )
        if each is not None:
            combined = (
                each if combined is None else np.unique(combined * (int(each.max()) + 1) + each, return_inverse=True)[1]
            )
    return combined


def groups_own(values: np.ndarray, groups: Ints) -> np.ndarray | None:
    """Each group's value, if every group has only one."""
    own = np.empty(int(groups.max()) + 1, values.dtype)
    own[groups] = values
    return own if (own[groups] == values).all() else None


def _estimators(statistic: Statistic, table: Table, for_each: str | None) -> list[Estimator]:
    if for_each is None:
        return [statistic.estimator(table)]
    levels = table.column(for_each).as_category()
    if len(levels.levels) > MOST_LEVELS:
        raise InputError(
            f'"{for_each}" has {len(levels.levels):,} different values, more than the limit of {MOST_LEVELS}. Choose a '
            "column with fewer.",
            "for_each",
        )
    # The levels are those of the whole table, so that every part counts the same one.
    table = statistic.with_levels(table)
    parts: list[Estimator] = []
    for code, level in enumerate(levels.levels):
        checkpoint()
        where, own = f"{for_each} = {level}", levels.values == code
        try:
            part = statistic.estimator(table.take(own))
        except InputError as error:
            raise InputError(f"Where {where}: {error}", "for_each") from None
        part.problems = [replace(problem, message=f"Where {where}: {problem.message}") for problem in part.problems]
        parts.append(Within(own, part).named(*(f"{name}, {where}" for name in part.names)))
    return parts


def _about_size(rows: Rows, units: Units) -> list[Problem]:
    fewest = int(np.diff(units.edges).min())
    where = " in the smallest stratum" * (len(units.edges) > 2)
    if rows.groups is not None and (len(units) < FEW_GROUPS or fewest < FEW_GROUPS // 2):
        held = f'{counted(fewest, "group")} of "{rows.groups.name}"'
    elif rows.groups is None and fewest < FEW_ROWS:
        held = counted(fewest, "row")
    else:
        return []
    return [
        warning(
            f"With only {held}{where}, resampling sees little of the true variation, so standard errors and intervals "
            "tend to be too small. Treat them as rough."
        )
    ]
