"""Every model, statistic and method on each shape of table, with the obvious library call where there is one."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import cross_decomposition, decomposition, ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

RESAMPLES = 1_000


class Shape(NamedTuple):
    rows: int
    columns: int = 5
    levels: int = 0
    classes: int = 2
    groups: int = 0


# A usual size, and ten times that.
SHAPES = {
    "long": (Shape(5_000), Shape(50_000)),
    "wide": (Shape(100, 200), Shape(100, 2_000)),
    "levels": (Shape(6_000, levels=20), Shape(6_000, levels=200)),
    "classes": (Shape(4_000, classes=4), Shape(4_000, classes=40)),
    "groups": (Shape(2_000, groups=200), Shape(20_000, groups=2_000)),
}


@cache
def frame_of(shape: Shape) -> pd.DataFrame:
    random = np.random.default_rng(2)
    x = random.normal(size=(shape.rows, shape.columns))
    columns: dict[str, Any] = {f"x{j}": values for j, values in enumerate(x.T)}
    signal = x[:, :3].sum(axis=1) / 2
    for name, count in {"site": shape.levels, "unit": shape.groups}.items():
        if count:
            codes = random.permutation(shape.rows) % count
            columns[name], signal = np.char.add("s", codes.astype(str)), signal + random.normal(size=count)[codes] / 2
    y, dose = signal + random.normal(size=shape.rows), 2.0 ** random.integers(-4, 6, shape.rows)
    classes = np.char.add("c", (y.argsort().argsort() * shape.classes // shape.rows).astype(str))
    others = {"class": classes, "count": random.poisson(np.exp(signal / 2)), "dose": dose}
    return pd.DataFrame(columns | others | {"y": y, "effect": y + 20 * dose / (2 + dose)})


class GridJob(NamedTuple):
    name: str
    shape: str
    method: Callable[[pd.DataFrame], dict[str, Any]]
    peer: Callable[[pd.DataFrame], Any] | None = None


def predictors(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if name[0] == "x" or name == "site"]


def with_groups(frame: pd.DataFrame, method: dict[str, Any]) -> dict[str, Any]:
    return method | ({"group_by": "unit"} if "unit" in frame else {})


def predicting(kind: str, response: str, frame: pd.DataFrame, **fields: Any) -> dict[str, Any]:
    models = [{"kind": kind, **({"trees": 20} if kind == "forest" else {})}]
    method = {"kind": "cross_validation", "response": response, "predictors": predictors(frame), "models": models}
    return with_groups(frame, method | {"splits": {"kind": "k_fold", "repeats": 1}} | fields)


def pipeline(estimator: Any, response: str, frame: pd.DataFrame) -> Any:
    numbers = make_column_selector(dtype_include="number")
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((StandardScaler(), numbers), remainder=encoder)
    units = frame.get("unit")
    folds = KFold(10, shuffle=True) if units is None else GroupKFold(10)
    x = frame[predictors(frame)]
    model = make_pipeline(columns if "site" in frame else StandardScaler(), estimator)
    return cross_val_predict(model, x if "site" in frame else x.to_numpy(), frame[response], groups=units, cv=folds)


LEAST_SQUARES = linear_model.LinearRegression()
BOOSTING = {"max_depth": 3, "min_samples_leaf": 5, "early_stopping": False}
MODELS = {
    ("linear", "y"): LEAST_SQUARES,
    ("spline", "y"): make_pipeline(SplineTransformer(3, 2), LEAST_SQUARES),
    ("ridge", "y"): linear_model.Ridge(),
    ("lasso", "y"): linear_model.Lasso(0.1),
    ("elastic_net", "y"): linear_model.ElasticNet(0.1),
    ("forward", "y"): None,
    ("pcr", "y"): make_pipeline(decomposition.PCA(2), LEAST_SQUARES),
    ("pls", "y"): cross_decomposition.PLSRegression(2),
    ("poisson", "count"): linear_model.PoissonRegressor(alpha=0),
    ("knn", "y"): neighbors.KNeighborsRegressor(),
    ("tree", "y"): tree.DecisionTreeRegressor(max_depth=5),
    ("boosting", "y"): ensemble.HistGradientBoostingRegressor(**BOOSTING),
    ("pruned_tree", "y"): tree.DecisionTreeRegressor(min_samples_leaf=5, ccp_alpha=0.02),
    ("logistic", "class"): linear_model.LogisticRegression(C=np.inf, max_iter=1_000),
    ("ridge", "class"): linear_model.LogisticRegression(C=0.002),
    ("lasso", "class"): linear_model.LogisticRegression(C=0.002, l1_ratio=1, solver="saga"),
    ("forward", "class"): None,
    ("lda", "class"): LinearDiscriminantAnalysis(),
    ("qda", "class"): QuadraticDiscriminantAnalysis(reg_param=0.001),
    ("naive_bayes", "class"): naive_bayes.GaussianNB(),
    ("knn", "class"): neighbors.KNeighborsClassifier(),
    ("forest", "class"): ensemble.RandomForestClassifier(20),
    ("svm", "class"): CalibratedClassifierCV(svm.SVC(), ensemble=False),
}


def resampling(kind: str, statistic: Callable[[pd.DataFrame], Any] | dict[str, Any], frame: pd.DataFrame) -> Any:
    method = {"kind": kind, "statistic": statistic(frame) if callable(statistic) else statistic}
    split = kind == "bootstrap" and "site" in frame and "site" not in str(method["statistic"])
    method |= ({} if kind == "jackknife" else {"resamples": RESAMPLES}) | ({"for_each": "site"} if split else {})
    return with_groups(frame, method)


def scipys(function: Callable[..., Any], names: list[str], frame: pd.DataFrame) -> Any:
    """The percentile interval, which is scipy's quickest."""
    parts = [part for _, part in frame.groupby("site")] if "site" in frame else [frame]
    settings = {"paired": True, "n_resamples": RESAMPLES, "batch": 50, "method": "percentile"}
    return [stats.bootstrap([part[name].to_numpy() for name in names], function, **settings) for part in parts]


