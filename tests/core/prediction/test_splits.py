"""Which rows each kind of split trains and tests on."""

import numpy as np
import pytest
from core.prediction.cases import SPLITS, clean, estimates, kind, run, said, splits_of
from scipy.stats import chisquare
from sklearn.model_selection import TimeSeriesSplit

BASELINE = [{"kind": "baseline"}]
DATA = clean(103) | {"clinic": np.random.default_rng(0).integers(24, size=103)}


def made(splits, response="y", data=DATA, **more):
    return splits_of(run(data, BASELINE, response, splits=splits, **more).scores.evaluation.plan)


@pytest.mark.parametrize("folds", [2, 10, 103])
@pytest.mark.parametrize("response", ["y", "three"])
def test_each_repeat_tests_every_row_once_in_folds_of_even_size(folds, response):
    splits = made({"kind": "k_fold", "folds": folds, "repeats": 2}, response)
    for repeat in (splits[:folds], splits[folds:]):
        assert sorted(np.concatenate([tested for _, tested in repeat])) == list(range(103))
        assert np.ptp([len(tested) for _, tested in repeat]) <= 1
    assert all(sorted([*training, *tested]) == list(range(103)) for training, tested in splits)
    assert [tested[0] for _, tested in splits[:folds]] != [tested[0] for _, tested in splits[folds:]]


def test_more_folds_than_a_byte_can_number():
    splits = made({"kind": "k_fold", "folds": 300}, data=clean(600))
    assert {len(tested) for _, tested in splits} == {2}


def test_every_row_is_equally_likely_in_every_fold():
    counts = np.zeros((4, 12))
    for split, (_, tested) in enumerate(made({"kind": "k_fold", "folds": 4, "repeats": 2000}, data=clean(12))):
        counts[split % 4, tested] += 1
    assert chisquare(counts.ravel()).pvalue > 0.01


@pytest.mark.parametrize(("splits", "share"), [({"kind": "k_fold", "folds": 5}, 0.2), (SPLITS[0], 0.3)], ids=kind)
def test_classes_keep_their_shares(splits, share):
    y = np.unique(DATA["three"], return_inverse=True)[1]
    for _, tested in made(splits | {"repeats": 5}, "three"):
        assert np.abs(np.bincount(y[tested]) - share * np.bincount(y)).max() < 1


@pytest.mark.parametrize("response", ["y", "two"])
@pytest.mark.parametrize("splits", [*SPLITS[:3], SPLITS[5]], ids=kind)
def test_groups_are_never_separated(splits, response):
    for training, tested in made(splits, response, group_by="clinic"):
        assert len(tested) and not set(DATA["clinic"][training]) & set(DATA["clinic"][tested])
        assert len({*training, *tested}) == 103


def test_groups_are_stratified_as_far_as_they_allow():
    clinic = np.arange(120) // 4
    data = clean(120) | {"clinic": clinic, "two": np.where(clinic < 5, "yes", "no")}
    for _, tested in made({"kind": "k_fold", "folds": 5, "repeats": 10}, "two", data, group_by="clinic"):
        assert (len(tested), np.sum(data["two"][tested] == "yes")) == (24, 4)


@pytest.mark.parametrize(("gap", "window"), [(0, None), (3, None), (2, 15)])
def test_rolling_splits_match_scikit_learn(gap, window):
    expected = TimeSeriesSplit(5, gap=gap, max_train_size=window).split(DATA["y"])
    for ours, theirs in zip(made({"kind": "rolling", "folds": 5, "gap": gap, "window": window}), expected, strict=True):
        assert [list(each) for each in ours] == [list(each) for each in theirs]


def test_time_order_sorts_the_rows_and_defaults_to_rolling():
    order = np.random.default_rng(1).permutation(103)
    shuffled = {name: values[order] for name, values in DATA.items()} | {"day": order}
    ordered = run(shuffled, [{"kind": "linear"}], order_by="day")
    unnamed = run(DATA, [{"kind": "linear"}], splits={"kind": "rolling"})
    np.testing.assert_allclose(estimates(ordered), estimates(unnamed))
    assert "order of the rows" in said(unnamed)


def test_a_bootstrap_sample_tests_exactly_the_rows_it_missed():
    splits = made({"kind": "bootstrap", "resamples": 300})
    assert all(len(training) == 103 and set(tested) == set(range(103)) - set(training) for training, tested in splits)
    assert np.mean([len(tested) for _, tested in splits]) == pytest.approx(103 * (102 / 103) ** 103, rel=0.02)


def test_the_seed_decides_the_splits_and_more_repeats_continue_them():
    def tested(seed, repeats):
        return [list(rows) for _, rows in made({"kind": "k_fold", "repeats": repeats}, seed=seed)]

    assert tested(1, 2) == tested(1, 3)[:20] != tested(2, 2)


def test_a_validation_set_of_groups_holds_each_class_in_proportion():
    group = np.arange(120) // 3
    data = clean(120) | {"group": group, "two": np.where(group % 5 == 0, "yes", "no")}
    splits = {"kind": "validation_set", "repeats": 20}
    result = run(data, [{"kind": "baseline"}], "two", splits=splits, group_by="group")
    assert {int((data["two"][tested] == "yes").sum()) for _, tested in splits_of(result.study.plan())} == {12}
