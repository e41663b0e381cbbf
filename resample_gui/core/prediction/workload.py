"""Rough costs of fitting models. They set how many splits make one task, and start a forecast.

A model that is not named here is costed as least squares. Tasks rest on these rates and not on timings, so that every
run adds its numbers in the same order.
"""

from dataclasses import replace

import numpy as np

from resample_gui.core.design.design import Design
from resample_gui.core.linalg.neighbours import query_seconds
from resample_gui.core.models.base import Model
from resample_gui.core.models.baseline import Baseline
from resample_gui.core.models.curve import CurveModel
from resample_gui.core.models.discriminant import Discriminant
from resample_gui.core.models.external import ExternalModel
from resample_gui.core.models.knn import Knn
from resample_gui.core.models.naive_bayes import NaiveBayes
from resample_gui.core.models.pruned_tree import PrunedTree
from resample_gui.core.models.regression.forward import ForwardSelection
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.regression.logistic import Logistic
from resample_gui.core.models.regression.many_levels import has_many_levels
from resample_gui.core.models.regression.penalised import Penalised
from resample_gui.core.models.regression.poisson import Poisson
from resample_gui.core.models.regression.polynomial import PolynomialModel
from resample_gui.core.models.regression.ridge import Ridge
from resample_gui.core.models.regression.spline import Spline
from resample_gui.core.models.regression.standardised import OnStandardised
from resample_gui.core.models.svm import Svm, svm_seconds
from resample_gui.core.models.tree_fit import TREE_CELL
from resample_gui.core.models.trees import Boosting, Forest, Tree
from resample_gui.core.prediction.plans import Plan
from resample_gui.core.prediction.split_predictor import categories_of, is_refitted
from resample_gui.core.running.forecast import Cost
from resample_gui.core.running.runner import TASK_SECONDS

SECONDS_TO_BEGIN = 2e-3
# Seconds for one call of a fit, to make one cell of a model matrix, and for one multiplication in a matrix product.
_CALL, _CELL, _PRODUCT = 4e-4, 1e-8, 2e-11
# Seconds to grow the smallest tree.
_TREE = 6e-4
# Seconds to score one prediction.
_SCORE_NUMBER, _SCORE_CLASS = 2e-9, 1.5e-8


def absorbs_levels(model: Model, design: Design) -> bool:
    return isinstance(model, PolynomialModel | Penalised | Poisson | Spline) and has_many_levels(design)


def stored_width(model: Model, design: Design) -> int:
    """How many numbers a fit holds for each row."""
    is_compact = absorbs_levels(model, design) or isinstance(model, Tree | PrunedTree | Forest | Boosting | Baseline)
    return model.width(design) - (design.terms() - design.filled() if is_compact else 0)


def fit_seconds(model: Model, design: Design) -> float:
    """For one plain fit to all rows."""
    design = model.own(design)
    rows, width = design.rows, model.width(design)
    stored = stored_width(model, design)
    least_squares = _CALL + rows * width * (_CELL + 2.5 * _PRODUCT * min(width, rows))
    if absorbs_levels(model, design):
        others = width - max(factor.distinct for factor in design.factors)
        passes = model.count * (
            7 if design.classes or isinstance(model, Poisson) else 0.1 if isinstance(model, Penalised) else 1
        )
        return (1 + passes) * (_CALL + _CELL * rows * (3 + stored / 2) + 2 * _PRODUCT * width * others**2)
    match model:
        case Baseline():
            return _CALL / 8 + _CELL * rows / 2
        case PolynomialModel(keep_best=kept):
            screened = (
                _CELL * rows * len(design.predictors) / 3 + least_squares * len(kept) / 3 if kept else least_squares
            )
            return screened * 5 * len(model.degree) * (design.classes - 1) if design.classes else screened
        case Penalised() if design.classes or width >= rows:
            return least_squares + _path_seconds(model, design) + _CALL * len(model.penalty)
        case OnStandardised():
            return least_squares + 25 * _PRODUCT * min(rows, width) ** 3
        case CurveModel():
            return 20 * _CALL + 50 * _CELL * rows * width
        case Poisson():
            return 5 * least_squares
        case ForwardSelection(size=sizes):
            each = 2 * (_CALL + _CELL * rows * max(sizes)) * width * (design.classes - 1) or _CELL * rows * width
            return max(sizes) * (each + _CALL * (3 if design.classes else 1))
        case PrunedTree():
            return len(model.penalty) * (_TREE + 15 * TREE_CELL * rows * stored)
        case Svm():
            return model.count * svm_seconds(rows, width, design.classes, max(model.cost))
        case Spline():
            return len(model.df) * (least_squares / 4 + len(design.names) * (_CALL / 10 + _CELL * rows))
        case Knn():
            return _CALL + _CELL * rows * (30 + 2 * width)
        case Tree():
            return sum(_TREE + TREE_CELL * rows * stored * depth for depth in model.depth)
        case Forest():
            tried = 2 * stored**0.5 if design.classes else 3 * stored
            return len(model.depth or [0]) * max(model.trees) * (_TREE + 3 * TREE_CELL * rows * tried)
        case Boosting():
            fits = len(model.depth) * len(model.learning_rate) * max(design.classes - 1, 1)
            return fits * max(model.trees) * (_TREE + TREE_CELL * rows * stored / 7)
        case ExternalModel():
            return TASK_SECONDS
    return least_squares


