"""Streaming, continuing and stopping."""

import json
import tracemalloc

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, LINE, MEAN, MEDIAN, bootstrap, example, run, stepping

from resample_gui.core.methods.bootstrap_result import STABLE
from resample_gui.core.running import runner
from resample_gui.core.running.forecast import Forecast
from resample_gui.core.running.stopping import Stopped, stop_when

X, NOISE = np.random.default_rng(6).normal(size=(2, 60))
DATA = {
    "x": X,
    "y": X + NOISE,
    "arm": np.where(X + 2 * NOISE > 0, "a", "b"),
    "t": np.arange(60),
    "site": np.arange(60) // 3,
}
ANALYSES = {
    "rows": ("bootstrap", [MEAN, MEDIAN, DIFFERENCE], {}),
    "groups": ("bootstrap", CORRELATION, {"group_by": "site", "interval": "studentized"}),
    "inner": ("bootstrap", MEDIAN, {"interval": "studentized"}),
    "blocks": ("bootstrap", MEAN, {"order_by": "t", "scheme": {"kind": "stationary_blocks", "length": 4}}),
    "wild": ("bootstrap", LINE, {"scheme": {"kind": "wild"}}),
    "residuals": ("bootstrap", LINE, {"scheme": {"kind": "residuals"}}),
    "logistic": ("bootstrap", LINE | {"response": "arm"}, {}),
    "labels": ("permutation_test", DIFFERENCE, {}),
    "pairs": ("permutation_test", CORRELATION | {"kind": "paired_difference"}, {}),
    "shifts": ("permutation_test", CORRELATION, {"order_by": "t"}),
}
every_analysis = pytest.mark.parametrize("name", ANALYSES)


def result_of(name, **fields):
    kind, statistic, own = ANALYSES[name]
    return run(kind, DATA, statistic, **own | fields)


def assert_same(first, second):
    np.testing.assert_allclose(first.replicates, second.replicates, rtol=1e-10, atol=1e-13)
    assert first.problems == second.problems
    for one, other in zip(first.entries, second.entries, strict=True):
        assert one.to_dict() == pytest.approx(other.to_dict())


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(runner, "TASK_BYTES", 1)


@every_analysis
@pytest.mark.parametrize(("before", "after"), [(30, 100), (100, 30), (70, 70)])
def test_a_continued_run_equals_a_fresh_one(name, before, after):
    assert_same(
        result_of(name, resamples=after, earlier=result_of(name, resamples=before)), result_of(name, resamples=after)
    )


def test_continuing_draws_only_the_new_resamples():
    asked = []

    def recording(work, tasks):
        asked.extend(number for task in tasks for number in task)
        return runner.in_turn(work, tasks)

    earlier = result_of("rows", resamples=30)
    result_of("rows", resamples=50, level=0.8, interval="basic", earlier=earlier, runner=recording)
    assert asked == list(range(30, 50))


@pytest.mark.parametrize(
    "change", [{"interval": "studentized"}, {"interval": "normal"}, {"group_by": "site"}, {"seed": 2}]
)
@pytest.mark.parametrize("before", ["bca", "studentized"])
def test_a_changed_analysis_takes_over_only_what_still_holds(before, change):
    earlier = bootstrap(DATA, MEAN, resamples=40, interval=before)
    assert_same(
        bootstrap(DATA, MEAN, resamples=60, earlier=earlier, **change), bootstrap(DATA, MEAN, resamples=60, **change)
    )


@every_analysis
@pytest.mark.parametrize("threads", [1, 5])
def test_batch_size_and_threads_change_nothing(name, threads, monkeypatch):
    expected = result_of(name, resamples=40)
    monkeypatch.setattr(runner, "TASK_BYTES", 1)
    monkeypatch.setattr(runner, "CORES", threads)
    found = result_of(name, resamples=40)
    assert len(found.pieces) == 40 > len(expected.pieces)
    assert_same(found, expected)


@pytest.mark.parametrize(
    ("kind", "statistic", "fields"),
    [
        *((kind, statistic, fields | {"resamples": 12}) for kind, statistic, fields in ANALYSES.values()),
        ("permutation_test", CORRELATION, {"order_by": "t"}),
        ("jackknife", LINE | {"response": "arm"}, {}),
    ],
)
def test_partial_results_are_usable(kind, statistic, fields, small_batches):
    forecast, *results = stepping(kind, DATA, statistic, **fields)
    assert isinstance(forecast, Forecast) and forecast.seconds > 0
    assert [each.complete for each in results] == [False] * (len(results) - 1) + [True]
    assert [each.done for each in results] == list(range(1, len(results) + 1))
    for result in results:
        printed = json.loads(json.dumps(result.to_dict(), allow_nan=False))
        figure = printed["results"][0]["p_value" if kind == "permutation_test" else "se"]
        assert figure is not None or any(
            " none " in each["message"] or " yet" in each["message"] for each in printed["problems"]
        )


def test_a_stopped_run_can_be_continued(small_batches):
    partial = list(stepping("bootstrap", DATA, MEAN, resamples=30))[10]
    assert_same(bootstrap(DATA, MEAN, resamples=30, earlier=partial), bootstrap(DATA, MEAN, resamples=30))


def test_running_until_stable_stops_at_the_first_doubling_that_is():
    result = bootstrap(DATA, MEAN, resamples=500, until_stable=True)
    (ends,) = result.intervals
    assert max(ends.low_error, ends.high_error) <= STABLE * (ends.high - ends.low)
    assert not bootstrap(DATA, MEAN, resamples=result.done // 2).stable
    assert_same(result, bootstrap(DATA, MEAN, resamples=result.done))


def test_stop_reaches_inside_a_batch():
    calls = []
    statistic = {"kind": "function", "function": lambda x: calls.append(1) or x.mean(), "columns": "x"}
    with stop_when(lambda: len(calls) > 100), pytest.raises(Stopped):
        bootstrap(DATA, statistic, runner=runner.in_turn)
    assert len(calls) == 101


@pytest.mark.parametrize("fields", [{"resamples": 3000}, {"for_each": "level", "resamples": 50}])
def test_memory_grows_with_neither_resamples_nor_levels(fields, monkeypatch):
    monkeypatch.setattr(runner, "CORES", 2)
    columns = {"x": np.random.default_rng(1).normal(size=100_000), "level": np.arange(100_000) % 150}
    bootstrap(DATA, MEAN)
    tracemalloc.start()
    try:
        bootstrap(columns, MEAN, **fields)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()


def test_the_books_portfolio_weight():
    expression = "(var(Y) - cov(X, Y)) / (var(X) + var(Y) - 2 * cov(X, Y))"
    entry = bootstrap(example("Portfolio.csv"), {"kind": "formula", "expression": expression}).entries[0]
    assert (entry.estimate, entry.se) == (pytest.approx(0.5758, abs=1e-4), pytest.approx(0.091, abs=0.003))
