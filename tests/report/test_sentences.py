"""What reports say, and how their numbers read."""

import re
from decimal import Decimal

import numpy as np
import pytest
from analyses import CARS, MEAN
from report.reporting import AUTO, PENGUINS, regression, reported

TWO = {"response": "mpg", "predictors": ["horsepower", "weight"]}
LINE = {"kind": "linear", "degree": 1}


def read(cell):
    return Decimal(str(cell).replace("−", "-").replace(",", ""))


def words(report):
    """All that a user can read of it."""
    texts = [report.title, report.headline, report.results, report.methods, *report.subjects]
    texts += [str(cell) for grid in report.grids for row in (grid.headers, *grid.rows) for cell in row]
    for chart in report.charts:
        for part in (chart, *chart.panels):
            texts += [part.title, *(mark.label for mark in part.marks)]
            for axis in filter(None, (part.x, part.y)):
                texts += [axis.label, *(text for _, text in axis.ticks or ())]
    return "\n".join([*texts, *(problem.message for problem in report.problems)])


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("cross_validation", TWO | {"models": [LINE]}),
        ("cross_validation", TWO | {"models": CARS["models"]}),
        ("nested_cross_validation", TWO | {"models": CARS["models"]}),
        ("learning_curve", TWO | {"models": [LINE], "sizes": 3}),
        ("bootstrap", {"statistic": regression("mpg", "horsepower", "weight")}),
        ("jackknife", {"statistic": regression("mpg", "horsepower", "weight")}),
        ("permutation_test", {"statistic": {"kind": "model_score", **TWO, "models": [LINE]}, "resamples": 19}),
    ],
)
def test_every_finding_names_the_response_and_the_predictors(kind, fields):
    report = reported(AUTO, kind, **fields)
    for text in (report.headline, report.results):
        assert re.search("mpg (from|on) horsepower and weight", text)
    assert "n = 392" in report.results


def test_a_straight_line_is_linear_regression():
    text = words(reported(AUTO, **TWO, models=[LINE]))
    assert "Linear regression predicts" in text and not re.search("olynomial|egree", text)
    assert reported(AUTO, **CARS).headline.startswith("Polynomial regression (degree 2) predicts")


def test_people_see_no_field_names_and_programs_keep_their_headers():
    boosting = {"kind": "boosting", "trees": [2, 4], "learning_rate": [0.1, 0.5]}
    splits = {"kind": "from_column", "column": "origin"}
    report = reported(AUTO, **TWO, models=[LINE | {"keep_best": 1}, boosting], splits=splits)
    assert not re.search("_|Less the best", words(report)) and "learning rate 0.5" in words(report)
    headers = {grid.name: next(iter(grid.records())) for grid in report.grids}
    assert headers["Differences"][1] == "Less the best"
    assert headers["Folds"][1:3] == ["Rows", "Polynomial regression, keep_best 1, degree 1"]


@pytest.mark.parametrize("seed", range(12))
def test_a_row_of_bootstrap_results_shares_its_decimals_and_adds_up(seed):
    x = np.random.default_rng(seed).lognormal(size=7) * 10.0 ** (seed % 6 - 2)
    report = reported({"x": x}, "bootstrap", statistic={"kind": "sd", "column": "x"}, interval="percentile")
    estimate, _, low, high, mean, bias = row = list(map(read, report.grids[0].rows[0][1:7]))
    assert len({each.as_tuple().exponent for each in row}) == 1 and mean - estimate == bias
    assert abs(float(estimate) - x.std(ddof=1)) <= 0.5
    assert f"is {estimate:,}," in report.headline and f"{low:,} to {high:,}" in report.headline


def test_an_exact_p_value_is_rounded():
    table = {"after": [1, 2, -3, 4, 5, 6, 7, 8], "before": [0] * 8}
    statistic = {"kind": "paired_difference", "columns": ["after", "before"]}
    report = reported(table, "permutation_test", statistic=statistic)
    assert report.grids[0].rows[0][2].value == 10 / 256 and "p = 0.039 " in report.headline


def test_the_finding_for_several_groups_names_the_highest_and_the_lowest():
    report = reported(AUTO, "bootstrap", statistic=MEAN, for_each="origin")
    assert re.search(r"highest for origin = 3, at 30\.45 .* lowest of the 3 groups for 1, at 20\.03 ", report.headline)
    assert "do not overlap" in report.headline and "for origin = 2 (n = 68)" in report.results
    alike = reported(PENGUINS, "bootstrap", statistic=MEAN | {"column": "body_mass_g"}, for_each="year")
    assert "intervals overlap" in alike.headline


def test_the_results_of_two_groups_give_each_group():
    report = reported(PENGUINS, "bootstrap", statistic={"kind": "difference", "column": "body_mass_g", "by": "sex"})
    assert "3,862.3 for sex = female (n = 165) and 4,545.7 for sex = male (n = 168)" in report.results
    assert "by sex (female − male) was −683 (95% interval" in report.results and "excludes 0" in report.results
