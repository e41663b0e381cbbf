"""Designs for cross-validation. The truth is the error, on many new rows, of the model fitted to all of these."""

import numpy as np
from core.inference.running import autoregressive, table_of
from scipy import special
from simulations.common import LAWS, clustered, run

from resample_gui.core.data.rows import Rows
from resample_gui.core.design.design import build_design
from resample_gui.core.models.fitted import refit
from resample_gui.core.models.remarks import FitContext

NEW_ROWS = 4_000
LINEAR, LOGISTIC, LDA, BASELINE = ({"kind": kind} for kind in ("linear", "logistic", "lda", "baseline"))
ONE_OUT, HALF = {"kind": "leave_one_out"}, {"kind": "validation_set"}
REPEATED = {"kind": "k_fold", "repeats": 10}


def knn(neighbors):
    return {"kind": "knn", "neighbors": neighbors}


def numbers(width, law="normal", slope=1.0):
    def draw(random, rows):
        x = random.normal(size=(width, rows))
        return {f"x{j}": column for j, column in enumerate(x)} | {"y": slope * x[0] + LAWS[law](random, rows)}

    return draw


def classes(width, slope, intercept=0.0):
    def draw(random, rows):
        columns = numbers(width)(random, rows)
        won = random.random(rows) < special.expit(intercept + slope * columns["x0"])
        return columns | {"y": np.where(won, "yes", "no")} if 3 <= won.sum() <= rows - 3 else draw(random, rows)

    return draw


