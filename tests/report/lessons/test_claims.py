"""What the lessons on cross-validation say, against their own numbers."""

import re

import numpy as np
import pytest
from report.lessons.showings import finish, mark, ordinary

import resample_gui
from resample_gui.core.lab.screening import Screening
from resample_gui.core.simulation.truths import table_of
from resample_gui.report.chart import Boxes, Line, Points, Rule
from resample_gui.report.lessons import TITLES
from resample_gui.report.lessons.base import OwnData, Slider
from resample_gui.report.lessons.boundary import zero_line
from resample_gui.report.lessons.catalogue import LESSONS
from resample_gui.report.simulation import FIVE_FOLD, ONE_OUT, TEN_FOLD, TRUTH, VALIDATION


def simulated(name, **changes):
    showing = finish(name, **changes)
    return showing, resample_gui.run({"method": showing.saved, "seed": showing.setup.seed})


def last_average(showing):
    return mark(showing.scene(showing.steps - 1).charts[1], Line, "Running average").y[-1]


def test_every_title_has_a_lesson():
    assert list(LESSONS) == list(TITLES)


@pytest.mark.parametrize("name", TITLES)
def test_every_list_entry_and_both_ends_of_every_slider_give_two_plots(name):
    lesson = LESSONS[name]
    for control in (each for each in lesson.controls if each.name != "own"):
        for value in (control.stops[0], control.stops[-1]) if isinstance(control, Slider) else control.labels:
            showing = next(lesson.run(lesson.start | {control.name: value}, None))
            scene = showing.scene(showing.steps - 1)
            assert len(scene.charts) == 2 and all(chart.marks for chart in scene.charts)
            assert "nan" not in scene.finding and "–" not in scene.finding


@pytest.mark.parametrize("name", ["validation_set", "leave_one_out", "k_fold"])
def test_a_step_draws_the_fit_to_the_blue_rows_and_the_errors_of_the_orange_ones(name):
    split, average = finish(name).scene(2).charts
    blue, orange = mark(split, Points, "Training"), mark(split, Points, "Validation")
    assert (blue.colour, orange.colour) == ("training", "validation")
    assert len({*blue.x, *orange.x}) == len(blue.x) + len(orange.x) == 30
    cubic, fit = np.polynomial.Polynomial.fit(blue.x, blue.y, 3), mark(split, Line, "Fit")
    np.testing.assert_allclose(fit.y, cubic(fit.x), atol=1e-8)
    np.testing.assert_allclose(mark(split, Line, "Validation").y[1::3], cubic(orange.x), atol=1e-8)
    assert mark(average, Boxes, "Held-out").top[0] == pytest.approx(np.mean((orange.y - cubic(orange.x)) ** 2))


@pytest.mark.parametrize("name", ["validation_set", "leave_one_out", "k_fold"])
def test_the_running_average_ends_at_the_estimate_of_the_main_window(name):
    showing = finish(name, **{"folds": 4} if name == "k_fold" else {})
    repeats = ordinary(showing).scores.repeats[0]
    assert last_average(showing) == pytest.approx(repeats[0] if name == "k_fold" else repeats.mean())


def test_a_shuffle_moves_a_validation_set_most_k_fold_much_less_and_leave_one_out_not_at_all():
    validation, k_fold = (ordinary(finish(name)).scores.repeats[0] for name in ("validation_set", "k_fold"))
    assert validation.std() > 2 * k_fold.std() > 0
    assert last_average(finish("leave_one_out", seed=2)) == last_average(finish("leave_one_out"))


def test_k_fold_tests_each_row_once_and_with_a_fold_for_each_is_leave_one_out():
    showing = finish("k_fold")
    tested = np.concatenate([mark(showing.scene(step).charts[0], Points, "Validation").x for step in range(5)])
    assert sorted(tested) == sorted(showing.setup.table().column("x").values)
    assert last_average(finish("k_fold", folds=30)) == pytest.approx(last_average(finish("leave_one_out")))


def test_leave_one_out_fits_move_far_less_than_those_of_validation_sets():
    def movement(showing):
        fits = [mark(showing.scene(step).charts[0], Line, "Fit").y for step in range(showing.steps)]
        return np.std(fits, axis=0).mean()

    assert movement(finish("leave_one_out")) < movement(finish("validation_set")) / 4


