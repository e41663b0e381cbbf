"""A fitted model predicts a new table, and gives its coefficients in the user's units."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from core.prediction.cases import CLASSIFIERS, REFITTED, REGRESSORS, clean, held_out, kind, run
from sklearn import linear_model
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import resample_gui

DATA, NEW = clean(), clean(12, seed=5)
PREDICTORS = ["a", "b", "site"]
EVERY_MODEL = [("y", each) for each in REGRESSORS + REFITTED] + [("three", each) for each in CLASSIFIERS + REFITTED]


def fitted(model, response="y", predictors=PREDICTORS, data=DATA):
    return run(data, [model], response, predictors).scores.evaluation.comparison.fitted_model(0)


def test_a_polynomial_has_the_coefficients_and_predictions_of_least_squares():
    model = fitted({"kind": "linear", "degree": 2})
    expected = smf.ols("y ~ site + a + I(a**2) + b + I(b**2)", pd.DataFrame(DATA)).fit()
    assert list(model.coefficients()) == ["intercept", "site = north", "site = west", "a", "a^2", "b", "b^2"]
    np.testing.assert_allclose(list(model.coefficients().values()), expected.params)
    np.testing.assert_allclose(model.predict(resample_gui.load(NEW))[0], expected.predict(pd.DataFrame(NEW)))


def test_logistic_regression_has_the_log_odds_of_maximum_likelihood():
    model = fitted({"kind": "logistic"}, "two")
    expected = smf.logit("won ~ site + a + b", pd.DataFrame(DATA | {"won": 1 * (DATA["two"] == "yes")})).fit(disp=0)
    assert next(iter(model.coefficients())) == "intercept"
    np.testing.assert_allclose(list(model.coefficients().values()), expected.params, 1e-6)
    np.testing.assert_allclose(model.predict(resample_gui.load(NEW))[1], expected.predict(pd.DataFrame(NEW)), 1e-6)


def test_the_lasso_has_its_slopes_in_the_predictors_own_units():
    x = np.column_stack([DATA["a"], DATA["b"]])
    lasso = linear_model.Lasso(0.1, tol=1e-12).fit((x - x.mean(axis=0)) / x.std(axis=0), DATA["y"])
    slopes = lasso.coef_ / x.std(axis=0)
    found = fitted({"kind": "lasso"}, predictors=["a", "b"]).coefficients()
    assert found == pytest.approx(
        {"intercept": lasso.intercept_ - slopes @ x.mean(axis=0), "a": slopes[0], "b": slopes[1]}
    )


@pytest.mark.parametrize(("response", "model"), EVERY_MODEL, ids=kind)
def test_a_new_table_is_matched_by_the_names_of_its_columns_and_levels(response, model):
    model = fitted(model, response)
    every = model.predict(resample_gui.load(DATA))
    west = DATA["site"] == "west"
    reordered = {name: DATA[name][west] for name in reversed(PREDICTORS)}
    np.testing.assert_allclose(model.predict(resample_gui.load(reordered)), every[:, west], atol=1e-9)
    odd = model.predict(resample_gui.load({"a": [0.1, np.nan], "b": [9.0, 9.0], "site": ["moon", "west"]}))
    assert np.isfinite(odd[:, 0]).all() and np.isnan(odd[:, 1]).all()


def test_a_new_table_without_a_predictor_is_refused():
    with pytest.raises(resample_gui.InputError, match='no column "b"'):
        fitted({"kind": "linear"}).predict(resample_gui.load({"a": [1.0, 2.0], "site": ["east", "west"]}))


def test_a_step_is_learnt_anew_in_each_training_set():
    noise = {f"x{j}": column for j, column in enumerate(np.random.default_rng(2).normal(size=(30, 90)))}
    model = {"kind": "knn", "steps": [{"kind": "screen", "keep": 3}]}
    result = run(DATA | noise, [model], "y", list(noise), {"kind": "from_column", "column": "fold"})
    pipeline = make_pipeline(SelectKBest(f_regression, k=3), StandardScaler(), KNeighborsRegressor())
    expected = cross_val_predict(pipeline, pd.DataFrame(noise), DATA["y"], cv=PredefinedSplit(DATA["fold"]))
    np.testing.assert_allclose(held_out(result)[0, 0], expected)
    assert result.names == ["knn, neighbors 5, after keeping the best 3 predictors"]


def test_a_model_is_checked_against_the_columns_that_its_steps_leave():
    noise = {f"x{j}": column for j, column in enumerate(np.random.default_rng(2).normal(size=(200, 90)))}
    assert run(DATA | noise, [{"kind": "lda", "steps": [{"kind": "screen", "keep": 4}]}], "two", list(noise)).complete
    with pytest.raises(resample_gui.InputError, match="best 4 cannot be kept out of 2"):
        run(DATA, [{"kind": "lda", "steps": [{"kind": "screen", "keep": 4}]}], "two")


def test_a_model_with_a_shortcut_still_takes_its_steps():
    screened = run(DATA, [{"kind": "linear", "steps": [{"kind": "screen", "keep": 1}]}], "y", ["a", "b"])
    np.testing.assert_allclose(held_out(screened), held_out(run(DATA, [{"kind": "linear"}], "y", ["a"])))
