"""Designs for the bootstrap. Each gives whether the automatic interval held the truth, and whether BCa did."""

from functools import partial

import numpy as np
from core.inference.running import autoregressive
from scipy import special, stats
from simulations.common import LAWS, arms, clustered, run

BETWEEN = {"kind": "difference", "column": "y", "by": "arm"}
SLOPE = {"kind": "coefficients", "response": "y", "predictors": ["x"]}
LOG_ODDS = SLOPE | {"model": {"kind": "logistic"}}
CORRELATION = {"kind": "correlation", "columns": ["x", "y"]}


def of(kind, **fields):
    return {"kind": kind, "column": "y", **fields}


def formula(expression):
    return {"kind": "formula", "expression": expression}


def design(statistic, truth, draw, **fields):
    def covered(random, seed):
        result = run(draw(random), seed, kind="bootstrap", statistic=statistic, resamples=999, **fields)
        intervals = result.intervals[-1], result.distributions[-1].interval("bca", 0.95)
        return [each.low - 1e-12 <= truth <= each.high + 1e-12 for each in intervals]

    return covered


def one(law, rows):
    return lambda random: {"y": LAWS[law](random, rows)}


def two(first, second):
    return lambda random: arms(first(random), second(random))


def line(rows, law="normal", uneven=False):
    def draw(random):
        x = LAWS[law](random, rows)
        return {"x": x, "y": x + LAWS[law](random, rows) * (np.abs(x) if uneven else 1)}

    return draw


def events(rows, share):
    return lambda random: 1.0 * (random.random(rows) < share)


def logistic(rows, slope, binary=False):
    def draw(random):
        x = 1.0 * (np.arange(rows) % 2) if binary else random.normal(size=rows)
        y = 1.0 * (random.random(rows) < special.expit(slope * x - (2 if binary else 0)))
        return {"x": x, "y": y} if np.ptp(y) else draw(random)

    return draw


def paired_events(random):
    before = random.random(20) < 0.3
    return {"x": 1.0 * (before | (random.random(20) < 0.1)), "y": 1.0 * before}


def grouped(groups, shared=0.3, change=lambda y: y, crossed=False):
    def draw(random):
        group, y = clustered(random, groups, shared)
        x = np.arange(len(y)) % 2 if crossed else group % 2
        y = y + x * random.normal(0, 0.5, groups)[group] if crossed else y
        return {"y": change(y), "group": group, "x": x, "arm": np.where(x, "a", "b")}

    return draw


def two_grouped_columns(random):
    group, x = clustered(random, 10, 0.5, 8)
    return {"x": x, "y": x + clustered(random, 10, 0.5, 8)[1], "group": group}


