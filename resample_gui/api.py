"""The functions that programs call."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from resample_gui.core.analysis import Analysis, as_analysis, as_reading, steps
from resample_gui.core.data.table import Table, suggestion
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.methods.nested import NestedCrossValidation
from resample_gui.core.methods.new_rows import NewRows, Predictor
from resample_gui.core.prediction.comparison import told_apart
from resample_gui.core.problems import InputError
from resample_gui.core.result import Result
from resample_gui.core.running.cluster import runner_for
from resample_gui.core.running.memory import within_memory
from resample_gui.core.spec.reading import Reading
from resample_gui.files import saved
from resample_gui.files.other_tables import new_rows, second_table

AnalysisLike = Analysis | Mapping[str, Any] | str | os.PathLike[str]


def load(source: Any, reading: Reading | Mapping[str, Any] | None = None) -> Table:
    """The table in a data file, a DataFrame, or a mapping of names to arrays. `reading` holds any import choices."""
    from resample_gui.files import reader

    with within_memory():
        return reader.load(source, as_reading(reading))


def _declared(analysis: AnalysisLike) -> Analysis:
    return saved.read_analysis(Path(analysis)) if isinstance(analysis, str | os.PathLike) else as_analysis(analysis)


def prepared_table(analysis: Analysis, table: Any = None) -> Table | None:
    """What the analysis is of, once its steps have been taken."""
    recipe = analysis.recipe
    if table is None and analysis.data is not None:
        table = load(data := Path(analysis.data), recipe.before_steps)
        if analysis.fingerprint is not None:
            changed = saved.about_change(analysis.fingerprint, saved.fingerprint(data), data)
            table = replace(table, problems=(*changed, *table.problems))
    elif table is not None and not isinstance(table, Table):
        table = load(table, recipe.before_steps)
    return None if table is None else recipe.prepared(table)


def results_of(analysis: Analysis, prepared: Table | None, executor: Executor | Any = None) -> Iterator[Result]:
    second = None if prepared is None else second_table(analysis, prepared)
    return (step for step in steps(analysis, prepared, runner_for(executor), second=second) if isinstance(step, Result))


def stream(analysis: AnalysisLike, table: Any = None, executor: Executor | Any = None) -> Iterator[Result]:
    """Partial results, and last the complete one. To cancel is to stop iterating.

    `analysis` may also be the path of a saved one. `table` is a Table, or anything that `load` takes, and may be
    left out if the analysis names its data. `executor` is a `concurrent.futures.Executor` or a Dask client.
    """
    analysis = _declared(analysis)
    return results_of(analysis, prepared_table(analysis, table), executor)


def run(analysis: AnalysisLike, table: Any = None, executor: Executor | Any = None) -> Result:
    """The complete result, always computed afresh. The arguments are those of `stream`."""
    for result in stream(analysis, table, executor):  # noqa: B007
        pass
    return result


def predict(
    analysis: AnalysisLike, new_data: Any, table: Any = None, executor: Executor | Any = None, model: str | None = None
) -> NewRows:
    """One of `entries` for each row of `new_data`, which is a Table or anything that `load` takes.

    The model is the one that the cross-validation selects, or else the candidate that is named, fitted to all rows.
    """
    analysis = _declared(analysis)
    if not isinstance(analysis.method, CrossValidation | NestedCrossValidation):
        raise InputError(f"{analysis.method.label} has no model to predict with. Give a cross-validation.", "method")
    names = [each.name for each in told_apart(analysis.method.models, analysis.method.predictors)]
    if model is not None and model not in names:
        raise InputError(f'There is no model "{model}". {suggestion(model, names, "models")}', "models")
    prepared = prepared_table(analysis, table)
    result = deque(results_of(analysis, prepared, executor), maxlen=1)[0]
    assert prepared is not None
    return new_rows(
        new_data, analysis.recipe, Predictor(result, None if model is None else names.index(model)), prepared
    )
