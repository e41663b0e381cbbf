"""Every metric of the selected model, its threshold, its importances, a second file and new rows."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from core.prediction.cases import REFITTED, TERMS, analysis, clean, held_out, kind, run, said, splits_of
from scipy.special import logit
from simulations import using
from simulations.common import simulate
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression

import resample_gui
from resample_gui.cli import main
from resample_gui.core.analysis import as_analysis, steps
from resample_gui.core.models.fits import Fit
from resample_gui.core.prediction import split_predictor
from resample_gui.core.prediction.using.fold_fits import fold_fits
from resample_gui.core.running.runner import computing

DATA, NEW = pd.DataFrame(clean(200)), pd.DataFrame(clean(150, seed=8))
FOLDS, LOGISTIC, LINE = {"kind": "from_column", "column": "fold"}, [{"kind": "logistic"}], [{"kind": "linear"}]
AB = ["a", "b"]


def calibration(chances, truth):
    slope = sm.Logit(truth, sm.add_constant(logit(chances))).fit(disp=0).params[1]
    return slope, sm.GLM(truth, np.ones(len(truth)), sm.families.Binomial(), offset=logit(chances)).fit().params[0]


def expected_performance(chances, truth, threshold):
    called = chances >= threshold
    return {
        "error_rate": np.mean(called != truth),
        "sensitivity": metrics.recall_score(truth, called),
        "specificity": metrics.recall_score(~truth, ~called),
        "ppv": metrics.precision_score(truth, called),
        "npv": metrics.precision_score(~truth, ~called),
        "f1": metrics.f1_score(truth, called),
        "brier": metrics.brier_score_loss(truth, chances),
        "log_loss": metrics.log_loss(truth, chances),
    } | dict(zip(("calibration_slope", "calibration_intercept"), calibration(chances, truth)))


def assert_performance(result, expected):
    found = result.to_dict()["performance"]
    assert {name: found[name]["estimate"] for name in expected} == pytest.approx(expected, rel=1e-4, abs=1e-6)
    assert all(each["low"] < each["estimate"] < each["high"] for each in found.values())


def second(tmp_path, frame=NEW, **settings):
    frame.to_csv(path := tmp_path / "second.csv", index=False, **settings)
    return {"kind": "test_file", "data": str(path)}


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_every_metric_at_a_threshold(positive):
    result = run(DATA, LOGISTIC, "two", AB, FOLDS, threshold=0.3, positive=positive)
    chances = held_out(result)[0, ["no", "yes"].index(positive)]
    assert_performance(result, expected_performance(chances, (DATA.two == positive).to_numpy(), 0.3))


def test_the_calibration_slope_is_corrected_for_optimism_as_by_refitting():
    result = run(DATA, LOGISTIC, "two", AB, {"kind": "bootstrap", "resamples": 20, "estimator": "optimism"})
    x, truth = DATA[AB].to_numpy(), (DATA.two == "yes").to_numpy()
    fits = (
        LogisticRegression(C=np.inf, tol=1e-10).fit(x[rows], truth[rows])
        for rows, _ in splits_of(result.scores.evaluation.plan)
    )
    slope = np.mean([calibration(fit.predict_proba(x)[:, 1], truth)[0] for fit in fits])
    assert_performance(result, {"calibration_slope": slope})


@pytest.mark.parametrize("splits", [{"kind": "k_fold", "repeats": 3}, {"kind": "bootstrap", "resamples": 9}], ids=kind)
def test_another_threshold_refits_nothing(splits, monkeypatch):
    table = resample_gui.load(DATA)
    first, moved = (
        as_analysis(analysis([{"kind": "tree"}], "two", AB, splits, threshold=each)) for each in (None, 0.2)
    )
    (earlier := resample_gui.run(first, table)).to_dict()
    expected = resample_gui.run(moved, table).to_dict()
    monkeypatch.setattr(split_predictor, "refit", None)
    assert list(steps(moved, table, earlier=earlier))[-1].to_dict() == expected != earlier.to_dict()


def test_a_second_file_is_scored_by_the_fit_to_the_first(tmp_path):
    result = run(
        DATA, LOGISTIC, "two", AB, second(tmp_path, NEW[NEW.columns[::-1]], sep=";", decimal=","), metric="auc"
    )
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(DATA[AB], DATA.two)
    chances, truth = fit.predict_proba(NEW[AB])[:, 1], (NEW.two == "yes").to_numpy()
    assert_performance(
        result, expected_performance(chances, truth, 0.5) | {"auc": metrics.roc_auc_score(truth, chances)}
    )
    assert list(result.coefficients(0).values()) == pytest.approx([*fit.intercept_, *fit.coef_[0]], rel=1e-5)
    assert (result.rows_used, result.to_dict()["rows_tested"]) == (200, 150)


def test_a_second_file_is_filtered_and_prepared_alike_and_filled_from_the_first(tmp_path):
    gappy = NEW.assign(b=NEW.b.where(NEW.index % 3 > 0))
    settings = analysis(LINE, "y", ["square", "b"], second(tmp_path, gappy), incomplete_rows="impute")
    settings |= {
        "reading": {"filter": ["site != west"]},
        "prepare": [{"kind": "compute", "name": "square", "expression": "a^2"}],
    }
    train, test = (each[each.site != "west"].assign(square=each.a**2) for each in (DATA, gappy))
    predictions = (
        LinearRegression().fit(train[["square", "b"]], train.y).predict(test[["square", "b"]].fillna(train.b.median()))
    )
    assert resample_gui.run(settings, DATA).entries[0].estimate == pytest.approx(np.mean((predictions - test.y) ** 2))


@pytest.mark.parametrize(
    ("frame", "cause"), [(NEW.drop(columns="b"), 'no column "b"'), (NEW.assign(two=NEW.three), 'has the class "')]
)
def test_a_second_file_that_does_not_fit_is_refused_by_name(tmp_path, frame, cause):
    with pytest.raises(resample_gui.InputError, match=f'In "second.csv".*{cause}'):
        run(DATA, LOGISTIC, "two", AB, second(tmp_path, frame))


def test_a_second_file_is_warned_of_for_rows_that_were_trained_on_and_for_new_levels(tmp_path):
    mixed = pd.concat([DATA[:50], NEW.assign(site="moon")])
    words = said(run(DATA, LINE, "y", ["a", "site"], second(tmp_path, mixed)))
    assert "50 of its 200 rows are also in the first file" in words and 'In 150 rows "site" is "moon"' in words


def test_a_linear_predictor_matters_by_twice_its_variance_and_needs_no_refit(monkeypatch):
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 20_000))
    monkeypatch.setattr(split_predictor, "fit_model", None)
    data = {"a": a, "b": b, "noise": noise, "y": 2 * a + b + rng.normal(size=20_000)}
    found = run(data, LINE, "y", ["noise", "b", "a"], importance=True).to_dict()["importance"]
    assert [each["name"] for each in found] == ["a", "b", "noise"]
    assert [each["estimate"] for each in found] == pytest.approx([8, 2, 0], rel=0.05, abs=0.01)


@pytest.mark.parametrize(
    ("response", "model"),
    [
        ("y", {"kind": "linear", "terms": TERMS}),
        ("three", {"kind": "lasso", "penalty": 0.02}),
        ("count", {"kind": "poisson"}),
        ("y", REFITTED[-1]),
    ],
    ids=kind,
)
def test_shuffling_part_of_a_sum_equals_predicting_the_shuffled_rows(response, model):
    result = run(
        DATA.assign(a=DATA.a.where(DATA.index % 9 > 0)), [model], response, [*AB, "site"], incomplete_rows="impute"
    )
    with computing():
        folds = fold_fits(result.scores.evaluation, 0)
        rows = (folds.design.take(np.arange(50)), folds.design.take(np.arange(50, 100)), [*AB, "site"])
        np.testing.assert_allclose(folds.fits[0].shuffled(*rows), Fit.shuffled(folds.fits[0], *rows), atol=1e-9)
    np.testing.assert_allclose(folds.predictions, result.scores.evaluation.held_out.predictions[0], atol=1e-5)


@pytest.mark.parametrize("splits", [FOLDS, {"kind": "leave_one_out"}], ids=kind)
def test_prediction_intervals_are_those_of_cv_plus(splits):
    folds, x, y = DATA.fold.to_numpy() if splits is FOLDS else np.arange(200), DATA[AB].to_numpy(), DATA.y.to_numpy()
    new = np.vstack([NEW[AB], [[40, -300]]])
    centres, errors = np.empty((200, len(new))), np.empty((200, 1))
    for fold in set(folds):
        fit = LinearRegression().fit(x[folds != fold], y[folds != fold])
        centres[folds == fold], errors[folds == fold, 0] = fit.predict(new), np.abs(fit.predict(x) - y)[folds == fold]
    ours = resample_gui.predict(analysis(LINE, "y", AB, splits), dict(zip(AB, new.T)), DATA)
    np.testing.assert_allclose(ours.estimates, LinearRegression().fit(x, y).predict(new))
    # The ranks are ⌊0.05 × 201⌋ and ⌈0.95 × 201⌉.
    np.testing.assert_allclose(
        ours.ends, [np.sort(centres - errors, axis=0)[9], np.sort(centres + errors, axis=0)[190]]
    )


def test_every_new_row_gets_a_line_and_a_doubtful_one_a_flag(tmp_path, capsys):
    DATA.to_csv(tmp_path / "data.csv", index=False)
    settings = analysis(LINE, "y", ["twice", "site"]) | {"data": "data.csv", "reading": {"filter": ["b > 0"]}}
    (tmp_path / "a.json").write_text(
        json.dumps(settings | {"prepare": [{"kind": "compute", "name": "twice", "expression": "2 * a"}]})
    )
    (tmp_path / "new.csv").write_text("id,site,a\n=1+1,WEST,0.5\nb,moon,0.5\nc,west,99\nd,west,\n")
    assert (
        main(
            [
                "predict",
                *(str(tmp_path / name) for name in ("a.json", "new.csv")),
                "--json",
                "--table",
                str(tmp_path / "out.csv"),
            ]
        )
        == 0
    )
    found, table = json.loads(capsys.readouterr().out)["results"], pd.read_csv(tmp_path / "out.csv")
    assert [each["estimate"] is None for each in found] == [False, False, False, True]
    assert found[0]["flags"] is None
    for row, words in zip(found[1:], ("never saw", "outside the training range", "is missing")):
        assert words in row["flags"]
    assert list(table.columns) == ["id", "site", "a", "predicted y", "95% low", "95% high", "flags"]
    assert table.id[0] == "'=1+1" and table["predicted y"][1] == found[1]["estimate"]


def test_new_rows_without_a_column_are_refused_by_the_name_in_the_file():
    settings = analysis(LINE, "y", ["twice"]) | {
        "prepare": [{"kind": "compute", "name": "twice", "expression": "2 * a"}]
    }
    with pytest.raises(resample_gui.InputError, match='no column "a", which the model needs'):
        resample_gui.predict(settings, {"b": [1.0]}, DATA)


def test_new_rows_get_the_selected_model_and_the_positive_class():
    settings = analysis([{"kind": "knn", "neighbors": [1, 25]}], "two", AB, positive="no", threshold=0.9, metric="auc")
    chosen, new = resample_gui.run(settings, DATA).chosen.name, resample_gui.predict(settings, NEW, DATA)
    assert new.to_dict()["model"] == chosen == "knn, neighbors 25"
    assert new.called == ["no" if chance >= 0.9 else "yes" for chance in new.estimates]
    assert np.mean(new.estimates[NEW.two == "no"]) > np.mean(new.estimates[NEW.two == "yes"])


SERIES = pd.DataFrame({"month": pd.date_range("2001-01-01", periods=110, freq="MS")})
SERIES["y"] = np.cumsum(np.random.default_rng(1).normal(size=110)) + 4 * np.sin(np.arange(110) * np.pi / 6)
SERIES["noise"] = np.random.default_rng(2).normal(size=110)
LAGGED = {"prepare": [{"kind": "compute", "name": "before", "expression": "lag(y, 1)"}]}


def test_a_series_is_set_against_its_last_value_and_its_last_season():
    result, y = (
        run(SERIES, LINE, "y", ["noise"], {"kind": "rolling", "folds": 4}, order_by="month"),
        SERIES.y.to_numpy(),
    )
    blocks = np.arange(22, 110).reshape(4, 22)
    last = np.mean([(y[block] - y[block[0] - 1]) ** 2 for block in blocks])
    season = np.mean([(y[block] - np.resize(y[block[0] - 12 : block[0]], 22)) ** 2 for block in blocks])
    assert [each.estimate for each in result.naive] == pytest.approx([last, season])
    assert "no better than repeating" in said(result)


def test_the_last_value_is_as_recent_as_the_lag_that_the_model_has():
    result = resample_gui.run(analysis(LINE, "y", ["before"], order_by="month") | LAGGED, SERIES)
    assert result.naive[0].estimate == pytest.approx(np.mean(np.diff(SERIES.y)[-90:] ** 2))


def test_a_new_row_takes_its_lag_from_the_end_of_the_first_table():
    settings = analysis(LINE, "y", ["before"], order_by="month") | LAGGED
    new = resample_gui.predict(settings, {"month": pd.to_datetime(["2010-03-01", "2010-04-01"])}, SERIES)
    slope, intercept = np.polyfit(SERIES.y[:-1], SERIES.y[1:], 1)
    np.testing.assert_allclose(new.estimates, [intercept + slope * SERIES.y.iloc[-1], np.nan])


@pytest.mark.parametrize(
    "name",
    [
        "Linear, 30 rows",
        "New groups, from 6",
        "The next 10 of 100 rows, memory 0.5",
        "Calibration, 300 rows",
        "Importance, linear, 300 rows",
    ],
)
def test_intervals_keep_their_level(name):
    assert np.min(simulate(using.DESIGNS, name, 80)) >= 0.91
