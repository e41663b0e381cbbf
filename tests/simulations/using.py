"""How often the intervals of a model in use hold the truth: for new rows, for calibration and for importance."""

import numpy as np
from core.inference.running import table_of
from scipy.special import expit
from simulations.common import LAWS, clustered, run

from resample_gui.core.methods.new_rows import Predictor
from resample_gui.core.prediction.using.calibration import log_odds_of, slope_and_intercept

NAMES = ["a", "b", "c"]
SLOPES = np.array([1.0, 0.5, 0.0])
ONE_OUT = {"kind": "leave_one_out"}


def predictors(random, rows):
    x = random.normal(size=(3, rows))
    return dict(zip(NAMES, x)), SLOPES @ x


def numbers(law):
    def draw(random, rows):
        columns, signal = predictors(random, rows)
        return columns | {"y": signal + LAWS[law](random, rows)}

    return draw


def counts(random, rows):
    columns, signal = predictors(random, rows)
    return columns | {"y": random.poisson(np.exp(1.5 + 0.6 * signal))}


def in_groups(random, groups):
    group, errors = clustered(random, groups, shared=0.6)
    columns, signal = predictors(random, len(group))
    return columns | {"y": signal + errors, "g": group}


def classes(random, rows):
    columns, signal = predictors(random, rows)
    return columns | {"y": np.where(random.random(rows) < expit(1.2 * signal - 1), "yes", "no")}


def validated(data, seed, model, **more):
    return run(data, seed, kind="cross_validation", response="y", predictors=NAMES, models=[{"kind": model}], **more)


def inside(result, new):
    low, high = Predictor(result).predict(table_of(new)).ends
    return np.mean((low <= new["y"]) & (new["y"] <= high))


def new_rows(draw, size, model="linear", **more):
    return lambda random, seed: inside(validated(draw(random, size), seed, model, **more), draw(random, 200))


def next_rows(rows, memory):
    def design(random, seed):
        data, errors = numbers("normal")(random, rows + 10), random.normal(size=rows + 110)
        for time in range(1, len(errors)):
            errors[time] += memory * errors[time - 1]
        data |= {"y": data["y"] + 2 * errors[100:], "t": np.arange(rows + 10)}
        past, future = (
            {name: values[part] for name, values in data.items()} for part in (slice(rows), slice(rows, None))
        )
        return inside(validated(past, seed, "linear", order_by="t"), future)

    return design


def holds(entry, truth):
    return entry.low is not None and entry.low <= truth <= entry.high


def calibrated(rows, model="logistic", **more):
    def design(random, seed):
        result, new = validated(classes(random, rows), seed, model, **more), classes(random, 20_000)
        truths = slope_and_intercept(
            log_odds_of(Predictor(result).predict(table_of(new)).estimates), new["y"] == "yes"
        )[0]
        return [holds(*pair) for pair in zip(result.performance(0)[-2:], truths)]

    return design


def important(draw, size, model, **more):
    """Of the strong, the weak and the idle predictor, against shuffling many new rows for the fit to all rows."""

    def design(random, seed):
        result, new = (
            validated(draw(random, size), seed, model, **more),
            draw(random, 2_000 if "group_by" in more else 20_000),
        )
        fitted, found = (
            result.scores.evaluation.comparison.fitted_model(0),
            {each.name: each for each in result.importances(0)},
        )
        y = new["y"] == "yes" if draw is classes else new["y"]

        def loss(columns):
            return np.mean(np.square(fitted.predict(table_of({name: columns[name] for name in NAMES}))[-1] - y))

        return [holds(found[name], loss(new | {name: random.permutation(new[name])}) - loss(new)) for name in NAMES]

    return design


def shares(rows, **more):
    def design(random, seed):
        result, new = validated(classes(random, rows), seed, "logistic", **more), classes(random, 20_000)
        called, truth = Predictor(result).predict(table_of(new)).estimates >= 0.3, new["y"] == "yes"
        found = {each.name: each for each in result.performance(0)}
        return [holds(found["ppv"], truth[called].mean()), holds(found["npv"], 1 - truth[~called].mean())]

    return design


def deviance(rows):
    def design(random, seed):
        result, new = validated(counts(random, rows), seed, "poisson"), counts(random, 20_000)
        means = result.scores.evaluation.comparison.fitted_model(0).predict(table_of(new))
        return holds(result.entries[0], result.study.metric.loss(means[None], new["y"]).mean())

    return design


NEW_ROWS = {
    "Linear, 12 rows": new_rows(numbers("normal"), 12),
    "Linear, 30 rows": new_rows(numbers("normal"), 30),
    "Linear, 30 rows, leave-one-out": new_rows(numbers("normal"), 30, splits=ONE_OUT),
    "Linear, 200 skewed rows": new_rows(numbers("skewed"), 200),
    "kNN, 100 rows": new_rows(numbers("normal"), 100, "knn"),
    "Poisson, 100 rows": new_rows(counts, 100, "poisson"),
    "New groups, from 6": new_rows(in_groups, 6, group_by="g", splits=ONE_OUT),
    "New groups, from 20": new_rows(in_groups, 20, group_by="g"),
    "The next 10 of 100 rows, memory 0.5": next_rows(100, 0.5),
    "The next 10 of 100 rows, memory 0.9": next_rows(100, 0.9),
}
CALIBRATION = {
    "Calibration, 80 rows": calibrated(80),
    "Calibration, 300 rows": calibrated(300),
    "Calibration, 300 rows, ridge": calibrated(300, "ridge"),
    "Calibration, 150 rows, optimism": calibrated(
        150, splits={"kind": "bootstrap", "resamples": 40, "estimator": "optimism"}
    ),
}
IMPORTANCE = {
    "Importance, linear, 40 rows": important(numbers("normal"), 40, "linear"),
    "Importance, linear, 300 rows": important(numbers("normal"), 300, "linear"),
    "Importance, linear, 20 groups": important(in_groups, 20, "linear", group_by="g"),
    "Importance, logistic, 150 rows": important(classes, 150, "logistic", metric="brier"),
    "Importance, tree, 150 rows": important(numbers("normal"), 150, "tree"),
}
PREDICTIVE_VALUES = {"Predictive values, 100 rows": shares(100, threshold=0.3)}
DEVIANCE = {"Poisson deviance, 40 rows": deviance(40), "Poisson deviance, 200 rows": deviance(200)}
DESIGNS = NEW_ROWS | CALIBRATION | IMPORTANCE | PREDICTIVE_VALUES | DEVIANCE
