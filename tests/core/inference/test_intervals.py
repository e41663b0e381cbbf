import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, LINE, MEAN, MEDIAN, bootstrap, formula, jackknife, said
from scipy import stats

from resample_gui.core.inference import samplers
from resample_gui.core.inference.intervals import INTERVALS, Distribution

RANDOM = np.random.default_rng(11)
X = RANDOM.lognormal(size=45)
DATA = {"x": X, "y": X + RANDOM.normal(size=45), "arm": np.repeat(["a", "b"], [15, 30])}
PEERS = {
    "mean": (MEAN, (X,), np.mean),
    "sd": (MEAN | {"kind": "sd"}, (X,), lambda x: np.std(x, ddof=1)),
    "median": (MEDIAN, (X,), np.median),
    "correlation": (CORRELATION, (X, DATA["y"]), lambda x, y: np.corrcoef(x, y)[0, 1]),
    "difference": (DIFFERENCE, (X[:15], X[15:]), lambda a, b: a.mean() - b.mean()),
}


def ends(result):
    return [result.entries[0].low, result.entries[0].high]


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("interval", ["percentile", "basic", "bca"])
@pytest.mark.parametrize("level", [0.8, 0.99])
def test_scipy_gives_the_same_interval_from_the_same_replicates(name, interval, level):
    statistic, samples, plain = PEERS[name]
    result = bootstrap(DATA, statistic, interval=interval, level=level, resamples=2000)
    options = {"vectorized": False, "paired": name == "correlation", "method": interval, "confidence_level": level}
    earlier = stats.bootstrap(samples, plain, n_resamples=20, rng=1, **options | {"method": "basic"})
    earlier.bootstrap_distribution = result.replicates[:, 0]
    theirs = stats.bootstrap(samples, plain, n_resamples=0, bootstrap_result=earlier, **options)
    assert ends(result) == pytest.approx(theirs.confidence_interval, rel=1e-9)
    assert result.entries[0].se == pytest.approx(theirs.standard_error)


def test_the_normal_interval_is_centred_on_the_estimate():
    result = bootstrap(DATA, MEAN, interval="normal", level=0.9, resamples=500)
    assert ends(result) == pytest.approx(stats.norm.interval(0.9, X.mean(), result.replicates.std(ddof=1)))
    assert result.entries[0].more["bias"] == pytest.approx(result.replicates.mean() - X.mean())


def test_the_studentized_interval_of_a_mean_is_the_bootstrap_t():
    result = bootstrap(DATA, MEAN, interval="studentized", resamples=999)
    drawn = np.array([X.repeat(each) for each in result.sampler.counts(range(999), result.sampler.draws)])
    pivots = (drawn.mean(axis=1) - X.mean()) / stats.sem(drawn, axis=1)
    assert ends(result) == pytest.approx(X.mean() - stats.sem(X) * np.quantile(pivots, [0.975, 0.025]))


