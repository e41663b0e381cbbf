"""Statistics with their rows: what the bootstrap and the jackknife both start from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.arrays import Ints
from resample_gui.core.data.rows import Rows, stable_order
from resample_gui.core.data.table import Table
from resample_gui.core.data.units import Units, crossed, groups_own
from resample_gui.core.estimators.base import Estimator, Stacked, within
from resample_gui.core.inference.own_rows import concatenated, shared_rows
from resample_gui.core.inference.textbook import Textbook, textbook_errors
from resample_gui.core.problems import InputError, Problem
from resample_gui.core.result import computed
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.statistics.base import Statistic, wanted_rows

MOST_LEVELS = 200


@dataclass(frozen=True, eq=False)
class Sample:
    """Statistics whose gaps differ each have a copy of their own rows, so `rows` may hold a row more than once."""

    rows: Rows
    estimator: Estimator
    units: Units
    problems: tuple[Problem, ...]

    @property
    def table(self) -> Table:
        return self.rows.table

    @property
    def rows_used(self) -> int:
        kept = self.table.kept
        return self.table.rows if kept is None else int(np.count_nonzero(np.bincount(kept)))

    @computed
    def textbook(self) -> list[Textbook | None]:
        """For each of its names."""
        return textbook_errors(self.estimator)


def build_sample(rows: Rows, statistics: Sequence[Statistic], for_each: str | None, strata: str | None) -> Sample:
    """`for_each` repeats the statistics for each level of a column, and `strata` names one to resample within."""
    blocks, problems = shared_rows(rows, statistics)
    arranged = []
    for block in blocks:
        own = [statistics[position] for position in block.statistics]
        wanted, left_out = wanted_rows(block.rows, own)
        arranged.append(_in_strata(wanted, own, for_each, strata))
        problems += left_out
    block_of_row = np.repeat(np.arange(len(blocks)), [own.table.rows for own, _ in arranged])
    found: dict[int, list[Estimator]] = {}
    for number, (block, (block_rows, _)) in enumerate(zip(blocks, arranged)):
        for position in block.statistics:
            parts = _estimators(statistics[position], block_rows, for_each)
            found[position] = [within(block_of_row == number, part) for part in parts]
    parts = [part for position in sorted(found) for part in found[position]]
    estimator = parts[0] if len(parts) == 1 else Stacked(parts)
    checkpoint()
    all_rows, units = zip(*arranged)
    return Sample(concatenated(all_rows), estimator, Units.joined(units), (*problems, *estimator.problems))


def _in_strata(
    rows: Rows, statistics: Sequence[Statistic], for_each: str | None, column: str | None
) -> tuple[Rows, Units]:
    strata = None if rows.times else _strata(rows, statistics, for_each, column)
    if strata is not None and rows.groups is None:
        # With each stratum in one stretch of rows, the draws need no rearranging.
        order = stable_order(strata, int(strata.max()))
        rows, strata = rows.take(order), strata[order]
    units = Units.of(rows.table.rows, None if rows.groups is None else rows.groups.values, strata)
    if column is not None and len(units.edges) > len(units):
        raise InputError(
            f'Each stratum of "{column}" has one {"row" if rows.groups is None else "group"}, which leaves nothing to '
            "vary. Remove the strata, or choose a column with fewer values.",
            "strata",
        )
    return rows, units


def _strata(rows: Rows, statistics: Sequence[Statistic], for_each: str | None, column: str | None) -> Ints | None:
    """A label for each unit."""
    table, groups = rows.table, rows.groups
    labels = [(name, table.column(name).as_category().values) for name in (for_each, column) if name is not None]
    combined = None
    for name, labels_of_rows in [
        *labels,
        *((None, own) for statistic in statistics for own in statistic.strata(table)),
    ]:
        each: Ints | None = labels_of_rows
        if groups is not None:
            each = groups_own(labels_of_rows, groups.values)
            if each is None and name is not None and name == column:
                raise InputError(
                    f'Some groups of "{groups.name}" have several values of "{name}", so they cannot be resampled '
                    "whole within it. Remove the strata.",
                    "strata",
                )
        if each is not None:
            combined = each if combined is None else crossed(combined, each)
    return combined


def _estimators(statistic: Statistic, rows: Rows, for_each: str | None) -> list[Estimator]:
    if not (own := statistic.own_rows(rows.table)).all():
        return [within(own, part) for part in _estimators(statistic, rows.take(own), for_each)]
    if for_each is None:
        return [statistic.estimator_of(rows)]
    levels = rows.table.column(for_each).as_category()
    if len(levels.levels) > MOST_LEVELS:
        raise InputError(
            f'"{for_each}" has {len(levels.levels):,} different values, more than the limit of {MOST_LEVELS}. Choose a '
            "column with fewer.",
            "for_each",
        )
    # The levels are those of the whole table, so that every part counts the same one.
    rows = replace(rows, table=statistic.with_levels(rows.table))
    parts: list[Estimator] = []
    for code, level in enumerate(levels.levels):
        checkpoint()
        where, of_level = f"{for_each} = {level}", levels.values == code
        try:
            part = statistic.estimator_of(rows.take(of_level))
        except InputError as error:
            raise InputError(f"Where {where}: {error}", "for_each") from None
        part.problems = [replace(problem, message=f"Where {where}: {problem.message}") for problem in part.problems]
        parts.append(within(of_level, part).named(*(f"{name}, {where}" for name in part.names)))
    return parts
