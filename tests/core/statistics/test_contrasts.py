"""Families of comparisons, against scipy, statsmodels and plain arithmetic."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from core.inference.running import bootstrap, jackknife, permutation_test, said
from scipy import stats
from statsmodels.stats.oneway import anova_oneway

from resample_gui import InputError

ARMS = {"kind": "contrasts", "column": "y", "by": "arm"}


def groups(sizes=(7, 9, 6, 8), seed=0, shift=0.8):
    random = np.random.default_rng(seed)
    samples = [10 + shift * at + (1 + at / 3) * random.normal(size=size) for at, size in enumerate(sizes)]
    order = random.permutation(sum(sizes))
    return samples, {"y": np.concatenate(samples)[order], "arm": np.repeat(list("abcdef")[: len(sizes)], sizes)[order]}


def long(wide):
    units, arms = np.indices(wide.shape).reshape(2, -1)
    return {"y": wide.ravel(), "arm": np.array(list("abcdef"))[arms], "unit": units}


def figures(result, name):
    return [getattr(entry, name) for entry in result.entries]


def cohens_d(a, b):
    return (a.mean() - b.mean()) / np.sqrt((a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2))


@pytest.mark.parametrize(
    ("fields", "effect"),
    [
        ({}, lambda a, b: a.mean() - b.mean()),
        ({"of": "median"}, lambda a, b: np.median(a) - np.median(b)),
        ({"effect": "ratio"}, lambda a, b: a.mean() / b.mean()),
        ({"effect": "ratio", "of": "median"}, lambda a, b: np.median(a) / np.median(b)),
        ({"effect": "standardised"}, cohens_d),
    ],
)
def test_each_later_group_is_set_against_each_earlier_one_or_the_control(fields, effect):
    samples, data = groups()
    assert figures(bootstrap(data, ARMS | fields), "estimate") == pytest.approx(
        [effect(b, a) for a, b in combinations(samples, 2)]
    )
    against = bootstrap(data, ARMS | fields | {"against": "c"})
    assert figures(against, "estimate") == pytest.approx([effect(samples[at], samples[2]) for at in (0, 1, 3)])


def test_proportions_get_newcombes_interval_at_sidaks_level():
    from statsmodels.stats.proportion import confint_proportions_2indep

    won = np.concatenate([np.arange(30) < count for count in (6, 12, 20)])
    result = bootstrap(
        {"y": np.where(won, "yes", "no"), "arm": np.repeat(list("abc"), 30)},
        ARMS | {"of": "proportion", "against": "a"},
    )
    for entry, count in zip(result.entries, (12, 20)):
        assert (entry.low, entry.high) == pytest.approx(
            confint_proportions_2indep(count, 30, 6, 30, alpha=1 - 0.95**0.5)
        )


def test_the_intervals_are_welchs_at_one_stricter_level():
    samples, data = groups()
    result = bootstrap(data, ARMS)
    assert 0.985 < result.levels[0] < 0.995
    for entry, (a, b) in zip(result.entries, combinations(samples, 2)):
        assert (entry.low, entry.high) == pytest.approx(
            stats.ttest_ind(b, a, equal_var=False).confidence_interval(result.levels[0])
        )


@pytest.mark.parametrize("matched", [False, True])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_an_interval_of_means_excludes_0_just_when_its_p_value_is_small(matched, level):
    found = set()
    for seed in range(25):
        data = (
            groups(seed=seed)[1]
            if not matched
            else long(np.random.default_rng(seed).normal(size=(7, 4)) + np.arange(4) / 2)
        )
        for entry in bootstrap(data, ARMS, resamples=999, level=level, group_by="unit" if matched else None).entries:
            found.add((entry.low * entry.high > 0, entry.p_value <= 1 - level + 1e-12))
    assert found == {(True, True), (False, False)}


def test_with_many_normal_rows_the_p_values_are_dunnetts_and_tukeys_and_welchs():
    random = np.random.default_rng(2)
    samples = [stats.zscore(random.normal(size=150)) + shift for shift in (0, 0.1, 0.25, 0.3)]
    data = {"y": np.concatenate(samples), "arm": np.repeat(list("abcd"), 150)}
    against, pairs = (permutation_test(data, ARMS | fields, resamples=20_000) for fields in ({"against": "a"}, {}))
    assert figures(against, "p_value") == pytest.approx(
        stats.dunnett(*samples[1:], control=samples[0], rng=1).pvalue, abs=0.008
    )
    assert figures(pairs, "p_value") == pytest.approx(stats.tukey_hsd(*samples).pvalue[np.triu_indices(4, 1)], abs=0.01)
    assert pairs.to_dict()["overall_p_value"] == pytest.approx(anova_oneway(samples).pvalue, abs=0.005)


def test_the_plain_test_is_the_exact_maximum_over_every_arrangement():
    y, arm = np.array([1.0, 2.5, 3.1, 4.7, 9.0, 7.2]), np.repeat(list("abc"), 2)
    means = np.array(list(permutations(y))).reshape(-1, 3, 2).mean(axis=2)
    result = permutation_test({"y": y, "arm": arm}, ARMS, studentize=False)
    assert result.exact
    assert figures(result, "p_value") == pytest.approx(
        [np.mean(np.ptp(means, axis=1) >= each - 1e-9) for each in figures(result, "estimate")]
    )


def test_the_bootstrap_and_the_test_give_the_same_p_values():
    data = groups()[1]
    both = [run(data, ARMS).to_dict() for run in (bootstrap, permutation_test)]
    assert len({(each["overall_p_value"], *(one["p_value"] for one in each["results"])) for each in both}) == 1


@pytest.mark.parametrize(("alternative", "sign"), [("greater", 1), ("less", -1)])
def test_a_one_sided_test_looks_one_way(alternative, sign):
    data = groups(shift=sign * 1.5)[1]
    one, two = (
        permutation_test(data, ARMS | {"against": "a"}, alternative=each).entries[1].p_value
        for each in (alternative, "two_sided")
    )
    assert one < two < 0.2


def test_two_groups_get_the_interval_and_the_exact_test_of_a_difference():
    data = groups((3, 4))[1]
    difference = {"kind": "difference", "column": "y", "by": "arm", "levels": ["b", "a"]}
    (ours,), (plain,) = bootstrap(data, ARMS).entries, bootstrap(data, difference).entries
    assert (ours.low, ours.high) == pytest.approx((plain.low, plain.high), rel=0.15)
    assert ours.p_value == pytest.approx(permutation_test(data, difference).entries[0].p_value)


def test_matched_columns_use_the_units_that_have_both():
    wide = np.random.default_rng(1).normal(size=(9, 3)) + 10 * np.arange(9)[:, None] + [0, 1, 2]
    wide[0, 1] = wide[8, 2] = np.nan
    result = bootstrap(long(wide), ARMS | {"against": "a"}, group_by="unit")
    for entry, column in zip(result.entries, wide.T[1:]):
        paired = stats.ttest_rel(column, wide[:, 0], nan_policy="omit")
        assert (entry.low, entry.high) == pytest.approx(paired.confidence_interval(result.levels[0]))
        assert entry.p_value >= 1 - (1 - paired.pvalue) ** 2 - 1e-9
    assert said(result, "2 of the 9", "note")


def test_each_animal_counts_once_however_many_cells_it_has():
    random = np.random.default_rng(3)
    unit = np.arange(12).repeat(random.integers(3, 40, 12))
    cells = pd.DataFrame(
        {
            "unit": unit,
            "arm": np.array(list("abc"))[unit % 3],
            "y": random.normal(size=12)[unit] + random.normal(size=len(unit)),
        }
    )
    means = cells.groupby(["unit", "arm"], as_index=False).y.mean()
    nested, plain = (
        bootstrap({name: np.array(frame[name].tolist()) for name in frame}, ARMS, **more)
        for frame, more in ((cells, {"group_by": "unit"}), (means, {}))
    )
    for name in ("estimate", "low", "high", "p_value", "se"):
        assert figures(nested, name) == pytest.approx(figures(plain, name))


def test_a_difference_of_differences_is_the_interaction():
    data = groups((14, 18), seed=5)[1] | {"time": np.arange(32) % 2}
    fit = smf.ols("y ~ arm * time", pd.DataFrame(data)).fit(cov_type="HC2")
    (entry,) = jackknife(data, ARMS | {"across": "time"}).entries
    assert (entry.estimate, entry.se) == pytest.approx((fit.params.iloc[-1], fit.bse.iloc[-1]))


def test_units_measured_twice_are_compared_by_their_changes():
    wide = np.random.default_rng(4).normal(size=(14, 2)) + 20 * np.arange(14)[:, None]
    data = long(wide)
    data |= {"time": data["arm"], "arm": np.where(data["unit"] < 6, "p", "q")}
    (entry,), changes = bootstrap(data, ARMS | {"across": "time"}, group_by="unit").entries, np.diff(wide)[:, 0]
    welch = stats.ttest_ind(changes[6:], changes[:6], equal_var=False)
    assert entry.estimate == pytest.approx(changes[6:].mean() - changes[:6].mean())
    assert (entry.low, entry.high) == pytest.approx(welch.confidence_interval(), abs=0.4)
    assert entry.p_value == pytest.approx(welch.pvalue, abs=0.04)


def test_a_control_that_was_set_to_100_leaves_a_test_of_one_sample():
    samples, data = groups((5, 8, 8))
    data["y"][data["arm"] == "a"] = 10
    result = bootstrap(data, ARMS | {"against": "a"})
    assert (result.entries[0].low, result.entries[0].high) == pytest.approx(
        stats.ttest_1samp(samples[1] - 10, 0).confidence_interval(result.levels[0])
    )


def test_a_group_of_one_gets_neither_and_costs_the_others_nothing():
    result = bootstrap(groups((6, 1, 7))[1], ARMS | {"against": "a"})
    assert [(entry.low is None, entry.p_value is None) for entry in result.entries] == [(True, True), (False, False)]
    assert said(result, "only one")


def test_rows_in_time_order_get_intervals_but_no_shuffles():
    data = groups((20, 20, 20))[1] | {"t": np.arange(60)}
    result = bootstrap(data, ARMS, order_by="t", resamples=200)
    assert figures(result, "p_value") == [None] * 3 and None not in figures(result, "low")
    with pytest.raises(InputError, match="order in time"):
        permutation_test(data, ARMS, order_by="t")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"against": "z"}, 'no value "z"'),
        ({"by": "y"}, "named twice"),
        ({"by": "many"}, "1,225 pairs"),
        ({"across": "many"}, "two values"),
        ({"across": "two", "effect": "ratio"}, "logarithms"),
        ({"across": "is_a"}, "all the values"),
        ({"of": "median", "effect": "standardised"}, "difference in means"),
    ],
)
def test_what_cannot_be_compared_is_refused(fields, words):
    data = groups((50, 50))[1] | {"many": np.arange(100) % 50, "two": np.arange(100) % 2}
    with pytest.raises(InputError, match=words):
        bootstrap(data | {"is_a": 1 * (data["arm"] == "a")}, ARMS | fields)
