"""Each predictor's effect as a curve: the mean prediction when all rows are given one value of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from resample_gui.core.arrays import Array, Floats
from resample_gui.core.design.association import associations
from resample_gui.core.design.design import Design
from resample_gui.core.models.fitted import FittedModel
from resample_gui.core.models.regression.equation import LinearFit
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.report.chart import Axis, Chart, Colour, Line, Panel, Points
from resample_gui.report.dots import columns_axis
from resample_gui.report.fit import axis_of, jitter, shown_design, some_rows
from resample_gui.report.model_names import model_phrase

_MOST_PANELS, _MOST_LEVELS, _STEPS = 9, 12, 21
_MOST_ROWS, _FEWEST_ROWS, _CELLS = 60, 4, 1_000_000


def effects_chart(comparison: Comparison, position: int, positive: int, along: str | None) -> Chart:
    """This is Friedman's (2001) partial dependence."""
    design, model = shown_design(comparison, position), comparison.fitted_model(position)
    names, sample = _shown(design, model, along), design.take(some_rows(design.rows))
    count = int(np.clip(_CELLS // (design.terms() * _STEPS * len(names)), _FEWEST_ROWS, _MOST_ROWS))
    # Steps of the golden ratio fall in with no pattern in the order of the rows.
    rows = np.arange(design.rows) if design.rows <= count else ((jitter(count, 1) + 0.5) * design.rows).astype(int)
    background, panels, response = design.take(rows), [], design.response
    for name in names:
        values, x, axis = _values(sample, name)
        grid = background.take(np.tile(np.arange(len(rows)), len(values))).with_predictor(
            name, values.repeat(len(rows))
        )
        means = model.predict_design(grid).reshape(-1, len(values), len(rows)).mean(axis=2)
        curves: list[tuple[Floats, Colour, str]] = [(means[max(positive, 0)], "training", "")]
        if design.classes > 2:
            curves = [(each, level, response.levels[level]) for level, each in enumerate(means)]
        marks = [
            Line(x, y, colour=colour, width=2.5, label=label)
            if name in design.names
            else Points(x, y, colour=colour, symbol="diamond", size=10, label=label)
            for y, colour, label in curves
        ]
        panels.append(Panel("", marks, x=axis))
    label = f"Predicted {response.name}"
    if design.classes:
        label = "Probability" if design.classes > 2 else f"Probability of {response.levels[positive]}"
    some = f" ({len(names)} of {len(design.predictors):,} predictors)" if len(names) < len(design.predictors) else ""
    chart = Chart(
        "Effects",
        f"Effects on {response.name} in {model_phrase(comparison.candidates[position])}{some}",
        Axis(),
        Axis(label),
        caption="Each curve is the mean prediction of the fit to all rows when a sample of the rows is given that "
        "value of one predictor. It shows what the model does, and not what changing the predictor would cause.",
    )
    return replace(chart, panels=panels) if len(panels) > 1 else replace(chart, x=axis, marks=marks)


def _shown(design: Design, model: FittedModel, along: str | None) -> Sequence[str]:
    """The one asked for, and then the strongest of those that the fit uses."""
    if len(design.predictors) <= _MOST_PANELS:
        return design.predictors
    strengths = associations(design.take(some_rows(design.rows)))
    if fit := model.part(LinearFit):
        used = set(compress(fit.columns.model_matrix.owners, np.abs(fit.own).sum(axis=0)))
        strengths += [name in used for name in design.predictors]
    strengths += [2 * (name == along) for name in design.predictors]
    return [design.predictors[at] for at in sorted(np.argsort(-strengths, kind="stable")[:_MOST_PANELS])]


def _values(sample: Design, name: str) -> tuple[Array, Floats, Axis]:
    """The values to try, where they stand, and their axis. A number runs over all but its most extreme 1% each way."""
    if name in sample.names:
        low, high = np.quantile(sample.values_of(name), [0.01, 0.99], method="nearest")
        axis, unit = axis_of(sample, sample.names.index(name))
        return np.linspace(low, high, _STEPS), np.linspace(low, high, _STEPS) * unit, axis
    factor = next(each for each in sample.factors if each.name == name)
    codes = np.sort(np.argsort(-np.bincount(factor.values), kind="stable")[:_MOST_LEVELS]).astype(np.int32)
    return codes, np.arange(len(codes), dtype=float), columns_axis(name, [factor.levels[code] for code in codes])
