"""Each automatic interval against scipy, statsmodels or its definition."""

import numpy as np
import pytest
import statsmodels.api as sm
from core.inference.running import (
    CORRELATION,
    DIFFERENCE,
    LINE,
    MEAN,
    MEDIAN,
    autoregressive,
    bootstrap,
    formula,
    jackknife,
    said,
)
from scipy import linalg, optimize, special, stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from resample_gui.core.inference.intervals import Distribution
from resample_gui.core.running.runner import computing
from resample_gui.core.theory.closed_form import quantile_ranks, ratio_from_ends
from resample_gui.core.theory.first_order import FirstOrder
from resample_gui.core.theory.series import Series
from resample_gui.report import build_report

RANDOM = np.random.default_rng(7)
X, Y = RANDOM.gamma(3, size=(2, 24))
ARM = np.where(np.arange(24) < 8, "a", "b")
SITE = np.repeat(np.arange(6), [2, 3, 3, 5, 7, 4])
DATA = {"x": X, "y": Y + X * RANDOM.normal(size=24), "arm": ARM, "site": SITE, "t": np.arange(24)}


def ends(result, position=-1):
    return result.entries[position].low, result.entries[position].high


def without_replicates(result, position=-1):
    """The part of the interval that is found by formula."""
    with computing():
        found = result.choice.rules[position].interval(
            Distribution(result.entries[position].estimate, np.empty(0)), 0.95
        )
    return found.low, found.high


def test_a_mean_gets_the_wider_of_students_t_and_the_studentized_bootstrap():
    result, student = bootstrap(DATA, MEAN), stats.ttest_1samp(X, 0).confidence_interval()
    assert without_replicates(result) == pytest.approx(student)
    drawn = np.random.default_rng(1).choice(X, (100_000, 24))
    pivots = np.quantile((drawn.mean(axis=1) - X.mean()) / stats.sem(drawn, axis=1), [0.975, 0.025])
    resampled = X.mean() - pivots * stats.sem(X)
    assert resampled[1] > student.high
    assert ends(result) == pytest.approx((min(student.low, resampled[0]), resampled[1]), rel=0.01)


def test_a_difference_is_never_narrower_than_welchs():
    result, welch = bootstrap(DATA, DIFFERENCE), stats.ttest_ind(X[:8], X[8:], equal_var=False).confidence_interval()
    assert without_replicates(result) == pytest.approx(welch)
    assert ends(result)[0] <= welch.low + 1e-12 and ends(result)[1] >= welch.high - 1e-12


@pytest.mark.parametrize("events", [0, 5, 12, 20])
def test_a_mean_of_zeros_and_ones_is_a_proportion(events):
    for statistic in (MEAN, MEAN | {"kind": "proportion"}, formula("mean(x)")):
        result = bootstrap({"x": 1.0 * (np.arange(20) < events)}, statistic, resamples=99)
        assert ends(result) == pytest.approx(proportion_confint(events, 20, method="wilson"), abs=1e-12)
        assert not result.problems


def test_a_difference_of_proportions_is_newcombes():
    x = np.r_[np.arange(30) < 9, np.arange(40) < 5] * 1.0
    result = bootstrap({"x": x, "arm": np.repeat(["a", "b"], [30, 40])}, DIFFERENCE, resamples=99)
    assert ends(result) == pytest.approx(confint_proportions_2indep(9, 30, 5, 40, method="newcomb"))


@pytest.mark.parametrize(("first", "second"), [(3, 5), (0.5, 5), (-3, 5), (3, -5), (0, 4)])
def test_the_ratio_of_two_intervals_is_fiellers(first, second):
    low, high = ratio_from_ends(first, (first - 1, first + 1), second, (second - 2, second + 2))
    assert low < first / second < high
    for ratio in (low, high):
        assert (first - ratio * second) ** 2 == pytest.approx(1 + 4 * ratio**2)


