"""Every shortcut equals plain refitting, and nothing that is held out reaches a fit."""

import numpy as np
import pytest
from core.prediction.cases import (
    AWKWARD,
    CLASSIFIERS,
    COUNTS,
    REFITTED,
    REGRESSORS,
    SPLITS,
    TERMS,
    analysis,
    awkward,
    clean,
    kind,
)

import resample_gui
from resample_gui.core.analysis import as_analysis
from resample_gui.core.data.batch import Batch
from resample_gui.core.design import design
from resample_gui.core.linalg import streamed_products as streaming
from resample_gui.core.methods.base import RunContext
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.models.fitted import refit
from resample_gui.core.models.regression.linear import Linear
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.prediction import split_predictor
from resample_gui.core.prediction.split_predictor import SplitPredictor
from resample_gui.core.running.runner import computing, in_turn
from resample_gui.core.spec.fields import fields_of

MODELS = [("y", model) for model in REGRESSORS] + [("three", model) for model in CLASSIFIERS] + [("count", COUNTS)]
WITH_TERMS = [("y", "linear"), ("two", "logistic"), ("count", "poisson"), ("y", "lasso"), ("two", "ridge")]
CURVE = {"kind": "curve", "curve": "exponential", "predictors": ["a"]}
SCREENED = {"kind": "knn", "steps": [{"kind": "screen", "keep": 2}]}


@pytest.fixture(autouse=True)
def numerical_settings():
    with computing():
        yield


def begin(data, model, response, predictors, splits=None, **more):
    method = as_analysis(analysis([model], response, predictors, splits, **more)).method
    return method.models[0], method.begin(RunContext(resample_gui.load(data), 1, in_turn))[0]


def assert_equals_refitting(model, study, batch):
    design, quick, plain = model.own(study.design), FitContext(study.draws, set()), FitContext(study.draws, set())
    predictions = SplitPredictor(model, design).predict(batch, quick)
    for split in range(len(batch)):
        train, test = design.take(batch.training(split)), design.take(batch.rows[batch.span(split)])
        expected, centre = refit(model, train, test, plain), 0 if design.classes else np.median(design.y)
        np.testing.assert_allclose(predictions[..., batch.span(split)] - centre, expected - centre, 1e-5, 1e-5)
    assert quick.remarks == plain.remarks


@pytest.mark.parametrize("flaw", AWKWARD)
@pytest.mark.parametrize(("response", "model"), [*MODELS, ("two", CLASSIFIERS[0]), ("two", CLASSIFIERS[-2])], ids=kind)
def test_shortcuts_equal_refitting(response, model, flaw):
    data, predictors = awkward(flaw)
    for splits in SPLITS:
        declared, study = begin(data, model, response, predictors, splits)
        plan = study.plan()
        try:
            declared.check(study.design, study.design.rows)
        except resample_gui.InputError:
            assert flaw in ("wide", "only categories")
            declared, study = begin(data, {"kind": model["kind"]}, response, predictors, splits)
            if model["kind"] in ("spline", "lda", "qda"):
                return
        assert_equals_refitting(declared, study, plan.scored(range(min(len(plan), 8)))[0])


@pytest.mark.parametrize(("response", "model"), MODELS, ids=kind)
@pytest.mark.parametrize("predictors", [["a", "b", "site"], ["a", *(f"x{j}" for j in range(14))]], ids=len)
def test_shortcuts_equal_refitting_across_blocks_of_rows(response, model, predictors):
    rng = np.random.default_rng(1)
    data = clean(7000) | {f"x{j}": rng.normal(size=7000) for j in range(14)}
    declared, study = begin(data, model, response, predictors, {"kind": "k_fold", "folds": 2})
    assert_equals_refitting(declared, study, study.plan().batch(range(2)))
    assert_equals_refitting(declared, study, Batch(7000, np.array([6999, 12]), np.arange(3)))


@pytest.mark.parametrize("flaw", ["clean", "collinear", "constant", "one odd value", "outlier", "offsets and units"])
@pytest.mark.parametrize("model", [REGRESSORS[0], *REGRESSORS[2:5]], ids=kind)
def test_streaming_a_long_table_equals_refitting(model, flaw, monkeypatch):
    monkeypatch.setattr(streaming, "_FEWEST_ROWS", 0)
    monkeypatch.setattr(streaming, "_TILES_A_BLOCK", 1)
    monkeypatch.setattr(design, "_LONG_COLUMN", 1000)
    data, predictors = awkward(flaw, 4500)
    for splits in [*SPLITS, {"kind": "k_fold", "folds": 300}]:
        declared, study = begin(data, model, "y", predictors, splits)
        for stop in (1, 4):
            assert_equals_refitting(declared, study, study.plan().scored(range(min(len(study.plan()), stop)))[0])


