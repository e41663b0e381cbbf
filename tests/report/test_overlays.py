"""One analysis drawn over another."""

import json

import numpy as np
import pytest
from analyses import CARS, MEAN
from report.reporting import AUTO, PENGUINS, marks, regression, reported, ticks

from resample_gui.files.stored_report import restored, stored
from resample_gui.report.chart import Intervals, Line, Points, Rule
from resample_gui.report.content import can_overlay, overlaid

LINE = CARS | {"models": [{"kind": "linear", "degree": 1}]}


def over(report, other):
    """By way of a project file, which is where most overlays come from."""
    report, other = (restored(json.loads(json.dumps(each)), numbers) for each, numbers in map(stored, (report, other)))
    assert can_overlay(report, other)
    return overlaid(report, [("Other", other)]).charts[0]


def scores(report):
    return [row[1].value for row in report.grids[0].rows]


def test_a_curve_joins_the_panel_of_its_own_sweep():
    panels = reported(AUTO, **CARS | {"models": [{"kind": "knn", "neighbors": [5, 20]}, *CARS["models"]]})
    other = reported(AUTO, **CARS | {"predictors": ["acceleration"], "models": [{"kind": "linear", "degree": [1, 5]}]})
    chart = over(panels, other)
    assert not marks(chart.panels[0], Line, "Other") and chart.panels[1].x.ticks is None
    assert list(marks(chart.panels[1], Line, "Other")[0].y) == scores(other)
    assert chart.y.limits[1] > max(scores(other)) > panels.charts[0].y.limits[1]


def test_a_single_model_is_a_level_line_on_a_curve_and_a_row_in_a_dot_plot():
    single, curve = reported(AUTO, **LINE), reported(AUTO, **CARS)
    assert marks(over(curve, single), Rule, "Other")[0].at == scores(single)[0]
    chart = over(single, curve)
    [dot] = marks(chart, Points, "Other")
    assert dot.x[0] == min(scores(curve)) and ticks(chart.y)[int(dot.y[0])].startswith("Other: Polynomial")


@pytest.mark.parametrize("change", [{"metric": "mae"}, {"response": "weight"}])
def test_another_metric_or_response_changes_nothing(change):
    report, other = reported(AUTO, **CARS), reported(AUTO, **CARS | change)
    assert not can_overlay(report, other) and overlaid(report, [("Other", other)]).charts[0] is report.charts[0]


def test_the_bootstrap_and_the_jackknife_of_one_quantity_meet():
    bootstrap, jackknife = (reported(AUTO, kind, statistic=MEAN) for kind in ("bootstrap", "jackknife"))
    [bar] = marks(over(bootstrap, jackknife), Intervals, "Other (± 2 SE)")
    assert bar.high[0] == pytest.approx(AUTO.mpg.mean() + 2 * AUTO.mpg.sem())
    [bar] = marks(over(jackknife, bootstrap), Intervals, "Other (95% interval)")
    assert bar.low[0] == bootstrap.grids[0].rows[0][3].value
    assert not can_overlay(bootstrap, reported(AUTO, "bootstrap", statistic=MEAN | {"column": "weight"}))


def test_a_crude_odds_ratio_stands_beside_the_adjusted_one():
    adjusted = reported(PENGUINS, "bootstrap", statistic=regression("sex", "bill_length_mm", "bill_depth_mm"))
    crude = reported(PENGUINS, "bootstrap", statistic=regression("sex", "bill_depth_mm"))
    [dot] = marks(over(adjusted, crude), Points, "Other")
    assert dot.x[0] == pytest.approx(np.exp(scores(crude)[1])) and 1 < dot.y[0] < 1.5
    assert not can_overlay(adjusted, reported(PENGUINS, "bootstrap", statistic=regression("year", "bill_depth_mm")))