@pytest.mark.parametrize(("q", "rows"), [(0.5, 6), (0.5, 31), (0.9, 50), (0.25, 200)])
def test_a_quantiles_ranks_lie_between_those_of_the_binomial(q, rows):
    low, high = quantile_ranks(q, rows, 0.95)
    assert stats.binom.cdf(np.floor(low) - 1, rows, q) <= 0.025 < stats.binom.cdf(np.floor(low), rows, q)
    assert stats.binom.sf(np.ceil(high) - 1, rows, q) <= 0.025 < stats.binom.sf(np.ceil(high) - 2, rows, q)


def bell_and_mccaffrey(matrix, y, groups):
    """The last coefficient's CR2 standard error and degrees of freedom, from the full matrices."""
    leftover = np.eye(len(y)) - matrix @ np.linalg.pinv(matrix)
    weights, forms = np.linalg.pinv(matrix)[-1], []
    for own in (groups == group for group in np.unique(groups)):
        forms.append(
            weights[own] @ linalg.fractional_matrix_power(leftover[np.ix_(own, own)], -0.5).real @ leftover[own]
        )
    forms = np.array(forms)
    errors = 0.97 * np.eye(len(y)) + 0.03 * (groups[:, None] == groups)
    values = np.linalg.eigvalsh(forms @ errors @ forms.T)
    return np.linalg.norm(forms @ y), values.sum() ** 2 / (values @ values)


@pytest.mark.parametrize("grouped", [False, True])
def test_a_slope_has_bell_and_mccaffreys_interval(grouped):
    matrix, fields = sm.add_constant(X), {"group_by": "site"} if grouped else {}
    se, freedom = bell_and_mccaffrey(matrix, DATA["y"], SITE if grouped else np.arange(24))
    fit = sm.OLS(DATA["y"], matrix).fit()
    assert grouped or se == pytest.approx(fit.HC2_se[1])
    expected = stats.t.interval(0.95, freedom, fit.params[1], se)
    assert without_replicates(bootstrap(DATA, LINE, **fields)) == pytest.approx(expected)


def test_a_mean_of_groups_has_the_same():
    se, freedom = bell_and_mccaffrey(np.ones((24, 1)), X, SITE)
    expected = stats.t.interval(0.95, freedom, X.mean(), se)
    assert without_replicates(bootstrap(DATA, MEAN, group_by="site")) == pytest.approx(expected)


def test_the_cosine_variance_is_unbiased_under_its_own_memory():
    random, time = np.random.default_rng(1), np.arange(40.0)
    matrix = sm.add_constant(time)
    residuals = sm.OLS(autoregressive(random, 40, 0.7), matrix).fit().resid
    series = Series(FirstOrder.of(matrix, np.array([[0, 1.0]]), residuals))
    forms, covariance = series.forms(series.model.estimands[0]), linalg.toeplitz(series.memory**time)
    of_terms = forms[1:] @ covariance @ forms[1:].T
    spread = series.spread(series.model.estimands[0])
    assert forms[0] == pytest.approx(np.linalg.pinv(matrix)[1])
    assert spread.se**2 == pytest.approx(
        np.sum((forms[1:] @ residuals) ** 2) * (forms[0] @ covariance @ forms[0]) / np.trace(of_terms)
    )
    assert spread.freedom == pytest.approx(np.trace(of_terms) ** 2 / np.sum(of_terms**2))


