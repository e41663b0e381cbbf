"""The Model tab: the picture and the tables that suit the kind of fit."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from resample_gui.core.design.splines import NaturalSplines
from resample_gui.core.methods.cross_validation_result import CrossValidationResult
from resample_gui.core.models.base import Candidate
from resample_gui.core.models.curve import CurveFit, CurveModel
from resample_gui.core.models.fitted import FittedModel
from resample_gui.core.models.pruned_tree import PrunedTree
from resample_gui.core.models.regression.equation import Estimates, LinearFit, LogLink, LogOdds
from resample_gui.core.models.regression.forward import ForwardSelection, Selected
from resample_gui.core.models.regression.penalised import Penalised
from resample_gui.core.models.tree_fit import TreeFit
from resample_gui.core.models.trees import Tree
from resample_gui.core.result import known
from resample_gui.core.rounding import decimals, written
from resample_gui.report.chart import Axis, Chart
from resample_gui.report.content import Cell, Grid, KeyFigure, Spreadsheet
from resample_gui.report.focus import is_intercept
from resample_gui.report.model.effects import effects_chart
from resample_gui.report.model.path import path_of
from resample_gui.report.model.selection import selection_of
from resample_gui.report.model.spreadsheet import spreadsheet_of
from resample_gui.report.model.tree import tree_of
from resample_gui.report.model_names import model_title
from resample_gui.report.wording import figure

_MOST_IN_EQUATION = 14


@dataclass(frozen=True, eq=False)
class ModelView:
    charts: list[Chart]
    grids: list[Grid] = field(default_factory=list)
    equation: str = ""
    spreadsheet: Spreadsheet | None = None


def chart_names(candidate: Candidate) -> list[str]:
    """A model with a picture of its own has its effects on a further tab."""
    return (
        ["Model", "Effects"]
        if isinstance(candidate.sweep, Penalised | ForwardSelection | Tree | PrunedTree)
        else ["Model"]
    )


def model_view(result: CrossValidationResult, position: int, along: str | None) -> ModelView:
    evaluation, positive = result.scores.evaluation, result.study.positive
    comparison = evaluation.comparison
    effects = comparison.kept(
        ("Effects", position, positive, along), lambda: effects_chart(comparison, position, positive, along)
    )
    view = comparison.kept(("Model", position, positive, evaluation.plan), lambda: _without_effects(result, position))
    return replace(view, charts=[*view.charts, replace(effects, name=chart_names(comparison.candidates[position])[-1])])


def _without_effects(result: CrossValidationResult, position: int) -> ModelView:
    evaluation, positive = result.scores.evaluation, result.study.positive
    comparison = evaluation.comparison
    model, candidate = comparison.fitted_model(position), comparison.candidates[position]
    pictures: list[tuple[Chart, Grid]] = []
    if isinstance(candidate.sweep, Penalised) and model.part(LinearFit):
        pictures.append(path_of(comparison, position, positive))
    elif selected := model.part(Selected):
        pictures.append(selection_of(evaluation, position, selected.order))
    elif tree := model.part(TreeFit):
        pictures.append(tree_of(tree, model, model_title(candidate), positive))
    charts, grids = [chart for chart, _ in pictures], [grid for _, grid in pictures]
    if not charts and len(chart_names(candidate)) > 1:
        charts = [
            Chart("Model", "There is no picture: a step has changed the predictors.", Axis(ticks=()), Axis(ticks=()))
        ]
    if (curve := model.part(CurveFit)) and isinstance(candidate.sweep, CurveModel):
        rows: list[list[Cell]] = [
            [name, KeyFigure(_rounded(value), known(value))] for name, value in curve.parameters.items()
        ]
        equation = f"{result.study.design.response.name} = {candidate.sweep.equation.rpartition('=')[2].strip()}"
        return ModelView(charts, [Grid("Coefficients", ["Parameter", "Estimate"], rows)], equation)
    if not (coefficients := result.coefficients(position)) or (fit := model.part(LinearFit)) is None:
        return ModelView(charts, grids)
    sums = result.study.design.response.name
    if isinstance(fit.link, LogOdds):
        sums = f"log-odds that {sums} is {result.study.positive_name}"
    elif isinstance(fit.link, LogLink):
        sums = f"log of the mean {sums}"
    equation = _equation(sums, coefficients, fit) if result.study.design.classes <= 2 else ""
    return ModelView(
        charts,
        [_coefficients(coefficients, model, fit), *grids],
        equation,
        spreadsheet_of(model, positive, result.table),
    )


def _equation(sums: str, coefficients: Estimates, fit: LinearFit) -> str:
    """A spline stands as one term, since its coefficients are heights of a curve and multiply nothing in the row."""
    splines = (term for term in fit.columns.model_matrix.terms if isinstance(term, NaturalSplines))
    curve_of = {label: owner for term in splines for label, owner in zip(term.labels, term.owners)}
    (_, intercept), *slopes = coefficients.items()
    terms: dict[str, None] = {}
    for name, value in (each for each in slopes if each[1]):
        shown = name if re.fullmatch(r"[\w.^]+", name) else f"[{name}]"
        product = f"{'−' if value < 0 else '+'} {_rounded(abs(value))} × {shown}"
        terms[f"+ spline({curve_of[name]})" if name in curve_of else product] = None
    more = [f"+ {len(terms) - _MOST_IN_EQUATION:,} more terms"] if len(terms) > _MOST_IN_EQUATION else []
    return " ".join([f"{sums} = {_rounded(intercept)}", *islice(terms, _MOST_IN_EQUATION), *more])


def _rounded(value: float) -> str:
    return written(value, decimals(value) + 1) if value else "0"


def _coefficients(coefficients: Estimates, model: FittedModel, fit: LinearFit) -> Grid:
    ratio = "Odds ratio" if isinstance(fit.link, LogOdds) else "Rate ratio" if isinstance(fit.link, LogLink) else ""
    rows: list[list[Cell]] = []
    shown = coefficients.items() if len(coefficients) <= 200 else [each for each in coefficients.items() if each[1]]
    for name, value in shown:
        row: list[Cell] = [name, KeyFigure(_rounded(value), known(value))]
        if ratio:
            row.append("" if is_intercept(name) else figure(float(np.exp(value))))
        rows.append(row)
    first = f"Term (against {model.coding.response.levels[0]})" if len(model.coding.response.levels) > 2 else "Term"
    return Grid("Coefficients", [first, "Coefficient", *([ratio] if ratio else [])], rows, is_detail=len(rows) > 200)
