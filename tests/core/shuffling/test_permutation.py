"""The plain tests, of the statistic itself."""

from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, autoregressive, run, said
from scipy import stats

permutation_test = partial(run, "permutation_test", studentize=False)
PAIRED = {"kind": "paired_difference", "columns": ["x", "y"]}
MODEL = {"kind": "model_score", "response": "y", "predictors": ["x"], "models": [{"kind": "linear"}]}
TWO_GROUPS = {
    "means": (DIFFERENCE, lambda a, b: a.mean() - b.mean()),
    "medians": (DIFFERENCE | {"of": "median"}, lambda a, b: np.median(a) - np.median(b)),
    "ratio": (DIFFERENCE | {"kind": "ratio"}, lambda a, b: a.mean() / b.mean()),
    "cohens d": (
        DIFFERENCE | {"kind": "cohens_d"},
        lambda a, b: (a.mean() - b.mean()) / np.sqrt(4 * a.var() + 5 * b.var()),
    ),
}
every_alternative = pytest.mark.parametrize("alternative", ["two_sided", "less", "greater"])


def p_value(columns, statistic, **fields):
    return permutation_test(columns, statistic, **fields).entries[0].p_value


def scipys(samples, statistic, alternative, kind="independent"):
    options = {"alternative": alternative.replace("_", "-"), "permutation_type": kind, "vectorized": False}
    return pytest.approx(stats.permutation_test(samples, statistic, **options).pvalue)


def assert_same_values(result, expected):
    assert result.exact
    np.testing.assert_allclose(np.sort(result.replicates), np.sort(expected), atol=1e-12)


@every_alternative
@pytest.mark.parametrize("name", TWO_GROUPS)
def test_two_groups_match_scipy_exactly(name, alternative):
    x, (statistic, plain) = np.array([3.0, 8, 5, 5, 1, 5, 2, 3, 4]), TWO_GROUPS[name]
    found = p_value({"x": x, "arm": list("aaaabbbbb")}, statistic, alternative=alternative)
    assert found == scipys((x[:4], x[4:]), plain, alternative)


@every_alternative
def test_proportions_match_fishers_exact_test(alternative):
    columns = {"x": list("yyyyynnynnnnnn"), "arm": ["a"] * 7 + ["b"] * 7}
    expected = stats.fisher_exact([[5, 2], [1, 6]], alternative.replace("_", "-")).pvalue
    assert p_value(columns, DIFFERENCE | {"of": "proportion"}, alternative=alternative) == pytest.approx(expected)


@every_alternative
@pytest.mark.parametrize("of", ["mean", "median"])
def test_pairs_match_scipy_exactly(of, alternative):
    x, y = np.random.default_rng(2).integers(9, size=(2, 8)).astype(float)
    expected = scipys((x, y), lambda a, b: getattr(np, of)(a - b), alternative, "samples")
    assert p_value({"x": x / 10, "y": y / 10}, PAIRED | {"of": of}, alternative=alternative) == expected


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_a_correlation_is_tested_against_every_order(measure):
    x, y = np.array([1.0, 2, 2, 5, 9, 4]), np.array([3.0, 1, 4, 4, 20, 2])
    result = permutation_test({"x": x, "y": y}, CORRELATION | {"measure": measure})
    x, y = (stats.rankdata(each) if measure == "spearman" else each for each in (x, y))
    assert_same_values(result, expected := [np.corrcoef(x, order)[0, 1] for order in permutations(y)])
    assert result.entries[0].p_value == pytest.approx(2 * np.mean(np.array(expected) >= expected[0] - 1e-12))


@pytest.mark.parametrize(
    "texts",
    [
        "0.3 0.2 0.7 0.4 0.9 0.1 0.5 0.3",
        " ".join(f"1000000000.{digit}" for digit in (3, 2, 7, 4, 9, 1, 5, 3)),
        "0.3 0.2 0.7 0.4 0.9 0.1 0.5 1000000000",
        "0.1 0.2 0.1 0.2 0.15 0.15 0.15 0.15",
        "3e-30 2e-30 7e-30 4e-30 9e-30 1e-30 5e-30 3e-30",
    ],
    ids=["decimals", "offset", "outlier", "mostly tied", "small"],
)
@pytest.mark.parametrize("of", ["mean", "median"])
def test_ties_are_those_of_exact_arithmetic(texts, of):
    exact = [Fraction(text) for text in texts.split()]

    def centre(places):
        ordered = sorted(exact[place] for place in places)
        return sum(ordered) / 4 if of == "mean" else sum(ordered[1:3]) / 2

    values = [centre(first) - centre(set(range(8)) - set(first)) for first in combinations(range(8), 4)]
    columns = {"x": list(map(float, exact)), "arm": list("aaaabbbb")}
    for alternative, sign in (("less", 1), ("greater", -1)):
        expected = np.mean([sign * value <= sign * values[0] for value in values])
        assert p_value(columns, DIFFERENCE | {"of": of}, alternative=alternative) == pytest.approx(expected)


def test_enumeration_starts_when_the_resamples_suffice():
    columns = {"x": np.arange(10), "arm": list("aaaaabbbbb")}
    listed, drawn = (permutation_test(columns, DIFFERENCE, resamples=n, alternative="less") for n in (252, 251))
    assert (listed.exact, listed.entries[0].p_value, listed.entries[0].more["p_value_error"]) == (True, 1 / 252, 0)
    assert not drawn.exact
    assert drawn.entries[0].p_value == (1 + np.count_nonzero(drawn.replicates < -4.99)) / 252


def test_one_row_against_thousands_is_enumerated():
    columns = {"x": np.arange(3000), "arm": np.where(np.arange(3000) == 29, "b", "a")}
    assert p_value(columns, DIFFERENCE, alternative="greater") == pytest.approx(30 / 3000)


