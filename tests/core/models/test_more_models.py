"""Penalised, count, selecting and kernel models, and terms, against outside implementations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from core.prediction.cases import TERMS, clean, held_out, run, said
from sklearn import linear_model
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import resample_gui
from resample_gui.core.models.regression import forward

FOLDS = {"kind": "from_column", "column": "fold"}


def correlated(rows, columns):
    rng = np.random.default_rng(columns)
    data = clean(rows)
    x = rng.normal(size=(rows, columns)) + 0.6 * data["a"][:, None]
    x[:, 0], x[:, 1] = data["a"], 50 + 7 * data["b"]
    names = [f"x{j}" for j in range(columns)]
    return data | dict(zip(names, x.T)), names, x


def outside(data, x, response, *steps):
    method = "predict" if response in ("y", "count") else "predict_proba"
    found = cross_val_predict(make_pipeline(*steps), x, data[response], cv=PredefinedSplit(data["fold"]), method=method)
    return np.atleast_2d(found.T)


@pytest.mark.parametrize("columns", [6, 150])
@pytest.mark.parametrize("response", ["two", "three"])
@pytest.mark.parametrize(("kind", "mix"), [("ridge", 0), ("lasso", 1), ("elastic_net", 0.5)])
def test_penalised_logistic_regression(kind, mix, response, columns):
    data, names, x = correlated(80, columns)
    ours = held_out(run(data, [{"kind": kind, "penalty": [0.05, 0.2]}], response, names, FOLDS))[0]
    solver = linear_model.LogisticRegression(C=1 / (0.05 * 60), l1_ratio=mix, solver="saga", tol=1e-8, max_iter=20_000)
    np.testing.assert_allclose(ours, outside(data, x, response, StandardScaler(), solver), atol=2e-4)


@pytest.mark.parametrize("columns", [6, 150])
def test_the_elastic_net(columns):
    data, names, x = correlated(80, columns)
    ours = held_out(run(data, [{"kind": "elastic_net", "penalty": [0.03, 0.4], "mix": 0.3}], "y", names, FOLDS))
    for own, penalty in zip(ours, (0.03, 0.4)):
        solver = linear_model.ElasticNet(penalty, l1_ratio=0.3, tol=1e-12, max_iter=100_000)
        np.testing.assert_allclose(own, outside(data, x, "y", StandardScaler(), solver), atol=1e-5)


@pytest.mark.parametrize("columns", [6, 150])
def test_principal_components_and_partial_least_squares(columns):
    data, names, x = correlated(80, columns)
    ours = held_out(run(data, [{"kind": kind, "components": [1, 4]} for kind in ("pcr", "pls")], "y", names, FOLDS))
    expected = [
        outside(data, x, "y", StandardScaler(), PCA(count, svd_solver="full"), linear_model.LinearRegression())
        for count in (1, 4)
    ]
    expected += [outside(data, x, "y", PLSRegression(count)) for count in (1, 4)]
    np.testing.assert_allclose(ours, expected, atol=1e-7)


@pytest.mark.parametrize("unit", [1, 1e7])
def test_poisson_regression_and_its_deviance(unit):
    data = clean(120)
    data["count"] = data["count"] * unit
    frame, result = pd.DataFrame(data), run(data, [{"kind": "poisson"}], "count", ["a", "b", "site"], FOLDS)
    expected = np.empty(120)
    for fold in range(4):
        fit = smf.glm("count ~ a + b + site", frame[frame.fold != fold], family=sm.families.Poisson()).fit()
        expected[frame.fold == fold] = fit.predict(frame[frame.fold == fold])
    np.testing.assert_allclose(held_out(result)[0, 0], expected, 1e-6)
    assert result.entries[0].estimate == pytest.approx(mean_poisson_deviance(frame["count"], expected))


def test_poisson_regression_refuses_negative_counts_and_warns_of_a_level_of_zeros():
    data = clean()
    with pytest.raises(resample_gui.InputError, match='for counts, but "y" has values below 0'):
        run(data, [{"kind": "poisson"}])
    data["count"][data["site"] == "west"] = 0
    assert "only counts of 0" in said(run(data, [{"kind": "poisson"}], "count", ["a", "site"]))


@pytest.mark.parametrize("response", ["y", "two"])
def test_forward_selection_adds_whichever_lowers_the_deviance_most(response):
    data, names, _ = correlated(120, 5)
    frame, family = pd.DataFrame(data), sm.families.Gaussian() if response == "y" else sm.families.Binomial()
    frame["target"], names = frame.y if response == "y" else 1.0 * (frame.two == "yes"), [*names, "site"]
    expected = np.empty((4, 120))
    for fold in range(4):
        chosen, train = [], frame[frame.fold != fold]
        for size in range(4):
            fits = {
                name: smf.glm(f"target ~ {' + '.join([*chosen, name])}", train, family=family).fit()
                for name in names
                if name not in chosen
            }
            chosen.append(min(fits, key=lambda name: fits[name].deviance))
            expected[size, frame.fold == fold] = fits[chosen[-1]].predict(frame[frame.fold == fold])
    ours = held_out(run(data, [{"kind": "forward", "size": [1, 2, 3, 4]}], response, names, FOLDS))
    np.testing.assert_allclose(ours[:, -1], expected, atol=1e-6)


@pytest.mark.parametrize(("response", "tree"), [("y", DecisionTreeRegressor), ("three", DecisionTreeClassifier)])
def test_the_pruned_tree(response, tree):
    data, names, x = correlated(240, 2)
    ours = held_out(run(data, [{"kind": "pruned_tree", "penalty": 0.02, "leaf_rows": 12}], response, names, FOLDS))[0]
    np.testing.assert_allclose(ours, outside(data, x, response, tree(ccp_alpha=0.02, min_samples_leaf=12)), atol=1e-6)


def test_the_support_vector_machine():
    data, names, x = correlated(200, 3)
    ours, expected = held_out(run(data, [{"kind": "svm", "cost": 2}], "y", names, FOLDS))[0, 0], np.empty(200)
    for tested in (data["fold"] == fold for fold in range(4)):
        y = data["y"][~tested]
        fit = make_pipeline(StandardScaler(), SVR(C=2, gamma=1 / 3)).fit(x[~tested], (y - y.mean()) / y.std())
        expected[tested] = y.mean() + y.std() * fit.predict(x[tested])
    np.testing.assert_allclose(ours, expected, atol=0.01)
    chances = held_out(run(data, [{"kind": "svm", "kernel": "linear"}], "two", names, FOLDS))[0]
    # The two scale their scores on different inner folds.
    platt = CalibratedClassifierCV(SVC(kernel="linear"), ensemble=False)
    assert np.abs(chances - outside(data, x, "two", StandardScaler(), platt)).mean() < 0.02


def test_terms_fit_as_in_statsmodels():
    frame, expected = pd.DataFrame(clean(160)), np.empty(160)
    for fold in range(4):
        train = frame[frame.fold != fold]
        knots = np.quantile(train.b, [1 / 3, 2 / 3]).tolist()
        formula = f"y ~ site + a + I(a**2) + I(a**3) + cr(b, knots={knots}, constraints='center')"
        formula += " + I(b * (site == 'north')) + I(b * (site == 'west'))"
        expected[frame.fold == fold] = smf.ols(formula, train).fit().predict(frame[frame.fold == fold])
    result = run(frame, [{"kind": "linear", "terms": TERMS}], "y", ["a", "b", "site"], FOLDS)
    np.testing.assert_allclose(held_out(result)[0, 0], expected, 1e-6)


def test_the_bootstrap_of_coefficients_takes_the_same_terms():
    frame = pd.DataFrame(clean(160))
    statistic = {
        "kind": "coefficients",
        "response": "y",
        "predictors": ["a", "b", "site"],
        "model": {"kind": "linear", "terms": TERMS[:2]},
    }
    result = resample_gui.run({"method": {"kind": "bootstrap", "statistic": statistic, "resamples": 999}}, frame)
    fit = smf.ols("y ~ a + I(a**2) + I(a**3) + b * site", frame).fit(cov_type="HC1")
    ours = {entry.name: entry for entry in result.entries}
    for name, theirs in {
        "a^3": "I(a ** 3)",
        "b": "b",
        "b × site = west": "b:site[T.west]",
        "intercept": "Intercept",
    }.items():
        assert ours[name].estimate == pytest.approx(fit.params[theirs])
    assert ours["b × site = west"].se == pytest.approx(fit.bse["b:site[T.west]"], rel=0.2)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ([{"kind": "spline", "column": "site"}], "is a category"),
        ([{"kind": "spline", "column": "b"}], "not among this model's predictors"),
        ([{"kind": "spline", "column": "a"}, {"kind": "polynomial", "column": "a"}], "more than one curve"),
        ([{"kind": "interaction", "columns": ["a", "a"]}], "two or more different"),
        ([{"kind": "polynomial", "column": "fold", "degree": 4}], "4 different values"),
    ],
)
def test_a_term_that_cannot_be_fitted_is_refused(terms, cause):
    with pytest.raises(resample_gui.InputError, match=cause):
        run(clean(), [{"kind": "linear", "terms": terms}], "y", ["a", "site", "fold"])


def test_each_model_has_its_own_predictors_on_the_same_rows():
    data = clean()
    data["b"][:7] = np.nan
    both = run(data, [{"kind": "linear"}, {"kind": "linear", "predictors": ["a", "b"]}], "y", ["a"], FOLDS)
    complete = {name: values[7:] for name, values in data.items()}
    for own, predictors in zip(held_out(both), (["a"], ["a", "b"])):
        np.testing.assert_allclose(own, held_out(run(complete, [{"kind": "linear"}], "y", predictors, FOLDS))[0])
    assert both.names == ["linear, degree 1", "linear, degree 1, adding b"] and len(both.differences) == 1


def test_gaps_are_filled_inside_the_folds():
    data = clean(120)
    data["a"][::5], data["y"][0] = np.nan, np.nan
    data["site"] = np.where(np.arange(120) % 7, data["site"], None)
    dropped = run(data, [{"kind": "linear"}], "y", ["a", "b", "site"], FOLDS)
    [fix] = [each.fix for each in dropped.problems if "missing values" in each.message]
    result = run(data, [{"kind": "linear"}], "y", ["a", "b", "site"], FOLDS, **fix.changes["method"])
    frame = pd.DataFrame(data)[1:]
    x = np.column_stack([frame.a, frame.b, pd.get_dummies(frame.site, dummy_na=True)])
    expected = outside(frame, x, "y", SimpleImputer(strategy="median"), linear_model.LinearRegression())
    assert result.rows_used == 119 and not any(each.fix for each in result.problems if "missing values" in each.message)
    np.testing.assert_allclose(held_out(result)[0], expected)


@pytest.mark.parametrize("seed", range(6))
def test_forward_selection_passes_over_only_what_cannot_be_best(monkeypatch, seed):
    random = np.random.default_rng(seed)
    x = random.standard_t(4, size=(40, 70))
    x[1], x[2] = x[0] + 0.05 * x[1], x[0]
    won = np.where(x[0] + x[5] - x[9] + seed * random.normal(size=70) > 0, "yes", "no")
    data = {f"x{j}": values for j, values in enumerate(x)}
    method = {"kind": "cross_validation", "response": "won", "predictors": list(data), "metric": "brier"}
    method |= {"models": [{"kind": "forward", "size": [1, 3, 6]}], "splits": {"kind": "k_fold", "folds": 3}}
    quick = resample_gui.run({"method": method}, data | {"won": won}).entries
    monkeypatch.setattr(forward._ByDeviance, "_bounds", lambda self: np.full(self.count, np.inf))
    assert resample_gui.run({"method": method}, data | {"won": won}).entries == quick