def refitting(response: str, estimator: Any, frame: pd.DataFrame) -> Any:
    x, y = pd.get_dummies(frame[predictors(frame)], drop_first=True, dtype=float).to_numpy(), frame[response].to_numpy()
    drawn = (np.random.default_rng(seed).integers(len(x), size=len(x)) for seed in range(RESAMPLES))
    return [estimator.fit(x[rows], y[rows]).coef_ for rows in drawn]


def shuffling(frame: pd.DataFrame) -> Any:
    groups = [part.to_numpy() for _, part in frame.groupby("class")["y"]]
    return stats.permutation_test(
        groups, lambda *each, axis: stats.f_oneway(*each, axis=axis).statistic, n_resamples=RESAMPLES, batch=50
    )


def coefficients(response: str, frame: pd.DataFrame) -> dict[str, Any]:
    return {"kind": "coefficients", "response": response, "predictors": predictors(frame)}


ONE, TWO = {"column": "y"}, {"column": "y", "by": "class"}
PAIR = {"columns": ["x0", "y"]}
STATISTICS: list[tuple[Any, Any]] = [
    ({"kind": "mean"} | ONE, partial(scipys, np.mean, ["y"])),
    ({"kind": "median"} | ONE, partial(scipys, np.median, ["y"])),
    ({"kind": "trimmed_mean"} | ONE, partial(scipys, partial(stats.trim_mean, proportiontocut=0.1), ["y"])),
    ({"kind": "sd"} | ONE, partial(scipys, np.std, ["y"])),
    ({"kind": "variance"} | ONE, partial(scipys, np.var, ["y"])),
    ({"kind": "quantile", "q": 0.9} | ONE, partial(scipys, partial(np.quantile, q=0.9), ["y"])),
    ({"kind": "proportion", "column": "class"}, None),
    (
        {"kind": "correlation"} | PAIR,
        partial(scipys, lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0], ["x0", "y"]),
    ),
    ({"kind": "correlation", "measure": "spearman"} | PAIR, None),
    *(({"kind": kind} | TWO, None) for kind in ("difference", "ratio", "cohens_d")),
    ({"kind": "paired_difference"} | PAIR, None),
    ({"kind": "auc"} | TWO, partial(scipys, lambda y, x: roc_auc_score(y == "c1", x), ["class", "y"])),
    ({"kind": "curve", "response": "effect", "predictor": "dose"}, None),
    ({"kind": "mediation", "response": "y", "cause": "x0", "mediators": ["x1", "x2"]}, None),
    ({"kind": "cronbach_alpha", "columns": ["x0", "x1", "y"]}, None),
    ({"kind": "formula", "expression": "sd(y) / mean(effect)"}, None),
]
LINEAR = partial(predicting, "linear", "y")
OTHER_METHODS = {
    "leave-one-out": partial(LINEAR, splits={"kind": "leave_one_out"}),
    "validation set": partial(LINEAR, splits={"kind": "validation_set"}),
    "bootstrap of the error": partial(LINEAR, splits={"kind": "bootstrap"}),
    "importance": partial(LINEAR, importance=True),
    "leave-one-out logistic": partial(predicting, "logistic", "class", splits={"kind": "leave_one_out"}),
    "learning curve": lambda frame: LINEAR(frame) | {"kind": "learning_curve"},
    "nested lasso": lambda frame: (
        LINEAR(frame, models=[{"kind": "lasso", "penalty": [0.01, 0.1, 1]}]) | {"kind": "nested_cross_validation"}
    ),
}


def jobs() -> Iterator[GridJob]:
    for shape in SHAPES:
        for (kind, response), estimator in MODELS.items():
            # The support vector machine's time grows with the square of the rows, whoever calls it.
            if (shape != "classes" or response == "class") and (kind != "svm" or shape in ("wide", "classes")):
                peer = None if estimator is None else partial(pipeline, estimator, response)
                yield GridJob(f"10-fold {kind} of {response}", shape, partial(predicting, kind, response), peer)
        yield from (GridJob(name, shape, method) for name, method in OTHER_METHODS.items() if shape != "classes")
    for shape in ("long", "levels", "groups"):
        for statistic, peer in STATISTICS:
            name = statistic.get("measure", statistic["kind"])
            own = None if shape == "groups" else peer
            yield GridJob(f"bootstrap {name}", shape, partial(resampling, "bootstrap", statistic), own)
            if shape != "levels":
                yield GridJob(f"jackknife {name}", shape, partial(resampling, "jackknife", statistic))
        for response, kind in (("y", "linear"), ("class", "logistic")):
            peer = None if shape == "groups" else partial(refitting, response, MODELS[kind, response])
            for method, own in (("bootstrap", peer), ("jackknife", None)):
                declared = partial(resampling, method, partial(coefficients, response))
                yield GridJob(f"{method} {kind} coefficients", shape, declared, own)
    family = {"kind": "contrasts", "against": "c0"} | TWO
    for shape in ("long", "classes", "groups"):
        yield GridJob("bootstrap contrasts", shape, partial(resampling, "bootstrap", family))
        peer = None if shape == "groups" else shuffling
        yield GridJob("permutation contrasts", shape, partial(resampling, "permutation_test", family), peer)
    for statistic in ({"kind": "difference"} | TWO, {"kind": "correlation"} | PAIR):
        yield GridJob(f"permutation {statistic['kind']}", "long", partial(resampling, "permutation_test", statistic))
