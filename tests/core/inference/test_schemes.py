import numpy as np
import pytest
import statsmodels.api as sm
from core.inference.running import LINE, MEAN, MEDIAN, autoregressive, bootstrap, jackknife, said

from resample_gui.core.inference.block_length import block_length

RANDOM = np.random.default_rng(4)
SERIES = autoregressive(RANDOM, 203, 0.7)
DATA = {"x": SERIES, "y": SERIES + RANDOM.normal(size=203) * (1 + SERIES**2), "t": np.arange(203)}
DATA["site"] = RANDOM.integers(25, size=203)


def errors(statistic, **fields):
    return [entry.se for entry in bootstrap(DATA, statistic, resamples=20_000, **fields).entries]


def circular_covariances():
    centred = SERIES - SERIES.mean()
    return np.array([centred @ np.roll(centred, lag) for lag in range(203)]) / 203


def test_rows_give_the_plug_in_standard_error():
    assert errors(MEAN) == pytest.approx([SERIES.std() / np.sqrt(203)], rel=0.02)


def test_strata_remove_the_variation_between_them():
    high = SERIES > 0
    result = bootstrap({"x": SERIES, "high": high}, MEAN, scheme={"kind": "rows", "strata": "high"})
    expected = np.sqrt(sum(side.sum() * SERIES[side].var() for side in (high, ~high))) / 203
    assert result.entries[0].se == pytest.approx(expected, rel=0.03)


def test_equal_groups_are_resampled_like_their_means():
    result = bootstrap({"x": SERIES, "site": np.arange(203) // 7}, MEAN, group_by="site")
    means = bootstrap({"x": SERIES.reshape(-1, 7).mean(axis=1)}, MEAN)
    np.testing.assert_allclose(result.replicates, means.replicates, atol=1e-12)
    assert result.accelerations == pytest.approx(means.accelerations)


def test_groups_stay_whole_within_strata():
    columns = DATA | {"region": DATA["site"] % 3}
    result = bootstrap(columns, MEDIAN, group_by="site", scheme={"kind": "rows", "strata": "region"}, resamples=20)
    for counts in result.sampler.counts(range(20), result.sampler.draws):
        (drawn,) = np.array([np.unique(counts[DATA["site"] == site]) for site in range(25)]).T
        assert [drawn[region::3].sum() for region in range(3)] == [9, 8, 8]


@pytest.mark.parametrize("length", [1, 7, 50, 202])
def test_circular_blocks_have_their_exact_variance(length):
    def of_sum(size):
        return circular_covariances()[np.abs(np.subtract.outer(range(size), range(size))).astype(int)].sum()

    expected = np.sqrt(203 // length * of_sum(length) + of_sum(203 % length)) / 203
    scheme = {"kind": "circular_blocks", "length": length}
    assert errors(MEAN, order_by="t", scheme=scheme) == pytest.approx([expected], rel=0.02)


@pytest.mark.parametrize("length", [1, 2, 10, 150])
def test_stationary_blocks_have_their_exact_variance(length):
    lags, covariances = np.arange(1, 203), circular_covariances()
    variance = (covariances[0] + 2 * ((1 - lags / 203) * (1 - 1 / length) ** lags) @ covariances[1:]) / 203
    scheme = {"kind": "stationary_blocks", "length": length}
    assert errors(MEAN, order_by="t", scheme=scheme) == pytest.approx([np.sqrt(variance)], rel=0.025)


def test_blocks_follow_the_time_column_and_not_the_file():
    order = np.random.default_rng(1).permutation(203)
    shuffled = {name: values[order] for name, values in DATA.items()}
    first, second = (bootstrap(each, MEAN, order_by="t", resamples=50) for each in (DATA, shuffled))
    assert (first.replicates == second.replicates).all()
    assert said(first, "stationary blocks", "note")


@pytest.mark.parametrize("length", [1, 10])
def test_a_function_gets_the_blocks_in_the_order_drawn(length):
    called = {"kind": "function", "function": lambda t, x: (np.mean(np.diff(t) == 1), x.mean()), "columns": ["t", "x"]}
    result = bootstrap(
        DATA, [called, MEAN], order_by="t", scheme={"kind": "circular_blocks", "length": length}, resamples=99
    )
    assert result.replicates[:, 0].mean() == pytest.approx(1 - 1 / length, abs=0.01)
    np.testing.assert_allclose(result.replicates[:, 1], result.replicates[:, 2], atol=1e-12)


def test_blocks_are_studentized_by_blocks():
    scheme = {"kind": "circular_blocks", "length": 12}
    result = bootstrap(DATA, MEAN, order_by="t", scheme=scheme, interval="studentized", resamples=500)
    assert result.own_errors[0] == pytest.approx(result.entries[0].se, rel=0.1)
    assert 0.75 < result.joined[1].mean() / result.own_errors[0] < 1


@pytest.mark.parametrize("phi", [0.3, 0.7, -0.4])
@pytest.mark.parametrize("stationary", [True, False])
def test_the_automatic_length_is_near_the_best_for_an_autoregression(phi, stationary):
    random, rows = np.random.default_rng(1), 20_000
    best = ((1 if stationary else 1.5) * (2 * phi / (1 - phi**2)) ** 2 * rows) ** (1 / 3)
    lengths = [block_length(autoregressive(random, rows, phi), stationary) for _ in range(15)]
    assert np.median(lengths) == pytest.approx(best, rel=0.15)


def test_independent_rows_get_short_blocks():
    random = np.random.default_rng(1)
    assert np.median([block_length(random.normal(size=1000), True) for _ in range(30)]) < 2.5
    assert block_length(np.ones(50), True) == 1


def test_the_jackknife_leaves_out_blocks_of_a_series():
    x = autoregressive(np.random.default_rng(1), 20_000, 0.7)
    entry = jackknife({"x": x, "t": np.arange(len(x))}, MEAN, order_by="t").entries[0]
    assert entry.se == pytest.approx(1 / 0.3 / np.sqrt(len(x)), rel=0.12)


def test_error_schemes_give_the_classical_and_sandwich_standard_errors():
    model = sm.OLS(DATA["y"], sm.add_constant(SERIES))
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": DATA["site"], "use_correction": False})
    assert errors(LINE, scheme={"kind": "residuals"}) == pytest.approx(model.fit().bse * np.sqrt(201 / 203), rel=0.02)
    assert errors(LINE, scheme={"kind": "wild"}) == pytest.approx(model.fit().HC0_se, rel=0.02)
    assert errors(LINE, scheme={"kind": "wild"}, group_by="site") == pytest.approx(clustered.bse, rel=0.02)


def test_the_wild_bootstrap_is_studentized_by_refitting():
    result = bootstrap(DATA, LINE, scheme={"kind": "wild"}, interval="studentized", resamples=2)
    original = sm.OLS(DATA["y"], x := sm.add_constant(SERIES)).fit()
    signs = 2.0 * result.sampler.draws.coins(range(1), 203)[0] - 1
    refit = sm.OLS(original.fittedvalues + signs * original.resid, x).fit()
    np.testing.assert_allclose(result.joined[:, 0], [refit.params, refit.HC0_se])