@pytest.mark.parametrize("labels", ["nnnnnnnnnnnnyyyyyyyyyyyy", "nnynnnnynnyynyyynyyyyyny", "nnmnnnmynnymmyymmyyyyymy"])
def test_logistic_ends_lie_on_firths_profile(labels):
    x, y = np.sort(X), np.unique(list(labels), return_inverse=True)[1]
    matrix, others = sm.add_constant(x), y.max()

    def penalised(flat):
        logs = special.log_softmax(np.column_stack([np.zeros(24), matrix @ flat.reshape(others, 2).T]), axis=1)
        shares = np.exp(logs[:, 1:])
        information = sum(np.kron(np.diag(p) - np.outer(p, p), np.outer(row, row)) for p, row in zip(shares, matrix))
        return -logs[np.arange(24), y].sum() - np.linalg.slogdet(information)[1] / 2

    top = optimize.minimize(penalised, np.zeros(2 * others))
    result = bootstrap({"x": x, "y": list(labels)}, LINE, resamples=99)
    for end in ends(result):
        lowest = optimize.minimize(lambda rest, end=end: penalised(np.r_[rest, end]), top.x[:-1] * end / top.x[-1]).fun
        assert 2 * (lowest - top.fun) == pytest.approx(stats.t.ppf(0.975, 22) ** 2, abs=1e-4)
    if labels.count("ny") == 1 and "yn" not in labels:
        assert result.entries[-1].estimate == pytest.approx(top.x[-1], rel=1e-3)
        assert said(result, "Firth's penalised")


@pytest.mark.parametrize("statistic", [MEAN, MEDIAN, CORRELATION, DIFFERENCE, LINE], ids=lambda each: each["kind"])
def test_with_plenty_of_rows_it_is_bca(statistic):
    x, y = np.random.default_rng(1).normal(size=(2, 4000))
    columns = {"x": x, "y": y, "arm": np.arange(4000) % 2}
    automatic, bca = (bootstrap(columns, statistic, resamples=499, interval=name) for name in ("auto", "bca"))
    assert automatic.entries == bca.entries


@pytest.mark.parametrize(
    ("columns", "statistic", "fields", "reason"),
    [
        (DATA | {"arm": ["a"] + ["b"] * 23}, DIFFERENCE, {}, "only one row"),
        (DATA | {"arm": np.where(SITE == 4, "a", "b")}, DIFFERENCE, {"group_by": "site"}, "only one group"),
        (DATA | {"x": 1.0 * (SITE == 4)}, LINE, {"group_by": "site"}, "single group"),
        (DATA | {"x": 1.0 * (np.arange(24) == 3)}, LINE, {}, "single row"),
        (DATA, MEAN | {"kind": "quantile", "q": 0.9}, {}, "at least 36 independent rows"),
        ({"x": [7.5] * 9}, MEAN, {}, "do not vary"),
        (DATA | {"x": X - X[8:].mean() + 0.1}, DIFFERENCE | {"kind": "ratio"}, {}, "may well be 0"),
        ({"x": X[:4], "t": np.arange(4)}, MEAN, {"order_by": "t"}, "at least 6 rows"),
    ],
)
def test_where_no_honest_interval_exists_there_is_none_and_a_reason(columns, statistic, fields, reason):
    result = bootstrap(columns, statistic, resamples=999, **fields)
    assert ends(result) == (None, None) and result.entries[-1].estimate is not None
    assert said(result, reason) and reason in build_report(result).headline


@pytest.mark.parametrize("statistic", [MEAN, MEDIAN, MEAN | {"kind": "sd"}, DIFFERENCE], ids=lambda each: each["kind"])
@pytest.mark.parametrize("fields", [{}, {"group_by": "site"}, {"order_by": "t"}], ids=["rows", "groups", "time"])
@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_it_follows_the_units(statistic, fields, scale):
    plain, scaled = (bootstrap(DATA | {"x": x}, statistic, resamples=499, **fields) for x in (X, X * scale))
    assert np.array(ends(scaled)) / scale == pytest.approx(ends(plain))


@pytest.mark.parametrize("fields", [{}, {"group_by": "site"}], ids=["rows", "groups"])
def test_each_level_has_the_interval_of_its_own_rows(fields):
    together = bootstrap(DATA, MEAN, for_each="arm", **fields)
    for position, level in enumerate("ab"):
        alone = bootstrap({name: values[level == ARM] for name, values in DATA.items()}, MEAN, **fields)
        assert without_replicates(together, position) == pytest.approx(without_replicates(alone))


