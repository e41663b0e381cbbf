"""Seeded simulations of coverage and false positives."""

import numpy as np
import pytest
from core.inference.running import CORRELATION, DIFFERENCE, MEAN, autoregressive, bootstrap, permutation_test
from scipy import stats

DATASETS = 400
# Each with its true mean.
POPULATIONS = {
    "normal": (lambda random, size: random.normal(size=size), 0),
    "skewed": (lambda random, size: random.lognormal(size=size), np.exp(0.5)),
    "tied": (lambda random, size: random.poisson(1, size).astype(float), 1),
}
every_population = pytest.mark.parametrize("population", POPULATIONS)


def coverage(tables, truth, **fields):
    entries = (bootstrap(each, MEAN, resamples=999, seed=seed, **fields).entries[0] for seed, each in enumerate(tables))
    return np.mean([entry.low <= truth <= entry.high for entry in entries])


def false_positives(tables, statistic, **fields):
    results = (
        permutation_test(each, statistic, resamples=199, seed=seed, **fields) for seed, each in enumerate(tables)
    )
    return np.mean([result.entries[0].p_value <= 0.05 for result in results])


def grouped(groups):
    random, site = np.random.default_rng(2), np.repeat(np.arange(groups), 3 + np.arange(groups) % 5)
    arm = site % 2
    return [
        {"x": random.normal(size=groups)[site] + random.normal(size=len(site)) / 2, "site": site, "arm": arm}
        for _ in range(DATASETS)
    ]


@every_population
def test_coverage_is_in_line_with_scipys(population):
    draw, truth = POPULATIONS[population]
    samples = draw(np.random.default_rng(1), (DATASETS, 30))
    low, high = stats.bootstrap((samples,), np.mean, axis=1, n_resamples=999, rng=1).confidence_interval
    theirs = np.mean((low <= truth) & (truth <= high))
    assert coverage(({"x": x} for x in samples), truth, interval="bca") == pytest.approx(theirs, abs=0.02)


@every_population
def test_false_positives_are_in_line_with_scipys(population):
    samples, arm = POPULATIONS[population][0](np.random.default_rng(1), (DATASETS, 30)), np.arange(30) >= 10

    def difference(a, b, axis):
        return a.mean(axis) - b.mean(axis)

    theirs = stats.permutation_test((samples[:, :10], samples[:, 10:]), difference, axis=1, n_resamples=199, rng=1)
    ours = false_positives(({"x": x, "arm": arm} for x in samples), DIFFERENCE)
    assert ours == pytest.approx(np.mean(theirs.pvalue <= 0.05), abs=0.02)
    assert ours < 0.08


def test_grouped_rows_are_covered_only_when_declared():
    assert coverage(grouped(50), 0, group_by="site") == pytest.approx(0.95, abs=0.03)
    assert coverage(grouped(50)[:100], 0) < 0.8


def test_grouped_rows_keep_the_false_positive_rate_only_when_declared():
    assert false_positives(grouped(20), DIFFERENCE, group_by="site") == pytest.approx(0.05, abs=0.03)
    assert false_positives(grouped(20)[:100], DIFFERENCE) > 0.2


def test_series_are_near_nominal_when_declared():
    random = np.random.default_rng(1)
    tables = [
        {"x": autoregressive(random, 400, 0.6), "y": autoregressive(random, 400, 0.6), "t": np.arange(400)}
        for _ in range(250)
    ]
    assert coverage(tables, 0, order_by="t") > 0.87
    assert false_positives(tables, CORRELATION, order_by="t") == pytest.approx(0.05, abs=0.035)
