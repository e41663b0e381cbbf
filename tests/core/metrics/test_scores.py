"""Every metric, standard error and estimator against scikit-learn or arithmetic."""

import numpy as np
import pytest
from core.prediction.cases import clean, estimates, kind, run, said, splits_of
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from resample_gui.core.prediction.differences import difference

DATA = clean(123)
X = np.column_stack([DATA["a"], DATA["b"]])
REPEATED = {"kind": "k_fold", "folds": 4, "repeats": 3}
OF_NUMBERS = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
}
# The second class is the positive one.
OF_CLASSES = {
    "error_rate": lambda y, p: 1 - metrics.accuracy_score(y, p.argmax(1)),
    "balanced_accuracy": lambda y, p: metrics.balanced_accuracy_score(y, p.argmax(1)),
    "sensitivity": lambda y, p: metrics.recall_score(y == 1, p.argmax(1) == 1),
    "specificity": lambda y, p: metrics.recall_score(y != 1, p.argmax(1) != 1),
    "f1": lambda y, p: metrics.f1_score(y == 1, p.argmax(1) == 1),
    "auc": lambda y, p: metrics.roc_auc_score(y == 1, p[:, 1]),
    "log_loss": lambda y, p: metrics.log_loss(y, p, labels=range(p.shape[1])),
    "brier": lambda y, p: metrics.brier_score_loss(y, p, labels=range(p.shape[1])),
}
CASES = [("y", name) for name in OF_NUMBERS] + [(y, name) for y in ("two", "three") for name in OF_CLASSES]
METRICS = OF_NUMBERS | OF_CLASSES


def truth(response):
    return DATA["y"] if response == "y" else np.unique(DATA[response], return_inverse=True)[1]


def predicted(response, training, tested):
    if response == "y":
        return LinearRegression().fit(X[training], DATA["y"][training]).predict(X[tested])
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    return model.fit(X[training], truth(response)[training]).predict_proba(X[tested])


def scored(response, metric, splits, *others):
    positive = None if response == "y" else np.unique(DATA[response])[1]
    models = [{"kind": "linear" if response == "y" else "logistic"}, *others]
    result = run(DATA, models, response, splits=splits, metric=metric, positive=positive)
    return result, splits_of(result.scores.evaluation.plan)


@pytest.mark.parametrize(("response", "metric"), CASES)
def test_the_estimate_pools_each_repeat_and_the_se_comes_from_its_folds(response, metric):
    (result, splits), score = scored(response, metric, REPEATED), METRICS[metric]
    folds = [(truth(response)[tested], predicted(response, training, tested)) for training, tested in splits]
    each = np.reshape([score(*fold) for fold in folds], (3, 4))
    if metric == "auc":
        pairs = np.reshape([np.sum(y == 1) * np.sum(y != 1) for y, _ in folds], (3, 4))
        repeats = np.average(each, axis=1, weights=pairs)
    else:
        repeats = [score(*map(np.concatenate, zip(*folds[first : first + 4]))) for first in (0, 4, 8)]
    assert result.entries[0].estimate == pytest.approx(np.mean(repeats))
    assert result.entries[0].se == pytest.approx(stats.sem(each, axis=1).mean())
    assert result.scores.training[0] == pytest.approx(score(truth(response), predicted(response, ..., ...)))


@pytest.mark.parametrize("splits", [{"kind": "validation_set"}, {"kind": "leave_one_out"}], ids=kind)
@pytest.mark.parametrize(
    ("response", "metric"), [("y", "mse"), ("y", "mae"), *(("three", m) for m in ("error_rate", "log_loss", "brier"))]
)
def test_single_rows_stand_for_folds(response, metric, splits):
    result, made = scored(response, metric, splits, {"kind": "baseline"})
    y, kept = truth(response), result.scores.evaluation.held_out
    guesses = kept.predictions[:, 0] if response == "y" else kept.predictions.transpose(0, 2, 1)
    losses = np.array([[METRICS[metric](y[[row]], each[[at]]) for at, row in enumerate(kept.rows)] for each in guesses])
    assert result.entries[0].se == pytest.approx(stats.sem(losses[0]))
    if len(made) == 1:
        paired = stats.ttest_rel(losses[1], losses[0])
        found = difference(result.scores, 1, 0)
        assert (found.low, found.high, found.p_value) == pytest.approx((*paired.confidence_interval(), paired.pvalue))


@pytest.mark.parametrize(
    "splits", [{"kind": "validation_set"}, {"kind": "leave_one_out"}, {"kind": "k_fold", "folds": 123}], ids=kind
)
def test_rmse_of_single_rows_has_the_delta_methods_standard_error(splits):
    result, _ = scored("y", "rmse", splits)
    kept = result.scores.evaluation.held_out
    squares = (kept.predictions[0, 0] - DATA["y"][kept.rows]) ** 2
    assert result.entries[0].se == pytest.approx(stats.sem(squares) / (2 * np.sqrt(squares.mean())))


@pytest.mark.parametrize(("response", "metric"), [("y", "r2"), ("two", "f1"), ("two", "balanced_accuracy")])
def test_a_metric_without_a_value_on_one_row_has_no_se(response, metric):
    result, _ = scored(response, metric, {"kind": "leave_one_out"})
    assert result.entries[0].estimate is not None
    assert result.entries[0].se is None and result.scores.one_se is None
    assert "no standard error" in said(result)


