import numpy as np
import pytest
import statsmodels.api as sm
from core.inference.running import LINE, MEAN, bootstrap, jackknife, said

LOGISTIC = LINE | {"model": {"kind": "logistic"}}


def data(rows=90):
    random = np.random.default_rng(5)
    x, z = random.normal(3, 1, (2, rows))
    score = (x - z) / 2 + random.logistic(size=rows)
    return {
        "x": x,
        "z": z,
        "arm": random.choice(list("abc"), rows),
        "site": np.arange(rows) % 15,
        "y": 100 + score * x,
        "won": np.where(score > 0, "yes", "no"),
        "grade": np.array(list("pqr"))[np.digitize(score, np.quantile(score, [1 / 3, 2 / 3]))],
    }


def matrix(d, degree):
    powers = np.arange(1, degree + 1)
    return np.c_[
        np.ones(len(d["x"])), d["x"][:, None] ** powers, d["arm"] == "b", d["arm"] == "c", d["z"][:, None] ** powers
    ]


def fit(d, response, degree, rows=slice(None), **options):
    x, y = matrix(d, degree)[rows], d[response][rows]
    if response == "y":
        return sm.OLS(y, x).fit(**options)
    return sm.MNLogit(np.unique(y, return_inverse=True)[1], x).fit(disp=False, tol=1e-12, **options)


def statistic(response, degree):
    model = {"kind": "linear" if response == "y" else "logistic", "degree": degree}
    return {"kind": "coefficients", "response": response, "predictors": ["x", "arm", "z"], "model": model}


every_model = pytest.mark.parametrize(("response", "degree"), [("y", 1), ("y", 3), ("won", 1), ("grade", 1)])


@every_model
def test_replicates_equal_refitting(response, degree):
    result = bootstrap(d := data(), statistic(response, degree), resamples=12)
    counts = result.sampler.counts(range(12), result.sampler.draws)
    expected = [fit(d, response, degree, np.arange(90).repeat(each)).params.T.ravel() for each in counts]
    np.testing.assert_allclose(result.replicates, expected, rtol=1e-6, atol=1e-7)
    estimates = [entry.estimate for entry in result.entries]
    np.testing.assert_allclose(estimates, fit(d, response, degree).params.T.ravel(), rtol=1e-7)


@every_model
@pytest.mark.parametrize("group_by", [None, "site"])
def test_the_jackknife_equals_refitting(response, degree, group_by):
    result = jackknife(d := data(), statistic(response, degree), group_by=group_by)
    unit = d["site"] if group_by else np.arange(90)
    expected = [fit(d, response, degree, unit != each).params.T.ravel() for each in range(15)]
    np.testing.assert_allclose(result.replicates[:15], expected, rtol=1e-6, atol=1e-7)


@every_model
def test_studentizing_uses_the_sandwich_standard_error(response, degree):
    result = bootstrap(d := data(), statistic(response, degree), resamples=3, interval="studentized")
    drawn = np.arange(90).repeat(result.sampler.counts(range(1), result.sampler.draws)[0])
    for errors, rows in ((result.own_errors, slice(None)), (result.joined[1, 0], drawn)):
        np.testing.assert_allclose(errors, fit(d, response, degree, rows, cov_type="HC0").bse.T.ravel(), rtol=1e-5)


def test_studentizing_groups_uses_the_cluster_sandwich():
    result = bootstrap(d := data(), statistic("y", 1), resamples=3, interval="studentized", group_by="site")
    expected = fit(d, "y", 1, cov_type="cluster", cov_kwds={"groups": d["site"], "use_correction": False}).bse
    np.testing.assert_allclose(result.own_errors, expected, rtol=1e-8)


@pytest.mark.parametrize(("degree", "resamples"), [(1, 9), (2, 10), (3, 11)])
def test_replicates_of_many_rows_equal_refitting(degree, resamples):
    result = bootstrap(d := data(2500), statistic("y", degree), resamples=resamples)
    counts = result.sampler.counts(range(resamples), result.sampler.draws)
    expected = [fit(d, "y", degree, np.arange(2500).repeat(each)).params for each in counts]
    np.testing.assert_allclose(result.replicates, expected, rtol=1e-7)


def test_terms_are_named_by_predictor_and_power():
    names = bootstrap(data(), statistic("y", 2), resamples=2).names
    assert names == ["intercept", "x", "x^2", "arm = b", "arm = c", "z", "z^2"]


