"""Tables, models and splits that the prediction tests share."""

from functools import cache
from pathlib import Path

import numpy as np

import resample_gui

EXAMPLES = Path(__file__).parents[3] / "assets" / "examples"

REGRESSORS = [
    {"kind": "linear", "degree": [1, 3, 2]},
    {"kind": "linear", "keep_best": [1]},
    {"kind": "ridge", "penalty": [1, 0, 0.01]},
    {"kind": "lasso", "penalty": [0.02, 0.5]},
    {"kind": "spline", "df": [1, 4]},
    {"kind": "knn", "neighbors": [4, 1, 7]},
    {"kind": "baseline"},
    {"kind": "elastic_net", "penalty": [0.02, 0.5], "mix": 0.4},
    {"kind": "pcr", "components": [2, 1]},
    {"kind": "pls", "components": [2, 1]},
]
CLASSIFIERS = [
    {"kind": "logistic", "degree": [1, 2]},
    {"kind": "logistic", "keep_best": [1]},
    {"kind": "lda"},
    {"kind": "qda"},
    {"kind": "naive_bayes"},
    {"kind": "knn", "neighbors": [4, 1, 7]},
    {"kind": "baseline"},
    {"kind": "ridge", "penalty": [1, 0.01]},
    {"kind": "lasso", "penalty": [0.02, 0.1]},
    {"kind": "elastic_net", "penalty": [0.02, 0.1]},
]
COUNTS = {"kind": "poisson"}
# These have no shortcut, and suit either response.
REFITTED = [
    {"kind": "tree", "depth": [1, 3]},
    {"kind": "forest", "trees": [2, 3]},
    {"kind": "boosting", "trees": [2, 4]},
    {"kind": "pruned_tree", "penalty": [0.01, 0.05]},
    {"kind": "svm", "cost": [0.5, 2]},
    {"kind": "forward", "size": [1, 2]},
]
TERMS = [
    {"kind": "polynomial", "column": "a", "degree": 3},
    {"kind": "interaction", "columns": ["b", "site"]},
    {"kind": "spline", "column": "b", "df": 3},
]
SPLITS = [
    {"kind": "validation_set", "repeats": 2, "train_fraction": 0.7},
    {"kind": "leave_one_out"},
    {"kind": "k_fold", "folds": 4, "repeats": 2},
    {"kind": "from_column", "column": "fold"},
    {"kind": "rolling", "folds": 2, "gap": 1, "window": 20},
    {"kind": "bootstrap", "resamples": 3},
    {"kind": "bootstrap", "resamples": 2, "estimator": "optimism"},
]


def kind(declaration):
    return declaration["kind"] if isinstance(declaration, dict) else None


@cache
def example(name):
    return resample_gui.load(EXAMPLES / f"{name}.csv")


def clean(rows=90, seed=0):
    """Predictors `a`, `b` and `site`, with a response of each kind: `y`, `two` and `three`."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rows))
    site = rng.permutation(rows) % 3
    signal = a - 0.5 * b + 0.3 * a**2 + 0.4 * site
    noisy = signal + 1.5 * rng.normal(size=rows)
    return {
        "a": a,
        "b": 10 + 3 * b,
        "site": np.array(["east", "north", "west"])[site],
        "y": signal + rng.normal(size=rows),
        "two": np.where(noisy > 0.8, "yes", "no"),
        "three": np.array(["low", "mid", "top"])[np.digitize(noisy, [-0.3, 1.3])],
        "fold": rng.permutation(rows) % 4,
        "count": rng.poisson(np.exp(0.5 + 0.4 * signal)),
    }


def awkward(name, rows=48):
    """The columns of `clean` with one thing wrong, and the predictors to use."""
    data, rng = clean(rows, seed=3), np.random.default_rng(4)
    a, b, first = data["a"], data["b"], np.arange(rows) == 5
    changes = {
        "clean": {},
        "collinear": {"c": 2 * a - b},
        "nearly collinear": {"c": a + 1e-4 * rng.normal(size=rows)},
        "constant": {"c": np.full(rows, 0.1)},
        "one odd value": {"c": first * 3.0},
        "rare level": {"site": np.where(first, "island", data["site"])},
        "rare class": {"three": np.where(first, "rare", data["three"])},
        "separation": {"three": np.array(["low", "mid", "top"])[np.digitize(a, [-0.4, 0.4])]},
        "outlier": {"a": np.where(first, 1e6, a)},
        "outlying response": {"y": np.where(first, 1e6, data["y"])},
        "offsets and units": {"a": 1e9 + a, "b": 1e-14 * b, "y": 1e8 + data["y"]},
        "ties": {"a": np.round(a), "b": np.round(b / 3), "y": np.round(data["y"])},
        "wide": {f"x{j}": rng.normal(size=rows) for j in range(rows + 5)},
        "only categories": {"c": rng.choice(["p", "q"], rows)},
    }[name]
    predictors = ["site"] if name == "only categories" else ["a", "b", "site"]
    return data | changes, predictors + [column for column in changes if column not in data]


AWKWARD = [
    "clean",
    "collinear",
    "nearly collinear",
    "constant",
    "one odd value",
    "rare level",
    "rare class",
    "separation",
    "outlier",
    "outlying response",
    "offsets and units",
    "ties",
    "wide",
    "only categories",
]


def analysis(models, response="y", predictors=("a", "b"), splits=None, seed=1, **more):
    method = {"kind": "cross_validation", "response": response, "predictors": list(predictors), "models": models}
    return {"seed": seed, "method": method | {"splits": splits} | more}


def run(data, *arguments, **more):
    return resample_gui.run(analysis(*arguments, **more), data)


def estimates(result):
    return np.array([entry.estimate for entry in result.entries], float)


def said(result):
    return " ".join(problem.message for problem in result.problems)


def splits_of(plan):
    """The training and tested rows of each split."""
    batch = plan.batch(range(len(plan)))
    return [(batch.training(split), batch.rows[batch.span(split)]) for split in range(len(batch))]


def held_out(result):
    """The first repeat's predictions (candidates, classes or 1, rows), in the order of the rows."""
    kept = result.scores.evaluation.held_out
    return kept.predictions[..., np.argsort(kept.rows)]