@pytest.mark.parametrize("name", ["validation_set", "leave_one_out", "k_fold"])
def test_the_strip_in_full_colour_holds_as_many_rows_out_as_the_plot_does(name):
    scene = finish(name).scene(2)
    (strip,) = (each for each in scene.strips.marks if (each.colour, each.opacity) == ("validation", 1))
    assert (strip.right - strip.left).sum() == len(mark(scene.charts[0], Points, "Validation").x)
    assert (strip.top + strip.bottom) / 2 == pytest.approx(3)


def test_the_validation_set_overestimates_the_true_error_of_the_fit_to_all_rows():
    showing, x = finish("validation_set"), np.linspace(0, 1, 20_001)
    table, reference = showing.setup.table(), mark(showing.scene(0).charts[1], Rule, "True error").at
    cubic = np.polynomial.Polynomial.fit(table.column("x").values, table.column("y").values, 3)
    assert reference == pytest.approx(0.8**2 + np.mean((cubic(x) - 2 * np.sin(2 * np.pi * x)) ** 2), rel=1e-3)
    assert last_average(showing) > 1.3 * reference
    assert last_average(finish("leave_one_out")) == pytest.approx(reference, rel=0.15)


def test_on_the_users_data_the_reference_is_leave_one_out():
    lesson, table = LESSONS["validation_set"], finish("k_fold").setup.table()
    showing = next(lesson.run(lesson.start | {"own": True}, OwnData(table, {"response": "y", "predictors": ["x"]})))
    scene = showing.scene(showing.steps - 1)
    assert mark(scene.charts[1], Rule, "Leave-one-out").at == pytest.approx(last_average(finish("leave_one_out")))
    assert "Leave-one-out gives" in scene.finding


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_true_error_is_a_u_while_the_training_error_falls(seed):
    curves = finish("lab", seed=seed).scene(1).charts[1]
    true, training = (mark(curves, Line, label).y[:-1] for label in ("True", "Training"))
    assert min(true[0], true[-1]) > 1.4 * true.min()
    assert training.argmin() == len(training) - 1 and training[-1] < 1 < true.min()


def test_the_curves_come_in_one_at_a_time_on_axes_that_stay_still():
    showing = finish("lab")
    charts = [showing.scene(step).charts[1] for step in range(7)]
    drawn = [[each.label for each in chart.marks if isinstance(each, Line)] for chart in charts]
    order = ["Training error", "True test MSE", "Validation set", "Leave-one-out", "10-fold", "5-fold"]
    assert showing.start == 0 and drawn == [order[: step + 1] for step in range(7)]
    assert len({chart.y for chart in charts}) == 1


def test_the_training_error_is_that_of_least_squares():
    showing, result = simulated("trade_off", datasets=1)
    x, y = (showing.setup.table().column(name).values for name in "xy")
    expected = [np.mean((y - np.polynomial.Polynomial.fit(x, y, degree)(x)) ** 2) for degree in (1, 2, 3, 4)]
    assert result.training_errors[0] == pytest.approx(expected)


def test_a_method_has_one_colour_in_every_lesson():
    curves = finish("lab").scene(6).charts[1]
    names = {"validation_set": "Validation set", "leave_one_out": "Leave-one-out", "k_fold": "5-fold"}
    colours = [mark(finish(name).scene(0).charts[1], Boxes, "Held-out").colour for name in names]
    assert colours == [mark(curves, Line, label).colour for label in names.values()] and len(set(colours)) == 3


@pytest.mark.parametrize("name", TITLES)
def test_no_red_stands_against_green(name):
    showing = next(LESSONS[name].run(LESSONS[name].start, None))
    assert not {"accent", 0} <= {
        each.colour for chart in showing.scene(showing.steps - 1).charts for each in chart.marks
    }


