"""Nested cross-validation, learning curves, and how results arrive."""

import copy
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from core.prediction.cases import (
    CLASSIFIERS,
    REGRESSORS,
    SPLITS,
    analysis,
    clean,
    estimates,
    kind,
    run,
    said,
    splits_of,
)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import resample_gui
from resample_gui.core.analysis import as_analysis, steps
from resample_gui.core.prediction import evaluation
from resample_gui.core.running import runner
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.stopping import Stopped, checkpoint, stop_when

DATA = clean(120) | {"inner": np.arange(120) % 3, "clinic": np.arange(120) // 4}
TABLE = resample_gui.load(DATA)
X = np.column_stack([DATA["a"], DATA["b"]])
FOLDS = {"kind": "from_column", "column": "fold"}
NEIGHBOURS = [{"kind": "knn", "neighbors": [1, 4, 6, 9, 40]}]
NESTED = {"kind": "nested_cross_validation", "inner_splits": {"kind": "from_column", "column": "inner"}}
CURVE = {"kind": "learning_curve", "sizes": 3}


@pytest.mark.parametrize("select", ["best", "one_se"])
def test_nested_cross_validation_equals_a_search_in_each_training_set(select):
    result, ks = run(DATA, NEIGHBOURS, splits=FOLDS, select=select, **NESTED), np.array(NEIGHBOURS[0]["neighbors"])
    errors, wins = [], np.zeros(5, int)
    for training, tested in splits_of(result.scores.evaluation.plan):

        def choose(found, training=training):
            folds = -np.array([found[f"split{fold}_test_score"] for fold in range(3)])
            means = np.average(folds, axis=0, weights=np.bincount(DATA["inner"][training]))
            margin = (select == "one_se") * folds[:, means.argmin()].std(ddof=1) / np.sqrt(3)
            return int(np.flatnonzero(means <= means.min() + margin)[-1])

        search = GridSearchCV(
            make_pipeline(StandardScaler(), KNeighborsRegressor()),
            {"kneighborsregressor__n_neighbors": ks},
            scoring="neg_mean_squared_error",
            cv=PredefinedSplit(DATA["inner"][training]),
            refit=choose,
        ).fit(X[training], DATA["y"][training])
        errors += list((search.predict(X[tested]) - DATA["y"][tested]) ** 2)
        wins[search.best_index_] += 1
    assert estimates(result) == pytest.approx([np.mean(errors)])
    assert list(result.wins) == list(wins)


def test_nesting_removes_the_winners_luck_on_noise():
    optimism = []
    for seed in range(12):
        noise = clean(40, seed) | {"two": np.resize(["no", "yes"], 40)}
        five = {"kind": "k_fold", "folds": 5}
        result = run(
            noise, [{"kind": "knn", "neighbors": range(1, 20)}], "two", splits=five, **NESTED | {"inner_splits": five}
        )
        optimism.append(result.entries[0].more["optimism"])
    assert np.mean(optimism) > 0.03


@pytest.mark.parametrize(
    "rows", [{"group_by": "clinic"}, {"splits": {"kind": "bootstrap", "resamples": 5}}], ids=["groups", "copies"]
)
def test_inner_splits_keep_copies_together(rows):
    # One neighbour would win every time if a row could find its own copy.
    noise = clean(200, 1) | {"y": np.random.default_rng(5).normal(size=200)}
    data = {
        name: values.repeat(3 if "group_by" in rows else 1)
        for name, values in (noise | {"clinic": np.arange(200)}).items()
    }
    result = run(data, [{"kind": "knn", "neighbors": [1, 45]}], kind="nested_cross_validation", **rows)
    assert result.wins[0] == 0


def test_a_learning_curve_refits_on_growing_subsets_and_ends_at_cross_validation():
    result = run(DATA, [{"kind": "linear"}], splits=FOLDS, **CURVE)
    assert result.sizes == [30, 60, 90]
    before = [set()] * 4
    for entry, scores in zip(result.entries, result.by_size, strict=True):
        splits, errors = splits_of(scores.evaluation.plan), []
        for training, tested in splits:
            squares = (LinearRegression().fit(X[training], DATA["y"][training]).predict(X) - DATA["y"]) ** 2
            errors.append([squares[tested].mean(), squares[training].mean()])
            assert not set(training) & set(tested)
        assert [entry.estimate, entry.more["training"]] == pytest.approx(np.mean(errors, axis=0))
        assert all(smaller < set(training) for smaller, (training, _) in zip(before, splits))
        before = [set(training) for training, _ in splits]
    assert estimates(result)[-1] == pytest.approx(estimates(run(DATA, [{"kind": "linear"}], splits=FOLDS))[0])


def test_a_learning_curve_keeps_groups_whole_and_takes_the_latest_rows_in_time():
    grouped = run(DATA, [{"kind": "linear"}], group_by="clinic", **CURVE).by_size[0].evaluation.plan
    assert all(set(np.bincount(DATA["clinic"][training])) == {0, 4} for training, _ in splits_of(grouped))
    timed = run(DATA, [{"kind": "linear"}], order_by="clinic", **CURVE).by_size[0].evaluation.plan
    times = np.sort(DATA["clinic"])
    for training, tested in splits_of(timed):
        assert list(training) == list(range(training[0], np.count_nonzero(times < times[tested[0]])))


def test_a_learning_curve_leaves_out_sizes_too_small_for_the_model():
    result = run(DATA, NEIGHBOURS, splits=FOLDS, **CURVE)
    assert result.sizes == [60, 90] and "smallest 1 of 3" in said(result)


@pytest.mark.parametrize("metric", ["error_rate", "f1"])
def test_a_learning_curve_over_single_rows_ends_at_leave_one_out(metric):
    arguments = (clean(30), [{"kind": "lda"}], "two", ["a"], {"kind": "leave_one_out"})
    curve, plain = run(*arguments, metric=metric, **CURVE).entries[-1], run(*arguments, metric=metric).entries[0]
    assert (curve.estimate, curve.se) == pytest.approx((plain.estimate, plain.se))


def every_analysis():
    for splits in SPLITS:
        yield analysis(REGRESSORS, "y", ["a", "b", "site"], splits)
        yield analysis(CLASSIFIERS, "two", ["a", "b"], splits, metric="brier")
    yield analysis(NEIGHBOURS, splits=SPLITS[2], **NESTED)
    yield analysis(CLASSIFIERS[2:5], "three", splits=SPLITS[2], **CURVE)
    yield analysis(REGRESSORS[:1], splits=SPLITS[2], overlay=True, group_by="clinic")


def figures(result):
    return np.array([[entry.estimate, entry.se] for entry in result.entries], float)


@pytest.mark.parametrize("asked", list(every_analysis()), ids=lambda asked: kind(asked["method"]["splits"]))
def test_batch_size_and_threads_change_nothing_and_partial_results_are_usable(asked, monkeypatch):
    whole = resample_gui.run(asked, TABLE)
    with ThreadPoolExecutor(3) as pool:
        assert resample_gui.run(asked, TABLE, pool).to_dict() == whole.to_dict()
    monkeypatch.setattr(evaluation, "batch_size", lambda *cost: 37 if asked["method"]["splits"] == SPLITS[1] else 1)
    *partials, last = resample_gui.stream(asked, TABLE)
    np.testing.assert_allclose(figures(last), figures(whole), 1e-7)
    assert partials and last.complete and not any(each.complete for each in partials)
    for each in partials:
        printed = json.loads(json.dumps(each.to_dict(), allow_nan=False))
        assert all(entry["estimate"] is not None for entry in printed["results"])


@pytest.mark.parametrize("splits", SPLITS[1:3], ids=kind)
def test_a_long_table_gives_the_same_digits_on_any_number_of_cores(splits, monkeypatch):
    table, printed = resample_gui.load(clean(150_000)), []
    for cores in (1, 3):
        monkeypatch.setattr(runner, "CORES", cores)
        printed.append(run(table, [REGRESSORS[0], REGRESSORS[2]], "y", ["a", "b", "site"], splits).to_dict())
    assert printed[0] == printed[1]


def test_a_shared_pass_keeps_its_order_and_raises_what_a_block_raised(monkeypatch):
    monkeypatch.setattr(runner, "CORES", 3)
    assert runner.across_cores(abs, range(0, -50, -1), 10**7) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        runner.across_cores(lambda block: 1 / block, range(-25, 25), 10**7)


def test_the_work_can_be_sent_to_another_process():
    finished = run(DATA, NEIGHBOURS + REGRESSORS, splits=FOLDS, **NESTED).scores.evaluation
    assert pickle.dumps(finished.work)
    with runner.computing():
        np.testing.assert_array_equal(copy.deepcopy(finished).work(range(2)).sums, finished.work(range(2)).sums)


@pytest.mark.parametrize(
    ("response", "change", "reused"),
    [
        ("two", {"metric": "auc"}, True),
        ("two", {"metric": "auc", "positive": "no"}, True),
        ("two", {"metric": "f1", "positive": "no"}, True),
        ("three", {"metric": "auc", "positive": "low"}, False),
        ("three", {"overlay": True}, True),
        ("three", {"splits": FOLDS}, False),
        ("three", {"seed": 2}, False),
        ("fold", {"metric": "error_rate"}, False),
    ],
)
def test_reusing_an_earlier_result_equals_a_fresh_run(response, change, reused):
    earlier, asked = run(TABLE, NEIGHBOURS, response), as_analysis(analysis(NEIGHBOURS, response, **change))
    *_, again = steps(asked, TABLE, earlier=earlier)
    fresh = resample_gui.run(asked, TABLE)
    np.testing.assert_allclose(figures(again), figures(fresh), 1e-12)
    assert again.problems == fresh.problems
    assert (again.scores.evaluation is earlier.scores.evaluation) == reused


def test_the_overlay_equals_each_method_run_alone():
    overlay = run(DATA, NEIGHBOURS, splits={"kind": "k_fold", "repeats": 2}, overlay=True).to_dict()["overlay"]
    for splits in (
        {"kind": "validation_set", "repeats": 2},
        {"kind": "leave_one_out"},
        {"kind": "k_fold", "repeats": 2},
    ):
        np.testing.assert_allclose(overlay[splits["kind"]], estimates(run(DATA, NEIGHBOURS, splits=splits)))


def test_a_forecast_comes_first_and_grows_with_the_work():
    quick, slow = (
        next(steps(as_analysis(analysis([model], splits={"kind": "leave_one_out"})), TABLE))
        for model in ({"kind": "linear"}, {"kind": "forest"})
    )
    assert isinstance(quick, Forecast) and quick.seconds < 0.1 < 2 < slow.seconds


@pytest.mark.parametrize(
    ("response", "model"), [("y", each) for each in REGRESSORS] + [("two", each) for each in CLASSIFIERS], ids=kind
)
def test_a_run_can_be_stopped(response, model):
    with stop_when(lambda: True), pytest.raises(Stopped):
        run(TABLE, [model], response)


def test_abandoning_a_run_stops_the_tasks_in_flight():
    started, stopped = threading.Event(), threading.Event()

    def work(task):
        while task:
            started.set()
            try:
                checkpoint()
            except Stopped:
                return stopped.set()

    results = runner.on_threads(work, [0, 1])
    next(results)
    assert started.wait(30)
    results.close()
    assert stopped.wait(30)