def in_groups(size, cut=False):
    def draw(random, rows):
        (group, x), (_, noise) = (clustered(random, rows // size, 0.5, size) for _ in range(2))
        y = np.where(x + noise > 0, "yes", "no") if cut else x + noise
        return {"x0": x, "y": y, "group": group}

    return draw


def in_time(random, rows):
    x, noise = (autoregressive(random, rows, 0.7) for _ in range(2))
    return {"x0": x, "y": x + noise, "t": np.arange(rows)}


def validated(columns, seed, models, **fields):
    predictors = [name for name in columns if name.startswith("x")]
    return run(columns, seed, kind="cross_validation", response="y", predictors=predictors, models=models, **fields)


def true_error(result, new):
    comparison = result.scores.evaluation.comparison
    fresh = build_design(Rows(table_of(new)), "y", result.method.predictors, bool(comparison.design.classes))
    predicted = refit(
        comparison.candidates[result.selected].model, comparison.design, fresh, FitContext(comparison.draws, set())
    )
    return result.scores.value(comparison.scorer(predicted, fresh.y, np.array([0, fresh.rows])))[0, 0]


def design(draw, rows, model, **fields):
    """Whether the interval in the sentence held the truth, and whether ± 1.96 standard errors did."""

    def covered(random, seed):
        result = validated(draw(random, rows), seed, [model], **fields)
        truth, chosen, own = true_error(result, draw(random, NEW_ROWS)), result.chosen, result.entries[result.selected]
        return chosen.low <= truth <= chosen.high, np.nan if own.se is None else abs(
            own.estimate - truth
        ) <= 1.96 * own.se

    return covered


def bootstrap(estimator):
    return {"kind": "bootstrap", "resamples": 50, "estimator": estimator}


COVERAGE = {
    "MSE, linear, 20 rows": design(numbers(2), 20, LINEAR),
    "MSE, linear, 100 rows, 20 predictors": design(numbers(20), 100, LINEAR),
    "MSE, linear, 1,000 rows": design(numbers(3), 1000, LINEAR),
    "MSE, linear, 60 rows, skewed errors": design(numbers(3, "skewed"), 60, LINEAR),
    "MSE, linear, 60 rows, heavy tails": design(numbers(3, "heavy"), 60, LINEAR),
    "MSE, tree, 100 rows": design(numbers(3), 100, {"kind": "tree"}),
    "MSE, chosen degree, 40 rows": design(numbers(1), 40, LINEAR | {"degree": [1, 2, 3, 4]}),
    "RMSE, leave-one-out, 30 rows": design(numbers(3), 30, LINEAR, metric="rmse", splits=ONE_OUT),
    "MAE, 1-NN, 50 rows": design(numbers(3), 50, knn(1), metric="mae"),
    "R², linear, 40 rows": design(numbers(3), 40, LINEAR, metric="r2"),
    "R² of noise, 40 rows": design(numbers(3, slope=0), 40, LINEAR, metric="r2"),
    "R², linear, 300 rows": design(numbers(3), 300, LINEAR, metric="r2"),
    "MSE, validation set, 100 rows, 20 predictors": design(numbers(20), 100, LINEAR, splits=HALF),
    "MSE, 10 validation sets, 60 rows": design(numbers(5), 60, LINEAR, splits=HALF | {"repeats": 10}),
    "MSE, .632+, 50 rows": design(numbers(5), 50, LINEAR, splits=bootstrap("632+")),
    "MSE, 10 groups": design(in_groups(10), 100, LINEAR, group_by="group"),
    "MSE, validation set, 12 groups": design(in_groups(10), 120, LINEAR, group_by="group", splits=HALF),
    "MSE, 110 times, memory 0.7": design(in_time, 110, LINEAR, order_by="t"),
    "Error rate, logistic, 30 rows": design(classes(3, 3), 30, LOGISTIC),
    "Error rate, 1-NN, 100 rows": design(classes(3, 2), 100, knn(1)),
    "Error rate, LDA of noise, 300 rows": design(classes(3, 0), 300, LDA),
    "Error rate, chosen k, 60 rows": design(classes(3, 1), 60, knn(list(range(1, 16)))),
    "Error rate, validation set, 60 rows": design(classes(5, 2), 60, LDA, splits=HALF),
    "Error rate, optimism, 1-NN, 60 rows": design(classes(3, 1), 60, knn(1), splits=bootstrap("optimism")),
    "Error rate, 12 groups": design(in_groups(10, cut=True), 120, LDA, group_by="group"),
    "Sensitivity, 80 rows": design(classes(3, 2, -1), 80, LDA, metric="sensitivity"),
    "Specificity, 80 rows": design(classes(3, 2, -1), 80, LDA, metric="specificity"),
    "Balanced accuracy, 60 rows": design(classes(3, 2, -1), 60, LDA, metric="balanced_accuracy"),
    "F1, 60 rows": design(classes(3, 2, -1), 60, LDA, metric="f1"),
    "AUC, 30 rows": design(classes(3, 3), 30, LDA, metric="auc"),
    "AUC of noise, 100 rows": design(classes(5, 0), 100, LDA, metric="auc"),
    "AUC of noise, 10 repeats, 400 rows": design(classes(2, 0), 400, LDA, metric="auc", splits=REPEATED),
    "AUC, 5-NN, rare class, 300 rows": design(classes(3, 2, -3.5), 300, knn(5), metric="auc"),
    "AUC, 12 groups": design(in_groups(10, cut=True), 120, LDA, group_by="group", metric="auc"),
    "Brier score, 30 rows": design(classes(3, 5), 30, LDA, metric="brier"),
    "Brier score, 200 rows": design(classes(3, 1), 200, LOGISTIC, metric="brier"),
    "Log loss, 50 rows": design(classes(3, 3), 50, LDA, metric="log_loss"),
}


def told_apart(models, rows=50, draw=None, **fields):
    """On coin flips every classifier is as good as any other."""

    def rejects(random, seed):
        differences = validated((draw or classes(5, 0))(random, rows), seed, models, **fields).differences
        return any(each.p_value <= 0.05 for each in differences)

    return rejects


def winner(**fields):
    """The error that allows for the choice, and the best candidate's own."""

    def errors(random, seed):
        columns = numbers(5)(random, 40) | {"y": np.where(random.permutation(40) % 2, "yes", "no")}
        result = validated(columns, seed, [LDA, knn(list(range(1, 16)))], **fields)
        return result.chosen.estimate, result.entries[result.scores.best].estimate

    return errors


FOUR = [LDA, {"kind": "qda"}, knn(1), knn(9)]
VERDICTS = {
    "LDA and the baseline, leave-one-out": told_apart([LDA, BASELINE], splits=ONE_OUT),
    "LDA and the baseline, 10-fold × 10": told_apart([LDA, BASELINE], splits=REPEATED),
    "LDA and the baseline, 25-fold": told_apart([LDA, BASELINE], splits={"kind": "k_fold", "folds": 25}),
    "LDA and 1-NN, 50 validation sets": told_apart([LDA, knn(1)], splits=HALF | {"repeats": 50}),
    "LDA and the best of 15 kNN, 10-fold": told_apart([LDA, knn(list(range(1, 16)))]),
    "Four models, 10-fold, 200 rows": told_apart(FOUR, 200),
    "Four models, a validation set": told_apart(FOUR, 100, splits=HALF),
}
WINNERS = {
    "10-fold": winner(),
    "10-fold, choosing the best": winner(select="best"),
    "Leave-one-out": winner(splits=ONE_OUT),
    "Validation set": winner(splits=HALF),
    ".632+": winner(splits=bootstrap("632+")),
}
DESIGNS = COVERAGE | VERDICTS | WINNERS