# The splits under which each model has a shortcut. For the others a plain fit is as fast.
QUICK = {"spline": ["leave_one_out"], "knn": ["leave_one_out"]}


@pytest.mark.parametrize("splits", SPLITS, ids=kind)
@pytest.mark.parametrize(("response", "model"), [each for each in MODELS if "keep_best" not in each[1]], ids=kind)
def test_clean_data_need_no_refit(response, model, splits, monkeypatch):
    """Without this, a shortcut that declined every split would pass the tests above."""
    refits = []
    monkeypatch.setattr(split_predictor, "refit", lambda *arguments: refits.append(1) or refit(*arguments))
    splits = splits | {"window": None} if splits["kind"] == "rolling" else splits
    declared, study = begin(clean(600), model, response, ["a", "b", "site"], splits)
    batch = study.plan().scored(range(min(len(study.plan()), 8)))[0]
    SplitPredictor(declared, study.design).predict(batch, FitContext(study.draws, set()))
    has_shortcut = splits["kind"] in QUICK.get(model["kind"], [splits["kind"]])
    assert len(refits) == (0 if has_shortcut else len(batch))


@pytest.mark.parametrize("splits", SPLITS, ids=kind)
@pytest.mark.parametrize(("response", "name"), WITH_TERMS)
def test_terms_that_learn_nothing_keep_the_shortcut(response, name, splits, monkeypatch):
    refits, terms = [], TERMS[1:2] if name in ("lasso", "ridge") else TERMS[:2]
    monkeypatch.setattr(split_predictor, "refit", lambda *arguments: refits.append(1) or refit(*arguments))
    splits = splits | {"window": None} if splits["kind"] == "rolling" else splits
    declared, study = begin(clean(600), {"kind": name, "terms": terms}, response, ["a", "b", "site"], splits)
    assert_equals_refitting(declared, study, study.plan().scored(range(min(len(study.plan()), 4)))[0])
    assert not refits


@pytest.mark.parametrize("model", [REGRESSORS[0], *REGRESSORS[2:4]], ids=kind)
def test_a_long_narrow_table_is_streamed(model):
    declared, study = begin(clean(50_000), model, "y", ["a", "b", "site"])
    assert isinstance(declared.shortcut(study.design).products, streaming.StreamedProducts)


@pytest.mark.parametrize("tested", [[5], [5, 6, 20, 31, 40]], ids=len)
@pytest.mark.parametrize(("counted", "gaps"), [(False, False), (True, False), (False, True)])
@pytest.mark.parametrize(
    ("response", "model"),
    MODELS
    + [(y, m) for y in ("y", "three") for m in [*REFITTED, SCREENED]]
    + [(y, {"kind": name, "terms": [term]}) for y, name in WITH_TERMS for term in TERMS]
    + [("y", {"kind": "linear", "predictors": ["a", "site"]}), ("y", CURVE)],
    ids=kind,
)
def test_a_held_out_row_cannot_change_the_fit(response, model, counted, gaps, tested):
    """Row 5 is changed. Alone it is asked about itself, so only its response may change; else its predictors too."""
    data, changed = clean(60), clean(60)
    for table in (data, changed) if gaps else ():
        table["a"][[6, 9, 20, 33]] = np.nan
    changed["count"][5] = 900
    changed["y"][5], changed["three"][5] = 1e4, "low" if data["three"][5] != "low" else "top"
    if len(tested) > 1:
        changed["a"][5], changed["b"][5], changed["site"][5] = 40, -70, "new"
    batch = Batch.of_tests(60, [np.array(tested)])
    batch = Batch(60, batch.rows, batch.starts, batch.training_counts() if counted else None)
    predictions = []
    for table in (data, changed):
        declared, study = begin(
            table, model, response, ["a", "b", "site"], incomplete_rows="impute" if gaps else "drop"
        )
        predictions.append(SplitPredictor(declared, study.design).predict(batch, FitContext(study.draws, set())))
    np.testing.assert_allclose(*(each[..., len(tested) > 1 :] for each in predictions), 1e-6, 1e-7)


def test_every_model_is_under_the_contract():
    assert set(fields_of(CrossValidation)["models"].kinds) - {"estimator"} == set(
        map(kind, [*REGRESSORS, *CLASSIFIERS, *REFITTED, COUNTS, CURVE])
    )
    assert set(fields_of(Linear)["terms"].kinds) == set(map(kind, TERMS))
    assert set(fields_of(Linear)["steps"].kinds) == set(map(kind, SCREENED["steps"]))
