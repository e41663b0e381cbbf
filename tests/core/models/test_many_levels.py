"""A category of many levels is absorbed, and must give what its stored indicators give."""

import numpy as np
import pytest
from core.inference.running import table_of
from scipy.special import expit

import resample_gui
from resample_gui.core.models import scikit
from resample_gui.core.models.regression import many_levels


def sites(rows=2_500, levels=110, seed=0):
    random = np.random.default_rng(seed)
    site, (a, b) = random.permutation(rows) % levels, random.normal(size=(2, rows))
    effects, shift, day = random.normal(size=levels), random.integers(3, size=rows), random.integers(25, size=rows)
    signal = 0.4 * effects[site] + 0.5 * a - 0.2 * b**2 + 0.2 * shift
    return {
        "site": np.char.add("s", site.astype(str)),
        "shift": np.array(list("pqr"))[shift],
        "day": np.char.add("d", day.astype(str)),
        "a": 1e6 + a,
        "b": 1e-4 * b,
        "of_site": effects[site],
        "y": 100 + signal + random.normal(size=rows),
        "won": np.where(random.random(rows) < expit(signal), "yes", "no"),
        "count": random.poisson(np.exp(1 + signal / 2)),
    }


def both_ways(monkeypatch, data, response, model, predictors=("shift", "a", "site", "b", "day"), **more):
    method = {"kind": "cross_validation", "response": response, "predictors": predictors, "models": [model]}
    method |= {"splits": {"kind": "k_fold", "folds": 3}} | more

    def run():
        result = resample_gui.run({"method": method}, table_of(data))
        return (
            result.scores.evaluation.held_out.predictions,
            result.coefficients(0),
            [each.message for each in result.problems],
        )

    quick = run()
    monkeypatch.setattr(many_levels, "_FEWEST_LEVELS", np.inf)
    monkeypatch.setattr(scikit, "_SPARSE", np.inf)
    monkeypatch.setattr(many_levels, "Absorbed", None)
    return quick, run()


TERMS = [{"kind": "spline", "column": "b"}, {"kind": "interaction", "columns": ["b", "shift"]}]


@pytest.mark.parametrize(
    ("response", "model"),
    [
        ("y", {"kind": "linear", "degree": [2, 1]}),
        ("y", {"kind": "linear", "terms": TERMS}),
        ("y", {"kind": "spline", "df": [3, 1]}),
        ("y", {"kind": "ridge", "penalty": [0.01, 1, 0]}),
        ("y", {"kind": "lasso", "penalty": [0.01, 1, 0.03, 1e-3, 1e-5]}),
        ("y", {"kind": "elastic_net", "penalty": [0.01, 0.1]}),
        ("won", {"kind": "logistic", "degree": [1, 2]}),
        ("won", {"kind": "ridge", "penalty": [0.01, 1]}),
        ("won", {"kind": "lasso", "penalty": [0.01, 0.3, 1e-3]}),
        ("count", {"kind": "poisson"}),
    ],
    ids=str,
)
def test_predictions_and_coefficients_are_those_of_the_stored_indicators(monkeypatch, response, model):
    quick, plain = both_ways(monkeypatch, sites(5_000), response, model)
    assert quick[0] == pytest.approx(plain[0], abs=2e-5)
    assert quick[1] == pytest.approx(plain[1], rel=1e-4, abs=2e-5)
    assert quick[2] == plain[2]


@pytest.mark.parametrize(
    "model", [{"kind": "linear"}, {"kind": "lasso", "penalty": 0.01}, {"kind": "tree", "depth": 3}], ids=str
)
def test_levels_that_training_never_saw_and_columns_that_they_determine(monkeypatch, model):
    data = sites(450, 200) | {"flat": np.ones(450)}
    predictors = ["site", "a", "flat", *(["of_site"] if model["kind"] == "linear" else [])]
    quick, plain = both_ways(monkeypatch, data, "y", model, predictors)
    assert quick[0] == pytest.approx(plain[0], abs=1e-6) and quick[2] == plain[2]


def test_leaving_out_each_row_needs_one_fit(monkeypatch):
    fits, fit = [], many_levels.LevelDescent.minimise
    monkeypatch.setattr(many_levels.LevelDescent, "minimise", lambda *arguments: fits.append(1) or fit(*arguments))
    quick, plain = both_ways(monkeypatch, sites(600), "y", {"kind": "linear"}, splits={"kind": "leave_one_out"})
    assert quick[0] == pytest.approx(plain[0]) and len(fits) == 2


def test_a_level_with_one_outcome_is_pushed_to_certainty(monkeypatch):
    data = sites(4_000)
    data["won"][data["site"] == "s0"], data["won"][data["site"] == "s7"] = "no", "yes"
    quick, plain = both_ways(monkeypatch, data, "won", {"kind": "logistic"})
    assert quick[0] == pytest.approx(plain[0], abs=1e-6)
    assert any("separate the classes" in each for each in quick[2])


def test_boosting_learns_levels_past_the_limit_of_one_column():
    data = sites(30_000, 600)
    method = {"kind": "cross_validation", "response": "of_site", "predictors": ["site"], "metric": "r2"}
    method |= {
        "models": [{"kind": "boosting", "learning_rate": 0.5, "trees": 30}],
        "splits": {"kind": "validation_set"},
    }
    assert resample_gui.run({"method": method}, table_of(data)).entries[0].estimate > 0.97
