"""Designs for the guardrails. Each gives whether its warning was raised."""

import numpy as np
from core.inference.running import autoregressive
from simulations.common import clustered, run
from simulations.errors import LDA, LINEAR, LOGISTIC, classes, numbers, validated
from simulations.intervals import BETWEEN, MEAN


def warns(result, words):
    return any(words in each.message and each.severity == "warning" for each in result.problems)


def units(name, shared, groups=6, size=30):
    def raised(random, seed):
        group, y = clustered(random, groups, shared, size)
        columns = {"y": y, name: group, "arm": np.where(group < groups // 2, "a", "b")}
        return warns(run(columns, seed, kind="jackknife", statistic=BETWEEN), f'"{name}"')

    return raised


def covariate(random, seed):
    """A column that matters, but whose values are not units."""
    grade = random.integers(5, size=150)
    columns = {"y": grade + random.normal(size=150), "grade": grade}
    return warns(run(columns, seed, kind="jackknife", statistic=MEAN), '"grade"')


def in_order(rows, memory):
    def raised(random, seed):
        columns = {"y": autoregressive(random, rows, memory), "day": np.arange(rows)}
        return warns(run(columns, seed, kind="jackknife", statistic=MEAN), '"day"')

    return raised


def numbered(name):
    def raised(random, seed):
        columns = numbers(1)(random, 40) | {name: random.permutation(40) + 1}
        method = {"kind": "cross_validation", "response": "y", "predictors": ["x0", name], "models": [LINEAR]}
        return warns(run(columns, seed, **method), "looks like an ID")

    return raised


def no_better(draw, rows, model):
    return lambda random, seed: warns(validated(draw(random, rows), seed, [model]), "no better than ignoring")


def marker(rows, cut):
    """A number that the classes were cut from, or an honest one whose classes lie 3 SD apart."""

    def raised(random, seed):
        sick, x = np.arange(rows) % 2 == 0, random.normal(size=rows)
        columns = {"x0": x, "y": np.where(x > np.median(x), "yes", "no")}
        columns = columns if cut else {"x0": x + 3 * sick, "y": np.where(sick, "yes", "no")}
        return warns(validated(columns, seed, [LDA]), "away")

    return raised


SHOULD_NOT_WARN = {
    'Repeated units: "plate", with no effect': units("plate", 0),
    "Repeated units: another name, with no effect": units("prep", 0),
    "Repeated units: a covariate of 5 values": covariate,
    "Time order: 60 days with no memory": in_order(60, 0),
    'ID as predictor: a whole number called "age"': numbered("age"),
    "No better than chance: a slope of 1, 30 rows": no_better(numbers(1), 30, LINEAR),
    "No better than chance: a good model of a 5% class, 300 rows": no_better(classes(2, 1.5, -3.8), 300, LOGISTIC),
    "Gives the response away: an honest marker, 20 rows": marker(20, cut=False),
    "Gives the response away: an honest marker, 60 rows": marker(60, cut=False),
}
SHOULD_WARN = {
    'Repeated units: 6 of "rat", of 30 rows': units("rat", 0.2),
    'Repeated units: 6 of "plate", of 30 rows': units("plate", 0.2),
    "Repeated units: 6 with another name, of 30 rows": units("prep", 0.2),
    "Repeated units: 20 with another name, of 5 rows": units("prep", 0.5, 20, 5),
    "Time order: 60 days with memory 0.6": in_order(60, 0.6),
    'ID as predictor: "PatientID"': numbered("PatientID"),
    "No better than chance: noise, 30 rows": no_better(numbers(1, slope=0), 30, LINEAR),
    "No better than chance: noise with a 5% class, 300 rows": no_better(classes(2, 0, -3), 300, LOGISTIC),
    "Gives the response away: classes cut from it, 20 rows": marker(20, cut=True),
    "Gives the response away: classes cut from it, 40 rows": marker(40, cut=True),
    "Gives the response away: classes cut from it, 60 rows": marker(60, cut=True),
}
DESIGNS = SHOULD_NOT_WARN | SHOULD_WARN