def test_changing_the_interval_or_adding_resamples_equals_a_fresh_run():
    result = None
    for fields in ({"interval": "bca"}, {}, {"level": 0.9}, {"resamples": 600}, {"interval": "studentized"}, {}):
        options = {"resamples": 400} | fields
        result = bootstrap(DATA, [MEAN, CORRELATION], earlier=result, **options)
        assert result.entries == bootstrap(DATA, [MEAN, CORRELATION], **options).entries


def test_the_sentence_and_the_methods_name_the_interval():
    report = build_report(bootstrap(DATA, [DIFFERENCE, MEDIAN]))
    assert "(studentized bootstrap with Welch's t)" in report.headline
    assert (
        "Welch's t interval" in report.methods and "median of x\" is Hutson's interval between order" in report.methods
    )


def test_columns_that_both_drift_are_warned_of():
    x, y, t = *np.random.default_rng(1).normal(size=(2, 60)), np.arange(60)
    steady, drifting = (
        bootstrap({"x": x + by * t, "y": y + by * t, "t": t}, CORRELATION, order_by="t") for by in (0, 0.1)
    )
    assert said(drifting, "each drift along") and not said(steady, "drift")


RAGGED = {"x": X[:12], "y": np.r_[Y[:5], [np.nan] * 7], "site": np.arange(12) % 4, "t": np.arange(12)}


@pytest.mark.parametrize("fields", [{}, {"group_by": "site"}, {"order_by": "t"}], ids=["rows", "groups", "time"])
def test_one_statistics_gaps_cost_another_no_rows(fields):
    columns = RAGGED | {"y": np.where(np.arange(12) % 3 == 1, np.nan, Y[:12])}
    statistics = [MEAN, MEAN | {"column": "y"}, CORRELATION]
    together = bootstrap(columns, statistics, resamples=999, **fields)
    assert together.rows_used == 12
    for position, statistic in enumerate(statistics):
        alone = bootstrap(columns, statistic, resamples=999, **fields)
        assert together.entries[position].estimate == pytest.approx(alone.entries[0].estimate)
        assert without_replicates(together, position) == pytest.approx(without_replicates(alone))


def test_the_jackknife_uses_each_statistics_own_rows():
    entries = jackknife(RAGGED, [MEAN, MEAN | {"column": "y"}]).entries
    assert [entry.se for entry in entries] == pytest.approx([stats.sem(X[:12]), stats.sem(Y[:5])])


def test_columns_of_different_lengths_are_separate_samples():
    result = bootstrap(RAGGED, formula("mean(x) - mean(y)"))
    welch = stats.ttest_ind(X[:12], Y[:5], equal_var=False).confidence_interval()
    assert without_replicates(result) == pytest.approx(welch)
    assert result.entries[0].failed == 0 and said(result, "separate samples", "note")
    assert not [problem for problem in result.problems if problem.severity == "warning"]


def test_columns_that_a_summary_joins_share_their_rows_throughout():
    (entry,) = bootstrap(RAGGED, formula("cov(x, y) / var(x)"), resamples=99).entries
    assert entry.estimate == pytest.approx(np.polyfit(X[:5], Y[:5], 1)[0])


def test_columns_with_scattered_gaps_stay_paired():
    y = np.where(np.arange(24) == 3, np.nan, X + 0.01 * Y)
    (entry,) = bootstrap({"x": X, "y": y}, formula("mean(x) - mean(y)")).entries
    assert entry.estimate == pytest.approx(X.mean() - np.nanmean(y))
    assert entry.se < stats.sem(X) / 3


def test_losing_many_rows_is_a_warning_and_the_methods_state_every_exclusion():
    columns = {"x": np.where(np.arange(24) % 6 == 0, np.nan, X), "arm": np.resize(list("abc"), 24)}
    result = bootstrap(columns, DIFFERENCE | {"levels": ["a", "b"]}, resamples=999)
    assert said(result, "Left out 4 rows of 24")
    methods = build_report(result).methods
    assert 'Left out 4 rows of 24 for missing values (4 in "x"). Left out 8 rows in neither' in methods
