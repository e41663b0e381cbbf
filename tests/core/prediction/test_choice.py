"""Which model is chosen and reported, and the intervals and folds beside it."""

import numpy as np
import pytest
from core.prediction.cases import clean, estimates, example, held_out, run, said, splits_of
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import resample_gui
from resample_gui.core.data.positive import positive_level
from resample_gui.report import build_report

DATA = clean(120)
DEGREES = [{"kind": "linear", "degree": range(1, 11)}]


@pytest.mark.parametrize("select", ["one_se", "best"])
@pytest.mark.parametrize("others", [[], [{"kind": "ridge"}]], ids=["one curve", "two curves"])
def test_the_sentence_the_row_and_the_plots_show_one_model(select, others):
    result = run(example("Auto"), DEGREES + others, "mpg", ["horsepower"], select=select)
    report, printed = build_report(result), result.to_dict()
    degree = report.focus + 1
    assert (degree == 2) == (select == "one_se")
    assert printed["chosen"]["name"] == printed[select] == f"linear, degree {degree}"
    assert f"(degree {degree})" in report.headline.split(". ")[0] and f"degree {degree}" in report.charts[1].title
    assert "chosen" in report.grids[0].rows[report.focus][-1]
    assert "The plots now show" in build_report(result, focus=0).headline


def test_allowing_for_the_choice_scores_each_fold_by_the_choice_of_the_others():
    noise = DATA | {"y": clean(120, 5)["y"]}
    result = run(noise, [{"kind": "knn", "neighbors": range(20, 60, 3)}], select="best")
    losses = (held_out(result)[:, 0] - noise["y"]) ** 2
    folds = splits_of(result.scores.evaluation.plan)
    expected = sum(losses[losses[:, training].mean(axis=1).argmin(), tested].sum() for training, tested in folds) / 120
    assert result.chosen.estimate == pytest.approx(expected) and expected > estimates(result).min()


def test_one_validation_set_has_wilsons_interval_on_its_upper_side():
    result = run(DATA, [{"kind": "lda"}], "two", splits={"kind": "validation_set", "train_fraction": 0.9})
    (entry,) = result.entries
    assert entry.high == pytest.approx(proportion_confint(round(12 * entry.estimate), 12, method="wilson")[1])


@pytest.mark.parametrize(
    "models",
    [
        [{"kind": "linear", "degree": [1, 2]}, {"kind": "linear", "keep_best": [1, 2]}],
        [{"kind": "forest", "trees": [2, 4]}, {"kind": "forest", "trees": [4, 8]}],
        [{"kind": "knn", "neighbors": 1}, {"kind": "knn", "neighbors": 9}],
    ],
    ids=["two fields", "two sweeps", "two values"],
)
def test_two_models_of_one_kind_are_two_curves(models):
    result = run(DATA, models)
    report = build_report(result)
    assert len(result.differences) == 1 and len(set(report.subjects)) == len(result.entries)
    chart = report.charts[0]
    assert len(chart.panels or chart.y.ticks) == 2


@pytest.mark.parametrize(
    ("levels", "positive"),
    [
        (["case", "control"], "case"),
        (["Diseased", "Healthy"], "Diseased"),
        (["died", "survived"], "died"),
        (["alive", "dead"], "dead"),
        (["diabetic", "non-diabetic"], "diabetic"),
        (["melanoma", "normal"], "melanoma"),
        (["Breast cancer", "No cancer"], "Breast cancer"),
        (["+", "-"], "+"),
        (["benign", "malignant", "unknown"], "malignant"),
        (["0", "1"], "1"),
        (["female", "male"], "male"),
        (["Adelie", "Chinstrap", "Gentoo"], "Gentoo"),
    ],
)
def test_the_positive_class_is_the_one_whose_name_says_so(levels, positive):
    assert levels[positive_level(levels)] == positive


