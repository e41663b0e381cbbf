"""Designs for permutation tests. Each gives whether the default test rejected at 5%, and whether the plain one did."""

from functools import partial

import numpy as np
from core.inference.running import autoregressive
from simulations.common import LAWS, clustered, run
from simulations.intervals import BETWEEN, CORRELATION, events, grouped, normal, two

from resample_gui import InputError

PAIRED = {"kind": "paired_difference", "columns": ["x", "y"]}
MEDIANS = BETWEEN | {"of": "median"}
MODEL = {"kind": "model_score", "response": "y", "predictors": ["x"], "models": [{"kind": "linear"}]}


def design(statistic, draw, resamples=499, **fields):
    def rejects(columns, seed, studentize):
        try:
            method = {"statistic": statistic, "resamples": resamples, "studentize": studentize, **fields}
            p_value = run(columns, seed, kind="permutation_test", **method).entries[0].p_value
        except InputError:
            return np.nan
        return p_value is not None and p_value <= 0.05

    return lambda random, seed: [rejects(columns, seed, flag) for columns in [draw(random)] for flag in (True, False)]


def fanning(random):
    x = random.normal(size=30)
    return {"x": x, "y": np.abs(x) * random.normal(size=30)}


def skewed_pairs(random):
    return {"x": random.exponential(size=25) - np.log(2), "y": np.zeros(25)}


def uneven_groups(random):
    group, y = clustered(random, 12, 0.05, np.repeat([3, 20], 6))
    return {"y": y, "group": group, "arm": np.where(group < 6, "a", "b")}


def mixed_groups(random):
    group, y = clustered(random, 14, 0.4, 8)
    return {"y": y, "group": group, "arm": np.where(np.where(group < 4, np.arange(len(y)), group) % 2, "a", "b")}


def grouped_columns(random):
    group, x = clustered(random, 12, 0.5, 8)
    slopes = random.normal(0, 0.5, 12)[group]
    return {"x": x, "y": slopes * x + clustered(random, 12, 0.5, 8)[1], "group": group}


def series(rows, memory, drift=0.0, step=0.0, slope=0.0, season=0.0, law="normal"):
    def draw(random):
        t = np.arange(rows)
        x, y = (
            (np.cumsum(LAWS[law](random, rows)) if memory == 1 else autoregressive(random, rows, memory))
            + drift * t / rows
            + season * np.sin(t * np.pi / 6)
            for _ in range(2)
        )
        return {"x": x, "y": y + slope * x + step * (t < rows // 2), "t": t, "arm": np.where(t < rows // 2, "a", "b")}

    return draw


in_groups, in_time = partial(design, group_by="group"), partial(design, order_by="t")
WITH_NO_EFFECT = {
    "Means, 6 and 24 rows, unequal spread": design(BETWEEN, two(normal(6, sd=3), normal(24))),
    "Means, 50 and 200 rows, unequal spread": design(BETWEEN, two(normal(50, sd=3), normal(200))),
    "Medians, 10 and 30 rows, unequal spread": design(MEDIANS, two(normal(10, sd=3), normal(30))),
    "Proportions, 15 and 45 rows": design(BETWEEN, two(events(15, 0.3), events(45, 0.3))),
    "Median of 25 skewed pairs": design(PAIRED | {"of": "median"}, skewed_pairs),
    "Correlation, 30 rows that fan out": design(CORRELATION, fanning),
    "Means, 6 small and 6 large groups": in_groups(BETWEEN, uneven_groups),
    "Means within 10 groups, effects that vary": in_groups(BETWEEN, grouped(10, crossed=True)),
    "Means, 14 groups of which 4 have both labels": in_groups(BETWEEN, mixed_groups),
    "Correlation, 12 groups, slopes that vary": in_groups(CORRELATION, grouped_columns),
    "Two series of 100 that drift": in_time(CORRELATION, series(100, 0, drift=3)),
    "Two random walks of 50": in_time(CORRELATION, series(50, 1)),
    "Two seasonal series of 120": in_time(CORRELATION, series(120, 0.3, season=1)),
    "Trend in 50 times, memory 0.7": in_time(CORRELATION | {"columns": ["t", "y"]}, series(50, 0.7)),
    "Before and after, on a drift": in_time(BETWEEN, series(60, 0.5, drift=4)),
    "Medians before and after, on a drift": in_time(MEDIANS, series(60, 0.5, drift=4)),
    "Pairs in 60 times, memory 0.7": in_time(PAIRED, series(60, 0.7)),
    "A model's score, two series that drift": in_time(MODEL, series(60, 0.3, drift=4), resamples=39),
}
WITH_AN_EFFECT = {
    "Means 1 SD apart, 10 and 30 rows": design(BETWEEN, two(normal(10, 1), normal(30))),
    "Medians 1 SD apart, 20 and 20 rows": design(MEDIANS, two(normal(20, 1), normal(20))),
    "Two related series of 30": in_time(CORRELATION, series(30, 0.3, slope=1)),
    "A step of 2.5 SD in 60 times": in_time(BETWEEN, series(60, 0.3, step=2.5)),
    "A step of 2.5 SD in 60 times, by medians": in_time(MEDIANS, series(60, 0.3, step=2.5)),
}
DESIGNS = WITH_NO_EFFECT | WITH_AN_EFFECT
