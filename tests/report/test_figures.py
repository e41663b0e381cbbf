"""What the charts draw, checked against the data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from analyses import BIRDS, CARS, MEAN, SEXES
from report.reporting import AUTO, PENGUINS, chart, marks, regression, reported, ticks

from resample_gui.report.chart import Intervals, Line, Points, Rule, Texts
from resample_gui.report.figure_edits import AxisEdits, FigureEdits, categories_of, edited

LINE = {"kind": "linear", "degree": 1}


def test_each_sweep_has_a_panel_with_its_own_ticks_on_one_error_scale():
    models = [*CARS["models"], {"kind": "knn", "neighbors": [5, 20]}, {"kind": "baseline"}]
    report = reported(AUTO, **CARS | {"models": models})
    panels = report.charts[0].panels
    assert [ticks(each.x) for each in panels] == [["1", "2", "3"], ["5", "20"], ["Baseline"]]
    assert [each.y for each in panels] == [None] * 3
    drawn = np.concatenate([marks(each, Points, "Validation")[0].y for each in panels])
    assert drawn == pytest.approx([row[1].value for row in report.grids[0].rows])


@pytest.mark.parametrize("models", [[LINE], [LINE, {"kind": "knn"}]])
def test_single_models_are_dots_with_their_intervals(models):
    report = reported(AUTO, **CARS | {"models": models})
    [bars], rows = marks(report.charts[0], Intervals), report.grids[0].rows
    assert categories_of(report.charts[0].y)[0] == "Linear regression"
    assert np.transpose([bars.low, bars.high]).tolist() == [[row[2].value, row[3].value] for row in rows]


def test_chance_is_at_its_height_or_only_in_words():
    far = reported(AUTO, **CARS).charts[0]
    assert not marks(far, Rule, "Chance") and f"chance, {AUTO.mpg.var(ddof=0):.1f}, is not drawn" in far.title
    near = reported(AUTO, **CARS | {"predictors": ["acceleration"]}).charts[0]
    [rule] = marks(near, Rule, "Chance")
    assert near.y.limits[0] < rule.at == pytest.approx(AUTO.mpg.var(ddof=0)) and rule.at < near.y.limits[1]


def test_coefficients_are_drawn_in_their_own_units():
    forest = reported(AUTO, "bootstrap", statistic=regression("mpg", "weight", "year")).charts[0]
    fit = sm.OLS(AUTO.mpg, sm.add_constant(AUTO[["weight", "year"]])).fit()
    assert [marks(each, Points)[0].x[0] for each in forest.panels] == pytest.approx(list(fit.params[1:]))
    assert forest.panels[0].x.label == "Change in mpg per unit of weight"
    assert [marks(each, Rule)[0].at for each in forest.panels] == [0, 0]


def test_many_coefficients_share_panels_by_size():
    predictors = ["cylinders", "displacement", "horsepower", "weight", "acceleration", "year", "origin"]
    forest = reported(AUTO, "bootstrap", statistic=regression("mpg", *predictors)).charts[0]
    assert [ticks(each.y) for each in forest.panels][1] == ["displacement", "horsepower", "weight"]


def test_odds_ratios_are_on_a_log_axis_with_a_line_at_one():
    birds = PENGUINS.dropna(subset="sex")
    forest = reported(birds, "bootstrap", statistic=regression("sex", "bill_length_mm", "bill_depth_mm")).charts[0]
    fit = sm.Logit(birds.sex == "male", sm.add_constant(birds[["bill_length_mm", "bill_depth_mm"]])).fit(disp=0)
    assert forest.x.log and marks(forest, Rule)[0].at == 1
    assert marks(forest, Points)[0].x == pytest.approx(np.exp(fit.params[1:]).to_numpy())


@pytest.mark.parametrize(("kind", "compare", "none"), [("difference", np.subtract, 0), ("ratio", np.divide, 1)])
def test_two_groups_stand_beside_their_effect_on_its_own_axis(kind, compare, none):
    report = reported(PENGUINS, "bootstrap", statistic={"kind": kind, "column": "body_mass_g", "by": "sex"})
    (data, effect), means = report.charts[0].panels, PENGUINS.groupby("sex").body_mass_g.mean()
    assert categories_of(report.charts[0].x) == ["female (n = 165)", "male (n = 168)"]
    assert [line.y[0] for line in marks(data, Line)] == pytest.approx(list(means))
    assert effect.y.label == kind.capitalize() and marks(effect, Points)[0].y[0] == pytest.approx(compare(*means))
    assert marks(effect, Rule)[0].at == marks(chart(report, "Distribution"), Rule, "No effect")[0].at == none


def test_several_groups_are_dots_over_their_rows_and_can_be_reordered():
    groups = reported(AUTO, "bootstrap", statistic=MEAN, for_each="origin").charts[0]
    names, means = categories_of(groups.x), list(AUTO.groupby("origin").mpg.mean())
    assert names == ["1 (n = 245)", "2 (n = 68)", "3 (n = 79)"]
    rows, dots = marks(edited(groups, FigureEdits(x=AxisEdits(order=names[::-1]))), Points)
    assert list(dots.x) == [2, 1, 0] and dots.y == pytest.approx(means)
    assert list(pd.Series(rows.y).groupby(rows.x.round()).mean()) == pytest.approx(means[::-1])


def test_statistics_with_different_gaps_keep_their_own_rows_in_each_group():
    statistics = [{"kind": "proportion", "column": "sex"}, {"kind": "median", "column": "body_mass_g"}]
    _, masses = reported(PENGUINS, "bootstrap", statistic=statistics, for_each="species").charts[0].panels
    assert sorted(marks(masses, Points, "Rows")[0].y) == sorted(PENGUINS.body_mass_g.dropna())


def test_the_roc_plot_is_square_and_states_its_area():
    roc = chart(reported(PENGUINS, **SEXES), "ROC")
    curve, [text] = roc.marks[-1], marks(roc, Texts)[0].texts
    assert roc.square and text.endswith(f"AUC = {-np.trapezoid(curve.y, curve.x):.3f}")


@pytest.mark.parametrize("kind", ["cross_validation", "bootstrap"])
def test_the_fit_is_drawn_along_the_predictor_that_is_picked(kind):
    predictors, birds = ["bill_depth_mm", "flipper_length_mm", "sex"], PENGUINS.dropna(subset="sex")
    fields = {"response": "body_mass_g", "predictors": predictors, "models": [LINE]}
    if kind == "bootstrap":
        fields = {"statistic": regression("body_mass_g", *predictors)}
    slopes = sm.OLS(birds.body_mass_g, sm.add_constant(pd.get_dummies(birds[predictors], drop_first=True) * 1.0)).fit()
    for along, slope in zip(predictors, slopes.params[1:]):
        report = reported(birds, kind, along=along, **fields)
        fit = chart(report, "Fit").marks[-1]
        assert (report.along, chart(report, "Fit").x.label, list(report.predictors)) == (along, along, predictors)
        assert np.diff(fit.y) / np.diff(fit.x) == pytest.approx(slope)
    assert isinstance(fit, Points) and categories_of(chart(report, "Fit").x) == ["female", "male"]
    assert reported(birds, kind, along="gone", **fields).along == "flipper_length_mm"


def test_a_map_of_classes_has_the_picked_predictor_across():
    for along, other in (BIRDS["predictors"], BIRDS["predictors"][::-1]):
        fit = chart(reported(PENGUINS, along=along, **BIRDS), "Fit")
        assert (fit.x.label, fit.y.label) == (along, other)
        assert min(mark.x.min() for mark in marks(fit, Points)) == PENGUINS[along].min()


def test_a_regression_on_dates_is_drawn_along_dates():
    days = pd.date_range("1949-01-01", periods=40, freq="MS")
    table = pd.DataFrame({"day": days, "sales": np.arange(40) + np.sin(np.arange(40))})
    report = reported(table, "bootstrap", statistic=regression("sales", "day"))
    fit = chart(report, "Fit")
    assert fit.x.dates and fit.marks[-1].x[0] == days[0].timestamp()
    assert chart(report, "Forest").x.label == "Change in sales per day of day"
