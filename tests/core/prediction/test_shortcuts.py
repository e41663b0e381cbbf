"""Every shortcut equals plain refitting, and nothing that is held out reaches a fit."""

import numpy as np
import pytest
from core.prediction.cases import AWKWARD, CLASSIFIERS, REGRESSORS, SPLITS, TREES, analysis, awkward, clean, kind

import resample_gui
from resample_gui.core import design
from resample_gui.core.analysis import as_analysis
from resample_gui.core.batch import Batch
from resample_gui.core.methods.base import Setting
from resample_gui.core.methods.cross_validation import CrossValidation
from resample_gui.core.models import streaming
from resample_gui.core.models.base import Fitting
from resample_gui.core.models.learner import Learner, refit
from resample_gui.core.runner import computing, in_turn
from resample_gui.core.shapes import shapes

MODELS = [("y", model) for model in REGRESSORS] + [("three", model) for model in CLASSIFIERS]


@pytest.fixture(autouse=True)
def numerical_settings():
    with computing():
        yield


def begin(data, model, response, predictors, splits=None):
    method = as_analysis(analysis([model], response, predictors, splits)).method
    return method.models[0], method.begin(Setting(resample_gui.load(data), 1, in_turn))[0]


def assert_equals_refitting(model, study, batch):
    design, quick, plain = study.design, Fitting(study.draws, set()), Fitting(study.draws, set())
    predictions = Learner(model, design).predict(batch, quick)
    for split in range(len(batch)):
        train, test = design.take(batch.training(split)), design.take(batch.rows[batch.span(split)])
        expected, centre = refit(model, train, test, plain), 0 if design.classes else np.median(design.y)
        np.testing.assert_allclose(predictions[..., batch.span(split)] - centre, expected - centre, 1e-5, 1e-5)
    assert quick.remarks == plain.remarks


@pytest.mark.parametrize("flaw", AWKWARD)
@pytest.mark.parametrize(("response", "model"), [*MODELS, ("two", CLASSIFIERS[0])], ids=kind)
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


@pytest.mark.parametrize("tested", [[5], [5, 6, 20, 31, 40]], ids=len)
@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize(("response", "model"), MODELS + [(y, m) for y in ("y", "three") for m in TREES], ids=kind)
def test_a_held_out_row_cannot_change_the_fit(response, model, counted, tested):
    """Row 5 is changed. Alone it is asked about itself, so only its response may change; else its predictors too."""
    data, changed = clean(60), clean(60)
    changed["y"][5], changed["three"][5] = 1e4, "low" if data["three"][5] != "low" else "top"
    if len(tested) > 1:
        changed["a"][5], changed["b"][5], changed["site"][5] = 40, -70, "new"
    batch = Batch.of_tests(60, [np.array(tested)])
    batch = Batch(60, batch.rows, batch.starts, batch.training_counts() if counted else None)
    predictions = []
    for table in (data, changed):
        declared, study = begin(table, model, response, ["a", "b", "site"])
        predictions.append(Learner(declared, study.design).predict(batch, Fitting(study.draws, set())))
    np.testing.assert_allclose(*(each[..., len(tested) > 1 :] for each in predictions), 1e-6, 1e-7)


def test_every_model_is_under_the_contract():
    assert set(shapes(CrossValidation)["models"].kinds) - {"estimator"} == set(
        map(kind, REGRESSORS + CLASSIFIERS + TREES)
    )
