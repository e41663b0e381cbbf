"""The functions that programs call."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from resample_gui.core.analysis import Analysis, as_analysis, as_reading, steps
from resample_gui.core.data.table import Table
from resample_gui.core.result import Result
from resample_gui.core.running.cluster import runner_for
from resample_gui.core.spec.reading import Reading
from resample_gui.files import saved

AnalysisLike = Analysis | Mapping[str, Any] | str | os.PathLike[str]


def load(source: Any, reading: Reading | Mapping[str, Any] | None = None) -> Table:
    """The table in a data file, a DataFrame, or a mapping of names to arrays. `reading` holds any import choices."""
    from resample_gui.files import reader

    return reader.load(source, as_reading(reading))


def stream(analysis: AnalysisLike, table: Any = None, executor: Executor | Any = None) -> Iterator[Result]:
    """Partial results, and last the complete one. To cancel is to stop iterating.

    `analysis` may also be the path of a saved one. `table` is a Table, or anything that `load` takes, and may be
    left out if the analysis names its data. `executor` is a `concurrent.futures.Executor` or a Dask client.
    """
    analysis = saved.read_analysis(Path(analysis)) if isinstance(analysis, str | os.PathLike) else as_analysis(analysis)
    if table is None and analysis.data is not None:
        table = load(data := Path(analysis.data), analysis.reading)
        if analysis.fingerprint is not None:
            table = replace(
                table,
                problems=(*saved.about_change(analysis.fingerprint, saved.fingerprint(data), data), *table.problems),
            )
    elif table is not None and not isinstance(table, Table):
        table = load(table, analysis.reading)
    return (step for step in steps(analysis, table, runner_for(executor)) if isinstance(step, Result))


def run(analysis: AnalysisLike, table: Any = None, executor: Executor | Any = None) -> Result:
    """The complete result, always computed afresh. The arguments are those of `stream`."""
    for result in stream(analysis, table, executor):  # noqa: B007
        pass
    return result
