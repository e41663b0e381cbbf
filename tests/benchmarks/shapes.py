"""Cross-validation on many levels, many columns and many classes, beside scikit-learn at its best."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from harness import Comparison, Job
from prediction import TEN_FOLD, Ours
from scipy import sparse
from sklearn import ensemble, linear_model, tree
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed

import resample_gui


class OnLevels(Ours):
    """`x` has an indicator for each level, and `coded` one column of codes."""

    def __init__(
        self, rows: int, columns: int, levels: int, classes: int, model: dict[str, Any], folds: int = 10
    ) -> None:
        random = np.random.default_rng(1)
        numbers, codes = random.normal(size=(rows, columns)), random.integers(max(levels, 1), size=rows)
        width = max(classes, 1) if classes != 2 else 1
        signal = numbers[:, :20] @ random.normal(size=(min(columns, 20), width)) / min(columns, 20) ** 0.5
        signal += 0.7 * random.normal(size=(max(levels, 1), width))[codes] if levels else 0
        noisy = signal + (random.gumbel(size=signal.shape) if classes > 2 else random.logistic(size=signal.shape))
        self.y = noisy.argmax(axis=1) if classes > 2 else 1 * (noisy[:, 0] > 0) if classes else noisy[:, 0]
        data: dict[str, Any] = {f"x{j}": values.copy() for j, values in enumerate(numbers.T)}
        self.x, self.coded = numbers, np.column_stack([numbers, codes])
        if levels:
            data["site"] = np.char.add("s", codes.astype(str))
            self.x = sparse.hstack([numbers, sparse.csr_matrix((np.ones(rows), (np.arange(rows), codes)))], "csr")
        self.table = resample_gui.load(data | {"y": np.char.add("c", self.y.astype(str)) if classes else self.y})
        method = {"response": "y", "predictors": list(data), "models": [model], "splits": TEN_FOLD | {"folds": folds}}
        self.analysis, self.classes = {"method": {"kind": "cross_validation"} | method}, classes

    def beside(self, predict: Callable[[Any, Any, Any], Any], x: Any, tolerance: float) -> Comparison:
        """`predict` takes the training rows, their response and the tested rows. The folds run on every core."""
        splits = self.splits()

        def fold(train: np.ndarray, test: np.ndarray) -> Any:
            predicted = np.atleast_2d(predict(x[train], self.y[train], x[test]))
            return (predicted != self.y[test] if self.classes else np.square(predicted - self.y[test])).sum(axis=1)

        return self.against(
            lambda: sum(Parallel(-1, prefer="threads")(delayed(fold)(*each) for each in splits)) / len(self.y),
            tolerance,
        )


def plain(estimator: Any) -> Callable[[Any, Any, Any], Any]:
    return lambda x, y, new: clone(estimator).fit(x, y).predict(new)


def one(
    kind: str,
    estimator: Any,
    rows: int,
    columns: int,
    levels: int,
    classes: int,
    tolerance: float,
    folds: int = 10,
    **settings: Any,
) -> Comparison:
    ours = OnLevels(rows, columns, levels, classes, {"kind": kind, **settings}, folds)
    native = getattr(estimator, "categorical_features", None) == [columns]
    return ours.beside(plain(estimator), ours.coded if native else ours.x, tolerance)


def lasso(rows: int, columns: int, levels: int) -> Comparison:
    sweep = np.geomspace(1, 1e-3, 7)
    ours = OnLevels(rows, columns, levels, 0, {"kind": "lasso", "penalty": sweep})

    def path(x: Any, y: np.ndarray, new: Any) -> list[np.ndarray]:
        gains = sparse.diags(1 / np.sqrt(np.ravel(x.power(2).mean(axis=0) - np.square(x.mean(axis=0)))))
        x, new, model = (x @ gains).tocsc(), new @ gains, linear_model.Lasso(warm_start=True)
        return [model.set_params(alpha=penalty).fit(x, y).predict(new) for penalty in sweep]

    return ours.beside(path, ours.x, 1e-3)


def job(name: str, goal: float, *arguments: Any, **settings: Any) -> Job:
    _, _, rows, columns, levels, classes, *_ = arguments
    parts = [f"{name}, {rows:,} × {columns:,}", levels and f"{levels:,} levels", classes > 2 and f"{classes} classes"]
    return Job(", ".join(filter(None, parts)), "scikit-learn", goal, partial(one, *arguments, **settings))


LINEAR, LOGISTIC = linear_model.LinearRegression(), linear_model.LogisticRegression(C=np.inf, max_iter=1_000)
TREE, FOREST = tree.DecisionTreeRegressor(max_depth=5), ensemble.RandomForestClassifier(20)
BOOSTING = partial(ensemble.HistGradientBoostingRegressor, max_depth=3, min_samples_leaf=5, early_stopping=False)
JOBS = [
    job("10-fold linear", 3, "linear", LINEAR, 100_000, 5, 1_000, 0, 1e-4),
    job("10-fold linear", 3, "linear", LINEAR, 200_000, 10, 2_000, 0, 1e-4),
    job("10-fold logistic", 2, "logistic", LOGISTIC, 50_000, 5, 800, 2, 0.02),
    job("10-fold logistic", 2, "logistic", LOGISTIC, 100_000, 10, 2_000, 2, 0.02),
    Job("Lasso, 7 penalties, 10-fold, 40,000 × 5, 1,900 levels", "scikit-learn", 2, partial(lasso, 40_000, 5, 1_900)),
    job("10-fold logistic", 1, "logistic", LOGISTIC, 20_000, 10, 0, 50, 0.005),
    job("10-fold tree", 0.9, "tree", TREE, 50_000, 5, 1_500, 0, 0.01),
    job("10-fold forest of 20", 0.9, "forest", FOREST, 8_000, 5, 500, 2, 0.06, trees=20),
    job("10-fold boosting", 0.9, "boosting", BOOSTING(categorical_features=[5]), 50_000, 5, 250, 0, 0.02),
    job("10-fold tree", 0.9, "tree", TREE, 150, 20_000, 0, 0, 0.3),
    job("10-fold forest of 20", 0.9, "forest", FOREST, 150, 20_000, 0, 2, 0.3, trees=20),
    job("2-fold boosting of 10", 0.9, "boosting", BOOSTING(max_iter=10), 60, 20_000, 0, 0, 0.1, folds=2, trees=10),
]