def test_the_line_where_heights_cross_zero_is_a_whole_circle():
    places = np.linspace(-1, 1, 60)
    x, y = zero_line(places, np.hypot(places[:, None] - 0.2, places) - 0.5)
    assert np.hypot(x - 0.2, y)[np.isfinite(x)] == pytest.approx(0.5, abs=1e-3)
    assert np.nansum(np.hypot(np.diff(x), np.diff(y))) == pytest.approx(np.pi, rel=0.01)


def test_the_fitted_boundary_of_one_neighbour_runs_midway_between_the_classes():
    showing = finish("classification")
    fit, curves = showing.scene(0).charts
    line = mark(fit, Line, "Fitted boundary")
    a, b = (
        np.hypot(line.x[::3, None] - each.x, line.y[::3, None] - each.y).min(axis=1)
        for each in (mark(fit, Points, name) for name in "AB")
    )
    assert len(a) > 200 and np.abs(a - b).max() < 0.01
    assert mark(curves, Line, "Training").y[0] == 0


def test_the_true_error_is_least_in_between_and_is_easier_to_locate_than_to_measure():
    result = simulated("lab", datasets=40)[1]
    true, ten_fold = result.errors[:, TRUTH], result.errors[:, TEN_FOLD]
    assert 0 < result.best < true.shape[1] - 1
    assert true.min() > result.trials.population.least_error
    picked = (np.arange(40), ten_fold.argmin(axis=1))
    regret, miss = true[picked] - true.min(axis=1), np.abs(ten_fold - true)[picked]
    assert np.median(regret) < 0.03 and np.median(regret) < np.median(miss) / 3


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_trade_off_runs_the_way_that_the_lesson_says(seed):
    showing, result = simulated("trade_off", seed=seed)
    bias, error, spread = (each[:, result.best] for each in (result.biases, result.bias_errors, result.spreads))
    assert bias[VALIDATION] > bias[FIVE_FOLD] > bias[TEN_FOLD] > bias[ONE_OUT]
    assert bias[VALIDATION] > 5 * error[VALIDATION] and abs(bias[ONE_OUT]) < 0.015 * result.means[TRUTH, result.best]
    assert spread[VALIDATION] > 1.3 * spread[FIVE_FOLD:].max()
    assert spread[ONE_OUT] == pytest.approx(spread[TEN_FOLD], rel=0.05)
    finding = showing.scene(showing.start).finding
    assert "about as much as 10-fold" in finding
    stated = float(re.search(r"validation set is ([\d.]+) too high", finding)[1])
    assert stated == pytest.approx(bias[VALIDATION], abs=error[VALIDATION])


def test_the_finding_reports_a_difference_in_spread_where_there_is_one():
    showing, result = simulated("trade_off", rows=20, datasets=2_000)
    assert result.spreads[ONE_OUT, 2] < 0.9 * result.spreads[TEN_FOLD, 2]
    assert "varies less than 10-fold" in showing.scene(showing.first_pick + 2).finding


def test_the_finding_claims_no_bias_that_few_data_sets_cannot_show():
    showing, result = simulated("trade_off", rows=500, datasets=20)
    assert abs(result.biases[VALIDATION, 1]) < 2 * result.bias_errors[VALIDATION, 1]
    assert "too small to tell from chance" in showing.scene(showing.first_pick + 1).finding


def test_no_classifier_beats_the_bayes_error_though_an_estimate_may():
    showing, result = simulated("classification", datasets=10)
    bayes = mark(showing.scene(0).charts[0], Rule, "Bayes error").at
    assert result.errors[:, TEN_FOLD].min() < bayes < result.errors[:, TRUTH].min()
    assert 0 < result.best < showing.steps - showing.first_pick - 1


def test_choosing_before_the_folds_flatters_pure_noise_and_choosing_inside_does_not():
    experiment = Screening(**LESSONS["wrong_way"].start)
    *_, screened = experiment.stream()
    wrong, right = screened.errors.mean(axis=1)
    assert wrong < 0.25 and right == pytest.approx(0.5, abs=0.04)
    leaked, honest = screened.agreements.mean(axis=1)
    assert leaked > 0.3 and abs(honest) < 0.04
    in_main_window = resample_gui.run({"method": experiment.method}, table_of(experiment.design(0)))
    assert in_main_window.entries[0].estimate == pytest.approx(screened.errors[1, 0])