@pytest.mark.parametrize("fields", [{}, {"group_by": "pair"}, {"scheme": {"kind": "rows", "strata": "arm"}}])
def test_an_inner_bootstrap_finds_the_standard_errors_that_the_formula_gives(fields):
    columns, called = DATA | {"pair": np.arange(45) // 2}, {"kind": "function", "function": np.mean, "columns": "x"}
    exact, inner = (bootstrap(columns, each, interval="studentized", resamples=60, **fields) for each in (MEAN, called))
    ratios = inner.joined[1] / exact.joined[1]
    assert ratios.mean() == pytest.approx(1, abs=0.04)
    assert ratios.std() < 0.11
    assert inner.own_errors == pytest.approx(exact.own_errors, rel=0.06)


@pytest.mark.parametrize("interval", INTERVALS)
def test_constant_data_give_no_width_and_a_warning(interval):
    result = bootstrap({"x": [0.1] * 30}, MEAN, interval=interval, resamples=99)
    assert (result.entries[0].se, *ends(result)) == (0, 0.1, 0.1)
    assert said(result, "no width")


@pytest.mark.parametrize("interval", INTERVALS)
@pytest.mark.parametrize(("scale", "shift"), [(1e-120, 0), (1e120, 0), (1, 1e9)])
def test_intervals_follow_the_units(interval, scale, shift):
    plain, moved = (bootstrap({"x": x}, MEAN, interval=interval, resamples=999) for x in (X, X * scale + shift))
    assert (np.array(ends(moved)) - shift) / scale == pytest.approx(ends(plain), rel=1e-4)


def test_ties_that_rounding_breaks_still_count_as_half():
    x = np.random.default_rng(2).choice([1, 2, 3, 3, 3, 4, 7], 60)
    columns = {"arm": np.repeat(["a", "b"], 30)}
    for statistic in (MEAN, DIFFERENCE | {"of": "median"}):
        whole, tenths = (bootstrap(columns | {"x": each}, statistic) for each in (x, x * 0.1))
        assert np.array(ends(tenths)) * 10 == pytest.approx(ends(whole))


def test_an_acceleration_of_zero_over_zero_is_zero_with_a_note():
    result = bootstrap({"x": [1, 2, 2, 3, 3, 3, 3, 4, 5, 6]}, MEDIAN, interval="bca")
    assert result.distributions[0].acceleration == 0
    assert said(result, "acceleration is taken as 0", "note")
    assert result.entries[0].low < 3 < result.entries[0].high


def test_bca_needs_no_more_resamples_than_rows():
    x = np.random.default_rng(1).exponential(size=200_000)
    result = bootstrap({"x": x}, MEAN, resamples=200)
    assert result.accelerations[0] == pytest.approx(stats.skew(x) / 6 / np.sqrt(len(x)), rel=1e-5)
    assert ends(result) == pytest.approx(stats.norm.interval(0.95, x.mean(), stats.sem(x)), abs=0.6 * stats.sem(x))


def test_leaving_out_random_sets_gives_nearly_the_same_acceleration():
    columns = {"x": np.random.default_rng(1).lognormal(0, 1.5, 3000)}
    exact = bootstrap(columns, MEAN, resamples=2).accelerations
    sets = bootstrap(columns, {"kind": "function", "function": np.mean, "columns": "x"}, resamples=2).accelerations
    assert exact > 0.02
    assert sets == pytest.approx(exact, abs=0.01)


def test_each_level_has_the_acceleration_of_its_own_rows():
    alone = [bootstrap({"x": x}, MEAN, resamples=2).accelerations[0] for x in (X[:15], X[15:])]
    assert bootstrap(DATA, MEAN, for_each="arm", resamples=2).accelerations == pytest.approx(alone)


def test_each_level_is_studentized_by_its_own_rows():
    options = {"interval": "studentized", "resamples": 2}
    levels = [{name: values[DATA["arm"] == level] for name, values in DATA.items()} for level in "ab"]
    alone = [bootstrap(rows, statistic, **options).own_errors for statistic in (MEAN, LINE) for rows in levels]
    assert bootstrap(DATA, [MEAN, LINE], for_each="arm", **options).own_errors == pytest.approx(np.concatenate(alone))


@pytest.mark.parametrize(("failed", "usable"), [(50, True), (51, False)])
def test_past_five_percent_failed_there_is_no_interval(failed, usable):
    sound = np.random.default_rng(1).normal(size=1000 - failed)
    distribution = Distribution(0.0, np.r_[np.inf, np.full(failed - 1, np.nan), sound])
    interval = distribution.interval("percentile", 0.9)
    expected = [sound.std(ddof=1), *np.quantile(sound, [0.05, 0.95])] if usable else [np.nan] * 3
    np.testing.assert_allclose([distribution.se, interval.low, interval.high], expected)
    assert distribution.failed == failed


@pytest.mark.parametrize(("ones", "words"), [(4, "were left out"), (2, "would mislead")])
def test_failed_resamples_are_counted_and_warned_of(ones, words):
    result = bootstrap({"x": np.arange(40) < ones}, [MEAN, formula("log(mean(x))")])
    assert result.entries[0].failed == 0
    assert result.entries[1].failed == np.count_nonzero(result.replicates[:, 0] == 0) > 0
    assert (result.entries[1].se is None) == (ones == 2)
    assert said(result, words)


def test_a_failure_is_explained_by_its_own_statistic():
    result = bootstrap({"x": np.arange(8), "y": np.arange(8) == 0}, [LINE, CORRELATION])
    assert said(result, 'failed for "correlation of x and y", and')
    assert said(result, "no correlation")


@pytest.mark.parametrize("interval", INTERVALS)
def test_monte_carlo_errors_match_the_spread_over_seeds(interval):
    entries = [bootstrap(DATA, MEAN, interval=interval, resamples=2000, seed=seed).entries[0] for seed in range(150)]
    for figure in ("se", "low", "high"):
        claimed = np.mean([entry.more[f"{figure}_error"] for entry in entries])
        assert claimed == pytest.approx(np.std([getattr(entry, figure) for entry in entries]), rel=0.25)


@pytest.mark.parametrize(
    ("columns", "statistic", "fields", "words"),
    [
        ({"x": X[:8]}, MEAN, {}, "only 8 rows"),
        (DATA, MEAN | {"kind": "quantile", "q": 1}, {}, "extremes"),
        (DATA, MEAN, {"resamples": 200, "level": 0.99}, "too few"),
        (DATA | {"site": np.arange(45) % 5}, MEAN, {"group_by": "site"}, "only 5 groups"),
        ({"x": [0] * 19 + [1]}, MEAN, {"interval": "studentized"}, "no studentized interval"),
    ],
)
def test_a_doubtful_interval_is_warned_of(columns, statistic, fields, words):
    assert said(bootstrap(columns, statistic, **{"interval": "bca"} | fields), words)


def test_an_ordinary_interval_has_no_problems():
    assert bootstrap(DATA, MEAN).problems == []


def test_the_jackknife_gives_the_textbook_error_and_bias():
    mean, spread = jackknife(DATA, [MEAN, formula("mean((x - mean(x))^2)")]).entries
    assert (mean.se, mean.more["bias"]) == (pytest.approx(stats.sem(X)), 0)
    assert spread.estimate - spread.more["bias"] == pytest.approx(X.var(ddof=1))
    assert jackknife(DATA, DIFFERENCE).entries[0].se == pytest.approx(np.hypot(stats.sem(X[:15]), stats.sem(X[15:])))


def test_the_jackknife_sees_small_changes_in_a_large_value():
    x = np.random.default_rng(1).normal(size=100_000)
    entry = jackknife({"x": x + 1e9}, MEAN).entries[0]
    assert (entry.se, entry.more["bias"]) == (pytest.approx(stats.sem(x), rel=1e-3), 0)


def test_the_jackknife_names_influential_rows_as_the_table_numbers_them():
    columns = {"x": [np.nan, 1, 2, 50, 3, 2, 1], "arm": list("ababaab"), "site": list("pppqqrr")}
    for fields, first in (({}, "row 4"), ({"group_by": "site"}, "site = q")):
        (changes,) = jackknife(columns, DIFFERENCE, **fields).to_dict()["influential"].values()
        assert next(iter(changes)) == first


def test_the_jackknife_gives_no_standard_error_for_a_median():
    result = jackknife(DATA, [MEDIAN, MEAN])
    median, mean = result.entries
    assert (median.estimate, median.se, median.more["bias"]) == (np.median(X), None, None)
    assert mean.se == pytest.approx(stats.sem(X))
    assert said(result, "moves in jumps")


@pytest.mark.parametrize("statistic", [MEAN, DIFFERENCE, CORRELATION, {"kind": "sd", "column": "x"}], ids=str)
def test_a_resamples_standard_error_from_sums_is_that_from_its_rows(monkeypatch, statistic):
    random = np.random.default_rng(8)
    data = {"x": 1e4 + random.lognormal(size=80), "y": random.normal(size=80), "arm": np.repeat(["a", "b"], 40)}
    quick = bootstrap(data, statistic, interval="studentized", resamples=500).entries[0]
    monkeypatch.setattr(samplers, "_of_moments", lambda *_: None)
    plain = bootstrap(data, statistic, interval="studentized", resamples=500).entries[0]
    assert (quick.low, quick.high) == pytest.approx((plain.low, plain.high), rel=1e-9)
