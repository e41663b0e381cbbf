"""Run by tests/test_recipes.py, on a copy of the package to which the manual's recipes have been added."""

import json

import numpy as np
import pandas as pd
import pytest
from analyses import EXAMPLES
from scipy import stats
from sklearn.linear_model import LinearRegression

from resample_gui.cli import main
from resample_gui.files.command import as_arguments

AUTO = pd.read_csv(EXAMPLES / "Auto.csv")
BY_YEAR = ["--response", "mpg", "--predictors", "horsepower", "weight", "--splits", "from_column", "--column", "year"]


@pytest.fixture
def cli(capsys):
    def run(command, *flags):
        assert main([command, str(EXAMPLES / "Auto.csv"), *flags, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def by_year(predict):
    """Each car's prediction from the cars of other years."""
    predictions = pd.Series(0.0, AUTO.index)
    for year, test in AUTO.groupby("year"):
        predictions[test.index] = predict(AUTO[AUTO.year != year], test)
    return predictions


def through_the_form(app):
    app.example("Auto").tick("weight").method("Folds from a column").pick("Fold column", "year")
    return app


def add(app, title, label):
    app.window.form.more.setChecked(True)
    adder = next(each for each in app.window.form.adders.values() if each.text() == f"Add a {title}")
    adder.menu().aboutToShow.emit()
    next(action for action in adder.menu().actions() if action.text() == label).trigger()
    return app.settle()


def test_the_model(app, cli):
    expected = np.square(by_year(lambda train, test: train.mpg.quantile(0.25)) - AUTO.mpg).mean()
    printed = cli("cv", *BY_YEAR, "--models", "fixed_quantile", "--share", "0.25")
    assert printed["results"][0]["estimate"] == pytest.approx(expected)
    assert through_the_form(app).pick("Model", "A fixed quantile").type("Share", "0.25").estimates == pytest.approx(
        [expected]
    )


def test_the_step(app, cli):
    def predict(train, test):
        x = train[["horsepower", "weight"]]
        low, high = x.quantile(0.1), x.quantile(0.9)
        fit = LinearRegression().fit(x.clip(low, high, axis=1), train.mpg)
        return fit.predict(test[x.columns].clip(low, high, axis=1))

    expected = np.square(by_year(predict) - AUTO.mpg).mean()
    printed = cli("cv", *BY_YEAR, "--models", "linear", "--steps", "winsorise", "--tail", "0.1")
    assert printed["results"][0]["estimate"] == pytest.approx(expected)
    add(through_the_form(app).type("Degree", "1"), "step", "Winsorising").type("Tail", "0.1")
    assert app.estimates == pytest.approx([expected])
    assert "after winsorising" in app.session.run.record.report.methods


def test_the_metric(app, cli):
    expected = np.abs(by_year(lambda train, test: train.mpg.mean()) / AUTO.mpg - 1).mean()
    (entry,) = cli("cv", *BY_YEAR, "--models", "baseline", "--metric", "mape")["results"]
    assert entry["estimate"] == pytest.approx(expected)
    assert entry["low"] < expected < entry["high"] and entry["se"] > 0
    through_the_form(app).pick("Model", "Baseline (ignores the predictors)").pick("Metric", "MAPE")
    assert app.estimates == pytest.approx([expected])


def test_the_metric_under_the_bootstrap_that_needs_unrelated_pairs(cli):
    flags = ["--response", "mpg", "--predictors", "weight", "--models", "knn", "--neighbors", "1", "--metric", "mape"]
    plus, plain = (
        cli("cv", *flags, "--splits", "bootstrap", "--estimator", each)["results"][0]["estimate"]
        for each in ("632+", "632")
    )
    assert plain < plus < 1.3 * plain


def test_the_statistic(app, cli):
    expected = stats.variation(AUTO.mpg, ddof=1)
    (entry,) = cli("bootstrap", "--statistic", "variation", "--column", "mpg")["results"]
    assert entry["low"] < expected == pytest.approx(entry["estimate"])
    assert app.example("Auto").method("Bootstrap").pick(
        "Statistic", "Coefficient of variation"
    ).estimates == pytest.approx([expected])


def test_a_field_may_have_any_name(app, cli, capsys):
    assert cli("describe")["rows"] == len(AUTO)
    own = [
        "--models-missing",
        "10",
        "--models-response",
        "6",
        "--models-folds",
        "0",
        "--models-table",
        "2",
        "--depth",
        "3",
    ]
    printed = cli("cv", "--response", "mpg", "--predictors", "weight", "--models", "awkward", "--folds", "4", *own)
    expected = np.square(21 - AUTO.mpg).mean()
    assert printed["resamples"] == 4 and printed["results"][0]["estimate"] == pytest.approx(expected)
    assert 'It never looked at "weight".' in [problem["message"] for problem in printed["problems"]]
    app.example("Auto").pick("Model", "Awkward").type("Its response", "8").tick("weight")
    assert app.estimates == pytest.approx([expected])
    assert main([*as_arguments(app.session.run.record.analysis), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["results"][0]["estimate"] == pytest.approx(expected)
