"""Each model against an outside implementation, on the same splits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from core.prediction.cases import (
    CLASSIFIERS,
    REFITTED,
    REGRESSORS,
    awkward,
    clean,
    estimates,
    held_out,
    kind,
    run,
    said,
    splits_of,
)
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm
from sklearn import ensemble, linear_model, neighbors, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from resample_gui import InputError
from resample_gui.core.linalg import neighbours as nearest
from resample_gui.core.models.regression.lasso import Lasso

DATA = clean(200)
X = np.column_stack([DATA["a"], DATA["b"]])
SITES = pd.get_dummies(DATA["site"]).to_numpy(float)
FOLDS = {"kind": "from_column", "column": "fold"}


def outside(predict, x, y):
    """(classes or 1, rows) from `predict(training x, training y, tested x)`."""
    parts = [predict(x[DATA["fold"] != k], y[DATA["fold"] != k], x[DATA["fold"] == k]) for k in range(4)]
    return np.atleast_2d(np.concatenate(parts)[np.argsort(np.argsort(DATA["fold"], kind="stable"))].T)


def using(*steps):
    def predict(x, y, tested):
        fitted = make_pipeline(*steps).fit(x, y)
        return fitted.predict_proba(tested) if hasattr(fitted, "predict_proba") else fitted.predict(tested)

    return predict


def ours(model, response="y", predictors=("a", "b"), data=DATA):
    return held_out(run(data, [model], response, predictors, FOLDS))


def powers(degree):
    chebyshev = [np.polynomial.chebyshev.chebvander((x - x.mean()) / 3 / x.std(), degree)[:, 1:] for x in X.T]
    return np.linalg.qr(np.column_stack([np.ones(200), *chebyshev, SITES[:, 1:]]))[0] * 14


def test_polynomial_regression():
    for degree, predictions in zip([1, 2, 8], ours({"kind": "linear", "degree": [1, 2, 8]}, "y", ["a", "site", "b"])):
        expected = outside(lambda x, y, new: sm.OLS(y, x).fit().predict(new), powers(degree), DATA["y"])
        np.testing.assert_allclose(predictions, expected, atol=1e-7)


@pytest.mark.parametrize("response", ["two", "three"])
def test_logistic_regression(response):
    y = np.unique(DATA[response], return_inverse=True)[1]
    for degree, shares in zip([1, 2], ours({"kind": "logistic", "degree": [1, 2]}, response, ["a", "b", "site"])):
        expected = outside(lambda x, y, new: sm.MNLogit(y, x).fit(disp=0).predict(new), powers(degree), y)
        np.testing.assert_allclose(shares, expected, atol=1e-8)


@pytest.mark.parametrize("columns", [0, 170], ids=["tall", "wide"])
def test_ridge_and_lasso(columns):
    noise = np.random.default_rng(1).normal(size=(200, columns))
    data, x = DATA | {f"x{j}": values for j, values in enumerate(noise.T)}, np.column_stack([X, SITES, noise])
    predictors, penalties = ["a", "b", "site", *(f"x{j}" for j in range(columns))], [0.3, 0.02, 5]
    ridge, lasso = (ours({"kind": name, "penalty": penalties}, "y", predictors, data) for name in ("ridge", "lasso"))
    for at, penalty in enumerate(penalties):
        peer = using(StandardScaler(), linear_model.Ridge(150 * penalty))
        np.testing.assert_allclose(ridge[at], outside(peer, x, DATA["y"]), atol=1e-9)
        peer = using(StandardScaler(), linear_model.Lasso(penalty, tol=1e-12, max_iter=100_000))
        np.testing.assert_allclose(lasso[at], outside(peer, x, DATA["y"]), atol=1e-6)


@pytest.mark.parametrize("shape", [(60, 12), (25, 80)], ids=["tall", "wide"])
@pytest.mark.parametrize("seed", range(6))
def test_the_lasso_meets_its_optimality_conditions_among_copies_and_near_copies(shape, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=shape) + 3 * rng.normal(size=(shape[0], 1))
    x = np.sign(x) if seed % 2 else x
    x = np.column_stack([x, x[:, 0], -x[:, 1], x[:, 2] + x[:, 3], x[:, 4] + 1e-5 * rng.normal(size=shape[0])])
    x, penalties = StandardScaler().fit_transform(x), np.array([0.3, 1e-4, 0.02, 1e-2, 50])
    y = x[:, :6] @ rng.normal(size=6) + rng.normal(size=shape[0])
    lasso, y = Lasso(penalty=penalties), y - y.mean()
    for path in (lasso.from_moments((x.T @ x / len(x))[None], (y @ x / len(x))[None])[0], lasso.from_rows(x, y)):
        for penalty, slopes in zip(penalties, path):
            left = (y - x @ slopes) @ x / len(x)
            assert np.abs(left).max() <= penalty + 1e-9
            np.testing.assert_allclose(left[slopes != 0], penalty * np.sign(slopes[slopes != 0]), atol=1e-9)


@pytest.mark.parametrize("splits", [FOLDS, {"kind": "bootstrap", "resamples": 2}], ids=kind)
@pytest.mark.parametrize("levels", [True, False], ids=["many levels", "many columns"])
def test_wide_model_matrices(levels, splits):
    rng, data = np.random.default_rng(2), clean(5000)
    more = (
        {"f": (np.arange(5000) % 160).astype(str)} if levels else {f"x{j}": rng.normal(size=5000) for j in range(160)}
    )
    data["two"] = np.where(data["a"] + 5 * rng.normal(size=5000) > 0, "yes", "no")
    x = pd.get_dummies(pd.DataFrame({"a": data["a"]} | more), drop_first=True).to_numpy(float)
    peers = {
        "y": linear_model.LinearRegression(),
        "two": linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10),
    }
    for response, model in (("y", "linear"), ("two", "logistic")):
        evaluation = run(data | more, [{"kind": model}], response, ["a", *more], splits).scores.evaluation
        training, tested = splits_of(evaluation.plan)[0]
        expected = using(peers[response])(x[training], data[response][training], x[tested])
        np.testing.assert_allclose(
            evaluation.held_out.predictions[0, :, : len(tested)], np.atleast_2d(expected.T), atol=1e-6
        )


def test_natural_splines_match_the_truncated_power_basis():
    def columns(x, knots):
        # The Elements of Statistical Learning, equations 5.4 and 5.5.
        d = (np.maximum(x[:, None] - knots[:-1], 0) ** 3 - np.maximum(x[:, None] - knots[-1], 0) ** 3) / (
            knots[-1] - knots[:-1]
        )
        return np.column_stack([x, d[:, :-1] - d[:, -1:]])

    for df, predictions in zip([1, 2, 5], ours({"kind": "spline", "df": [1, 2, 5]})):

        def predict(x, y, new, df=df):
            knots = np.quantile(x, np.linspace(0, 1, df + 1), axis=0).T
            train, test = (sm.add_constant(np.hstack(list(map(columns, each.T, knots)))) for each in (x, new))
            return sm.OLS(y, train).fit().predict(test)

        np.testing.assert_allclose(predictions, outside(predict, X, DATA["y"]), atol=1e-7)


@pytest.mark.parametrize("model", ["lda", "qda", "naive_bayes"])
def test_gaussian_classifiers(model):
    def predict(x, y, new):
        classes = [x[y == level] for level in np.unique(y)]
        pooled = sum(np.cov(each.T) * (len(each) - 1) for each in classes) / (len(x) - 3)
        spread = {
            "lda": lambda _: pooled,
            "qda": lambda each: np.cov(each.T),
            "naive_bayes": lambda each: each.var(0, ddof=1),
        }
        scores = [
            multivariate_normal(each.mean(0), spread[model](each)).logpdf(new) + np.log(len(each)) for each in classes
        ]
        return softmax(scores, axis=0).T

    np.testing.assert_allclose(ours({"kind": model}, "three")[0], outside(predict, X, DATA["three"]), atol=1e-10)


def test_naive_bayes_smooths_the_shares_of_a_category():
    def predict(x, y, new):
        classes = [x[y == level] for level in np.unique(y)]
        odds = [
            len(each)
            * norm(each[:, 0].mean(), each[:, 0].std(ddof=1)).pdf(new[:, 0])
            * (new[:, 1:] @ (each[:, 1:].sum(0) + 1))
            / (len(each) + 3)
            for each in classes
        ]
        return (odds / np.sum(odds, axis=0)).T

    expected = outside(predict, np.column_stack([DATA["a"], SITES]), DATA["two"])
    np.testing.assert_allclose(ours({"kind": "naive_bayes"}, "two", ["a", "site"])[0], expected, atol=1e-10)


@pytest.mark.parametrize("columns", [0, 20])
@pytest.mark.parametrize("response", ["y", "three"])
def test_nearest_neighbours(response, columns):
    noise = np.random.default_rng(1).normal(size=(200, columns))
    more = {f"x{j}": values for j, values in enumerate(noise.T)}
    peer = neighbors.KNeighborsRegressor if response == "y" else neighbors.KNeighborsClassifier
    found = ours({"kind": "knn", "neighbors": [9, 1, 150]}, response, ["a", "b", *more], DATA | more)
    for k, predictions in zip([9, 1, 150], found):
        expected = outside(using(StandardScaler(), peer(k)), np.column_stack([X, noise]), DATA[response])
        np.testing.assert_allclose(predictions, expected, atol=1e-10)


@pytest.mark.parametrize("splits", [FOLDS, {"kind": "leave_one_out"}], ids=kind)
def test_ties_among_neighbours_depend_on_neither_row_order_nor_class_names(splits):
    data = DATA | {"a": np.round(DATA["a"]), "b": np.round(DATA["b"] / 3)}
    order = np.random.default_rng(2).permutation(200)
    other = {name: values[order] for name, values in data.items()}
    other["three"] = np.char.replace(other["three"], "low", "zzz")
    first, second = (
        run(each, [{"kind": "knn", "neighbors": [1, 2, 6, 30]}], "three", splits=splits) for each in (data, other)
    )
    np.testing.assert_allclose(estimates(first), estimates(second), 1e-12)


def test_neighbours_tied_for_the_last_place_share_it():
    data = {"a": [0, -1, 1, 1, 5], "y": [0, 3, 6, 12, 100], "fold": [0, 1, 1, 1, 1]}
    assert ours({"kind": "knn", "neighbors": 1}, "y", ["a"], data)[0, 0, 0] == pytest.approx(7)


@pytest.mark.parametrize("splits", [FOLDS, {"kind": "leave_one_out"}], ids=kind)
@pytest.mark.parametrize("flaw", ["clean", "ties", "outlier"])
def test_a_tree_finds_the_same_neighbours_as_trying_all(flaw, splits, monkeypatch):
    found = []
    for by_tree in (True, False):
        monkeypatch.setattr(nearest, "_suits_a_tree", lambda *shape, answer=by_tree: answer)
        data = awkward(flaw, 700)[0]
        found.append(held_out(run(data | {"a": data["a"] ** 3}, [REGRESSORS[5]], "y", ["a", "site"], splits)))
    np.testing.assert_allclose(*found, atol=1e-10)


def test_screening_keeps_the_predictors_most_correlated_in_training():
    def predict(x, y, new):
        kept = np.argsort(-np.abs(np.corrcoef(x.T, y)[-1, :-1]))[:3]
        return linear_model.LinearRegression().fit(x[:, kept], y).predict(new[:, kept])

    noise = np.random.default_rng(1).normal(size=(200, 30))
    more = {f"x{j}": values for j, values in enumerate(noise.T)}
    predictions = ours({"kind": "linear", "keep_best": 3}, "y", more, DATA | more)[0]
    np.testing.assert_allclose(predictions, outside(predict, noise, DATA["y"]), atol=1e-10)


@pytest.mark.parametrize("response", ["y", "two"])
def test_trees_forests_and_boosting(response):
    # With one predictor no two splits tie, so only the forest depends on its seed.
    role = "Regressor" if response == "y" else "Classifier"
    single, boosted = getattr(tree, f"DecisionTree{role}"), getattr(ensemble, f"HistGradientBoosting{role}")
    peers = [single(max_depth=1), single(max_depth=3)]
    peers += [boosted(max_iter=trees, max_depth=3, min_samples_leaf=5) for trees in (2, 4)]
    found = [*ours(REFITTED[0], response, ["a"]), *ours(REFITTED[2], response, ["a"])]
    for predictions, peer in zip(found, peers):
        np.testing.assert_allclose(predictions, outside(using(peer), X[:, :1], DATA[response]), atol=1e-6)
    result = run(DATA, [REFITTED[1]], response, ["a"], FOLDS)
    seed = result.scores.evaluation.comparison.draws.of("estimator").key % 2**31
    for predictions, trees in zip(held_out(result), (2, 3)):
        peer = getattr(ensemble, f"RandomForest{role}")(trees, random_state=seed)
        np.testing.assert_allclose(predictions, outside(using(peer), X[:, :1], DATA[response]), atol=1e-6)


@pytest.mark.parametrize(
    ("response", "model"),
    [("y", each) for each in REGRESSORS[:3] + REGRESSORS[4:] + REFITTED[::2]] + [("two", each) for each in CLASSIFIERS],
    ids=kind,
)
def test_units_and_offsets_do_not_matter(response, model):
    moved = DATA | {"a": 1e9 + 1e3 * DATA["a"], "b": 1e-30 * DATA["b"], "y": 1e-12 * (DATA["y"] + 1e5)}
    if model["kind"] == "elastic_net" and response == "y":
        # Its two penalties are in different powers of the response's units.
        moved["y"] = 1e5 + DATA["y"]
        np.testing.assert_allclose(ours(model, data=moved) - 1e5, ours(model), atol=1e-5)
        return
    # scikit-learn stops a support vector machine within 0.001 of its optimum.
    predictions, tolerance = ours(model, response, data=moved), 5e-3 if model["kind"] == "svm" else 1e-5
    np.testing.assert_allclose(
        predictions * 1e12 - 1e5 if response == "y" else predictions, ours(model, response), atol=tolerance
    )


def test_one_wild_value_does_not_blind_a_tree():
    errors = [
        estimates(run(DATA | {"a": np.where(np.arange(200) == 0, wild, DATA["a"])}, [REFITTED[0]], "y", ["a"], FOLDS))
        for wild in (100, 1e60)
    ]
    np.testing.assert_allclose(*errors)


def test_a_rarely_varying_predictor_in_tiny_units_still_counts():
    data = clean(3000)
    rare = (np.arange(3000) % 600 == 1) * 1.0
    data |= {"y": data["y"] + 50 * rare}
    plain, tiny = (estimates(run(data | {"c": rare * unit}, [{"kind": "ridge"}], "y", ["c"])) for unit in (1, 1e-20))
    np.testing.assert_allclose(plain, tiny)


def test_an_unseen_level_takes_the_training_means_of_its_indicators():
    data = {"site": list("aaabbc"), "y": [1, 2, 3, 10, 12, 50]}
    result = run(data, [{"kind": "linear"}], "y", ["site"], {"kind": "leave_one_out"})
    assert held_out(result)[0, 0, 5] == pytest.approx(28 / 5)
    assert '"c" of "site"' in said(result)


class Median:
    def fit(self, x, y):
        self.middle = np.median(y)

    def predict(self, x):
        return np.full(len(x), self.middle)


def test_any_estimator_can_be_a_model():
    pipeline = make_pipeline(StandardScaler(), linear_model.HuberRegressor())
    np.testing.assert_allclose(
        ours(pipeline)[0], outside(using(*dict(pipeline.steps).values()), X, DATA["y"]), atol=1e-8
    )
    medians = [np.median(DATA["y"][DATA["fold"] != fold]) for fold in DATA["fold"]]
    np.testing.assert_allclose(ours(Median())[0, 0], medians)


def test_a_classifier_without_probabilities_votes():
    expected = outside(using(LinearSVC()), X, DATA["two"])
    np.testing.assert_array_equal(ours(LinearSVC(), "two")[0, 1], expected[0] == "yes")


def test_an_estimator_says_whether_the_response_is_classes():
    data = DATA | {"flag": (DATA["two"] == "yes") * 1}
    assert run(data, [linear_model.LogisticRegression()], "flag").to_dict()["metric"] == "error_rate"
    with pytest.raises(InputError, match="numeric response"):
        run(data, [linear_model.Ridge()], "two")


def test_estimators_of_one_class_are_told_apart_and_left_unfitted():
    models = [tree.ExtraTreeRegressor(max_depth=depth) for depth in (1, 3)]
    first, second = run(DATA, models), run(DATA, models)
    assert len(set(first.names)) == 2 and len(first.differences) == 1
    assert first.to_dict() == second.to_dict()
    assert not hasattr(models[0], "tree_")
