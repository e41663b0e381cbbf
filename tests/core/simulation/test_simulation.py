"""The simulation method, against theory, plain refitting and ordinary analyses."""

import json

import numpy as np
import pytest
from scipy.stats import norm

import resample_gui
from resample_gui import cli
from resample_gui.core.models.fitted import refit
from resample_gui.core.models.remarks import FitContext
from resample_gui.core.problems import InputError
from resample_gui.core.simulation.truths import CURVES, table_of
from resample_gui.report import build_report

SPLITS = [
    {"kind": "validation_set"},
    {"kind": "k_fold", "folds": 5},
    {"kind": "k_fold", "folds": 10},
    {"kind": "leave_one_out"},
]
LINE = {"kind": "linear"}


def simulate(models=LINE, seed=1, **fields):
    return resample_gui.run({"seed": seed, "method": {"kind": "simulation", "models": models, **fields}})


def expected_error(rows, degree, noise):
    """Of a polynomial that holds the truth: σ²(1 + tr(M (XᵀX)⁻¹)), with M the population's moments."""
    x = np.polynomial.polynomial.polyvander(np.random.default_rng(0).random((20_000, rows)), degree)
    moments = 1 / (1 + np.add.outer(np.arange(degree + 1), np.arange(degree + 1)))
    return noise**2 * (1 + np.einsum("ij,sji->s", moments, np.linalg.inv(x.mT @ x)).mean())


def test_each_method_estimates_the_error_of_its_own_training_size():
    result = simulate({"kind": "linear", "degree": [1, 2]}, truth="line", rows=40, noise=2, datasets=10_000)
    expected = [expected_error(rows, degree, 2) for degree in (1, 2) for rows in (40, 20, 32, 36, 39)]
    assert [entry.estimate for entry in result.entries] == pytest.approx(expected, rel=0.012)
    assert [entry.name for entry in result.entries[4:6]] == [
        "linear, degree 1: leave-one-out",
        "linear, degree 2: true test MSE",
    ]


@pytest.mark.parametrize(("rows", "degree"), [(23, [3, 1]), (100, [1, 5, 9]), (14, [6])])
def test_stacked_least_squares_equals_the_plain_path(rows, degree):
    result = simulate({"kind": "linear", "degree": degree}, rows=rows, datasets=25)
    plain = [result.trials.plain(result.method.models[0], number) for number in range(25)]
    np.testing.assert_allclose(np.concatenate(result.pieces), plain, rtol=1e-6)


def test_ill_conditioned_data_sets_are_handed_to_the_plain_path_and_wild_means_are_warned_of():
    result = simulate({"kind": "linear", "degree": 6}, rows=14, datasets=25)
    assert 0 < result.trials.stacked(result.method.models[0], range(25))[1].sum() < 25
    assert "wild fits" in result.problems[0].message


@pytest.mark.parametrize(
    ("task", "models"),
    [
        ("regression", [{"kind": "linear", "degree": [1, 3]}, {"kind": "spline"}]),
        ("classification", [{"kind": "knn", "neighbors": [1, 5]}, {"kind": "logistic"}]),
    ],
)
def test_the_first_data_set_gives_what_an_ordinary_analysis_of_it_gives(task, models):
    result = simulate(models, seed=7, task=task, rows=43, datasets=2)
    design = result.trials.first.design
    question = {"kind": "cross_validation", "response": design.response.name, "predictors": design.names}
    for splits, estimates in zip(SPLITS, result.errors[0, 1:]):
        method = question | {"models": models, "splits": splits}
        ordinary = resample_gui.run({"seed": 7, "method": method}, table_of(design))
        assert estimates == pytest.approx([entry.estimate for entry in ordinary.entries])


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_true_error_is_the_error_on_many_new_rows(task):
    result = simulate({"kind": "knn"}, task=task, noise=1.5, datasets=1)
    comparison, new = result.trials.first, result.trials.population.sample(range(1, 2), 100_000)
    predicted = refit(comparison.models[0], comparison.design, new, FitContext(comparison.draws, set()))[0]
    losses = predicted.argmax(axis=0) != new.y if new.classes else np.square(predicted[0] - new.y)
    assert result.errors[0, 0, 0] == pytest.approx(losses.mean(), rel=0.025)


