"""A second file, or new rows, read and prepared as the table that a model was fitted to."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from resample_gui.core.analysis import Analysis
from resample_gui.core.data.filters import select_rows, typed_value
from resample_gui.core.data.table import Column, Table
from resample_gui.core.data.tokens import mentions
from resample_gui.core.methods.new_rows import NewRows, Predictor, require_columns
from resample_gui.core.methods.predicting import PredictionMethod
from resample_gui.core.prediction.splits.second_file import SecondFile
from resample_gui.core.preparing.compute import Compute
from resample_gui.core.preparing.recipe import Recipe
from resample_gui.core.problems import InputError
from resample_gui.core.spec.reading import BY_COLUMN
from resample_gui.files.saved import about_change, fingerprint

# These say where the table lies in one file, and may not hold for another.
_LAYOUT = ("separator", "header_row", "header_rows", "encoding")


def second_table(analysis: Analysis, first: Table, path: Path | None = None) -> Table | None:
    """The table that the analysis tests on, if any. `path` is a copy to read in place of the file that it names."""
    method = analysis.method
    if not isinstance(method, PredictionMethod) or not isinstance(splits := method.splits, SecondFile):
        return None
    wanted = [*(name for name, _ in method.uses()), *filter(None, (method.group_by, method.order_by))]
    for name in wanted:
        first.column(name, "predictors")
    recipe, path = analysis.recipe, path or Path(splits.data)
    recipe = recipe.model_copy(update={"reading": recipe.reading.model_copy(update={"sheet": splits.sheet})})
    try:
        table = _like(path, recipe, wanted, first)[1]
    except InputError as error:
        raise InputError(f'In "{splits.name}": {error}', "data") from None
    changed = about_change(splits.fingerprint, fingerprint(path), path) if splits.fingerprint else []
    return replace(table, problems=(*changed, *table.problems))


def new_rows(source: Any, recipe: Recipe, predictor: Predictor, first: Table) -> NewRows:
    """No filter applies, so every row gets a line. `source` is anything that can be loaded."""
    reading = recipe.reading.model_copy(
        update={"sheet": None, "filter": (), "skip_hidden_rows": False, "skip_long_rows": False}
    )
    inputs, table = _like(source, recipe.model_copy(update={"reading": reading}), predictor.columns, first)
    return predictor.predict(table, inputs if inputs.rows == table.rows else None)


def inputs_of(recipe: Recipe, predictor: Predictor, first: Table) -> list[str]:
    """The columns to type for one new row. A lag is asked for as it is, since one row has no earlier ones."""
    given = [name for step in recipe.prepare if not isinstance(step, Compute) or step.has_lag for name in step.makes]
    return recipe.leading_to(predictor.columns, first.by_name, given)[1]


def _like(source: Any, recipe: Recipe, wanted: Sequence[str], first: Table) -> tuple[Table, Table]:
    """The table as read, and as prepared."""
    wanted = [*wanted, *(name for name in first.by_name if any(mentions(each, name) for each in recipe.reading.filter))]

    def lacking(table: Table) -> int:
        return sum(name not in table.by_name for name in recipe.leading_to(wanted, first.by_name, table.by_name)[1])

    table = source if isinstance(source, Table) else _read(source, recipe, first, lacking)
    own, needed = recipe.leading_to(wanted, first.by_name, table.by_name)
    # Rows that are still to come have no value yet of what is lagged, and take it from the first table.
    lagged = {
        name
        for step in own.prepare
        if isinstance(step, Compute) and step.has_lag
        for name in step.needs(needed)
        if name not in (step.order_by, step.within)
    }
    filled = table
    for name in (lagged - set(wanted) - table.by_name.keys()) & first.by_name.keys():
        column = first.column(name)
        filled = filled.with_column(
            replace(
                column, values=np.full(table.rows, -1 if column.kind == "category" else np.nan, column.values.dtype)
            )
        )
    require_columns(filled, needed)
    return table, own.prepared(select_rows(filled, own.before_steps.filter), first)


def _read(source: Any, recipe: Recipe, first: Table, lacking: Callable[[Table], int]) -> Table:
    """With the first table's layout if that finds the columns, and else with its own."""
    from resample_gui.files import reader

    chosen = recipe.reading
    plain = chosen.model_copy(
        update={"range": None, "filter": (), **{name: type(getattr(chosen, name))() for name in BY_COLUMN}}
    )
    afresh = plain.model_copy(update=dict.fromkeys(_LAYOUT))
    found, errors = [], []
    for reading in [plain, *([afresh] if afresh != plain else []), afresh.model_copy(update={"header_row": 1})]:
        try:
            found.append(reader.read(source, reading, lambda _: None))
        except InputError as error:
            errors.append(error)
        if found and not lacking(found[-1].unfiltered):
            break
    if not found:
        raise errors[0]
    loaded = min(found, key=lambda each: lacking(each.unfiltered))
    names = loaded.unfiltered.by_name
    changed = {name for step in recipe.prepare for name in step.makes}
    kinds = {name: first.column(name).kind for name in names if name in first.by_name and name not in changed}
    by_column: dict[str, Any] = {
        "kinds": {
            name: kind
            for name, kind in (kinds | chosen.kinds).items()
            if name in names and (kind != names[name].kind and names[name].present.any())
        },
        "missing_codes": {name: codes for name, codes in chosen.missing_codes.items() if name in names},
        "keep_case": tuple(name for name in chosen.keep_case if name in names),
        "keep_markers": tuple(name for name in chosen.keep_markers if name in names),
    }
    return loaded.under(loaded.reading.model_copy(update=by_column)).table()


def typed_row(texts: Mapping[str, str], first: Table) -> Table:
    """One row, whose columns have the kinds that they have in the first table. An empty text is missing."""
    return Table(tuple(_typed(first.column(name), text.strip()) for name, text in texts.items()))


def _typed(like: Column, text: str) -> Column:
    if like.kind == "category":
        return Column(like.name, "category", np.array([0 if text else -1], np.int32), [text] if text else [])
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InputError(f'"{like.name}" {text} could be read in two ways. Leave the comma out, or use a point.')
    return Column(like.name, like.kind, np.array([typed_value(like, text.replace(",", ".")) if text else np.nan]))