def split_cost(model: Model, plan: Plan) -> Cost:
    """With its scoring, and the chance that a missed level forces a refit."""
    design = model.own(plan.design)
    refit = fit_seconds(model, design) * max(plan.training / design.rows, 0.4)
    quicker = None if is_refitted(model, design) else _by_shortcut(model, replace(plan, design=design), refit)
    seconds, size = quicker or Cost(refit)
    sizes = np.concatenate([[], *(np.bincount(column.values) for column in categories_of(design))])
    if (sizes := sizes[(sizes > 0) & (sizes < 200)]).size:
        missed = min(((1 - plan.training / design.rows) ** sizes).sum(), 1)
        seconds += missed * max(refit - seconds, 0)
    cells = plan.tested * model.count * design.outcome.width
    return Cost(seconds + (_SCORE_CLASS if design.classes else _SCORE_NUMBER) * cells, size + 24 * cells)


def stacks_splits(model: Model, design: Design) -> bool:
    """Whether its shortcut needs several splits side by side to run at full speed."""
    return isinstance(model, Logistic | Poisson | CurveModel) and not absorbs_levels(model, model.own(design))


def shares_a_path(model: Model, design: Design) -> bool:
    """Whether its splits follow their penalties together, which is quickest with several in a task."""
    own = model.own(design)
    if is_refitted(model, own) or absorbs_levels(model, own):
        return False
    return isinstance(model, Penalised) and (own.classes > 0 or own.terms() >= own.rows)


def stacked_cost(rows: int, width: int) -> Cost:
    """For one simulated data set, when least squares is fitted to many at once."""
    cells = (rows + 20) * (width + 2)
    return Cost(30 * _CELL * cells, 400 * cells)


def _by_shortcut(model: Model, plan: Plan, refit: float) -> Cost | None:
    design, one_out = plan.design, plan.single_rows
    classes, width = design.classes, model.width(design)
    if absorbs_levels(model, design) and not (one_out and isinstance(model, Linear | Spline)):
        return None
    match model:
        case Linear() if absorbs_levels(model, design):
            return Cost(model.count * _CELL * (width - max(factor.distinct for factor in design.factors) + 10))
        case Baseline():
            drawn = design.rows / 4 if plan.counted else 0
            return Cost(_CELL / 2 * (classes + 2) * (plan.tested + drawn))
        case Linear() if model.shares_a_basis(design):
            return Cost(2 * _from_products(plan, width, 0).seconds) if one_out else _from_products(plan, width, 1)
        case Logistic() if model.shares_a_basis(design) and one_out and classes == 2 and design.rows > 2_000 * width:
            return Cost(len(model.degree) * (20 * _CELL * width + 10 * _PRODUCT * width**3), 100 * width)
        case Logistic() if model.shares_a_basis(design):
            seconds = sum(_newton_seconds(design, degree) for degree in model.degree)
            return Cost(seconds, 3 * design.rows + 40 * (classes * width) ** 2)
        case CurveModel():
            return Cost(5 * _CELL * design.rows * width, 200 * design.rows)
        case Poisson() if width < design.rows:
            return Cost(_newton_seconds(design, 1), 3 * design.rows + 40 * width**2)
        case Penalised() if classes or (width >= design.rows and model.lasso_share):
            active = min(width, 2 * design.rows) * (classes if classes > 2 else 1)
            return Cost(_path_seconds(model, design), 60 * (classes + 1) * design.rows + 32 * active**2)
        case Ridge() if one_out and width < design.rows:
            return Cost(6 * len(model.penalty) * _from_products(plan, width, 0).seconds)
        case OnStandardised() if width < design.rows:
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
    others = max(design.classes - 1, 1)
    size, filled = others * design.terms(degree), others * design.filled(degree)
    steps = 30 if design.rows < 4 * size else 3 if size < 30 else 1.5
    information = _CELL * filled if 10 * filled < size else _PRODUCT * size * (size + 10)
    return steps * (design.rows * (0.3 * _CELL * others**2 + information) + 50 * _CELL + _PRODUCT * size**3)


def _path_seconds(model: Penalised, design: Design) -> float:
    """For one split, once it has the standardised columns."""
    rows, width, equations = design.rows, design.terms(), design.classes if design.classes > 2 else 1
    active = min(rows, width) * equations
    steps = 4 * len(model.penalty) + 25 if design.classes else 2 * len(model.penalty)
    step = _CALL / 8 + equations * rows * (_CELL + 8 * _PRODUCT * width)
    return steps * (step + _PRODUCT * active**2 * (rows + active) / 4)