@pytest.mark.parametrize("statistic", [DIFFERENCE, PAIRED, CORRELATION], ids=lambda each: each["kind"])
def test_sampled_p_values_centre_on_the_exact_one_with_the_stated_error(statistic):
    rows, random = (
        {"difference": 18, "paired_difference": 15, "correlation": 8}[statistic["kind"]],
        np.random.default_rng(1),
    )
    columns = {"x": random.normal(size=rows), "y": random.normal(size=rows), "arm": np.arange(rows) % 2}
    exact = permutation_test(columns, statistic, resamples=50_000, alternative="less")
    entries = [
        permutation_test(columns, statistic, resamples=999, alternative="less", seed=i).entries[0] for i in range(150)
    ]
    found = [entry.p_value for entry in entries]
    assert exact.exact
    assert np.mean(found) == pytest.approx(exact.entries[0].p_value, abs=0.005)
    assert np.std(found) == pytest.approx(entries[0].more["p_value_error"], rel=0.2)


def test_labels_of_whole_groups_move_as_wholes():
    x, site = np.random.default_rng(1).normal(size=16), np.arange(16) % 6
    result = permutation_test({"x": x, "site": site, "arm": np.where(site < 2, "a", "b")}, DIFFERENCE, group_by="site")
    firsts = [np.isin(site, first) for first in combinations(range(6), 2)]
    assert_same_values(result, [x[first].mean() - x[~first].mean() for first in firsts])
    assert said(result, "cannot fall below 0.13")


def test_labels_that_vary_within_groups_stay_in_them():
    x, site = np.random.default_rng(1).normal(size=9), np.arange(9) % 3
    result = permutation_test({"x": x, "site": site, "arm": list("aaabbbbbb")}, DIFFERENCE, group_by="site")
    firsts = [np.isin(range(9), first) for first in product(*(range(start, 9, 3) for start in range(3)))]
    assert_same_values(result, [x[first].mean() - x[~first].mean() for first in firsts])


def test_the_pairs_of_a_group_swap_together():
    (x, y), site = np.random.default_rng(1).normal(size=(2, 11)), np.arange(11) % 4
    result = permutation_test({"x": x, "y": y, "site": site}, PAIRED, group_by="site")
    assert_same_values(result, [np.mean((x - y) * np.array(signs)[site]) for signs in product([1, -1], repeat=4)])


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_a_column_that_belongs_to_groups_is_shuffled_among_them(measure):
    y, site, doses = np.random.default_rng(1).normal(size=11), np.array([0] * 5 + [1, 1, 1, 2, 2, 3]), (1.0, 5, 2, 9)
    columns = {"x": np.array(doses)[site], "y": y, "site": site}
    result = permutation_test(columns, CORRELATION | {"measure": measure}, group_by="site")
    plain = stats.pearsonr if measure == "pearson" else stats.spearmanr
    assert_same_values(result, [plain(np.array(order)[site], y).statistic for order in permutations(doses)])


def test_a_series_is_shifted_and_not_shuffled():
    random = np.random.default_rng(1)
    x, y = (autoregressive(random, 60, 0.9) for _ in range(2))
    result = permutation_test({"x": x, "y": y, "t": np.arange(60)}, CORRELATION, order_by="t")
    assert_same_values(result, shifted := [np.corrcoef(x, np.roll(y, shift))[0, 1] for shift in range(60)])
    drawn = permutation_test({"x": x, "y": y, "t": np.arange(60)}, CORRELATION, order_by="t", resamples=40)
    assert np.abs(np.subtract.outer(drawn.replicates, shifted)).min(axis=1).max() < 1e-12


def test_a_models_null_is_its_score_on_every_shuffled_response():
    x, y = np.array([1.0, 2, 4, 7, 8]), np.array([2.0, 1, 5, 6, 11])

    def score(y, degree):
        return np.mean(
            [(np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), degree), x[i]) - y[i]) ** 2 for i in range(5)]
        )

    statistic = MODEL | {"splits": {"kind": "leave_one_out"}, "models": [{"kind": "linear", "degree": [1, 2]}]}
    result = permutation_test({"x": x, "y": y}, statistic)
    assert_same_values(result, best := [min(score(np.array(each), d) for d in (1, 2)) for each in permutations(y)])
    assert result.entries[0].p_value == pytest.approx(np.mean(np.array(best) <= best[0] * (1 + 1e-9)))


@pytest.mark.parametrize(
    ("model", "metric"), [("linear", "mse"), ("linear", "r2"), ("lda", "error_rate"), ("lda", "auc")]
)
@pytest.mark.parametrize("fields", [{}, {"group_by": "site"}, {"order_by": "t"}], ids=["rows", "groups", "time"])
def test_only_a_model_with_skill_beats_chance(model, metric, fields):
    x, noise, error = np.random.default_rng(3).normal(size=(3, 120))
    noise -= np.polyval(np.polyfit(x + error / 2, noise, 1), x + error / 2)
    y = x + error / 2 if model == "linear" else np.where(x + error / 2 > 0, "yes", "no")
    columns = {"x": x, "noise": noise, "y": y, "site": np.arange(120) // 6, "t": np.arange(120)}
    statistic = MODEL | {"models": [{"kind": model}], "metric": metric}
    assert p_value(columns, statistic, resamples=19, **fields) <= 0.1
    assert p_value(columns, statistic | {"predictors": ["noise"]}, resamples=19, **fields) > 0.1


def test_a_constant_column_cannot_be_tested():
    result = permutation_test({"x": [0.1] * 9, "y": np.arange(9)}, CORRELATION, resamples=99)
    assert result.entries[0].p_value is None
    assert said(result, "cannot be tested")
