"""What is said and drawn of groups, curves and the two standard errors."""

import numpy as np
import pandas as pd
import pytest
from report.reporting import AUTO, chart, marks, regression, reported, ticks

from resample_gui.report.chart import Band, Line, Points, Rule
from resample_gui.report.swarm import swarm

ARMS = {"kind": "contrasts", "column": "y", "by": "arm"}
RANDOM = np.random.default_rng(0)
CELLS = pd.DataFrame(
    {"unit": np.arange(12).repeat(10), "arm": np.repeat(list("abc"), 40), "y": RANDOM.normal(size=120)}
)
TIMES = pd.DataFrame({"unit": np.tile(np.arange(6), 3), "arm": np.repeat(list("abc"), 6), "y": RANDOM.normal(size=18)})


def test_the_estimation_plot_has_every_value_with_n_and_each_effect_beside_a_zero_line():
    report = reported(TIMES, "bootstrap", statistic=ARMS | {"against": "a"})
    drawn = chart(report, "Estimation")
    data, effects = drawn.panels
    assert ticks(drawn.x) == ["a\nn = 6", "b\nn = 6", "c\nn = 6"] and ticks(effects.x) == ["b − a", "c − a"]
    assert np.concatenate([each.y for each in marks(data, Points)]) == pytest.approx(TIMES.y)
    assert [each.at for each in marks(effects, Rule)] == [0] and len(marks(effects, Band)) == 2
    assert report.grids[0].headers[1:5] == ["Difference of means", "95% low", "95% high", "Adjusted p"]


def test_matched_values_are_joined_and_animals_stand_over_their_cells():
    lines = marks(chart(reported(TIMES, "bootstrap", statistic=ARMS, group_by="unit"), "Estimation").panels[0], Line)[0]
    assert np.append(lines.y, np.nan).reshape(6, 4)[:, :3] == pytest.approx(TIMES.y.to_numpy().reshape(3, 6).T)
    cells, *animals = marks(
        chart(reported(CELLS, "bootstrap", statistic=ARMS, group_by="unit"), "Estimation").panels[0], Points
    )
    assert np.concatenate([each.y for each in animals]) == pytest.approx(CELLS.groupby("unit").y.mean())
    assert np.concatenate([each.x for each in animals]) == pytest.approx(
        np.reshape(cells.x, (12, 10)).mean(axis=1), abs=0.02
    )


def test_no_dot_of_a_swarm_covers_another():
    y = np.round(RANDOM.normal(size=25), 1)
    x = swarm(y, 4, 2)
    apart = np.hypot(np.subtract.outer(x, x) * 20, np.subtract.outer(y, y) * 34 / 4)[np.triu_indices(25, 1)]
    assert apart.min() > 0.999 and np.abs(x).max() < 0.4


def test_an_interval_and_a_p_value_that_disagree_get_a_word():
    few = pd.DataFrame({"arm": list("aaabbb"), "y": [1, 1.1, 1.3, 5, 5.2, 5.3]})
    report = reported(few, "bootstrap", statistic=ARMS)
    assert "disagree, since shuffling so few" in report.headline and "disagree" in report.grids[0].rows[0][-1]


def test_a_dose_of_0_has_a_place_on_the_log_axis():
    x = np.r_[0, np.geomspace(0.1, 100, 7)].repeat(2)
    doses = pd.DataFrame({"x": x, "y": x / (x + 3) + 0.02 * RANDOM.normal(size=16)})
    drawn = chart(reported(doses, "bootstrap", statistic={"kind": "curve", "response": "y", "predictor": "x"}), "Curve")
    (points,), (band,), (line,) = (marks(drawn, kind) for kind in (Points, Band, Line))
    assert drawn.x.log and drawn.x.ticks[0] == (points.x[0], "0") and 0 < points.x[0] < 0.05
    assert (band.low < line.y).all() and (line.y < band.high).all()


def test_a_mediation_is_drawn_with_what_it_assumes():
    report = reported(
        AUTO,
        "bootstrap",
        statistic={"kind": "mediation", "response": "mpg", "cause": "cylinders", "mediators": ["weight"]},
    )
    assert report.charts[0].name == "Paths" and "nothing that is left out" in report.headline


@pytest.mark.parametrize(
    ("table", "fields", "words"),
    [
        (AUTO, {"statistic": regression("mpg", "horsepower")}, "uneven spread or a model of the wrong shape"),
        (AUTO, {"statistic": {"kind": "mean", "column": "mpg"}, "group_by": "year"}, "as independent"),
        (AUTO[:4], {"statistic": {"kind": "mean", "column": "mpg"}}, "divides by n"),
        (AUTO, {"statistic": {"kind": "mean", "column": "mpg"}}, None),
    ],
)
def test_a_gap_between_the_two_standard_errors_is_explained(table, fields, words):
    after = reported(table, "bootstrap", resamples=9_999, **fields).headline.partition("by the textbook's formula.")
    assert after[1] and (words in after[2] if words else not after[2])


def test_a_sound_regression_is_seldom_accused():
    tables = (pd.DataFrame(RANDOM.normal(size=(rows, 2)), columns=["x", "y"]) for rows in (15, 40, 200) * 30)
    assert (
        sum("That suggests" in reported(each, "bootstrap", statistic=regression("y", "x")).headline for each in tables)
        <= 8
    )
