"""Warnings fire when they should and their fixes work; bad input is refused with its cause and remedy."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from core.prediction.cases import CLASSIFIERS, REGRESSORS, analysis, awkward, clean, example, run, said

import resample_gui

DATA = clean(200) | {"day": np.arange(200), "clinic": np.arange(200) % 6, "name": [f"n{i}" for i in range(200)]}
LINEAR, LOGISTIC = [{"kind": "linear"}], [{"kind": "logistic"}]
RARE = np.where(np.arange(200) < 4, "rare", DATA["two"])


def fixed(asked, fix):
    return asked | {"method": asked["method"] | fix.changes["method"]}


@pytest.mark.parametrize(
    ("words", "columns", "asked"),
    [
        ("PatientID", {"PatientID": np.arange(200) // 4}, analysis(LINEAR)),
        ("cage", {"cage": np.argsort(np.argsort(DATA["y"])) // 20}, analysis(LINEAR)),
        ("time series", {"y": np.cumsum(DATA["b"] - 10)}, analysis(LINEAR)),
        ("looks like an ID", {"id": np.arange(200)}, analysis(LINEAR, "y", ["a", "id"])),
        ("away", {"b": 2 * DATA["y"] + 1}, analysis(LINEAR)),
        ("away", {"two": np.where(DATA["b"] > 11, "yes", "no")}, analysis([{"kind": "lda"}], "two")),
        ("away", {"site": np.char.upper(DATA["two"])}, analysis([{"kind": "lda"}], "two", ["a", "site"])),
        ("fewer than the 10 folds", {"two": RARE}, analysis([{"kind": "lda"}], "two")),
        ("edge", {}, analysis([{"kind": "knn", "neighbors": [1, 2, 3]}, {"kind": "baseline"}])),
        ("edge", {}, analysis([{"kind": "ridge", "penalty": [1, 3, 10]}])),
        ("edge", {"y": DATA["a"] ** 4}, analysis([{"kind": "linear", "degree": [1, 2, 3]}], "y", ["a"])),
        ("no chance", {}, analysis([{"kind": "knn", "neighbors": 1}], "two", metric="log_loss")),
    ],
)
def test_a_fix_gives_a_valid_analysis_that_answers_its_warning(words, columns, asked):
    (problem,) = [each for each in resample_gui.run(asked, DATA | columns).problems if words in each.message]
    assert problem.severity == "warning"
    assert problem not in resample_gui.run(fixed(asked, problem.fix), DATA | columns).problems


@pytest.mark.parametrize(
    "model",
    [{"kind": "linear", "degree": [1, 2, 3]}, {"kind": "linear", "keep_best": [1, 2, 3]}],
    ids=["degree", "keep_best"],
)
def test_a_sweep_is_not_widened_past_what_the_data_allow(model):
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(4, size=(3, 200))
    data = {"a": a, "b": b, "c": c, "y": 3 * (a == 1) + a + b + c + 0.1 * rng.normal(size=200)}
    result = run(data, [model], "y", ["a", "b", "c"])
    assert result.scores.best == 2 and "edge" not in said(result)


@pytest.mark.parametrize(
    ("flaw", "model", "response", "words"),
    [
        ("separation", "logistic", "three", "separate the classes"),
        ("collinear", "linear", "y", '"c"'),
        ("constant", "ridge", "y", '"c"'),
        ("one odd value", "knn", "y", '"c"'),
        ("rare level", "naive_bayes", "two", '"island" of "site"'),
        ("rare class", "qda", "three", 'no row of the class "rare"'),
    ],
)
def test_what_a_fit_met_is_named(flaw, model, response, words):
    data, predictors = awkward(flaw)
    assert words in said(run(data, [{"kind": model}], response, predictors, {"kind": "leave_one_out"}))


def test_an_outlier_is_not_taken_for_separation():
    data, predictors = awkward("outlier")
    assert "separate" not in said(run(data, LOGISTIC, "two", predictors))


def test_a_model_of_noise_is_no_better_than_chance():
    assert "no better than ignoring" in said(run(DATA | {"y": clean(200, 9)["y"]}, LINEAR))


@pytest.mark.parametrize("seed", range(5))
def test_clean_data_gets_no_warning(seed):
    data = clean(400, seed) | {"id": np.arange(400), "valid": np.arange(400) % 8, "humid": np.arange(400) % 50}
    for response, models in (("y", [REGRESSORS[0], *REGRESSORS[2:5]]), ("three", CLASSIFIERS[:5])):
        assert not said(run(data, models, response, ["a", "b", "site"]))


@pytest.mark.parametrize(
    ("name", "response", "predictors", "model"),
    [
        ("Auto", "mpg", ["horsepower"], {"kind": "linear", "degree": range(1, 11)}),
        ("Default", "default", ["balance", "income", "student"], {"kind": "logistic", "degree": [1, 2]}),
        ("penguins", "species", ["bill_length_mm", "body_mass_g"], {"kind": "lda"}),
    ],
)
def test_the_examples_get_no_warning(name, response, predictors, model):
    problems = run(example(name), [model], response, predictors).problems
    assert not [each for each in problems if each.severity == "warning"]


@pytest.mark.parametrize("flaw", ["clean", "ties", "wide", "only categories", "offsets and units"])
@pytest.mark.parametrize(
    ("response", "models"), [("y", REGRESSORS), ("three", CLASSIFIERS)], ids=["number", "category"]
)
def test_the_preset_sweeps_run(response, models, flaw):
    data, predictors = awkward(flaw)
    impossible = {"wide": ("spline", "lda", "qda"), "only categories": ("spline",)}.get(flaw, ())
    plain = run(
        data, [{"kind": each["kind"]} for each in models if each["kind"] not in impossible], response, predictors
    )
    presets = [{"kind": each.kind} | each.preset(plain.study.design) for each in plain.method.models]
    entries = run(data, presets, response, predictors).entries
    assert len(entries) > len(plain.entries) and all(entry.estimate is not None for entry in entries)


def test_rows_are_left_out_only_for_columns_in_use():
    gaps = {"a": np.where(np.arange(200) < 3, np.nan, DATA["a"]), "day": np.full(200, np.nan)}
    result = run(DATA | gaps, LINEAR)
    assert result.rows_used == 197 and "3 rows of 200" in said(result)


@pytest.mark.parametrize(
    ("asked", "field", "words"),
    [
        (analysis(LINEAR, splits={"kind": "k_fold", "folds": 201}), "folds", "Use 200 folds or fewer"),
        (analysis(LINEAR, group_by="clinic"), "folds", '"clinic" has 6. Use 6 folds'),
        (analysis(LINEAR, "two"), "models", "Choose a numeric response"),
        (analysis(LOGISTIC), "response", "Choose another response"),
        (analysis(LINEAR + LOGISTIC, "fold"), "models", "Change one"),
        (analysis(LINEAR, metric="auc"), "metric", "Change one"),
        (analysis(LINEAR, "y", ["a", "y"]), "predictors", "Remove it"),
        (analysis(LINEAR, "y", ["name"]), "predictors", "remove it"),
        (analysis(LINEAR, "y", ["sight"]), "predictors", 'Did you mean "site"'),
        (analysis(LOGISTIC, "two", positive="Yes"), "positive", 'Did you mean "yes"'),
        (analysis([{"kind": "linear", "degree": 4}], "y", ["fold"]), "degree", "Use degree 3 or lower"),
        (analysis([{"kind": "linear", "keep_best": 3}]), "keep_best", "Keep 2 or fewer"),
        (analysis([{"kind": "knn", "neighbors": 181}]), "neighbors", "Use 180 or fewer"),
        (analysis([{"kind": "spline"}], "y", ["site"]), "predictors", "Add one"),
        (analysis(LINEAR, splits={"kind": "validation_set", "train_fraction": 0.001}), "train_fraction", "nearer 0.5"),
        (analysis(LINEAR, splits={"kind": "rolling", "gap": 20}), "gap", "smaller gap"),
        (analysis(LINEAR, splits={"kind": "k_fold"}, order_by="day"), "splits", "Use rolling"),
        (analysis(LINEAR, order_by="site"), "order_by", "dates or numbers"),
        (analysis(LINEAR, order_by="day", group_by="clinic"), "order_by", "Remove one"),
        (analysis(LINEAR, splits={"kind": "from_column", "column": "fold"}, group_by="clinic"), "column", "Use k-fold"),
        (analysis(LOGISTIC, "two", splits={"kind": "leave_one_out"}, metric="auc"), "metric", "stratified k-fold"),
        (analysis(LINEAR, splits={"kind": "bootstrap"}, kind="learning_curve"), "splits", "Use k-fold"),
        (
            analysis(LINEAR, kind="nested_cross_validation", inner_splits={"kind": "k_fold", "folds": 190}),
            "inner_splits",
            "Use 180 folds",
        ),
    ],
)
def test_bad_input_is_refused_with_a_remedy(asked, field, words):
    with pytest.raises(resample_gui.InputError, match=words) as refusal:
        resample_gui.run(asked, DATA)
    assert refusal.value.field == field
    if refusal.value.fix:
        assert resample_gui.run(fixed(asked, refusal.value.fix), DATA).complete


def test_an_analysis_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e8))
    with pytest.raises(resample_gui.InputError, match=r"GB of memory, but 0\.2 GB is free"):
        run(DATA, [{"kind": "ridge", "penalty": range(100)}], splits={"kind": "k_fold", "repeats": 100_000})
