"""Cross-validation beside its fastest peers.

Where a job shuffles, the peer is handed our folds ready made, so that the answers must agree to rounding.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cvmatrix.cvmatrix import CVMatrix
from harness import Comparison, Job
from sklearn import linear_model, model_selection, neighbors
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import resample_gui

AUTO = Path(__file__).parents[2] / "assets" / "examples" / "Auto.csv"
DEGREES = list(range(1, 11))
ONE_OUT = {"kind": "leave_one_out"}
TEN_FOLD = {"kind": "k_fold", "folds": 10}
TEN_BY_TEN = TEN_FOLD | {"repeats": 10}
MSE = "neg_mean_squared_error"


def simulated(rows: int, columns: int, classes: bool = False) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns))
    x[:, 1:] += 0.3 * x[:, :1]
    y = x @ rng.normal(size=columns) / np.sqrt(columns) + rng.normal(size=rows)
    return x, (y > 0) * 1 if classes else y


def auto(copies: int = 1) -> tuple[np.ndarray, np.ndarray]:
    table = resample_gui.load(AUTO)
    x, y = (np.tile(table.column(name).values, copies) for name in ("horsepower", "mpg"))
    return x[:, None], y


class Ours:
    def __init__(
        self, x: np.ndarray, y: np.ndarray, model: dict[str, Any], splits: dict[str, Any], metric: str = "mse"
    ) -> None:
        columns = {f"x{j}": values.copy() for j, values in enumerate(x.T)}
        self.table = resample_gui.load(columns | {"y": y})
        method = {"response": "y", "predictors": list(columns), "models": [model], "splits": splits, "metric": metric}
        self.analysis = {"method": {"kind": "cross_validation"} | method}

    def __call__(self) -> list[float]:
        """With its intervals and warnings. Like the peers, it makes no fit to all rows."""
        result = resample_gui.run(self.analysis, self.table)
        _ = result.problems, result.chosen
        return [entry.estimate for entry in result.entries]

    def tested(self) -> list[np.ndarray]:
        plan = resample_gui.run(self.analysis, self.table).scores.evaluation.plan
        batch = plan.batch(range(len(plan)))
        return [batch.rows[batch.span(split)] for split in range(len(batch))]

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(np.delete(np.arange(self.table.rows), rows), rows) for rows in self.tested()]

    def against(self, peer: Callable[[], Any], tolerance: float = 1e-7) -> Comparison:
        return Comparison(self, peer, partial(np.allclose, rtol=tolerance, atol=0))


def orthogonal_powers(x: np.ndarray) -> np.ndarray:
    scaled = (2 * x[:, 0] - x.min() - x.max()) / np.ptp(x)
    return np.linalg.qr(np.polynomial.chebyshev.chebvander(scaled, DEGREES[-1]))[0]


def degrees_by_cvmatrix(copies: int) -> Comparison:
    x, y = auto(copies)
    ours = Ours(x, y, {"kind": "linear", "degree": DEGREES}, TEN_BY_TEN)
    folds = ours.tested()

    def peer() -> np.ndarray:
        basis, products = orthogonal_powers(x), CVMatrix(False, False, False, False, copy=False)
        products.fit(basis, y)
        errors = np.zeros(len(DEGREES))
        for rows in folds:
            (xtx, xty), _ = products.training_XTX_XTY(rows)
            tested, truth = basis[rows], y[rows]
            for degree in DEGREES:
                residuals = truth - tested[:, : degree + 1] @ np.linalg.solve(
                    xtx[: degree + 1, : degree + 1], xty[: degree + 1, 0]
                )
                errors[degree - 1] += residuals @ residuals
        return errors / (10 * len(y))

    return ours.against(peer)


def folds_by_cvmatrix(rows: int, columns: int) -> Comparison:
    x, y = simulated(rows, columns)
    ours = Ours(x, y, {"kind": "linear"}, TEN_FOLD)
    folds, basis = ours.tested(), np.column_stack([np.ones(rows), x])

    def peer() -> float:
        products, errors = CVMatrix(False, False, False, False, copy=False), 0.0
        products.fit(basis, y)
        for tested in folds:
            (xtx, xty), _ = products.training_XTX_XTY(tested)
            errors += np.square(y[tested] - basis[tested] @ np.linalg.solve(xtx, xty[:, 0])).sum()
        return errors / rows

    return ours.against(peer)


def one_out_by_ridge_cv(rows: int, columns: int) -> Comparison:
    x, y = simulated(rows, columns)
    return Ours(x, y, {"kind": "linear"}, ONE_OUT).against(lambda: -linear_model.RidgeCV([1e-8]).fit(x, y).best_score_)


def one_out_logistic(rows: int, columns: int) -> Comparison:
    x, y = simulated(rows, columns, classes=True)

    def peer() -> float:
        model = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", warm_start=True, tol=1e-6)
        shares = [
            model.fit(np.delete(x, row, 0), np.delete(y, row)).predict_proba(x[[row]])[0, y[row]] for row in range(rows)
        ]
        return -np.log(shares).mean()

    return Ours(x, y, {"kind": "logistic"}, ONE_OUT, "log_loss").against(peer, 1e-4)


def degrees_by_cross_val_score(splits: dict[str, Any]) -> Comparison:
    x, y = auto()
    ours = Ours(x, y, {"kind": "linear", "degree": DEGREES}, splits)
    folds, basis = ours.splits(), orthogonal_powers(x)
    model = linear_model.LinearRegression(fit_intercept=False)

    def peer() -> list[float]:
        scores = [
            model_selection.cross_val_score(model, basis[:, : degree + 1], y, cv=folds, scoring=MSE)
            for degree in DEGREES
        ]
        return -np.average(scores, axis=1, weights=[len(tested) for _, tested in folds])

    return ours.against(peer)


def grid_search(
    ours: Ours, x: np.ndarray, y: np.ndarray, model: Any, grid: dict[str, Any], scoring: str = MSE
) -> Callable[[], Any]:
    """Large searches use all cores. On small ones the workers cost more than they save."""
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[-1][0]}__{name}": values for name, values in grid.items()}
    search = model_selection.GridSearchCV(
        pipeline, grid, scoring=scoring, cv=ours.splits(), refit=False, n_jobs=-1 if x.size > 10_000 else 1
    )
    return lambda: -clone(search).fit(x, y).cv_results_["mean_test_score"]


def neighbours(rows: int, columns: int) -> Comparison:
    (x, y), ks = simulated(rows, columns), list(range(1, 26))
    ours = Ours(x, y, {"kind": "knn", "neighbors": ks}, TEN_FOLD)
    return ours.against(grid_search(ours, x, y, neighbors.KNeighborsRegressor(), {"n_neighbors": ks}))


def penalties(kind: str, rows: int, columns: int) -> Comparison:
    (x, y), sweep = simulated(rows, columns), np.geomspace(1e-2, 1, 13)
    ours = Ours(x, y, {"kind": kind, "penalty": sweep}, TEN_FOLD)
    if kind == "ridge":
        return ours.against(grid_search(ours, x, y, linear_model.Ridge(), {"alpha": sweep * 0.9 * rows}))
    return ours.against(grid_search(ours, x, y, linear_model.Lasso(tol=1e-6, max_iter=100_000), {"alpha": sweep}), 1e-3)


def logistic_degrees(rows: int, columns: int) -> Comparison:
    (x, y), degrees = simulated(rows, columns, classes=True), [1, 2, 3, 4]
    ours = Ours(x, y, {"kind": "logistic", "degree": degrees}, TEN_FOLD, "log_loss")
    solver = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-6)
    grid = {"functiontransformer__kw_args": [{"degree": degree} for degree in degrees]}
    model = make_pipeline(FunctionTransformer(powers), solver)
    return ours.against(grid_search(ours, x, y, model, grid, "neg_log_loss"), 1e-4)


def powers(x: np.ndarray, degree: int) -> np.ndarray:
    return np.polynomial.hermite_e.hermevander(x, degree)[..., 1:].reshape(len(x), -1)


def path_by_adelie(classes: bool, rows: int, columns: int) -> Comparison:
    """The peer keeps its own tolerance, which is looser than ours."""
    import adelie

    x, y = simulated(rows, columns, classes)
    top = np.abs((y - y.mean()) @ StandardScaler().fit_transform(x)).max() / rows
    sweep = np.geomspace(top, top * (0.01 if columns > rows else 1e-3), 100)
    ours = Ours(x, y, {"kind": "lasso", "penalty": sweep}, TEN_FOLD, "log_loss" if classes else "mse")
    family, splits = adelie.glm.binomial if classes else adelie.glm.gaussian, ours.splits()

    def fold(split: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        train, test = split
        mean, sd = x[train].mean(axis=0), x[train].std(axis=0)
        standardised = np.asfortranarray((x[train] - mean) / sd)
        fit = adelie.grpnet(standardised, family(1.0 * y[train]), lmda_path=sweep, early_exit=False, progress_bar=False)
        sums = fit.betas @ ((x[test] - mean) / sd).T + fit.intercepts[:, None]
        return (np.logaddexp(0, sums) - y[test] * sums if classes else np.square(sums - y[test])).sum(axis=1)

    def peer() -> np.ndarray:
        return sum(map(fold, splits)) / rows

    return Comparison(ours, peer, lambda own, other: np.allclose(own, other, rtol=0.02))


def jobs(name: str, peer: str, goal: float, set_up: Callable[..., Comparison], *sizes: tuple[int, int]) -> list[Job]:
    return [Job(f"{name}, {rows:,} × {columns}", peer, goal, partial(set_up, rows, columns)) for rows, columns in sizes]


JOBS = [
    Job("Degree sweep 1–10, 10-fold × 10, 392 rows", "cvmatrix", 0, partial(degrees_by_cvmatrix, 1)),
    Job("Degree sweep 1–10, 10-fold × 10, 1,176 rows", "cvmatrix", 0, partial(degrees_by_cvmatrix, 3)),
    *jobs("10-fold linear", "cvmatrix", 5, folds_by_cvmatrix, (1_000_000, 20), (700_000, 27), (300_000, 35)),
    *jobs("Leave-one-out linear", "RidgeCV", 3, one_out_by_ridge_cv, (1_000_000, 20), (700_000, 27), (300_000, 35)),
    *jobs("Leave-one-out logistic", "newton-cholesky, warm start", 20, one_out_logistic, (1_000, 3), (2_500, 6)),
    *jobs("kNN sweep k = 1–25, 10-fold", "GridSearchCV", 10, neighbours, (10_000, 5), (4_000, 12)),
    Job("Auto degrees 1–10, leave-one-out", "cross_val_score", 100, partial(degrees_by_cross_val_score, ONE_OUT)),
    Job("Auto degrees 1–10, 10-fold × 10", "cross_val_score", 100, partial(degrees_by_cross_val_score, TEN_BY_TEN)),
    *jobs("Ridge, 13 penalties, 10-fold", "GridSearchCV", 10, partial(penalties, "ridge"), (10_000, 30), (200, 500)),
    *jobs("Lasso, 13 penalties, 10-fold", "GridSearchCV", 10, partial(penalties, "lasso"), (10_000, 30), (200, 500)),
    *jobs("Lasso path, 100 penalties, 10-fold", "adelie", 2, partial(path_by_adelie, False), (7_000, 50), (300, 3_000)),
    *jobs("Logistic lasso path, the same", "adelie", 2, partial(path_by_adelie, True), (7_000, 50), (300, 3_000)),
    *jobs("Logistic degrees 1–4, 10-fold", "GridSearchCV", 10, logistic_degrees, (10_000, 3)),
]
