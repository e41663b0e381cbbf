"""Rough costs of fitting models. They set how many splits make one task, and start a forecast.

A model that is not named here is costed as least squares. Tasks rest on these rates and not on timings, so that every
run adds its numbers in the same order.
"""

import numpy as np

from resample_gui.core.design.design import Design
from resample_gui.core.linalg.neighbours import query_seconds
from resample_gui.core.models.base import Model
from resample_gui.core.models.baseline import Baseline
from resample_gui.core.models.discriminant import Discriminant
from resample_gui.core.models.external import ExternalModel
from resample_gui.core.models.knn import Knn
from resample_gui.core.models.linear import Linear
from resample_gui.core.models.logistic import Logistic
from resample_gui.core.models.naive_bayes import NaiveBayes
from resample_gui.core.models.penalised import Penalised, Ridge
from resample_gui.core.models.polynomial import PolynomialModel
from resample_gui.core.models.spline import Spline
from resample_gui.core.models.trees import Boosting, Forest, Tree
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.split_predictor import categories_of
from resample_gui.core.running.forecast import Cost
from resample_gui.core.running.runner import TASK_SECONDS

SECONDS_TO_BEGIN = 2e-3
# Seconds for one call of a fit, to make one cell of a model matrix, and for one multiplication in a matrix product.
_CALL, _CELL, _PRODUCT = 4e-4, 1e-8, 2e-11
# Seconds to grow one tree, and for each cell that one of its levels sorts.
_TREE, _TREE_CELL = 6e-4, 5e-8
# Seconds to score one prediction.
_SCORE_NUMBER, _SCORE_CLASS = 2e-9, 1.5e-8


def fit_seconds(model: Model, design: Design) -> float:
    """For one plain fit to all rows."""
    rows, width = design.rows, model.width(design)
    least_squares = _CALL + rows * width * (_CELL + 2.5 * _PRODUCT * min(width, rows))
    match model:
        case Baseline():
            return _CALL / 8 + _CELL * rows / 2
        case PolynomialModel(keep_best=kept):
            screened = (
                _CELL * rows * len(design.predictors) / 3 + least_squares * len(kept) / 3 if kept else least_squares
            )
            return screened * 5 * len(model.degree) * (design.classes - 1) if design.classes else screened
        case Penalised():
            return least_squares + 25 * _PRODUCT * min(rows, width) ** 3
        case Spline():
            return len(model.df) * (least_squares / 4 + len(design.names) * (_CALL / 10 + _CELL * rows))
        case Knn():
            return _CALL + _CELL * rows * (30 + 2 * width)
        case Tree():
            return sum(_TREE + _TREE_CELL * rows * width * depth for depth in model.depth)
        case Forest():
            tried = 2 * width**0.5 if design.classes else 3 * width
            return len(model.depth or [0]) * max(model.trees) * (_TREE + 3 * _TREE_CELL * rows * tried)
        case Boosting():
            fits = len(model.depth) * len(model.learning_rate) * max(design.classes - 1, 1)
            return fits * max(model.trees) * (_TREE + _TREE_CELL * rows * width / 7)
        case ExternalModel():
            return TASK_SECONDS
    return least_squares


def split_cost(model: Model, plan: Plan) -> Cost:
    """With its scoring, and the chance that a missed level forces a refit."""
    design = plan.design
    refit = fit_seconds(model, design) * max(plan.training / design.rows, 0.4)
    seconds, size = (None if model.steps else _by_shortcut(model, plan, refit)) or Cost(refit)
    sizes = np.concatenate([[], *(np.bincount(column.values) for column in categories_of(design))])
    if (sizes := sizes[(sizes > 0) & (sizes < 200)]).size:
        missed = min(((1 - plan.training / design.rows) ** sizes).sum(), 1)
        seconds += missed * max(refit - seconds, 0)
    cells = plan.tested * model.count * design.outcome.width
    return Cost(seconds + (_SCORE_CLASS if design.classes else _SCORE_NUMBER) * cells, size + 24 * cells)


def stacks_splits(model: Model) -> bool:
    """Whether its shortcut needs several splits side by side to run at full speed."""
    return isinstance(model, Logistic)


def stacked_cost(rows: int, width: int) -> Cost:
    """For one simulated data set, when least squares is fitted to many at once."""
    cells = (rows + 20) * (width + 2)
    return Cost(30 * _CELL * cells, 400 * cells)


def _by_shortcut(model: Model, plan: Plan, refit: float) -> Cost | None:
    design, one_out = plan.design, plan.single_rows
    classes, width = design.classes, model.width(design)
    match model:
        case Baseline():
            drawn = design.rows / 4 if plan.counted else 0
            return Cost(_CELL / 2 * (classes + 2) * (plan.tested + drawn))
        case Linear() if model.shares_a_basis(design):
            return Cost(2 * _from_products(plan, width, 0).seconds) if one_out else _from_products(plan, width, 1)
        case Logistic() if model.shares_a_basis(design):
            seconds = sum(_newton_seconds(design, degree) for degree in model.degree)
            return Cost(seconds, 3 * design.rows + 40 * (classes * width) ** 2)
        case Ridge() if one_out and width < design.rows:
            return Cost(6 * len(model.penalty) * _from_products(plan, width, 0).seconds)
        case Penalised() if width < design.rows:
            seconds, size = _from_products(plan, width, 2)
            return Cost(seconds + 5 * _CELL * width**2, 2 * size)
        case Spline() if one_out:
            return Cost(refit * min(1, (max(model.df) + 1) ** min(len(design.names), 8) / design.rows))
        case Discriminant(pooled=pooled):
            seconds, size = _from_products(plan, width, 0 if one_out else 1 if pooled else 1 + classes)
            return Cost(seconds * (2 if pooled else classes), classes * (24 * width if one_out else 2 * size))
        case NaiveBayes() if not plan.counted:
            cells = classes * design.terms(2)
            return Cost(_CELL * (0.6 * classes * (len(design.predictors) + 2) * plan.tested + 2 * cells), 60 * cells)
        case Knn():
            search = query_seconds(design.rows, width - 1, max(model.neighbors) + 1)
            return Cost((0 if one_out else refit) + plan.tested * search)
    return None


def _from_products(plan: Plan, width: int, factorisations: int) -> Cost:
    design = plan.design
    sparse = 10 * (width - design.terms() + design.filled()) < width and not plan.single_rows
    per_row = width * (0.15 * _CELL + (0 if sparse else _PRODUCT * width))
    rows = plan.tested + (design.rows if plan.counted else 0)
    factorising = 50 * _CELL + width**2 * (_CELL + 1.5 * _PRODUCT * width)
    return Cost(rows * per_row + factorisations * factorising, 32 * width**2 if factorisations else 0)


def _newton_seconds(design: Design, degree: int) -> float:
    others = design.classes - 1
    size, filled = others * design.terms(degree), others * design.filled(degree)
    steps = 30 if design.rows < 4 * size else 3 if size < 30 else 1.5
    information = _CELL * filled if 10 * filled < size else _PRODUCT * size * (size + 10)
    return steps * (design.rows * (0.3 * _CELL * others**2 + information) + 50 * _CELL + _PRODUCT * size**3)