@pytest.mark.parametrize("truth", CURVES)
def test_the_bayes_error_is_that_of_the_true_boundary(truth):
    population = simulate({"kind": "lda"}, task="classification", truth=truth, datasets=1).trials.population
    new = population.sample(range(1), 200_000)
    above = new.matrix[1] > population.line(new.matrix[0])
    assert population.least_error == pytest.approx((above != new.y).mean(), abs=0.003)


def test_the_bayes_error_of_a_sharp_boundary_follows_from_the_normal_density():
    result = simulate({"kind": "lda"}, task="classification", truth="line", noise=0.3, datasets=1)
    assert result.to_dict()["least_error"] == pytest.approx(2 * 0.3 * norm.pdf(0) / 6, rel=0.02)


def test_more_data_sets_continue_the_same_ones_and_another_seed_draws_others():
    few, many, other = simulate(datasets=5), simulate(datasets=900), simulate(seed=2, datasets=5)
    np.testing.assert_allclose(few.errors, many.errors[:5])
    assert not np.isclose(few.errors, other.errors).any()


@pytest.mark.parametrize("kind", ["logistic", "lda", "qda", "naive_bayes", "knn"])
def test_a_data_set_that_holds_only_one_class_is_still_scored(kind):
    trials = simulate({"kind": kind}, task="classification", rows=10, datasets=1).trials
    labels = trials.population.sample(range(3_000), 10).y.reshape(-1, 10)
    number = int(np.flatnonzero(np.ptp(labels, axis=1) == 0)[0])
    true, *estimates = trials.errors(range(number, number + 1)).ravel()
    assert true == pytest.approx(0.5, abs=0.01)
    assert estimates == [0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"models": {"kind": "logistic"}}, 'Set the task to "classification"'),
        ({"task": "classification"}, 'Set the task to "regression"'),
        ({"models": {"kind": "linear", "degree": 10}, "rows": 20}, "half of the 20 rows.*Use degree 9 or lower"),
        ({"rows": 9}, "10"),
        ({"truth": "zigzag"}, "line"),
    ],
)
def test_bad_settings_are_refused_with_a_way_out(fields, words):
    with pytest.raises(InputError, match=words):
        simulate(**fields)


def test_one_data_set_has_no_standard_errors_and_says_why():
    result = simulate(datasets=1)
    content = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert {entry["se"] for entry in content["results"]} == {None}
    assert "One data set" in content["problems"][0]["message"]
    assert [chart.name for chart in build_report(result).charts] == ["One data set", "Fit"]


def test_the_command_line_runs_it_from_flags_and_from_a_file_without_data(qapp, tmp_path, capsys):
    plot, page, table, file = (tmp_path / name for name in ("a.svg", "a.html", "a.csv", "a.json"))
    flags = ["--truth", "bend", "--rows", "30", "--datasets", "20", "--degree", "1-3", "--json"]
    assert cli.main(["simulation", *flags, "--plot", str(plot), "--report", str(page)]) == 0
    from_flags = json.loads(capsys.readouterr().out)
    method = {"kind": "simulation", "truth": "bend", "rows": 30, "datasets": 20, "models": LINE | {"degree": [1, 2, 3]}}
    file.write_text(json.dumps({"method": method}))
    assert cli.main(["run", str(file), "--json", "--table", str(table), "--table-name", "Data sets"]) == 0
    assert json.loads(capsys.readouterr().out) == from_flags
    assert "Means over 20 data sets" in plot.read_text(encoding="utf-8")
    assert page.read_text(encoding="utf-8").count("<img") == 4
    assert len(table.read_text(encoding="utf-8").splitlines()) == 1 + 20 * 3
