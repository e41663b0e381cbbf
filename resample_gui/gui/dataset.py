"""A data file once it is loaded, with what the window shows of it. All of this is worked out off the main thread."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.running.runner import computing
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.saved import fingerprint
from resample_gui.report.fit import some_rows

_BARS = 14
_SAMPLE_CELLS = 200_000
_FEW_LEVELS = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    """`sample` is a spread of rows, few enough to choose presets from without delay."""

    path: Path
    reading: Reading
    table: Table
    sample: Table
    bars: list[Floats]
    fingerprint: str | None
    doubtful: bool


def load_dataset(path: Path, reading: Reading, progress: Callable[[float], None]) -> Dataset:
    from resample_gui.files import reader

    table = reader.load(path, reading, progress)
    sample = table.take(some_rows(table.rows, min(5_000, max(_SAMPLE_CELLS // len(table.columns), 500))))
    with computing():
        bars = [_bars(column) for column in table.columns]
    return Dataset(path, reading, table, sample, bars, fingerprint(path), reader.needs_preview(table))


def _bars(column: Column) -> Floats:
    """Heights from 0 to 1."""
    checkpoint()
    values = column.values[column.present] if column.missing else column.values
    values = values[:: max(1, len(values) // 50_000)]
    if column.kind == "category":
        counts = np.bincount(values, minlength=1)
        counts = counts if len(counts) <= _BARS else np.sort(counts)[: -_BARS - 1 : -1]
    elif len(values):
        shares = np.nan_to_num((values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2), nan=0.5)
        counts = np.histogram(shares, _BARS, (0, 1))[0]
    else:
        counts = np.zeros(1, int)
    return counts / max(counts.max(), 1)


def likely_roles(sample: Table) -> tuple[str, list[str]]:
    """A response and a predictor to start from: the first column that is no label, and what goes best with it."""
    usable = [column for column in sample.columns[:200] if _informative(column)] or list(sample.columns)
    response, others = usable[0], usable[1:]
    numbers = [column for column in others if column.kind == "number"]
    complete = np.logical_and.reduce([column.present for column in (response, *numbers)])
    if not numbers or complete.sum() < 3 or not _informative(response):
        return response.name, [column.name for column in (numbers or others)[:1]]
    names = tuple(column.name for column in numbers)
    with computing():
        strengths = associations(
            Design(response.take(complete), names, np.array([each.values[complete] for each in numbers]))
        )
    return response.name, [names[int(strengths.argmax())]]


def _informative(column: Column) -> bool:
    if column.kind == "date" or column.distinct < 2 or column.missing > len(column.values) / 2:
        return False
    if column.kind == "category":
        return column.distinct <= min(_FEW_LEVELS, len(column.values) / 2)
    # A column that only counts upward is a row number or a clock.
    return not ((np.diff(column.values) > 0).all() and (column.values % 1 == 0).all())
