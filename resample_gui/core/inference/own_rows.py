"""Gives each statistic its own complete rows, so that one column's gaps cost another nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from resample_gui.core.data.rows import Rows, complete_in, ends_early
from resample_gui.core.data.table import Column, Table
from resample_gui.core.problems import Problem, note, quoted
from resample_gui.core.statistics.base import Statistic


@dataclass(frozen=True, eq=False)
class SharedRows:
    """Rows that are resampled together, and the positions of the statistics that use them."""

    rows: Rows
    statistics: list[int]


def shared_rows(rows: Rows, statistics: Sequence[Statistic]) -> tuple[list[SharedRows], list[Problem]]:
    # A series is resampled in runs of time, which every statistic shares.
    if rows.times is not None or not any(column.missing for column in rows.table.columns):
        return [SharedRows(rows, list(range(len(statistics))))], []
    blocks: dict[bytes | int, SharedRows] = {}
    notes = []
    for position, statistic in enumerate(statistics):
        if rows.groups is None and (samples := _separate_samples(statistic, rows.table)):
            blocks[position] = SharedRows(concatenated([_only(rows, own, samples) for own in samples]), [position])
            names = quoted(name for own in samples for name in own)
            notes.append(note(f"{names} have different lengths, so they are taken as separate samples, not pairs."))
            continue
        own = statistic.own_rows(rows.table)
        if (key := own.tobytes()) not in blocks:
            blocks[key] = SharedRows(rows.take(np.flatnonzero(own)), [])
        blocks[key].statistics.append(position)
    return list(blocks.values()), notes


def _separate_samples(statistic: Statistic, table: Table) -> list[list[str]]:
    """The columns of each sample, if they stand side by side and only end at different rows, or else nothing."""
    samples = statistic.column_sets()
    present = [complete_in(table, columns) for columns in samples]
    side_by_side = all(each.all() or ends_early(each) for each in present)
    return samples if side_by_side and len({int(each.sum()) for each in present}) > 1 else []


def _only(rows: Rows, own: list[str], samples: list[list[str]]) -> Rows:
    """The rows of one sample, with the other samples' columns emptied."""
    taken = rows.take(np.flatnonzero(complete_in(rows.table, own)))
    others = {name for sample in samples for name in sample} - set(own)
    columns = tuple(
        replace(column, values=np.full(taken.table.rows, np.nan))
        if column.name in others and column.kind == "number"
        else column
        for column in taken.table.columns
    )
    return replace(taken, table=replace(taken.table, columns=columns))


def concatenated(parts: Sequence[Rows]) -> Rows:
    """One after another. A group that lies in several parts becomes a separate group in each."""
    first = parts[0]
    if len(parts) == 1:
        return first
    columns = tuple(
        replace(same[0], values=np.concatenate([each.values for each in same]))
        for same in zip(*(part.table.columns for part in parts))
    )
    table = Table(columns, kept=np.concatenate([part.table.row_numbers - 1 for part in parts]))
    if first.groups is None:
        return replace(first, table=table)
    codes, levels = [], list[str]()
    for groups in (part.groups for part in parts if part.groups is not None):
        codes.append(groups.values + len(levels))
        levels += groups.levels
    return replace(first, table=table, groups=Column(first.groups.name, "category", np.concatenate(codes), levels))