def test_huge_offsets_leave_the_slope_alone():
    d = data()
    plain, moved = (bootstrap({"x": d["x"] + by, "y": d["y"] + by}, LINE, resamples=50) for by in (0, 1e9))
    np.testing.assert_allclose(moved.replicates[:, 1], plain.replicates[:, 1], atol=1e-5)


def test_a_resample_that_misses_a_rare_level_fails_only_that_coefficient():
    d = data()
    d["arm"] = np.array(["c"] * 2 + ["a", "b"] * 44)
    result = bootstrap(d, statistic("y", 1), resamples=200)
    counts = result.sampler.counts(range(200), result.sampler.draws)
    missed = ~counts[:, :2].any(axis=1)
    assert [entry.failed for entry in result.entries] == [0, 0, 0, missed.sum(), 0]
    assert [entry.se is None for entry in result.entries] == [False, False, False, True, False]
    assert said(result, "rare level")
    rows = np.arange(90).repeat(counts[missed][0])
    expected = np.linalg.lstsq(matrix(d, 1)[rows][:, [0, 1, 2, 4]], d["y"][rows])[0]
    np.testing.assert_allclose(result.replicates[missed][0, [0, 1, 2, 4]], expected)


@pytest.mark.parametrize("response", ["y", "won"])
@pytest.mark.parametrize("extra", [lambda x: 2 * x + 1, np.ones_like], ids=["collinear", "constant"])
def test_an_undetermined_predictor_has_no_coefficient_and_changes_no_other(response, extra):
    d = data()
    d["z"], alone = extra(d["x"]), LINE | {"response": response}
    both = bootstrap(d, alone | {"predictors": ["x", "z"]}, resamples=40)
    np.testing.assert_allclose(both.replicates[:, :2], bootstrap(d, alone, resamples=40).replicates, rtol=1e-6)
    assert both.entries[2].estimate is None
    assert said(both, '"z" is constant')


def test_exactly_the_resamples_that_separate_the_classes_fail():
    x, y = np.arange(14.0), np.array([0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 1])
    result = bootstrap({"x": x, "y": y}, LOGISTIC, resamples=500)
    drawn = result.sampler.counts(range(500), result.sampler.draws) > 0
    sides = [(x[each & (y == 0)], x[each & (y == 1)]) for each in drawn]
    overlap = [len(a) and len(b) and a.max() > b.min() and b.max() > a.min() for a, b in sides]
    assert np.isfinite(result.replicates[:, 1]).tolist() == list(map(bool, overlap))


def test_a_level_with_one_class_fails_only_its_own_coefficient():
    d = data()
    d["won"][d["arm"] == "c"] = "yes"
    estimates = [entry.estimate for entry in bootstrap(d, statistic("won", 1), resamples=5, interval="bca").entries]
    others = d["arm"] != "c"
    expected = sm.Logit(d["won"][others] == "yes", matrix(d, 1)[others][:, [0, 1, 2, 4]]).fit(disp=False).params
    assert estimates.pop(3) is None
    assert estimates == pytest.approx(expected, rel=1e-6)


def test_separated_data_have_no_estimate():
    result = bootstrap({"x": np.arange(20), "y": np.arange(20) > 9}, LOGISTIC, resamples=30, interval="bca")
    assert [entry.estimate for entry in result.entries] == [None, None]
    assert said(result, "separated the classes")


def test_the_positive_class_sets_the_sign():
    default, other = (bootstrap(data(), statistic("won", 1) | {"positive": p}, resamples=9) for p in (None, "no"))
    np.testing.assert_allclose(default.replicates, -other.replicates, atol=1e-8)


def test_logistic_coefficients_have_odds_ratios_beside_other_statistics():
    mean, _, slope = bootstrap(data(), [MEAN, LINE | {"response": "won"}], resamples=200).entries
    assert "odds_ratio" not in mean.more
    assert [slope.more[f"odds_ratio{end}"] for end in ("", "_low", "_high")] == pytest.approx(
        np.exp([slope.estimate, slope.low, slope.high])
    )


def test_the_jackknife_refits_without_a_row_that_alone_sets_a_coefficient():
    random = np.random.default_rng(3)
    columns = {"x": random.normal(size=20), "only": 1.0 * (np.arange(20) == 4), "y": random.normal(size=20)}
    result = jackknife(columns, {"kind": "coefficients", "response": "y", "predictors": ["x", "only"]})
    others = np.arange(20) != 4
    expected = sm.OLS(columns["y"][others], sm.add_constant(columns["x"][others])).fit().params
    np.testing.assert_allclose(result.replicates[4], [*expected, np.nan])