def test_tied_scores_count_half_in_auc():
    result = run(
        DATA,
        [{"kind": "knn", "neighbors": 3}, {"kind": "baseline"}],
        "two",
        splits={"kind": "validation_set"},
        metric="auc",
    )
    kept = result.scores.evaluation.held_out
    expected = metrics.roc_auc_score(truth("two")[kept.rows], kept.predictions[0, 1])
    np.testing.assert_allclose(estimates(result), [expected, 0.5])


@pytest.mark.parametrize(("response", "metric"), CASES)
def test_chance_is_the_score_of_ignoring_the_predictors(response, metric):
    y = truth(response)
    guess = np.full(123, y.mean()) if response == "y" else np.tile(np.bincount(y) / 123, (123, 1))
    assert scored(response, metric, REPEATED)[0].scores.chance == pytest.approx(METRICS[metric](y, guess))


def test_differences_have_the_nadeau_bengio_interval():
    result, splits = scored("y", "mse", REPEATED, {"kind": "baseline"})
    y = DATA["y"]
    gaps = [np.mean((y[new] - y[old].mean()) ** 2 - (y[new] - predicted("y", old, new)) ** 2) for old, new in splits]
    variance = np.reshape(gaps, (3, 4)).var(axis=1, ddof=1).mean()
    se, gap = np.sqrt((1 / 4 + 1 / 3) * variance), np.diff(estimates(result))[0]
    (found,) = result.differences
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 3, gap, se))
    assert found.p_value == pytest.approx(2 * stats.t.sf(gap / se, 3))


def test_under_leave_one_out_models_are_compared_by_ten_fold():
    one_out, ten_fold = (
        scored("y", "mse", {"kind": name}, {"kind": "baseline"})[0] for name in ("leave_one_out", "k_fold")
    )
    assert one_out.differences == ten_fold.differences
    assert one_out.resamples == 123


@pytest.mark.parametrize(
    ("response", "metric"),
    [("y", "mse"), ("y", "mae"), ("y", "r2"), ("three", "error_rate"), ("two", "brier"), ("two", "auc")],
)
@pytest.mark.parametrize("estimator", ["out_of_bag", "632", "632+", "optimism"])
def test_bootstrap_estimators(estimator, response, metric):
    result, splits = scored(response, metric, {"kind": "bootstrap", "resamples": 6, "estimator": estimator})
    y, fitted = truth(response), predicted(response, ..., ...)

    def score(training, tested):
        return METRICS[metric](y[tested], predicted(response, training, tested))

    apparent, held_out = score(..., ...), np.mean([score(*split) for split in splits])
    unrelated = METRICS[metric](np.repeat(y, 123), np.concatenate([fitted] * 123))
    overfit = np.clip((held_out - apparent) / (unrelated - apparent), 0, 1)
    weight = 0.632 / (1 - 0.368 * overfit)
    expected = {
        "out_of_bag": held_out,
        "632": 0.368 * apparent + 0.632 * held_out,
        "632+": (1 - weight) * apparent + weight * held_out,
        "optimism": apparent + np.mean([score(rows, ...) - score(rows, rows) for rows, _ in splits]),
    }
    assert result.entries[0].estimate == pytest.approx(expected[estimator])


def test_632_plus_sees_through_a_model_that_memorises_noise():
    noise = clean(400) | {"two": np.resize(["no", "yes"], 400)}
    plain, plus = (
        estimates(
            run(
                noise,
                [KNeighborsClassifier(1)],
                "two",
                splits={"kind": "bootstrap", "resamples": 20, "estimator": name},
            )
        )
        for name in (632, "632+")
    )
    assert (plain[0], plus[0]) == pytest.approx((0.316, 0.5), abs=0.06)


@pytest.mark.parametrize(
    ("model", "simplest"),
    [({"kind": "linear", "degree": [4, 1, 2, 3]}, min), ({"kind": "ridge", "penalty": [0.001, 0.1, 0.3, 30]}, max)],
    ids=kind,
)
def test_the_one_se_choice_is_the_simplest_near_the_best(model, simplest):
    result, values = run(DATA | {"y": DATA["y"] - 0.15 * DATA["a"] ** 2}, [model]), list(model.values())[1]
    best = int(np.argmin(estimates(result)))
    near = np.array(values)[estimates(result) <= estimates(result)[best] + result.entries[best].se]
    assert result.scores.best == best
    assert values[result.scores.one_se] == simplest(near) != values[best]


def test_rounding_does_not_favour_the_higher_of_two_exact_fits():
    result = run(DATA | {"y": DATA["a"] ** 2}, [{"kind": "linear", "degree": range(1, 9)}], "y", ["a"])
    assert result.to_dict()["best"] == "linear, degree 2"


def test_models_with_other_fixed_settings_are_other_families():
    models = [{"kind": "linear", "degree": [1, 2]}, {"kind": "linear", "degree": [1, 2], "keep_best": 1}]
    assert len(run(DATA, models).differences) == 1


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae"])
def test_on_one_split_a_difference_has_the_paired_t_interval_of_the_rows_losses(metric):
    models = [{"kind": "linear"}, {"kind": "baseline"}]
    result = run(DATA, models, splits={"kind": "validation_set"}, metric=metric)
    kept = result.scores.evaluation.held_out
    linear, baseline = np.abs(kept.predictions[:, 0] - DATA["y"][kept.rows]) ** (1 if metric == "mae" else 2)
    # √a − √b is (a − b) / (√a + √b).
    scale = np.sqrt(linear.mean()) + np.sqrt(baseline.mean()) if metric == "rmse" else 1
    (found,) = result.differences
    expected = stats.ttest_rel(baseline / scale, linear / scale).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))
