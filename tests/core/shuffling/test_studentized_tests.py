"""The default permutation tests, against enumeration with scipy."""

from itertools import permutations

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, autoregressive, permutation_test, said
from scipy import stats

from resample_gui.report import build_report

PAIRED = {"kind": "paired_difference", "columns": ["x", "y"]}
every_alternative = pytest.mark.parametrize("alternative", ["two_sided", "less", "greater"])


def p_value(columns, statistic, **fields):
    return permutation_test(columns, statistic, **fields).entries[0].p_value


def by_welchs_p_value(first, second, alternative="two_sided"):
    def own(a, b):
        return stats.ttest_ind(a, b, equal_var=False, alternative=alternative.replace("_", "-")).pvalue

    return pytest.approx(stats.permutation_test((first, second), own, alternative="less", vectorized=False).pvalue)


@every_alternative
@pytest.mark.parametrize("kind", ["difference", "ratio", "cohens_d"])
def test_two_means_are_tested_by_shuffling_welchs_p_value(kind, alternative):
    x = np.array([3.0, 18, 9, 5, 1, 5.5, 2, 3.5, 4, 4.2])
    found = p_value({"x": x, "arm": list("aaaabbbbbb")}, DIFFERENCE | {"kind": kind}, alternative=alternative)
    assert found == by_welchs_p_value(x[:4], x[4:], alternative)


def test_a_larger_ratio_of_negative_means_is_greater():
    columns = {"x": -np.array([8.0, 9, 10, 11, 1, 2, 3, 4]), "arm": list("aaaabbbb")}
    assert p_value(columns, DIFFERENCE | {"kind": "ratio"}, alternative="greater") == pytest.approx(1 / 70)


@pytest.mark.parametrize("of", ["mean", "median"])
@pytest.mark.parametrize(("scale", "shift"), [(0.1, 0), (0.1, 1e6), (1e-30, 0)])
def test_rounding_breaks_no_ties(of, scale, shift):
    x, arm = np.array([3.0, 2, 7, 4, 9, 1, 5, 3, 6, 8]), list("aaaaabbbbb")
    whole, scaled = (p_value({"x": each, "arm": arm}, DIFFERENCE | {"of": of}) for each in (x, x * scale + shift))
    assert scaled == whole


def test_the_median_of_pairs_has_the_sign_test():
    x = np.array([1.0, 2, -9, 4, 0.5, 6, 3, -1, 2, 7, 0])
    assert p_value({"x": x, "y": 0 * x}, PAIRED | {"of": "median"}) == pytest.approx(stats.binomtest(8, 10).pvalue)


def test_a_correlation_is_studentized():
    x, y = np.array([1.0, 2, 2, 5, 9, 4]), np.array([3.0, 1, 4, 4, 20, 2])
    products = (x - x.mean()) * (np.array(list(permutations(y))) - y.mean())
    values = np.abs(products.sum(axis=1)) / np.linalg.norm(products, axis=1)
    result = permutation_test({"x": x, "y": y}, CORRELATION)
    assert result.entries[0].p_value == pytest.approx(np.mean(values >= values[0] - 1e-12))
    assert result.entries[0].estimate == pytest.approx(np.corrcoef(x, y)[0, 1])


def test_groups_that_lie_in_one_arm_are_tested_by_their_means():
    site = np.repeat(np.arange(9), [2, 9, 3, 4, 4, 12, 2, 5, 3])
    x = np.random.default_rng(1).normal(size=len(site)) + (site < 4)
    means = np.bincount(site, x) / np.bincount(site)
    columns = {"x": x, "site": site, "arm": np.where(site < 4, "a", "b")}
    assert p_value(columns, DIFFERENCE, group_by="site") == by_welchs_p_value(means[:4], means[4:])


def test_groups_in_both_arms_are_tested_by_the_signs_of_their_differences():
    site, first = np.arange(56) % 8, np.arange(56) < 24
    x = np.random.default_rng(1).normal(size=56) + site + 0.7 * first
    a, b = (np.bincount(site[side], x[side]) / np.bincount(site[side]) for side in (first, ~first))
    expected = stats.permutation_test((a - b,), np.mean, permutation_type="samples").pvalue
    columns = {"x": x, "site": site, "arm": np.where(first, "a", "b")}
    assert p_value(columns, DIFFERENCE, group_by="site") == pytest.approx(expected)


@pytest.mark.parametrize("statistic", [CORRELATION, DIFFERENCE], ids=lambda each: each["kind"])
def test_a_drift_changes_no_test_of_a_series(statistic):
    random, t = np.random.default_rng(1), np.arange(80)
    x, y = (autoregressive(random, 80, 0.5) for _ in range(2))
    steady, drifting = (
        p_value({"x": x + drift * t, "y": y + drift * t, "t": t, "arm": t // 40}, statistic, order_by="t")
        for drift in (0, 0.1)
    )
    assert drifting == pytest.approx(steady) and steady > 0.05


def test_a_correlation_with_time_itself_tests_the_drift():
    t = np.arange(80)
    assert (
        p_value({"x": t, "y": autoregressive(np.random.default_rng(1), 80, 0.5) + 0.1 * t}, CORRELATION, order_by="x")
        < 0.01
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1, 2, 3, 11, 12, 13], "arm": list("aaabbb")},
        {"x": [1, 1] + [0] * 38, "arm": ["a"] * 20 + ["b"] * 20},
    ],
    ids=["few rows", "few events"],
)
def test_a_test_that_cannot_reach_five_percent_says_so(columns):
    result = permutation_test(columns, DIFFERENCE)
    headline = build_report(result).headline
    assert "cannot reach p = 0.05" in headline and "Chance alone" not in headline
    assert said(result, "cannot fall below")


def test_only_the_smallest_attainable_p_value_is_a_bound():
    x, arm = np.random.default_rng(1).normal(size=60), np.arange(60) % 2
    assert "p ≤ 0.0001 " in build_report(permutation_test({"x": x + 9 * arm, "arm": arm}, DIFFERENCE)).headline
    assert "p = 0." in build_report(permutation_test({"x": x, "arm": arm}, DIFFERENCE)).headline