def test_sensitivity_odds_and_proportions_are_all_of_the_cases():
    data = DATA | {"two": np.where(DATA["two"] == "yes", "case", "control")}
    named, plain = (run(each, [{"kind": "lda"}], "two", metric="sensitivity") for each in (data, DATA))
    assert named.to_dict()["positive"] == "case"
    assert estimates(named) == pytest.approx(estimates(plain), abs=0.06)
    for statistic in (
        {"kind": "coefficients", "response": "two", "predictors": "a"},
        {"kind": "proportion", "column": "two"},
    ):
        method = {"method": {"kind": "jackknife", "statistic": statistic}}
        assert estimates(resample_gui.run(method, data)) == pytest.approx(estimates(resample_gui.run(method, DATA)))


def test_folds_from_a_column_each_show_their_own_score():
    cohort = np.where(np.arange(120) < 80, "first", "second")
    splits = {"kind": "from_column", "column": "cohort"}
    result = run(DATA | {"cohort": cohort}, [{"kind": "lda"}], "two", splits=splits, metric="auc")
    chances, report = held_out(result)[0, 1], build_report(result)
    for fold in result.to_dict()["folds"]:
        own = cohort == fold["name"]
        expected = roc_auc_score(DATA["two"][own] == "yes", chances[own])
        assert fold["estimates"] == pytest.approx([expected]) and fold["rows"] == own.sum()
        assert f"{expected:.3f} for {fold['name']}" in report.headline
    assert "Folds" in [grid.name for grid in report.grids]


def test_the_response_cannot_make_the_folds():
    with pytest.raises(resample_gui.InputError, match="is the response"):
        run(DATA, [{"kind": "lda"}], "three", splits={"kind": "from_column", "column": "three"})


@pytest.mark.parametrize("fields", [{"group_by": "rat"}, {}], ids=["groups of one class", "a rare class"])
def test_every_fold_counts_toward_auc(fields):
    rat = np.arange(120) // 10
    sick = rat < 6 if fields else np.arange(120) < 6
    result = run(
        DATA | {"rat": rat, "two": np.where(sick, "yes", "no")}, [{"kind": "lda"}], "two", metric="auc", **fields
    )
    folds = splits_of(result.scores.evaluation.plan)
    assert len(folds) == 6 and all(0 < sick[tested].mean() < 1 for _, tested in folds)
    assert "there are 6 folds" in said(result)


def test_leaving_out_groups_of_one_class_has_no_auc():
    data = DATA | {"rat": np.arange(120) // 10, "two": np.where(np.arange(120) < 60, "yes", "no")}
    with pytest.raises(resample_gui.InputError, match="no fold here has rows of two classes"):
        run(data, [{"kind": "lda"}], "two", splits={"kind": "leave_one_out"}, metric="auc", group_by="rat")


def test_the_optimism_correction_does_not_flatter_a_model_that_memorises():
    noise = clean(200) | {"two": np.resize(["no", "yes"], 200)}
    splits = {"kind": "bootstrap", "resamples": 30, "estimator": "optimism"}
    result = run(noise, [{"kind": "knn", "neighbors": 1}, {"kind": "lda"}], "two", splits=splits)
    assert estimates(result) == pytest.approx(0.5, abs=0.07)
    assert list(result.scores.memorises) == [True, False] and "that of .632+" in said(result)


def test_deep_boosting_has_as_many_leaves_as_its_depth_allows():
    data, splits = clean(1500), {"kind": "validation_set"}
    theirs = HistGradientBoostingRegressor(max_iter=3, max_depth=8, max_leaf_nodes=None, min_samples_leaf=5)
    ours, reference = estimates(run(data, [{"kind": "boosting", "trees": 3, "depth": 8}, theirs], splits=splits))
    assert ours == pytest.approx(reference, rel=1e-3)
    assert ours != pytest.approx(
        estimates(run(data, [theirs.set_params(max_leaf_nodes=31)], splits=splits))[0], rel=1e-3
    )


def test_a_baseline_that_is_worse_than_chance_is_explained():
    data = DATA | {"two": np.resize(["no", "yes"], 120)}
    result = run(data, [{"kind": "baseline"}], "two", splits={"kind": "leave_one_out"})
    assert estimates(result) == [1] and "leans the wrong way" in said(result)