def series(rows, memory, change=lambda y: y):
    def draw(random):
        x, y = (autoregressive(random, rows, memory) * np.sqrt(1 - memory**2) for _ in range(2))
        t = np.arange(rows)
        return {"x": x, "y": change(y), "t": t, "arm": np.where(t < rows // 2, "a", "b")}

    return draw


def ragged(random):
    return {"x": np.r_[3 * random.normal(size=4), [np.nan] * 8], "y": random.normal(size=12)}


def above(cut):
    return lambda y: 1.0 * (y > cut)


def normal(rows, mean=0, sd=1):
    return lambda random: random.normal(mean, sd, rows)


def lognormal(rows, sd=1):
    return lambda random: random.lognormal(0, sd, rows)


in_groups, in_time = partial(design, group_by="group"), partial(design, order_by="t")
MEAN, MEDIAN, SKEWED_MEDIAN, SPEARMAN = of("mean"), of("median"), np.log(2) - 1, 6 / np.pi * np.arcsin(0.5**1.5)
DESIGNS = {
    "Mean, 3 rows": design(MEAN, 0, one("normal", 3)),
    "Mean, 5 rows": design(MEAN, 0, one("normal", 5)),
    "Mean, 10 skewed rows": design(MEAN, 0, one("skewed", 10)),
    "Mean, 15 lognormal rows": design(MEAN, 0, one("lognormal", 15)),
    "Mean, 100 lognormal rows": design(MEAN, 0, one("lognormal", 100)),
    "Mean, 1,000 lognormal rows": design(MEAN, 0, one("lognormal", 1000)),
    "Trimmed mean, 12 heavy-tailed rows": design(of("trimmed_mean", trim=0.2), 0, one("heavy", 12)),
    "Median, 5 skewed rows": design(MEDIAN, SKEWED_MEDIAN, one("skewed", 5)),
    "Median, 12 skewed rows": design(MEDIAN, SKEWED_MEDIAN, one("skewed", 12)),
    "Median, 15 counts": design(MEDIAN, 2, lambda random: {"y": random.poisson(2, 15)}),
    "0.9 quantile, 40 rows": design(of("quantile", q=0.9), stats.norm.ppf(0.9), one("normal", 40)),
    "SD, 10 rows": design(of("sd"), 1, one("normal", 10)),
    "SD, 30 skewed rows": design(of("sd"), 1, one("skewed", 30)),
    "Variance, 100 heavy-tailed rows": design(of("variance"), 1, one("heavy", 100)),
    "Proportion of 0.05, 20 rows": design(MEAN, 0.05, lambda random: {"y": events(20, 0.05)(random)}),
    "Correlation, 8 rows": design(CORRELATION, 0.5**0.5, line(8)),
    "Correlation, 30 skewed rows": design(CORRELATION, 0.5**0.5, line(30, "skewed")),
    "Spearman's correlation, 8 rows": design(CORRELATION | {"measure": "spearman"}, SPEARMAN, line(8)),
    "Difference, 3 and 3 rows": design(BETWEEN, 0, two(normal(3), normal(3))),
    "Difference, 4 and 20 rows, unequal spread": design(BETWEEN, 0, two(normal(4, sd=3), normal(20))),
    "Difference of medians, 5 and 8 rows": design(BETWEEN | {"of": "median"}, 0, two(lognormal(5), lognormal(8, 0.5))),
    "Difference of proportions, 15 and 40 rows": design(BETWEEN, 0.05, two(events(15, 0.1), events(40, 0.05))),
    "Paired proportions, 20 pairs": design({"kind": "paired_difference", "columns": ["x", "y"]}, 0.07, paired_events),
    "Ratio, 10 and 20 lognormal rows": design(
        BETWEEN | {"kind": "ratio"}, np.exp(0.375), two(lognormal(10), lognormal(20, 0.5))
    ),
    "Ratio, values of both signs": design(BETWEEN | {"kind": "ratio"}, 0.2, two(normal(8, 1), normal(8, 5))),
    "Ratio of proportions, 30 and 30 rows": design(
        BETWEEN | {"kind": "ratio"}, 0.25, two(events(30, 0.1), events(30, 0.4))
    ),
    "Cohen's d, 6 and 6 rows": design(BETWEEN | {"kind": "cohens_d"}, 0.8, two(normal(6, 0.8), normal(6))),
    "sd / mean, 10 rows": design(formula("sd(y) / mean(y)"), 0.5, lambda random: {"y": random.gamma(4, size=10)}),
    "Columns of 4 and 12 rows": design(formula("mean(x) - mean(y)"), 0, ragged),
    "Interquartile range, 20 rows": design(formula("quantile(y, 0.75) - quantile(y, 0.25)"), 1.349, one("normal", 20)),
    "Slope, 10 rows, uneven errors": design(SLOPE, 1, line(10, uneven=True)),
    "Slope, 50 rows, uneven errors": design(SLOPE, 1, line(50, uneven=True)),
    "Logistic slope, 25 rows": design(LOG_ODDS, 1.5, logistic(25, 1.5)),
    "Log odds ratio, 15 rows an arm": design(LOG_ODDS, 2, logistic(30, 2, binary=True)),
    "Mean, 4 groups": in_groups(MEAN, 0, grouped(4)),
    "Mean, 10 very alike groups": in_groups(MEAN, 0, grouped(10, 0.8)),
    "Median, 6 groups": in_groups(MEDIAN, 0, grouped(6)),
    "SD, 10 groups": in_groups(of("sd"), 1, grouped(10)),
    "Proportion of 0.1, 8 groups": in_groups(MEAN, 0.1, grouped(8, change=above(stats.norm.isf(0.1)))),
    "Difference, 3 and 3 groups": in_groups(BETWEEN, 0, grouped(6)),
    "Difference within 6 groups": in_groups(BETWEEN, 0, grouped(6, crossed=True)),
    "Difference of medians, 4 and 4 groups": in_groups(BETWEEN | {"of": "median"}, 0, grouped(8)),
    "Difference of proportions, 5 and 5 groups": in_groups(BETWEEN, 0, grouped(10, change=above(0.5))),
    "Correlation, 10 groups": in_groups(CORRELATION, 0.5**0.5, two_grouped_columns),
    "Slope, 8 groups": in_groups(SLOPE, 0, grouped(8)),
    "Log odds ratio, 10 groups": in_groups(LOG_ODDS, 0, grouped(10, change=above(0.5))),
    "Mean, 20 times, memory 0.5": in_time(MEAN, 0, series(20, 0.5)),
    "Mean, 100 times, memory 0.9": in_time(MEAN, 0, series(100, 0.9)),
    "Median, 100 times, memory 0.7": in_time(MEDIAN, 0, series(100, 0.7)),
    "SD, 100 times, memory 0.7": in_time(of("sd"), 1, series(100, 0.7)),
    "Proportion, 100 times, memory 0.7": in_time(MEAN, 0.2, series(100, 0.7, above(stats.norm.isf(0.2)))),
    "Before and after, 60 times, memory 0.7": in_time(BETWEEN, 0, series(60, 0.7)),
    "Medians before and after, 60 times, memory 0.7": in_time(BETWEEN | {"of": "median"}, 0, series(60, 0.7)),
    "Correlation, 100 times, memory 0.8": in_time(CORRELATION, 0, series(100, 0.8)),
    "Correlation, 100 times, memory 0.95": in_time(CORRELATION, 0, series(100, 0.95)),
    "Slope, 100 times, memory 0.95": in_time(SLOPE, 0, series(100, 0.95)),
    "Trend, 50 times, memory 0.8": in_time(SLOPE | {"predictors": ["t"]}, 0, series(50, 0.8)),
    "Slope, 100 times, memory 0.8": in_time(SLOPE, 0, series(100, 0.8)),
    "Logistic slope, 100 times, memory 0.7": in_time(LOG_ODDS, 0, series(100, 0.7, above(0))),
}
