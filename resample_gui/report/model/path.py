"""How a penalised model's coefficients shrink as its penalty grows."""

from itertools import compress

import numpy as np

from resample_gui.core.models.fitted import FittedModel
from resample_gui.core.models.regression.equation import LinearFit
from resample_gui.core.models.regression.penalised import Penalised
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction.comparison import Comparison
from resample_gui.core.problems import listed
from resample_gui.core.rounding import as_given
from resample_gui.core.steps.impute import filled_in
from resample_gui.report.chart import Axis, Chart, Line, Mark, Rule
from resample_gui.report.content import Cell, Grid, KeyFigure
from resample_gui.report.model_names import model_phrase
from resample_gui.report.wording import whole

_MOST_NAMED, _MOST_DRAWN, _STEPS = 7, 200, 30
# Up to this many cells in the model matrix, further penalties are fitted to make the lines smooth.
_SMALL = 200_000


def path_of(comparison: Comparison, position: int, positive: int) -> tuple[Chart, Grid]:
    candidate = comparison.candidates[position]
    model = candidate.sweep
    assert isinstance(model, Penalised)
    penalties, fit = comparison.kept(("path", candidate.curve), lambda: _fitted(comparison, model))
    slopes, classes = fit.standardised, comparison.design.classes
    kept = np.count_nonzero(slopes.any(axis=1), axis=1)
    # Past two classes, the lines are those of the positive class against the first, or of the second against it.
    lines = slopes[:, min(max(positive - 1, 0), slopes.shape[1] - 1)] * (-1 if classes == 2 and not positive else 1)
    labels, at = fit.columns.model_matrix.labels[1:], penalties.index(candidate.value)
    order = np.lexsort((-np.abs(lines).max(axis=0), -np.abs(lines[at])))[:_MOST_DRAWN]
    x, log = np.array(penalties), penalties[0] > 0
    others = np.vstack([lines[:, order[_MOST_NAMED:]], np.full(len(order[_MOST_NAMED:]), np.nan)])
    marks: list[Mark] = [
        Line(np.tile(np.append(x, np.nan), others.shape[1]), others.T.ravel(), colour="faint", width=1),
        *(Line(x, lines[:, each], colour=place, label=labels[each]) for place, each in enumerate(order[:_MOST_NAMED])),
        Rule(
            candidate.value,
            upright=True,
            label=f"Penalty {as_given(candidate.value)}: {kept[at]:,} of {len(labels):,} kept",
        ),
    ]
    levels = comparison.design.response.levels
    whose = f" for {levels[max(positive, 1)]} against {levels[0]}" if classes > 2 else ""
    chart = Chart(
        "Model",
        f"The path of {model_phrase(candidate)}",
        Axis("Penalty", log=log),
        Axis(f"Standardised coefficient{whose}"),
        marks,
        caption="Each line is one coefficient of the fit to all rows, for a change of one standard deviation. The "
        "dashed line is the penalty of the model shown.",
    )
    rows: list[list[Cell]] = [
        [KeyFigure(as_given(penalty), penalty), whole(count), listed(compress(labels, own.any(axis=0)), 12)]
        for penalty, count, own in reversed(list(zip(penalties, kept, slopes)))
        if penalty in model.penalty
    ]
    return chart, Grid("Path", ["Penalty", "Terms kept", "Which"], rows)


def _fitted(comparison: Comparison, model: Penalised) -> tuple[list[float], LinearFit]:
    own, penalties = filled_in(model.own(comparison.design)), set(model.penalty)
    if len(penalties) < 3:
        penalties |= set(model.preset(own)["penalty"])
    if own.rows * own.terms() <= _SMALL and len(penalties) < _STEPS:
        penalties |= set(np.geomspace(min(penalties - {0}), max(penalties), _STEPS)[1:-1].tolist())
    sweep = model.model_copy(update={"penalty": tuple(sorted(penalties))})
    fit = FittedModel(sweep, comparison.design, FitContext(comparison.draws, set())).part(LinearFit)
    assert fit is not None
    return sorted(penalties), fit
