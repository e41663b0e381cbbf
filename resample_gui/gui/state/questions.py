"""The questions that a new analysis starts from, and the settings that answer each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from resample_gui.core.data.rows import complete_in
from resample_gui.core.data.table import Column, Table
from resample_gui.core.design.design import MOST_CLASSES
from resample_gui.core.guardrails.names import names_times
from resample_gui.core.spec.fields import fields_of
from resample_gui.gui.state.comparing import comparison, makes_groups
from resample_gui.gui.state.dataset import is_classes
from resample_gui.gui.state.draft import METHODS, Draft, Values
from resample_gui.gui.state.edits import started
from resample_gui.gui.state.presets import Presets

# With fewer rows than this in a fold, its score is mostly noise.
_ROWS_A_FOLD = 3


class Asked(NamedTuple):
    """A column that a question needs. `suits` says which to offer."""

    name: str
    label: str
    suits: Callable[[Column], bool]


class Question(NamedTuple):
    """`draft` takes the table and the columns chosen. One that `has_predictors` also takes a list of those."""

    title: str
    example: str
    columns: tuple[Asked, ...]
    draft: Callable[[Table, Values], Draft]
    has_predictors: bool = False


def _is_number(column: Column) -> bool:
    return column.kind == "number"


def is_measure(column: Column) -> bool:
    """A number, or a category that is no name or ID."""
    return column.kind == "number" or (column.kind == "category" and len(column.levels) <= MOST_CLASSES)


def _prediction(table: Table, chosen: Values) -> Draft:
    response, roles = table.column(chosen["response"]), {name: chosen[name] for name in ("response", "predictors")}
    used = table.take(complete_in(table, [response.name, *roles["predictors"]]))
    model, most = "linear", used.rows // _ROWS_A_FOLD
    if is_classes(response):
        sizes = np.bincount(used.column(response.name).as_category().values, minlength=1)
        model, most = "logistic" if len(sizes) <= 2 else "lda", min(most, int(sizes.min()))
    presets = Presets(table, roles, {"kind": "cross_validation", "models": [{"kind": model}]})
    design, fields = presets.design, fields_of(METHODS["cross_validation"])
    if design is not None and design.terms() > design.rows / 2:
        # So many coefficients cannot be told apart without shrinking them.
        model = "ridge"
    splits = presets.start(fields["splits"], "k_fold") | {"folds": int(np.clip(most, 2, 10))}
    settings: Values = {"models": [presets.start(fields["models"], model)], "splits": splits}
    if is_classes(response):
        # Only a model or a metric for classes says that 0 and 1 are classes.
        settings["metric"] = presets.starting_metric(splits)
    return started(table, roles, "cross_validation", settings)


def _centre_of(column: Column) -> Values:
    return {"kind": "proportion" if column.kind == "category" else "mean", "column": column.name}


def _estimate(table: Table, chosen: Values) -> Draft:
    column = table.column(chosen["column"])
    return started(table, {"response": column.name, "predictors": []}, "bootstrap", {"statistic": [_centre_of(column)]})


def _relationship(table: Table, chosen: Values) -> Draft:
    y, x = table.column(chosen["y"]), table.column(chosen["x"])
    statistic: Values = {"kind": "correlation", "columns": [x.name, y.name]}
    if is_classes(y) or x.kind != "number":
        statistic = {"kind": "coefficients", "model": {"kind": "logistic" if is_classes(y) else "linear"}}
        statistic |= {"response": y.name, "predictors": [x.name]}
    return started(table, {"response": y.name, "predictors": [x.name]}, "bootstrap", {"statistic": [statistic]})


def _curve(table: Table, chosen: Values) -> Draft:
    """Doses that rise in multiples suggest a dose–response curve, and a clock an exponential."""
    x = table.column(chosen["x"])
    doses = np.unique(x.values[x.values > 0])
    in_multiples = len(doses) > 3 and np.median(doses) < doses.max() / 4
    curve = "dose_response" if in_multiples else "michaelis_menten"
    if (x.values < 0).any() or names_times(x.name):
        curve = "exponential"
    statistic = {"kind": "curve", "response": chosen["y"], "predictor": x.name, "curve": curve}
    return started(table, {"response": chosen["y"], "predictors": [x.name]}, "bootstrap", {"statistic": [statistic]})


QUESTIONS = {
    "predict": Question(
        "Predict something",
        "How well would a model do on new rows?",
        (Asked("response", "Predict", is_measure),),
        _prediction,
        has_predictors=True,
    ),
    "estimate": Question(
        "Estimate a number",
        "A mean, median or proportion, with its interval",
        (Asked("column", "Of", is_measure),),
        _estimate,
    ),
    "compare": Question(
        "Compare groups",
        "By how much do they differ?",
        (Asked("column", "Compare", is_measure), Asked("by", "Between", makes_groups)),
        comparison,
    ),
    "relate": Question(
        "Measure a relationship",
        "A correlation, a slope or an odds ratio",
        (
            Asked("y", "How does", is_measure),
            Asked("x", "go with", lambda column: column.kind == "date" or is_measure(column)),
        ),
        _relationship,
    ),
    "curve": Question(
        "Fit a curve",
        "Dose–response, saturation, decay or your own",
        (Asked("y", "Response", _is_number), Asked("x", "Dose or time", _is_number)),
        _curve,
    ),
}
