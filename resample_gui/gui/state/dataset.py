"""A data file once it is loaded, with what the window shows of it. It is loaded off the main thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from resample_gui.core.arrays import Floats
from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.preparing.recipe import Recipe
from resample_gui.core.running.runner import computing
from resample_gui.core.running.stopping import checkpoint
from resample_gui.core.spec.reading import Reading
from resample_gui.files.data_copy import DataCopy
from resample_gui.report.fit import some_rows

if TYPE_CHECKING:
    from resample_gui.files.reader import Loaded

_BARS = 14
_VALUES_IN_BARS = 50_000
_SAMPLE_CELLS = 200_000
_FEW_LEVELS = 10


@dataclass(frozen=True, eq=False)
class Dataset:
    """`sample` is a spread of rows, few enough to choose presets from without delay.

    `loaded` gives the table under other kinds, another filter or other steps, without the file.
    """

    copy: DataCopy
    recipe: Recipe
    table: Table
    sample: Table
    doubtful: bool
    loaded: "Loaded"

    @property
    def path(self) -> Path:
        return self.copy.source

    @property
    def reading(self) -> Reading:
        return self.recipe.reading

    def before_step(self, position: int) -> Table:
        """The table that a step at this position is taken on."""
        return Recipe(prepare=self.recipe.prepare[:position]).prepared(self.loaded.table())

    @cached_property
    def key(self) -> str:
        """The same for any two that hold the same table."""
        return f"{self.copy.fingerprint} {self.recipe.model_dump_json()}"


def load_dataset(
    copy: DataCopy, recipe: Recipe, progress: Callable[[float], None], before: Dataset | None = None
) -> Dataset:
    """If `before` is of the same file, that is read again only if its layout is to change."""
    from resample_gui.files import reader

    reading = recipe.before_steps
    if before is not None and before.copy.path == copy.path and before.loaded.serves(reading):
        loaded = before.loaded.under(reading)
    else:
        loaded = reader.read(copy.path, reading, progress)
    table = recipe.prepared(loaded.table())
    rows = min(5_000, max(_SAMPLE_CELLS // len(table.columns), 500))
    sample = table if table.rows <= rows else table.take(some_rows(table.rows, rows))
    # The list of columns shows these counts, which in a long table are work for this thread.
    for column in table.columns if sample is not table else ():
        checkpoint()
        _ = column.missing
    return Dataset(copy, recipe, table, sample, reader.needs_preview(table), loaded)


def bars(column: Column) -> Floats:
    """Heights from 0 to 1, from few enough values to be worked out while the column is drawn."""
    column = column.take(slice(None, None, max(1, len(column.values) // _VALUES_IN_BARS)))
    values = column.values[column.present]
    if column.kind == "category":
        counts = np.bincount(values, minlength=1)
        counts = counts if len(counts) <= _BARS else np.sort(counts)[: -_BARS - 1 : -1]
    elif len(values):
        with np.errstate(invalid="ignore"):
            shares = np.nan_to_num((values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2), nan=0.5)
        counts = np.histogram(shares, _BARS, (0, 1))[0]
    else:
        counts = np.zeros(1, int)
    return counts / max(counts.max(), 1)


def likely_roles(sample: Table) -> tuple[str, list[str]]:
    """For an analysis file that names none, should a method that predicts be chosen.

    The response is the first column that is no label, and the predictor what goes best with it.
    """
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


def is_classes(column: Column) -> bool:
    return column.kind == "category" or bool(np.isin(column.values[column.present], (0, 1)).all())
